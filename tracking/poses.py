"""Arithmetic on poses, which are (x, y, yaw)."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from tracking.scan import Pose


def compose(frame: Sequence[float], pose: Sequence[float]) -> Pose:
    """A pose that is given in `frame`, in the frame that `frame` is given in."""
    (x, y, yaw), (ahead, left, turn) = frame, pose
    cos, sin = math.cos(yaw), math.sin(yaw)
    return x + cos * ahead - sin * left, y + sin * ahead + cos * left, yaw + turn


def inverse(pose: Sequence[float]) -> Pose:
    x, y, yaw = pose
    cos, sin = math.cos(yaw), math.sin(yaw)
    return -cos * x - sin * y, sin * x - cos * y, -yaw


def difference(pose: Sequence[float], other: Sequence[float]) -> Pose:
    """Axis by axis, with the turn taken the short way round."""
    return pose[0] - other[0], pose[1] - other[1], math.remainder(pose[2] - other[2], math.tau)


def shifted(pose: Pose, change: Pose, factor: float = 1.0) -> Pose:
    """Axis by axis."""
    return pose[0] + factor * change[0], pose[1] + factor * change[1], pose[2] + factor * change[2]


def separation(pose: Sequence[float], other: Sequence[float]) -> float:
    """In metres or in radians, whichever is more."""
    x, y, yaw = difference(pose, other)
    return max(math.hypot(x, y), abs(yaw))


@njit(cache=True)
def move_rows(rows: np.ndarray, frame: Pose) -> None:
    """Take the `x` and `y` of these rows out of `frame`, as `compose` does."""
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    for row in rows:
        row.x, row.y = frame[0] + cos * row.x - sin * row.y, frame[1] + sin * row.x + cos * row.y


def rotation(yaw: float) -> np.ndarray:
    return np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
