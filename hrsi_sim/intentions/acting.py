"""One person acting on one intention, in any world."""

import cmath
from dataclasses import dataclass

import numpy as np

from crowd import GridMap
from hrsi_sim.bodies.route import Route
from hrsi_sim.intentions.intention import Intention
from hrsi_sim.intentions.person import Habits, Person
from hrsi_sim.intentions.seen_robot import SeenRobot

LONGEST = 45.0  # s
WALL_ROOM = 0.22  # m from a newcomer's centre
RADIUS = 0.2  # m
NUMBER = complex, float, int
STANDING_VARIANTS = ("standing", "doorway", "aside", "milling", "setting_off")  # of newcomers


@dataclass(slots=True)
class Pursuit:
    """The ground truth for a label: what one person set out to do, and when."""

    person: int
    label: str
    variant: str
    start: float  # s, when they took it up
    began: float | None = None  # s, when they committed to it
    met: float | None = None  # s, when it came to the meeting that they had in mind
    end: float | None = None  # s
    robot: int = 0  # the one that it is meant for


def notice(
    position: complex, velocity: complex, speed: float, way: Route, robot: SeenRobot, habits: Habits
) -> Person:
    """Someone at the moment when they become aware of the robot."""
    person = Person(
        position, velocity, speed, RADIUS, way, habits, stride=velocity, noticed=robot.velocity
    )
    person.ahead, person.left = robot.locate(
        position, ((position - robot.position) / robot.direction()).real / 2
    )
    return person


def newcomer(
    kind: type[Intention],
    variant: str,
    robot: SeenRobot,
    seconds: float,
    grid: GridMap | None,
    random: np.random.Generator,
) -> Person | None:
    """Someone who can take up this intention, if a try at placing them succeeds."""
    if (start := kind.start(robot, variant, seconds, random)) is None:
        return None
    path = np.column_stack([start.path.real, start.path.imag])
    if grid is not None:
        path = path[np.logical_and.accumulate(grid.clearance_at(path) >= WALL_ROOM)]
    if len(path) < 2 or abs(start.path[0] - robot.position) < robot.radius + 2 * RADIUS:
        return None
    way = Route(path, grid)
    velocity = start.speed * way.direction(0.0) * (variant not in STANDING_VARIANTS)
    person = notice(complex(start.path[0]), velocity, start.speed, way, robot, Habits.draw(random))
    return person if kind.fits(person, robot, variant) else None


def take_up(
    kind: type[Intention],
    variant: str,
    person: Person,
    robot: SeenRobot,
    random: np.random.Generator,
) -> Intention:
    intention = kind()
    intention.variant = variant
    intention.begin(person, robot, random)
    if not isinstance(getattr(intention, "label", None), str):
        raise ValueError(f'{kind.__name__} has no label. Give it one, as in label = "dancing".')
    return intention


def act(
    intention: Intention, person: Person, robot: SeenRobot, record: Pursuit, time: float, dt: float
) -> complex | None:
    """The person's velocity for the next `dt`, or None when it is over. Keeps the record."""
    wanted = intention.act(person, robot)
    if not (wanted is None or (isinstance(wanted, NUMBER) and cmath.isfinite(wanted))):
        raise ValueError(
            f"At {time} s, {type(intention).__name__}.act gave {wanted!r:.60}. "
            "Return a velocity as complex(vx, vy), or None."
        )
    if record.began is None and intention.committed:
        record.began = time
    if not intention.met and intention.has_met(person, robot):
        intention.met, record.met, record.label = True, time, intention.label
    return None if wanted is None or person.time > LONGEST else person.move(wanted, dt)
