"""One person and one robot on open ground, as an overhead camera and an annotator would see them.

There is no laser and no crowd, so this is a hundred times quicker than the full world. It covers
what few maps have room for: vehicles of any size and speed, and meetings that begin far apart.
"""

import cmath
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from hrsi_sim.bodies.robot import RobotModel, RobotState, drive
from hrsi_sim.bodies.route import Route
from hrsi_sim.datasets.sampling import Labelled
from hrsi_sim.intentions.acting import Pursuit, act, newcomer, take_up
from hrsi_sim.intentions.intention import Intention, meander
from hrsi_sim.intentions.kinds import intention_class
from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot
from hrsi_sim.metrics.referee import Verdict
from hrsi_sim.randomness import choose, stream
from hrsi_sim.robots.patrol import steer_towards
from qtc import Encounter

STEP = 0.1  # s
SPEEDS, RADII = (0.2, 4.0), (0.2, 1.0)  # m/s and m, of the robots
MANNERS = ("stops", "goes_round", "drives_on")
MEETING_TIMES = (2.0, 9.0)  # s from the start
AFTERWARDS = 9.0  # s at the most that a recording goes on after the intention has ended
TRIES = 30  # to sample a kind, with one robot after another
BEHIND = 30.0  # m of route before the robot's start


@dataclass(slots=True)
class Driver:
    """Drives as an operator does, who can see the person."""

    body: RobotModel
    route: Route
    manner: str
    foresight: float  # s ahead that it looks for a conflict
    berth: float  # m between the centres, that it wants
    wobble: float  # times the usual unsteadiness of its speed and course
    phase: float  # rad
    sets_off: float  # s
    pause: float  # s at which it halts for a while, for reasons of its own
    state: RobotState
    along: float = BEHIND
    lane: float = 0.0  # m to the left of the route
    side: int = 0  # that it swerves to
    has_stopped: bool = False

    @classmethod
    def draw(cls, random: np.random.Generator, manner: str | None = None) -> Self:
        fast = random.random() < 0.2
        speed = random.uniform(1.6, SPEEDS[1]) if fast else SPEEDS[0] * 9 ** random.random() ** 0.8
        radius = random.uniform(0.4, RADII[1]) if fast else RADII[0] * 3 ** random.random() ** 2
        body = RobotModel(
            radius=radius,
            max_speed=speed,
            max_acceleration=random.uniform(0.5, 1.2) * max(speed, 1.0) ** 0.7,
            max_turn_rate=random.uniform(0.6, 1.6) / max(speed, 1.0) ** 0.7,
        )
        route, resting = _any_route(speed, random), random.random() < 0.3
        chosen = MANNERS[random.integers(len(MANNERS))]
        return cls(
            *(body, route, manner or chosen),
            foresight=random.uniform(1.2, 4.0),
            berth=radius + random.uniform(0.35, 0.9),
            wobble=4 * random.random() ** 4,
            phase=random.uniform(0, 1000),
            sets_off=random.uniform(0, 2.5) * resting,
            pause=random.uniform(2, 60),
            state=RobotState(*route.point(BEHIND), route.heading(BEHIND), speed * (not resting)),
        )

    def seen(self) -> SeenRobot:
        body = self.body
        robot = SeenRobot.of(self.state, body.radius, body.max_speed, self.route, self.along)
        self.along = robot.along
        return robot

    def step(self, robot: SeenRobot, person: Person, time: float) -> None:
        cruise, clock = robot.cruise_speed, time + self.phase
        speed = (
            cruise
            * (1 - 0.07 * self.wobble * (1 + math.sin(0.6 * clock)))
            * (time >= self.sets_off)
        )
        speed *= not 0 < time - self.pause < 2.5
        relative = person.velocity / robot.direction(person.ahead) - cruise
        seconds = person.ahead / max(-relative.real, 0.05)
        left = person.left + relative.imag * min(seconds, self.foresight)
        near = person.ahead > 0 and (seconds < self.foresight or person.ahead < 2.5 * self.berth)
        conflict, lane = near and abs(left) < self.berth, 0.0
        if self.manner == "goes_round" and (conflict or (self.side and person.ahead > -0.3)):
            self.side = self.side or (-1 if left > -0.15 else 1)  # it keeps right
            lane = self.side * min(max(self.side * left + self.berth, 0.0), 1.5 * self.berth)
        room = person.ahead - robot.radius - person.radius
        in_path = person.ahead > 0 and abs(person.left - robot.left) < robot.radius + person.radius
        if self.manner == "stops" and conflict:
            speed = min(speed, self._halting(room - self.foresight / 3))
        elif in_path:  # it runs nobody over
            along = max(relative.real + cruise, 0.0)
            speed = min(speed, max(self._halting(room - 0.1) * 1.4 + along, 0.1 * (room > 0.1)))
        self.lane += min(max(lane - self.lane, -cruise * STEP), cruise * STEP)
        wander = 0.07 * min(self.wobble, 2.0) * (math.sin(0.5 * clock) + math.sin(1.3 * clock) / 2)
        target = robot.on_way(0.4 + 0.6 * cruise, self.lane + wander * min(cruise, 1.0))
        self.has_stopped |= speed < 0.02 and time >= self.sets_off
        speed = min(speed, self._halting(robot.remaining))
        command = steer_towards(self.state, (target.real, target.imag), speed)
        self.state = drive(self.body, self.state, command if speed else (0.0, 0.0), STEP)

    def _halting(self, distance: float) -> float:
        return math.sqrt(self.body.max_acceleration * max(distance, 0.0))


