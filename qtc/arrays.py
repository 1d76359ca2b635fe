"""Checks on the positions and times that users pass in."""

import numpy as np
from numpy.typing import ArrayLike


def as_points(values: ArrayLike, name: str, count: int | None = None) -> np.ndarray:
    """An (n, 2) float64 array, in which NaN marks a missing position."""
    points = np.ascontiguousarray(values, dtype=np.float64)
    if points.size == 0:
        points = points.reshape(0, 2)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"{name} must have shape (n, 2), not {points.shape}.")
    if count is not None and len(points) != count:
        raise ValueError(f"{name} has {len(points)} positions for {count} frames. Give one each.")
    return points


def as_times(values: ArrayLike, count: int | None = None) -> np.ndarray:
    """Finite seconds that strictly increase."""
    times = np.ascontiguousarray(values, dtype=np.float64)
    if times.ndim != 1 or (count is not None and len(times) != count):
        raise ValueError(f"times has shape {times.shape}. Give one time for each position.")
    # A NaN fails the comparison, and an infinity can only be at an end.
    if len(times) and not ((times[1:] > times[:-1]).all() and np.isfinite(times[[0, -1]]).all()):
        if not np.isfinite(times).all():
            frame = int(np.argmin(np.isfinite(times)))
            raise ValueError(f"times[{frame}] is {times[frame]}. Give every frame a finite time.")
        frame = int(np.argmin(times[1:] > times[:-1])) + 1
        raise ValueError(
            f"times must increase, but frame {frame} goes from {times[frame - 1]} s "
            f"to {times[frame]} s. Sort the frames and drop repeated ones."
        )
    return times
