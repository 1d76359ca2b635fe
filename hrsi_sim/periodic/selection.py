"""Chooses order, shrinkage and link by how well they predict time that was held back."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hrsi_sim.periodic.spectrum import LINKS, Cycle, sinusoids

ORDERS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
SHRINKAGES = (1e-4, 1e-3, 1e-2, 1e-1)
AVERAGED = 8  # of the best choices; the single best is partly luck
MOST_WEAKNESS = 1e6


class Candidate(NamedTuple):
    order: int
    shrinkage: float
    link: str


class Curve(NamedTuple):
    """One fitted sum of sinusoids."""

    link: str
    harmonics: np.ndarray  # strongest first
    coefficients: np.ndarray

    def at(self, phases: np.ndarray, ceiling: float) -> np.ndarray:
        return self.on(sinusoids(phases, self.harmonics), ceiling)

    def on(self, columns: np.ndarray, ceiling: float) -> np.ndarray:
        return np.clip(LINKS[self.link].to_mean(columns @ self.coefficients), 0.0, ceiling)


def choices(order: int | None, links: Sequence[str], harmonics: int) -> list[Candidate]:
    """Everything worth trying, the simplest first, so that it wins a tie."""
    orders = sorted({min(each, harmonics) for each in ORDERS}) if order is None else [order]
    return [Candidate(n, each, link) for n in orders for each in SHRINKAGES for link in links]


def best_curves(
    whole: Cycle, folds: Sequence[Cycle], options: Sequence[Candidate], ceiling: float
) -> list[Curve]:
    """Fit the best options to all the data. Each fold's periods are found without it, too."""
    loss = Cycle.deviance if math.isinf(ceiling) else Cycle.squared_error
    errors: Counter[Candidate] = Counter()
    for fold in folds:
        for choice, curve in zip(options, _fit(whole.without(fold), options), strict=True):
            error = loss(fold, curve.on(fold.columns(curve.harmonics), ceiling))
            errors.update({choice: round(error / whole.weights.sum(), 12)})
    return list(_fit(whole, sorted(options, key=errors.__getitem__)[:AVERAGED]))


def _fit(cycle: Cycle, options: Sequence[Candidate]) -> Iterator[Curve]:
    harmonics, amplitudes = cycle.strongest(max(choice.order for choice in options))
    # A weak harmonic is more likely to be noise, so it is shrunk more.
    power = amplitudes**2 + np.finfo(float).tiny
    weakness = power.max(initial=0) / np.maximum(power, power.max(initial=0) / MOST_WEAKNESS)
    for order, shrinkage, link in options:
        columns = cycle.columns(harmonics[:order])
        coefficients = cycle.fit(columns, shrinkage * weakness[:order], LINKS[link])
        yield Curve(link, harmonics[:order], coefficients)
