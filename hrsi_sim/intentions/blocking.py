"""Getting into the robot's way, or staying in it."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, SPACING
from hrsi_sim.intentions.passing import START_DISTANCES, is_oncoming
from hrsi_sim.intentions.route_frame import (
    ONCOMING,
    WALKING_SPEEDS,
    Mark,
    RouteFrame,
    Velocity,
    Viewpoint,
    any_lane,
)

WIDEST_DOORWAY = 1.5  # m
BRAKING_GAIN = 1.5  # 1/s
BACKING_SPEED = 0.7  # m/s
SHORTEST_BLOCK = 1.5  # s
GONE_BEHIND, GONE_AHEAD = 2.5, 6.5  # m


@dataclass(slots=True)
class Blocking:
    """Approach, hold the robot up for a while, then leave.

    A `head_on` blocker walks straight at the robot. A `late` one seems to pass, then steps in.
    A `mirror` one follows its moves from side to side. A `doorway` one stands where it cannot
    get by, and a `standing` one stands in its lane in the open.
    """

    VARIANTS: ClassVar[tuple[str, ...]] = ("head_on", "late", "mirror", "doorway", "standing")

    speed: float  # m/s
    lane: float  # m
    aim: float  # m to the left of the robot's centre; nobody stands exactly on it
    step_in_at: float  # m from the robot
    post: float | None  # m along the route, for those who wait for the robot to come
    stand_off: float  # m from the robot at which the block begins
    hold: float  # s
    reaction_time: float | None  # s, for those who mirror the robot
    backs_away: bool
    gives_way_at: float  # m from the robot; 0 for those who stand their ground
    leaves_ahead: bool
    committed: bool
    held: float = 0.0  # s
    leaving_side: int = 0
    label: str = "blocking"
    robot_margin: float = 0.0

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        along = robot.along + random.uniform(*START_DISTANCES)
        if variant == "doorway" and (doorway := _doorway_ahead(robot)) is not None:
            return Mark(doorway, 0.0, ONCOMING)
        if variant == "late":
            berth = robot.least_berth + random.uniform(0.0, 0.6)
            return Mark(along, robot.route.fit(side * berth, along, along), ONCOMING)
        widest = 0.15 if variant == "standing" else 1.5
        return Mark(along, any_lane(robot, along, random, widest), ONCOMING)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot = view.robot
        if not is_oncoming(view):
            return None
        lane, step_in_at, post = view.left, math.inf, None
        if variant == "late":
            widest = robot.widest_berth(side, robot.along + 2.5, robot.along + 4.0)
            if widest < robot.least_berth:
                return None
            lane = robot.left + side * random.uniform(robot.least_berth, min(widest, 1.2))
            step_in_at = robot.radius + random.uniform(1.5, 2.6)
        elif variant == "standing":
            post = view.along
        elif variant == "doorway":
            post = _doorway_ahead(robot)
            if post is None or not -SPACING <= view.along - post <= 2.5:
                return None
        tactic = random.choice(["stand", "back away", "give way"], p=[0.3, 0.35, 0.35])
        waits = post is not None or (tactic == "give way" and variant != "late")
        backs_away = tactic == "back away" and post is None
        stand_offs = (1.3, 1.9) if waits else (0.8, 1.5) if backs_away else (0.5, 1.4)
        return cls(
            speed=random.uniform(*WALKING_SPEEDS),
            lane=lane,
            aim=random.uniform(-0.15, 0.15),
            step_in_at=step_in_at,
            post=post,
            stand_off=robot.radius + random.uniform(*stand_offs),
            hold=random.uniform(2.0, 9.0),
            reaction_time=random.uniform(0.2, 0.6) if variant == "mirror" else None,
            backs_away=backs_away,
            gives_way_at=(robot.radius + random.uniform(0.6, 1.0)) * (tactic != "stand"),
            leaves_ahead=random.random() < 0.25,
            committed=variant != "late",
        )

    def has_met(self, view: Viewpoint) -> bool:
        return self.held > 0.0

    def act(self, view: Viewpoint) -> Velocity | None:
        if view.ahead < -GONE_BEHIND or not 0.0 <= view.along <= view.robot.route.length:
            return None
        if self.leaving_side:
            return self._leave(view)
        if view.ahead > self.step_in_at and not self.committed:
            return view.walk(-self.speed, self.lane)
        self.committed = True
        self._take_aim(view)
        in_place = view.ahead < self.stand_off + 0.3 and abs(view.left - self.lane) < 0.25
        if self.held or in_place:
            self.held += view.dt
        pressed = view.ahead < self.gives_way_at and not self.backs_away
        if self.held > (SHORTEST_BLOCK if pressed else self.hold) or view.ahead < 0.0:
            self._choose_exit(view)
        return view.walk(self._forward_speed(view), self.lane, sidestep=0.9)

    def _take_aim(self, view: Viewpoint) -> None:
        robot = view.robot
        if self.reaction_time is not None:
            headed_for = robot.left + math.sin(robot.course) * min(view.ahead, 1.5) + self.aim
            self.lane += (headed_for - self.lane) * min(view.dt / self.reaction_time, 1.0)
        elif self.post is not None:
            self.lane = self.aim
        elif not self.held:
            self.lane = robot.left + self.aim

    def _forward_speed(self, view: Viewpoint) -> float:
        wanted = view.robot.along + self.stand_off if self.post is None else self.post
        fastest_back = BACKING_SPEED if self.backs_away else 0.0
        return min(max(BRAKING_GAIN * (wanted - view.along), -self.speed), fastest_back)

    def _choose_exit(self, view: Viewpoint) -> None:
        robot = view.robot
        berths = {
            side: robot.widest_berth(side, robot.along - 0.5, view.along) for side in (LEFT, RIGHT)
        }
        nearer = LEFT if view.left > robot.left else RIGHT
        self.leaving_side = nearer if berths[nearer] >= robot.least_berth else -nearer
        if berths[self.leaving_side] < robot.least_berth:
            self.leaves_ahead = True
        self.leaves_ahead &= view.ahead > 0.0

    def _leave(self, view: Viewpoint) -> Velocity | None:
        if view.ahead > GONE_AHEAD:
            return None
        berth = view.robot.least_berth + 0.2
        lane = view.robot.left + self.leaving_side * berth
        if self.leaves_ahead:
            return view.walk(self.speed, lane)
        clear = min(abs(view.left - view.robot.left) / berth, 1.0)
        return view.walk(-self.speed * clear**2, lane, sidestep=0.8)


def _doorway_ahead(robot: RouteFrame) -> float | None:
    """The narrowest place at starting distance, if it is as narrow as a door."""

    def width(along: float) -> float:
        return sum(robot.route.room(side, along, along) + SHOULDER for side in (LEFT, RIGHT))

    nearest, furthest = START_DISTANCES[0] + SPACING, min(6.0, robot.remaining - 1.0)
    stations = (robot.along + np.arange(nearest, furthest, SPACING)).tolist()
    narrowest = min(stations, key=width, default=None)
    return narrowest if narrowest is not None and width(narrowest) <= WIDEST_DOORWAY else None
