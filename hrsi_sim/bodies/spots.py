"""Evenly spaced points on a part of a map."""

import numpy as np

from crowd import GridMap


def spots(grid: GridMap, cells: np.ndarray, pitch: float) -> np.ndarray:
    """The centres of marked `cells`, about `pitch` metres apart."""
    stride = max(round(pitch / grid.resolution), 1)
    rows, columns = np.nonzero(cells[::stride, ::stride])
    return grid.to_world(np.column_stack([columns, rows]) * stride + 0.5)
