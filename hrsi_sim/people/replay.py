"""Recorded people, from a trajectory file, who walk through a scenario as they really did."""

import math
import warnings
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

import qtc
from crowd import Crowd, GridMap
from hrsi_sim.events import Log
from hrsi_sim.settings import Settings
from hrsi_sim.settings.paths import beside
from qtc.files.agents import is_named, plain_id
from qtc.files.columns import ROBOT

MOSTLY_OFF, PARTLY_OFF = 0.5, 0.05  # shares of the samples: an error, and a warning


class Replay(Settings):
    """A bare file name stands for the whole. The first sample plays at the start of the run."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: Path
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # x, y and yaw of its frame on the map
    leave_out: tuple[str, ...] = ()  # ids; an agent that the file calls a robot always is
    columns: dict[str, str] = Field(default_factory=dict)  # these four as in `qtc.ReadOptions`
    length_unit: str | None = None
    time_unit: str | None = None
    frame_rate: Annotated[float, Field(gt=0)] | None = None  # Hz

    def read(self) -> dict[str, qtc.Trajectory]:
        """The people in the file, by id."""
        agents = qtc.read_trajectories(self.file, self._options())
        unwanted = {plain_id(name) for name in self.leave_out}
        for name in sorted(unwanted - agents.keys()):
            raise ValueError(f'{self.file} has no agent {name!r}. Take it out of "leave_out".')
        people = {
            name: path
            for name, path in agents.items()
            if not (name in unwanted or is_named(name, ROBOT) or np.isnan(path.xy).all())
        }
        if not people:
            raise ValueError(f"{self.file} has nobody to replay. Give a file with people in it.")
        return people

    def _options(self) -> qtc.ReadOptions:
        return qtc.ReadOptions(**self.model_dump(exclude={"file", "origin", "leave_out"}))

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return value if isinstance(value, dict | cls) else {"file": value}

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self._options()
        return self


def replay_beside(folder: Path, value: Any) -> Any:
    """The value of a `replay` key, with its file looked for in `folder`."""
    if isinstance(value, dict) and "file" in value:
        return value | {"file": replay_beside(folder, value["file"])}
    return beside(folder, value).absolute() if isinstance(value, str) else value


class Playback:
    """Puts a recording into a crowd, and logs who comes and goes. The crowd holds all its state."""

    def __init__(self, replay: Replay, crowd: Crowd, log: Log) -> None:
        people = replay.read()
        paths, (x, y, yaw) = people.values(), replay.origin
        times = np.concatenate([each.times for each in paths])
        places = np.vstack([each.xy for each in paths]) @ (1, 1j) * np.exp(1j * yaw) + x + 1j * y
        positions = np.column_stack([places.real, places.imag])
        seen = np.isfinite(places)
        _check_on_floor(replay.file, positions[seen], crowd.grid)
        numbers = np.repeat(np.arange(len(people)), [len(each.times) for each in paths])
        crowd.replay(times, numbers, positions)
        self.duration = float(np.ptp(times[seen]))  # s
        self._names, self._crowd, self._log = list(people), crowd, log
        self.log_changes({})

    def present(self) -> dict[int, tuple[str, np.ndarray]]:
        """The name and the place of each recorded person, by their id in the crowd."""
        crowd = self._crowd
        ids, numbers, positions = crowd.ids.tolist(), crowd.recorded_ids, crowd.positions
        rows = np.flatnonzero(numbers >= 0)
        return {ids[row]: (f"recorded {self._names[numbers[row]]}", positions[row]) for row in rows}

    def log_changes(self, before: dict[int, tuple[str, np.ndarray]]) -> None:
        now = self.present()
        for kind, these, those in (("left", before, now), ("entered", now, before)):
            for person in sorted(these.keys() - those.keys()):
                self._log.add(kind, str(person), *these[person])


def _check_on_floor(file: Path, positions: np.ndarray, grid: GridMap) -> None:
    off = 1 - grid.is_free(positions).mean()
    (left, bottom), (right, top) = positions.min(axis=0), positions.max(axis=0)
    message = (
        f"{file}: {math.floor(100 * off)}% of its positions are in walls or off the map. They span "
        f"x {left:.1f} to {right:.1f} m and y {bottom:.1f} to {top:.1f} m. Check the map, and "
        '"origin" and "length_unit" under people.replay.'
    )
    if off > MOSTLY_OFF:
        raise ValueError(message)
    if off > PARTLY_OFF:
        warnings.warn(message, stacklevel=1)
