"""How leg-like is a cluster?"""

import io
import json
import math
import os
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from tracking.clusters import FEATURES, LEFT_EDGE, RIGHT_EDGE, WIDTH
from tracking.compiling import inlined, kernel
from tracking.files import store
from tracking.records import Row

FORMAT, VERSION = "hrsi-leg-trees", 1
ENSEMBLES = ("leg", "together")
LARGEST_FILE = 5_000_000  # bytes
DEPTH = 6
SPLITS = 2**DEPTH - 1
# A full binary tree. Node n leads to 2n + 2 if its feature is over its threshold, or else 2n + 1.
TREE = np.dtype(
    [("feature", "u1", SPLITS), ("threshold", "f4", SPLITS), ("leaf", "f4", SPLITS + 1)], align=True
)
TREES_AT_ONCE = 8  # that are descended together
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
        self.trees = np.ascontiguousarray(leg), np.ascontiguousarray(together)

    @staticmethod
    @cache
    def default() -> "BoostedTrees":
        """The trees that ship with the package."""
        return BoostedTrees.load(Path(__file__).with_name("leg_trees.json"))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BoostedTrees":
        """Read a JSON file that `save` or `python -m tracking.training` wrote."""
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
        """Write a JSON file, or replace it. `credit` is stored too, to name the training data."""
        stored: dict[str, object] = {"format": FORMAT, "version": VERSION, "credit": credit}
        for name, trees in zip(ENSEMBLES, self.trees, strict=True):
            stored[name] = [
                [feature.tolist(), _shortest(threshold), _shortest(leaf)]
                for feature, threshold, leaf in trees
            ]
        text = json.dumps(stored, separators=(",", ":")) + "\n"
        store(io.BytesIO(text.encode()), Path(path), force=True)

    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        """Fill in `score` and `together` of each row of `legs`, from its row of `features`."""
        score_by_trees(features, *self.trees, legs)


def _shortest(numbers: np.ndarray) -> list[float]:
    """The fewest digits that give the same 32-bit floats back."""
    return [float(str(number)) for number in numbers]


class WidthRule:
    """The classic baseline: a leg is 5 to 40 cm wide and stands clear of what is behind it."""

    def score(self, features: np.ndarray, legs: np.ndarray) -> None:
        _score_widths(features, legs)


@kernel
def _score_widths(features: np.ndarray, legs: np.ndarray) -> None:
    for index in range(len(legs)):
        row = features[index]
        clear_edges = int(row[LEFT_EDGE] > 0.25) + int(row[RIGHT_EDGE] > 0.25)
        legs[index].score = 2.5 * clear_edges - 3.0 if 0.05 <= row[WIDTH] <= 0.4 else -3.0
        legs[index].together = 0.9 if row[WIDTH] > 0.22 else 0.05


@inlined
def _branch(tree: Row, node: np.uint64, row: np.ndarray) -> np.uint64:
    """By arithmetic, as a jump here would be mispredicted half the time."""
    return node + node + np.uint64(1 + (row[tree.feature[node]] > tree.threshold[node]))


@kernel
def sum_leaves(trees: np.ndarray, row: np.ndarray, least: float) -> float:
    """The sum, or as much of it as first falls under `least`: most clusters are plainly no legs."""
    total, first = 0.0, 0
    while first + TREES_AT_ONCE <= len(trees) and total >= least:
        some = trees[first:]
        a = b = c = d = e = f = g = h = np.uint64(0)
        for _ in range(DEPTH):  # a step down one tree waits for memory, while the others go on
            a, b = _branch(some[0], a, row), _branch(some[1], b, row)
            c, d = _branch(some[2], c, row), _branch(some[3], d, row)
            e, f = _branch(some[4], e, row), _branch(some[5], f, row)
            g, h = _branch(some[6], g, row), _branch(some[7], h, row)
        for offset, node in enumerate((a, b, c, d, e, f, g, h)):
            if total >= least:
                total += some[offset].leaf[node - np.uint64(SPLITS)]
        first += TREES_AT_ONCE
    for tree in trees[first:]:
        if total < least:
            break
        node = np.uint64(0)
        for _ in range(DEPTH):
            node = _branch(tree, node, row)
        total += tree.leaf[node - np.uint64(SPLITS)]
    return total


@kernel
def score_by_trees(
    features: np.ndarray, leg: np.ndarray, together: np.ndarray, legs: np.ndarray
) -> None:
    for index in range(len(legs)):
        score = sum_leaves(leg, features[index], -SUREST)
        legs[index].score, legs[index].together = min(max(score, -SUREST), SUREST), 0.0
        if score > -SUREST:
            odds = math.exp(min(sum_leaves(together, features[index], -SUREST), SUREST))
            legs[index].together = odds / (1 + odds)
