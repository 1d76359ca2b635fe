"""A robot that drives from waypoint to waypoint along planned paths."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crowd import GridMap, NavigationField
from hrsi_sim.bodies.robot import RobotModel, RobotState
from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, Route
from hrsi_sim.events import RobotLog
from hrsi_sim.robots.lookout import Lookout, Outlook
from hrsi_sim.robots.manners import Driving, Manner
from tracking import Scan

WALL_MARGIN = 0.05  # m added to the robot's radius when planning
LANE_MARGIN = 0.12  # m; people are wider than their legs
LOOK_AHEAD = 0.5  # m along the route to the point that it steers for
ARRIVAL = 0.3  # m from the end of the route
STEERING_GAIN = 2.5  # 1/s
TURN_ON_THE_SPOT = 0.9  # rad of heading error at which it no longer moves forward
CRAWL = 0.04  # m/s; slower than this, it stops
BLOCKED_AFTER = 1.0  # s at a stop
TURNING = 0.5  # rad/s; a robot that turns this fast on the spot is not held up
LONGEST_REMEMBERED_STOP = 3.0  # s
OFF_ROUTE = 2.5  # m that a controller may stray before the route is planned anew
WAY_AHEAD = 7.0  # m
SWERVE_BERTH = 0.5  # m beside its body
SWERVE_RATE = 0.3  # m/s sideways, or m for each m of a faster robot
SWERVE_MEMORY = 3.0  # s that it stays out after the way has cleared


@dataclass(slots=True)
class Progress:
    """Where the patrol stands."""

    manner: Manner
    target: int = 0  # index of the waypoint ahead
    direction: int = 1  # -1 when it goes round the other way
    homing: bool = False  # it wants to be at the dock
    bound_for_dock: bool = False  # the route ends there
    along: float = 0.0  # m along the route
    lane: float = 0.0  # m left of the route that it steers for
    wanted_lane: float = 0.0
    clear_for: float = 0.0  # s since anything was in its lane
    stopped_for: float = 0.0  # s, by something in its lane
    blocked: bool = False
    company_for: float = 0.0  # s that someone has been within the courtesy distance
    turns_back: int = 0


class Patrol:
    """Visits the waypoints in turn. It stops for what its laser sees, and turns back if need be."""

    route: Route

    def __init__(
        self,
        grid: GridMap,
        way_to: Callable[[np.ndarray], NavigationField],
        waypoints: np.ndarray,
        robot: RobotModel,
        driving: Driving,
        random: np.random.Generator,
        log: RobotLog,
        dock: tuple[float, float] | None = None,
    ) -> None:
        """It starts from the dock, or else from the first waypoint."""
        self.random = random
        self._grid, self._way_to = grid, way_to
        self._robot, self._top_speed = robot, robot.max_speed
        self._driving = driving
        self._log = log
        self._lookout = Lookout(
            grid, robot.radius + LANE_MARGIN, max(driving.swerve_distance[1], 2 * robot.max_speed)
        )
        self.set_waypoints(waypoints)
        start = waypoints[0] if dock is None else np.array(dock)
        self._dock_field = way_to(start)
        self.progress = Progress(Manner.draw(driving, random))
        self.progress.target = int(math.dist(start, waypoints[0]) < 2 * ARRIVAL)
        self._set_out(*start)

    @property
    def cruise_speed(self) -> float:
        pace = self.progress.manner.pace
        return (pace if pace < 1.0 else 1.0) * self._top_speed

    @property
    def at_dock(self) -> bool:
        return self.progress.bound_for_dock and self.progress.along > self.route.length - ARRIVAL

    def way_ahead(self) -> np.ndarray:
        """Points along the next metres of its route."""
        return self.route.stretch(self.progress.along, WAY_AHEAD)

    def start(self) -> RobotState:
        """At the start of the route, facing the way to go."""
        return RobotState(*self.route.point(0.0), self.route.heading(0.0))

    def set_waypoints(self, waypoints: np.ndarray) -> None:
        """The present route stands until it ends, or until `head_for` is called."""
        self._fields = [self._way_to(each) for each in waypoints]

    def shuttle(self, here: tuple[float, float], goal: tuple[float, float]) -> None:
        """Go to and fro between two points. If it cannot, this raises and changes nothing."""
        fields = [self._way_to(np.array(end)) for end in (goal, here)]
        for field, start in zip(fields, (here, goal), strict=True):
            field.path(start)
        self._fields, self.progress.target = fields, 0
        self._set_out(*here)

    def set_homing(self, homing: bool, state: RobotState) -> None:
        """Break off to go to the dock, or take the patrol up again."""
        if homing != self.progress.homing:
            self.progress.homing = homing
            self._set_out(state.x, state.y, to_dock=homing)

    def command(self, state: RobotState, scan: Scan, dt: float) -> tuple[float, float]:
        """The speed and turn rate for the next `dt`."""
        progress = self.progress
        progress.along, left = self.route.locate(state.x, state.y, progress.along)
        if progress.along > self.route.length - ARRIVAL:
            if progress.bound_for_dock:
                return 0.0, 0.0
            self._arrive(state)
        elif progress.stopped_for > progress.manner.patience:
            self.turn_back(state)
        outlook = self._lookout.watch(scan)
        if progress.manner.swerves:
            self._choose_lane(outlook, left, dt)
        speed = self._safe_speed(outlook, dt)
        self._note_blockage(state)
        target = self.route.point(progress.along + LOOK_AHEAD, progress.lane)
        return steer_towards(state, target, speed)

    def follow(self, state: RobotState, dt: float) -> None:
        """Keep the route and the waypoints up to date while a controller does the driving."""
        progress, route, last = self.progress, self.route, self.route.length - ARRIVAL
        if math.dist(state[:2], route.ends[1]) < ARRIVAL:
            progress.along = route.length
            if not progress.bound_for_dock:
                self._arrive(state)
            return
        progress.along, off = route.locate_within(state.x, state.y, progress.along, last)
        if off > OFF_ROUTE:
            self._set_out(state.x, state.y, progress.bound_for_dock)
        held_up = abs(state.speed) < CRAWL and abs(state.turn_rate) < TURNING
        if held_up or progress.stopped_for or progress.blocked:
            stopped_for = progress.stopped_for + (dt if held_up else -2 * dt)
            progress.stopped_for = min(max(stopped_for, 0.0), LONGEST_REMEMBERED_STOP)
            self._note_blockage(state)

    def head_for(self, waypoint: int, state: RobotState) -> None:
        """Make for this waypoint now, whichever was next."""
        self.progress.target = waypoint
        self._set_out(state.x, state.y)

    def turn_back(self, state: RobotState) -> None:
        """Give up on the waypoint ahead, and go round the other way."""
        self._log.add("turned_back", xy=state)
        self.progress.direction *= -1
        self.progress.turns_back += 1
        self._go_on(state, to_dock=False)

    def _arrive(self, state: RobotState) -> None:
        self._log.add("waypoint", str(self.progress.target + 1), xy=state)
        self._go_on(state, to_dock=self.progress.homing)

    def _note_blockage(self, state: RobotState) -> None:
        progress = self.progress
        if progress.blocked != (
            progress.stopped_for > (0.0 if progress.blocked else BLOCKED_AFTER)
        ):
            progress.blocked = not progress.blocked
            self._log.add("blocked" if progress.blocked else "unblocked", xy=state)

    def _go_on(self, state: RobotState, to_dock: bool) -> None:
        progress = self.progress
        progress.target = (progress.target + progress.direction) % len(self._fields)
        self._set_out(state.x, state.y, to_dock)

    def _set_out(self, x: float, y: float, to_dock: bool = False) -> None:
        progress = self.progress
        field = self._dock_field if to_dock else self._fields[progress.target]
        try:
            path = field.path((x, y))
        except ValueError:
            # A robot that is badly localised can believe itself to be inside a wall.
            path = field.path(self.route.point(progress.along))
        self.route = Route(path, self._grid)
        progress.bound_for_dock = to_dock
        progress.manner = Manner.draw(self._driving, self.random)
        progress.along = progress.stopped_for = 0.0
        progress.lane = progress.wanted_lane = progress.company_for = 0.0

    def _safe_speed(self, outlook: Outlook, dt: float) -> float:
        progress, manner, robot = self.progress, self.progress.manner, self._robot
        gap = max(outlook.in_lane + robot.laser_offset - robot.radius - manner.stop_gap, 0.0)
        speed = min(gap / max(manner.headway, dt), math.sqrt(robot.max_acceleration * gap))
        if speed < CRAWL:
            progress.stopped_for += dt
            return 0.0
        # Waning, not reset: a swinging leg opens the lane for a moment.
        progress.stopped_for = max(progress.stopped_for - 2 * dt, 0.0)
        if outlook.nearest < manner.courtesy_distance:
            progress.company_for += dt
            if progress.company_for < manner.courtesy_time:
                return 0.0
        elif outlook.nearest > manner.courtesy_distance + 0.3:
            progress.company_for = 0.0
        return min(speed, self.cruise_speed)

    def _choose_lane(self, outlook: Outlook, left: float, dt: float) -> None:
        progress = self.progress
        progress.clear_for += dt
        if outlook.in_lane < progress.manner.swerve_distance:
            progress.clear_for = 0.0
            obstacle = left + outlook.in_lane_left
            away = RIGHT if obstacle > progress.lane else LEFT
            berth = self._robot.radius + SWERVE_BERTH
            progress.wanted_lane = obstacle + away * berth
        elif progress.clear_for > SWERVE_MEMORY and outlook.nearest > 1.0:
            progress.wanted_lane = 0.0
        change = progress.wanted_lane - progress.lane
        most = SWERVE_RATE * max(self.cruise_speed, 1.0) * dt
        lane = progress.lane + min(max(change, -most), most)
        if lane:
            side = LEFT if lane > 0 else RIGHT
            room = self.route.room(side, progress.along - 0.3, progress.along + 2.0)
            extra_width = self._robot.radius + 3 * WALL_MARGIN - SHOULDER
            lane = side * min(abs(lane), max(room - extra_width, 0.0))
        progress.lane = lane


def steer_towards(
    state: RobotState, target: tuple[float, float], speed: float
) -> tuple[float, float]:
    """The speed and turn rate that head for a point, slowing for a sharp turn."""
    x, y = target
    error = math.remainder(math.atan2(y - state.y, x - state.x) - state.yaw, math.tau)
    return speed * max(1.0 - (error / TURN_ON_THE_SPOT) ** 2, 0.0), STEERING_GAIN * error


def planning_field(grid: GridMap, robot: RobotModel, waypoint: ArrayLike) -> NavigationField:
    """The way to a waypoint for a body as wide as the robot's."""
    return NavigationField(grid, tuple(np.ravel(waypoint)), radius=robot.radius + WALL_MARGIN)
