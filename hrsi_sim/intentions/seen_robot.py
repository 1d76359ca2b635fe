"""A robot as the people around it see it."""

import cmath
from typing import NamedTuple

from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.bodies.route import Route

CLOSE_QUARTERS = 3.0  # m; beyond this, people and a slow robot do not concern each other
WALKING_PACE = 1.0  # m/s


class SeenRobot(NamedTuple):
    """Where a robot is, and the way that it is evidently taking."""

    position: complex  # m
    velocity: complex  # m/s
    radius: float  # m
    cruise_speed: float  # m/s, when nothing is in its way
    route: Route
    along: float  # m of that route lie behind it
    left: float  # m to the left of the route
    under_way: bool  # False while it turns at a waypoint, when nobody can tell where it will go

    @classmethod
    def of(
        cls, state: RobotState, radius: float, cruise_speed: float, route: Route, near: float
    ) -> "SeenRobot":
        """`near` is about how far along the route it is."""
        along, left = route.locate(state.x, state.y, near)
        under_way = cmath.rect(1.0, state.yaw - route.heading(along)).real > 0.9
        position, velocity = complex(state.x, state.y), cmath.rect(state.speed, state.yaw)
        return cls(position, velocity, radius, cruise_speed, route, along, left, under_way)

    @property
    def remaining(self) -> float:
        """Metres to the end of its route."""
        return self.route.length - self.along

    @property
    def reach(self) -> float:
        """The metres within which it and a person have to do with each other."""
        return reach_of(self.cruise_speed)

    def on_way(self, ahead: float, left: float = 0.0) -> complex:
        """The point that lies so many metres further along its way, and to the left of that."""
        return self.route.at(self.along + ahead, left)

    def direction(self, ahead: float = 0.0) -> complex:
        """The unit direction of its way, so many metres further on."""
        return self.route.direction(self.along + ahead)

    def locate(self, point: complex, near: float = 0.0) -> tuple[float, float]:
        """The reverse of `on_way`. On a winding way, say about how far ahead the point is."""
        along, left = self.route.locate(point.real, point.imag, self.along + near)
        return along - self.along, left


def reach_of(cruise_speed: float) -> float:
    """People mind a fast vehicle from further off."""
    return CLOSE_QUARTERS + max(cruise_speed - WALKING_PACE, 0.0)
