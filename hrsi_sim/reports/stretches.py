"""A run in pieces of ten minutes, so that memory does not grow with its length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import starmap

import pandas as pd

from hrsi_sim.events import Event
from hrsi_sim.runs.run import Run
from hrsi_sim.settings.clock import DAY

LENGTH = 600.0  # s
TICK = 1e-6  # s; less than any step
STOPS = ("docked", "stranded")


@dataclass(slots=True)
class Stretch:
    """The time after `start`, up to and including `end`."""

    run: Run
    start: float
    end: float
    fixtures: set[str]  # present at the start
    events: list[Event] = field(default_factory=list)
    awake: list[tuple[float, float]] = field(default_factory=list)  # off the dock, and not flat
    blocked: list[tuple[float, float]] = field(default_factory=list)

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def seconds_awake(self) -> float:
        return sum(end - start for start, end in self.awake)

    @property
    def active(self) -> bool:
        """Whether perception can have anything to say. Docking ends the encounters under way."""
        return bool(self.awake) or any(event.kind in STOPS for event in self.events)

    def table(self, name: str) -> pd.DataFrame:
        """An encounter belongs to the stretch in which it ends."""
        rows = self.run.table(name, self.start + TICK, self.end)
        return rows[rows["end"] <= self.end] if name == "encounters" else rows

    def while_awake(self, name: str) -> pd.DataFrame:
        rows = self.table(name)
        spans = pd.IntervalIndex.from_tuples(self.awake)
        return rows[spans.get_indexer(rows["time"]) >= 0] if self.awake else rows[:0]


def stretches(run: Run) -> Iterator[Stretch]:
    """They begin on the calendar's ten-minute marks."""
    robot, offset = run.scenario.robot, run.scenario.calendar.offset
    awake, blocked = not (robot.battery or robot.dock or robot.shifts), False
    fixtures: set[str] = set()
    log = events(run)
    event, start = next(log, None), 0.0
    while start < run.simulated_seconds:
        mark = (math.floor((start + offset) / LENGTH) + 1) * LENGTH - offset
        stretch = Stretch(run, start, min(mark, run.simulated_seconds), set(fixtures))
        while event and event.time <= stretch.end:
            stretch.events.append(event)
            if event.kind == "fixture":
                (fixtures.add if event.value == "present" else fixtures.discard)(event.subject)
            event = next(log, None)
        stretch.awake, awake = _spans(stretch, awake, "undocked", STOPS)
        stretch.blocked, blocked = _spans(stretch, blocked, "blocked", ("unblocked", *STOPS))
        yield stretch
        start = stretch.end


def events(run: Run) -> Iterator[Event]:
    for day in range(math.ceil(run.simulated_seconds / DAY)):
        rows = run.table("events", day * DAY + TICK if day else None, (day + 1) * DAY)
        yield from starmap(Event, rows.itertuples(index=False))


def steps_between(run: Run, table: str) -> int | None:
    """Steps from one recorded moment of a table to the next, or None if it has no rows."""
    interval = getattr(run.scenario.record, table)
    return interval and max(round(interval / run.scenario.step), 1)


def _spans(
    stretch: Stretch, holds: bool, begins: str, ends: tuple[str, ...]
) -> tuple[list[tuple[float, float]], bool]:
    """When a state held, and whether it still does at the end."""
    spans, since = [], stretch.start
    for event in stretch.events:
        if event.kind == begins and not holds:
            holds, since = True, event.time
        elif event.kind in ends and holds:
            holds = False
            spans.append((since, event.time))
    spans += [(since, stretch.end)] * holds
    return [(start, end) for start, end in spans if end > start], holds
