"""Drawing the points on a map, their names and the routes between them."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from viewers import painting as paint
from viewers.maps.editing import DOCK, PLACE, WAYPOINT, ShownPoint
from viewers.painting import brush, pen
from viewers.panels.canvas import Projection
from viewers.theme import Theme

MARK_RADIUS = 8.0  # px
ARROW_SPACING = 130.0  # px along a route
LONGEST_LABEL = 150.0  # px
LABEL_HEIGHT = 15.0  # px
LAYER_ORDER = (DOCK, WAYPOINT, PLACE)  # the smallest on top, for they may share a point


def ink_of(kind: str, theme: Theme) -> str:
    return {PLACE: theme.human, WAYPOINT: theme.robot, DOCK: theme.track}[kind]


def draw_route(painter: QPainter, pixels: np.ndarray, ink: str) -> None:
    paint.draw_curve(painter, pixels, pen(ink, 1.6, 0.8))
    along = np.append(0.0, np.hypot(*np.diff(pixels, axis=0).T).cumsum())
    spacing = max(ARROW_SPACING, along[-1] / 200)
    # Off the middle, so that the arrows of a way there and back do not meet.
    for at in np.arange(min(0.35 * along[-1], spacing / 2), along[-1] - 2 * MARK_RADIUS, spacing):
        tail, tip = np.column_stack([np.interp((at - 5, at + 5), along, each) for each in pixels.T])
        paint.draw_arrow(painter, QPointF(*tail), QPointF(*tip), ink, 3.0)


def draw_mark(painter: QPainter, mark: ShownPoint, at: QPointF, theme: Theme) -> None:
    ink = ink_of(mark.kind, theme)
    fill, outline = brush(theme.card if mark.chosen else ink), ink if mark.chosen else theme.card
    if mark.fault:
        paint.draw_disc(painter, at, 14, brush(theme.wrong, 0.3), pen(theme.wrong, 2))
    if mark.kind == PLACE:
        paint.draw_disc(painter, at, 5.5, fill, pen(outline, 2 if mark.chosen else 1.2))
    elif mark.kind == DOCK:
        paint.draw_star(painter, at, 15, theme.card)
        paint.draw_star(painter, at, 12, ink)
    else:
        half = max(paint.text_width(mark.name, 11, True) / 2 + 3, MARK_RADIUS)
        box = QRectF(at.x() - half, at.y() - MARK_RADIUS, 2 * half, 2 * MARK_RADIUS)
        paint.draw_box(painter, box, fill, pen(outline, 1.5), 3.5)
        paint.draw_text(painter, box, mark.name, ink if mark.chosen else theme.card, bold=True)


def draw_names(
    painter: QPainter,
    marks: Sequence[ShownPoint],
    routes: np.ndarray,
    view: Projection,
    theme: Theme,
) -> None:
    """Each beside its point, off other points and names, and if possible off the routes' pixels.

    One that finds no room waits for a zoom.
    """

    def covers_route(box: QRectF) -> bool:
        inside = (routes > (box.left(), box.top())) & (routes < (box.right(), box.bottom()))
        return bool(inside.all(axis=1).any())

    points = [view.point(mark.xy) for mark in marks]
    taken = [QRectF(at.x() - 7, at.y() - 7, 14, 14) for at in points]
    for mark, at in zip(marks, points, strict=True):
        if mark.kind == WAYPOINT or not view.box.contains(at):
            continue
        text = mark.name or mark.kind
        width = min(paint.text_width(text) + 6, LONGEST_LABEL)
        gap = 15 if mark.fault else 12 if mark.kind == DOCK else 9
        for box in sorted(_beside(at, width, gap), key=covers_route):
            if view.box.contains(box) and not any(map(box.intersects, taken)):
                taken.append(box)
                paint.draw_box(painter, box, brush(theme.card, 0.85), radius=3)
                ink = theme.wrong if mark.fault else theme.muted if mark.chosen else theme.text
                paint.draw_text(painter, box, text, ink)
                break


def _beside(at: QPointF, width: float, gap: float) -> Iterator[QRectF]:
    level, middle = -LABEL_HEIGHT / 2, -width / 2
    for x, y in (gap, level), (-gap - width, level), (middle, -gap - LABEL_HEIGHT), (middle, gap):
        yield QRectF(at.x() + x, at.y() + y, width, LABEL_HEIGHT)
