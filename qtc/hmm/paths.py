"""Single paths through an HMM: the likeliest one, and random ones."""

import math

import numpy as np
from numba import njit

from qtc.hmm.parameters import Batch, Tables


def likeliest_path(tables: Tables, batch: Batch) -> tuple[np.ndarray, float]:
    """Viterbi's path for a batch of one sequence, and its joint log-probability."""
    if not len(batch.symbols):
        return np.empty(0, dtype=np.int64), 0.0
    with np.errstate(divide="ignore"):
        start, transitions, emissions = map(np.log, tables)
    return _viterbi(start, transitions.T.copy(), emissions, batch.symbols + batch.offsets)


def random_path(
    tables: Tables, sizes: tuple[int, ...], length: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(length, streams) symbols, and the hidden states that emitted them."""
    rows = np.vstack([tables.transitions, tables.start]).cumsum(axis=1)
    path = _walk(rows / rows[:, -1:], random.random(length))
    symbols = np.empty((length, len(sizes)), dtype=np.int64)
    for stream, table in enumerate(np.split(tables.emissions, np.cumsum(sizes[:-1]), axis=1)):
        for state in np.unique(path):
            visits = path == state
            chances = table[state] / table[state].sum()
            symbols[visits, stream] = random.choice(len(chances), visits.sum(), p=chances)
    return symbols, path


@njit(cache=True)
def _viterbi(
    start: np.ndarray, arrivals: np.ndarray, emissions: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, float]:
    frames, states = len(columns), len(start)
    sources = np.zeros((frames, states), dtype=np.uint16)
    best, before = start.copy(), start.copy()
    for frame in range(frames):
        best, before = before, best
        for state in range(states):
            value = -math.inf if frame else start[state]
            for source in range(states if frame else 0):
                if before[source] + arrivals[state, source] > value:
                    value, sources[frame, state] = before[source] + arrivals[state, source], source
            for column in columns[frame]:
                value += emissions[state, column]
            best[state] = value
    path = np.empty(frames, dtype=np.int64)
    path[-1] = np.argmax(best)
    for frame in range(frames - 1, 0, -1):
        path[frame - 1] = sources[frame, path[frame]]
    return path, best[path[-1]]


@njit(cache=True)
def _walk(cumulative: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The last row of `cumulative` is for the start."""
    path = np.empty(len(draws), dtype=np.int64)
    row = len(cumulative) - 1
    for frame in range(len(draws)):
        state = 0
        while cumulative[row, state] <= draws[frame]:
            state += 1
        path[frame] = row = state
    return path
