"""The one reader of delimited text: any encoding, delimiter and decimal mark."""

import csv
import gzip
import math
import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from qtc.files.numerals import MISSING, decimal_mark, hundreds, is_number, may_group, parse_number
from qtc.storage import as_text, read_at_most

MAX_BYTES = 100_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 12_000_000
MAX_LINE_LENGTH = 30_000
HEADER_SEARCH_LINES, HEADER_SEARCH_CHARACTERS = 200, 50_000
PLACES_NAMED = 3  # stretches of lines in one message

DELIMITERS = ("\t", ";", ",", "|", " ")  # on a tie, the earlier one wins
# A row that begins with a spreadsheet's error, such as #N/A or #DIV/0!, is no comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|%|```)")


class NoTableError(ValueError):
    """Neither a header nor a row of numbers was found."""


@dataclass(frozen=True)
class Table:
    """The cells of a file as text, with what is needed to point at one in a message."""

    path: Path
    header: list[str]  # empty if the file has none
    rows: list[list[str]]  # all of one length
    lines: list[int]  # of each row, counted from 1
    preamble: str  # titles and comments above the rows
    delimiter: str = ","

    def error(self, rows: ArrayLike, problem: str) -> ValueError:
        """The problem, after the file's name and the lines of one row or of several."""
        chosen = np.unique(rows)
        stretches = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
        places = ", ".join(
            " to ".join(str(self.lines[row]) for row in sorted({stretch[0], stretch[-1]}))
            for stretch in stretches[:PLACES_NAMED]
        )
        if more := sum(map(len, stretches[PLACES_NAMED:])):
            places += f" and {more:,} more"
        return ValueError(f"{self.path}, line{'s' * (len(chosen) > 1)} {places}: {problem}")

    def warn(self, rows: ArrayLike, problem: str) -> None:
        warnings.warn(str(self.error(rows, problem)), stacklevel=2)

    def rows_above(self) -> list[list[str]]:
        """The cells of the lines above the rows that are not empty. The header is the last."""
        rows = (_split(line, self.delimiter) for line in self.preamble.split("\n"))
        return [row for row in rows if any(row)]

    def title(self, column: int) -> str:
        return f'column "{self.header[column]}"' if self.header else f"column {column + 1}"

    def only(self, rows: list[int]) -> "Table":
        return replace(self, rows=[self.rows[i] for i in rows], lines=[self.lines[i] for i in rows])

    def texts(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    def numbers(self, column: int, thousands_mark: str = "") -> np.ndarray:
        """A column as floats, with NaN for empty cells."""
        cells = [row[column] for row in self.rows]
        if thousands_mark:
            cells = [cell.replace(thousands_mark, "").replace(",", ".") for cell in cells]
        try:
            values = np.array(cells, dtype=np.float64)
        except ValueError:
            values = np.array([self._number(cell, row, column) for row, cell in enumerate(cells)])
        if np.isinf(values).any():
            row = int(np.argmax(np.isinf(values)))
            raise self._not_a_number(row, column)
        return values

    def thousands_mark(self, columns: Sequence[int], small_unit: bool = False) -> str:
        """The mark of numbers like 4.900, if their neighbours show that they are thousands.

        Nobody writes 900 without decimals and 4.9 with three. In a small unit, such as
        millimetres, thousands are to be expected, and less evidence is enough.
        """
        cells = [row[column] for row in self.rows for column in columns]
        for mark in ".,":
            if may_group(mark, cells) and (
                hundreds(mark, cells) >= (1 if small_unit else 3)
                or (small_unit and self._decimal_mark not in (mark, None))
            ):
                return mark
        return ""

    def _number(self, cell: str, row: int, column: int) -> float:
        if cell.strip().lower() in MISSING:
            return math.nan
        try:
            return parse_number(cell.strip(), self._decimal_mark or ",")
        except ValueError:
            raise self._not_a_number(row, column) from None

    def _not_a_number(self, row: int, column: int) -> ValueError:
        return self.error(
            row,
            f"{self.rows[row][column][:40]!r} in {self.title(column)} is not a finite number. "
            "Correct it, or leave the cell empty if the value is missing.",
        )

    @cached_property
    def _decimal_mark(self) -> str | None:
        return decimal_mark(cell for row in self.rows[:: len(self.rows) // 200 + 1] for cell in row)


@lru_cache(maxsize=4096)
def plain_name(title: str) -> str:
    """A column's title in lower case, with underscores between its words."""
    title = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", title).replace("°", " deg ")
    return "_".join(re.findall(r"[^\W_]+", title.lower()))


def parse_table(path: Path, text: str, is_known: Callable[[str], bool], start: int = 0) -> Table:
    """The table from a line on. Its header is the early line with most titles that `is_known`."""
    lines = text.split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise ValueError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters: no table has.")
    first, header, delimiter = _find_header(lines, start, is_known)
    if not header or lines[first - 1].lstrip().startswith(("#", "//", "% ")):
        # A header in a comment need not be delimited as the rows are.
        first, delimiter = _find_numbers(path, lines, first)
    if _is_remark(header, lines[first : first + 1], is_known):
        header = []
        first, delimiter = _find_numbers(path, lines, first)
    if not header and first and not re.match(r"\s*(#+|//|%) ", lines[first - 1]):
        above, below = (_split(line, delimiter) for line in lines[first - 1 : first + 1])
        header = above if any(above) and len(above) == len(below) > 1 else []
    if header and _has_row_name(lines[first : first + 1], delimiter, len(header)):
        header = ["", *header]
    cells = _count_words(text) if delimiter == " " else text.count(delimiter)
    if cells > MAX_CELLS:
        raise _too_large(path, MAX_CELLS, "cells")
    rows, numbers = _read_rows(path, lines, first, delimiter, header)
    while not header and len(rows[0]) > 1 and not any(row[-1].strip() for row in rows):
        for row in rows:  # a delimiter ends each row, and would hide the layout
            row.pop()
    return Table(path, header, rows, numbers, "\n".join(lines[start:first]), delimiter)


def _too_large(path: Path, limit: int, unit: str) -> ValueError:
    return ValueError(f"{path} is over the limit of {limit:,} {unit}. Split it.")


def read_text(path: Path) -> str:
    """The text of a file that is within the limits on tables, with plain line ends."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = read_at_most(file, MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file ({error}).") from None
    if len(data) > MAX_BYTES:
        raise _too_large(path, MAX_BYTES, "bytes")
    text = as_text(path, data)
    if "\0" in text:
        raise ValueError(f"{path} is not a text table. Export it as CSV.")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_ROWS + HEADER_SEARCH_LINES:
        raise _too_large(path, MAX_ROWS, "rows")
    if not text.strip():
        raise ValueError(f"{path} is empty.")
    return text.rstrip("\x1a")


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = re.sub(r" (?=[\[(])", "", " ".join(line.split()))  # keeps "x [m]" whole
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _opening(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    """The lines in which a header or the first row is looked for."""
    characters = 0
    for index, line in enumerate(lines[start : start + HEADER_SEARCH_LINES], start):
        if characters > HEADER_SEARCH_CHARACTERS:
            return
        characters += len(line)
        yield index, line


def _possible_headers(lines: list[str], first: int) -> Iterator[tuple[int, str]]:
    """Each opening line, and where it ends titles that hold line breaks, all of their lines."""
    start = None
    for index, line in _opening(lines, first):
        yield index, line
        if line.count('"') % 2 and start is not None:
            yield index, " ".join(lines[start : index + 1])
            start = None
        elif line.count('"') % 2:
            start = index


def _is_remark(header: list[str], below: list[str], is_known: Callable[[str], bool]) -> bool:
    """Whether a line like "Frame ID: map" has two known words by chance, and fits no row."""
    if len(set(filter(is_known, header))) != 2:
        return False
    rows = [_split(line, delimiter) for line in below for delimiter in DELIMITERS]
    numbers = max((sum(map(is_number, row)) for row in rows), default=0)
    named_rows = any(line.startswith('"') for line in below)
    return numbers > 2 and not named_rows and all(len(row) != len(header) for row in rows)


def _has_row_name(lines: list[str], delimiter: str, titles: int) -> bool:
    """R's write.table begins each row with its number in quotes, and gives that no title."""
    cells = [cell for line in lines if re.match(r'"\d+"', line) for cell in _split(line, delimiter)]
    return len(cells) == titles + 1 and bool(cells[-1])


def _count_words(text: str) -> int:
    blank = np.frombuffer(text.encode(errors="replace"), np.uint8) <= ord(" ")
    return int(np.count_nonzero(blank[1:] > blank[:-1]))


def _find_header(
    lines: list[str], start: int, is_known: Callable[[str], bool]
) -> tuple[int, list[str], str]:
    """The index of the line after the header, its titles and its delimiter."""
    best: tuple[int, list[str], str] = (start, [], ",")
    most = 2  # one known word could be part of a title
    for index, line in _possible_headers(lines, start):
        if best[1] and re.match(r'[\s"]*-?\d', line):
            break
        line = line.strip(" ").lstrip("#/%").lstrip(" ")
        for delimiter in reversed(DELIMITERS):
            titles = _split(line, delimiter) if delimiter in line else []
            known = len({title for title in titles if is_known(title)})
            # A row further down may repeat the header, but a comment above may only resemble it.
            replaces = best[0] == index + 1 or not best[1] or _is_comment(lines[best[0] - 1])
            if known > most or (known == most and replaces):
                best, most = (index + 1, titles, delimiter), known
    return best


def _find_numbers(path: Path, lines: list[str], start: int) -> tuple[int, str]:
    """The index and the delimiter of the first line that is mostly numbers."""
    for index, line in _opening(lines, start):
        if _is_comment(line):
            continue
        splits = {delimiter: _split(line, delimiter) for delimiter in DELIMITERS}
        counts = {delimiter: sum(map(is_number, cells)) for delimiter, cells in splits.items()}
        delimiter = max(counts, key=counts.__getitem__)
        if counts[delimiter] >= max(2, sum(map(bool, splits[delimiter])) / 2):
            return index, delimiter
    opening = next(line for line in lines if line.strip())
    raise NoTableError(
        f"{path} has neither a header that is understood nor rows of numbers. "
        f"It begins {opening[:60]!r}."
    )


def _is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def _read_rows(
    path: Path, lines: Sequence[str], first: int, delimiter: str, header: list[str]
) -> tuple[list[list[str]], list[int]]:
    body = lines[first:]
    if delimiter == " ":
        body = [line.replace("\t", " ").strip() for line in body]
    next_row = 0  # the line that begins it; on later ones, a # is inside a quoted cell
    uncommented = (
        "\n" if index == next_row and _is_comment(line) else line + "\n"
        for index, line in enumerate(body)
    )
    reader = csv.reader(uncommented, delimiter=delimiter, skipinitialspace=True)
    rows, numbers = [], []
    width = len(header)
    try:
        for row in reader:
            next_row = reader.line_num
            if row == header or not "".join(row).strip():
                continue
            width = width or len(row)
            if len(row) > width and any(row[width:]) and header and header[-1].startswith("field."):
                raise ValueError(
                    f"{path}, line {first + next_row}: this message lists more objects than the "
                    "first did, and rostopic gave them no titles. Export one object's own topic."
                )
            if len(row) != width:
                row = _fit_row(row, width, delimiter, f"{path}, line {first + next_row}")
            rows.append(row)
            numbers.append(first + next_row)
            if len(rows) * width > MAX_CELLS:
                raise _too_large(path, MAX_CELLS, "cells")
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {first + reader.line_num}: {error}. Look for an unclosed quote above."
        ) from None
    if not rows:
        raise ValueError(f"{path} has a header but no rows.")
    return rows, numbers


def _fit_row(row: list[str], width: int, delimiter: str, place: str) -> list[str]:
    """Empty cells at the end of a row may be left out, or added."""
    # Between spaces an empty cell leaves no trace, so the rest would slip into wrong columns.
    slipped = delimiter == " " and len(row) < width
    if slipped or "".join(row[width:]).strip() or "\n" in row[-1]:
        raise ValueError(
            f"{place}: the row has {len(row)} cells where {width} are expected. Close every "
            "quote, quote numbers with decimal commas, and write nan for a missing value."
        )
    return row[:width] + [""] * (width - len(row))
