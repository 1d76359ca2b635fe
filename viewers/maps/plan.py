"""A floor plan with axes in metres, its points and the robots' routes."""

import itertools
import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout

from crowd import GridMap
from viewers import painting as paint
from viewers.layouts import fill
from viewers.maps import drawing, editing
from viewers.maps.editing import DOCK, PLACE, WAYPOINT, Editor, Point, ShownPoint, counted, key_of
from viewers.painting import NO_BRUSH, brush, pen
from viewers.panels.canvas import Canvas
from viewers.panels.floor import FloorImage
from viewers.panels.legend import Key, Legend
from viewers.theme import Theme

REACH = 11.0  # px within which the pointer is on a point
LEAST_DRAG = 5  # px; the canvas takes anything shorter for a click
MARGIN = 0.04  # of the map's size, round it
ZOOM_LIMITS = 0.5, 1e6  # m across
SYMBOLS = {PLACE: "disc", WAYPOINT: "square", DOCK: "star"}


class PlanCanvas(Canvas):
    """A drag moves the point on which it begins, and pans if there is none."""

    picked = Signal(tuple)  # a point's key
    dropped = Signal(tuple, tuple)  # its key, and where
    double_clicked = Signal(tuple)
    hovered = Signal()

    def __init__(self) -> None:
        self._bounds: np.ndarray | None = None  # kept in view until the user zooms or pans
        super().__init__()
        self.tool = PLACE
        self.selected: editing.Key | None = None
        self.pointer: Point | None = None
        self._held: tuple[ShownPoint, QPointF] | None = None  # with where it was pressed
        self._dragging = False
        self.plotItem.layout.setContentsMargins(0, 6, 14, 0)  # for the axes' last numbers
        self.view.setAspectLocked(True)
        self.view.setLimits(minXRange=ZOOM_LIMITS[0], maxXRange=ZOOM_LIMITS[1])
        self.view.sigRangeChangedManually.connect(self._let_go_of_frame)
        self.view.sigResized.connect(self._frame)
        for side in "left", "bottom":
            self.getAxis(side).tickStrings = _in_full
        self.describe = self._describe

    def show_points_of(self, editor: Editor, theme: Theme) -> None:
        self.editor, self._theme = editor, theme
        self._floor = FloorImage(editor.grid, theme)
        if not self._layers:
            self.add_layer(self._draw_floor, still=True)
            self.add_layer(self._draw_points, still=True)
            self._overlay = self.add_layer(self._draw_pointer)
            self.show_everything()
        for side, text in ("bottom", "x (m)"), ("left", "y (m)"):
            self.getAxis(side).setLabel(text, color=theme.muted)
        self.apply(theme)

    @property
    def kind_in_hand(self) -> str:
        return self._held[0].kind if self._held else self.tool

    def show_everything(self) -> None:
        grid = self.editor.grid
        corners = _outermost(grid) if grid.free.any() else self._floor.corners
        low, high = corners.min(axis=0), corners.max(axis=0)
        points = np.reshape([mark.xy for mark in self.editor.marks], (-1, 2))
        # A point a little off the map is worth seeing, and one far off would shrink the map.
        points = np.vstack([corners, points.clip(2 * low - high, 2 * high - low)])
        self._bounds = np.transpose([points.min(axis=0), points.max(axis=0)])
        self._frame()

    def bring_into_view(self, xy: Point) -> None:
        if not self.projection.box.contains(self.projection.point(xy)):
            self._let_go_of_frame()
            self.view.translateBy(np.subtract(xy, np.mean(self.view.viewRange(), axis=1)).tolist())

    def mark_at(self, pixel: QPointF) -> ShownPoint | None:
        """The nearest. Of several on one spot, that of the tool's kind."""
        if not (marks := self.editor.marks):
            return None
        pixels = self.projection.pixels(np.array([mark.xy for mark in marks]))
        distances = np.hypot(*(pixels - pixel.toTuple()).T)
        nearest = (distances + [mark.kind != self.tool for mark in marks]).argmin()
        return marks[nearest] if distances[nearest] < REACH else None

    def xy_at(self, pixel: QPointF) -> Point | None:
        """None on the axes."""
        x, y = self.projection.units(pixel).tolist()
        return (x, y) if self.projection.box.contains(pixel) else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._layers:
            self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        mark = self.mark_at(event.position())
        if mark and event.button() == Qt.MouseButton.LeftButton:
            self._held, self._dragging = (mark, event.position()), False
            self.picked.emit(key_of(mark))
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = QPointF(-100, -100)  # so that its release is no second click
        if event.button() == Qt.MouseButton.LeftButton and (mark := self.mark_at(event.position())):
            self.double_clicked.emit(key_of(mark))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._dragging |= (event.position() - self._held[1]).manhattanLength() >= LEAST_DRAG
        else:
            super().mouseMoveEvent(event)
        self._point_at(self.xy_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            super().mouseReleaseEvent(event)
            return
        (mark, _), self._held = self._held, None
        if self._dragging and (xy := self.xy_at(event.position())):
            self.dropped.emit(key_of(mark), xy)
        self._overlay.update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _point_at(self, xy: Point | None) -> None:
        self.pointer = xy
        self._overlay.update()
        self.hovered.emit()

    def _let_go_of_frame(self) -> None:
        self._bounds = None

    def _frame(self) -> None:
        if self._bounds is not None:
            x_range, y_range = self._bounds.tolist()
            self.view.setRange(xRange=x_range, yRange=y_range, padding=MARGIN)

    def _describe(self, pixel: QPointF) -> str:
        mark = self.mark_at(pixel)
        return (mark.fault or f"{mark.name or mark.kind}: {list(mark.xy)}") if mark else ""

    def _draw_floor(self, painter: QPainter) -> None:
        view, box = self.projection, self.projection.box
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, brush(self._theme.solid))
        self._floor.draw(painter, view)
        painter.setPen(pen(self._theme.muted, 1, 0.16))
        for x in self._ticks("bottom", 0, box.width()):
            painter.drawLine(QLineF(view.point((x, view.low[1])), view.point((x, view.high[1]))))
        for y in self._ticks("left", 1, box.height()):
            painter.drawLine(QLineF(view.point((view.low[0], y)), view.point((view.high[0], y))))

    def _ticks(self, side: str, axis: int, length: float) -> list[float]:
        levels = self.getAxis(side).tickValues(*self.view.viewRange()[axis], length)
        return [value for _, values in levels for value in values]

    def _draw_points(self, painter: QPainter) -> None:
        view, theme, marks = self.projection, self._theme, self.editor.marks
        painter.setClipRect(view.box, Qt.ClipOperation.IntersectClip)
        for robot, paths in reversed(list(enumerate(self.editor.routes))):
            for path in paths:
                drawing.draw_route(painter, view.pixels(path), theme.scan if robot else theme.robot)
        for mark in sorted(marks, key=lambda mark: drawing.LAYER_ORDER.index(mark.kind)):
            at = view.point(mark.xy)
            if key_of(mark) == self.selected:
                paint.draw_disc(painter, at, 12, NO_BRUSH, pen(theme.text, 1.5))
            drawing.draw_mark(painter, mark, at, theme)
        routes = np.vstack([np.empty((0, 2)), *itertools.chain(*self.editor.routes)])
        drawing.draw_names(painter, marks, view.pixels(routes), view, theme)

    def _draw_pointer(self, painter: QPainter) -> None:
        """The room that the point in hand needs, in the colour of a fault where it lacks that."""
        if self.pointer is None:
            return
        view, theme, kind = self.projection, self._theme, self.kind_in_hand
        painter.setClipRect(view.box, Qt.ClipOperation.IntersectClip)
        room, at = self.editor.room(kind), view.point(self.pointer)
        fits = self.editor.grid.clearance_at(self.pointer) >= room
        ink = drawing.ink_of(kind, theme) if fits else theme.wrong
        radius = max(room * view.scale[0], 4)
        paint.draw_disc(painter, at, radius, brush(ink, 0.2 if fits else 0.6), pen(ink, 1.2))
        if self._held and self._dragging:
            painter.setPen(pen(ink, 1.2, dashed=True))
            painter.drawLine(QLineF(view.point(self._held[0].xy), at))


