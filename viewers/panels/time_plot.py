"""What the panels with a time axis share: the axis, scrubbing and the cursor."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from viewers.painting import brush, draw_box, draw_text, pen
from viewers.panels.canvas import Canvas
from viewers.panels.panel import Panel
from viewers.session import Session

GUTTER = 74  # px left of the plot, the same in every panel so that their times line up
SHORTEST_VIEW = 0.5  # s
VEIL = 0.75  # opacity


class TimePlot(Panel):
    """The axis counts from the start of the chosen encounter, whatever its clock."""

    def __init__(self, session: Session, title: str) -> None:
        self.canvas = Canvas(scrubs=True)
        super().__init__(session, title, self.canvas)
        self.origin = 0.0  # the session's time at the axis's zero
        self.canvas.plotItem.hideAxis("left")
        self.canvas.plotItem.layout.setContentsMargins(GUTTER, 0, 10, 0)
        self.canvas.plotItem.setLabel("bottom", "time in the encounter (s)")
        self.canvas.getAxis("bottom").setHeight(34)
        self.canvas.view.setMouseEnabled(x=True, y=False)
        self.canvas.view.setYRange(0, 1, padding=0)
        self.canvas.add_layer(self._draw_still, still=True)
        self._moving = self.canvas.add_layer(self._draw_moving)
        self.canvas.pointed.connect(self.point_at)

    def x_of(self, times: Any) -> Any:
        return self.canvas.projection.x(times - self.origin)

    def time_at(self, pixel: QPointF) -> float:
        return float(self.canvas.projection.units(pixel)[0]) + self.origin

    def point_at(self, pixel: QPointF) -> None:
        if episode := self.session.episode:
            start, end = episode.span
            self.session.seek(min(max(self.time_at(pixel), start), end), follow=False)

    def on_select(self) -> None:
        episode = self.session.episode
        self.origin, end = episode.span if episode else (0.0, 10.0)
        length = max(end - self.origin, SHORTEST_VIEW)
        self.canvas.view.setLimits(xMin=0, xMax=length, minXRange=SHORTEST_VIEW)
        self.canvas.view.setXRange(0, length, padding=0)
        self.canvas.redraw()

    def on_move(self) -> None:
        self._moving.update()

    def on_theme(self) -> None:
        self.canvas.apply(self.session.theme)

    def absence(self) -> str:
        """Why there is nothing to draw, or "" if there is something."""
        if self.session.row is None:
            return "No encounter is chosen."
        return "" if self.session.episode else "The person of this encounter was never seen."

    def draw_plot(self, painter: QPainter) -> None:
        """Paint what stays the same while the clock moves."""

    def draw_present(self, painter: QPainter) -> None:
        """Paint what follows the clock."""

    def draw_cursor(self, painter: QPainter, top: float, spared: Sequence[QRectF] = ()) -> None:
        """A line at the present, with a gap at each spared box. Those are in order, top first."""
        box, x = self.canvas.projection.box, self.x_of(self.session.time)
        if box.left() - 1 <= x <= box.right() + 1:
            painter.setPen(pen(self.session.theme.text, 1.5))
            for gap in spared:
                if gap.left() < x < gap.right():
                    painter.drawLine(QLineF(x, top, x, gap.top()))
                    top = gap.bottom()
            painter.drawLine(QLineF(x, top, x, box.bottom()))

    def veil_unobserved(self, painter: QPainter, area: QRectF) -> list[QRectF]:
        """Fade what is drawn in this area while the person was not seen, and say where that is."""
        episode, theme, veils = self.session.episode, self.session.theme, []
        for start, end in self.x_of(episode.unobserved) if episode else ():
            veil = QRectF(start, area.top(), end - start, area.height()).intersected(area)
            if not veil.isEmpty():
                draw_box(painter, veil, brush(theme.card, VEIL), pen(theme.muted, dashed=True), 0)
                veils.append(veil)
        return veils

    def _draw_still(self, painter: QPainter) -> None:
        if reason := self.absence():
            area = QRectF(0, 0, self.canvas.width(), self.canvas.projection.box.bottom())
            draw_text(painter, area, reason, self.session.theme.muted, size=12)
        else:
            self.draw_plot(painter)

    def _draw_moving(self, painter: QPainter) -> None:
        if not self.absence():
            self.draw_present(painter)
