"""filterpy's Kalman filters, with constant velocity. filterpy is slow to import, so it waits."""

import numpy as np

from tracking.filters.base import AGILITY, POSITION, process_noise, transition
from tracking.filters.individual import IndividualFilter
from tracking.filters.observations import Cartesian
from tracking.records import Row


class _ConstantVelocity(IndividualFilter):
    def _predict(self, track: Row, memory: np.ndarray, seconds: float) -> None:
        from filterpy.kalman import predict

        step, noise = transition(seconds), process_noise(seconds, self.agility)
        track["state"], track["covariance"] = predict(
            track["state"], track["covariance"], step, noise
        )


class Kalman(_ConstantVelocity):
    """The linear filter, which takes Cartesian observations only.

    Args:
        agility: the density of white acceleration, in m²/s³. Every filter takes it.
    """

    def __init__(self, agility: float = AGILITY) -> None:
        super().__init__(agility)

    def _correct(self, track: Row, memory: np.ndarray, seen: Cartesian) -> None:
        from filterpy.kalman import update

        track["state"], track["covariance"] = update(
            track["state"], track["covariance"], seen.value, seen.noise, POSITION
        )


class ExtendedKalman(_ConstantVelocity):
    """Linearises the observation about the prediction. Give `polar=True` for range and bearing."""

    def _correct(self, track: Row, memory: np.ndarray, seen: Cartesian) -> None:
        from filterpy.kalman import ExtendedKalmanFilter

        person = ExtendedKalmanFilter(dim_x=4, dim_z=2)
        person.x, person.P = track["state"], track["covariance"]
        person.update(seen.value, seen.jacobian, seen.expected, seen.noise)
        track["state"], track["covariance"] = person.x, person.P


class UnscentedKalman(_ConstantVelocity):
    """Observes through sigma points. Give `polar=True` for range and bearing."""

    def _correct(self, track: Row, memory: np.ndarray, seen: Cartesian) -> None:
        from filterpy.kalman import MerweScaledSigmaPoints, UnscentedKalmanFilter

        points = MerweScaledSigmaPoints(4, alpha=0.5, beta=2.0, kappa=0.0)
        person = UnscentedKalmanFilter(4, 2, dt=0.0, hx=seen.expected, fx=None, points=points)
        person.x, person.P = track["state"], track["covariance"]
        # The motion is linear, so the prediction is exact and needs no sigma points of its own.
        person.sigmas_f = points.sigma_points(person.x, person.P)
        person.update(seen.value, seen.noise)
        track["state"], track["covariance"] = person.x, person.P
