"""People as another sensor reports them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tracking.records import DETECTION
from tracking.scan import ORIGIN, Pose

MOST_DETECTIONS = 1000


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """The people that a camera, say, saw at one time, in the frame of the tracker's results."""

    time: float  # s
    positions: ArrayLike  # m, (n, 2)
    covariance: ArrayLike = 0.04  # m²: one variance, one (2, 2) matrix, or a matrix each
    confidence: ArrayLike = 0.9  # probability that it is a person; one for all, or one each
    sensor: tuple[float, float] = (0.0, 0.0)  # m, where it was; polar filters measure from there

    @classmethod
    def polar(
        cls,
        time: float,
        ranges: ArrayLike,
        bearings: ArrayLike,
        *,
        pose: Pose = ORIGIN,
        range_noise: float = 0.3,
        bearing_noise: float = 0.03,
        confidence: ArrayLike = 0.9,
    ) -> Self:
        """Detections that are given as ranges and bearings from a sensor.

        Args:
            time: in s, on the scans' clock.
            ranges: in m.
            bearings: in rad, anticlockwise from the sensor's heading.
            pose: the sensor's x, y and yaw.
            range_noise: one standard deviation, in m.
            bearing_noise: one standard deviation, in rad.
            confidence: the probability of being a person, for all or for each.
        """
        ranges, angles = np.atleast_1d(ranges)[:, None], np.atleast_1d(bearings) + pose[2]
        if len(ranges) not in (1, len(angles)) and len(angles) != 1:
            raise ValueError(
                f"detections at {time} s: {len(ranges)} ranges for {len(angles)} bearings. "
                "Give one each."
            )
        angles = np.broadcast_to(angles, np.broadcast_shapes(angles.shape, ranges.shape[:1]))
        ahead = np.column_stack([np.cos(angles), np.sin(angles)])
        axes = np.stack([range_noise * ahead, bearing_noise * ranges * ahead[:, ::-1] * (-1, 1)], 2)
        return cls(time, pose[:2] + ranges * ahead, axes @ axes.mT, confidence, pose[:2])

    def rows(self, frame: Pose = ORIGIN) -> np.ndarray:
        """As `DETECTION` rows in the world, if the detections' frame has this pose in it."""
        positions, covariances, confidences = self._checked()
        cos, sin = math.cos(frame[2]), math.sin(frame[2])
        turn = np.array([[cos, -sin], [sin, cos]])
        rows = np.zeros(len(positions), DETECTION)
        rows["x"], rows["y"] = (positions @ turn.T + frame[:2]).T
        rows["xx"], rows["xy"], _, rows["yy"] = (turn @ covariances @ turn.T).reshape(-1, 4).T
        confidences = confidences.clip(0.001, 0.999)
        rows["score"], rows["legs"] = np.log(confidences / (1 - confidences)), 2
        rows["stride"], rows["reported"] = np.nan, True
        return rows

    def _checked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        positions = np.asarray(self.positions, dtype=float)
        positions = positions.reshape(-1, 2) if positions.size in (0, 2) else positions
        count, subject = len(positions), f"detections at {self.time} s:"
        if positions.shape != (count, 2) or count > MOST_DETECTIONS:
            raise ValueError(
                f"{subject} positions has shape {positions.shape}. "
                f"Give (n, 2), for at most {MOST_DETECTIONS} people."
            )
        if not np.isfinite(positions).all():
            raise ValueError(f"{subject} a position is not finite. Leave it out.")
        spread = np.asarray(self.covariance, dtype=float)
        spread = spread * np.eye(2) if spread.ndim == 0 else spread
        fits = spread.shape in ((2, 2), (count, 2, 2)) and np.isfinite(spread).all()
        if not (fits and (np.linalg.eigvalsh(spread) > 0).all()):
            raise ValueError(
                f"{subject} covariance is {self.covariance}. Give a positive variance, or "
                "positive definite (2, 2) matrices: one for all, or one each."
            )
        sure = np.asarray(self.confidence, dtype=float)
        if sure.shape not in ((), (count,)) or not ((sure >= 0) & (sure <= 1)).all():
            raise ValueError(
                f"{subject} confidence is {self.confidence}. Give a probability, or one each."
            )
        return positions, np.broadcast_to(spread, (count, 2, 2)), sure
