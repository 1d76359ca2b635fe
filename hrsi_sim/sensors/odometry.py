"""Dead reckoning, whose error grows with the way that has been driven."""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hrsi_sim.bodies.robot import Pose
from hrsi_sim.sensors.mounting import Name, SensorModel, Surroundings, mounted, relative
from hrsi_sim.sensors.response import Noise, distort


class OdometryModel(SensorModel):
    """`distortion` maps the true speed to the one that is read, forwards or backwards."""

    name: Name = "Odometry"
    distance_noise: Noise = 0.005  # m, one standard deviation after driving 1 m
    turn_noise: Noise = 0.005  # rad, one standard deviation after driving 1 m or turning 1 rad


class Reckoning(NamedTuple):
    """All since the start."""

    time: float  # s
    pose: Pose  # in the frame in which the robot started
    driven: float  # m forwards, less those backwards
    turned: float  # rad anticlockwise, not wrapped

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        yield "pose", self.pose


class Odometry:
    """Adds up the robot's motion, with the drift of real wheels.

    Args:
        model: its settings.
        seed: a seed or a generator, for its noise.
        start: the first pose, as x and y in m and yaw in rad.
        time: of that pose, in s.
    """

    def __init__(
        self,
        model: OdometryModel,
        seed: int | np.random.Generator = 0,
        start: Pose = (0.0, 0.0, 0.0),
        time: float = 0.0,
    ) -> None:
        self.model = model
        self.random = np.random.default_rng(seed)
        self._true = start
        self._latest = Reckoning(time, (0.0, 0.0, 0.0), 0.0, 0.0)

    def read(self, around: Surroundings) -> Reckoning:
        """Add the move since the last reading, with noise, and give the pose from the start."""
        model, latest = self.model, self._latest
        x, y, turn = relative(around.pose, self._true)
        arc = complex(x, y) / _chord(turn)  # forwards, and sideways
        normal = self.random.standard_normal(2).tolist()
        if (distance := abs(arc)) and (seconds := around.time - latest.time) > 0:
            read = float(distort(model.distortion, distance / seconds)) * seconds
            arc *= (read + model.distance_noise * math.sqrt(distance) * normal[0]) / distance
        turn += model.turn_noise * math.sqrt(distance + abs(turn)) * normal[1]
        move = arc * _chord(turn)
        x, y, yaw = mounted(latest.pose, (move.real, move.imag, turn))
        pose = (x, y, math.remainder(yaw, math.tau))
        self._true = around.pose
        self._latest = Reckoning(around.time, pose, latest.driven + arc.real, latest.turned + turn)
        return self._latest


def _chord(turn: float) -> complex:
    """Where an arc of length 1 ends."""
    return cmath.rect(math.sin(turn / 2) / (turn / 2), turn / 2) if turn else 1.0
