"""The lines of a motion-capture file, and errors that point at them."""

import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from qtc.storage import as_text

LARGEST_FILE = 16_000_000  # bytes; over two minutes of a whole body at 120 frames a second
MOST_LINES = 600_000
MOST_JOINTS = 300
MOST_POSITIONS = 2_000_000  # frames times joints
LARGEST_NUMBER = 1e7

_COMMENT = re.compile(r"(^|\s)#.*")


class Line(NamedTuple):
    path: Path
    number: int
    words: list[str]

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.number}: {problem}")

    def numbers(self, count: int, what: str, start: int = 0) -> list[float]:
        """The words from `start` on, which must be `count` numbers."""
        words = self.words[start:]
        if len(words) != count:
            raise self.error(
                f"{what} has {len(words)} values, but needs {count}. "
                "Correct the line, or export the file again."
            )
        return [self.number_in(word, what) for word in words]

    def number_in(self, word: str, what: str) -> float:
        try:
            value = float(word.replace(",", "."))  # some exporters follow the locale
        except ValueError:
            value = math.nan
        if not abs(value) <= LARGEST_NUMBER:
            raise self.error(f"{what} holds {word!r:.40}. Give a number within ±10,000,000.")
        return value


def read_lines(path: Path) -> Iterator[Line]:
    """The lines that hold more than a comment."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    text = as_text(path, data) if len(data) <= LARGEST_FILE else ""
    if len(data) > LARGEST_FILE or max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise ValueError(
            f"{path}: the file is over the limit of {LARGEST_FILE:,} bytes or {MOST_LINES:,} "
            "lines. Cut it to a few strides of walking."
        )
    for number, line in enumerate(io.StringIO(text.rstrip("\x1a\0"), newline=None), 1):
        if words := (_COMMENT.sub("", line) if "#" in line else line).split():
            yield Line(path, number, words)


def check_size(path: Path, frames: int, joints: int) -> None:
    if frames * joints > MOST_POSITIONS:
        raise ValueError(
            f"{path}: {frames:,} frames of {joints} joints are over the limit of "
            f"{MOST_POSITIONS:,} positions. Cut it to a few strides of walking."
        )
