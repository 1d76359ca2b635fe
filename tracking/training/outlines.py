"""Things as a laser meets them: outlines made of line segments, and beams cast at them."""

import math

import numpy as np
from numba import njit

# What a beam met. Each person owns two numbers from FIRST_LEG on, one for each leg.
UNKNOWN, THING, BOTH_LEGS, FIRST_LEG = -1, 0, 1, 2


def polyline(points: np.ndarray, owner: int = THING, closed: bool = False) -> np.ndarray:
    """Rows of x, y, x, y and owner."""
    ends = np.roll(points, -1, axis=0)
    segments = np.column_stack([points, ends, np.full(len(points), owner)])
    return segments if closed else segments[:-1]


def box(length: float, width: float) -> np.ndarray:
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (length / 2, width / 2)


def oval(length: float, width: float, folds: np.ndarray | float = 0.0) -> np.ndarray:
    """Sixteen corners, each pushed out by its share in `folds`."""
    angles = np.arange(16) * math.tau / 16
    radii = 0.505 * (1 + folds)
    return np.column_stack([radii * length * np.cos(angles), radii * width * np.sin(angles)])


def moved(segments: np.ndarray, x: float, y: float, yaw: float) -> np.ndarray:
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    ends = segments[:, :4].reshape(-1, 2) @ turn + (x, y)
    return np.column_stack([ends.reshape(-1, 4), segments[:, 4]])


@njit(cache=True, error_model="numpy")
def strike(
    segments: np.ndarray, angles: np.ndarray, ranges: np.ndarray, owners: np.ndarray
) -> None:
    """Shorten each beam from the origin that meets a segment first, and note whose it is."""
    cos, sin = np.cos(angles), np.sin(angles)
    for row in range(len(segments)):
        x, y = segments[row, 0], segments[row, 1]
        along_x, along_y = segments[row, 2] - x, segments[row, 3] - y
        for beam in range(len(angles)):
            across = cos[beam] * along_y - sin[beam] * along_x
            share = x * sin[beam] - y * cos[beam]
            if share * across >= 0 and abs(share) <= abs(across):
                distance = (x * along_y - y * along_x) / across
                if distance > 0 and not distance >= ranges[beam]:
                    ranges[beam], owners[beam] = distance, segments[row, 4]
