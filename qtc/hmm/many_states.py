"""Scaled forward-backward passes for any number of states.

Sequences of similar length run side by side in lanes. Each step is then one small matrix
product and a few loops over the lanes.
"""

import math
from collections.abc import Iterator

import numpy as np
from numba import njit

from qtc.hmm.parameters import TINY, Batch, Tables

LANES = 64
BLOCK_VALUES = 4_000_000  # forward variables held at once, unless one sequence needs more
FAST = {"contract", "reassoc", "nsz"}


def forward(tables: Tables, batch: Batch) -> np.ndarray:
    """(frames, states) beliefs for a batch of one sequence; zero once it is impossible."""
    frames = len(batch.symbols)
    beliefs = np.empty((frames, len(tables.start), 1))
    columns = (batch.symbols + batch.offsets).astype(np.uint32)[:, :, None]
    _forward(tables, columns, batch.lengths, beliefs, np.empty_like(beliefs[:1]))
    return beliefs[:, :, 0]


def run(tables: Tables, batch: Batch, counts: Tables | None) -> np.ndarray:
    """The log-likelihoods. Expected counts, if wanted, lack the factor of the transitions."""
    states, lengths, offsets = len(tables.start), batch.lengths, batch.offsets
    scores = np.zeros(len(lengths))
    room = np.empty((2, 0))
    for members in _blocks(lengths, states):
        frames, lanes = lengths[members[0]], len(members)
        kept = frames if counts else 2  # scoring needs only the frame before
        if kept * states * lanes > room.shape[1]:
            room = np.empty((2, kept * states * lanes))
        beliefs, weights = (
            row[: kept * states * lanes].reshape(kept, states, lanes) for row in room
        )
        columns = _lay_out(batch.symbols, offsets, batch.bounds, members)
        scores[members] = _forward(tables, columns, lengths[members], beliefs, weights)
        if counts:
            usable = np.where(np.isfinite(scores[members]), lengths[members], 0)
            _backward(tables.transitions, columns, usable, beliefs, weights, counts)
    return scores


def _blocks(lengths: np.ndarray, states: int) -> Iterator[np.ndarray]:
    """Groups of sequences, longest first, in which none is under half as long as the first."""
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(order):
        longest = int(lengths[order[0]])
        members = order[: max(1, min(LANES, BLOCK_VALUES // (longest * states)))]
        members = members[2 * lengths[members] >= longest]
        yield members
        order = order[len(members) :]


@njit(cache=True)
def _lay_out(
    symbols: np.ndarray, offsets: np.ndarray, bounds: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """(frames, streams, lanes) columns of the emission table; past its end a lane holds 0."""
    frames = bounds[members[0] + 1] - bounds[members[0]]
    columns = np.zeros((frames, len(offsets), len(members)), dtype=np.uint32)
    for lane in range(len(members)):
        first = bounds[members[lane]]
        for stream in range(len(offsets)):
            for frame in range(bounds[members[lane] + 1] - first):
                columns[frame, stream, lane] = symbols[first + frame, stream] + offsets[stream]
    return columns


@njit(cache=True, fastmath=FAST, error_model="numpy")
def _forward(
    tables: Tables,
    columns: np.ndarray,
    lengths: np.ndarray,
    beliefs: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Fill the beliefs, and the emission probabilities over the step's likelihood as weights.

    Both arrays wrap round if they have fewer frames than the sequences. Gives the scores.
    """
    frames, streams, lanes = columns.shape
    (start, transitions, emissions), states = tables, len(tables.start)
    totals, products, scores = np.empty(lanes), np.ones(lanes), np.zeros(lanes)
    arrivals = transitions.T.copy()
    for frame in range(frames):
        belief, weight = beliefs[frame % len(beliefs)], weights[frame % len(weights)]
        if frame:
            np.dot(arrivals, beliefs[(frame - 1) % len(beliefs)], belief)
        else:
            for state in range(states):
                for lane in range(lanes):
                    belief[state, lane] = start[state]
        for lane in range(lanes):
            totals[lane] = 0.0
        for state in range(states):
            for lane in range(lanes):
                weight[state, lane] = emissions[state, columns[frame, 0, lane]]
            for stream in range(1, streams):
                for lane in range(lanes):
                    weight[state, lane] *= emissions[state, columns[frame, stream, lane]]
        for state in range(states):
            for lane in range(lanes):
                totals[lane] += belief[state, lane] * weight[state, lane]
        for lane in range(lanes):
            if frame < lengths[lane]:
                if totals[lane] <= TINY:
                    scores[lane] = -math.inf
                elif products[lane] * totals[lane] < 1e-200:  # one logarithm for many steps
                    scores[lane] += math.log(products[lane]) + math.log(totals[lane])
                    products[lane] = 1.0
                else:
                    products[lane] *= totals[lane]
        for lane in range(lanes):
            totals[lane] = 1.0 / totals[lane] if totals[lane] > TINY else 0.0
        for state in range(states):
            for lane in range(lanes):
                scaled = weight[state, lane] * totals[lane]
                weight[state, lane] = scaled
                belief[state, lane] *= scaled
    for lane in range(lanes):
        scores[lane] += math.log(products[lane])
    return scores


@njit(cache=True, fastmath=FAST, error_model="numpy")
def _backward(
    transitions: np.ndarray,
    columns: np.ndarray,
    lengths: np.ndarray,
    beliefs: np.ndarray,
    weights: np.ndarray,
    counts: Tables,
) -> None:
    frames, streams, lanes = columns.shape
    states = len(transitions)
    future, pairs = np.zeros((states, lanes)), np.empty((states, states))
    for frame in range(frames - 1, -1, -1):
        belief, weight = beliefs[frame], weights[frame]
        for lane in range(lanes):
            if frame == lengths[lane] - 1:
                for state in range(states):
                    future[state, lane] = 1.0
        for state in range(states):
            for lane in range(lanes):
                # The future of a state that cannot be reached may grow without bound.
                ahead = future[state, lane] if belief[state, lane] > TINY else 0.0
                belief[state, lane] *= ahead
                weight[state, lane] *= ahead
        for stream in range(streams):
            for lane in range(lanes):
                column = columns[frame, stream, lane]
                for state in range(states):
                    counts.emissions[state, column] += belief[state, lane]
        if frame:
            np.dot(transitions, weight, future)
            np.dot(beliefs[frame - 1], weight.T, pairs)
            for state in range(states):
                for target in range(states):
                    counts.transitions[state, target] += pairs[state, target]
    for state in range(states):
        for lane in range(lanes):
            counts.start[state] += beliefs[0, state, lane]
