"""Drawing an occupancy map, whose origin may be rotated."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter, QTransform
from scipy import ndimage

from crowd import GridMap
from viewers.painting import colour
from viewers.panels.canvas import Projection
from viewers.theme import Theme

WALL_THICKNESS = 0.1  # m of an obstacle that is drawn dark; the rest is its inside
OCCUPIED = 100


class Floor:
    """A map as a picture, cut down to the part around its free space."""

    def __init__(self, grid: GridMap, theme: Theme) -> None:
        reach = max(round(WALL_THICKNESS / grid.resolution), 1)
        rows, columns = (_used(np.flatnonzero(grid.free.any(axis=axis)), reach) for axis in (1, 0))
        free, occupied = grid.free[rows, columns], grid.occupancy[rows, columns] == OCCUPIED
        walls = occupied & ndimage.maximum_filter(free, 2 * reach + 1)
        shades = np.array([colour(name).rgb() for name in (theme.solid, theme.floor, theme.wall)])
        pixels = np.ascontiguousarray(shades.astype(np.uint32)[free + 2 * walls.astype(np.uint8)])
        height, width = pixels.shape
        self._image = QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()
        self._small: dict[int, QImage] = {}
        self._resolution = grid.resolution
        corners = np.array([(0, 0), (width, 0), (0, height), (width, height)])
        self.corners = grid.to_world(corners + np.array([columns.start, rows.start]))

    def draw(self, painter: QPainter, projection: Projection) -> None:
        image = self._image_for(projection.scale[0] * self._resolution)
        origin, right, top, _ = projection.pixels(self.corners)
        across, up = (right - origin) / image.width(), (top - origin) / image.height()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, math.hypot(*across) < 2)
        painter.setTransform(QTransform(*across, *up, *origin), combine=True)
        painter.drawImage(QPointF(), image)
        painter.restore()

    def _image_for(self, pixels_per_cell: float) -> QImage:
        """Averaged beforehand when cells are smaller than pixels, or thin walls would vanish."""
        shrink = 2 ** max(math.floor(-math.log2(pixels_per_cell)), 0)
        if shrink > 1 and shrink not in self._small:
            width, height = (max(side // shrink, 1) for side in self._image.size().toTuple())
            self._small[shrink] = self._image.smoothScaled(width, height)
        return self._small.get(shrink, self._image)


def _used(places: np.ndarray, margin: int) -> slice:
    if not len(places):
        return slice(0, None)
    return slice(max(int(places[0]) - margin, 0), int(places[-1]) + margin + 1)
