"""FreMEn (Krajník and others), with shrinkage, a link, and an order that it chooses itself."""

import math
import os
import warnings
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hrsi_sim.periodic.selection import Curve, best_curves, choices
from hrsi_sim.periodic.spectrum import LINKS, Cycle, sinusoids
from qtc.files.clocks import per_unix_second
from qtc.storage import read_document, write_document

HOUR, WEEK = 3600.0, 604_800.0  # s
LATEST = 1e11  # s, in the year 5138
LONGEST_LOG = 20 * 365 * 86_400.0  # s; a week of milliseconds looks as long
DAY_IN_MILLISECONDS = 86_400_000.0  # a period this long is in the same finer unit as the times
PHASES = 12  # to the shortest period
MOST_HARMONICS = 1008  # a week down to ten minutes
MOST_ORDER = 100
FOLDS = 5
BATCH = 50_000  # times predicted at once, which bounds the memory
KINDS = {"state": (("identity", "logistic"), 1.0), "rate": (("identity", "log"), math.inf)}
LARGEST_NUMBER = 1e100  # in a file; sums of larger ones may overflow
FILE_KIND, FILE_VERSION = "periodic model", 1


class PeriodicModel:
    """Predicts a binary state, or the rate of some event, from the time of day and week.

    Args:
        kind: "state" for something that is true or false, or "rate" for counts of events.
        order: how many periods to use. By default, held-back training time decides.
        longest_period: in s. The candidate periods are this divided by 1, 2, 3 and so on.
        shortest_period: in s, at which the candidates end.
    """

    def __init__(
        self,
        kind: Literal["state", "rate"] = "state",
        *,
        order: int | None = None,
        longest_period: float = WEEK,
        shortest_period: float = HOUR,
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f'kind is {kind!r}. Use "state" or "rate".')
        if not (shortest_period > 0 and 1 <= longest_period / shortest_period <= MOST_HARMONICS):
            raise ValueError(
                f"The periods run from {longest_period} s down to {shortest_period} s. Keep both "
                f"above zero, and the longest 1 to {MOST_HARMONICS} times the shortest."
            )
        self._harmonics = math.floor(longest_period / shortest_period + 1e-9)
        highest = min(self._harmonics, MOST_ORDER)
        if order is not None and order not in range(highest + 1):
            raise ValueError(f"order is {order!r}. Give 0 to {highest}, or None to have it chosen.")
        self.kind = kind
        self.order = None if order is None else int(order)
        self.longest_period = float(longest_period)
        self.shortest_period = float(shortest_period)
        self._links, self._ceiling = KINDS[kind]
        self._curves: list[Curve] = []
        self._dispersion = 1.0

    def fit(self, times: ArrayLike, states: ArrayLike, exposures: ArrayLike = 1.0) -> Self:
        """Learn from observations in any order and at any spacing.

        Args:
            times: seconds, datetimes, or Unix times in milli-, micro- or nanoseconds.
            states: 0 or 1 at each time, or counts for a rate. NaN is no observation.
            exposures: for a rate, how long each count took, in the unit that the rate is to
                have. For a state, the weight of each observation.

        Returns:
            This model.
        """
        times, states, exposures = self._observations(times, states, exposures)
        known = np.flatnonzero(~np.isnan(states) & (exposures > 0))
        if not len(known):
            raise ValueError("There are no observations. Give at least one time and its state.")
        known = known[np.argsort(times[known], kind="stable")]
        times, states, exposures = times[known], states[known], exposures[known]
        if self.longest_period < DAY_IN_MILLISECONDS and times[-1] - times[0] > LONGEST_LOG:
            warnings.warn(
                f"The times run from {times[0]:.0f} to {times[-1]:.0f} s, over 20 years. "
                "If they count milliseconds or less, convert them to seconds.",
                stacklevel=2,
            )
        whole, folds = self._fold(
            times, states * exposures if self.kind == "state" else states, exposures
        )
        options = choices(self.order if folds else self.order or 0, self._links, self._harmonics)
        self._curves = best_curves(whole, folds, options, self._ceiling)
        if self.kind == "rate":
            expected = self.predict(times) * exposures
            scatter = ((states - expected) ** 2).sum() / max(expected.sum(), 1e-12)
            self._dispersion = max(float(scatter), 1.0)
        return self

    def predict(self, times: ArrayLike) -> np.ndarray:
        """The probability that the state is 1, or the rate, in the shape of `times`."""
        curves, seconds = self._fitted(), self._seconds(times)
        phases = self._phases(seconds.ravel())
        batches = [
            np.mean([curve.at(batch, self._ceiling) for curve in curves], axis=0)
            for batch in (phases[start : start + BATCH] for start in range(0, len(phases), BATCH))
        ]
        return np.concatenate([np.zeros(0), *batches]).reshape(seconds.shape)[()]

    def plausibility(
        self, times: ArrayLike, states: ArrayLike, exposures: ArrayLike = 1.0
    ) -> np.ndarray:
        """The probability of each state, or of a count at least as far out on the same side.

        `times`, `states` and `exposures` are as for `fit`. Counts are negative binomial, with the
        scatter that the training counts had.
        """
        times, states, exposures = self._observations(times, states, exposures)
        predicted = self.predict(times)
        if self.kind == "state":
            return states * predicted + (1 - states) * (1 - predicted)
        success = 1 / max(self._dispersion, 1 + 1e-6)
        size = np.maximum(predicted * exposures, 1e-12) * success / (1 - success)
        at_most = special.betainc(size, states + 1, success)
        at_least = special.betainc(np.maximum(states, 1e-300), size, 1 - success)
        return np.minimum(at_most, at_least)

    def anomalies(
        self,
        times: ArrayLike,
        states: ArrayLike,
        exposures: ArrayLike = 1.0,
        *,
        confidence: float = 0.95,
    ) -> np.ndarray:
        """Find the observations that the model did not expect.

        Args:
            times: as for `fit`.
            states: as for `fit`.
            exposures: as for `fit`.
            confidence: from 0.5 to under 1. A state is unexpected if its probability is under
                1 less this, and a count if it lies outside the central interval of this size.

        Returns:
            True for each unexpected observation.
        """
        if not 0.5 <= confidence < 1:
            raise ValueError(f"confidence is {confidence}. Give at least 0.5 and less than 1.")
        sides = 2 if self.kind == "rate" else 1
        return self.plausibility(times, states, exposures) < (1 - confidence) / sides

    @property
    def periods_(self) -> np.ndarray:
        """Seconds, strongest first, in the fit that predicted held-back time best."""
        return self.longest_period / self._fitted()[0].harmonics

    @property
    def order_(self) -> int:
        """How many periods the fitted model uses."""
        return len(self.periods_)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as a JSON file."""
        names = ("kind", "order", "longest_period", "shortest_period")
        content = {
            "settings": {name: getattr(self, name) for name in names},
            "dispersion": self._dispersion,
            "curves": [(link, k.tolist(), c.tolist()) for link, k, c in self._fitted()],
        }
        write_document(Path(path), FILE_KIND, FILE_VERSION, content)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model that `save` wrote."""
        stored = read_document(Path(path), FILE_KIND, FILE_VERSION)
        try:
            model = cls(**stored["settings"])
            model._dispersion = float(stored["dispersion"])
            model._curves = [
                Curve(link, np.array(harmonics, int), np.array(coefficients, float))
                for link, harmonics, coefficients in stored["curves"]
            ]
            if any(curve.link not in LINKS for curve in model._curves):
                raise ValueError("unknown link")
            numbers = np.hstack([model._dispersion, *(each.coefficients for each in model._curves)])
            if not (np.abs(numbers) < LARGEST_NUMBER).all():
                raise ValueError("a number is not finite, or far too large")
            model.predict(0.0)  # fails unless the tables fit together
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise ValueError(f"{path} is damaged ({error}). Fit and save it again.") from None
        return model

    def _fitted(self) -> list[Curve]:
        if not self._curves:
            raise ValueError("The model has not been fitted. Call fit(times, states) first.")
        return self._curves

    def _seconds(self, times: ArrayLike) -> np.ndarray:
        counts = _as_counts(times)
        if self.longest_period >= DAY_IN_MILLISECONDS:
            return counts
        seconds = counts / per_unix_second(counts)
        advice = "That is neither seconds nor a Unix time in a finer unit. Convert it to seconds."
        _refuse(np.abs(seconds) > LATEST, counts, "times", advice)
        return seconds

    def _phases(self, seconds: np.ndarray) -> np.ndarray:
        return seconds % self.longest_period / self.longest_period

    def _fold(
        self, times: np.ndarray, sums: np.ndarray, weights: np.ndarray
    ) -> tuple[Cycle, list[Cycle]]:
        """All the observations, and unbroken stretches of them to hold back in turn.

        Neighbours in time are alike, so folds drawn at random would reward overfitting.
        """
        count = PHASES * self._harmonics
        nearest = np.rint(self._phases(times) * count).astype(int) % count
        observed, slots = np.unique(nearest, return_inverse=True)
        waves = sinusoids(observed / count, np.arange(1, self._harmonics + 1))

        def cycle(rows: np.ndarray) -> Cycle:
            totals = (np.bincount(slots[rows], each[rows], len(waves)) for each in (weights, sums))
            return Cycle(waves, *totals)

        rows = np.arange(len(times))
        stretches = np.array_split(rows, FOLDS) if len(rows) >= FOLDS else []
        return cycle(rows), [cycle(stretch) for stretch in stretches]

    def _observations(
        self, times: ArrayLike, states: ArrayLike, exposures: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        times = np.atleast_1d(self._seconds(times))
        states = np.atleast_1d(_numbers(states, "states"))
        exposures = _numbers(exposures, "exposures")
        if (
            times.ndim != 1
            or times.shape != states.shape
            or exposures.shape not in ((), times.shape)
        ):
            raise ValueError(
                f"times, states and exposures have the shapes {times.shape}, {states.shape} and "
                f"{exposures.shape}. Give flat lists of one length; exposures may be one number."
            )
        advice = 'A state is 0 or 1; for counts, use PeriodicModel("rate").'
        wrong = (states < 0) | (states > self._ceiling) | np.isinf(states)
        _refuse(wrong, states, "states", advice if self.kind == "state" else "Give counts from 0.")
        exposures = np.broadcast_to(exposures, times.shape)
        _refuse(
            ~np.isfinite(exposures) | (exposures < 0), exposures, "exposures", "Give 0 or more."
        )
        return times, states, exposures


def _as_counts(times: ArrayLike) -> np.ndarray:
    """Datetimes count by the clock on the wall, which is what people keep to."""
    values = np.asarray(times)
    if values.dtype == object and values.size and hasattr(values.flat[0], "tzinfo"):
        naive = [each.replace(tzinfo=None) for each in values.flat]
        values = np.array(naive, "datetime64[us]").reshape(values.shape)
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    if values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    seconds = _numbers(values, "times")
    _refuse(~np.isfinite(seconds), seconds, "times", "Give seconds or datetimes.")
    return seconds


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values, dtype=float)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} must be numbers ({error}).") from None


def _refuse(wrong: np.ndarray, values: np.ndarray, name: str, advice: str) -> None:
    if wrong.any():
        index = int(wrong.argmax())
        raise ValueError(f"{name}[{index}] is {values.flat[index]}. {advice}")
