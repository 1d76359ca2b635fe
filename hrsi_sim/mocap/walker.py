"""One figure that walks along the x axis, driven by speed or by a point of the cycle's plane."""

import math

import numpy as np

from hrsi_sim.mocap.cycle import WIDEST_SWING, GaitCycle
from hrsi_sim.mocap.legs import cut
from hrsi_sim.mocap.stepping import HOLD, fresh_feet, set_down
from hrsi_sim.mocap.walks import ANKLES, HIPS, KNEES, LEGS

LOOP_POINTS = 720


class Walker:
    """A figure that walks with a captured gait.

    `pose` holds its joints in the world, in the order of `GaitCycle.pose`.

    Args:
        cycle: the gait.
        leg_length: in m, to which the figure is scaled.
    """

    pose: np.ndarray

    def __init__(self, cycle: GaitCycle, leg_length: float | None = None) -> None:
        self.cycle = cycle
        self.leg_length = cycle.leg_length if leg_length is None else leg_length  # m
        if not LEGS[0] <= self.leg_length <= LEGS[1]:
            raise ValueError(f"The leg is {leg_length} m long. Give {LEGS[0]} to {LEGS[1]} m.")
        self.x = self.phase = self.speed = 0.0  # m, strides, m/s
        self._feet = fresh_feet(1)
        self._loop = cycle.scores(np.arange(LOOP_POINTS) / LOOP_POINTS)[:, :2]
        self._advance(0.0)

    @property
    def step_length(self) -> float:
        return float(self.cycle.step_length(self.speed, self.leg_length))

    @property
    def planted(self) -> np.ndarray:
        """Whether the left foot, and the right, is held on the floor."""
        return np.isfinite(self._feet[0, HOLD, :, 0, 0])

    @property
    def point(self) -> np.ndarray:
        """Where it is in the cycle's plane. Someone who stands is at the origin."""
        return self._swing(self.speed) * self.cycle.scores(self.phase)[:2]

    def loop(self, speed: float) -> np.ndarray:
        """The points of the plane that one stride at this speed passes through."""
        return self._swing(speed) * self._loop

    def shins(self, height: float) -> np.ndarray:
        """The x and y at which a level laser at this height meets the middle of each leg."""
        return cut(self.pose[HIPS], self.pose[KNEES], self.pose[ANKLES], height)

    def walk(self, speed: float, dt: float) -> None:
        """Go on at `speed`, in m/s, for `dt` seconds."""
        if not (0 <= speed < math.inf and 0 <= dt < math.inf):
            raise ValueError(f"The speed is {speed} and dt is {dt}. Give numbers from 0 up.")
        self.speed = speed
        self._advance(speed * dt / (2 * self.step_length) if speed else 0.0)

    def move_to(self, point: tuple[float, float]) -> None:
        """Go to a point of the plane: its bearing is the phase, and its distance the speed."""
        aim, loop = complex(*point), self._loop @ (1, 1j)
        nearest = int(np.abs(np.angle(loop * aim.conjugate())).argmin())
        swing = min(abs(aim) / max(abs(loop[nearest]), 1e-9), WIDEST_SWING)
        self.speed = (swing / self._swing(1.0)) ** (1 / self.cycle.exponent)
        self._advance(math.remainder(nearest / LOOP_POINTS - self.phase, 1.0))

    def _swing(self, speed: float) -> float:
        step = self.cycle.step_length(speed, self.leg_length)
        return float(2 * step / (self.leg_length * self.cycle.stride))

    def _advance(self, strides: float) -> None:
        self.phase = (self.phase + strides) % 1
        self.x += 2 * strides * self.step_length
        (self.pose,) = set_down(
            self.cycle,
            self._feet,
            places=np.array([(self.x, 0.0, 0.0)]),
            phases=np.array([self.phase]),
            advances=np.array([strides]),
            speeds=np.array([self.speed]),
            legs=np.array([self.leg_length]),
        )
