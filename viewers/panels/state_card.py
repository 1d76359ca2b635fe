"""The present state, large: its glyph, symbols, number and sentence."""

import textwrap

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from qtc import State
from viewers.painting import LEFT, brush, draw_box, draw_text, text_width
from viewers.panels.glyphs import draw_glyph
from viewers.session import Session
from viewers.wording import sentences, signs

HEIGHT = 64
GLYPH_WIDTH = 104
SYMBOL_WIDTH = 17


class StateCard(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state: State | None = None
        self.setFixedHeight(HEIGHT)

    def show_state(self, state: State | None) -> None:
        if state != self.state:
            self.state = state
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = self._session.theme, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_box(painter, area, brush(theme.faint), radius=6)
            if self.state is None:
                draw_text(painter, area, "No state at this moment.", theme.muted, size=12)
            else:
                self._draw_state(painter, self.state)

    def _draw_state(self, painter: QPainter, state: State) -> None:
        theme = self._session.theme
        draw_glyph(painter, QRectF(8, 0, GLYPH_WIDTH, HEIGHT), state.label, theme)
        symbols = QRectF(GLYPH_WIDTH + 16, 10, 4 * SYMBOL_WIDTH, 26)
        first = symbols.center().x() - len(state.label) * SYMBOL_WIDTH / 2
        for place, sign in enumerate(signs(state.label)):
            box = QRectF(first + place * SYMBOL_WIDTH, symbols.top(), SYMBOL_WIDTH, 26)
            draw_text(painter, box, sign, (theme.human, theme.robot)[place % 2], size=19, bold=True)
        draw_text(painter, symbols.translated(0, 21), f"state {state.number}", theme.muted)
        left = symbols.right() + 14
        room, clauses = self.width() - left - 6, sentences(state)
        longest = max(clauses, key=text_width)
        if size := next((size for size in (14, 13, 12, 11) if text_width(longest, size) < room), 0):
            lines, pitch = clauses, 21
        else:
            letters = max(int(len(longest) * room / text_width(longest)) - 2, 8)
            lines = [line for clause in clauses for line in textwrap.wrap(clause, letters)][:4]
            size, pitch = 11, 14
        for place, line in enumerate(lines):
            box = QRectF(left, HEIGHT / 2 + pitch * (place - len(lines) / 2), room, pitch)
            draw_text(painter, box, line, theme.text, LEFT, size)
