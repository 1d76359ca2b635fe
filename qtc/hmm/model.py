"""The hidden Markov model."""

import math
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from qtc.hmm import many_states, paths
from qtc.hmm.parameters import Backend, Batch, Tables
from qtc.states import neighbourhood

BACKENDS = ("numba", "pomegranate")
MAX_STATES = 2000
MAX_EMISSIONS = 50_000_000


class HiddenMarkovModel:
    """An HMM over symbols counted from 0. Its tables may be read and set.

    Args:
        n_states: hidden states.
        n_symbols: symbols, or a tuple with the symbols of each of several streams, which are
            independent given the hidden state. Sequences then have shape (frames, streams).
        seed: for the first tables, restarts and sampling.
        backend: "numba" or "pomegranate", which does the passes of `fit` and `score`.
        prior: a count added to every entry in training, so that what training never saw stays
            possible. An entry that is zero stays zero, which is how to set a topology.

    Attributes:
        start: (states,).
        transitions: (from, to).
        emissions: (states, symbols), with several streams side by side.
        history: the total log-likelihood before each iteration of the last `fit`.
    """

    def __init__(
        self,
        n_states: int = 8,
        n_symbols: int | Sequence[int] = 81,
        seed: int | None = 0,
        backend: str = "numba",
        *,
        prior: float = 1e-3,
    ) -> None:
        self._sizes = tuple(int(size) for size in np.atleast_1d(n_symbols))
        sensible = 1 <= n_states <= MAX_STATES and min(self._sizes, default=0) >= 1
        if not sensible or n_states * sum(self._sizes) > MAX_EMISSIONS:
            raise ValueError(
                f"An HMM needs 1 to {MAX_STATES} states, at least 1 symbol and at most "
                f"{MAX_EMISSIONS:,} emissions, not {n_states} states of {n_symbols} symbols."
            )
        if backend not in BACKENDS:
            raise ValueError(f"The back end must be 'numba' or 'pomegranate', not {backend!r}.")
        if not 0 <= prior < math.inf:
            raise ValueError(f"The prior is a count of at least 0, not {prior}.")
        self.n_states, self.n_symbols = n_states, n_symbols
        self.backend, self.prior = backend, prior
        self.history: list[float] = []
        self._random = np.random.default_rng(seed)
        shapes = (n_states,), (n_states, n_states), (n_states, sum(self._sizes))
        self.start, self.transitions, self.emissions = self._shaken(Tables(*map(np.ones, shapes)))

    @classmethod
    def over_states(
        cls, variant: str = "c", *, accuracy: float = 0.95, **settings: Any
    ) -> "HiddenMarkovModel":
        """A hidden state for each QTC state, which moves only by legal transitions.

        Args:
            variant: "b", "c" or "bc", as for `qtc.encode`.
            accuracy: the first probability that a state emits its own symbol. The rest is noise.
            **settings: further arguments of the constructor.
        """
        if not 0 < accuracy <= 1:
            raise ValueError(f"The accuracy must be above 0 and at most 1, not {accuracy}.")
        neighbours = neighbourhood(variant)
        count, own = len(neighbours), np.eye(len(neighbours))
        model = cls(count, count, **settings)
        model.start = np.full(count, 1 / count)
        model.transitions = (own + neighbours) / (own + neighbours).sum(axis=1, keepdims=True)
        model.emissions = own * accuracy + (1 - own) * (1 - accuracy) / (count - 1)
        return model

    @classmethod
    def from_pomegranate(cls, model: Any, **settings: Any) -> "HiddenMarkovModel":
        """Copy a `DenseHMM` of `Categorical` distributions, without its chances of ending."""
        from qtc.hmm.pomegranate_backend import from_model

        tables, sizes = from_model(model)
        result = cls(len(tables.start), sizes if len(sizes) > 1 else sizes[0], **settings)
        result.start, result.transitions, result.emissions = tables
        return result

    def to_pomegranate(self) -> Any:
        """A `DenseHMM` that gives the same likelihoods."""
        from qtc.hmm.pomegranate_backend import to_model

        return to_model(self._tables(), self._sizes)

    def fit(
        self,
        sequences: Iterable[ArrayLike],
        iterations: int = 10,
        tolerance: float | None = None,
        *,
        restarts: int = 0,
    ) -> "HiddenMarkovModel":
        """Train with Baum-Welch from the present tables.

        Args:
            sequences: arrays of symbols counted from 0, of any lengths.
            iterations: the most that are done.
            tolerance: it stops once an iteration gains less than this in total log-likelihood.
            restarts: further runs, each from a random change of the present tables. The likeliest
                result is kept.

        Returns:
            This model.
        """
        batch = Batch.pack(sequences, self._sizes)
        if not len(batch.symbols):
            raise ValueError("There is nothing to train on: every sequence is empty.")
        if iterations < 0 or restarts < 0:
            raise ValueError(f"iterations ({iterations}) and restarts ({restarts}) must be >= 0.")
        first = self._tables()
        beginnings = [first, *(self._shaken(first) for _ in range(restarts))]
        runs = [self._baum_welch(tables, batch, iterations, tolerance) for tables in beginnings]
        if restarts:
            runs.sort(key=lambda run: -_possible_total(self._backend().score(run[0], batch)))
        (self.start, self.transitions, self.emissions), self.history = runs[0]
        return self

    def score(self, sequences: Iterable[ArrayLike]) -> np.ndarray:
        """The log-likelihood of each sequence; minus infinity if it is impossible."""
        return self._backend().score(self._tables(), Batch.pack(sequences, self._sizes))

    def filter(self, sequence: ArrayLike) -> np.ndarray:
        """(frames, states) probabilities of the hidden state, given the symbols up to each frame.

        From the frame at which a sequence becomes impossible, they are all zero.
        """
        return many_states.forward(self._tables(), Batch.pack([sequence], self._sizes))

    def viterbi(self, sequence: ArrayLike) -> tuple[np.ndarray, float]:
        """The likeliest hidden states, and their joint log-probability with the sequence."""
        return paths.likeliest_path(self._tables(), Batch.pack([sequence], self._sizes))

    def sample(self, length: int, seed: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Draw a random sequence.

        Args:
            length: in frames.
            seed: for this draw alone. Without it, the model's own generator goes on.

        Returns:
            The symbols, and the hidden states behind them.
        """
        random = self._random if seed is None else np.random.default_rng(seed)
        symbols, states = paths.random_path(self._tables(), self._sizes, length, random)
        return (symbols if len(self._sizes) > 1 else symbols[:, 0]), states

    def _baum_welch(
        self, tables: Tables, batch: Batch, iterations: int, tolerance: float | None
    ) -> tuple[Tables, list[float]]:
        history: list[float] = []
        for _ in range(iterations):
            counts, scores = self._backend().expect(tables, batch)
            history.append(_possible_total(scores))
            pairs = zip(counts, tables, strict=True)
            padded = Tables(*(count + self.prior * (table > 0) for count, table in pairs))
            tables = self._normalised(padded, tables)
            if tolerance is not None and len(history) > 1 and history[-1] - history[-2] < tolerance:
                break
        return tables, history

    def _shaken(self, tables: Tables) -> Tables:
        shaken = (table * self._random.uniform(0.1, 1.0, table.shape) for table in tables)
        return self._normalised(Tables(*shaken), tables)

    def _normalised(self, counts: Tables, fallback: Tables) -> Tables:
        """Counts as probabilities. A row without counts, an unvisited state's, is kept."""
        result = []
        for count, kept, total in zip(counts, fallback, self._row_totals(counts), strict=True):
            result.append(np.divide(count, total, out=kept.copy(), where=total > 0))
        return Tables(*result)

    def _row_totals(self, tables: Tables) -> Tables:
        by_stream = np.add.reduceat(tables.emissions, np.cumsum([0, *self._sizes[:-1]]), axis=1)
        return Tables(
            tables.start.sum(keepdims=True),
            tables.transitions.sum(axis=1, keepdims=True),
            np.repeat(by_stream, self._sizes, axis=1),
        )

    def _tables(self) -> Tables:
        """The public tables, checked, as users may have set them."""
        given = self.start, self.transitions, self.emissions
        tables = Tables(*(np.ascontiguousarray(table, dtype=np.float64) for table in given))
        shapes = (self.n_states,), (self.n_states,) * 2, (self.n_states, sum(self._sizes))
        for name, table, shape in zip(Tables._fields, tables, shapes, strict=True):
            if table.shape != shape:
                raise ValueError(f"{name} must have shape {shape}, not {table.shape}.")
        for name, table, total in zip(
            Tables._fields, tables, self._row_totals(tables), strict=True
        ):
            if not (table.min() >= 0 and np.abs(total - 1).max() < 1e-4):
                raise ValueError(f"Each row of {name} must hold probabilities that sum to 1.")
        return tables

    def _backend(self) -> Backend:
        return cast(Backend, import_module(f"qtc.hmm.{self.backend}_backend"))


def _possible_total(scores: np.ndarray) -> float:
    return float(scores[np.isfinite(scores)].sum())