def _any_route(speed: float, random: np.random.Generator) -> Route:
    """Straight, or with a long curve, a corner or an S-bend."""
    steps = np.arange(-BEHIND, 8 + speed * random.uniform(12, 25), 0.5)
    headings = meander(steps / max(speed / 1.3, 1.0) ** 2, random)
    for _ in range(random.choice(3, p=[0.45, 0.35, 0.2])):
        angle = random.uniform(-1.7, 1.7)
        length = abs(angle) * max(speed, 0.7) ** 1.5 * 0.6 * 15 ** random.random() + 0.1
        headings += angle * np.clip(
            (steps - random.uniform(0, 12) * max(speed, 0.5)) / length, 0, 1
        )
    path = np.cumsum(0.5 * np.exp(1j * headings))
    return Route(np.column_stack([path.real, path.imag]), None)


def walk(
    intention: Intention,
    person: Person,
    robots: Iterator[SeenRobot],
    sets_off: float = 0.0,
    afterwards: Callable[[Person, SeenRobot], complex] = lambda *_: 0j,
) -> Iterator[tuple[SeenRobot, Pursuit]]:
    """Move a person by a step for each state of the robot. Both are given before they move."""
    record = Pursuit(0, intention.label, intention.variant, 0.0)
    for step, robot in enumerate(robots):
        yield robot, record
        time = step * STEP
        person.see(person.position, person.velocity, robot, STEP)
        velocity: complex | None = None
        if time < sets_off:
            velocity = person.move(0j, STEP)
        elif (
            record.end is None
            and (velocity := act(intention, person, robot, record, time, STEP)) is None
        ):
            record.end = time
        if velocity is None:
            velocity = person.move(afterwards(person, robot), STEP)
        offset = person.position + velocity * STEP - robot.position
        moved = robot.position + offset * max((robot.radius + 0.15) / abs(offset), 1.0)
        person.position, person.velocity = moved, (moved - person.position) / STEP


def on_open_ground(odds: Mapping[str, float], seed: int) -> Iterator[Labelled]:
    random = stream(seed, "open ground")
    while True:
        kind = intention_class(choose(random, odds))
        yield from islice(filter(None, (meet(kind, random) for _ in range(TRIES))), 1)


def meet(
    kind: type[Intention], random: np.random.Generator, manner: str | None = None
) -> Labelled | None:
    """One try at a recording. None if the person finds no place, or the two never meet."""
    driver, variant = (
        Driver.draw(random, manner),
        kind.VARIANTS[random.integers(len(kind.VARIANTS))],
    )
    robot = driver.seen()
    person = newcomer(kind, variant, robot, random.uniform(*MEETING_TIMES), None, random)
    if person is None:
        return None
    intention = take_up(kind, variant, person, robot, random)
    sets_off = max(driver.sets_off + random.normal(0, 0.6), 0.0) * (driver.sets_off > 0)
    if sets_off:
        person.velocity = person.stride = 0j
    onward, lasts, final_goal = (
        _Onward(random),
        AFTERWARDS * random.random() ** 2,
        random.random() < 0.3,
    )

    def robots() -> Iterator[SeenRobot]:
        while True:
            yield (seen := driver.seen())
            driver.step(seen, person, person.time)

    rows = []
    for step, (robot, record) in enumerate(walk(intention, person, robots(), sets_off, onward)):
        goal = robot.on_way(12.0 if final_goal else max(person.ahead, 1.0))
        position = person.position.real, person.position.imag
        rows.append((step * STEP, *position, *driver.state[:3], goal.real, goal.imag))
        if record.end is not None and step * STEP > record.end + lasts:
            break
    if record.met is None or record.began is None:
        return None
    paths, outcome = Encounter.from_rows(rows), "stopped" if driver.has_stopped else "went_on"
    return Labelled(paths, paths, Verdict(0, record.label, record.variant, record.began, outcome))


class _Onward:
    """What someone does once the robot is off their mind: walk on, turn, or come to a stand."""

    def __init__(self, random: np.random.Generator) -> None:
        self._turn, self._walks_for = random.normal(0, 0.7), random.exponential(5.0)
        self._anywhere = cmath.rect(1.0, random.uniform(0, math.tau))
        self._course, self._since = 0j, 0.0

    def __call__(self, person: Person, robot: SeenRobot) -> complex:
        if not self._course:
            walking = abs(person.stride) > 0.5 * person.speed
            self._course = person.stride / abs(person.stride) if walking else self._anywhere
            self._since = person.time
        elapsed = person.time - self._since
        in_the_way = person.ahead > 0 and abs(person.left) < robot.radius + 0.8
        if elapsed > self._walks_for and not in_the_way:
            return 0j
        course = self._course * cmath.rect(1.0, self._turn * min(elapsed / 2, 1.0))
        return person.avoid(person.speed * course, robot)
