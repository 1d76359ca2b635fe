"""A filterpy filter for each person."""

import math
from collections.abc import Mapping

import numpy as np

from tracking.filters.base import AGILITY, POSITION, checked_agility, process_noise, transition


class Kalman:
    """filterpy's linear Kalman filter, with constant velocity and Cartesian observations."""

    def __init__(self, agility: float = AGILITY) -> None:
        self.agility = checked_agility(agility)

    def predict(self, tracks: np.ndarray, seconds: float) -> None:
        from filterpy.kalman import predict

        step, noise = transition(seconds), process_noise(seconds, self.agility)
        for track in tracks:
            track["state"], track["covariance"] = predict(
                track["state"], track["covariance"], step, noise
            )

    def correct(
        self, tracks: np.ndarray, observations: np.ndarray, sensor: tuple[float, float]
    ) -> None:
        from filterpy.kalman import update

        for track, seen in zip(tracks, observations, strict=True):
            if not math.isnan(seen["x"]):
                noise = np.array([[seen["xx"], seen["xy"]], [seen["xy"], seen["yy"]]])
                track["state"], track["covariance"] = update(
                    track["state"], track["covariance"], [seen["x"], seen["y"]], noise, POSITION
                )

    def snapshot(self) -> dict[str, np.ndarray]:
        return {}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """The tracks themselves hold all of this filter's state."""
