"""Walking across the robot's path."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hrsi_sim.intentions.route_frame import (
    WALKING_SPEEDS,
    Hesitation,
    Mark,
    RouteFrame,
    Velocity,
    Viewpoint,
    sided,
)

ANGLES = (math.radians(55), math.radians(125))  # between the two paths
APPROACHES = (1.5, 5.0)  # m from the start to the robot's path
LEADS = (0.7, 2.9)  # m from the robot's front to the person, as they cross
DEPARTURES = (1.0, 4.0)  # m walked beyond the robot's path
STRAIGHT = 0.25  # rad that the route may bend before the crossing


@dataclass(slots=True)
class Crossing:
    """A straight walk from one side to the other. `pausing` people stop first to look."""

    VARIANTS: ClassVar[tuple[str, ...]] = ("plain", "plain", "plain", "pausing")

    side: int
    velocity: Velocity
    end_left: float  # m
    hesitate_at: float  # m from the robot's path
    hesitation: Hesitation
    committed: bool = True
    robot_margin: float = 0.15

    @property
    def label(self) -> str:
        return sided("crossing", self.side)

    @classmethod
    def mark(cls, robot: RouteFrame, variant: str, side: int, random: np.random.Generator) -> Mark:
        angle, approach = random.uniform(*ANGLES), random.uniform(*APPROACHES)
        crossing = robot.along + robot.radius + random.uniform(*LEADS)
        crossing += robot.cruise_speed * approach / float(np.mean(WALKING_SPEEDS))
        along = crossing - approach * math.cos(angle)
        return Mark(along, side * approach * math.sin(angle), -side * angle)

    @classmethod
    def cast(
        cls, view: Viewpoint, variant: str, side: int, random: np.random.Generator
    ) -> Self | None:
        robot, route = view.robot, view.robot.route
        angle = -side * math.remainder(view.course, math.tau)
        if not ANGLES[0] <= angle <= ANGLES[1]:
            return None
        approach = side * view.left / math.sin(angle)
        crossing = view.along + approach * math.cos(angle)
        speed = random.uniform(*WALKING_SPEEDS)
        lead = crossing - robot.along - robot.radius - robot.cruise_speed * approach / speed
        heading = route.heading(crossing)
        bend = max(
            abs(math.remainder(route.heading(along) - heading, math.tau))
            for along in (robot.along, view.along)
        )
        if not (
            APPROACHES[0] <= approach <= APPROACHES[1]
            and LEADS[0] <= lead <= LEADS[1]
            and bend < STRAIGHT
            and crossing < route.length - 1.0
        ):
            return None
        departure = view.free_run(view.course, approach + DEPARTURES[1]) - approach
        if departure < DEPARTURES[0]:
            return None
        direction = route.heading(view.along) + view.course
        return cls(
            side=side,
            velocity=(speed * math.cos(direction), speed * math.sin(direction)),
            end_left=-side * (departure - 0.2) * math.sin(angle),
            hesitate_at=random.uniform(1.0, 2.0),
            hesitation=(Hesitation.pause if variant == "pausing" else Hesitation.perhaps)(random),
        )

    def has_met(self, view: Viewpoint) -> bool:
        return self.side * view.left < 0.0

    def act(self, view: Viewpoint) -> Velocity | None:
        if self.side * (view.left - self.end_left) < 0.0:
            return None
        pace = self.hesitation.slow(self.side * view.left < self.hesitate_at, view.dt)
        return pace * self.velocity[0], pace * self.velocity[1]
