"""The rhythm of a building: who comes when, what is shut when, and what breaks the pattern."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from hrsi_sim.people.kinds import MOST_PEOPLE
from hrsi_sim.scenarios.floor import Shape
from hrsi_sim.settings import Chance, Settings
from hrsi_sim.settings.clock import DAY, HOUR, WEEK, Clock, Days, Period, Weekday, seconds_of
from hrsi_sim.settings.durations import Delay, DelaySpan, Duration

DESK, LEAVE = "desk", "leave"  # in a routine, besides the names of places
MOST_ENTRIES = 1_000_000  # in all the timetables of a day
Headcount = Annotated[int, Field(ge=0, le=10_000)]


class Routine(Settings):
    """People who share a timetable. Each person or group has one of `desks`, by turns."""

    count: Headcount = 1
    kind: str | None = None  # one of people.kinds
    desks: tuple[str, ...] = ()
    days: Days = WEEK[:5]
    attendance: Chance = 0.9  # that someone comes on one of those days
    jitter: Delay = 600.0  # s, one standard deviation of each time
    timetable: Annotated[dict[Clock, str], Field(min_length=1)]

    @model_validator(mode="after")
    def _check_desks(self) -> Self:
        if DESK in self.timetable.values() and not self.desks:
            raise ValueError(f'the timetable has "{DESK}". List the places under "desks"')
        return self


class Visitors(Period):
    """People who arrive at random, wander from place to place, and leave."""

    per_hour: Annotated[float, Field(ge=0, le=100_000)]  # people
    kind: str | None = None  # one of people.kinds
    stay: DelaySpan = (120.0, 600.0)

    def _expected_on(self, day: int) -> float:
        return sum(self.per_hour * (end - start) / HOUR for start, end in self.spans_on(day))


class Fixture(Settings):
    """A door or a piece of furniture that is in the way at times. The robot's map lacks it."""

    shape: Shape
    present: tuple[Period, ...] = (Period(),)
    reliability: Chance = 1.0  # that a period takes place
    jitter: Delay = 0.0  # s, one standard deviation of its start and end


class Anomaly(Settings):
    """One break in the rhythm. Give one of `fixture`, `visitors` and `absent`."""

    at: Delay  # s from the start of the run
    lasts: Duration
    fixture: str | None = None  # is in the opposite state
    visitors: Headcount | None = None  # arrive as a group, and stay to the end
    absent: str | None = None  # a routine whose people stay away

    @property
    def subject(self) -> str:
        return self.fixture or self.absent or "visitors"

    @property
    def kind(self) -> str:
        return "fixture" if self.fixture else "absent" if self.absent else "visitors"

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if [self.fixture, self.visitors, self.absent].count(None) != 2:
            raise ValueError('give one of "fixture", "visitors" and "absent"')
        return self


class Calendar(Settings):
    first_day: Weekday = WEEK[0]
    first_time: Clock = "00:00"
    entrance: str | None = None  # a place; the first one by default
    routines: dict[str, Routine] = Field(default_factory=dict)
    visitors: tuple[Visitors, ...] = ()
    fixtures: Annotated[dict[str, Fixture], Field(max_length=200)] = Field(default_factory=dict)
    anomalies: tuple[Anomaly, ...] = ()

    @property
    def offset(self) -> float:
        """Seconds from the midnight that began a Monday to the start of the run."""
        return WEEK.index(self.first_day) * DAY + seconds_of(self.first_time)

    @property
    def places(self) -> list[str]:
        """Every place that the calendar names."""
        names = [self.entrance] if self.entrance else []
        for routine in self.routines.values():
            names += [*routine.desks, *routine.timetable.values()]
        return [name for name in dict.fromkeys(names) if name not in (DESK, LEAVE)]

    @property
    def kinds(self) -> list[str]:
        """Every kind of people that the calendar names."""
        comers: list[Routine | Visitors] = [*self.routines.values(), *self.visitors]
        return [each.kind for each in comers if each.kind is not None]

    @model_validator(mode="after")
    def _check_headcount(self) -> Self:
        routines = self.routines.values()
        visitors = max(sum(each._expected_on(day) for each in self.visitors) for day in range(7))
        people = sum(each.count for each in routines) + visitors
        people += sum(each.visitors or 0 for each in self.anomalies)
        entries = sum(each.count * len(each.timetable) for each in routines)
        if people > MOST_PEOPLE or entries > MOST_ENTRIES:
            raise ValueError(
                f"a day has {people:,.0f} people with {entries:,} times to keep. Have fewer: the "
                f"limits are {MOST_PEOPLE:,} and {MOST_ENTRIES:,}"
            )
        return self

    @model_validator(mode="after")
    def _check_subjects(self) -> Self:
        for anomaly in self.anomalies:
            for name, known, key in (
                (anomaly.fixture, self.fixtures, "fixtures"),
                (anomaly.absent, self.routines, "routines"),
            ):
                if name is not None and name not in known:
                    raise ValueError(f'an anomaly names "{name}". Add it under "{key}"')
        return self
