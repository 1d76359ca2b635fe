"""Notices when the robot drives into someone."""

import math

import numpy as np
from numba import njit

from crowd import Crowd
from hrsi_sim.events import RobotLog
from hrsi_sim.world.robot import RobotState

TOUCHING = 0.005  # m between two surfaces
PARTED = 0.1  # m, after which another touch is another contact
WIDEST_PERSON = 0.4  # m, a radius
CLOSING_SPEED = 4.0  # m/s at the most, between a person and the robot
PUSHING_SPEED = 0.02  # m/s of the robot towards the person


class Contacts:
    STATE = ("touching", "next_look")

    def __init__(self, crowd: Crowd, radius: float, log: RobotLog) -> None:
        self.touching: int | None = None
        self.next_look = 0.0  # s
        self._crowd = crowd
        self._radius = radius
        self._log = log

    def update(self, time: float, robot: RobotState, positions: np.ndarray) -> None:
        """Someone who walks into a robot that is standing, or driving away, does not count."""
        if robot.speed <= PUSHING_SPEED or time < self.next_look or not len(positions):
            return
        nearest, offset = _nearest(positions, robot.x, robot.y)
        gap = abs(offset) - self._radius - WIDEST_PERSON
        self.next_look = time + gap / CLOSING_SPEED
        if gap < PARTED:
            gap += WIDEST_PERSON - self._crowd.radii[nearest]
        if gap > PARTED:
            self.touching = None
        towards = robot.speed * math.cos(math.atan2(offset.imag, offset.real) - robot.yaw)
        if gap < TOUCHING and towards > PUSHING_SPEED:
            person = int(self._crowd.ids[nearest])
            if person != self.touching:
                self.touching = person
                self._log.add("contact", "person", str(person), robot)


@njit(cache=True)
def _nearest(positions: np.ndarray, x: float, y: float) -> tuple[int, complex]:
    """The row of the nearest position, and its offset."""
    nearest, least = 0, np.inf
    for row in range(len(positions)):
        squared = (positions[row, 0] - x) ** 2 + (positions[row, 1] - y) ** 2
        if squared < least:
            nearest, least = row, squared
    return nearest, complex(positions[nearest, 0] - x, positions[nearest, 1] - y)
