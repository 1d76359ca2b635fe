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

from qtc.storage import as_text, read_at_most

MAX_BYTES = 100_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 12_000_000
MAX_LINE_LENGTH = 30_000
HEADER_SEARCH_LINES, HEADER_SEARCH_CHARACTERS = 200, 50_000

DELIMITERS = ("\t", ";", ",", "|", " ")  # on a tie, the earlier one wins
# A row that begins with a spreadsheet's error, such as #N/A or #DIV/0!, is no comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|%|```)")
MISSING = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "nan", "null", "none"}
    | {"#n/a", "<na>", "nat", "<missing>"}  # from spreadsheets, pandas and MATLAB
)
_DIGIT_CLEANUP = str.maketrans("\u2212", "-", "'\u2019\u00a0\u202f\u2009")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}


@dataclass(frozen=True)
class Table:
    """The cells of a file as text, with what is needed to point at one in a message."""

    path: Path
    header: list[str]  # empty if the file has none
    rows: list[list[str]]  # all of one length
    lines: list[int]  # of each row, counted from 1
    preamble: str  # titles and comments above the rows

    def error(self, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}: {problem}")

    def warn(self, row: int, problem: str) -> None:
        warnings.warn(str(self.error(row, problem)), stacklevel=2)

    def title(self, column: int) -> str:
        return f'column "{self.header[column]}"' if self.header else f"column {column + 1}"

    def only(self, rows: list[int]) -> "Table":
        return replace(self, rows=[self.rows[i] for i in rows], lines=[self.lines[i] for i in rows])

    def texts(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    def numbers(self, column: int) -> np.ndarray:
        """A column as floats, with NaN for empty cells."""
        cells = [row[column] for row in self.rows]
        try:
            values = np.array(cells, dtype=np.float64)
        except ValueError:
            values = np.array([self._number(row, column) for row in range(len(cells))])
        if np.isinf(values).any():
            row = int(np.argmax(np.isinf(values)))
            raise self._not_a_number(row, column)
        return values

    def _number(self, row: int, column: int) -> float:
        cell = self.rows[row][column].strip()
        if cell.lower() in MISSING:
            return math.nan
        try:
            return parse_number(cell, self._decimal_mark)
        except ValueError:
            raise self._not_a_number(row, column) from None

    def _not_a_number(self, row: int, column: int) -> ValueError:
        return self.error(
            row,
            f"{self.rows[row][column][:40]!r} in {self.title(column)} is not a finite number. "
            "Correct it, or leave the cell empty if the value is missing.",
        )

    @cached_property
    def _decimal_mark(self) -> str:
        """Tells 1,234 from 1.234 by the numbers that can be read only one way."""
        votes = {",": 0, ".": 0}
        for row in self.rows[:: len(self.rows) // 200 + 1]:
            for cell in map(str.strip, row):
                mark = "," if cell.rfind(",") > cell.rfind(".") else "."
                if mark in cell and is_number(cell) and not _GROUPED[mark].fullmatch(cell):
                    votes[mark] += 1
        return "." if votes["."] > votes[","] else ","


def parse_number(cell: str, decimal_mark: str = ",") -> float:
    cell = cell.translate(_DIGIT_CLEANUP)
    if "," in cell and "." in cell:
        decimal_mark = "," if cell.rfind(",") > cell.rfind(".") else "."
        group_mark = "." if decimal_mark == "," else ","
        if not _GROUPED[group_mark].fullmatch(cell.rpartition(decimal_mark)[0]):
            raise ValueError(cell)
        cell = cell.replace(group_mark, "")
    elif _GROUPED[","].fullmatch(cell) and (decimal_mark == "." or cell.count(",") > 1):
        cell = cell.replace(",", "")
    elif _GROUPED["."].fullmatch(cell) and cell.count(".") > 1:
        cell = cell.replace(".", "")
    return float(cell.replace(",", "."))


def is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=4096)
def plain_name(title: str) -> str:
    """A column's title in lower case, with underscores between its words."""
    title = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", title).replace("°", " deg ")
    return "_".join(re.findall(r"[^\W_]+", title.lower()))


def read_table(path: Path, is_known: Callable[[str], bool]) -> Table:
    """Read a table. Its header is the early line with the most titles that `is_known`."""
    text = _read_text(path)
    lines = text.split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise ValueError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters: no table has.")
    first, header, delimiter = _find_header(lines, is_known)
    if not header or lines[first - 1].lstrip().startswith(("#", "//", "% ")):
        # A header in a comment need not be delimited as the rows are.
        first, delimiter = _find_numbers(path, lines, first)
    if not header and first and len(above := _split(lines[first - 1], delimiter)) > 1:
        header = above if any(above) and len(above) == len(_split(lines[first], delimiter)) else []
    if header and _has_row_name(lines[first : first + 1], delimiter, len(header)):
        header = ["", *header]
    cells = _count_words(text) if delimiter == " " else text.count(delimiter)
    if cells > MAX_CELLS:
        raise _too_large(path, MAX_CELLS, "cells")
    rows, numbers = _read_rows(path, lines, first, delimiter, header)
    while not header and len(rows[0]) > 1 and not any(row[-1].strip() for row in rows):
        for row in rows:  # a delimiter ends each row, and would hide the layout
            row.pop()
    return Table(path, header, rows, numbers, "\n".join(lines[:first]))


def _too_large(path: Path, limit: int, unit: str) -> ValueError:
    return ValueError(f"{path} is over the limit of {limit:,} {unit}. Split it.")


def _read_text(path: Path) -> str:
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


def _possible_headers(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each opening line, and where it ends titles that hold line breaks, all of their lines."""
    start = None
    for index, line in _opening(lines, 0):
        yield index, line
        if line.count('"') % 2 and start is not None:
            yield index, " ".join(lines[start : index + 1])
            start = None
        elif line.count('"') % 2:
            start = index


def _has_row_name(lines: list[str], delimiter: str, titles: int) -> bool:
    """R's write.table begins each row with its number in quotes, and gives that no title."""
    cells = [cell for line in lines if re.match(r'"\d+"', line) for cell in _split(line, delimiter)]
    return len(cells) == titles + 1 and bool(cells[-1])


def _count_words(text: str) -> int:
    blank = np.frombuffer(text.encode(errors="replace"), np.uint8) <= ord(" ")
    return int(np.count_nonzero(blank[1:] > blank[:-1]))


def _find_header(lines: list[str], is_known: Callable[[str], bool]) -> tuple[int, list[str], str]:
    """The index of the line after the header, its titles and its delimiter."""
    best: tuple[int, list[str], str] = (0, [], ",")
    most = 2  # one known word could be part of a title
    for index, line in _possible_headers(lines):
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
    raise ValueError(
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
