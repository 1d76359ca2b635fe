"""Going the robot's way, faster or slower than it."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hrsi_sim.intentions.route_frame import (
    ONGOING,
    WALKING_SPEEDS,
    Hesitation,
    Mark,
    RouteFrame,
    Velocity,
    Viewpoint,
    any_lane,
    sided,
)

WIDEST_BERTH = 1.6  # m
HEAD_STARTS = (1.0, 3.5)  # m between the two at first
SLOWEST_STROLL = 0.1  # m/s
LONGEST_CHASE = 20.0  # s


@dataclass(slots=True)
class Overtaking:
    """The person comes from behind. `cutting_in` people return to the robot's lane after."""

    VARIANTS: ClassVar[tuple[str, ...]] = ("plain", "cutting_in")

    side: int
    speed: float  # m/s
    berth: float  # m
    cut_in_at: float  # m ahead of the robot
    hesitation: Hesitation
    committed: bool = True
    robot_margin: float = 0.05

    @property
    def label(self) -> str:
        return sided("human_overtaking", self.side)

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        along = robot.along - random.uniform(*HEAD_STARTS)
        return Mark(along, any_lane(robot, along, random, 0.6) + 0.5 * side, ONGOING)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot = view.robot
        behind = HEAD_STARTS[0] <= -view.ahead <= HEAD_STARTS[1]
        if not (behind and view.heads(ONGOING) and view.on_route and robot.remaining > 7.0):
            return None
        speed = max(random.uniform(*WALKING_SPEEDS), robot.cruise_speed + 0.35)
        level = robot.along - view.ahead * robot.cruise_speed / (speed - robot.cruise_speed)
        widest = min(robot.widest_berth(side, level - 1.0, level + 1.5), WIDEST_BERTH)
        if widest < robot.least_berth or level > robot.route.length - 5.0:
            return None
        return cls(
            side=side,
            speed=speed,
            berth=random.uniform(robot.least_berth, widest),
            cut_in_at=random.uniform(1.0, 2.5) if variant == "cutting_in" else math.inf,
            hesitation=Hesitation.perhaps(random),
        )

    def has_met(self, view: Viewpoint) -> bool:
        return view.ahead > 0.0

    def act(self, view: Viewpoint) -> Velocity | None:
        if view.ahead > 6.0 or view.along > view.robot.route.length:
            return None
        lane = view.robot.left + self.side * self.berth * (view.ahead < self.cut_in_at)
        pace = self.hesitation.slow(view.ahead > -1.0, view.dt)
        return view.walk(pace * self.speed, lane, sidestep=0.7)


@dataclass(slots=True)
class BeingOvertaken:
    """The person strolls along one side, more slowly than the robot drives."""

    VARIANTS: ClassVar[tuple[str, ...]] = ("plain",)

    side: int
    speed: float  # m/s
    lane: float  # m
    committed: bool = True
    robot_margin: float = 0.05

    @property
    def label(self) -> str:
        return sided("robot_overtaking", self.side)

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        along = robot.along + random.uniform(*HEAD_STARTS)
        lane = side * random.uniform(0.4, WIDEST_BERTH)
        return Mark(along, robot.route.fit(lane, along, along), ONGOING)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot = view.robot
        ahead = HEAD_STARTS[0] <= view.ahead <= HEAD_STARTS[1]
        fastest = min(0.65 * robot.cruise_speed, robot.cruise_speed - view.ahead / LONGEST_CHASE)
        if not (ahead and view.heads(ONGOING) and view.on_route and fastest > SLOWEST_STROLL):
            return None
        speed = random.uniform(SLOWEST_STROLL, fastest)
        level = view.along + speed * view.ahead / (robot.cruise_speed - speed)
        widest = min(robot.route.room(side, view.along, level + 0.8), WIDEST_BERTH)
        narrowest = robot.least_berth + 0.05
        if widest < narrowest or level > robot.route.length - 3.0 or side * view.left < 0.0:
            return None
        lane = side * min(max(side * view.left + random.uniform(-0.2, 0.2), narrowest), widest)
        return cls(side, speed, lane)

    def has_met(self, view: Viewpoint) -> bool:
        return view.ahead < 0.0

    def act(self, view: Viewpoint) -> Velocity | None:
        if view.ahead < -2.0 or view.robot.remaining < 0.5:
            return None
        return view.walk(self.speed, self.lane, sidestep=0.25)
