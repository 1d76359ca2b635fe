"""The steps that an itinerary is made of. An itinerary is any sequence of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from crowd.navigation import as_goal

Seconds: TypeAlias = float | tuple[float, float]  # a pair is a range to draw from evenly


@dataclass(frozen=True, slots=True)
class Go:
    """Walk to an (x, y), or to a vacant spot in a polygon, and stand there."""

    place: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "place", as_goal(self.place))


@dataclass(frozen=True, slots=True)
class Leave:
    """Walk to an (x, y) or a polygon, and leave the simulation there."""

    place: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "place", as_goal(self.place))


@dataclass(frozen=True, slots=True)
class Wait:
    """Stand for some seconds, and in any case until a time on the crowd's clock."""

    seconds: Seconds = 0.0
    until: Seconds = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "seconds", _as_range(self.seconds, "Wait's seconds"))
        object.__setattr__(self, "until", _as_range(self.until, "Wait's until"))


@dataclass(frozen=True, slots=True)
class Counter:
    """A desk that serves one person or group at a time, with a straight line in front of it.

    People join at `tail`, move up, and are served standing at `head`. Equal counters are the
    same counter.
    """

    head: tuple[float, float]
    tail: tuple[float, float]
    service_time: Seconds
    spacing: float = 0.7  # m between people in the line

    def __post_init__(self) -> None:
        for end in ("head", "tail"):
            point = as_goal(getattr(self, end))
            if not isinstance(point, tuple):
                raise ValueError(f"A counter's {end} is a polygon. Give an (x, y).")
            object.__setattr__(self, end, point)
        object.__setattr__(self, "service_time", _as_range(self.service_time, "service_time"))
        if not 0.45 <= self.spacing <= 10:
            raise ValueError(f"A counter's spacing is {self.spacing}. Give 0.45 to 10 m.")


@dataclass(frozen=True, slots=True)
class Queue:
    """Queue and be served at a counter: of several, the nearest of those with the fewest people."""

    counters: Any

    def __post_init__(self) -> None:
        given = self.counters
        counters = tuple(given) if isinstance(given, Sequence) else (given,)
        if not counters or not all(isinstance(counter, Counter) for counter in counters):
            raise ValueError(f"Queue was given {given!r:.80}. Give a Counter or a list of them.")
        object.__setattr__(self, "counters", counters)


@dataclass(frozen=True, slots=True)
class Choose:
    """Follow one of several options, each a step or a list of steps, drawn by weight."""

    options: Sequence[Any]
    weights: Sequence[float] | None = None

    def __post_init__(self) -> None:
        options = tuple(as_steps(option) for option in self.options)
        weights = (1.0,) * len(options) if self.weights is None else tuple(map(float, self.weights))
        if len(weights) != len(options) or not 0 < sum(weights) < math.inf or min(weights) < 0:
            raise ValueError(
                f"Choose has {len(options)} options and weights {weights}. "
                "Give at least one option, and a weight of 0 or more for each."
            )
        object.__setattr__(self, "options", options)
        object.__setattr__(self, "weights", weights)


Step: TypeAlias = Go | Leave | Wait | Queue | Choose


def as_steps(itinerary: Any) -> tuple[Step, ...]:
    """Give one step or a sequence of steps as a tuple."""
    steps = tuple(itinerary) if isinstance(itinerary, list | tuple) else (itinerary,)
    for step in steps:
        if not isinstance(step, Step):
            raise ValueError(f"{step!r:.80} is not a step. Use Go, Wait, Queue, Choose or Leave.")
    return steps


def _as_range(seconds: Any, name: str) -> tuple[float, float]:
    try:
        low, high = np.broadcast_to(np.asarray(seconds, np.float64), 2).tolist()
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low <= high < math.inf:
        raise ValueError(f"{name} is {seconds!r:.80}. Give seconds, or a (least, most) pair.")
    return low, high
