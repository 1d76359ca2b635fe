"""People who read a robot's early move to one side, and take the other."""

import math
from collections.abc import Container

import numpy as np

from crowd import maps
from crowd.compiling import composed, inlined
from crowd.walkers import Walkers
from hrsi_sim.bodies.robot import RobotState

READING_DISTANCES = (1.5, 8.0)  # m ahead of the person
IN_THEIR_WAY = 1.2  # m to either side of their line
LEGIBLE_SPEED = 0.1  # m/s across their line
LEGIBLE_TIME = 0.3  # s for which the move must last
WALKING = 0.3  # m/s
SIDESTEP = 0.4  # m/s
BERTH = 0.8  # m from the robot's side to their centre, at which they are content
KEEPS_ASIDE = 2  # beside the sides 1 and -1


class Noticing:
    """A layer of the crowd. It sees how the robot moves, and nothing of what drives it."""

    def __init__(
        self, reaction_time: tuple[float, float], radius: float, random: np.random.Generator
    ) -> None:
        self.random = random
        self.watching: dict[int, tuple[int, float]] = {}  # the side that it moves to, since when
        self.decided: dict[int, tuple[int, float]] = {}  # the side that they take, from when
        self._reaction_time = reaction_time
        self._radius = radius
        self._position = self._velocity = 0j
        self._undecided = np.zeros((0, 2)), np.empty(0, np.int8)  # for `prepare` to give again
        self.actors: Container[int] = ()

    def show(self, robot: RobotState, actors: Container[int]) -> None:
        """The robot as it truly moves. The `actors` have intentions of their own to follow."""
        self._position, self.actors = complex(robot.x, robot.y), actors
        self._velocity = robot.speed * complex(math.cos(robot.yaw), math.sin(robot.yaw))

    def __call__(self, walkers: Walkers, weight: float, /) -> None:
        choices, sides = self.prepare(walkers.ids, walkers.time, weight)
        robot, grid = (self._position, self._velocity, self._radius), walkers.grid
        is_heeded = heed.call(
            walkers._records, choices, sides, *robot, grid._wall_distance, grid._frame
        )
        self.conclude(walkers.ids, walkers.time, sides if is_heeded else None)

    def prepare(self, ids: np.ndarray, time: float, weight: float) -> tuple[np.ndarray, np.ndarray]:
        """The `choices` and the `sides` that `heed` takes."""
        if len(self._undecided[1]) != len(ids):
            self._undecided = np.zeros((len(ids), 2)), np.empty(len(ids), np.int8)
        if not self.decided:
            return self._undecided
        choices = np.zeros((len(ids), 2))
        for row, person in enumerate(ids.tolist()):
            if person in self.decided and person not in self.actors:
                side, start = self.decided[person]
                choices[row] = side, weight * SIDESTEP * side * (time >= start)
        return choices, self._undecided[1]

    def conclude(self, ids: np.ndarray, time: float, sides: np.ndarray | None) -> None:
        """Note who watches the robot and who has decided, by `sides`. None stands for all zeros."""
        watching: dict[int, tuple[int, float]] = {}
        decided = {}
        for person, side in () if sides is None else zip(ids.tolist(), sides.tolist(), strict=True):
            if side == KEEPS_ASIDE:
                decided[person] = self.decided[person]
            elif side and person not in self.actors:
                before, since = self.watching.get(person, (0, 0.0))
                watching[person] = side, since if side == before else time
                if time - watching[person][1] > LEGIBLE_TIME - 1e-6:
                    decided[person] = -side, time + self.random.uniform(*self._reaction_time)
        self.watching, self.decided = watching, decided


@composed(maps)
def heed(
    people: np.ndarray,
    choices: np.ndarray,
    sides: np.ndarray,
    position: complex,
    velocity: complex,
    radius: float,
    wall_distance: np.ndarray,
    frame: np.ndarray,
) -> bool:
    """Have those who chose a side keep to it, and the others read the robot. True if anyone does.

    `choices` holds each one's side or 0, and their step to the left in m/s. `sides` gets
    `KEEPS_ASIDE`, or else the person's side to which an oncoming robot in plain sight is moving.
    """
    is_heeded = False
    for row, person in enumerate(people):
        sides[row], offset = 0, position - complex(person.x, person.y)
        course = complex(person.wanted_x, person.wanted_y)
        if offset.real**2 + offset.imag**2 >= READING_DISTANCES[1] ** 2 or abs(course) < WALKING:
            continue
        course /= abs(course)
        offset, move = offset / course, velocity / course  # ahead, and to their left
        if choices[row, 0] and offset.real > 0:
            sides[row] = KEEPS_ASIDE
            if -choices[row, 0] * offset.imag < radius + BERTH:
                person.wanted_x -= choices[row, 1] * course.imag
                person.wanted_y += choices[row, 1] * course.real
        elif _is_legible(offset, move, radius):
            in_sight = _is_in_sight(position, offset * course, wall_distance, frame)
            sides[row] = in_sight * (1 if move.imag > 0 else -1)
        is_heeded |= sides[row] != 0
    return is_heeded


@inlined
def _is_legible(offset: complex, move: complex, radius: float) -> bool:
    in_the_way = offset.real > READING_DISTANCES[0] and abs(offset.imag) < IN_THEIR_WAY
    oncoming, side = -move.real > 0.5 * abs(move), 1 if move.imag > 0 else -1
    # A move towards their line from well to one side shows no side.
    plain = abs(move.imag) > LEGIBLE_SPEED and side * offset.imag > -radius
    return in_the_way and oncoming and plain


@inlined
def _is_in_sight(
    robot: complex, offset: complex, wall_distance: np.ndarray, frame: np.ndarray
) -> bool:
    step = frame[4] / abs(offset)
    for steps in range(math.ceil(1 / step)):
        point = robot - offset * (steps * step)
        if not maps.is_free_at(wall_distance, frame, point.real, point.imag):
            return False
    return True
