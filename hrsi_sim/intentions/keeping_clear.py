"""Being near the robot without interacting with it."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hrsi_sim.intentions.passing import START_DISTANCES, is_oncoming
from hrsi_sim.intentions.route_frame import (
    ONCOMING,
    ONGOING,
    WALKING_SPEEDS,
    Mark,
    RouteFrame,
    Velocity,
    Viewpoint,
    any_lane,
)

WIDEST_BERTH = 2.5  # m
HEAD_STARTS = (1.5, 3.0)  # m, of someone who walks away
GONE_BEHIND, GONE_AHEAD = 2.0, 6.5  # m


@dataclass(slots=True)
class KeepingClear:
    """The person stands `aside` while the robot goes by, or is `walking_away` ahead of it."""

    VARIANTS: ClassVar[tuple[str, ...]] = ("aside", "aside", "walking_away")

    speed: float  # m/s along the route
    lane: float  # m
    label: str = "none"
    committed: bool = True
    robot_margin: float = 0.05

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        if variant == "walking_away":
            along = robot.along + random.uniform(*HEAD_STARTS)
            return Mark(along, any_lane(robot, along, random, 1.0), ONGOING)
        along = robot.along + random.uniform(START_DISTANCES[0], 6.0)
        lane = side * random.uniform(0.0, WIDEST_BERTH)
        return Mark(along, robot.route.fit(lane, along, along), ONCOMING)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot, route = view.robot, view.robot.route
        if variant == "walking_away":
            ahead = HEAD_STARTS[0] <= view.ahead <= HEAD_STARTS[1] and robot.remaining > 8.0
            in_sight = math.cos(route.heading(view.along + 2.0) - route.heading(robot.along)) > 0.8
            if not (ahead and in_sight and view.heads(ONGOING) and view.on_route):
                return None
            return cls(max(random.uniform(*WALKING_SPEEDS), robot.cruise_speed + 0.3), view.left)
        room = route.room(side, view.along, view.along)
        narrowest = robot.least_berth + 0.1
        if not is_oncoming(view) or room < narrowest or view.along > route.length - 2.0:
            return None
        if side * view.left < 0.0:
            return None
        return cls(0.0, side * max(side * view.left, narrowest))

    def has_met(self, view: Viewpoint) -> bool:
        return self.speed > 0.0 or view.ahead < 1.0

    def act(self, view: Viewpoint) -> Velocity | None:
        walked_off = self.speed > 0 and view.ahead > GONE_AHEAD
        if walked_off or view.ahead < -GONE_BEHIND or view.along > view.robot.route.length:
            return None
        return view.walk(self.speed, self.lane)
