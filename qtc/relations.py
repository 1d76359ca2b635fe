"""Qualitative spatial relations besides QTC, on arrays, with QSRlib's labels.

Each function takes single points or boxes, or arrays of them that broadcast, and gives one label
or an array of labels. Where a coordinate is NaN, the label is the empty string.
"""

import math
from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = [
    "boxes",
    "cardinal_direction",
    "distance_band",
    "moving_or_stationary",
    "rcc8",
    "rectangle_algebra",
    "ternary_point",
]

# m, the outer edge of each of Hall's zones of interpersonal distance
PROXEMICS = MappingProxyType({"intimate": 0.45, "personal": 1.2, "social": 3.6, "public": 7.6})
COMPASS = np.array(["s", "sw", "w", "nw", "n", "ne", "e", "se"])
TERNARY_SECTORS = np.array(["lb", "bl", "fl", "lf", "rf", "fr", "br", "rb"])
TERNARY_AXES = np.array(["sb", "sl", "sf", "sr"])
ON_AXIS = 1e-5  # how near the sine is to 0 or 1 where QSRlib says "straight"


def boxes(centres: ArrayLike, sizes: ArrayLike) -> np.ndarray:
    """Axis-aligned boxes, for `rcc8` and `rectangle_algebra`.

    Args:
        centres: points in two or three dimensions, in m.
        sizes: the lengths of the sides, in m.

    Returns:
        Rows of x0, y0, x1, y1, or of x0, y0, z0, x1, y1, z1.
    """
    middle, half = _points(centres, "centres"), np.asarray(sizes, dtype=np.float64) / 2
    if (half < 0).any():
        raise ValueError(f"sizes holds {2 * half.min():g}. Give lengths of at least 0.")
    return np.concatenate([middle - half, middle + half], axis=-1)


def ternary_point(origin: ArrayLike, relatum: ArrayLike, referent: ArrayLike) -> Any:
    """Where one point is from another as seen from a third, by the ternary point calculus (TPCC).

    Args:
        origin: the point of view, in m. If it is on the relatum, the view is along the x axis.
        relatum: the point that the answer is relative to. Its front faces the origin.
        referent: the point that is described.

    Returns:
        One of 25 labels, or an array of them: "sam", or "c" (close) or "d" (distant) and then a
        sector.
    """
    middle = _points(relatum, "relatum")[..., :2]
    view = middle - _points(origin, "origin")[..., :2]
    offset = _points(referent, "referent")[..., :2] - middle
    angle = np.arctan2(offset[..., 1], offset[..., 0]) - np.arctan2(view[..., 1], view[..., 0])
    sine = np.abs(np.sin(angle))
    sector = np.where(
        (sine < ON_AXIS) | (sine > 1 - ON_AXIS),
        TERNARY_AXES[_sector(np.degrees(angle) + 45, 4)],
        TERNARY_SECTORS[_sector(np.degrees(angle), 8)],
    )
    reach = np.linalg.norm(offset, axis=-1)
    labels = np.char.add(np.where(reach > np.linalg.norm(view, axis=-1), "d", "c"), sector)
    return _known(np.where(reach == 0, "sam", labels), view, offset)


def rcc8(first: ArrayLike, second: ArrayLike, tolerance: float = 0.0) -> Any:
    """How the first box is connected to the second, by the region connection calculus.

    Args:
        first: a box or an array of them, as `boxes` makes them, in m.
        second: likewise.
        tolerance: q in m. "dc" needs a gap above 2q, "ec" a gap from q to 2q, and edges within q
            count as shared. Equality and containment stay exact.

    Returns:
        dc, ec, po, eq, tpp, ntpp, tppi or ntppi, or an array of these.
    """
    _check_length(tolerance, "tolerance")
    (low, high), (other_low, other_high) = _corners(first, second)
    gap = np.maximum(low - other_high, other_low - high).max(axis=-1)
    inside = ((low >= other_low) & (high <= other_high)).all(axis=-1)
    around = ((low <= other_low) & (high >= other_high)).all(axis=-1)
    edge = np.minimum(np.abs(low - other_low), np.abs(high - other_high)).min(axis=-1) <= tolerance
    cases = {
        "eq": inside & around,
        "dc": gap > 2 * tolerance,
        "tpp": inside & edge,
        "tppi": around & edge,
        "ntpp": inside,
        "ntppi": around,
        "ec": gap >= tolerance,
    }
    return _known(_first_match(cases, "po"), low, high, other_low, other_high)


def rectangle_algebra(first: ArrayLike, second: ArrayLike) -> Any:
    """Allen's relation of the first box to the second on each axis.

    Args:
        first: a box or an array of them, as `boxes` makes them, in m.
        second: likewise.

    Returns:
        A label such as "<,di", or an array of them.
    """
    (low, high), (other_low, other_high) = _corners(first, second)
    forwards, backwards = (
        _allen(low, high, other_low, other_high),
        _allen(other_low, other_high, low, high),
    )
    cases = forwards | {"=": (low == other_low) & (high == other_high)}
    cases |= {">" if name == "<" else f"{name}i": holds for name, holds in backwards.items()}
    axes = np.moveaxis(_first_match(cases, ""), -1, 0)
    labels = reduce(lambda joined, axis: np.char.add(np.char.add(joined, ","), axis), axes)
    return _known(labels, low, high, other_low, other_high)


