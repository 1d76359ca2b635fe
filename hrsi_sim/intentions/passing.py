"""Coming the other way, and going by on one side."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hrsi_sim.intentions.route_frame import (
    ONCOMING,
    WALKING_SPEEDS,
    Hesitation,
    Mark,
    RouteFrame,
    Velocity,
    Viewpoint,
    any_lane,
    sided,
)

START_DISTANCES = (4.0, 8.0)  # m
WIDEST_BERTH = 2.0  # m
GONE = 3.5  # m behind the robot


@dataclass(slots=True)
class Passing:
    """`close` passers veer late and brush by; `pausing` ones stop for a while on the way."""

    VARIANTS: ClassVar[tuple[str, ...]] = ("plain", "plain", "close", "pausing")

    side: int
    speed: float  # m/s
    first_lane: float  # m
    berth: float  # m between the two centres when level
    veer_at: float  # m from the robot
    sidestep: float  # m/s
    hesitate_at: float  # m from the robot
    hesitation: Hesitation
    committed: bool = True
    robot_margin: float = 0.05

    @property
    def label(self) -> str:
        return sided("passing", self.side)

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        along = robot.along + random.uniform(*START_DISTANCES)
        return Mark(along, any_lane(robot, along, random, 1.2), ONCOMING)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot = view.robot
        if not (is_oncoming(view) and robot.along > 1.0):
            return None
        speed = random.uniform(*WALKING_SPEEDS)
        meeting = robot.along + view.ahead * robot.cruise_speed / (robot.cruise_speed + speed)
        widest = min(robot.widest_berth(side, meeting - 1.2, meeting + 1.0), WIDEST_BERTH)
        if widest < robot.least_berth:
            return None
        close = variant == "close"
        berth = random.uniform(robot.least_berth, robot.least_berth + 0.12 if close else widest)
        sidestep = random.uniform(0.4, 0.8)
        # The last moment from which the person still gets clear in time.
        shift = max(berth + side * (robot.left - view.left), 0.0)
        latest = robot.least_berth + 0.4 + (speed + robot.cruise_speed) * shift / sidestep
        if latest > view.ahead + 0.5:
            return None
        return cls(
            side=side,
            speed=speed,
            first_lane=view.left,
            berth=berth,
            veer_at=latest + random.uniform(0.0, 0.4 if close else 4.0),
            sidestep=sidestep,
            hesitate_at=random.uniform(1.0, 3.5),
            hesitation=(Hesitation.pause if variant == "pausing" else Hesitation.perhaps)(random),
        )

    def has_met(self, view: Viewpoint) -> bool:
        return view.ahead < 0.0

    def act(self, view: Viewpoint) -> Velocity | None:
        if view.ahead < -GONE or view.along < 0.0:
            return None
        pace = self.hesitation.slow(view.ahead < self.hesitate_at, view.dt)
        if view.ahead > self.veer_at:
            lane = self.first_lane
        else:
            lane = view.robot.left + self.side * self.berth
        return view.walk(-pace * self.speed, lane, pace * self.sidestep)


def is_oncoming(view: Viewpoint) -> bool:
    in_reach = START_DISTANCES[0] <= view.ahead <= START_DISTANCES[1]
    return in_reach and view.heads(ONCOMING) and view.on_route
