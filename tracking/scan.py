"""A laser scan as sensors deliver it, and the tidy form that the rest of the package reads."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tracking.compiling import kernel

Pose = tuple[float, float, float]  # x, y in m; yaw in rad
ORIGIN: Pose = (0.0, 0.0, 0.0)
MOST_BEAMS = 100_000
FARTHEST_POSE = 1e10  # m
FARTHEST_RETURN = 1e5  # m; some drivers write the largest float for no return
LONGEST_SWEEP = 2.0  # s


@dataclass(frozen=True, slots=True, eq=False)
class Scan:
    """One sweep of a planar laser, with the conventions of ROS's LaserScan.

    A reading counts when it is positive, at least `range_min` and under `range_max`. A laser that
    is mounted upside down has its angles negated.
    """

    time: float  # s
    ranges: np.ndarray  # m
    angle_min: float = 0.0  # rad
    angle_increment: float = 0.0  # rad; may be negative
    range_min: float = 0.0  # m
    range_max: float = math.inf  # m
    pose: Pose | None = None  # the laser's; None: unknown, and results are in its own frame
    angles: ArrayLike | None = None  # rad, one a beam, for beams that are unevenly spaced
    time_increment: float = 0.0  # s from one beam to the next; the first leaves at `time`

    def points(self) -> np.ndarray:
        """The valid returns as (n, 2) points in the world frame."""
        beams = Beams.of(self)
        valid = np.isfinite(beams.ranges)
        x, y, yaw = beams.pose
        angles, ranges = beams.directions[0, valid] + yaw, beams.ranges[valid]
        return np.column_stack([x + ranges * np.cos(angles), y + ranges * np.sin(angles)])


class Beams(NamedTuple):
    """A checked scan whose beams run anticlockwise."""

    directions: np.ndarray  # (3, n): each beam's angle, cosine and sine in the laser's frame
    ranges: np.ndarray  # m; inf where nothing is in range, NaN where the reading failed
    pose: Pose
    reach: float  # m; how far a beam without a return is taken to have been clear
    delays: tuple[float, float] = (0.0, 0.0)  # s after the scan's time, of the first and last beam

    @classmethod
    def of(cls, scan: Scan) -> "Beams":
        ranges, order, directions, least, reach, pose = unpacked(scan)
        tidy = np.empty(len(order))
        tidy_ranges(ranges, order, least, reach, tidy)
        delays = _delays(scan, order) if scan.time_increment and len(order) else (0.0, 0.0)
        return cls(directions, tidy, pose, reach, delays)


def unpacked(scan: Scan) -> tuple[np.ndarray, np.ndarray, np.ndarray, float, float, Pose]:
    """A checked scan's ranges, their anticlockwise order and directions, its limits and pose."""
    ranges = np.asarray(scan.ranges, dtype=np.float64)
    if ranges.ndim != 1 or len(ranges) > MOST_BEAMS:
        raise ValueError(
            f"scan at {scan.time} s: ranges has shape {ranges.shape}. "
            f"Give one range a beam, for at most {MOST_BEAMS} beams."
        )
    if not scan.range_min < scan.range_max:
        raise ValueError(
            f"scan at {scan.time} s: range_min is {scan.range_min} and range_max is "
            f"{scan.range_max}. Give the laser's limits, the smaller first."
        )
    try:
        if scan.angles is None:
            order, directions = _even_fan(scan.angle_min, scan.angle_increment, len(ranges))
        else:
            order, directions = _uneven_fan(np.asarray(scan.angles, np.float64), len(ranges))
        pose = ORIGIN if scan.pose is None else _checked_pose(scan.pose)
    except ValueError as error:
        raise ValueError(f"scan at {scan.time} s: {error}") from None
    limits = float(scan.range_min), float(scan.range_max)
    return np.ascontiguousarray(ranges), order, directions, *limits, pose


def _delays(scan: Scan, order: np.ndarray) -> tuple[float, float]:
    if not abs(scan.time_increment) * len(order) <= LONGEST_SWEEP:
        raise ValueError(
            f"scan at {scan.time} s: time_increment is {scan.time_increment}, so that a sweep "
            f"takes over {LONGEST_SWEEP:g} s. Give the seconds from one beam to the next, or 0."
        )
    if scan.angles is not None and abs(order[-1] - order[0]) < 0.9 * (len(order) - 1):
        return 0.0, 0.0  # the beams were not taken from one side to the other
    return float(order[0] * scan.time_increment), float(order[-1] * scan.time_increment)


def _checked_pose(pose: Pose) -> Pose:
    if len(pose) != 3 or not abs(pose[0]) + abs(pose[1]) + abs(pose[2]) < FARTHEST_POSE:
        raise ValueError(
            f"pose is {pose}. Give finite (x, y, yaw) under {FARTHEST_POSE:g}, "
            "or None if it is unknown."
        )
    return float(pose[0]), float(pose[1]), float(pose[2])


@lru_cache(maxsize=32)
def _even_fan(first: float, step: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    spreads = count < 2 or 0 < abs(step) * (count - 1) < 2.5 * math.pi
    if count and not (math.isfinite(first) and math.isfinite(step) and spreads):
        raise ValueError(
            f"{count} beams start at {first} with an angle_increment of {step}. "
            "Give angles in radians that span at most one turn."
        )
    angles = first + step * np.arange(count, dtype=np.float64)
    return _fan(angles, np.argsort(angles))


def _uneven_fan(angles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if angles.shape != (count,) or not (np.abs(angles) < 4 * math.pi).all():
        raise ValueError(f"angles must be {count} finite numbers in radians, one for each range.")
    if count == 0:
        return _fan(angles, np.arange(0))
    # Start after the widest gap, so that the field of view is one run wherever it points.
    angles = angles % math.tau
    ring = np.sort(angles)
    first = ring[np.argmax(np.diff(ring, prepend=ring[-1] - math.tau))]
    angles = first + (angles - first) % math.tau
    return _fan(angles, np.unique(angles, return_index=True)[1])


def _fan(angles: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(order):  # beams past a full turn repeat the first ones
        order = order[angles[order] < angles[order[0]] + math.tau - 1e-6]
    angles = angles[order]
    return order, np.array([angles, np.cos(angles), np.sin(angles)])


@kernel
def tidy_ranges(
    ranges: np.ndarray, order: np.ndarray, least: float, most: float, tidy: np.ndarray
) -> None:
    # Messages hold 32-bit floats, so a driver's `range_max` may come back a little short.
    most = min(most, FARTHEST_RETURN) * (1 - 1e-6)
    for beam in range(len(order)):
        reading = ranges[np.uintp(order[beam])]
        if reading >= most:
            tidy[beam] = np.inf
        elif reading >= least and reading > 0:
            tidy[beam] = reading
        else:
            tidy[beam] = np.nan
