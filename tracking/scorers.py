"""How leg-like is a cluster?"""

import io
import json
import math
import os
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numba import njit

from tracking.clusters import FEATURES, LEFT_EDGE, RIGHT_EDGE, WIDTH
from tracking.files import store

FORMAT, VERSION = "hrsi-leg-trees", 1
ENSEMBLES = ("leg", "together")
LARGEST_FILE = 5_000_000  # bytes
DEPTH = 6
SPLITS = 2**DEPTH - 1
# A full binary tree. Node n leads to 2n + 2 if its feature is over its threshold, or else 2n + 1.
TREE = np.dtype(
    [("feature", "u1", SPLITS), ("threshold", "f4", SPLITS), ("leaf", "f4", SPLITS + 1)], align=True
)
SUREST = 6.0  # log-odds; no single scan deserves more trust


class LegScorer(Protocol):
    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        """Fill in each leg's `score` and `together` from its row of features."""


class BoostedTrees:
    """Gradient-boosted trees that tell a leg, and two legs together, from everything else.

    Each ensemble is a `TREE` array whose leaves add up to log-odds.
    """

    def __init__(self, leg: np.ndarray, together: np.ndarray) -> None:
        for trees in (leg, together):
            if trees.dtype != TREE or trees.ndim != 1 or (trees["feature"] >= FEATURES).any():
                raise ValueError(f"trees must be {DEPTH} deep and ask about {FEATURES} features")
            if not np.isfinite(trees["leaf"]).all():
                raise ValueError("leaves must be finite")
        self._leg, self._together = leg, together

    @staticmethod
    @cache
    def default() -> "BoostedTrees":
        return BoostedTrees.load(Path(__file__).with_name("leg_trees.json"))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BoostedTrees":
        with Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        fix = "Make one with `python -m tracking.training`."
        try:
            if len(data) > LARGEST_FILE:
                raise ValueError(f"it is over the limit of {LARGEST_FILE:,} bytes")
            stored = json.loads(data)
            if (stored["format"], stored["version"]) != (FORMAT, VERSION):
                if stored["format"] == FORMAT and stored["version"] > VERSION:
                    fix = "Upgrade hrsi-sim."
                raise ValueError(f"it is {stored['format']} version {stored['version']}")
            with np.errstate(over="raise"):
                return cls(*(np.array(list(map(tuple, stored[name])), TREE) for name in ENSEMBLES))
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
            raise ValueError(
                f"{path} is not a leg model of version {VERSION} ({error}). {fix}"
            ) from None

    def save(self, path: str | os.PathLike[str], credit: str = "") -> None:
        stored: dict[str, object] = {"format": FORMAT, "version": VERSION, "credit": credit}
        for name, trees in zip(ENSEMBLES, (self._leg, self._together), strict=True):
            stored[name] = [
                [feature.tolist(), _shortest(threshold), _shortest(leaf)]
                for feature, threshold, leaf in trees
            ]
        text = json.dumps(stored, separators=(",", ":")) + "\n"
        store(io.BytesIO(text.encode()), Path(path), force=True)

    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        _score_by_trees(features, self._leg, self._together, legs)


def _shortest(numbers: np.ndarray) -> list[float]:
    """The fewest digits that give the same 32-bit floats back."""
    return [float(str(number)) for number in numbers]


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


@njit(cache=True)
def sum_leaves(trees: np.ndarray, row: np.ndarray, least: float) -> float:
    total = 0.0
    for index in range(len(trees)):
        tree = trees[index]
        node = np.uint64(0)
        for _ in range(DEPTH):  # arithmetic, as branches here would be mispredicted half the time
            right = row[tree.feature[node]] > tree.threshold[node]
            node = node + node + np.uint64(1 + right)
        total += tree.leaf[node - np.uint64(SPLITS)]
        if total < least:  # most clusters are plainly not legs
            break
    return total


@njit(cache=True)
def _score_by_trees(
    features: np.ndarray, leg: np.ndarray, together: np.ndarray, legs: np.ndarray
) -> None:
    for index in range(len(legs)):
        score = sum_leaves(leg, features[index], -SUREST)
        legs[index].score, legs[index].together = min(max(score, -SUREST), SUREST), 0.0
        if score > -SUREST:
            odds = math.exp(min(sum_leaves(together, features[index], -SUREST), SUREST))
            legs[index].together = odds / (1 + odds)
