"""A pyqtgraph plot whose contents are painted in pixels, so that they look alike in any format."""

import html
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem, QToolTip

from viewers.painting import colour, font, pen
from viewers.theme import Theme

Cache = QGraphicsItem.CacheMode


class Projection:
    """From a plot's units to its pixels, and back."""

    def __init__(self, box: QRectF, x_range: list[float], y_range: list[float]) -> None:
        self.box = box
        self.low, self.high = np.transpose([x_range, y_range])
        size = np.array([max(box.width(), 1.0), -max(box.height(), 1.0)])
        self.scale = size / (self.high - self.low)
        self._corner = np.array([box.left(), box.bottom()])

    def pixels(self, points: Any) -> np.ndarray:
        return (points - self.low) * self.scale + self._corner

    def point(self, xy: Any) -> QPointF:
        return QPointF(*self.pixels(xy))

    def x(self, values: Any) -> Any:
        return (values - self.low[0]) * self.scale[0] + self._corner[0]

    def units(self, pixel: QPointF) -> np.ndarray:
        return self.all_units(np.array([pixel.x(), pixel.y()]))

    def all_units(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self._corner) / self.scale + self.low


class Overlay(pg.GraphicsObject):
    """Covers the canvas, and paints by calling a function."""

    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._draw, self._area = draw, QRectF()
        self.failure: Exception | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def cover(self, area: QRectF) -> None:
        self.prepareGeometryChange()
        self._area = area
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.save()
        painter.setClipRect(self._area, Qt.ClipOperation.IntersectClip)  # vector files need telling
        try:
            self._draw(painter)
        except Exception as error:  # PySide crashes, with no traceback, if one leaves `paint`
            self.failure = error
            sys.excepthook(type(error), error, error.__traceback__)
        painter.restore()


class Canvas(pg.PlotWidget):
    """The wheel zooms and dragging pans, unless the left button is kept for scrubbing."""

    pointed = Signal(QPointF)  # a click, or a drag while scrubbing
    right_clicked = Signal(QPointF)
    reframed = Signal()

    def __init__(self, scrubs: bool = False, axes: bool = True) -> None:
        self._layers: list[Overlay] = []
        self._kept: list[QGraphicsItem] = []
        self._projection: Projection | None = None
        super().__init__(enableMenu=False)
        self.describe: Callable[[QPointF], str] = lambda _: ""
        self._scrubs, self._pressed_at = scrubs, QPointF()
        self.view = self.plotItem.vb
        self.view.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        for axis in self.getAxis("left"), self.getAxis("bottom"):
            # Once there is a label, this call would fix a prefix for good, such as milli.
            axis.enableAutoSIPrefix(False)
            self.plotItem.showAxis(axis.orientation, axes)
            self._kept.append(axis)
        self.view.sigRangeChanged.connect(self.redraw)
        self.view.sigResized.connect(self.redraw)
        self.view.geometryChanged.connect(self.redraw)
        self.keep_pictures(True)

    @property
    def projection(self) -> Projection:
        if self._projection is None:
            box = self.view.mapRectToScene(self.view.rect())
            self._projection = Projection(box, *self.view.viewRange())
        return self._projection

    def add_layer(self, draw: Callable[[QPainter], None], still: bool = False) -> Overlay:
        """A still layer is kept as a picture until `redraw`; the others are painted each time."""
        layer = Overlay(draw)
        layer.setZValue(len(self._layers) + 1)
        self.scene().addItem(layer)
        self._layers.append(layer)
        if still:
            self._kept.append(layer)
            layer.setCacheMode(Cache.DeviceCoordinateCache)
        return layer

    def keep_pictures(self, keep: bool) -> None:
        """Vector files must get the shapes, not pictures of them."""
        for item in self._kept:
            item.setCacheMode(Cache.DeviceCoordinateCache if keep else Cache.NoCache)

    def check_painting(self) -> None:
        """Raise whatever went wrong in painting, so that no half-drawn picture is saved."""
        for layer in self._layers:
            failure, layer.failure = layer.failure, None
            if failure:
                raise failure

    def redraw(self, *_: Any) -> None:
        self._projection = None
        self.reframed.emit()
        for layer in self._layers:
            layer.cover(QRectF(self.rect()))

    def apply(self, theme: Theme) -> None:
        self.setBackground(colour(theme.card))
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(pen(theme.line))
            axis.setTextPen(pen(theme.muted))
            axis.setStyle(tickFont=font(11), tickLength=4, maxTickLevel=1, tickAlpha=255)
            axis.setStyle(hideOverlappingLabels=False)
            axis.label.setFont(font(11))
        self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        if not self._scrub(event):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._scrub(event):
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if left and self._scrubs:
            return
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed_at).manhattanLength() < 5:
            (self.pointed if left else self.right_clicked).emit(event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = html.escape(self.describe(QPointF(event.pos()))).replace("\n", "<br>")
            QToolTip.showText(event.globalPos(), text and f"<nobr>{text}</nobr>", self)
            return True
        return bool(super().viewportEvent(event))

    def _scrub(self, event: QMouseEvent) -> bool:
        scrubbing = self._scrubs and bool(event.buttons() & Qt.MouseButton.LeftButton)
        if scrubbing:
            self.pointed.emit(event.position())
        return scrubbing
