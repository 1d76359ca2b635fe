"""People who take an interest in the robot itself. No recording of real people has checked them."""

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
from hrsi_sim.intentions.person import HURRY, Person
from hrsi_sim.intentions.seen_robot import SeenRobot

OUT_OF_THE_WAY = 0.4  # m from the robot's side to their centre, so as not to block it
FASTEST_ROBOT = 1.3  # m/s; nobody tries to keep company with a quicker one
LONGEST_CHASE = 14.0  # s
IN_PLACE = 0.6  # m from the spot that they want
FALLING_BACK = 0.3, 0.22  # m/s at which a follower lets the robot go by, and more for each m ahead
SHUFFLE = 0.3  # m/s of someone who is standing, and edges along


class _Interested(Intention):
    """They leave their errand for the robot, and stay for some time wherever it turns."""

    NEEDS_ROUTE = False

    side = 1
    decides_at = 0.0  # m from the robot
    decided = math.inf  # s
    spot = 0j  # m ahead of the robot and to its left
    stays = 0.0  # s
    stayed = 0.0  # s
    clock = 0.0  # s, at the last step

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start:
        """On their way past the robot, across its path, or catching up with it."""
        speed, side, way = any_speed(random), any_side(random), random.random()
        if way < 0.3:
            ahead = robot.cruise_speed * seconds + random.uniform(-1.0, 2.5)
            course = turned(robot.direction(ahead), side * random.uniform(50, 130))
            return through(robot.on_way(ahead), course, speed, seconds, random)
        left = side * (robot.radius + random.uniform(0.3, 2.4))
        if way < 0.7:
            return in_lane(robot, -speed, left, seconds, random)
        return in_lane(robot, max(speed, robot.cruise_speed + 0.5), left, seconds, random)

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        at = robot.along + person.ahead
        room = robot.route.room(1 if person.left > 0 else -1, at, at)
        return abs(person.left) <= room + 0.5  # or a wall hides the robot

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        self.committed, self.decides_at = False, robot.reach + random.uniform(0.0, 2.0)

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        elapsed, self.clock = person.time - self.clock, person.time
        if not self.committed:
            if abs(person.position - robot.position) > self.decides_at:
                too_long = person.has_arrived or person.time > LONGEST_CHASE
                return None if too_long else person.walk_on()
            self.committed, self.decided = True, person.time
            self.side = _roomy_side(person, robot)
        self.stayed += elapsed * bool(self.stayed or self.is_there(person, robot))
        if self.stayed > self.stays or person.time > self.decided + LONGEST_CHASE + self.stayed:
            return None
        return self.attend(person, robot)

    def is_there(self, person: Person, robot: SeenRobot) -> bool:
        return abs(self.place(robot) - person.position) < IN_PLACE

    def place(self, robot: SeenRobot) -> complex:
        at, left = robot.along + self.spot.real, robot.left + self.side * self.spot.imag
        return robot.on_way(self.spot.real, robot.route.fit(left, at, at + 1.0))

    def attend(self, person: Person, robot: SeenRobot) -> complex | None:
        """Make for their place by the robot, which moves with it."""
        wanted = person.noticed + person.walk_to(self.place(robot), HURRY)
        most = max(HURRY * person.speed, robot.cruise_speed + 0.2)
        return person.avoid(wanted * min(most / (abs(wanted) + 1e-9), 1.0), robot, 0.6)


class Approaching(_Interested):
    """They come up to the robot's side, within arm's reach, and stand there to talk to it."""

    label = "approaching"

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        return _can_keep_up(person, robot) and super().fits(person, robot, variant)

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        super().begin(person, robot, random)
        ahead = random.uniform(0.1, 0.5) + 0.6 * robot.cruise_speed
        self.spot = complex(ahead, robot.radius + OUT_OF_THE_WAY + random.uniform(0.0, 0.25))
        self.stays = random.uniform(3.0, 9.0)

    def attend(self, person: Person, robot: SeenRobot) -> complex | None:
        wanted = super().attend(person, robot)
        if not (self.stayed and wanted):
            return wanted
        # They take a step or two with it while they talk, and then let it go.
        most = min(SHUFFLE, 0.5 * robot.cruise_speed) * (person.ahead > -1.0)
        return wanted * min(most / abs(wanted), 1.0)

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        return self.stayed > 1.5


