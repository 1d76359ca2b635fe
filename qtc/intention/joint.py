"""The HMMs of all classes as one chain, whose forward filter gives the class probabilities.

A small chance of moving from one class to another lets an intention change, and stops a long
approach from outweighing what happens at its end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numba import njit

from qtc.hmm.model import HiddenMarkovModel

# These keep single precision from underflowing.
LEAST_LOG_TRANSITION, MOST_LOG_TRANSITION = -18.0, 4.0
LEAST_LOG_EMISSION = -25.0  # relative to the likeliest state


class Lesson(NamedTuple):
    symbols: np.ndarray  # (frames, streams)
    target: int  # the class
    weights: np.ndarray  # of each frame in the loss
    trust: np.ndarray  # single-precision factors on the streams; 0 hides one
    anchor: np.ndarray | None = None  # (frames, classes): a share of the target, given otherwise


@dataclass(eq=False)
class JointChain:
    """Log weights over the states of all classes, class by class, in single precision."""

    start: np.ndarray  # (states,)
    transitions: np.ndarray  # (from, to)
    emissions: np.ndarray  # (symbols, states), with the streams one under another
    sizes: tuple[int, ...]  # symbols in each stream
    n_classes: int  # the last is the background: motion of no particular kind
    sharpness: float = 1.0  # the power to which the probabilities of the classes are raised
    _offsets: np.ndarray = field(init=False)
    _trust: np.ndarray = field(init=False)
    _moves: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.start, self.transitions, self.emissions = (
            np.ascontiguousarray(table, dtype=np.float32) for table in self.tables
        )
        self._offsets = np.cumsum([0, *self.sizes[:-1]])
        self._trust = np.ones(len(self.sizes), dtype=np.float32)
        self.refresh()

    @classmethod
    def join(
        cls,
        hmms: Sequence[HiddenMarkovModel],
        sizes: tuple[int, ...],
        evidence: float = 1.0,
        switching: float = 0.0,
    ) -> "JointChain":
        """`evidence` scales the log emissions, and `switching` is a frame's chance of a change."""
        start = np.concatenate([hmm.start for hmm in hmms]) / len(hmms)
        transitions = np.full((len(start), len(start)), switching / len(start))
        for index, hmm in enumerate(hmms):
            own = slice(index * hmm.n_states, (index + 1) * hmm.n_states)
            transitions[own, own] += hmm.transitions
        emissions = np.vstack([hmm.emissions for hmm in hmms]).T
        with np.errstate(divide="ignore"):
            logs = np.log(start), np.log(transitions), evidence * np.log(emissions)
        return cls(*logs, sizes, len(hmms))

    @property
    def tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.start, self.transitions, self.emissions

    def adopt(self, other: "JointChain", theirs: Sequence[int], ours: Sequence[int]) -> None:
        """Take over the weights of these classes of another chain, as those classes of ours."""
        old, new = (
            np.arange(len(chain.start)).reshape(chain.n_classes, -1)[list(classes)].ravel()
            for chain, classes in ((other, theirs), (self, ours))
        )
        self.start[new] = other.start[old]
        self.transitions[np.ix_(new, new)] = other.transitions[np.ix_(old, old)]
        self.emissions[:, new] = other.emissions[:, old]
        self.refresh()

    def refresh(self) -> None:
        """Take up a change of the tables."""
        for table in (self.start, self.transitions):
            np.clip(table, LEAST_LOG_TRANSITION, MOST_LOG_TRANSITION, out=table)
        self._moves = np.exp(self.transitions)

    def first_belief(self) -> np.ndarray:
        """The probability of each state before the first frame."""
        weights = np.exp(self.start)
        return weights / weights.sum()

    def by_class(self, beliefs: np.ndarray) -> np.ndarray:
        """The probabilities of the classes, given that it is not the background."""
        states = len(self.start) // self.n_classes
        sums = beliefs.reshape(*beliefs.shape[:-1], self.n_classes, states).sum(-1, dtype=float)
        weights = sums[..., :-1] ** self.sharpness
        return weights / weights.sum(axis=-1, keepdims=True)

    def strangeness(self, beliefs: np.ndarray) -> float:
        """The probability of the background, averaged over the frames of these beliefs."""
        return float(beliefs[:, -(len(self.start) // self.n_classes) :].sum() / len(beliefs))

    def filter(self, symbols: np.ndarray, belief: np.ndarray) -> np.ndarray:
        """The (frames, states) beliefs that follow one. `belief` is brought up to date."""
        beliefs = np.empty((len(symbols), len(belief)), dtype=np.float32)
        _filter(symbols, self._offsets, self._trust, self._moves, self.emissions, belief, beliefs)
        return beliefs

    def answers(self, symbols: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """The (frames, classes) probabilities for a lesson, unsharpened and with the background."""
        beliefs, first = np.empty((len(symbols), len(self.start)), np.float32), self.first_belief()
        _filter(symbols, self._offsets, trust, self._moves, self.emissions, first, beliefs)
        return beliefs.reshape(len(symbols), self.n_classes, -1).sum(-1, dtype=float)

    def gradient(self, lessons: Sequence[Lesson], doubt: float) -> tuple[float, list[np.ndarray]]:
        """The weighted cross-entropy over all frames, and its gradient for each table.

        `doubt` is the share of each label that is spread over all classes.
        """
        start, transitions, emissions = (np.zeros_like(table) for table in self.tables)
        first, loss = self.first_belief(), 0.0
        arrivals = self._moves.T.copy()
        targets = np.eye(self.n_classes) * (1 - doubt) + doubt / self.n_classes
        for symbols, target, weights, trust, anchor in lessons:
            given = np.zeros((len(symbols), self.n_classes)) if anchor is None else anchor
            wanted = given + (1 - given.sum(axis=1, keepdims=True)) * targets[target]
            beliefs = np.empty((len(symbols) + 1, len(first)), dtype=np.float32)
            beliefs[0], after = first, beliefs[1:]
            _filter(symbols, self._offsets, trust, self._moves, self.emissions, first.copy(), after)
            pulls = beliefs[:-1] @ self._moves
            part, slope = _propagate_back(
                symbols,
                self._offsets,
                trust,
                arrivals,
                after,
                wanted,
                weights,
                pulls,
                emissions,
            )
            loss += part
            transitions += beliefs[:-1].T @ pulls
            start += first * (slope - slope @ first)
        return loss, [start, transitions * self._moves, emissions]


@njit(cache=True, fastmath=True, error_model="numpy")
def _filter(
    symbols: np.ndarray,
    offsets: np.ndarray,
    trust: np.ndarray,
    moves: np.ndarray,
    emissions: np.ndarray,
    belief: np.ndarray,
    beliefs: np.ndarray,
) -> None:
    states = len(belief)
    logs = np.empty(states, dtype=np.float32)
    for frame in range(len(symbols)):
        after = beliefs[frame]
        np.dot(belief, moves, after)
        for state in range(states):
            logs[state] = 0.0
        for stream in range(len(offsets)):
            row, factor = np.uint64(offsets[stream] + symbols[frame, stream]), trust[stream]
            for state in range(states):
                logs[state] += factor * emissions[row, state]
        best = logs[0]
        for state in range(states):
            best = max(best, logs[state])
        total = np.float32(0.0)
        for state in range(states):
            after[state] *= math.exp(max(logs[state] - best, np.float32(LEAST_LOG_EMISSION)))
            total += after[state]
        for state in range(states):
            after[state] = belief[state] = after[state] / total


@njit(cache=True, fastmath=True, error_model="numpy")
def _propagate_back(
    symbols: np.ndarray,
    offsets: np.ndarray,
    trust: np.ndarray,
    arrivals: np.ndarray,
    beliefs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    pulls: np.ndarray,
    emission_slopes: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Add to the slopes of the emissions, and return the loss and the slope of the first belief.

    `pulls` comes in as each frame's predicted belief, and goes out as the slope of that.
    """
    states, each, loss = len(arrivals), len(arrivals) // targets.shape[1], 0.0
    slope, change = np.zeros(states, dtype=np.float32), np.empty(states, dtype=np.float32)
    for frame in range(len(symbols) - 1, -1, -1):
        belief, pull = beliefs[frame], pulls[frame]
        for index in range(targets.shape[1] if weights[frame] else 0):
            chance, weight = 1e-12, weights[frame] * targets[frame, index]
            for state in range(index * each, (index + 1) * each):
                chance += belief[state]
            loss -= weight * math.log(chance)
            for state in range(index * each, (index + 1) * each):
                slope[state] -= weight / chance
        mean = np.float32(0.0)
        for state in range(states):
            mean += slope[state] * belief[state]
        for state in range(states):
            change[state] = belief[state] * (slope[state] - mean)
            pull[state] = change[state] / pull[state]
        for stream in range(len(offsets)):
            row, factor = np.uint64(offsets[stream] + symbols[frame, stream]), trust[stream]
            for state in range(states):
                emission_slopes[row, state] += factor * change[state]
        np.dot(pull, arrivals, slope)
    return loss, slope
