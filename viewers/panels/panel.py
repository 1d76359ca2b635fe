"""The card that every panel sits on."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from viewers.layouts import fill
from viewers.painting import RIGHT, draw_text
from viewers.panels.legend import Legend
from viewers.session import Session

HEADER_HEIGHT = 22


class Note(QWidget):
    """A line of plain text that takes the room there is, and never asks for more."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.text = session, ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_text(painter, QRectF(self.rect()), self.text, self._session.theme.muted, RIGHT, 12)


class Panel(QFrame):
    """A title, a note, a body and a legend. Subclasses fill in what happens at each change."""

    def __init__(self, session: Session, title: str, body: QWidget) -> None:
        super().__init__()
        self.session = session
        self.note, self.legend = Note(session), Legend()
        self.setObjectName("panel")
        self.title = QLabel(title, textFormat=Qt.TextFormat.PlainText)
        self.title.setObjectName("title")
        self.title.setFixedHeight(HEADER_HEIGHT)
        self.header = fill(QHBoxLayout(), {self.title: 0, self.note: 1})
        self.header.setSpacing(6)
        self.column = fill(QVBoxLayout(self), {self.header: 0, body: 1, self.legend: 0})
        self.column.setContentsMargins(10, 7, 10, 7)
        self.column.setSpacing(4)

    def follow_session(self) -> None:
        """Call this last in a subclass's constructor."""
        for signal, slot in (
            (self.session.opened, self.on_open),
            (self.session.selected, self.on_select),
            (self.session.restyled, self._restyle),
            (self.session.moved, self.on_move),
        ):
            signal.connect(slot)
            slot()

    def on_open(self) -> None:
        """The session has a new source."""

    def on_select(self) -> None:
        """Another encounter is chosen."""

    def on_move(self) -> None:
        """The clock has moved."""

    def on_theme(self) -> None:
        """The colours have changed."""

    def _restyle(self) -> None:
        self.setStyleSheet(self.session.theme.style_sheet())
        self.on_theme()
