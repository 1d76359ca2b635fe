"""Lengths of time as people write them."""

import math
import re
from typing import Annotated

from pydantic import BeforeValidator

from hrsi_sim.settings import Ordered, Widened

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
LONGEST = 1e9  # s; beyond it, a clock in float64 soon stops resolving a microsecond
NEVER = ("never", "none", "no", "off", "false")
PART = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|min|[smhdw])\s*")


def parse_duration(value: object) -> float:
    """Seconds in a number, or in text such as `90`, `45s`, `10min`, `1h30m` or `30d`."""
    if not 0 < (seconds := _seconds(value)) < math.inf:
        raise ValueError("give a duration above zero, such as 90, 45s, 10min, 8h or 30d")
    if seconds > LONGEST:
        raise ValueError(f"give a duration of at most {LONGEST:,.0f} s, which is 31 years")
    return seconds


def _parse_delay(value: object) -> float:
    return 0.0 if _seconds(value) == 0 else parse_duration(value)


def _none_if_never(value: object) -> object:
    return None if str(value).strip().lower() in NEVER else value


def _seconds(value: object) -> float:
    text = str(value).strip().lower()
    try:
        return float(text)
    except ValueError:
        if not 0 < len(text) < 100 or PART.sub("", text):
            return math.nan
        return sum(float(number) * SECONDS[unit] for number, unit in PART.findall(text))


Duration = Annotated[float, BeforeValidator(parse_duration)]  # s
Delay = Annotated[float, BeforeValidator(_parse_delay)]  # s, which may be none
Interval = Annotated[Duration | None, BeforeValidator(_none_if_never)]  # s
DelaySpan = Annotated[tuple[Delay, Delay], Widened, Ordered]
