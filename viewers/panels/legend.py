"""A row of marks and their meanings, which wraps when it runs out of room."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from viewers import painting as paint
from viewers.painting import NO_BRUSH, brush, pen

ROW_HEIGHT = 17
MARK_WIDTHS = {"line": 22, "dashes": 22, "ramp": 46, "": 0}
GAP = 12
RAMP_OPACITY = 0.6  # at the top of a heat map's scale


class Key(NamedTuple):
    mark: str  # "disc", "square", "ring", "halo", "dots", "line", "dashes", "ramp", "star", ""
    colour: str
    text: str


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: list[Key] = []
        self._ink = "black"
        self.setFixedHeight(0)

    def show_keys(self, keys: Sequence[Key], ink: str) -> None:
        if (list(keys), ink) != (self.keys, self._ink):
            self.keys, self._ink = list(keys), ink
            self._fit()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for key, box in self._places():
                _draw_mark(painter, key, QPointF(box.left() + 6, box.center().y()))
                words = box.adjusted(MARK_WIDTHS.get(key.mark, 16), 0, 0, 0)
                paint.draw_text(painter, words, key.text, self._ink, paint.LEFT)

    def _fit(self) -> None:
        self.setFixedHeight(int(max((box.bottom() for _, box in self._places()), default=0)))

    def _places(self) -> Iterator[tuple[Key, QRectF]]:
        x = y = 0.0
        for key in self.keys:
            width = min(MARK_WIDTHS.get(key.mark, 16) + paint.text_width(key.text), self.width())
            if x + width > self.width():
                x, y = 0.0, y + ROW_HEIGHT
            yield key, QRectF(x, y, width, ROW_HEIGHT)
            x += width + GAP


def _draw_mark(painter: QPainter, key: Key, at: QPointF) -> None:
    match key.mark:
        case "disc":
            paint.draw_disc(painter, at, 5, brush(key.colour))
        case "square":
            square = QRectF(at.x() - 5, at.y() - 5, 10, 10)
            paint.draw_box(painter, square, brush(key.colour), radius=2.5)
        case "ring":
            paint.draw_disc(painter, at, 4.5, NO_BRUSH, pen(key.colour, 1.5))
        case "halo":
            paint.draw_disc(painter, at, 5.5, brush(key.colour, 0.15), pen(key.colour, 1, 0.7))
        case "dots":
            for shift in (-3, 3):
                paint.draw_disc(painter, at + QPointF(shift, -shift / 2), 2.2, brush(key.colour))
        case "ramp":
            for step in range(8):
                cell = QRectF(at.x() - 5 + 5 * step, at.y() - 5, 5, 10)
                painter.fillRect(cell, brush(key.colour, RAMP_OPACITY * (step + 0.5) / 8))
        case "star":
            paint.draw_star(painter, at, 6.5, key.colour)
        case "line" | "dashes":
            painter.setPen(pen(key.colour, 2, dashed=key.mark == "dashes"))
            painter.drawLine(QLineF(at - QPointF(5, 0), at + QPointF(11, 0)))