def cardinal_direction(first: ArrayLike, second: ArrayLike) -> Any:
    """Where the first point is from the second, with y to the north.

    Args:
        first: a point or an array of them, in m.
        second: likewise.

    Returns:
        n, ne, e, se, s, sw, w, nw or eq, or an array of these.
    """
    offset = _points(second, "second")[..., :2] - _points(first, "first")[..., :2]
    labels = COMPASS[_sector(np.degrees(np.arctan2(offset[..., 0], offset[..., 1])) + 22.5, 8)]
    return _known(np.where(offset.any(axis=-1), labels, "eq"), offset)


def distance_band(
    first: ArrayLike, second: ArrayLike, bands: Mapping[str, float] = PROXEMICS
) -> Any:
    """The band of distance that two points are apart.

    Args:
        first: a point or an array of them, in m.
        second: likewise. The distance is in three dimensions if both have three.
        bands: each label's outer edge, in m. The last band has no end.

    Returns:
        The label of the nearest band that reaches, or an array of labels.
    """
    if not bands or "" in bands:
        raise ValueError('bands needs named distances, such as {"near": 1.2, "far": 5}.')
    for name, edge in bands.items():
        if not edge >= 0:
            raise ValueError(f"The band {name!r} ends at {edge}. Give metres, from 0 up.")
    here, there = _points(first, "first"), _points(second, "second")
    axes = min(here.shape[-1], there.shape[-1])
    offset = there[..., :axes] - here[..., :axes]
    names = sorted(bands, key=bands.__getitem__)
    band = np.searchsorted([bands[name] for name in names[:-1]], np.linalg.norm(offset, axis=-1))
    return _known(np.array(names)[band], offset)


def moving_or_stationary(xy: ArrayLike, tolerance: ArrayLike = 0.0) -> np.ndarray:
    """Whether something moves in each step of its path.

    Args:
        xy: (n, 2) positions in m.
        tolerance: the length of a step up to which it counts as stationary, in m.

    Returns:
        "m" or "s" for each of the n - 1 steps.
    """
    _check_length(tolerance, "tolerance")
    path = _points(xy, "xy")
    if path.ndim < 2:
        raise ValueError(f"xy has shape {path.shape}. Give a path of shape (n, 2).")
    steps = np.diff(path[..., :2], axis=-2)
    return _known(np.where(np.linalg.norm(steps, axis=-1) > tolerance, "m", "s"), steps)


def _allen(
    low: np.ndarray, high: np.ndarray, other_low: np.ndarray, other_high: np.ndarray
) -> dict[str, np.ndarray]:
    return {
        "<": high < other_low,
        "m": high == other_low,
        "o": (low < other_low) & (other_low < high) & (high < other_high),
        "s": (low == other_low) & (high < other_high),
        "d": (other_low < low) & (high < other_high),
        "f": (other_low < low) & (low < other_high) & (high == other_high),
    }


def _first_match(cases: dict[str, Any], otherwise: str) -> np.ndarray:
    return np.select(list(cases.values()), list(cases), otherwise)


def _sector(degrees: np.ndarray, count: int) -> np.ndarray:
    # Rounded, so that a point on a boundary does not fall below it by the error of an arctangent.
    return np.floor(np.round(np.nan_to_num(degrees) * count / 360, 12)).astype(np.intp) % count


def _known(labels: np.ndarray, *sources: np.ndarray) -> Any:
    missing = reduce(np.logical_or, (np.isnan(source).any(axis=-1) for source in sources))
    labels = np.where(missing, "", labels)
    return labels if labels.ndim else str(labels)


def _points(values: ArrayLike, name: str) -> np.ndarray:
    return _rows(values, name, (2, 3), "points of x, y and perhaps z")


def _rows(values: ArrayLike, name: str, widths: tuple[int, int], meaning: str) -> np.ndarray:
    rows = np.asarray(values, dtype=np.float64)
    if not rows.ndim or rows.shape[-1] not in widths:
        raise ValueError(f"{name} has shape {rows.shape}. Give {meaning}.")
    if np.isinf(rows).any():
        raise ValueError(f"{name} holds an infinite value. Mark a missing one with NaN.")
    return rows


def _corners(first: ArrayLike, second: ArrayLike) -> list[tuple[np.ndarray, np.ndarray]]:
    """The low and the high corners of both, in the dimensions that both have."""
    corners = []
    for name, values in ("first", first), ("second", second):
        rows = _rows(values, name, (4, 6), "boxes of x0, y0, x1, y1, as `boxes` makes them")
        low, high = np.split(rows, 2, axis=-1)
        if (inverted := (low > high).any(axis=-1)).any():
            raise ValueError(
                f"{name} holds the box {rows[inverted][0].tolist()}. Give its low corner first."
            )
        corners.append((low, high))
    axes = min(low.shape[-1] for low, _ in corners)
    return [(low[..., :axes], high[..., :axes]) for low, high in corners]


def _check_length(value: ArrayLike, name: str) -> None:
    lengths = np.asarray(value, dtype=np.float64)
    if not ((lengths >= 0) & (lengths < math.inf)).all():
        raise ValueError(f"{name} is {lengths}. Give metres, from 0 up.")
