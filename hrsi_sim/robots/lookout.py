"""What the laser sees that the map does not explain."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crowd import GridMap
from crowd.compiling import kernel
from hrsi_sim.bodies.robot import Pose, in_frame
from tracking import Scan

LOOKOUT_RANGE = 3.0  # m, at the least
WALL_TOLERANCE = 0.08  # m; a return this near a mapped wall is the wall


class Outlook(NamedTuple):
    """Unmapped returns in front of the laser. Distances are inf where there is none."""

    nearest: float  # m, in any forward direction
    in_lane: float  # m ahead, within the strip that the robot is about to sweep
    in_lane_left: float  # m to the left of the heading, of that same return


class Lookout:
    def __init__(self, grid: GridMap, half_lane: float, sight: float = 0.0) -> None:
        self._grid = grid
        self._half_lane, self._sight = half_lane, max(sight, LOOKOUT_RANGE)

    def watch(self, scan: Scan) -> Outlook:
        fan = (*in_frame(pose_of(scan), self._grid.origin), scan.angle_min, scan.angle_increment)
        lane = self._half_lane, self._sight
        return Outlook(*_watch(scan.ranges, fan, self._open_floor, self._grid.resolution, *lane))

    @cached_property
    def _open_floor(self) -> np.ndarray:
        return open_floor_of(self._grid)


def open_floor_of(grid: GridMap) -> np.ndarray:
    """The cells in which a return cannot be a mapped wall."""
    return grid.fits(WALL_TOLERANCE + grid.resolution / 2 + 1e-6)


def pose_of(scan: Scan) -> Pose:
    if scan.pose is None:
        raise ValueError("The scan has no pose. Give it the laser's, to compare it to the map.")
    return scan.pose


@kernel
def _watch(
    ranges: np.ndarray,
    fan: tuple,
    open_floor: np.ndarray,
    resolution: float,
    half_lane: float,
    sight: float,
) -> tuple[float, float, float]:
    x, y, yaw, angle_min, increment = fan
    nearest, in_lane, in_lane_left = np.inf, np.inf, 0.0
    cos_yaw, sin_yaw = math.cos(yaw), math.sin(yaw)
    cos_step, sin_step = math.cos(increment), math.sin(increment)
    cos, sin = math.cos(angle_min - increment), math.sin(angle_min - increment)
    for distance in ranges:
        cos, sin = cos * cos_step - sin * sin_step, sin * cos_step + cos * sin_step
        if cos <= 0.0 or not distance < sight:
            continue
        ahead, left = distance * cos, distance * sin
        column = int((x + cos_yaw * ahead - sin_yaw * left) / resolution)
        row = int((y + sin_yaw * ahead + cos_yaw * left) / resolution)
        inside = 0 <= row < open_floor.shape[0] and 0 <= column < open_floor.shape[1]
        if inside and open_floor[np.uintp(row), np.uintp(column)]:
            nearest = min(nearest, distance)
            if abs(left) < half_lane and ahead < in_lane:
                in_lane, in_lane_left = ahead, left
    return nearest, in_lane, in_lane_left
