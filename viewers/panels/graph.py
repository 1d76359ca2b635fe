"""The 81 states as a 9 by 9 chart, with an encounter's path or a class's transitions."""

import itertools
import math
from collections import Counter

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QHBoxLayout

from qtc import State
from viewers import painting as paint
from viewers.painting import NO_BRUSH, brush, pen
from viewers.panels.canvas import Canvas
from viewers.panels.choice import Dropdown
from viewers.panels.glyphs import draw_glyph
from viewers.panels.legend import Key
from viewers.panels.panel import Panel
from viewers.session import Session
from viewers.sources.base import STATES, TOLERANCE
from viewers.wording import in_words, signs, spoken

SIDE = 9
PAIRS = ["".join(pair) for pair in itertools.product("-0+", repeat=2)]
MARGIN_LEFT, MARGIN_TOP = 38, 28  # px for the headings
GLYPH_CELL = (52, 40)  # px; smaller cells show their number alone
STRONGEST_TRANSITIONS = 40


class GraphPanel(Panel):
    """Rows are the two distance symbols and columns the two sides, so numbers run in order."""

    def __init__(self, session: Session) -> None:
        self.canvas = Canvas(axes=False)
        super().__init__(session, "State graph", self.canvas)
        self.weights = np.zeros((STATES, STATES))  # of the arrows; below 0 for the second class
        self.shading = np.zeros(STATES)  # of the cells
        self._path = np.empty(0, int)
        self._present: int | None = None
        self._transitions: dict[str, np.ndarray] = {}
        self.first, self.second = Dropdown(session), Dropdown(session)
        choices = QHBoxLayout()
        for box, tip in ((self.first, "What to show"), (self.second, "A class to subtract")):
            box.setToolTip(tip)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMaximumWidth(260)
            box.currentIndexChanged.connect(self._weigh)
            choices.addWidget(box, 1)
        choices.addStretch()
        self.column.insertLayout(1, choices)
        self.canvas.view.setMouseEnabled(False, False)
        self.canvas.add_layer(self._draw_chart, still=True)
        self._moving = self.canvas.add_layer(self._draw_present)
        self.canvas.pointed.connect(self._go_to_state)
        self.canvas.describe = self._describe
        self.follow_session()

    def show_classes(self, first: str | None, second: str | None = None) -> None:
        """A class's transitions, less those of `second`. None shows the chosen encounter's path."""
        for box, name in ((self.first, first), (self.second, second)):
            if name is not None and name not in self._transitions:
                known = ", ".join(self._transitions) or "none, as it is no model or data set"
                raise ValueError(f'There is no class "{name}". The classes here are: {known}.')
            box.setCurrentIndex(max(box.findData(name), 0))

    def cell(self, symbol: int) -> QRectF:
        area = self.canvas.projection.box
        width = (area.width() - MARGIN_LEFT - 5) / SIDE
        height = (area.height() - MARGIN_TOP - 3) / SIDE
        row, column = divmod(symbol, SIDE)
        return QRectF(MARGIN_LEFT + column * width, MARGIN_TOP + row * height, width, height)

    def number_box(self, symbol: int) -> QRectF:
        """In the middle of the cell, or in its corner if a glyph is there."""
        size, cell = self._number_size, self.cell(symbol)
        box = QRectF(0, 0, paint.text_width(str(symbol + 1), size, True) + 1.5, size + 0.5)
        box.moveCenter(cell.center())
        if self._has_glyphs:
            box.moveTopLeft(cell.topLeft() + QPointF(3, 3))
        return box

    def on_open(self) -> None:
        self._transitions = self.session.source.transitions()
        self.note.set_text("" if len(self.session.table) else self.session.source.name)
        for box in (self.first, self.second):
            box.clear()
            box.setVisible(bool(self._transitions))
        if len(self.session.table):
            self.first.addItem("this encounter")
        self.second.addItem("compare with…")
        for name in self._transitions:
            self.first.addItem(spoken(name), name)
            self.second.addItem(f"minus {spoken(name)}", name)

    def on_select(self) -> None:
        episode = self.session.episode
        labels = episode.sequence.labels if episode else []
        self._path = np.array([State(label.ljust(4, "0")).number - 1 for label in labels], int)
        self._weigh()

    def on_theme(self) -> None:
        self._weigh()
        self.canvas.apply(self.session.theme)

    def on_move(self) -> None:
        episode = self.session.episode
        place = episode.state_at(self.session.time) if episode else None
        if place != self._present:
            self._present = place
            self._moving.update()

    def _weigh(self) -> None:
        first, second = self.first.currentData(), self.second.currentData()
        theme, episode = self.session.theme, self.session.episode
        self.second.setEnabled(first is not None)
        self.weights, self.shading = np.zeros((STATES, STATES)), np.zeros(STATES)
        if first in self._transitions:
            self.weights = self._transitions[first] - self._transitions.get(second, 0.0)
            self.shading = (self.weights.sum(axis=0) + self.weights.sum(axis=1)) / 2
            keys = [Key("line", theme.robot, spoken(first))]
            if second in self._transitions:
                keys = [
                    Key("line", theme.robot, f"more in {spoken(first)}"),
                    Key("line", theme.wrong, f"more in {spoken(second)}"),
                ]
            keys.append(Key("", "", f"widest: {np.abs(self.weights).max():.1%} of changes"))
        else:
            keys = [Key("line", theme.text, "path"), Key("square", theme.track, "time spent")]
            if episode and len(self._path) == len(episode.sequence):
                lasted = episode.sequence.end_times - episode.sequence.start_times
                np.add.at(self.shading, self._path, lasted + 1e-3)
        self.legend.show_keys(keys, theme.muted)
        self.canvas.redraw()

    @property
    def _shows_path(self) -> bool:
        return self.first.currentData() is None

    @property
    def _has_glyphs(self) -> bool:
        return self.cell(0).width() >= GLYPH_CELL[0] and self.cell(0).height() >= GLYPH_CELL[1]

    @property
    def _number_size(self) -> int:
        return 11 if self.cell(0).height() > 26 else 9

    def _symbol_at(self, pixel: QPointF) -> int | None:
        return next((symbol for symbol in range(STATES) if self.cell(symbol).contains(pixel)), None)

    def _describe(self, pixel: QPointF) -> str:
        symbol = self._symbol_at(pixel)
        return "" if symbol is None else in_words(State.from_number(symbol + 1))

    def _go_to_state(self, pixel: QPointF) -> None:
        """Go to the next visit to the state under the pointer, or else to the first."""
        episode, places = self.session.episode, np.flatnonzero(self._path == self._symbol_at(pixel))
        if episode and len(places):
            times = (episode.sequence.start_times + episode.sequence.end_times)[places] / 2
            visit = np.argmax(times > self.session.time + TOLERANCE)
            self.session.seek(float(times[visit]), follow=False)

    def _draw_chart(self, painter: QPainter) -> None:
        theme = self.session.theme
        self._draw_headings(painter)
        strongest = float(np.abs(self.shading).max()) or 1.0
        shares = (self.shading / strongest).tolist()
        for symbol, share in enumerate(shares):
            self._draw_ground(painter, self.cell(symbol).adjusted(0.75, 0.75, -0.75, -0.75), share)
        if self._shows_path:
            changes = Counter(itertools.pairwise(self._path.tolist()))
            for (start, end), _ in changes.most_common(STRONGEST_TRANSITIONS):
                self._draw_change(painter, start, end, theme.text, 1.2, 0.8)
        else:
            self._draw_weights(painter)
        for symbol, share in enumerate(shares):
            self._draw_ground(painter, self.number_box(symbol), share)  # arrows pass behind it
            self._draw_state(painter, symbol, abs(share) > (0 if self._shows_path else 1 / 20))

    def _draw_ground(self, painter: QPainter, box: QRectF, share: float) -> None:
        theme = self.session.theme
        paint.draw_box(painter, box, brush(theme.faint), radius=3)
        if share:
            ink = theme.track if self._shows_path else theme.robot if share > 0 else theme.wrong
            least, most = (0.15, 0.65) if self._shows_path else (0.0, 0.35)
            opacity = round(least + (most - least) * math.sqrt(abs(share)), 2)
            paint.draw_box(painter, box, brush(ink, opacity), radius=3)

    def _draw_headings(self, painter: QPainter) -> None:
        theme, whole = self.session.theme, self.cell(0) | self.cell(STATES - 1)
        above = QRectF(whole.left(), 0, whole.width(), 13)
        paint.draw_text(painter, above, "side: human, robot", theme.muted, size=10)
        middle = QPointF(6, whole.center().y())
        paint.draw_upright_text(painter, middle, "distance: human, robot", theme.muted, size=10)
        for place, pair in enumerate(PAIRS):
            column, row = self.cell(place), self.cell(place * SIDE)
            top = QRectF(column.left(), 14, column.width(), 13)
            left = QRectF(14, row.top(), MARGIN_LEFT - 16, row.height())
            for box in (top, left):
                paint.draw_text(painter, box, signs(pair), theme.text, size=10)

    def _draw_state(self, painter: QPainter, symbol: int, marked: bool) -> None:
        theme, box = self.session.theme, self.cell(symbol)
        ink = theme.text if marked else theme.bystander
        if self._has_glyphs:
            picture = QRectF(0, 0, min(box.width() * 0.7, 64), box.height() * 0.7)
            picture.moveCenter(box.center())
            painter.setOpacity(1.0 if marked else 0.35)
            label = State.from_number(symbol + 1).label
            draw_glyph(painter, picture, label, theme, plain=not self._shows_path)
            painter.setOpacity(1.0)
        box, size = self.number_box(symbol), self._number_size
        paint.draw_text(painter, box, str(symbol + 1), ink, size=size, bold=marked)

    def _draw_weights(self, painter: QPainter) -> None:
        theme, sizes = self.session.theme, np.abs(self.weights).ravel()
        widest = min(self.cell(0).height() / 7, 7.0)
        for place in np.argsort(sizes)[-STRONGEST_TRANSITIONS:].tolist():
            if sizes[place] > 0:
                share = sizes[place] / sizes.max()
                ink = theme.robot if self.weights.flat[place] > 0 else theme.wrong
                width, opacity = round(max(widest * share, 0.8), 1), round(0.45 + 0.5 * share, 1)
                self._draw_change(painter, place // STATES, place % STATES, ink, width, opacity)

    def _draw_change(
        self, painter: QPainter, start: int, end: int, ink: str, width: float, opacity: float
    ) -> None:
        """A bowed arrow, so that the way there and the way back lie apart."""
        if start == end:
            return
        tail, tip = self.cell(start).center(), self.cell(end).center()
        chord = tip - tail
        length = math.hypot(chord.x(), chord.y())
        gap = min(self.cell(0).width(), self.cell(0).height()) * 0.36
        aside = QPointF(chord.y(), -chord.x()) / length
        bend = (tail + tip) / 2 + aside * (1.1 * gap + length / 12)
        tail, tip = _towards(tail, bend, gap), _towards(tip, bend, gap)
        number = self.number_box(end)
        while number.contains(tip) and not number.contains(bend):  # which would hide the head
            tip = _towards(tip, bend, 1.0)
        neck = _towards(tip, bend, paint.head_length(width))
        curve = QPainterPath(tail)
        curve.quadTo(bend, neck)
        painter.strokePath(curve, pen(ink, width, opacity))
        paint.draw_arrow(painter, neck, tip, ink, width, opacity)

    def _draw_present(self, painter: QPainter) -> None:
        if self._shows_path and self._present is not None and self._present < len(self._path):
            box = self.cell(int(self._path[self._present]))
            paint.draw_box(painter, box, NO_BRUSH, pen(self.session.theme.text, 1.8), 3)


def _towards(start: QPointF, target: QPointF, distance: float) -> QPointF:
    way = target - start
    return start + way * (distance / max(math.hypot(way.x(), way.y()), 1e-9))
