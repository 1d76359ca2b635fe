"""What every behaviour works with: the way that the robot is going, and one person's view of it."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np

from crowd import GridMap
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.bodies.route import LEFT, Route, free_run

Velocity = tuple[float, float]  # m/s in the world frame

WALKING_SPEEDS = (0.6, 1.7)  # m/s
SIDESTEP_GAIN = 1.6  # 1/s
BODY_ROOM = 0.3  # m from a person's centre to the robot's side, at the least
ONCOMING, ONGOING = math.pi, 0.0  # courses


class RouteFrame(NamedTuple):
    """The robot on its route."""

    grid: GridMap
    route: Route
    along: float  # m
    left: float  # m
    course: float  # rad, of its heading from the route's
    cruise_speed: float  # m/s
    radius: float  # m

    def with_robot(self, robot: RobotState) -> "RouteFrame":
        """The same route, with the robot where it is now."""
        along, left = self.route.locate(robot.x, robot.y, self.along)
        course = robot.yaw - self.route.heading(along)
        return RouteFrame(
            self.grid, self.route, along, left, course, self.cruise_speed, self.radius
        )

    @property
    def under_way(self) -> bool:
        """False while it turns at a waypoint, when nobody can tell which way it will go."""
        return math.cos(self.course) > 0.9

    @property
    def remaining(self) -> float:
        return self.route.length - self.along

    @property
    def least_berth(self) -> float:
        """The closest that a person's centre can pass the robot's."""
        return self.radius + BODY_ROOM

    def widest_berth(self, side: int, start: float, end: float) -> float:
        return self.route.room(side, start, end) - side * self.left


class Mark(NamedTuple):
    """A place in the frame of the route, and a direction of travel."""

    along: float  # m
    left: float  # m
    course: float  # rad from the route's heading


class Viewpoint(NamedTuple):
    """One person's situation."""

    robot: RouteFrame
    along: float  # m
    left: float  # m
    course: float  # rad from the route's heading
    dt: float = 0.0  # s until the next decision

    @property
    def ahead(self) -> float:
        """How far the person is ahead of the robot; negative behind it."""
        return self.along - self.robot.along

    @property
    def on_route(self) -> bool:
        """Whether the person is in the robot's corridor, not beyond a wall from it."""
        route = self.robot.route
        within = abs(self.left - route.fit(self.left, self.along, self.along)) < 0.1
        return within and 0 <= self.along <= route.length

    def heads(self, course: float) -> bool:
        return math.cos(self.course - course) > 0.7

    def walk(self, forward: float, lane: float, sidestep: float = 0.5) -> Velocity:
        """Go along the route at a signed speed, drifting to `lane` at up to `sidestep` m/s."""
        route = self.robot.route
        lane = route.fit(lane, self.along, self.along + forward)
        sideways = min(max(SIDESTEP_GAIN * (lane - self.left), -sidestep), sidestep)
        heading = route.heading(self.along + 0.2 * forward)
        cos, sin = math.cos(heading), math.sin(heading)
        return forward * cos - sideways * sin, forward * sin + sideways * cos

    def free_run(self, course: float, limit: float) -> float:
        """How far the person can walk straight on a course."""
        route = self.robot.route
        heading = route.heading(self.along) + course
        start = np.array([route.point(self.along, self.left)])
        direction = np.array([[math.cos(heading), math.sin(heading)]])
        return float(free_run(self.robot.grid, start, direction, limit)[0])


class Conduct(Protocol):
    """An intention towards the robot, and the way in which one person acts on it."""

    VARIANTS: ClassVar[tuple[str, ...]]

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        """Propose where a newcomer could start."""

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        """Draw the details, or give None if the person's situation does not allow it."""

    @property
    def label(self) -> str: ...

    @property
    def committed(self) -> bool:
        """Whether the intention has begun."""

    @property
    def robot_margin(self) -> float:
        """The gap in metres that the person wants from the robot."""

    def has_met(self, view: Viewpoint) -> bool:
        """Whether the meeting that the person had in mind is taking place, or has."""

    def act(self, view: Viewpoint) -> Velocity | None:
        """The velocity that the person wants now, or None when it is over."""


@dataclass(slots=True)
class Hesitation:
    """One spell of going slower, or of standing still."""

    duration: float = 0.0  # s that is left of it
    pace: float = 1.0  # share of the usual speed

    def slow(self, due: bool, dt: float) -> float:
        """The share of their usual speed at which the person goes now."""
        if not due or self.duration <= 0:
            return 1.0
        self.duration -= dt
        return self.pace

    @classmethod
    def pause(cls, random: np.random.Generator) -> Self:
        return cls(random.uniform(0.8, 3.0), 0.0)

    @classmethod
    def perhaps(cls, random: np.random.Generator) -> Self:
        if random.random() < 0.3:
            return cls(random.uniform(0.5, 1.5), random.uniform(0.3, 0.7))
        return cls()


def sided(kind: str, side: int) -> str:
    return f"{kind}_left" if side == LEFT else f"{kind}_right"


def any_lane(robot: RouteFrame, along: float, random: np.random.Generator, widest: float) -> float:
    """A random offset at which someone could be walking."""
    return robot.route.fit(random.uniform(-widest, widest), along, along)
