"""Days of the week and times of day, as a scenario writes them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from hrsi_sim.settings import Settings

HOUR = 3600.0  # s
DAY = 24 * HOUR
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_SETS = {"weekdays": WEEK[:5], "weekends": WEEK[5:], "daily": WEEK}
TIME_OF_DAY = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?")


def seconds_of(clock: str) -> float:
    """Seconds since midnight."""
    found = TIME_OF_DAY.fullmatch(clock.strip())
    hours, minutes, seconds = map(int, found.groups("0")) if found else (99, 0, 0)
    if (total := hours * HOUR + minutes * 60 + seconds) > DAY:
        raise ValueError("give a time of day from 00:00 to 24:00, such as 08:30")
    return total


def _check_clock(clock: str) -> str:
    seconds_of(clock)
    return clock


def _weekday(text: object) -> str:
    start = str(text).strip().lower()
    for day in WEEK:
        if len(start) >= 3 and day.startswith(start):
            return day
    raise ValueError(f"name days such as monday or mon, or one of {', '.join(DAY_SETS)}")


def _days(value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    sets = (DAY_SETS.get(str(name).lower()) or [_weekday(name)] for name in names)
    return tuple(dict.fromkeys(day for days in sets for day in days))


Clock = Annotated[str, AfterValidator(_check_clock)]
Weekday = Annotated[str, BeforeValidator(_weekday)]
Days = Annotated[tuple[str, ...], BeforeValidator(_days)]


class Period(Settings):
    """The same hours on some days of each week. It runs over midnight if it ends earlier."""

    days: Days = Field(default=WEEK, min_length=1)
    start: Clock = "00:00"
    end: Clock = "24:00"

    def spans_on(self, day: int) -> list[tuple[float, float]]:
        """From when to when it holds on a day, in seconds since midnight. Day 0 is a Monday."""
        start, end = seconds_of(self.start), seconds_of(self.end)
        today, yesterday = (WEEK[number % 7] in self.days for number in (day, day - 1))
        if start <= end:
            return [(start, end)] * today
        return [(0.0, end)] * yesterday + [(start, DAY)] * today
