"""Short names for QPainter's steps, in pixels. Pens, brushes and fonts are made once."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6 import QtGui
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen, QPixmap

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
CENTRE = Align.AlignCenter
_ONE_LINE = int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextDontClip)
NO_PEN = QPen(Qt.PenStyle.NoPen)
NO_BRUSH = QBrush()
STAMPED_DOTS = 30  # from this many on


@lru_cache(maxsize=1024)
def colour(name: str, opacity: float = 1.0) -> QColor:
    made = QColor(name)
    made.setAlphaF(opacity)
    return made


@lru_cache(maxsize=1024)
def brush(name: str, opacity: float = 1.0) -> QBrush:
    return QBrush(colour(name, opacity))


@lru_cache(maxsize=1024)
def pen(name: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
    made = QPen(colour(name, opacity), width)
    made.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    if dashed:
        made.setDashPattern([5 / width, 3 / width])
    return made


@lru_cache
def font(size: int = 11, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(size)
    made.setBold(bold)
    return made


@lru_cache(maxsize=4096)
def text_width(text: str, size: int = 11, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


def is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QtGui.QPaintEngine.Type.Raster


def magnification(painter: QPainter) -> float:
    """Pixels of the screen or file for each of the layout."""
    return painter.deviceTransform().m11()


def polygon(points: np.ndarray) -> QtGui.QPolygonF:
    made = create_qpolygonf(len(points))
    if len(points):
        ndarray_from_qpolygonf(made)[:] = points
    return made


def draw_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    ink: str,
    align: Qt.AlignmentFlag = CENTRE,
    size: int = 11,
    bold: bool = False,
) -> None:
    """One line, which ends in an ellipsis if the box is too narrow."""
    if text_width(text, size, bold) > box.width() + 0.5:
        metrics = QFontMetricsF(font(size, bold))
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.setFont(font(size, bold))
    painter.setPen(pen(ink))
    painter.drawText(box, int(align) | _ONE_LINE, text)


def draw_box(
    painter: QPainter, box: QRectF, fill: QBrush, outline: QPen = NO_PEN, radius: float = 4.0
) -> None:
    painter.setPen(outline)
    painter.setBrush(fill)
    painter.drawRoundedRect(box, radius, radius)


def draw_disc(
    painter: QPainter, centre: QPointF, radius: float, fill: QBrush, outline: QPen = NO_PEN
) -> None:
    painter.setPen(outline)
    painter.setBrush(fill)
    painter.drawEllipse(centre, radius, radius)


def draw_shape(painter: QPainter, corners: np.ndarray, fill: QBrush) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(fill)
    painter.drawPolygon(polygon(corners))


def draw_curve(painter: QPainter, points: np.ndarray, stroke: QPen) -> None:
    """A line through points, broken where one is NaN."""
    painter.setPen(stroke)
    for piece in finite_pieces(points):
        if len(piece) > 1:
            painter.drawPolyline(polygon(piece))


def finite_pieces(points: np.ndarray) -> list[np.ndarray]:
    finite = np.isfinite(points).all(axis=1)
    if finite.all():
        return [points] if len(points) else []
    edges = np.flatnonzero(np.diff(finite, prepend=False, append=False))
    return [points[start:end] for start, end in edges.reshape(-1, 2)]


def head_length(width: float) -> float:
    """Of an arrow with a shaft this wide."""
    return 3.0 + 1.6 * width


def draw_arrow(
    painter: QPainter, tail: QPointF, tip: QPointF, ink: str, width: float, opacity: float = 1.0
) -> None:
    length = math.hypot(tip.x() - tail.x(), tip.y() - tail.y())
    if length < 1:
        return
    along = (tip - tail) / length
    head = min(head_length(width), length)
    neck, across = tip - along * head, QPointF(-along.y(), along.x()) * head * 0.5
    stroke = QPen(pen(ink, width, opacity))
    stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(stroke)
    painter.drawLine(QLineF(tail, neck))
    painter.setPen(NO_PEN)
    painter.setBrush(brush(ink, opacity))
    painter.drawPolygon([tip, neck + across, neck - across])


def draw_area(painter: QPainter, curve: np.ndarray, baseline: float, fill: QBrush) -> None:
    """Fill from a curve down to a level line."""
    for piece in finite_pieces(curve):
        feet = [(piece[-1, 0], baseline), (piece[0, 0], baseline)]
        draw_shape(painter, np.vstack([piece, feet]), fill)


def ink_on(fill: str) -> str:
    """Near black or white, whichever is easier to read on this colour."""
    made = colour(fill)
    brightness = 0.3 * made.redF() + 0.59 * made.greenF() + 0.11 * made.blueF()
    return "#14181f" if brightness > 0.5 else "#ffffff"


def draw_upright_text(
    painter: QPainter, centre: QPointF, text: str, ink: str, size: int = 11
) -> None:
    """Text that reads from bottom to top, as beside a y axis."""
    painter.save()
    painter.translate(centre)
    painter.rotate(-90)
    draw_text(painter, QRectF(-500, -8, 1000, 16), text, ink, size=size)
    painter.restore()


def draw_curves(painter: QPainter, curves: np.ndarray, stroke: QPen) -> None:
    """Many lines, as (lines, points, 2), in one call."""
    pairs = np.stack([curves[:, :-1], curves[:, 1:]], axis=2).reshape(-1, 4)
    lines = PrimitiveArray(QLineF, 4)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if len(pairs):
        lines.resize(len(pairs))
        lines.ndarray()[:] = pairs
        painter.setPen(stroke)
        painter.drawLines(*lines.drawargs())


def draw_dots(painter: QPainter, centres: np.ndarray, radius: float, ink: str) -> None:
    """Many equal discs. On a raster they are stamped, which is several times faster."""
    if len(centres) < STAMPED_DOTS or not is_raster(painter):
        painter.setPen(NO_PEN)
        painter.setBrush(brush(ink))
        for x, y in centres.tolist():
            painter.drawEllipse(QPointF(x, y), radius, radius)
        return
    ratio = magnification(painter)
    stamp = _stamp(round(min(radius, 500) * ratio, 1), ink)
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(centres))
    fragments.ndarray()[:, :2] = np.round(centres * ratio) / ratio
    fragments.ndarray()[:, 2:] = (0, 0, stamp.width(), stamp.height(), 1 / ratio, 1 / ratio, 0, 1)
    arguments: list[Any] = [*fragments.drawargs(), stamp]
    painter.drawPixmapFragments(*arguments)


@lru_cache(maxsize=32)
def _stamp(radius: float, ink: str) -> QPixmap:
    half = math.ceil(radius)
    stamp = QPixmap(2 * half, 2 * half)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_disc(painter, QPointF(half, half), radius, brush(ink))
    return stamp


def draw_star(painter: QPainter, centre: QPointF, radius: float, ink: str) -> None:
    angles, radii = np.arange(10) * np.pi / 5, radius * np.tile([1.0, 0.45], 5)
    x, y = centre.x() + radii * np.sin(angles), centre.y() - radii * np.cos(angles)
    draw_shape(painter, np.column_stack([x, y]), brush(ink))
