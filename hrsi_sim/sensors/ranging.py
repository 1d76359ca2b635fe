"""Sonar rings, and lasers besides the one that tracks people."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hrsi_sim.sensors.laser import Fan, Laser, LaserModel
from hrsi_sim.sensors.mounting import Mount, Name, SensorModel, Surroundings, mounted
from hrsi_sim.sensors.response import Rate, distort
from hrsi_sim.settings import Settings
from tracking import Scan

RAY_PITCH = math.radians(1)  # at the most, across a sonar's cone


class SonarModel(SensorModel):
    """`distortion` maps the true range to the one that is read."""

    name: Name = "Sonar"
    rate: Rate = 5.0
    transducers: Annotated[dict[Name, Mount], Field(min_length=1, max_length=64)]
    beam_angle: Annotated[float, Field(ge=0.01, le=2)] = math.radians(20)  # rad, the whole cone
    min_range: Annotated[float, Field(ge=0, le=1)] = 0.1  # m
    max_range: Annotated[float, Field(gt=1, le=65)] = 5.0  # m
    range_noise: Annotated[float, Field(ge=0, le=1)] = 0.002  # m, one standard deviation


class Echoes(NamedTuple):
    time: float  # s
    ranges: dict[str, float]  # m, by transducer; the longest range if nothing answers

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        return ((name, (metres,)) for name, metres in self.ranges.items())


class Sonar:
    """Each transducer reads the nearest thing within its cone.

    Args:
        model: its settings.
        seed: a seed or a generator, for its noise.
    """

    def __init__(self, model: SonarModel, seed: int | np.random.Generator = 0) -> None:
        self.model = model
        self.random = np.random.default_rng(seed)
        half = math.ceil(model.beam_angle / 2 / RAY_PITCH)
        pitch = model.beam_angle / 2 / half
        angles = np.arange(-half, half + 1) * pitch
        self._fan = Fan(np.column_stack([np.cos(angles), np.sin(angles)]), pitch, model.max_range)

    def read(self, around: Surroundings) -> Echoes:
        """The range in m from each transducer to the nearest thing `around` the robot."""
        model = self.model
        poses = (mounted(around.pose, mount) for mount in model.transducers.values())
        true = np.array([self._fan.cast(around.walls, around.discs, pose).min() for pose in poses])
        read = distort(model.distortion, true) + self.random.normal(0, model.range_noise, len(true))
        ranges = read.clip(model.min_range, model.max_range).tolist()
        return Echoes(around.time, dict(zip(model.transducers, ranges, strict=True)))


class ScannerModel(Settings):
    name: Name = "Scanner2"
    mount: Mount = (0.0, 0.0, 0.0)
    laser: LaserModel = LaserModel()

    @property
    def rate(self) -> float | None:
        return self.laser.rate


class Sweep(NamedTuple):
    time: float  # s
    scan: Scan  # its pose is the mount, so its points are in the robot's frame

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        yield "ranges", self.scan.ranges.tolist()


class Scanner:
    def __init__(self, model: ScannerModel, seed: int | np.random.Generator = 0) -> None:
        self.model = model
        self.random = np.random.default_rng(seed)

    def read(self, around: Surroundings) -> Sweep:
        model = self.model
        laser = Laser(model.laser, around.walls, self.random)
        ranges = laser.scan(around.time, mounted(around.pose, model.mount), around.discs).ranges
        return Sweep(around.time, model.laser.scan(around.time, ranges, model.mount))
