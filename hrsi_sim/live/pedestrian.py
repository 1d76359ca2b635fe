"""Walks an avatar as a person tells it to."""

import math

from crowd import GridMap, NavigationField
from hrsi_sim.bodies.avatar import AVATAR_RADIUS, Avatar

WALKING_SPEED = 1.3  # m/s
ACCELERATION = 3.0  # m/s²
ARRIVAL = 0.15  # m
SLOWING = 2.0  # 1/s, towards a goal
WALL_BERTH = 0.05  # m


class Pedestrian:
    """It is given a direction on the map, or a goal to find its way to."""

    held_back = False

    def __init__(self, avatar: Avatar) -> None:
        self.avatar = avatar
        self.direction = self._velocity = 0j
        self.goal: tuple[float, float] | None = None
        self._field: NavigationField | None = None

    def steer(self, direction: complex) -> None:
        self.direction = direction
        if direction:
            self.goal = None

    def stop(self) -> None:
        self.direction, self.goal = 0j, None

    def go_to(self, goal: tuple[float, float], grid: GridMap) -> None:
        if not grid.clearance_at(goal) >= AVATAR_RADIUS:
            raise ValueError("There is no room to stand there. Choose a point on open floor.")
        field = NavigationField(grid, goal, radius=AVATAR_RADIUS + WALL_BERTH)
        field.path(self.avatar.disc[:2])  # says so if there is no way
        self.direction, self.goal, self._field = 0j, goal, field

    def step(self, dt: float) -> None:
        change = self._wanted() - self._velocity
        self._velocity += change / max(abs(change) / (ACCELERATION * dt), 1.0)
        self.avatar.walk(self._velocity, dt)

    def _wanted(self) -> complex:
        here = self.avatar.disc[:2]
        if self.goal and self._field:
            if (distance := math.dist(here, self.goal)) > ARRIVAL:
                way = complex(*self._field.direction(here).ravel())
                return way * min(WALKING_SPEED, SLOWING * distance)
            self.goal = None
        return WALKING_SPEED * self.direction / max(abs(self.direction), 1.0)
