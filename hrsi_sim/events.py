"""Things that happen at one moment, for the `events` table of a run."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Event(NamedTuple):
    time: float  # s
    kind: str
    subject: str
    value: str
    x: float  # m, or NaN for what happens nowhere in particular
    y: float


class Log:
    """Stamps events with the time that the world last set."""

    STATE = ("time", "events")

    def __init__(self) -> None:
        self.time = 0.0
        self.events: list[Event] = []

    def add(
        self,
        kind: str,
        subject: str = "",
        value: str = "",
        xy: Sequence[float] | np.ndarray = (math.nan, math.nan),
    ) -> None:
        self.events.append(Event(self.time, kind, subject, value, float(xy[0]), float(xy[1])))

    def drain(self) -> list[Event]:
        events, self.events = self.events, []
        return events
