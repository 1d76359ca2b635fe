"""Checking the points and numbers that callers pass in."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def as_points(xy: ArrayLike, name: str = "xy") -> tuple[np.ndarray, bool]:
    """Give `xy` as a fresh (n, 2) float64 array, and whether it was one bare point."""
    try:
        points = np.array(xy, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an (x, y) or an (n, 2) array, not {xy!r:.80}.") from None
    if points.size and (points.ndim not in (1, 2) or points.shape[-1] != 2):
        raise ValueError(f"{name} must have shape (2,) or (n, 2), not {points.shape}.")
    return points.reshape(-1, 2), points.shape == (2,)


def as_finite_points(xy: ArrayLike, name: str = "xy") -> np.ndarray:
    """Give `xy` as a fresh (n, 2) float64 array without NaN or infinity."""
    points, _ = as_points(xy, name)
    if np.count_nonzero(np.isfinite(points)) < points.size:  # quicker than `all` for a few
        row = int(np.argmin(np.isfinite(points).all(axis=1)))
        raise ValueError(f"{name}[{row}] is {describe(points[row])}. Give finite numbers.")
    return points


def one_each(values: ArrayLike, count: int, name: str, low: float, high: float) -> np.ndarray:
    """Spread one number, or check one number each, over `count` people."""
    numbers = np.asarray(values, dtype=np.float64)
    if numbers.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} has shape {numbers.shape}. Give one number or {count}.")
    if numbers.size == count == 1 and low <= numbers.item() <= high:  # as it mostly is
        return numbers.reshape(1)
    wrong = ~((numbers >= low) & (numbers <= high))
    if wrong.any():
        raise ValueError(f"{name} is {numbers[wrong].flat[0]:g}. Give {low:g} to {high:g}.")
    return np.broadcast_to(numbers, (count,))


def describe(point: np.ndarray) -> str:
    """Write a point for an error message."""
    return f"({point[0]:.2f}, {point[1]:.2f})"


def check_positive(settings: Any, or_zero: tuple[str, ...] = ()) -> None:
    """Refuse a data class that holds anything but finite numbers above 0."""
    for name in (field.name for field in fields(settings)):
        value = getattr(settings, name)
        if not (0 < value < math.inf or (value == 0 and name in or_zero)):
            least = "from" if name in or_zero else "above"
            raise ValueError(f'the setting "{name}" is {value}. Give a number {least} 0')
