"""Arithmetic on poses, which are (x, y, yaw)."""

import math
from collections.abc import Sequence

import numpy as np

from tracking.scan import Pose

AnyPose = Sequence[float] | np.ndarray


def compose(frame: AnyPose, pose: AnyPose) -> Pose:
    """A pose that is given in `frame`, in the frame that `frame` is given in."""
    x, y, yaw = map(float, frame)
    cos, sin = math.cos(yaw), math.sin(yaw)
    ahead, left, turn = map(float, pose)
    return x + cos * ahead - sin * left, y + sin * ahead + cos * left, yaw + turn


def inverse(pose: AnyPose) -> Pose:
    x, y, yaw = map(float, pose)
    cos, sin = math.cos(yaw), math.sin(yaw)
    return -cos * x - sin * y, sin * x - cos * y, -yaw


def difference(pose: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Axis by axis, with the turn taken the short way round. Either may be rows of poses."""
    apart = pose - other
    apart[..., 2] = (apart[..., 2] + math.pi) % math.tau - math.pi
    return apart


def rotation(yaw: float) -> np.ndarray:
    return np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