class FloorPlan(QFrame):
    """The canvas on a card, with a title and a legend."""

    def __init__(self, editor: Editor, theme: Theme) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._editor = editor
        self.canvas, self.legend = PlanCanvas(), Legend()
        self.title = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.title.setObjectName("title")
        self.title.setMinimumWidth(1)
        column = fill(QVBoxLayout(self), {self.title: 0, self.canvas: 1, self.legend: 0})
        column.setContentsMargins(10, 8, 2, 7)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setStyleSheet(theme.style_sheet())
        self.canvas.show_points_of(self._editor, theme)
        self.refresh()

    def refresh(self) -> None:
        self.title.setText(self._editor.name)
        self.legend.show_keys(self._keys(), self.theme.muted)
        self.canvas.redraw()

    def _keys(self) -> list[Key]:
        editor, theme = self._editor, self.theme
        keys = []
        for kind, symbol in SYMBOLS.items():
            if marks := [mark for mark in editor.marks if mark.kind == kind]:
                text = DOCK if kind == DOCK else counted(len(marks), kind)
                text += f", chosen by seed {editor.seed}" if marks[0].chosen else ""
                ink = drawing.ink_of(kind, theme)
                keys.append(Key("ring" if marks[0].chosen else symbol, ink, text))
        if editor.routes[0]:
            keys.append(Key("line", theme.robot, "the robot's route"))
        if any(editor.routes[1:]):
            keys.append(Key("line", theme.scan, "other robots' routes"))
        if any(mark.fault for mark in editor.marks):
            keys.append(Key("halo", theme.wrong, "in a wall, out of reach or too close"))
        return keys


def _outermost(grid: GridMap) -> np.ndarray:
    """The first and last free cell of each row. A turned map's corners lie far outside these."""
    rows = np.flatnonzero(grid.free.any(axis=1))
    firsts, lasts = grid.free.argmax(axis=1), grid.free.shape[1] - grid.free[:, ::-1].argmax(axis=1)
    return grid.to_world(np.column_stack([np.append(firsts[rows], lasts[rows]), np.tile(rows, 2)]))


def _in_full(values: list[float], scale: float, spacing: float) -> list[str]:
    """pyqtgraph would write all of a map's UTM coordinates as 5.9e+06."""
    decimals = max(math.ceil(-math.log10(spacing)), 0)
    return [f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values]
