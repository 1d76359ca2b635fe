"""A planar laser scanner that sees walls and legs."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from crowd.compiling import Direct, composed, kernel
from hrsi_sim.bodies import walls as casting
from hrsi_sim.bodies.robot import Pose
from hrsi_sim.bodies.walls import Walls, Work
from hrsi_sim.sensors.response import Curve, Rate, distort
from hrsi_sim.sensors.surfaces import Surfaces
from hrsi_sim.settings import Settings
from tracking import Scan

MOST_BEAMS = 20_000
EDGE = 0.1  # m between neighbouring beams' ranges, over which a beam may straddle two things
LONGEST_ECHO = 1.0  # m; from things farther apart than this, the two echoes do not blend
# Quantiles, to 3.5 deviations.
NORMAL = np.array([NormalDist().inv_cdf((k + 0.5) / 2048) for k in range(2048)], np.float32)


def _sheet(
    step: float, beams: int, least: float, most: float, noise: float = 0.015
) -> dict[str, Any]:
    return {
        "field_of_view": math.radians(step * (beams - 1)),
        "beams": beams,
        "min_range": least,
        "max_range": most,
        "range_noise": noise,
    }


# Degrees a step, beams, and range limits from the makers' data and the sensors' ROS drivers. The
# noise is measured for the Hokuyos, and assumed for the rest.
PRESETS = {
    "sick-s300": _sheet(0.5, 541, 0.05, 30.0),
    "sick-lms200": _sheet(0.5, 361, 0.0, 8.0),
    "sick-lms200-fast": _sheet(1.0, 181, 0.0, 8.0),
    "hokuyo-utm-30lx": _sheet(0.25, 1081, 0.1, 30.0, noise=0.01),
    "hokuyo-urg-04lx": _sheet(360 / 1024, 682, 0.02, 5.6, noise=0.007),
    "hokuyo-uhg-08lx": _sheet(360 / 1024, 768, 0.03, 11.0, noise=0.003),
    "rplidar-a2m8": _sheet(0.45, 800, 0.15, 12.0),
}


class Slip(Settings):
    """Wheels that slip now and then, so that scans bear a wrong pose until the robot recovers."""

    every: Annotated[float, Field(ge=1, le=1e6)] = (
        10.0  # s; the error builds up over the last fifth
    )
    distance: Annotated[float, Field(ge=0, le=10)] = 0.3  # m by then, one standard deviation
    turn: Annotated[float, Field(ge=0, le=3)] = 0.15  # rad, likewise

    def misplace(self, time: float, pose: Pose) -> Pose:
        """The errors depend on the time alone, so a resumed run has the same ones."""
        number, phase = divmod(abs(time) / self.every, 1)
        if phase <= 0.8:
            return pose
        x, y, yaw = np.random.default_rng(int(number)).normal(size=3) * (phase - 0.8) / 0.2
        return pose[0] + self.distance * x, pose[1] + self.distance * y, pose[2] + self.turn * yaw


class LaserModel(Settings):
    """A scanner's data sheet. The default is a SICK S300. A preset's name may stand for one."""

    field_of_view: Annotated[float, Field(gt=0, le=2 * math.pi + 1e-3)] = math.radians(270)  # rad
    beams: Annotated[int, Field(ge=2, le=MOST_BEAMS)] = 541
    min_range: Annotated[float, Field(ge=0, le=1)] = 0.05  # m
    max_range: Annotated[float, Field(gt=1, le=65)] = 30.0  # m
    range_noise: Annotated[float, Field(ge=0, le=1)] = 0.015  # m, one standard deviation
    dropout: Annotated[float, Field(ge=0, le=1)] = 0.01  # share of beams that return nothing
    mixed: Annotated[float, Field(ge=0, le=1)] = 0.3  # share of edges with a reading in mid-air
    rate: Rate = None
    distortion: Curve = ()  # from the true range to the one that is read
    surfaces: Surfaces | None = None  # without them, every wall and leg echoes
    slip: Slip | None = None

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        """A real scanner, such as "hokuyo-utm-30lx"."""
        return cls.model_validate(_preset(name) | changes)

    @model_validator(mode="before")
    @classmethod
    def _look_up(cls, value: object) -> object:
        return _preset(value) if isinstance(value, str) else value

    @property
    def angle_increment(self) -> float:
        return self.field_of_view / (self.beams - 1)

    def scan(self, time: float, ranges: np.ndarray, pose: Pose) -> Scan:
        """Wrap ranges from this scanner as a scan."""
        return Scan(time, ranges, *self._limits(), pose)

    def _limits(self) -> tuple[float, float, float, float]:
        return -self.field_of_view / 2, self.angle_increment, self.min_range, self.max_range


def _preset(name: str) -> dict[str, Any]:
    if name.lower() not in PRESETS:
        raise ValueError(f"there is no laser {name!r}. Choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()]


class Fan(NamedTuple):
    """Evenly spread rays, centred on the direction that a sensor faces."""

    directions: np.ndarray  # (n, 2), of unit length
    increment: float  # rad
    max_range: float  # m

    def cast(self, walls: Walls, discs: np.ndarray, pose: Pose) -> np.ndarray:
        """The true ranges from a pose. `discs` has a row of x, y and radius for each."""
        (directions, increment, max_range), (x, y, yaw) = self, pose
        ranges = walls.cast(pose, directions, max_range)
        _strike_discs(ranges, directions, increment, (float(x), float(y), float(yaw)), discs)
        return ranges


class Laser:
    """Casts a scanner's beams into the world. A beam that returns nothing reads inf."""

    def __init__(self, model: LaserModel, walls: Walls, random: np.random.Generator) -> None:
        self.model = model
        self.random = random
        self.walls = walls
        angles = np.linspace(-model.field_of_view / 2, model.field_of_view / 2, model.beams)
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        self._fan = Fan(directions, model.angle_increment, model.max_range)
        self._faults = model.range_noise, model.dropout, model.mixed
        self._limits = model._limits()
        self._work = Work.for_rays(model.beams)

    def scan(self, time: float, pose: Pose, discs: np.ndarray) -> Scan:
        """Scan from `pose`. `discs` has a row of x, y and radius for each leg or robot."""
        return self.expose(time, pose, discs)()

    def expose(self, time: float, pose: Pose, discs: np.ndarray) -> Callable[[], Scan]:
        """As `scan`, but the beams are cast when the result is called, if it ever is.

        The random numbers are drawn now, so later scans are the same either way.
        """
        model = self.model
        ranges = self._cast_among(model.surfaces, pose, discs) if model.surfaces else None
        return partial(self._develop, time, pose, discs, ranges, self.random.random(model.beams))

    def _develop(
        self,
        time: float,
        pose: Pose,
        discs: np.ndarray,
        ranges: np.ndarray | None,
        luck: np.ndarray,
    ) -> Scan:
        model, fan = self.model, self._fan
        if ranges is None and not model.distortion:
            ranges, discs = np.empty(len(luck)), np.ascontiguousarray(discs, float)
            walls = self.walls.seen_from(pose, fan.max_range)
            _read.call(*walls, *fan, *self._work, tuple(pose), discs, luck, self._faults, ranges)
        else:
            ranges = fan.cast(self.walls, discs, pose) if ranges is None else ranges
            ranges = distort(model.distortion, ranges) if model.distortion else ranges
            _corrupt.call(ranges, luck, self._faults, fan.max_range)
        pose = model.slip.misplace(time, pose) if model.slip else pose
        return Scan(time, ranges, *self._limits, pose)

    def _cast_among(self, surfaces: Surfaces, pose: Pose, discs: np.ndarray) -> np.ndarray:
        """What returns no echo still hides what is behind it."""
        (directions, increment, max_range), (x, y, yaw) = self._fan, map(float, pose)
        stops, ranges = surfaces.echoes(self.walls, pose, directions, max_range, self.random)
        legs = np.full(len(directions), np.inf)
        _strike_discs(legs, directions, increment, (x, y, yaw), discs)
        echoes = np.where(surfaces.faint_legs(legs, directions, self.random), np.inf, legs)
        return np.where(legs < stops, echoes, ranges)


