"""A skeleton's joints over time, as a file gives them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

AXES = "xyz"


@dataclass(frozen=True, slots=True)
class Capture:
    names: tuple[str, ...]
    parents: tuple[int, ...]  # a parent comes before its children; the root's is -1
    positions: np.ndarray  # (frames, joints, 3), in the file's own axes and unit
    frame_rate: float  # 1/s
    unit: float | None  # m, if the file states it


def rotations(axes: Sequence[str], angles: np.ndarray) -> np.ndarray:
    """For each row of radians, the product of turns about these axes, the first leftmost."""
    product = np.tile(np.eye(3), (len(angles), 1, 1))
    for axis, angle in zip(axes, angles.T, strict=True):
        i, j = (AXES.index(axis) + 1) % 3, (AXES.index(axis) + 2) % 3
        turn = np.tile(np.eye(3), (len(angles), 1, 1))
        turn[:, i, i] = turn[:, j, j] = np.cos(angle)
        turn[:, j, i], turn[:, i, j] = np.sin(angle), -np.sin(angle)
        product = product @ turn
    return product
