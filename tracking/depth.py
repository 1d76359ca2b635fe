"""Depth images, and the geometry of the camera that took them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tracking.scan import ORIGIN, Pose

HIGHEST = 30.0  # m of a camera above the floor; more is a mistake of units


class Intrinsics(NamedTuple):
    """A pinhole camera, in pixels. As in ROS and OpenCV, the first pixel's centre is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def of(cls, width: int, height: int, field_of_view: float) -> Self:
        """With square pixels, for a field of view in radians from the left edge to the right."""
        focal = width / 2 / math.tan(field_of_view / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def field_of_view(self) -> float:
        """In radians, from the left edge to the right."""
        return math.atan2(self.cx + 0.5, self.fx) + math.atan2(self.width - 0.5 - self.cx, self.fx)

    @property
    def matrix(self) -> np.ndarray:
        """OpenCV's camera matrix, and the K of ROS's CameraInfo."""
        return np.array([(self.fx, 0, self.cx), (0, self.fy, self.cy), (0, 0, 1)], np.float64)

    @property
    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each metre of depth, how far right each column looks, and how far down each row."""
        columns, rows = np.arange(self.width), np.arange(self.height)
        return (columns - self.cx) / self.fx, (rows - self.cy) / self.fy

    def resized(self, width: int, height: int) -> "Intrinsics":
        """The same view in another number of pixels."""
        x, y = width / self.width, height / self.height
        centre = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Intrinsics(width, height, self.fx * x, self.fy * y, *centre)

    def points(self, depth: np.ndarray) -> np.ndarray:
        """Each pixel as metres to the right, down and ahead: the optical frame of REP 103."""
        right, down = self.slopes
        return np.stack([depth * right, depth * down[:, None], depth], axis=-1)


class FloorPlane(NamedTuple):
    """The floor, as a camera has it."""

    up: tuple[float, float, float]  # a unit vector in the optical frame
    height: float  # m of the camera above it

    @classmethod
    def below(cls, height: float, tilt: float = 0.0) -> Self:
        """The floor under a camera without roll.

        Args:
            height: of the camera above the floor, in m.
            tilt: how far it looks upwards, in rad.
        """
        if not 0 < height <= HIGHEST:
            raise ValueError(f"The height is {height}. Give metres, above 0 and up to {HIGHEST:g}.")
        if not abs(tilt) <= math.pi / 2 + 1e-3:
            raise ValueError(f"The tilt is {tilt}. Give radians upwards, from -1.571 to 1.571.")
        return cls((0.0, -math.cos(tilt), math.sin(tilt)), height)

    @property
    def tilt(self) -> float:
        """The angle between the optical axis and the floor, in rad. It is positive upwards."""
        return math.atan2(self.up[2], math.hypot(*self.up[:2]))

    @property
    def axes(self) -> np.ndarray:
        """Ahead along the floor, left and up in the optical frame, as rows."""
        up = np.divide(self.up, np.linalg.norm(self.up))
        left = np.cross(up, (0, 0, 1)) if abs(up[2]) < 1 - 1e-9 else np.array([-1.0, 0, 0])
        left = left / np.linalg.norm(left)
        return np.array([np.cross(left, up), left, up])


@dataclass(frozen=True, slots=True, eq=False)
class DepthImage:
    """One picture of a depth camera.

    `depth` is along the optical axis: floats are metres, and integers are millimetres, as in ROS.
    Zero, NaN and infinity all mean that nothing was read.
    """

    time: float  # s
    depth: np.ndarray  # (height, width)
    intrinsics: Intrinsics
    floor: FloorPlane | None = None  # None: a detector estimates it
    pose: Pose = ORIGIN  # the camera's x, y and yaw, in the frame that results are wanted in

    def __post_init__(self) -> None:
        lens, shape, subject = self.intrinsics, np.shape(self.depth), f"image at {self.time} s:"
        if shape != (lens.height, lens.width):
            raise ValueError(
                f"{subject} depth has shape {shape}, but the intrinsics are for "
                f"{(lens.height, lens.width)}. Give one number a pixel, and resize the intrinsics."
            )
        if (kind := np.asarray(self.depth).dtype).kind not in "fiu" or kind.itemsize == 1:
            raise ValueError(f"{subject} depth holds {kind}. Give metres or 16-bit millimetres.")
        if not (math.isfinite(sum(lens)) and min(lens[:4]) > 0):
            raise ValueError(f"{subject} it has {lens}. Give a size and focal lengths above 0.")
        if self.floor and not (0 < self.floor.height < math.inf and math.hypot(*self.floor.up) > 0):
            raise ValueError(f"{subject} it has {self.floor}. Give the camera's height above it.")
        if not math.isfinite(sum(self.pose)):
            raise ValueError(f"{subject} the pose is {self.pose}. Give a finite x, y and yaw.")

    def thinned(self, focal: float) -> tuple[np.ndarray, Intrinsics]:
        """Metres or NaN at every so many pixels, so that the focal length is near `focal`."""
        lens = self.intrinsics
        step = max(round(min(lens.fx, lens.fy) / focal), 1)
        values = np.asarray(self.depth)[::step, ::step]
        metres = values.astype(np.float32) * (1.0 if values.dtype.kind == "f" else 0.001)
        metres[~((metres > 0) & (metres < np.inf))] = np.nan
        return metres, Intrinsics(*metres.shape[::-1], *(each / step for each in lens[2:]))
