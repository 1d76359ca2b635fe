"""Tables of estimates, rounded to their uncertainty: for the terminal, CSV, Markdown and LaTeX."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

MARGIN_DIGITS = 2
MOST_DIGITS, DIGITS_WITHOUT_MARGIN = 4, 3  # of the value itself
ROUNDING_ERROR = 1e-9
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
WRITTEN_BY = "Written by hrsi-sim"
EDIT_A_COPY = "Edit a copy, as this file is written afresh."
LOW, HIGH = "95% low", "95% high"
# pdfLaTeX stops at these characters, which are common in the names of settings and metrics.
MATHS = {
    **{
        unicodedata.lookup(f"greek {'capital' if name.istitle() else 'small'} letter {name}"): name
        for name in re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau "
            "upsilon phi chi psi omega Gamma Delta Theta Xi Pi Sigma Upsilon Phi Psi Omega",
        )
    },
    **{"λ": "lambda", "Λ": "Lambda", "±": "pm", "≤": "leq", "≥": "geq", "≈": "approx"},
}
LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[*"},  # a row's end would take them
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "`": r"\textasciigrave{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{character: f"$\\{name}$" for character, name in MATHS.items()},
    "²": "$^2$",
    "³": "$^3$",
}


class Estimate(NamedTuple):
    """A value and its 95% interval. Any of them may be NaN."""

    value: float
    low: float
    high: float
    symmetric: bool = False  # whether to write the interval with ±
    note: str = ""

    def __str__(self) -> str:
        value, low, high = self.rounded()
        margin = f"± {self._text(self.high - self.value)}"
        interval = (margin if self.symmetric else f"({low} to {high})") if low and high else ""
        return " ".join(filter(None, [value, interval, self.note]))

    def rounded(self) -> list[str]:
        return [self._text(number) for number in (self.value, self.low, self.high)]

    def _text(self, number: float) -> str:
        if math.isnan(number):
            return ""
        size, margin = abs(self.value), (self.high - self.low) / 2
        if ROUNDING_ERROR < margin < math.inf:
            places = min(
                _places(margin, MARGIN_DIGITS), max(_places(max(size, margin), MOST_DIGITS), 0)
            )
        elif abs(size - round(size)) > ROUNDING_ERROR:
            places = max(_places(size, DIGITS_WITHOUT_MARGIN), 0)
        else:
            places = 0
        return f"{round(number, places) + 0.0:.{max(places, 0)}f}"


class RoundedTable(NamedTuple):
    """Each column holds either names or estimates."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def to_csv(table: pd.DataFrame) -> bytes:
    cells = table.map(_as_text).rename(columns=_as_text)
    return cells.to_csv(index=False, lineterminator="\n").encode()


def as_csv(table: RoundedTable) -> bytes:
    """An estimate takes three columns, so that each holds plain numbers."""
    headings, rows = list[str](), [list[object]() for _ in table.rows]
    for heading, cells in zip(table.headings, zip(*table.rows, strict=True), strict=True):
        estimates = isinstance(cells[0], Estimate)
        headings += [heading, f"{heading}, {LOW}", f"{heading}, {HIGH}"] if estimates else [heading]
        for row, cell in zip(rows, cells, strict=True):
            row += cell.rounded() if isinstance(cell, Estimate) else [_as_text(cell)]
    cells = pd.DataFrame(rows, columns=[_as_text(_on_one_line(each)) for each in headings])
    # Without the mark, a spreadsheet misreads the ² of a unit.
    return cells.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def as_markdown(table: RoundedTable) -> bytes:
    def text(cell: object) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", _on_one_line(cell))

    rules = ["---:" if isinstance(cell, Estimate) else "---" for cell in table.rows[0]]
    rows = [map(text, table.headings), rules, *(map(text, row) for row in table.rows)]
    lines = [f"<!-- {WRITTEN_BY}. {EDIT_A_COPY} -->", "", text(table.caption), ""]
    return "\n".join([*lines, *(f"| {' | '.join(row)} |" for row in rows), ""]).encode()


def as_latex(table: RoundedTable) -> bytes:
    """A `tabular`, to put in a `table` with a caption of your own."""

    def text(cell: object) -> str:
        escaped = _on_one_line(cell).translate(str.maketrans(LATEX))
        if isinstance(cell, Estimate):
            return escaped.replace("-", "$-$")
        return re.sub("-(?=-)", "-{}", escaped)  # two would become a dash

    def line(row: Sequence[object]) -> str:
        return " & ".join(map(text, row)) + r" \\"

    columns = "".join("r" if isinstance(cell, Estimate) else "l" for cell in table.rows[0])
    lines = [
        rf"% {WRITTEN_BY}. {EDIT_A_COPY} It needs \usepackage{{booktabs}}.",
        f"% {text(table.caption)}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", line(table.headings), r"\midrule", *map(line, table.rows), r"\bottomrule"),
        r"\end{tabular}",
    ]
    return "\n".join([*lines, ""]).encode()


WRITERS: dict[str, Callable[[RoundedTable], bytes]] = {
    "csv": as_csv,
    "md": as_markdown,
    "tex": as_latex,
}


def _places(number: float, digits: int) -> int:
    """The decimal places that show so many significant digits, once it is rounded."""
    return digits - 1 - int(f"{number:.{digits - 1}e}".partition("e")[2])


def _on_one_line(cell: object) -> str:
    return " ".join(str(cell).split())


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a name or a message as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
