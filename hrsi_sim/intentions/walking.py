"""People who mean to go on their way: past the robot, across its path, or the same way as it."""

import math
from typing import ClassVar

import numpy as np

from hrsi_sim.bodies.route import LEFT, RIGHT
from hrsi_sim.intentions.intention import (
    SPEED,
    SPEEDS,
    Intention,
    Start,
    any_side,
    any_speed,
    in_lane,
    through,
    turned,
)
from hrsi_sim.intentions.meetings import CLOSE_BEHIND, SLANTING, foresee, sided
from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot

LEAST_NOTICE = 1.0  # s before the meeting, at which it can still be planned
IN_LINE_SHARE, IN_LINE_SPREAD = 0.5, 0.3  # of newcomers who would all but hit the robot; m
PARTED = 2.0  # m beyond their berth, at which they think of the robot no more
CROSSING_ANGLES = (48.0, 132.0)  # degrees
SHALLOWEST_CROSSING = math.cos(math.radians(35))
UNSTEADY_SHARE = 0.25
DAWDLING, CLEAR_OF_LANE = 0.5, 0.3  # m/s, and m beside the robot's body
SLOWEST_STROLL = 0.1  # m/s


class GoingOn(Intention):
    """They walk their own way at their own speed, and avoid the robot as they see fit.

    A `close` walker leaves that to the last moment. A `pausing` one stops for a while, out of the
    robot's way. Any of them may slow down for a moment.
    """

    KIND: ClassVar[str]

    side = 0
    unsteadiness = 0.0  # share by which their pace comes and goes
    falter_at = 0.0  # m from the robot
    falter_for = 0.0  # s
    falter_pace = 1.0  # share of their speed
    faltered_since = math.inf  # s

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        meeting = foresee(person, robot)
        if meeting.kind != cls.KIND or meeting.seconds < LEAST_NOTICE:
            return False
        at = robot.along + robot.cruise_speed * meeting.seconds
        room = max(robot.route.room(side, at - 0.8, at + 0.8) for side in (LEFT, RIGHT))
        return cls.KIND == "crossing" or room > robot.radius + person.radius

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        self.side = foresee(person, robot).side or 1
        self.label = sided(self.KIND, self.side)
        self.unsteadiness = random.uniform(0, 0.45) * (random.random() < UNSTEADY_SHARE)
        self.falter_at = random.uniform(1.0, 3.5) + robot.reach - 3.0
        if self.variant == "pausing":
            self.falter_for, self.falter_pace = random.uniform(0.8, 3.0), 0.0
        elif random.random() < 0.2:
            self.falter_for, self.falter_pace = random.uniform(0.5, 1.5), random.uniform(0.4, 0.8)

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        distance = abs(person.position - robot.position)
        parting = (
            (person.position - robot.position) / (person.velocity - robot.velocity + 1e-9)
        ).real > 0
        gone = self.is_past(person) and parting and distance > person.berth(robot) + PARTED
        missed = not self.met and self.is_past(person) and not self.is_as_foreseen(person, robot)
        if person.has_arrived or gone or missed:
            return None
        # To stop in the robot's way would be to block it.
        aside = abs(person.left) > robot.radius + 0.45 or person.ahead < 0
        if distance < self.falter_at and aside:
            self.faltered_since = min(self.faltered_since, person.time)
        faltering = aside and 0 <= person.time - self.faltered_since < self.falter_for
        pace = 1 + self.unsteadiness * math.sin(0.6 * person.time + person.habits.phase)
        pace = self.falter_pace if faltering else pace if aside else max(pace, 0.85)
        wanted = person.walk_on(pace * self.own_pace(person, robot))
        return person.avoid(wanted, robot, 0.65 if self.variant == "close" else 1.0)

    def own_pace(self, person: Person, robot: SeenRobot) -> float:
        """The share of their speed at which they would walk now, with no robot about."""
        return 1.0

    def is_past(self, person: Person) -> bool:
        return (person.ahead > 0) == (self.KIND == "human_overtaking")

    def is_as_foreseen(self, person: Person, robot: SeenRobot) -> bool:
        """A delay can move the meeting to where the two routes run otherwise."""
        alignment = person.alignment(robot)
        return (-alignment if self.KIND == "passing" else alignment) > SLANTING

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        """Only now is the side certain, as either may have changed their mind."""
        near = abs(person.position - robot.position) <= robot.reach
        if not (near and self.is_past(person) and self.is_as_foreseen(person, robot)):
            return False
        if self.KIND != "crossing":
            self.label = sided(self.KIND, person.left - robot.left)
        return True


