"""A Gaussian mixture over a surface."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_POINTS = 160  # along each side
REACH = 3.0  # standard deviations that a grid covers


@dataclass(frozen=True, slots=True, eq=False)
class Density:
    """Where something probably is. Call it with points for the probability per square metre."""

    weights: np.ndarray  # (k,), with a sum of 1
    means: np.ndarray  # (k, 2) m
    covariances: np.ndarray  # (k, 2, 2) m²

    def __call__(self, xy: ArrayLike) -> Any:
        points = np.asarray(xy, dtype=np.float64)
        if points.shape[-1:] != (2,):
            raise ValueError(f"xy has shape {points.shape}. Give points of x and y.")
        total = np.zeros(points.shape[:-1])
        for weight, mean, covariance in zip(
            self.weights, self.means, self.covariances, strict=True
        ):
            offsets = points - mean
            squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=-1)
            total += weight * np.exp(-squares / 2) / math.sqrt(np.linalg.det(covariance))
        return total / math.tau

    @property
    def most_likely(self) -> np.ndarray:
        """The x and y of the highest point of `grid`."""
        x, y, values = self.grid()
        row, column = np.unravel_index(values.argmax(), values.shape)
        return np.array([x[column], y[row]])

    def grid(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x, y and the values at [y, x], over nearly all of the probability."""
        reach = REACH * np.sqrt(np.diagonal(self.covariances, axis1=1, axis2=2))
        low, high = (self.means - reach).min(axis=0), (self.means + reach).max(axis=0)
        x, y = np.linspace(low, high, GRID_POINTS).T
        return x, y, self(np.stack(np.meshgrid(x, y), axis=-1))

    def sample(self, count: int, seed: int | np.random.Generator = 0) -> np.ndarray:
        """Draw `count` positions, as (count, 2) m. The same `seed` gives the same ones."""
        random = np.random.default_rng(seed)
        parts = random.choice(len(self.weights), count, p=self.weights)
        shapes = np.linalg.cholesky(self.covariances)[parts]
        return self.means[parts] + (shapes @ random.standard_normal((count, 2, 1)))[..., 0]

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw filled contours, on Matplotlib's current axes by default."""
        from hrsi_sim.scenes.drawing import draw_density

        return draw_density(*self.grid(), axes)
