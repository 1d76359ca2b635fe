"""How states, labels and times are written on screen."""

import math
import re

from qtc import State

MINUS = "\N{MINUS SIGN}"


def signs(label: str) -> str:
    """A state with true minus signs, which are as wide as the plus and do not run together."""
    return label.replace("-", MINUS)


def sentences(state: State) -> list[str]:
    """One for the human and one for the robot."""
    return [f"{clause.capitalize()}." for clause in state.describe().split("; ")]


def in_words(state: State) -> str:
    return "\n".join([f"{signs(state.label)}, state {state.number}", *sentences(state)])


def spoken(label: str) -> str:
    return label.replace("_", " ")


def abbreviations(text: str) -> list[str]:
    """A spoken label in ever shorter forms that keep its side."""
    sided = re.sub(r" (l)eft$| (r)ight$", lambda side: " " + side[0][1].upper(), text)
    short = sided.replace("overtaking", "overt.")
    return [text, sided, short, re.sub(r"\b([hr])(?:uman|obot) (?=overt)", r"\1. ", short)]


def clock(seconds: float, tenths: bool = True) -> str:
    """Such as 4:07.5, or 13:04:07.5 from an hour on."""
    if not math.isfinite(seconds):
        return ""
    whole, tenth = divmod(int(max(seconds, 0.0) * 10 + 1e-3), 10)
    hours, minutes = divmod(whole // 60, 60)
    start = f"{hours}:{minutes:02d}" if hours else str(minutes)
    return f"{start}:{whole % 60:02d}" + (f".{tenth}" if tenths else "")