def _any_lane(robot: SeenRobot, random: np.random.Generator, in_line: float) -> float:
    if random.random() < in_line:
        return random.normal(0, IN_LINE_SPREAD)
    return any_side(random) * (0.4 + (robot.reach - 0.6) * random.random() ** 1.5)


class Passing(GoingOn):
    KIND, VARIANTS = "passing", ("plain", "plain", "plain", "close", "close", "pausing")

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start:
        lane = _any_lane(robot, random, {"close": 1.0, "pausing": 0.1}.get(variant, IN_LINE_SHARE))
        return in_lane(robot, -any_speed(random), lane, seconds, random)


class Crossing(GoingOn):
    """Whether they go ahead of the robot or behind it is up to them, when it comes to it."""

    KIND, VARIANTS = "crossing", ("plain", "plain", "plain", "plain", "close", "pausing")

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start:
        speed, angle = any_speed(random), any_side(random) * random.uniform(*CROSSING_ANGLES)
        # A lead of so many metres brings the two no closer than the robot's reach.
        widest = robot.reach * math.hypot(1, robot.cruise_speed / speed)
        lead = widest * (
            random.normal(0.03, 0.2) if random.random() < 0.6 else random.uniform(-0.7, 1)
        )
        ahead = max(robot.cruise_speed * seconds + lead, 0.3)
        return through(
            robot.on_way(ahead), turned(robot.direction(ahead), angle), speed, seconds, random
        )

    def is_past(self, person: Person) -> bool:
        return self.side * person.left < 0

    def is_as_foreseen(self, person: Person, robot: SeenRobot) -> bool:
        close = person.ahead > -CLOSE_BEHIND * robot.reach
        return close and abs(person.alignment(robot)) < SHALLOWEST_CROSSING


class Overtaking(GoingOn):
    """The person comes from behind. One who is `cutting_in` then takes the robot's lane."""

    KIND, VARIANTS = "human_overtaking", ("plain", "plain", "cutting_in")

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start | None:
        speed = max(any_speed(random), robot.cruise_speed + random.uniform(0.2, 0.7))
        lane = _any_lane(robot, random, 1.0 if variant == "cutting_in" else 0.1)
        return in_lane(robot, speed, lane, seconds, random) if speed < SPEEDS[1] + 0.3 else None


class BeingOvertaken(GoingOn):
    """The person goes the robot's way, and their own pace is slower than it drives.

    One who is `setting_off` stands beside its way at first, and a `slowing` one keeps its pace.
    """

    KIND, VARIANTS = "robot_overtaking", ("plain", "plain", "plain", "setting_off", "slowing")

    changes_at = 0.0  # s at which they take up their own pace

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        """Someone who dawdles in the robot's lane would be blocking it."""
        if not super().fits(person, robot, variant):
            return False
        stroll = np.linspace(0, person.speed * foresee(person, robot).seconds, 6)
        lefts = [robot.locate(at, person.ahead)[1] for at in person.way.lane(person.along + stroll)]
        brisk = variant == "plain" and person.speed > DAWDLING
        return brisk or min(map(abs, lefts)) > robot.radius + CLEAR_OF_LANE

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        super().begin(person, robot, random)
        if self.variant == "setting_off":
            self.changes_at = max(person.ahead / robot.cruise_speed - random.uniform(1.5, 4.0), 0)
        elif self.variant == "slowing":
            self.changes_at = random.uniform(2.0, 6.0)
        self.committed = not self.changes_at

    def own_pace(self, person: Person, robot: SeenRobot) -> float:
        self.committed = person.time >= self.changes_at
        if self.committed:
            return 1.0
        return (self.variant == "slowing") * min(robot.cruise_speed, SPEED + 0.3) / person.speed

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start:
        slower = max(robot.cruise_speed * random.uniform(0.2, 0.85), SLOWEST_STROLL)
        speed = min(any_speed(random), slower)
        seconds = max(seconds, random.uniform(0.6, 2.0) / max(robot.cruise_speed - speed, 0.1))
        return in_lane(robot, speed, _any_lane(robot, random, 0.2), seconds, random)
