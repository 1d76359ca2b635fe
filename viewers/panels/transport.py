"""Play, pause, speed and a bar for the whole clock."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QWidget

from viewers import painting as paint
from viewers.layouts import fill
from viewers.painting import brush, pen
from viewers.panels.choice import Dropdown
from viewers.panels.encounters import mistakes
from viewers.session import SPEEDS, Session
from viewers.wording import clock

HEIGHT = 28
INSET = 8  # px at either end of the bar, for the handle


class PlayButton(QAbstractButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedSize(HEIGHT, HEIGHT)
        self.setToolTip("Play or pause (Space)")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: session.play(not session.playing))
        session.playback_changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, centre = self._session.theme, QRectF(self.rect()).center()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint.draw_disc(painter, centre, 13, brush(theme.robot))
            painter.translate(centre)
            if self._session.playing:
                for left in (-4.5, 1.5):
                    painter.fillRect(QRectF(left, -5, 3, 10), brush(theme.card))
            else:
                paint.draw_shape(
                    painter, np.array([(-3.5, -6), (6, 0), (-3.5, 6)]), brush(theme.card)
                )


class TimeBar(QWidget):
    """The clock, with a tick for each encounter and a taller one for each mistake."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._starts, self._wrong = np.empty(0), np.empty(0, bool)
        session.opened.connect(self._mark)
        session.listed.connect(self._mark)
        session.moved.connect(self.update)
        self._mark()

    @property
    def track(self) -> QRectF:
        start, end = self._session.span
        words = paint.text_width(f"{clock(end - start)} / {clock(end - start)}", 12)
        return QRectF(INSET, HEIGHT / 2 - 2, max(self.width() - words - 3 * INSET, 1), 4)

    @property
    def text(self) -> str:
        start, end = self._session.span
        zero = 0.0 if self._session.source.one_clock else start
        return f"{clock(self._session.time - zero)} / {clock(end - zero)}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (start, end), track = self._session.span, self.track
        share = (event.position().x() - track.left()) / track.width()
        self._session.seek(start + share * (end - start))

    mouseMoveEvent = mousePressEvent

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, track, (start, end) = self._session.theme, self.track, self._session.span
        scale = track.width() / max(end - start, 1e-9)
        now = QPointF(track.left() + (self._session.time - start) * scale, track.center().y())
        with QPainter(self) as painter:
            columns = np.round(track.left() + (self._starts - start) * scale)
            for shown, ink, reach in (
                (~self._wrong, theme.bystander, 5),
                (self._wrong, theme.wrong, 8),
            ):
                x = np.unique(columns[shown])
                ticks = np.stack(
                    np.broadcast_arrays(x[:, None], now.y() - np.array([3, reach + 3])), -1
                )
                paint.draw_curves(painter, ticks, pen(ink))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint.draw_box(painter, track, brush(theme.line), radius=2)
            painter.setPen(pen(theme.robot, 4))
            painter.drawLine(QLineF(QPointF(track.left() + 2, now.y()), now))
            paint.draw_disc(painter, now, 6.5, brush(theme.robot), pen(theme.window, 1.5))
            paint.draw_text(painter, QRectF(self.rect()), self.text, theme.text, paint.RIGHT, 12)

    def _mark(self) -> None:
        table = self._session.table if self._session.source.one_clock else self._session.table[:0]
        self._starts, self._wrong = table["start"].to_numpy(), mistakes(table)
        self.update()


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.button, self.bar, self.speed = PlayButton(session), TimeBar(session), Dropdown(session)
        self.speed.addItems([_times(speed) for speed in SPEEDS])
        self.speed.setMaxVisibleItems(len(SPEEDS))
        self.speed.setToolTip("Speed (+ and -)")
        self.speed.setMinimumWidth(72)
        self.speed.activated.connect(lambda place: session.set_speed(SPEEDS[place]))
        session.playback_changed.connect(self._show_speed)
        self._show_speed()
        row = fill(QHBoxLayout(self), {self.button: 0, self.bar: 1, self.speed: 0})
        row.setContentsMargins(2, 0, 0, 0)
        row.setSpacing(10)
        self.setFixedHeight(HEIGHT)

    def change_speed(self, places: int) -> None:
        nearest = np.abs(np.log(SPEEDS) - np.log(self._session.speed)).argmin()
        self._session.set_speed(SPEEDS[np.clip(nearest + places, 0, len(SPEEDS) - 1)])

    def _show_speed(self) -> None:
        text = _times(self._session.speed)
        self.speed.setPlaceholderText(text)  # shown for a speed that is not in the list
        self.speed.setCurrentIndex(self.speed.findText(text))


def _times(speed: float) -> str:
    return f"{speed:g}\N{MULTIPLICATION SIGN}"
