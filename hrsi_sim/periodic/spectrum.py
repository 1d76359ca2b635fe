"""Fits sums of sinusoids to observations that have been folded onto one cycle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, xlogy

MOST_NEWTON_STEPS = 30
CONVERGED = 1e-3  # largest change of a coefficient, relative to the link's scale
LARGEST_STEP = 2.0  # in log units; a longer Newton step can overshoot
PURSUIT_RIDGE = 1e-3
RATE_FLOOR = 1e-3  # of the mean; a count where none was expected costs much, but not all


class LinkFunction(NamedTuple):
    """How the sum of sinusoids becomes the expected value."""

    to_mean: Callable[[np.ndarray], np.ndarray]
    from_mean: Callable[[float], float]
    slope: Callable[[np.ndarray], np.ndarray]  # of `to_mean`, given the mean


LINKS = {
    "identity": LinkFunction(np.asarray, float, np.ones_like),
    "logistic": LinkFunction(expit, logit, lambda mean: mean * (1 - mean)),
    "log": LinkFunction(lambda total: np.exp(np.minimum(total, 700.0)), np.log, np.asarray),
}


def sinusoids(phases: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """A column of ones, then a cosine and a sine for each harmonic. Phases are in cycles."""
    angles = 2 * np.pi * np.outer(phases, harmonics)
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(phases), -1)
    return np.column_stack([np.ones(len(phases)), waves])


@dataclass(frozen=True, slots=True)
class Cycle:
    """Observations summed by phase, so that the cost of a fit does not grow with their number."""

    waves: np.ndarray  # `sinusoids` of harmonics 1, 2, ... at each observed phase
    weights: np.ndarray  # observations, or exposure, at each phase
    sums: np.ndarray

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.weights.sum())

    def without(self, part: Self) -> Self:
        weights, sums = self.weights - part.weights, self.sums - part.sums
        return type(self)(self.waves, np.maximum(weights, 0), np.maximum(sums, 0))

    def columns(self, harmonics: np.ndarray) -> np.ndarray:
        pairs = np.column_stack([2 * harmonics - 1, 2 * harmonics]).ravel()
        return self.waves[:, [0, *pairs]]

    def squared_error(self, predicted: np.ndarray) -> float:
        """The weighted sum of squared errors, less a term that no prediction can change."""
        return float(predicted @ (self.weights * predicted - 2 * self.sums))

    def deviance(self, predicted: np.ndarray) -> float:
        """The same for Poisson counts. Squared error would not mind being wrong in quiet hours."""
        floored = predicted + RATE_FLOOR * self.mean
        return float(self.weights @ predicted - xlogy(self.sums, floored).sum())

    def strongest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Harmonics and their amplitudes, each the strongest in what the earlier ones left.

        The plain Fourier sum would also find the rhythm of the observer: to a robot that looks
        only by day, each true period brings false ones with it.
        """
        shares = self.weights / self.weights.sum()
        harmonics, amplitudes = np.zeros(0, int), []
        residuals = self.sums - self.weights * self.mean
        for _ in range(min(count, self.waves.shape[1] // 2)):
            spectrum = np.hypot(*(residuals @ self.waves)[1:].reshape(-1, 2).T)
            spectrum[harmonics - 1] = -1.0
            # The longest period wins a tie: regular sampling makes its aliases just as strong.
            best = int(np.argmax(spectrum >= spectrum.max() * (1 - 1e-9)))
            harmonics = np.append(harmonics, best + 1)
            amplitudes.append(2 * spectrum[best] / self.weights.sum())
            columns = self.columns(harmonics)
            gram = (columns.T * shares) @ columns
            gram[1:, 1:] += PURSUIT_RIDGE * np.eye(2 * len(harmonics))
            fitted = columns @ np.linalg.solve(gram, self.sums @ columns / self.weights.sum())
            residuals = self.sums - self.weights * fitted
        return harmonics, np.array(amplitudes)

    def fit(self, columns: np.ndarray, penalties: np.ndarray, link: LinkFunction) -> np.ndarray:
        """Coefficients by Newton's method, with a ridge penalty for each harmonic."""
        total = self.weights.sum()
        mean = (self.sums.sum() + 1e-9 * (total - 2 * self.sums.sum())) / total  # keeps off 0, 1
        ridge = np.concatenate([[1e-12], np.repeat(penalties, 2)]) * link.slope(np.array(mean))
        coefficients = np.zeros(columns.shape[1])
        coefficients[0] = link.from_mean(mean)
        for _ in range(MOST_NEWTON_STEPS):
            expected = link.to_mean(columns @ coefficients)
            gradient = (self.sums - self.weights * expected) @ columns / total
            curvature = (columns.T * (self.weights * link.slope(expected) / total)) @ columns
            step = np.linalg.solve(curvature + np.diag(ridge), gradient - ridge * coefficients)
            if link is LINKS["identity"]:
                return coefficients + step
            longest = np.abs(step).max()
            coefficients += step / max(longest / LARGEST_STEP, 1.0)
            if longest < CONVERGED:
                break
        return coefficients
