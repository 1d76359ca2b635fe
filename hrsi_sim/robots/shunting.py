"""How a car follows a driver who expects to turn on the spot."""

import math

from hrsi_sim.bodies.robot import RobotModel, RobotState

BEGINS, ENDS = 0.9, 0.4  # shares of the top turn rate that the driver asks for
SPEED = 0.25  # m/s
ROOM = 0.12  # m from where it began, at which it changes direction


class Shunting:
    """Turns by going to and fro at full lock, backwards first."""

    def __init__(self, body: RobotModel) -> None:
        self._body = body
        self._began: tuple[float, float] | None = None
        self._direction = -1.0

    def adapt(self, state: RobotState, speed: float, turn_rate: float) -> tuple[float, float]:
        body = self._body
        wish = abs(turn_rate) / body.max_turn_rate
        if (
            self._began is None
            and wish >= BEGINS
            and abs(speed) * body.curvature < abs(turn_rate) / 2
        ):
            self._began, self._direction = state[:2], -1.0
        if self._began is None or wish < ENDS:
            self._began = None
            return speed, turn_rate
        ahead = (state.x - self._began[0]) * math.cos(state.yaw)
        ahead += (state.y - self._began[1]) * math.sin(state.yaw)
        if ahead * self._direction > ROOM:
            self._direction *= -1
        return self._direction * SPEED, math.copysign(body.max_turn_rate, turn_rate)
