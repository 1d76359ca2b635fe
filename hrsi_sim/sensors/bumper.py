"""A bumper that feels the contact force."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hrsi_sim.sensors.mounting import Name, SensorModel, Surroundings
from hrsi_sim.sensors.response import distort


class BumperModel(SensorModel):
    """`distortion` maps the true force to the one that is read."""

    name: Name = "Touch"
    arc: Annotated[float, Field(gt=0, le=math.tau + 1e-3)] = math.tau  # rad, centred on the front
    threshold: Annotated[float, Field(gt=0)] = 1.0  # N
    force_noise: Annotated[float, Field(ge=0)] = 0.1  # N, one standard deviation


class Touch(NamedTuple):
    time: float  # s
    pressed: bool
    force: float  # N; 0 unless it is pressed
    bearing: float  # rad from the front to where it is pressed

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        if self.pressed:
            yield "pressed", (self.force, self.bearing)


class Bumper:
    """Reports what presses on the robot's body.

    Args:
        model: its settings.
        seed: a seed or a generator, for its noise.
    """

    def __init__(self, model: BumperModel, seed: int | np.random.Generator = 0) -> None:
        self.model = model
        self.random = np.random.default_rng(seed)

    def read(self, around: Surroundings) -> Touch:
        """The force on the robot from the world `around` it, in N, and its bearing in rad."""
        model, (x, y) = self.model, around.force
        bearing = math.remainder(math.atan2(-y, -x) - around.pose[2], math.tau)
        true = math.hypot(x, y) * (abs(bearing) <= model.arc / 2)
        force = float(distort(model.distortion, true)) + self.random.normal(0, model.force_noise)
        if force < model.threshold:
            return Touch(around.time, False, 0.0, 0.0)
        return Touch(around.time, True, force, bearing)