@kernel
def _strike_discs(
    ranges: np.ndarray, directions: np.ndarray, increment: float, pose: Pose, discs: np.ndarray
) -> None:
    """Shorten the beams that meet a disc first. Each disc visits only the beams that it spans."""
    x, y, yaw = pose
    cos, sin = math.cos(yaw), math.sin(yaw)
    beams = len(ranges)
    for disc in range(len(discs)):
        dx, dy, radius = discs[disc, 0] - x, discs[disc, 1] - y, discs[disc, 2]
        ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
        tangent_squared = ahead * ahead + left * left - radius * radius
        if tangent_squared <= 0.0:
            continue
        span = radius / math.sqrt(tangent_squared) / increment
        bearing = math.atan2(left, ahead)
        for turn in range(-1, 2):  # a disc may lie across the seam of a full circle
            centre = (bearing + 2 * math.pi * turn) / increment + (beams - 1) / 2
            for beam in range(max(int(centre - span), 0), min(int(centre + span) + 1, beams)):
                along = ahead * directions[beam, 0] + left * directions[beam, 1]
                depth_squared = along * along - tangent_squared
                if depth_squared >= 0.0 and along > 0.0:
                    ranges[beam] = min(ranges[beam], along - math.sqrt(depth_squared))


@Direct
def _corrupt(
    ranges: np.ndarray, uniform: np.ndarray, faults: tuple[float, ...], max_range: float
) -> None:
    (noise, dropout, mixed), previous = faults, ranges[0]
    for beam in range(len(ranges)):
        reading = ranges[beam]
        # The first beam that misses an edge may still graze it, and read somewhere in between.
        # Dropouts use the low end of the same random number, and this uses the high end.
        # One jump that is seldom taken is far quicker than one that is taken by chance.
        gap = reading - min(previous, ranges[min(beam + 1, len(ranges) - 1)])
        if (gap > EDGE) & (gap < LONGEST_ECHO) & (1 - uniform[beam] < mixed):
            reading -= gap * (1 - uniform[beam]) / mixed
        previous = ranges[beam]
        # Its last digits give the noise, for a third of the cost of a normal draw.
        quantile = np.uint32(np.int64(uniform[beam] * 2**48) & (len(NORMAL) - 1))
        reading = max(reading + noise * NORMAL[quantile], 0.0)
        ranges[beam] = np.inf if uniform[beam] < dropout or reading > max_range else reading


@composed(casting)
def _read(
    leaps: np.ndarray,
    eye: tuple[float, ...],
    resolution: float,
    directions: np.ndarray,
    increment: float,
    max_range: float,
    rays: np.ndarray,
    order: np.ndarray,
    pose: tuple[float, ...],
    discs: np.ndarray,
    uniform: np.ndarray,
    faults: tuple[float, ...],
    ranges: np.ndarray,
) -> None:
    """As `Fan.cast` and then `_corrupt`, in one call."""
    casting.cast_rays(leaps, eye, resolution, directions, max_range, rays, order, ranges)
    _strike_discs(ranges, directions, increment, pose, discs)
    _corrupt(ranges, uniform, faults, max_range)
