"""A detection as a filter sees it: as x and y, or as range and bearing from the sensor."""

import math

import numpy as np

from tracking.filters.base import POSITION
from tracking.records import Row

NEAREST_POLAR = 0.3  # m; right by the sensor, a bearing means little


class Cartesian:
    def __init__(self, seen: Row) -> None:
        self.value = np.array([seen["x"], seen["y"]])
        self.noise = np.array([[seen["xx"], seen["xy"]], [seen["xy"], seen["yy"]]])

    def expected(self, states: np.ndarray) -> np.ndarray:
        return states[..., :2]

    def jacobian(self, state: np.ndarray) -> np.ndarray:
        return POSITION


class Polar(Cartesian):
    """Bearings count from the detection's own, so that none has to be wrapped at half a turn."""

    def __init__(self, seen: Row, sensor: tuple[float, float]) -> None:
        super().__init__(seen)
        self._sensor = np.array(sensor)
        offset = self.value - self._sensor
        self._ahead = complex(*offset)
        slopes = self.jacobian(self.value)[:, :2]
        self.value, self.noise = self.expected(self.value), slopes @ self.noise @ slopes.T

    def expected(self, states: np.ndarray) -> np.ndarray:
        offsets = (states[..., :2] - self._sensor) @ (1, 1j)
        return np.stack([np.abs(offsets), np.angle(offsets / self._ahead)], axis=-1)

    def jacobian(self, state: np.ndarray) -> np.ndarray:
        x, y = state[:2] - self._sensor
        distance = max(math.hypot(x, y), 1e-6)
        return np.array([[x, y, 0, 0], [-y / distance, x / distance, 0, 0]]) / distance


def observation(seen: Row, sensor: tuple[float, float], polar: bool) -> Cartesian:
    if polar and math.dist((seen["x"], seen["y"]), sensor) > NEAREST_POLAR:
        return Polar(seen, sensor)
    return Cartesian(seen)
