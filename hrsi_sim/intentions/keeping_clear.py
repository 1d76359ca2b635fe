"""Being near the robot without having anything to do with it."""

import cmath
import math

import numpy as np

from hrsi_sim.intentions.intention import (
    Intention,
    Start,
    any_side,
    any_speed,
    in_lane,
    through,
    turned,
)
from hrsi_sim.intentions.meetings import foresee
from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot

CLEAR = 0.55  # m from the robot's side to their centre, at the least
GONE_BEHIND = 2.0  # m
LONGEST_WALK = 12.0  # s


class KeepingClear(Intention):
    """The person stands `aside` while the robot goes by, or is `milling` about there.

    Others are `walking_away` ahead of it, stay `distant`, or are `turning_off` well before they
    would have met it.
    """

    VARIANTS = ("aside", "aside", "aside", "milling", "walking_away", "distant", "turning_off")

    label = "none"
    spot = 0j  # where they wait, or the direction in which they turn off
    turns_at = 0.0  # m from the robot
    least = math.inf  # m that the two have been apart

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start | None:
        speed, side = any_speed(random), any_side(random)
        if variant == "turning_off":
            return in_lane(robot, -speed, random.normal(0, 1.0), seconds + 1.0, random)
        if variant == "distant":
            point = robot.on_way(robot.cruise_speed * seconds)
            point += cmath.rect(robot.reach * random.uniform(1.2, 2.5), random.uniform(0, math.tau))
            return through(point, turned(1, random.uniform(0, 360)), speed, seconds, random)
        if variant == "walking_away":
            speed = max(speed, robot.cruise_speed + random.uniform(0.0, 0.4))
            ahead, left = robot.radius + random.uniform(0.6, 3.5), random.normal(0, 0.5)
        else:
            ahead = 2.0 + max(robot.cruise_speed, 0.4) * seconds * random.uniform(0.5, 1.0)
            left = side * (robot.radius + CLEAR + (robot.reach - 0.5) * random.random() ** 2)
        steps = np.arange(0, 12, 0.25) * (1 if variant == "walking_away" else any_side(random))
        return (
            Start(robot.route.lane(robot.along + ahead + steps, left), speed)
            if speed < 2.2
            else None
        )

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        ahead, at = person.ahead, robot.along + person.ahead
        if variant == "distant":
            in_sight = (
                abs(person.left) <= robot.route.room(1 if person.left > 0 else -1, at, at) + 0.5
            )
            return in_sight and foresee(person, robot).distance > 1.1 * robot.reach
        course = person.alignment(robot)
        if variant == "walking_away":
            quicker = person.speed >= robot.cruise_speed and foresee(person, robot).seconds == 0
            return 0.8 < ahead < 4.0 and course > 0.7 and quicker
        side = 1 if person.left > 0 else -1
        room = robot.route.room(side, at - 0.3, at + 0.3)
        if variant == "turning_off":
            return course < -0.7 and ahead > robot.reach + 2.5 and abs(person.left) <= room + 0.1
        clear = robot.radius + CLEAR
        early = ahead > (2.0 if abs(person.left) >= clear else robot.reach + 1.5)
        return (
            early and room >= max(clear, abs(person.left) - 0.1) and ahead < robot.remaining - 1.5
        )

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        side = 1 if person.left > 0 else -1
        self.spot = robot.on_way(person.ahead, side * max(abs(person.left), robot.radius + CLEAR))
        if self.variant == "turning_off":
            self.turns_at = robot.reach * random.uniform(1.3, 1.7) + robot.cruise_speed
            self.spot, self.committed = (
                turned(robot.direction(person.ahead), side * random.uniform(0, 80)),
                False,
            )

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        distance = abs(person.position - robot.position)
        self.least = min(self.least, distance)
        if self.variant in ("aside", "milling"):
            if person.ahead < -GONE_BEHIND:
                return None
            roam = 0.0
            if self.variant == "milling":
                roam = 0.5 * math.sin(0.7 * person.time) + 0.3 * math.sin(1.7 * person.time)
            return person.walk_to(self.spot + roam * robot.direction(person.ahead))
        if person.time > LONGEST_WALK or person.has_arrived or distance > self.least + robot.reach:
            return None
        self.committed = self.committed or distance < self.turns_at
        turns = self.variant == "turning_off" and self.committed
        return person.speed * self.spot if turns else person.walk_on()

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        if self.variant in ("aside", "milling"):
            return person.ahead < 1.0
        return self.committed and abs(person.position - robot.position) > self.least + 0.2