class Following(_Interested):
    """They fall in `behind` the robot or `beside` it, and keep its pace."""

    VARIANTS = ("behind", "beside")

    label = "following"

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        return _can_keep_up(person, robot) and super().fits(person, robot, variant)

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        super().begin(person, robot, random)
        if self.variant == "behind":
            self.spot = complex(-robot.radius - random.uniform(0.6, 1.8), random.normal(0.5, 0.4))
        else:
            left = robot.radius + OUT_OF_THE_WAY + random.uniform(0.0, 0.6)
            self.spot = complex(random.uniform(-0.5, 0.2), left)
        self.stays = random.uniform(6.0, 22.0)

    def place(self, robot: SeenRobot) -> complex:
        narrow = robot.route.room(self.side, robot.along, robot.along + 1.5) < self.spot.imag - 0.2
        if narrow and self.variant == "beside":  # they drop back at a door
            return robot.on_way(-robot.radius - 0.7)
        return super().place(robot)

    def attend(self, person: Person, robot: SeenRobot) -> complex | None:
        if self.stayed or person.ahead < self.spot.real + IN_PLACE:
            return super().attend(person, robot)
        # Nobody rushes past a robot in order to follow it: they let it come by, and turn with it.
        clear = robot.radius + OUT_OF_THE_WAY if person.ahead > -robot.radius else 0.0
        at, left = robot.along + person.ahead, robot.left + self.side * max(self.spot.imag, clear)
        aside = robot.on_way(person.ahead, robot.route.fit(left, at, at + 1.0))
        pace = abs(person.noticed) - FALLING_BACK[0] - FALLING_BACK[1] * max(person.ahead, 0.0)
        wanted = pace * robot.direction(person.ahead) + person.walk_to(aside, 0.7)
        return person.avoid(wanted, robot, 0.6)

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        return self.stayed > 4.0


class Watching(_Interested):
    """They stop to look, clear of the robot's way, and stay on after it has gone by.

    One who is `gathering` first joins the ring round it.
    """

    VARIANTS = ("stopping", "gathering")
    ATTRACTION = 2.0

    label = "watching"
    post = 0j  # where they stand

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        at, side = robot.along + person.ahead, 1 if person.left > 0 else -1
        has_room = robot.route.room(side, at - 1.0, at + 1.0) > robot.radius + 2 * OUT_OF_THE_WAY
        dares = variant == "stopping" or robot.cruise_speed < FASTEST_ROBOT
        is_coming = person.ahead > 2.0  # nobody stops for a robot that has gone by
        return is_coming and has_room and dares and super().fits(person, robot, variant)

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        super().begin(person, robot, random)
        self.decides_at = robot.reach + random.uniform(-0.3, 1.0)
        self.spot = complex(robot.radius + random.uniform(1.1, 2.2), 0)  # the ring's radius
        self.stays = random.uniform(7.0, 25.0)

    def is_there(self, person: Person, robot: SeenRobot) -> bool:
        return abs(self.post - person.position) < IN_PLACE

    def attend(self, person: Person, robot: SeenRobot) -> complex | None:
        offset = person.position - robot.position
        if self.met and abs(offset) > 2 * robot.reach:
            return None
        if not self.post:
            self.post = person.position + 0.7 * person.stride
            if self.variant == "gathering":
                ring = cmath.rect(self.spot.real, cmath.phase(offset))
                self.post = robot.position + 1.5 * person.noticed + ring
        # The robot may turn towards them, or a wall may stand where they meant to.
        ahead, left = robot.locate(self.post, person.ahead)
        clear, at = robot.radius + 2.5 * OUT_OF_THE_WAY, robot.along + ahead
        if ahead > 0:
            left = math.copysign(max(abs(left), clear), left if abs(left) > 0.3 else self.side)
            self.post = robot.on_way(ahead, robot.route.fit(left, at, at))
        return person.avoid(person.walk_to(self.post), robot, 0.6)

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        return self.stayed > 4.0


def _can_keep_up(person: Person, robot: SeenRobot) -> bool:
    return robot.cruise_speed < min(FASTEST_ROBOT, person.speed)


def _roomy_side(person: Person, robot: SeenRobot) -> int:
    """The side of the robot that they are on, unless a wall leaves no room there."""
    side = 1 if person.left > robot.left else -1
    own, other = (robot.route.room(each, robot.along, robot.along + 2.0) for each in (side, -side))
    return -side if own < min(robot.radius + OUT_OF_THE_WAY, other) else side
