"""The geometry of a leg: where its knee must be, and where a laser's plane cuts it."""

import numpy as np


def solve_knee(
    hip: np.ndarray, ankle: np.ndarray, thigh: np.ndarray, shin: np.ndarray, towards: np.ndarray
) -> np.ndarray:
    """Two-link inverse kinematics, on points of shape (..., 3) and lengths of shape (..., 1).

    Of the circle of knees that fit, this is the one that points most `towards` a direction.
    """
    line = ankle - hip
    span = np.maximum(np.linalg.norm(line, axis=-1, keepdims=True), 1e-9)
    down = line / span
    along = np.clip((span**2 + thigh**2 - shin**2) / (2 * span), -thigh, thigh)
    out = towards - (towards * down).sum(axis=-1, keepdims=True) * down
    out /= np.maximum(np.linalg.norm(out, axis=-1, keepdims=True), 1e-9)
    return hip + along * down + np.sqrt(thigh**2 - along**2) * out


def cut(hip: np.ndarray, knee: np.ndarray, ankle: np.ndarray, height: float) -> np.ndarray:
    """The x and y at which a leg has this height: of the ankle below it, and the hip above it."""
    point = ankle
    for lower, upper in (ankle, knee), (knee, hip):
        rise = np.maximum(upper[..., 2:] - lower[..., 2:], 1e-9)
        point = point + np.clip((height - lower[..., 2:]) / rise, 0, 1) * (upper - lower)
    return point[..., :2]
