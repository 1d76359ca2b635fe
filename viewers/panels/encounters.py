"""The list of encounters, to sort, filter and jump through."""

import html
import math
from typing import Any

import numpy as np
import pandas as pd
from PySide6 import QtWidgets
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView, QWidget

from viewers.painting import LEFT, RIGHT, colour, text_width
from viewers.panels.panel import Panel
from viewers.session import Session
from viewers.wording import abbreviations, clock, spoken

TITLES = {
    "name": "#",
    "start": "start",
    "label": "predicted",
    "probability": "p",
    "true_label": "true label",
    "least_distance": "closest",
    "observed": "seen",
}
FORMATS = {"probability": "{:.2f}", "least_distance": "{:.1f} m", "observed": "{:.0%}"}
TEXT_COLUMNS = ("name", "label", "true_label")
# Numbers on the right would run into the words that follow them.
LEFT_COLUMNS = (*TEXT_COLUMNS, "start", "probability")
SEARCHED = (*TEXT_COLUMNS, "variant", "outcome")
ROW_HEIGHT = 21
WIDEST_NAME = 130  # px
NARROWEST_LABEL = 65  # px, which hold "passing R"
DISPENSABLE = ("observed", "least_distance")  # make room for files' names, in this order
Role = Qt.ItemDataRole
ANSWERED_ROLES = {Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole, Role.ToolTipRole}
Index = QModelIndex | QPersistentModelIndex


def mistakes(table: pd.DataFrame) -> np.ndarray:
    return ((table["true_label"] != "") & (table["label"] != table["true_label"])).to_numpy()


