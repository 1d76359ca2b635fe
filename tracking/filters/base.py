"""What the tracker asks of a filter, and the motion model that the filters share."""

import math
from collections.abc import Mapping
from typing import Protocol

import numpy as np

AGILITY = 0.6  # m²/s³, the spectral density of a walker's acceleration
POSITION = np.eye(2, 4)  # picks x and y out of x, y, vx, vy


class Filter(Protocol):
    """Estimates the motion of all tracks. One instance serves one tracker."""

    def predict(self, tracks: np.ndarray, seconds: float) -> None:
        """Move the tracks on in time, in place.

        Args:
            tracks: a structured array, with each track's `state` (x, y, vx, vy) and `covariance`.
            seconds: since the last scan. It is negative for a scan that comes late.
        """

    def correct(
        self, tracks: np.ndarray, observations: np.ndarray, sensor: tuple[float, float]
    ) -> None:
        """Correct the tracks by what was seen, in place.

        Args:
            tracks: as for `predict`.
            observations: a row for each track, with `x` and `y` in m and their covariance as `xx`,
                `xy` and `yy`. Its `x` is NaN if the track was not seen.
            sensor: the laser's x and y, in m.
        """

    def snapshot(self) -> dict[str, np.ndarray]:
        """Whatever the filter knows beyond the tracks' means and covariances."""

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None: ...


def checked_agility(agility: float) -> float:
    if not 0 < agility < math.inf:
        raise ValueError(f"agility is {agility}. Give a positive density in m²/s³, such as 0.6.")
    return float(agility)


def transition(seconds: float) -> np.ndarray:
    """Constant velocity."""
    return np.eye(4) + seconds * np.eye(4, k=2)


def process_noise(seconds: float, agility: float) -> np.ndarray:
    """White acceleration. Going back in time adds doubt just as going forward does."""
    axis = [[seconds**2 / 3, seconds / 2], [seconds / 2, 1.0]]
    return agility * abs(seconds) * np.kron(axis, np.eye(2))
