"""What all sensors share: a place on the robot, a rate, and the world around them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, Field

from hrsi_sim.bodies.robot import Pose, in_frame
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.imaging.scene import Scene3D
from hrsi_sim.sensors.response import Curve, Rate
from hrsi_sim.settings import Settings

PERSON = "person"
PERSON_RADIUS = 0.2  # m


def _check_name(name: str) -> str:
    if not (0 < len(name) <= 40 and name.isascii() and name.replace("-", "_").isidentifier()):
        raise ValueError("give up to 40 letters, digits, - and _, beginning with a letter")
    return name


Name = Annotated[str, AfterValidator(_check_name)]  # fit to be sent as one word
Offset = Annotated[float, Field(ge=-10, le=10)]
Mount = tuple[Offset, Offset, Offset]  # m ahead, m to the left, rad anticlockwise


class SensorModel(Settings):
    """What all sensors have: a name, a rate in Hz, and pairs of true and read values."""

    name: Name
    rate: Rate = None
    distortion: Curve = ()


@dataclass(frozen=True, slots=True, eq=False)
class Things:
    """People and objects for a camera to see. Each hides what lies behind its radius."""

    ids: np.ndarray
    labels: tuple[str, ...]
    positions: np.ndarray  # (n, 2) m
    radii: np.ndarray  # m

    @classmethod
    def of(
        cls,
        positions: ArrayLike = (),
        labels: str | Sequence[str] = "object",
        radii: ArrayLike = 0.0,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Things for a camera to see.

        Args:
            positions: (n, 2) m.
            labels: what they are; one for all, or one each.
            radii: in m, likewise.
            ids: by default they count from 0.
        """
        points = np.array(positions, np.float64)
        points = points if points.size else points.reshape(0, 2)
        if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
            raise ValueError(f"positions has shape {points.shape}. Give finite (n, 2) points.")
        count = len(points)
        names = (labels,) * count if isinstance(labels, str) else tuple(labels)
        numbers = np.arange(count) if ids is None else np.asarray(ids, np.int64)
        if len(names) != count or numbers.shape != (count,) or np.size(radii) not in (1, count):
            raise ValueError(f"There are {count} positions. Give as many labels, radii and ids.")
        return cls(numbers, names, points, np.broadcast_to(radii, count).astype(np.float64))

    @classmethod
    def people(cls, positions: ArrayLike, ids: ArrayLike | None = None) -> Self:
        """People of the usual size at (n, 2) `positions`, in m. By default `ids` count from 0."""
        return cls.of(positions, PERSON, PERSON_RADIUS, ids)

    def __add__(self, other: "Things") -> "Things":
        return Things(
            np.append(self.ids, other.ids),
            self.labels + other.labels,
            np.vstack([self.positions, other.positions]),
            np.append(self.radii, other.radii),
        )


class Surroundings(NamedTuple):
    """The truth that one robot's sensors measure."""

    time: float  # s
    pose: Pose  # the robot's
    walls: Walls
    discs: np.ndarray  # x, y and radius of legs, furniture's legs and other robots
    things: Things
    force: tuple[float, float] = (0.0, 0.0)  # N on the body over the last step, in the map's frame
    scene: Callable[[], Scene3D] | None = None  # gathers it all in 3-D, if called in the same step


class Reading(Protocol):
    """What a sensor gives each time that it is read."""

    def rows(self) -> Iterable[tuple[str, Sequence[float]]]:
        """A label and its numbers, for each row of a run's `readings` table."""


class Sensor(Protocol):
    """`model` has a `name` and a `rate`."""

    @property
    def model(self) -> Any: ...

    def read(self, around: Surroundings) -> Reading:
        """Take one reading of the world `around` the robot."""


def mounted(pose: Sequence[float], mount: Sequence[float]) -> Pose:
    """Where something that is fixed to a body is, in the frame that the body's pose is in."""
    x, y, yaw = pose[:3]
    cos, sin = math.cos(yaw), math.sin(yaw)
    return x + cos * mount[0] - sin * mount[1], y + sin * mount[0] + cos * mount[1], yaw + mount[2]


def relative(pose: Sequence[float], origin: Sequence[float]) -> Pose:
    """A pose as seen from another."""
    x, y, yaw = in_frame(pose, origin)
    return x, y, math.remainder(yaw, math.tau)
