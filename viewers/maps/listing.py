"""The points of a map as a table, in which names and coordinates can be typed."""

import html

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from viewers.maps.editing import DOCK, Editor, Key, key_of
from viewers.painting import LEFT, RIGHT, colour
from viewers.panels.encounters import ROW_HEIGHT
from viewers.theme import Theme

KIND, NAME, X, Y = range(4)


class PointList(QTableWidget):
    picked = Signal(tuple)  # a point's key
    typed = Signal(tuple, int, str)  # its key, the column and the text

    def __init__(self) -> None:
        super().__init__(0, 4)
        self._keys: list[Key] = []
        self.setHorizontalHeaderLabels(["kind", "name", "x", "y"])
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.DoubleClicked)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        titles = self.horizontalHeader()
        titles.setHighlightSections(False)
        titles.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        titles.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for column in range(4):
            if title := self.horizontalHeaderItem(column):
                title.setTextAlignment(_alignment(column))
        self.cellPressed.connect(lambda row, _: self.picked.emit(self._keys[row]))
        self.itemChanged.connect(self._report)

    def show_points(self, editor: Editor, theme: Theme) -> None:
        self._keys = [key_of(mark) for mark in editor.marks]
        with QSignalBlocker(self):
            self.setRowCount(len(self._keys))
            for row, mark in enumerate(editor.marks):
                ink = theme.wrong if mark.fault else theme.muted if mark.chosen else theme.text
                texts = mark.kind, mark.name, *(f"{value:.2f}" for value in mark.xy)
                for column, text in enumerate(texts):
                    item = QTableWidgetItem(text)
                    item.setForeground(colour(ink))
                    item.setTextAlignment(_alignment(column))
                    item.setToolTip(mark.fault and f"<p>{html.escape(mark.fault)}</p>")
                    if column == KIND or (column, mark.kind) == (NAME, DOCK):
                        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.setItem(row, column, item)

    def highlight(self, key: Key | None) -> None:
        if key not in self._keys:
            self.clearSelection()
        elif not self.selectionModel().isRowSelected(row := self._keys.index(key)):
            self.setCurrentCell(row, NAME)

    def type_name(self, key: Key) -> None:
        if item := self.item(self._keys.index(key), NAME):
            self.editItem(item)

    def _report(self, item: QTableWidgetItem) -> None:
        self.typed.emit(self._keys[item.row()], item.column(), item.text())


def _alignment(column: int) -> Qt.AlignmentFlag:
    return RIGHT if column in (X, Y) else LEFT
