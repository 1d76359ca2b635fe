"""What the laser sees that the map does not explain."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crowd import GridMap
from hrsi_sim.bodies.robot import Pose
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
        self._open_floor = open_floor_of(grid)
        self._origin = grid.origin
        self._resolution = grid.resolution
        self._half_lane, self._sight = half_lane, max(sight, LOOKOUT_RANGE)

    def watch(self, scan: Scan) -> Outlook:
        origin_x, origin_y, origin_yaw = self._origin
        x, y, yaw = pose_of(scan)
        x, y = x - origin_x, y - origin_y
        cos, sin = math.cos(origin_yaw), math.sin(origin_yaw)
        return Outlook(
            *_watch(
                scan.ranges,
                scan.angle_min,
                scan.angle_increment,
                cos * x + sin * y,
                cos * y - sin * x,
                yaw - origin_yaw,
                self._open_floor,
                self._resolution,
                self._half_lane,
                self._sight,
            )
        )


def open_floor_of(grid: GridMap) -> np.ndarray:
    """The cells in which a return cannot be a mapped wall."""
    return grid.clearance > WALL_TOLERANCE + grid.resolution / 2


def pose_of(scan: Scan) -> Pose:
    if scan.pose is None:
        raise ValueError("The scan has no pose. Give it the laser's, to compare it to the map.")
    return scan.pose


@njit(cache=True)
def _watch(
    ranges: np.ndarray,
    angle_min: float,
    increment: float,
    x: float,
    y: float,
    yaw: float,
    open_floor: np.ndarray,
    resolution: float,
    half_lane: float,
    sight: float,
) -> tuple[float, float, float]:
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
        if inside and open_floor[row, column]:
            nearest = min(nearest, distance)
            if abs(left) < half_lane and ahead < in_lane:
                in_lane, in_lane_left = ahead, left
    return nearest, in_lane, in_lane_left
