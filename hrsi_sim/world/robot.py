"""A differential-drive robot: its limits, its state, and how it follows a command."""

import math
from typing import Annotated, NamedTuple

from pydantic import Field

from hrsi_sim.settings import Settings


class RobotModel(Settings):
    """A round differential-drive robot. The default is a SCITOS G5, as STRANDS set it up."""

    radius: Annotated[float, Field(ge=0.05, le=2)] = 0.3  # m, half its width
    max_speed: Annotated[float, Field(ge=0.05, le=5)] = 0.55  # m/s
    max_turn_rate: Annotated[float, Field(ge=0.1, le=20)] = 1.0  # rad/s
    max_acceleration: Annotated[float, Field(ge=0.1, le=20)] = 0.8  # m/s²
    max_turn_acceleration: Annotated[float, Field(ge=0.1, le=100)] = 3.0  # rad/s²
    laser_offset: Annotated[float, Field(ge=-2, le=2)] = 0.109  # m ahead of the centre


class RobotState(NamedTuple):
    x: float  # m
    y: float  # m
    yaw: float  # rad
    speed: float = 0.0  # m/s
    turn_rate: float = 0.0  # rad/s

    def ahead(self, distance: float) -> tuple[float, float, float]:
        """The pose that lies `distance` ahead."""
        x, y, yaw = self[:3]
        return x + distance * math.cos(yaw), y + distance * math.sin(yaw), yaw


def drive(
    model: RobotModel, state: RobotState, command: tuple[float, float], dt: float
) -> RobotState:
    """Follow a command of speed and turn rate for `dt`, as far as the limits allow."""
    speed = _approach(state.speed, command[0], model.max_speed, model.max_acceleration * dt)
    turn_rate = _approach(
        state.turn_rate, command[1], model.max_turn_rate, model.max_turn_acceleration * dt
    )
    midway_yaw = state.yaw + turn_rate * dt / 2
    return RobotState(
        state.x + speed * dt * math.cos(midway_yaw),
        state.y + speed * dt * math.sin(midway_yaw),
        math.remainder(state.yaw + turn_rate * dt, math.tau),
        speed,
        turn_rate,
    )


def _approach(value: float, wanted: float, limit: float, largest_change: float) -> float:
    return min(max(wanted, value - largest_change, -limit), value + largest_change, limit)
