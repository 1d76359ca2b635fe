"""Drawing an occupancy map, whose origin may be rotated."""

import itertools
import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform
from scipy import ndimage

from crowd import GridMap
from viewers.painting import brush, colour, is_raster, magnification
from viewers.panels.canvas import Projection
from viewers.theme import Theme

WALL_THICKNESS = 0.1  # m of an obstacle that is drawn dark; the rest is its inside
OCCUPIED = 100
MOST_SHAPED_CELLS = 500_000


class FloorImage:
    """A map as a picture, cut down to the part around its free space."""

    def __init__(self, grid: GridMap, theme: Theme) -> None:
        reach = max(round(WALL_THICKNESS / grid.resolution), 1)
        rows, columns = (_used(np.flatnonzero(grid.free.any(axis=axis)), reach) for axis in (1, 0))
        free, occupied = grid.free[rows, columns], grid.occupancy[rows, columns] == OCCUPIED
        walls = occupied & ndimage.maximum_filter(free, 2 * reach + 1)
        self._kinds = free + 2 * walls.astype(np.uint8)
        self._inks = theme.solid, theme.floor, theme.wall
        pixels = np.array([colour(ink).rgb() for ink in self._inks], np.uint32)[self._kinds]
        height, width = pixels.shape
        self._image = QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()
        self._small: dict[int, QImage] = {}
        self._resolution = grid.resolution
        corners = np.array([(0, 0), (width, 0), (0, height), (width, height)])
        self.corners = grid.to_world(corners + np.array([columns.start, rows.start]))

    def draw(self, painter: QPainter, projection: Projection) -> None:
        zoom = float(projection.scale[0]) * self._resolution * magnification(painter)
        # Readers of vector files blur an image's cells, which shows unless they are tiny.
        as_shapes = not is_raster(painter) and (zoom >= 1 or self._kinds.size < MOST_SHAPED_CELLS)
        image = self._image if as_shapes else self._image_for(zoom)
        origin, right, top, _ = projection.pixels(self.corners)
        across, up = (right - origin) / image.width(), (top - origin) / image.height()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < 2)
        placing = QTransform(*across, *up, *origin)
        painter.setTransform(placing, combine=True)
        if as_shapes:
            self._draw_shapes(painter, placing.inverted()[0].mapRect(projection.box))
        else:
            painter.drawImage(QPointF(), image)
        painter.restore()

    def _draw_shapes(self, painter: QPainter, in_view: QRectF) -> None:
        cells = in_view.toAlignedRect() & self._image.rect()
        kinds = self._kinds[cells.top() : cells.bottom() + 1, cells.left() : cells.right() + 1]
        painter.translate(cells.topLeft())
        for kind, ink in enumerate(self._inks):
            # Each kind also covers those drawn after it, so that no seam shows between them.
            painter.fillPath(_outline(kinds >= kind), brush(ink))

    def _image_for(self, pixels_per_cell: float) -> QImage:
        """Averaged beforehand when cells are smaller than pixels, or thin walls would vanish."""
        shrink = 2 ** max(math.floor(-math.log2(pixels_per_cell)), 0)
        if shrink > 1 and shrink not in self._small:
            width, height = (max(side // shrink, 1) for side in self._image.size().toTuple())
            self._small[shrink] = self._image.smoothScaled(width, height)
        return self._small.get(shrink, self._image)


def _outline(cells: np.ndarray) -> QPainterPath:
    """Rectangles for the runs of true cells, shared by rows that are alike."""
    path = QPainterPath()
    firsts = np.flatnonzero(np.diff(cells, axis=0, prepend=~cells[:1]).any(axis=1)).tolist()
    for top, bottom in itertools.pairwise([*firsts, len(cells)]):
        edges = np.flatnonzero(np.diff(cells[top], prepend=False, append=False))
        for left, right in edges.reshape(-1, 2).tolist():
            path.addRect(left, top, right - left, bottom - top)
    return path


def _used(places: np.ndarray, margin: int) -> slice:
    if not len(places):
        return slice(0, None)
    return slice(max(int(places[0]) - margin, 0), int(places[-1]) + margin + 1)
