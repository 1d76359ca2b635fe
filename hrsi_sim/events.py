"""Things that happen at one moment, for the `events` table of a run."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

NO_ROBOT = -1
NOWHERE = (math.nan, math.nan)

Place = Sequence[float] | np.ndarray  # begins with x and y


class Event(NamedTuple):
    time: float  # s
    kind: str
    subject: str
    value: str
    x: float  # m, or NaN for what happens nowhere in particular
    y: float
    robot: int = NO_ROBOT  # the one that it happened to


class Log:
    """Stamps events with the time that the world last set."""

    def __init__(self) -> None:
        self.time = 0.0
        self.events: list[Event] = []

    def add(
        self,
        kind: str,
        subject: str = "",
        value: str = "",
        xy: Place = NOWHERE,
        robot: int = NO_ROBOT,
    ) -> None:
        x, y = map(float, xy[:2])
        self.events.append(Event(self.time, kind, subject, value, x, y, robot))

    def drain(self) -> list[Event]:
        events, self.events = self.events, []
        return events


class RobotLog:
    """Writes to the world's log, and marks each event as one robot's."""

    def __init__(self, log: Log, robot: int) -> None:
        self.robot = robot
        self._log = log

    @property
    def now(self) -> float:
        return self._log.time

    def add(self, kind: str, subject: str = "", value: str = "", xy: Place = NOWHERE) -> None:
        self._log.add(kind, subject, value, xy, self.robot)