class EncounterRows(QAbstractTableModel):
    """Sorts and filters whole columns at once: a day has thousands of encounters."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = np.empty(0, int)  # of the session's table, as listed
        self._columns: dict[str, np.ndarray] = {}
        self._wrong = np.empty(0, bool)
        self._order: tuple[str, bool] | None = None
        self._words: list[str] = []
        self._only_mistakes, self._numbered = False, True

    def restrict(self, text: str, only_mistakes: bool) -> None:
        self._words, self._only_mistakes = spoken(text).lower().split(), only_mistakes
        self.refresh()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        ascending = order == Qt.SortOrder.AscendingOrder
        self._order = (list(TITLES)[column], ascending) if column >= 0 else None
        self.refresh()

    def refresh(self) -> None:
        self.beginResetModel()
        table = self._session.table
        self._columns = {name: table[name].to_numpy() for name in (*TITLES, *SEARCHED)}
        self._wrong, self._numbered = mistakes(table), _are_numbers(table["name"])
        listed = table[self._wrong] if self._only_mistakes else table
        for word in self._words:
            found = [listed[name].str.lower().str.contains(word, regex=False) for name in SEARCHED]
            listed = listed[np.any(found, axis=0)]
        if self._order:
            name, ascending = self._order
            listed = listed.sort_values(name, ascending=ascending, kind="stable", key=_sort_key)
        self.rows = listed.index.to_numpy()
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name = list(TITLES)[section]
        title = "name" if name == "name" and not self._numbered else TITLES[name]
        return {Role.DisplayRole: title, Role.TextAlignmentRole: _alignment(name)}.get(Role(role))

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in ANSWERED_ROLES:  # Qt asks each cell for many
            return None
        name, row = list(TITLES)[index.column()], self.rows[index.row()]
        if role == Role.DisplayRole:
            return self.text(name, row)
        if role == Role.TextAlignmentRole:
            return _alignment(name)
        if role == Role.ForegroundRole and name == "label" and self._wrong[row]:
            return colour(self._session.theme.wrong)
        if role == Role.ToolTipRole:
            lines = [f"{spoken(key)}: {text}" for key in SEARCHED if (text := self.text(key, row))]
            return "<nobr>" + "<br>".join(map(html.escape, lines)) + "</nobr>"
        return None

    def text(self, name: str, row: int) -> str:
        value = self._columns[name][row]
        if name == "name":
            return str(value)
        if name == "label" and self._wrong[row]:
            return f"\N{MULTIPLICATION SIGN} {spoken(value) or 'missed'}"
        if isinstance(value, str):
            return spoken(value)
        if math.isnan(value):
            return ""
        if name == "start":
            return clock(value, tenths=False)
        return FORMATS[name].format(value)


def _alignment(name: str) -> Qt.AlignmentFlag:
    return LEFT if name in LEFT_COLUMNS else RIGHT


def _sort_key(column: pd.Series) -> pd.Series:
    """Names that are numbers sort as numbers."""
    if column.name == "name" and _are_numbers(column):
        return column.astype(int)
    return column


def _are_numbers(names: pd.Series) -> bool:
    return bool(names.astype(str).str.fullmatch(r"[0-9]{1,15}").all())


class _Abbreviating(QtWidgets.QStyledItemDelegate):
    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        forms, room = abbreviations(option.text), option.rect.width() - 8
        option.text = next((form for form in forms if text_width(form, 12) <= room), forms[-1])


class _WholeRows(QWidget):
    """Holds a list, and leaves blank the strip in which its last row would be cut off."""

    resized = Signal()

    def __init__(self, view: QTableView) -> None:
        super().__init__()
        self._view = view
        view.setParent(self)
        self.setMinimumHeight(3 * ROW_HEIGHT)

    def resizeEvent(self, event: QResizeEvent) -> None:
        rows = self.height() - self._view.horizontalHeader().sizeHint().height()
        self._view.setGeometry(0, 0, self.width(), self.height() - rows % ROW_HEIGHT)
        self._view.scrollTo(self._view.currentIndex())
        self.resized.emit()


class EncounterPanel(Panel):
    """The list of a session's encounters, to sort, filter and choose from."""

    def __init__(self, session: Session) -> None:
        self.list = QTableView(showGrid=False, wordWrap=False)
        super().__init__(session, "Encounters", holder := _WholeRows(self.list))
        self.model = EncounterRows(session)
        self.search = QtWidgets.QLineEdit(placeholderText="filter")
        self.search.setFixedWidth(84)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.only_mistakes = QtWidgets.QPushButton("mistakes")
        self.only_mistakes.setCheckable(True)
        self.only_mistakes.setToolTip("List only those whose prediction is not the true label")
        self.only_mistakes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.header.addWidget(self.search)
        self.header.addWidget(self.only_mistakes)
        self._set_up_list()
        self.search.textChanged.connect(self._restrict)
        self.only_mistakes.toggled.connect(self._restrict)
        self.list.pressed.connect(self._jump)
        self.model.modelReset.connect(self._relisted)
        holder.resized.connect(self._fit_columns)
        session.listed.connect(self.model.refresh)
        self.follow_session()

    def move_by(self, places: int) -> None:
        """Choose a later or an earlier encounter of those listed."""
        if len(rows := self.model.rows):
            here = np.flatnonzero(rows == self.session.row)
            place = np.clip(here[0] + places, 0, len(rows) - 1) if len(here) else 0
            self.session.select(int(rows[place]))

    def on_open(self) -> None:
        self.model.refresh()
        self.list.setColumnHidden(list(TITLES).index("start"), not self.session.source.one_clock)

    def on_select(self) -> None:
        self.list.clearSelection()
        for place in np.flatnonzero(self.model.rows == self.session.row).tolist():
            index = self.model.index(place, 0)
            if not self.list.viewport().rect().contains(self.list.visualRect(index)):
                self.list.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)
            self.list.selectRow(place)

    def _set_up_list(self) -> None:
        view = self.list
        view.setModel(self.model)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.verticalHeader().hide()
        view.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        titles = view.horizontalHeader()
        titles.setHighlightSections(False)
        titles.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        view.setSortingEnabled(True)
        for name in ("label", "true_label"):
            column = list(TITLES).index(name)
            titles.setSectionResizeMode(column, QtWidgets.QHeaderView.ResizeMode.Stretch)
            view.setItemDelegateForColumn(column, _Abbreviating(view))

    def _restrict(self) -> None:
        self.model.restrict(self.search.text(), self.only_mistakes.isChecked())

    def _jump(self, index: QModelIndex) -> None:
        self.session.select(int(self.model.rows[index.row()]))

    def _relisted(self) -> None:
        table, listed = self.session.table, len(self.model.rows)
        self.note.set_text(f"{listed:,}" + (f" of {len(table):,}" if listed < len(table) else ""))
        self._fit_columns()
        self.on_select()

    def _fit_columns(self) -> None:
        """The two labels share the width that the other columns leave."""
        table = self.session.table
        samples = {
            "name": max(
                [*table["name"], self.model.headerData(0, Qt.Orientation.Horizontal)], key=len
            ),
            "start": clock(np.nan_to_num(table["start"].max()), tenths=False).rjust(5, "0"),
            "probability": "0.00 ",
            "least_distance": "closest",
            "observed": "100%",
        }
        widths = {
            name: math.ceil(min(text_width(sample, 12) + 10, WIDEST_NAME))
            for name, sample in samples.items()
        }
        for name, width in widths.items():
            self.list.setColumnWidth(list(TITLES).index(name), width)
        lacking = sum(widths.values()) - widths["start"] + 2 * NARROWEST_LABEL - self.list.width()
        for name in DISPENSABLE:
            hidden = lacking > 0 and not self.session.source.one_clock
            self.list.setColumnHidden(list(TITLES).index(name), hidden)
            lacking -= widths[name]
