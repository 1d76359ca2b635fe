"""Getting into the robot's way, or staying in it."""

import cmath
import math

import numpy as np

from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, SPACING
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

WIDEST_DOORWAY = 1.5  # m
LANE_MARGIN = 0.2  # m beside the robot's body, within which a person's centre is in its way
LINGERING = 0.7  # share of their speed under which they count as lingering
SHORTEST_BLOCK = 0.6  # s
CONFRONTING = ("head_on", "late", "mirror")  # they make for the robot, and not for a spot
WALKING, CLOSING_IN, HOLDING, GIVING_WAY = range(4)


class Blocking(Intention):
    """Get into the way, hold it for a while, and then give way or be driven round.

    A `head_on` blocker walks straight at the robot, a `late` one seems to pass and then steps in,
    and a `mirror` one follows its moves from side to side. The others take a spot on its way: in
    a `doorway`, `standing` where they are, after `leading` it for a stretch, or `from_side`.
    """

    VARIANTS = (
        *("head_on", "late", "mirror", "doorway", "from_side"),
        *("standing", "standing", "leading", "leading", "leading"),
    )

    label = "blocking"
    phase = CLOSING_IN
    post = 0.0  # m along the robot's route
    aim = 0.0  # m to the left of it; nobody stands exactly on the line
    stand_off = 0.0  # m from the robot's centre
    step_in_at = 0.0  # m, likewise
    gives_way_at = 0.0  # m, likewise; 0 for those who stand their ground
    backs_away = False
    shuffle = 0j  # m/s of those who linger rather than stand, along the way and to its left
    hold = 0.0  # s for which they will still stay, once the robot is upon them
    patience = 0.0  # s that they wait afterwards, before they go on
    blocked = 0.0  # s for which they have been in the way
    spot = 0j  # where they step aside to: until then, m further along and further out
    since = 0.0  # s at which the present phase began to count

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start | None:
        speed, lane = any_speed(random), random.normal(0, 0.12)
        if variant in CONFRONTING:
            wide = any_side(random) * (robot.radius + random.uniform(0.35, 1.0))
            return in_lane(robot, -speed, wide if variant == "late" else 4 * lane, seconds, random)
        if variant == "from_side":
            ahead = robot.cruise_speed * seconds + random.uniform(1.3, 3.0) * robot.reach / 3
            course = turned(robot.direction(ahead), any_side(random) * random.uniform(40, 140))
            return through(robot.on_way(ahead), course, speed, seconds, random)
        ahead = robot.radius + 1.5 + max(robot.cruise_speed, 0.4) * seconds * random.uniform(0.5, 1)
        if variant == "leading":
            if random.random() < 0.5:  # they fall in with the robot's pace
                speed = min(max(robot.cruise_speed * random.uniform(0.85, 1.2), 0.5), 1.6)
            ahead = (
                robot.radius
                + random.uniform(0.4, 2.5)
                + max(robot.cruise_speed - speed, 0) * seconds
            )
        elif variant == "doorway" and not (ahead := _doorway_ahead(robot)):
            return None
        steps = np.arange(0, 9, 0.25) * (1 if variant == "leading" else any_side(random))
        return Start(robot.route.lane(robot.along + ahead + steps, lane), speed)

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        ahead, left, route = person.ahead, person.left, robot.route
        course = person.alignment(robot)
        if variant == "from_side":
            lead = ahead - robot.cruise_speed * abs(left) / person.speed
            return foresee(person, robot).kind == "crossing" and lead > robot.radius + 1.0
        at = robot.along + ahead
        if not (ahead < robot.remaining - 1.0 and abs(left - route.fit(left, at, at)) < 0.1):
            return False  # beyond a wall, or beyond the end of its way
        if variant == "leading":
            return (
                ahead > robot.radius + 0.35
                and abs(left) < 0.8
                and course > 0.7
                and robot.remaining > ahead + 4
            )
        if variant == "doorway":
            return abs(ahead - (_doorway_ahead(robot) or math.inf)) < 2.5 and abs(left) < 1.0
        if variant == "standing":
            return ahead > robot.radius + 1.5 + 1.5 * abs(left) and abs(left) < 1.0
        wide = abs(left - robot.left) > robot.radius + 0.25
        return course < -0.7 and ahead > 3.0 and abs(left) < 2.0 and (wide or variant != "late")

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        variant, room = self.variant, robot.radius + 0.5 * robot.cruise_speed
        self.aim = random.uniform(-1, 1) * 0.7 * (robot.radius + LANE_MARGIN) * random.random()
        self.post = robot.along + person.ahead
        if variant == "leading":
            walk = min(random.uniform(1.5, 5.5), person.speed * random.uniform(2.0, 7.0))
            self.post = min(self.post + walk, robot.route.length - 1.0)
        elif variant == "doorway":
            self.post = robot.along + (_doorway_ahead(robot) or person.ahead)
        elif variant == "from_side":
            course = person.way.direction(person.along) / robot.direction(person.ahead)
            self.post += abs(person.left) * course.real / max(abs(course.imag), 0.5)
        self.stand_off = room + random.uniform(0.4, 1.3)
        self.step_in_at = self.stand_off + random.uniform(0.8, 1.6) * robot.reach / 3
        tactic = random.choice(["stand", "back away", "give way"], p=[0.35, 0.15, 0.5])
        self.backs_away = bool(tactic == "back away")
        if tactic == "give way" or robot.cruise_speed > 1.5:
            self.gives_way_at = (
                robot.radius + 0.3 + (0.25 + robot.cruise_speed) * random.uniform(0.3, 1.4)
            )
        if random.random() < (0.55 if variant == "leading" else 0.3):
            self.shuffle = cmath.rect(random.uniform(0.08, 0.6), random.normal(0, 0.5))
        self.hold, self.patience = random.uniform(1.5, 8.0), random.uniform(1.5, 6.0)
        self.spot = complex(random.normal(0.25, 0.5), random.exponential(0.3))
        if variant == "late":
            self.phase, self.committed = WALKING, False

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        if self.phase == GIVING_WAY:
            return self._give_way(person, robot)
        if person.ahead < 0:  # it has got round them
            return self._end_after(person, self.patience, 0j)
        if self.phase == WALKING and person.ahead > self.step_in_at:
            return person.walk_on()
        self.phase, self.committed = max(self.phase, CLOSING_IN), True
        target = self._target(person, robot)
        if abs(target - person.position) < 0.3 + abs(self.shuffle):
            self.phase = HOLDING
        wanted = person.walk_to(target)
        if self.phase == HOLDING and self.variant != "mirror":
            wanted = self._hold(person, robot)
        elapsed, self.since = person.time - self.since, person.time
        self.blocked += elapsed * _is_in_the_way(person, robot)
        upon_them = person.ahead < self.stand_off + 0.5 or abs(person.noticed) < 0.1
        self.hold -= elapsed * (self.met and upon_them)
        pressed = self.met and person.ahead < self.gives_way_at
        if self.hold <= 0 or (pressed and abs(person.left - robot.left) < person.berth(robot)):
            self._step_aside(person, robot)
        return wanted

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        return self.blocked >= SHORTEST_BLOCK

    def _target(self, person: Person, robot: SeenRobot) -> complex:
        if self.variant not in CONFRONTING:
            post = self.post - robot.along  # reached along the way, which may bend
            return robot.on_way(min(max(post, person.ahead - 2.5), person.ahead + 2.5), self.aim)
        drift = (person.noticed / robot.direction()).imag * (self.variant == "mirror")
        nearest = self.stand_off if self.backs_away else min(self.stand_off, person.ahead)
        return robot.on_way(max(nearest, person.ahead - 2.0), robot.left + drift + self.aim)

    def _hold(self, person: Person, robot: SeenRobot) -> complex:
        direction = robot.direction(person.ahead)
        if self.backs_away and person.ahead < self.stand_off:
            return direction * min(1.5 * (self.stand_off - person.ahead), 0.7)
        if abs(person.left - self.aim) > 0.25 and self.variant not in CONFRONTING:
            self.shuffle = complex(
                self.shuffle.real, math.copysign(self.shuffle.imag, self.aim - person.left)
            )
        # They are not strolling away: the robot must be able to come up to them.
        share = min(0.55 * min(robot.cruise_speed, person.speed) / (abs(self.shuffle) + 1e-9), 1.0)
        return (
            direction * self.shuffle * share * (math.sin(0.8 * person.time + self.patience) > -0.3)
        )

    def _step_aside(self, person: Person, robot: SeenRobot) -> None:
        at = robot.along + person.ahead
        side = LEFT if person.left > robot.left else RIGHT
        rooms = {each: robot.route.room(each, at - 0.3, at + 0.3) for each in (LEFT, RIGHT)}
        side = side if rooms[side] >= min(person.berth(robot), rooms[-side]) else -side
        left = side * min(person.berth(robot) + side * robot.left + self.spot.imag, rooms[side])
        self.spot = robot.on_way(person.ahead + self.spot.real, left)
        self.phase, self.since = GIVING_WAY, person.time
        if rooms[side] < robot.radius + person.radius:
            self.patience = 0.0  # there is no room to wait in

    def _give_way(self, person: Person, robot: SeenRobot) -> complex | None:
        hurried = max(min(robot.cruise_speed, 1.3) / person.speed, 0.8)
        step = self.spot - person.position
        return self._end_after(
            person,
            self.patience,
            min(2 * abs(step), hurried * person.speed) * step / (abs(step) + 1e-9),
        )

    def _end_after(self, person: Person, seconds: float, wanted: complex) -> complex | None:
        return wanted if person.time < self.since + seconds else None


def _is_in_the_way(person: Person, robot: SeenRobot) -> bool:
    offset = min(abs(person.left), abs(person.left - robot.left))
    near = person.ahead < blocking_reach(robot.radius, robot.cruise_speed)
    slow = abs(person.velocity) < LINGERING * person.speed and person.time > 1.0
    return near and slow and offset < robot.radius + LANE_MARGIN


def blocking_reach(radius: float, cruise_speed: float) -> float:
    """The metres ahead of a robot within which someone who stands in its way is blocking it."""
    return radius + 2.2 + 1.8 * cruise_speed


def _doorway_ahead(robot: SeenRobot) -> float:
    """How far ahead the narrowest place is, if that is as narrow as a door; or else 0."""

    def width(ahead: float) -> float:
        at = robot.along + ahead
        return sum(robot.route.room(side, at, at) + SHOULDER for side in (LEFT, RIGHT))

    stations = np.arange(3.0, min(6.5, robot.remaining - 1.0), 2 * SPACING).tolist()
    narrowest = min(stations, key=width, default=0.0)
    return narrowest if narrowest and width(narrowest) <= WIDEST_DOORWAY else 0.0
