"""The HMMs of all classes as one chain, whose forward filter gives the class probabilities.

A small chance of moving from one class to another lets an intention change, and stops a long
approach from outweighing what happens at its end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numba import njit

from qtc.hmm.model import HiddenMarkovModel

# These keep single precision from underflowing.
LEAST_LOG_TRANSITION, MOST_LOG_TRANSITION = -18.0, 4.0
LEAST_LOG_EMISSION = -25.0  # relative to the likeliest state


@dataclass(eq=False)
class JointChain:
    """Log weights over the states of all classes, class by class, in single precision."""

    start: np.ndarray  # (states,)
    transitions: np.ndarray  # (from, to)
    emissions: np.ndarray  # (symbols, states), with the streams one under another
    sizes: tuple[int, ...]  # symbols in each stream
    n_classes: int
    _offsets: np.ndarray = field(init=False)
    _moves: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.start, self.transitions, self.emissions = (
            np.ascontiguousarray(table, dtype=np.float32) for table in self.tables
        )
        self._offsets = np.cumsum([0, *self.sizes[:-1]])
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

    def adopt(self, other: "JointChain", classes: Sequence[int]) -> None:
        """Take over the weights of a chain whose classes are these of ours."""
        states = np.arange(len(self.start)).reshape(self.n_classes, -1)[list(classes)].ravel()
        self.start[states] = other.start
        self.transitions[np.ix_(states, states)] = other.transitions
        self.emissions[:, states] = other.emissions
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
        states = len(self.start) // self.n_classes
        sums = beliefs.reshape(*beliefs.shape[:-1], self.n_classes, states).sum(-1, dtype=float)
        return sums / sums.sum(axis=-1, keepdims=True)

    def filter(self, symbols: np.ndarray, belief: np.ndarray) -> np.ndarray:
        """The (frames, states) beliefs that follow one. `belief` is brought up to date."""
        beliefs = np.empty((len(symbols), len(belief)), dtype=np.float32)
        _filter(symbols, self._offsets, self._moves, self.emissions, belief, beliefs)
        return beliefs

    def gradient(
        self, examples: Sequence[tuple[np.ndarray, int, np.ndarray]]
    ) -> tuple[float, list[np.ndarray]]:
        """The loss -sum(weight * log P(class)) over frames, and its gradient for each table.

        An example is its symbols, its class, and a weight for each frame.
        """
        start, transitions, emissions = (np.zeros_like(table) for table in self.tables)
        first, loss = self.first_belief(), 0.0
        arrivals = self._moves.T.copy()
        states = len(first) // self.n_classes
        for symbols, target, weights in examples:
            beliefs = self.filter(symbols, first.copy())
            own = slice(target * states, (target + 1) * states)
            chances = beliefs[:, own].sum(axis=1) + np.float32(1e-12)
            loss -= float(weights @ np.log(chances))
            before = np.vstack([first, beliefs[:-1]])
            pulls = before @ self._moves
            rewards = (weights / chances).astype(np.float32)
            slope = _propagate_back(
                symbols, self._offsets, arrivals, beliefs, rewards, own.start, own.stop,
                pulls, emissions,
            )  # fmt: skip
            transitions += before.T @ pulls
            start += first * (slope - slope @ first)
        return loss, [start, transitions * self._moves, emissions]


@njit(cache=True, fastmath=True, error_model="numpy")
def _filter(
    symbols: np.ndarray,
    offsets: np.ndarray,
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
            row = emissions[offsets[stream] + symbols[frame, stream]]
            for state in range(states):
                logs[state] += row[state]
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
    arrivals: np.ndarray,
    beliefs: np.ndarray,
    rewards: np.ndarray,
    own_start: int,
    own_stop: int,
    pulls: np.ndarray,
    emission_slopes: np.ndarray,
) -> np.ndarray:
    """Add to the slopes of the emissions, and return the slope of the first belief.

    `pulls` comes in as each frame's predicted belief, and goes out as the slope of that.
    """
    states = len(arrivals)
    slope, change = np.zeros(states, dtype=np.float32), np.empty(states, dtype=np.float32)
    for frame in range(len(symbols) - 1, -1, -1):
        belief, pull = beliefs[frame], pulls[frame]
        for state in range(own_start, own_stop):
            slope[state] -= rewards[frame]
        mean = np.float32(0.0)
        for state in range(states):
            mean += slope[state] * belief[state]
        for state in range(states):
            change[state] = belief[state] * (slope[state] - mean)
            pull[state] = change[state] / pull[state]
        for stream in range(len(offsets)):
            row = emission_slopes[offsets[stream] + symbols[frame, stream]]
            for state in range(states):
                row[state] += change[state]
        np.dot(pull, arrivals, slope)
    return slope
