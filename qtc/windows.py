"""Labelled encounters cut into pieces of one length, for other kinds of predictor."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

from qtc.encoder import encode
from qtc.encounter import Encounter
from qtc.smoothing import Smoothing, resampled
from qtc.storage import PathLike, written_whole

VERSION = 1
Labelled = Iterable[tuple[Encounter | None, str]]


@dataclass(frozen=True, slots=True, eq=False)
class Windows:
    """Arrays with a row for each window. Positions are resampled but not smoothed."""

    human_xy: np.ndarray  # (windows, frames, 2) m
    robot_xy: np.ndarray  # (windows, frames, 2) m
    states: np.ndarray  # (windows, frames - 1) QTC_C numbers of the steps
    labels: np.ndarray
    encounters: np.ndarray  # the index in the data set; split by it, as windows overlap
    end_times: np.ndarray  # s, on the encounter's clock
    time_to_closest: np.ndarray  # s from the window's end to the closest approach

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def cut(cls, labelled: Labelled, length: float, stride: float, step: float) -> "Windows":
        resampling = Smoothing(step=step, width=0.0)
        if not (step <= length < math.inf and step <= stride < math.inf):
            raise ValueError(
                f"length ({length} s) and stride ({stride} s) must be finite and at least {step}."
            )
        frames, hop = round(length / step) + 1, round(stride / step)
        rows = []
        for index, (encounter, label) in enumerate(labelled):
            if encounter is None:
                continue
            origin, closest = encounter.times[0], encounter.closest_time
            positions = encounter.human_xy, encounter.robot_xy
            ticks, *paths = resampled(resampling, encounter.times, *positions)
            for stop in range(frames, len(ticks) + 1, hop):
                human, robot = (xy[stop - frames : stop] for xy in paths)
                if np.isfinite(human + robot).all():
                    states = encode(human, robot, ticks[:frames], collapse=False, validate=False)
                    end = origin + ticks[stop - 1]
                    rows.append((human, robot, states.numbers, label, index, end, closest - end))
        if not rows:
            raise ValueError(f"No encounter has {length} s without a gap. Use shorter windows.")
        return cls(*map(np.array, zip(*rows, strict=True)))

    def save(self, path: PathLike) -> None:
        """Write the arrays, and a `version`, to a file for `numpy.load`."""
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        with written_whole(path) as file:
            np.savez_compressed(file, version=VERSION, **arrays)
