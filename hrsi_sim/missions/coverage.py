"""Where to look next. It knows the robot's map and its scans, and nothing about the people."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from crowd import GridMap
from hrsi_sim.bodies.robot import RobotModel
from hrsi_sim.bodies.route import SHOULDER
from hrsi_sim.bodies.spots import spots
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.robots.patrol import planning_field
from hrsi_sim.scenarios.site import TURNING_ROOM
from tracking import Scan

SIGHT = 6.0  # m within which the tracker is trusted to notice someone
SPOT_PITCH = 0.5  # m between the spots at which someone may be
VIEWPOINTS_APART = 1.5  # m
MOST_VIEWPOINTS = 400
BEARINGS = 360
FORGETTING = 900.0  # s in which a spot that was seen empty becomes worth another look
NOTICING = 0.6  # s in view for which someone goes unnoticed, on average; a glimpse proves little
LONGEST_LOOK = 1.0  # s that one scan can stand for
SETTING_OUT = 4.0  # m of driving that choosing any viewpoint costs
SPENT = 0.15  # of what a viewpoint promised; below this it is dropped on the way
SHUNNED_FOR = 60.0  # s, a viewpoint that the robot failed to reach


def choose_viewpoints(grid: GridMap, body: RobotModel, start: np.ndarray) -> np.ndarray:
    """Evenly spread points that the robot can reach and turn at, with `start` first."""
    points = _floor(grid, body.radius + TURNING_ROOM)
    points = points[np.isfinite(planning_field(grid, body, start).distance(points))]
    chosen, distances = [start], np.hypot(*(points - start).T)
    while len(chosen) < MOST_VIEWPOINTS and distances.max(initial=0) > VIEWPOINTS_APART:
        chosen.append(points[distances.argmax()])
        distances = np.minimum(distances, np.hypot(*(points - chosen[-1]).T))
    return np.array(chosen).round(3)


class Coverage:
    """Prefers the viewpoint that shows the most floor not seen lately, for each metre driven."""

    def __init__(
        self, floor: GridMap, building: GridMap, body: RobotModel, viewpoints: np.ndarray
    ) -> None:
        """`floor` is where there is room to walk, and `building` is what stops a laser."""
        self._floor = floor
        self._body = body
        self._viewpoints = viewpoints
        self._spots = KDTree(_floor(floor, SHOULDER))
        self._doubts = np.ones(self._spots.n)  # 1 if never seen, and 0 if surely empty
        self._time = 0.0  # s, of the latest look
        self._failed_at = np.full(len(viewpoints), -math.inf)
        self._views = self._predict_views(Walls(building))
        self._promised = 0.0

    def look(self, scan: Scan) -> None:
        """Note the spots that the beams have passed over."""
        seconds, self._time = scan.time - self._time, scan.time
        self._doubts += (1 - self._doubts) * -math.expm1(-seconds / FORGETTING)
        if scan.pose is not None:
            x, y, yaw = scan.pose
            seen = self._swept((x, y), yaw + scan.angle_min, scan.angle_increment, scan.ranges)
            self._doubts[seen] *= math.exp(-min(seconds, LONGEST_LOOK) / NOTICING)

    def choose(self, xy: np.ndarray) -> int:
        try:
            metres = planning_field(self._floor, self._body, xy).distance(self._viewpoints)
        except ValueError:  # a badly localised robot can believe itself to be inside a wall
            metres = np.hypot(*(self._viewpoints - xy).T)
        gains = self._views @ self._doubts
        worth = gains / (metres + SETTING_OUT)
        worth[(metres < VIEWPOINTS_APART / 2) | (self._time - self._failed_at < SHUNNED_FOR)] = -1.0
        best = int(worth.argmax())
        self._promised = gains[best]
        return best

    def is_spent(self, viewpoint: int) -> bool:
        return bool((self._views @ self._doubts)[viewpoint] < SPENT * self._promised)

    def shun(self, viewpoint: int) -> None:
        """Its neighbours lie beyond the same obstacle."""
        apart = np.hypot(*(self._viewpoints - self._viewpoints[viewpoint]).T)
        self._failed_at[apart < 2 * VIEWPOINTS_APART] = self._time

    def _predict_views(self, walls: Walls) -> csr_array:
        step = math.tau / BEARINGS
        angles = np.arange(BEARINGS) * step
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        views = [
            self._swept((x, y), 0.0, step, walls.cast((x, y, 0.0), directions, SIGHT))
            for x, y in self._viewpoints.tolist()
        ]
        ends = np.cumsum([0, *map(len, views)])
        shape = len(views), self._spots.n
        return csr_array((np.ones(ends[-1]), np.concatenate(views), ends), shape)

    def _swept(
        self, xy: tuple[float, float], first: float, step: float, ranges: np.ndarray
    ) -> np.ndarray:
        near = np.array(self._spots.query_ball_point(xy, SIGHT), int)
        dx, dy = (self._spots.data[near] - xy).T
        beams = np.rint((np.arctan2(dy, dx) - first) % math.tau / step).astype(int)
        return near[(beams < len(ranges)) & (np.hypot(dx, dy) < ranges[beams % len(ranges)])]


def _floor(grid: GridMap, clearance: float) -> np.ndarray:
    return spots(grid, grid.clearance >= clearance, SPOT_PITCH)
