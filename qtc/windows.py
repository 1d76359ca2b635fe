"""Encounters cut into pieces of one length, for scikit-learn, torch and other predictors."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from qtc.encoder import encode
from qtc.encounter import Encounter, checked_encounter, listed_encounters
from qtc.frames import FEATURES, QUANTISER, Frames
from qtc.smoothing import MAX_TICKS
from qtc.storage import PathLike, written_whole

if TYPE_CHECKING:
    import pandas as pd

VERSION = 1
NO_TARGET = -1  # of a window without a label
Labelled = Iterable[tuple[Encounter | None, str, float]]  # with the start of the intention


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Windows:
    """Arrays with a row for each window. `Dataset.windows` cuts them.

    For scikit-learn, fit to `table()` and `labels`. For torch, give the windows to a `DataLoader`:
    each item is its `features`, `streams` and `targets`.

    Attributes:
        human_xy, robot_xy: (windows, frames, 2) m on the map, resampled but not smoothed.
        states: (windows, frames - 1) QTC_C numbers of the steps.
        labels: of the encounters that they come from.
        encounters: the index in the data set. Split by it, as windows overlap.
        end_times: s, on the encounter's clock.
        time_to_closest: s from the window's end to the closest approach. It is known only
            afterwards, so choose windows by it, but let no predictor read it.
        robot_yaw: (windows, frames) rad; where none was recorded, the way that the robot drove.
        features: (windows, frames, 9) float32 in the robot's frame, named by `feature_names`.
        streams: (windows, frames, streams) symbols that the classifier reads, named by
            `stream_names`. Each counts from 0 to below its entry in `stream_sizes`.
        time_since_intention: s from the start of the intention to the window's end, or NaN.
            Below 0 the label cannot be seen yet. This too is for choosing windows only.
        targets: int64, the place of each label in `classes`.
        classes: all the labels of the data set.
    """

    human_xy: np.ndarray
    robot_xy: np.ndarray
    states: np.ndarray
    labels: np.ndarray
    encounters: np.ndarray
    end_times: np.ndarray
    time_to_closest: np.ndarray
    robot_yaw: np.ndarray
    features: np.ndarray
    streams: np.ndarray
    time_since_intention: np.ndarray
    targets: np.ndarray
    classes: tuple[str, ...]

    feature_names: ClassVar[tuple[str, ...]] = FEATURES
    stream_names: ClassVar[tuple[str, ...]] = tuple(QUANTISER.streams)
    stream_sizes: ClassVar[tuple[int, ...]] = QUANTISER.sizes

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<{len(self)} windows of {self.features.shape[1]} frames>"

    def __getitem__(self, index: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.features[index], self.streams[index], self.targets[index]

    @classmethod
    def cut(
        cls, labelled: Labelled, classes: Sequence[str], length: float, stride: float, step: float
    ) -> "Windows":
        """See `Dataset.windows`."""
        _check_seconds(step, length, stride)
        back, hop, rows = np.arange(-round(length / step), 1), round(stride / step), []
        for index, (encounter, label, began) in enumerate(labelled):
            if encounter is None:
                continue
            frames = Frames.of(encounter, step)
            complete, closest = frames.complete, encounter.closest_time
            rows += [
                _row(frames.at(last + back), step, label, index, closest, began)
                for last in range(len(back) - 1, len(complete), hop)
                if complete[last + back].all()
            ]
        if not rows:
            raise ValueError(f"No encounter has {length} s without a gap. Use shorter windows.")
        return cls._joined(rows, classes)

    @classmethod
    def latest(
        cls, encounters: Iterable[Encounter], length: float = 2.0, step: float = 0.1
    ) -> "Windows":
        """The last window of each encounter, for a trained predictor to judge. It has no label.

        Where an encounter is too short or has a gap, the next frame that it has stands in.

        Args:
            encounters: whole, or as far as they have been seen.
            length: of a window, in s, as in training.
            step: the time between its frames, in s, as in training.

        Returns:
            One window for each encounter.
        """
        _check_seconds(step, length, step)
        back, rows = np.arange(-round(length / step), 1), []
        for index, encounter in enumerate(listed_encounters(encounters)):
            frames = Frames.of(checked_encounter(encounter), step)
            known = np.flatnonzero(frames.complete)
            if not len(known):
                raise ValueError(
                    f"Encounter {index} has both positions at no multiple of {step} s from its "
                    "start. Leave it out, or use a shorter step."
                )
            last = frames.at(known[np.searchsorted(known, known[-1] + back)])
            rows.append(_row(last, step, "", index, math.nan, math.nan))
        if not rows:
            raise ValueError("There is no encounter to cut a window from. Give at least one.")
        return cls._joined(rows, ())

    @classmethod
    def _joined(cls, rows: list[dict[str, Any]], classes: Sequence[str]) -> "Windows":
        arrays = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        numbers = {label: number for number, label in enumerate(classes)}
        targets = np.array([numbers.get(row["labels"], NO_TARGET) for row in rows], np.int64)
        return cls(**arrays, targets=targets, classes=tuple(classes))

    def subset(self, chosen: ArrayLike) -> "Windows":
        """The windows at these indices, or where this mask is true. `classes` stays as it is."""
        rows = np.asarray(chosen, dtype=None if np.size(chosen) else int).reshape(-1)
        parts: dict[str, Any] = {name: values[rows] for name, values in self._arrays()}
        return replace(self, **parts)

    def table(self, context: bool = True) -> "pd.DataFrame":
        """A row of numbers for each window, with no gaps, as scikit-learn takes them.

        The columns are the features of every frame, such as "left_0" for the last and "left_3"
        for three frames before it. With `context`, the streams of the last frame follow, as the
        number of the band that each of their measures is in, such as "proxemics_distance".
        """
        import pandas as pd

        frames = self.features.shape[1]
        names = [f"{name}_{back}" for back in reversed(range(frames)) for name in FEATURES]
        columns = [self.features.reshape(len(self), len(names))]
        for place, (name, stream) in enumerate(QUANTISER.streams.items() if context else ()):
            names += [f"{name}_{measure}" for measure in stream]
            bands = [len(edges) + 1 for edges in stream.values()]
            columns += np.unravel_index(self.streams[:, -1, place], bands)
        return pd.DataFrame(np.column_stack(columns).astype(np.float32), columns=names)

    def save(self, path: PathLike, *, force: bool = True) -> None:
        """Write the arrays, the names and a `version` to a file for `numpy.load`.

        Unless `force` is False, it replaces a file that exists.
        """
        names = ("classes", "feature_names", "stream_names", "stream_sizes")
        arrays = dict(self._arrays()) | {name: getattr(self, name) for name in names}
        with written_whole(path, force) as file:
            np.savez_compressed(file, version=VERSION, **arrays)

    def _arrays(self) -> Iterator[tuple[str, Any]]:
        return ((f.name, getattr(self, f.name)) for f in fields(self) if f.name != "classes")


def _check_seconds(step: float, length: float, stride: float) -> None:
    if not 0 < step < math.inf:
        raise ValueError(f"step is {step}. Give the seconds between frames, such as 0.1.")
    if not (step <= length < math.inf and step <= stride < math.inf):
        raise ValueError(
            f"length ({length} s) and stride ({stride} s) must be finite and at least {step}."
        )
    if length / step > MAX_TICKS:
        raise ValueError(
            f"{length} s in steps of {step} s is over the limit of {MAX_TICKS:,} frames in a "
            "window. Give both in seconds."
        )


def _row(
    frames: Frames, step: float, label: str, index: int, closest: float, began: float
) -> dict[str, Any]:
    row = frames._asdict()
    times = row.pop("times")
    ticks = np.arange(len(times)) * step
    states = encode(frames.human_xy, frames.robot_xy, ticks, collapse=False, validate=False)
    return row | {
        "states": states.numbers,
        "labels": label,
        "encounters": index,
        "end_times": times[-1],
        "time_to_closest": closest - times[-1],
        "time_since_intention": times[-1] - began,
    }
