"""Walking, turning and standing, each with a filter of its own."""

import math
from typing import Any

import numpy as np

from tracking.filters.base import AGILITY, POSITION, process_noise, transition
from tracking.filters.individual import IndividualFilter
from tracking.filters.observations import Cartesian
from tracking.records import Row

MODES = ("walking", "turning_left", "turning_right", "standing")
AGILITY_SHARES = (0.4, 1.0, 1.0, 0.02)  # of the filter's agility, in each mode
TURN_RATE = 1.3  # rad/s
STOPPING_TIME = 0.15  # s
MODE_LIFETIME = 3.0  # s
MODE = np.dtype([("probability", "f8"), ("state", "f8", 4), ("covariance", "f8", (4, 4))])


class InteractingMultipleModels(IndividualFilter):
    """filterpy's IMM estimator over a straight walk, a turn to either side, and standing."""

    def __init__(self, agility: float = AGILITY) -> None:
        super().__init__(agility)
        self._ids: dict[int, int] = {}

    def modes(self, track_id: int) -> dict[str, float]:
        """The probability of each mode, from the scan after the track was first reported."""
        if not track_id or track_id not in self._ids:
            raise ValueError(f"track {track_id} is not being followed.")
        probabilities = self._memories[self._ids[track_id]]["probability"]
        return dict(zip(MODES, probabilities.tolist(), strict=True))

    def predict(self, tracks: np.ndarray, seconds: float) -> None:
        self._ids = dict(tracks[["id", "key"]].tolist())
        super().predict(tracks, seconds)

    def _begin(self, track: Row) -> np.ndarray:
        return np.array([(1 / len(MODES), track["state"], track["covariance"])] * len(MODES), MODE)

    def _predict(self, track: Row, memory: np.ndarray, seconds: float) -> None:
        stay = math.exp(-abs(seconds) / MODE_LIFETIME)
        estimator = _estimator(memory, stay * np.eye(len(MODES)) + (1 - stay) / len(MODES))
        steps = (
            transition(seconds),
            _turning(seconds, TURN_RATE),
            _turning(seconds, -TURN_RATE),
            np.diag([1.0, 1.0, *2 * [math.exp(-abs(seconds) / STOPPING_TIME)]]),
        )
        for mode, step, share in zip(estimator.filters, steps, AGILITY_SHARES, strict=True):
            mode.F, mode.Q = step, process_noise(seconds, share * self.agility)
        estimator.predict()
        _store(estimator, estimator.cbar, memory, track)

    def _correct(self, track: Row, memory: np.ndarray, seen: Cartesian) -> None:
        estimator = _estimator(memory, np.eye(len(MODES)))  # the modes switched in the prediction
        for mode in estimator.filters:
            mode.R = seen.noise
        estimator.update(seen.value)
        _store(estimator, estimator.mu, memory, track)


def _estimator(memory: np.ndarray, switching: np.ndarray) -> Any:
    from filterpy.kalman import IMMEstimator, KalmanFilter

    filters = [KalmanFilter(dim_x=4, dim_z=2) for _ in MODES]
    for mode, known in zip(filters, memory, strict=True):
        mode.x, mode.P, mode.H = known["state"], known["covariance"], POSITION
    return IMMEstimator(filters, memory["probability"] + 1e-12, switching)


def _store(estimator: Any, probabilities: np.ndarray, memory: np.ndarray, track: Row) -> None:
    memory[:] = [
        (p, mode.x, mode.P) for p, mode in zip(probabilities, estimator.filters, strict=True)
    ]
    track["state"], track["covariance"] = estimator.x, estimator.P


def _turning(seconds: float, rate: float) -> np.ndarray:
    """A coordinated turn."""
    cos, sin = math.cos(rate * seconds), math.sin(rate * seconds)
    step = np.eye(4)
    step[:2, 2:] = np.array([[sin, cos - 1], [1 - cos, sin]]) / rate
    step[2:, 2:] = (cos, -sin), (sin, cos)
    return step
