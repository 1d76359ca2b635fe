"""Numbers as people write them: with any decimal mark, and marks between the thousands."""

import re
from collections.abc import Iterable, Sequence

MISSING = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "nan", "null", "none"}
    | {"#n/a", "<na>", "nat", "<missing>"}  # from spreadsheets, pandas and MATLAB
)
_DIGIT_CLEANUP = str.maketrans("\u2212\uff0d\uff0e", "--.", "'\u2019\u00a0\u202f\u2009")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}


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


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Tells 1,234 from 1.234 by the numbers that can be read only one way, if there are any."""
    votes = {",": 0, ".": 0}
    for cell in map(str.strip, cells):
        mark = "," if cell.rfind(",") > cell.rfind(".") else "."
        if mark in cell and is_number(cell) and not _GROUPED[mark].fullmatch(cell):
            votes[mark] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def may_group(mark: str, cells: Sequence[str]) -> bool:
    """Whether the mark occurs, and stands only where one between thousands could."""
    decimals = "," if mark == "." else "."
    marked = (cell.strip().replace("\u2212", "-") for cell in cells if mark in cell)
    fits = (_GROUPED[mark].fullmatch(cell.partition(decimals)[0]) for cell in marked)
    return bool(next(fits, None)) and all(fits)


def hundreds(mark: str, cells: Sequence[str]) -> int:
    """How many different numbers from 100 to 998 lack the mark. 999 often means "lost"."""
    bare = {cell for cell in cells if mark not in cell}
    return sum(is_number(cell) and 100 <= abs(parse_number(cell)) < 999 for cell in bare)
