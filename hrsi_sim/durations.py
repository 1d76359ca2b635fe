"""Lengths of time as people write them."""

import math
import re

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
PART = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|min|[smhdw])\s*")


def parse_duration(value: object) -> float:
    """Seconds in a number, or in text such as `90`, `45s`, `10min`, `1h30m` or `30d`."""
    text = str(value).strip().lower()
    try:
        seconds = float(text)
    except ValueError:
        whole = len(text) < 100 and not PART.sub("", text)
        parts = PART.findall(text) if whole else []
        seconds = sum(float(number) * SECONDS[unit] for number, unit in parts)
    if not 0 < seconds < math.inf:
        raise ValueError("give a duration above zero, such as 90, 45s, 10min, 8h or 30d")
    return seconds
