"""What every intention is, and where a newcomer who has one appears."""

import cmath
import math
from typing import ClassVar, NamedTuple

import numpy as np

from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot

SPEED, SPEED_SPREAD, SPEEDS = 1.05, 0.28, (0.3, 2.0)  # m/s, of newcomers
ANY_PACE_SHARE = 0.15  # who stroll or hurry
STATION = 0.25  # m between the points of a newcomer's way
MET_WITHIN = 1.7  # m from the robot's side
WEAVING_SHARE = 0.3
TURNING_SHARE = 0.3  # of the ends of newcomers' ways, that turn a corner or curve
WAY_AFTER = 9.0  # m beyond the meeting


class Start(NamedTuple):
    """A newcomer's own way, as complex points from where they appear, and their speed in m/s."""

    path: np.ndarray
    speed: float


class Intention:
    """Something that a person sets out to do about a robot.

    A subclass needs a `label` and `act`. It is built without arguments, and `begin` draws its
    details. Keep its state in plain attributes, which checkpoints then store.

    Attributes:
        label: the true label of the encounter. It may change until the two have met.
        VARIANTS: the ways of acting on it, as often as they should be drawn.
        NEEDS_ROUTE: whether they give it up when the robot sets out for another waypoint.
        ATTRACTION: by how many times its odds grow with each person who is acting on it. Those
            who gather in this way do not count towards the scenario's `people.acting`.
        variant: one of the variants.
        committed: False for as long as the person has not yet made up their mind.
        met: set once it has come to the meeting that they had in mind. If the intention ends
            before that, it counts as given up.
    """

    VARIANTS: ClassVar[tuple[str, ...]] = ("plain",)
    NEEDS_ROUTE: ClassVar[bool] = True
    ATTRACTION: ClassVar[float] = 0.0

    label: str
    variant: str = "plain"
    committed: bool = True
    met: bool = False

    @classmethod
    def start(
        cls, robot: SeenRobot, variant: str, seconds: float, random: np.random.Generator
    ) -> Start | None:
        """Propose a newcomer who meets the robot in about so many seconds. By default, head on."""
        return in_lane(robot, -any_speed(random), random.normal(0, 0.5), seconds, random)

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        """Whether someone in this situation can take it up."""
        return True

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        """Draw the details."""

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        """The velocity that the person wants now, in m/s, or None when it is over."""
        return None

    def has_met(self, person: Person, robot: SeenRobot) -> bool:
        """Asked after each `act` until it is true. By default, when they have come close."""
        return abs(person.position - robot.position) < robot.radius + MET_WITHIN


def any_speed(random: np.random.Generator) -> float:
    if random.random() < ANY_PACE_SHARE:
        return random.uniform(*SPEEDS)
    return min(max(random.normal(SPEED, SPEED_SPREAD), SPEEDS[0]), SPEEDS[1])


def any_side(random: np.random.Generator) -> int:
    return 1 if random.random() < 0.5 else -1


def in_lane(
    robot: SeenRobot, speed: float, left: float, seconds: float, random: np.random.Generator
) -> Start:
    """Someone who follows the robot's way, or goes against it if `speed` is negative.

    They draw level with the robot after so many seconds, `left` m to its left.
    """
    steps = _steps(abs(speed) * seconds)
    slant = math.tan(min(max(random.laplace(0, 0.09), -0.55), 0.55))
    ahead = robot.cruise_speed * seconds + math.copysign(1.0, speed) * steps / math.hypot(1, slant)
    path = robot.route.lane(robot.along + ahead, left + slant * steps / math.hypot(1, slant))
    return Start(_with_turns(path, steps, random), abs(speed))


def through(
    point: complex, course: complex, speed: float, seconds: float, random: np.random.Generator
) -> Start:
    """Someone who comes by a point after so many seconds, in the unit direction `course`."""
    steps = _steps(speed * seconds)
    return Start(_with_turns(point + course * steps, steps, random), speed)


def _steps(before: float) -> np.ndarray:
    return np.arange(-before, WAY_AFTER, STATION)


def _with_turns(path: np.ndarray, steps: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """People come round corners, and curve away. The stretch of the meeting stays as it is."""
    angles = meander(steps, random)
    angles -= angles[np.abs(steps) < 2.0].mean()
    for end in -1, 1:
        if random.random() < TURNING_SHARE:
            begins, lasts = random.uniform(1.2, 5.0), random.uniform(0.6, 5.0)
            angles += random.uniform(-1.6, 1.6) * np.clip((end * steps - begins) / lasts, 0, 1)
    turned = np.append(0, np.cumsum(np.diff(path) * np.exp(1j * angles[1:])))
    meeting = np.abs(steps).argmin()
    return turned + path[meeting] - turned[meeting]


def meander(steps: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Radians off course at each of these metres. Some weave, as through a crowd; most do not."""
    size = random.uniform(0, 0.4) * (random.random() < WEAVING_SHARE)
    waves = np.sin(
        np.outer(steps, math.tau / random.uniform((3, 7), (7, 16))) + random.uniform(0, 7, 2)
    )
    return size * waves @ (0.6, 1.0)


def turned(direction: complex, degrees: float) -> complex:
    return direction * cmath.rect(1.0, math.radians(degrees))
