"""A calendar as a stream of entries. Each day is drawn from the seed alone, when it comes."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from crowd.roster import LARGEST_GROUP
from hrsi_sim.people.kinds import Party
from hrsi_sim.people.settings import People
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.calendar import DESK, LEAVE, Calendar, Fixture, Routine
from hrsi_sim.settings.clock import DAY, HOUR, WEEK, Period, seconds_of

Spans = list[tuple[float, float]]


class Appointment(NamedTuple):
    time: float  # s into the run
    kind: str  # "go", "visit", "fixture", "shift", "anomaly_began" or "anomaly_ended"
    subject: str
    value: str | float | bool  # the place, the time to leave, the state, or the kind of anomaly
    party: Party = Party(())  # who is to go or visit


class Timetable:
    def __init__(
        self, calendar: Calendar, shifts: Sequence[Sequence[Period]], people: People, seed: int
    ) -> None:
        """`shifts` are those of each robot."""
        self._calendar = calendar
        self._shifts = [own or [Period()] for own in shifts]
        self._people = people
        self._seed = seed
        self._offset = calendar.offset
        self.day = math.floor(self._offset / DAY)
        self.pending = self._entries()  # latest first

    @property
    def next_time(self) -> float:
        return self.pending[-1].time if self.pending else self._midnight + DAY

    @property
    def days_passed(self) -> int:
        """Midnights since the start of the run."""
        return self.day - math.floor(self._offset / DAY)

    def due(self, time: float) -> Iterator[Appointment]:
        while self.next_time <= time:
            if self.pending:
                yield self.pending.pop()
            else:
                self.day += 1
                self.pending = self._entries()

    @property
    def _midnight(self) -> float:
        return self.day * DAY - self._offset

    def _entries(self) -> list[Appointment]:
        calendar = self._calendar
        entries = []
        for robot, shifts in enumerate(self._shifts):
            spans = self._today([span for shift in shifts for span in shift.spans_on(self.day)])
            subject = str(robot or "")
            entries += [
                Appointment(time, "shift", subject, on) for time, on in self._switches(spans, [])
            ]
        for name, routine in calendar.routines.items():
            entries += self._routine(name, routine)
        for name, fixture in calendar.fixtures.items():
            entries += self._fixture(name, fixture)
        entries += [*self._visits(), *self._anomalies()]
        return sorted(entries, key=lambda entry: entry.time)[::-1]

    def _routine(self, name: str, routine: Routine) -> Iterator[Appointment]:
        random = self._random(f"routine {name}")
        clocks = sorted(routine.timetable, key=seconds_of)
        absences = self._anomalous("absent", name)
        names = [f"{name} {member + 1}" for member in range(routine.count)]
        lasting = stream(self._seed, f"groups of routine {name}")  # the same on every day
        for number, group in enumerate(self._people.kind(routine.kind).in_groups(names, lasting)):
            comes = WEEK[self.day % 7] in routine.days and random.random() < routine.attendance
            times = np.sort([_jittered(seconds_of(c), routine.jitter, random) for c in clocks])
            places = [routine.timetable[clock] for clock in clocks]
            plan = list(zip((times + self._midnight).tolist(), places, strict=True)) * comes
            for time, place in _interrupted(plan, absences, self._is_today):
                desk = routine.desks[number % len(routine.desks)] if place == DESK else place
                yield Appointment(time, "go", group[0], desk, Party(group, routine.kind))

    def _fixture(self, name: str, fixture: Fixture) -> Iterator[Appointment]:
        random = self._random(f"fixture {name}")
        shifted = partial(_jittered, jitter=fixture.jitter, random=random)
        spans = [
            (shifted(start), shifted(end))
            for period in fixture.present
            for start, end in period.spans_on(self.day)
            if random.random() < fixture.reliability
        ]
        for time, present in self._switches(self._today(spans), self._anomalous("fixture", name)):
            yield Appointment(time, "fixture", name, present)

    def _visits(self) -> Iterator[Appointment]:
        random = self._random("visitors")
        for number, visitors in enumerate(self._calendar.visitors):
            kind = self._people.kind(visitors.kind)
            parties_per_hour = visitors.per_hour / np.mean(kind.group_size)
            for start, end in self._today(visitors.spans_on(self.day)):
                count = random.poisson(parties_per_hour * (end - start) / HOUR)
                for time in random.uniform(start, end, count).tolist():
                    first = f"visitor {number} at {time:.3f}"
                    others = (f"{first} #{n + 1}" for n in range(1, kind.draw_size(random)))
                    party = Party((first, *others), visitors.kind)
                    if (leaves := time + random.uniform(*visitors.stay)) > 0:
                        yield Appointment(time, "visit", first, leaves, party)

    def _anomalies(self) -> Iterator[Appointment]:
        for number, anomaly in enumerate(self._calendar.anomalies, 1):
            end = anomaly.at + anomaly.lasts
            if self._is_today(anomaly.at):
                yield Appointment(anomaly.at, "anomaly_began", anomaly.subject, anomaly.kind)
                count = anomaly.visitors or 0
                names = [f"visitor {guest + 1} of anomaly {number}" for guest in range(count)]
                groups = math.ceil(count / LARGEST_GROUP)
                for first in range(groups):
                    party = Party(tuple(names[first::groups]))
                    yield Appointment(anomaly.at, "visit", names[first], end, party)
            if self._is_today(end):
                yield Appointment(end, "anomaly_ended", anomaly.subject, anomaly.kind)

    def _switches(self, spans: Spans, flipped: Spans) -> list[tuple[float, bool]]:
        """The state at midnight, and at each time today at which it may change."""
        edges = {self._midnight, *(edge for span in spans + flipped for edge in span)}
        return [
            (time, _within(time, spans) != _within(time, flipped))
            for time in sorted(filter(self._is_today, edges))
        ]

    def _anomalous(self, kind: str, subject: str) -> Spans:
        anomalies = self._calendar.anomalies
        return [(a.at, a.at + a.lasts) for a in anomalies if (a.kind, a.subject) == (kind, subject)]

    def _today(self, spans: Spans) -> Spans:
        return [(start + self._midnight, end + self._midnight) for start, end in spans]

    def _is_today(self, time: float) -> bool:
        return self._midnight <= time < self._midnight + DAY

    def _random(self, subject: str) -> np.random.Generator:
        return stream(self._seed, f"{subject} on day {self.day}")


def _jittered(clock: float, jitter: float, random: np.random.Generator) -> float:
    """Midnight stays put, because it only divides a period that runs over it."""
    return min(max(clock + jitter * random.normal(), 0.0), DAY - 1) if 0 < clock < DAY else clock


def _within(time: float, spans: Spans) -> bool:
    return any(start <= time < end for start, end in spans)


def _interrupted(
    plan: list[tuple[float, str]], absences: Spans, is_today: Callable[[float], bool]
) -> list[tuple[float, str]]:
    """A day's plan for someone who leaves for each absence, and then picks it up again."""
    kept = [(time, place) for time, place in plan if not _within(time, absences)]
    for start, end in absences:
        earlier = [place for time, place in plan if time <= end]
        kept += [(start, LEAVE)] * is_today(start)
        kept += [(end, place) for place in earlier[-1:] if is_today(end)]
    return kept
