"""The graph that routes are planned on: the places of a map where a body fits."""

import numpy as np

SPACING = 0.1  # m; finer maps are planned on blocks of cells about this wide
WALL_COMFORT = 0.3  # m beyond the body's radius within which routes shun walls
WALL_PENALTY = 0.3  # extra cost of a metre walked while brushing a wall


class Lattice:
    """Nodes on a square grid, numbered so that a field stores nothing for walls.

    A node stands for a block of map cells and exists if the body fits in any of them, so no
    door is lost. Blocks are at most half a radius wide, so no wall is jumped. The number
    `size` stands for "no node".
    """

    def __init__(self, wall_distance: np.ndarray, frame: np.ndarray, radius: float) -> None:
        """`wall_distance` has a one-cell border; `frame` is x, y, cos, sin and cell size."""
        resolution = frame[4]
        stride = max(1, int(min(SPACING, radius / 2) / resolution + 0.05))
        cells = wall_distance[1:-1, 1:-1]
        cells = np.pad(cells, [(0, -length % stride) for length in cells.shape])
        blocks = [cells[i::stride, j::stride] for i in range(stride) for j in range(stride)]
        fits = np.pad(np.maximum.reduce(blocks) >= max(radius, 1e-6), 1)

        self.radius = radius
        self.spacing = float(stride * resolution)
        self.frame = np.array([*frame[:4], self.spacing])
        self.size = int(fits.sum())
        self.index = np.full(fits.shape, self.size, np.int32)  # [row + 1, column + 1]
        self.index[fits] = np.arange(self.size, dtype=np.int32)

        index, inner = self.index, fits[1:-1, 1:-1]
        sides = index[1:-1, :-2], index[1:-1, 2:], index[:-2, 1:-1], index[2:, 1:-1]
        self.neighbours = np.stack([side[inner] for side in sides], axis=1)  # -x, +x, -y, +y

        clearance = np.add.reduce(blocks)[inner] / len(blocks)
        closeness = ((radius + WALL_COMFORT - clearance) / WALL_COMFORT).clip(0, 1.2)
        self.slowness = (1 + WALL_PENALTY * closeness**3).astype(np.float32)

    def to_nodes(self, xy: np.ndarray) -> np.ndarray:
        """World points as fractional (column, row) of `index`; nodes lie on whole numbers."""
        x, y, cos, sin, spacing = self.frame
        return (xy - (x, y)) @ np.array([[cos, -sin], [sin, cos]]) / spacing + 0.5

    def nearest(self, xy: np.ndarray) -> np.ndarray:
        """The node whose block holds each of (n, 2) world points, or `size`."""
        last = np.subtract(self.index.shape[::-1], 1)
        place = np.rint(self.to_nodes(xy)).clip(0, last).astype(np.intp)
        return self.index[place[:, 1], place[:, 0]]

    def within(self, bounds: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
        """Numbers and world positions of at least the nodes within `margin` of a bounding box."""
        left, bottom, right, top = bounds
        corners = self.to_nodes(np.array([[x, y] for x in (left, right) for y in (bottom, top)]))
        limit = self.index.shape[::-1]
        low = (corners.min(axis=0) - margin / self.spacing).clip(0, limit).astype(np.intp)
        high = (corners.max(axis=0) + margin / self.spacing + 1).clip(0, limit).astype(np.intp)
        window = self.index[low[1] : high[1], low[0] : high[0]]
        row, column = np.nonzero(window < self.size)
        x, y, cos, sin, spacing = self.frame
        local = (np.column_stack([column, row]) + low - 0.5) * spacing
        return window[row, column], local @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
