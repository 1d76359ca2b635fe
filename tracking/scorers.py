"""How leg-like is a cluster?"""

from typing import Protocol

import numpy as np
from numba import njit

from tracking.clusters import LEFT_EDGE, RIGHT_EDGE, WIDTH


class LegScorer(Protocol):
    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        """Fill in each leg's `score` and `together` from its row of features."""


class WidthRule:
    """The classic baseline: a leg is 5 to 40 cm wide and stands clear of what is behind it."""

    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        _score_widths(features, legs)


@njit(cache=True)
def _score_widths(features: np.ndarray, legs: np.ndarray) -> None:
    for index in range(len(legs)):
        row = features[index]
        clear_edges = int(row[LEFT_EDGE] > 0.25) + int(row[RIGHT_EDGE] > 0.25)
        legs[index].score = 2.5 * clear_edges - 3.0 if 0.05 <= row[WIDTH] <= 0.4 else -3.0
        legs[index].together = 0.9 if row[WIDTH] > 0.22 else 0.05
