"""Scaled forward-backward passes for up to eight states, held in one SIMD vector.

Loops over so few states cost more than their arithmetic, and numba does not vectorise them, so
the second half of this file gives it LLVM's vector type. LLVM splits that up for any processor.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_item_pointer
from numba.extending import intrinsic, models, register_model

from qtc.hmm.parameters import TINY, Batch, Tables

WIDTH = 8
RESCALE_BELOW = 1e-20  # rescaling only now and then keeps the division off the critical path


def run(tables: Tables, batch: Batch, counts: Tables | None) -> np.ndarray:
    """The log-likelihoods. Expected counts, if wanted, lack the factor of the transitions."""
    states = len(tables.start)
    # A row for each state to come from, then one for the start.
    moves, emissions = np.zeros((WIDTH + 1, WIDTH)), np.zeros((tables.emissions.shape[1], WIDTH))
    moves[:states, :states], moves[WIDTH, :states] = tables.transitions, tables.start
    emissions[:, :states] = tables.emissions.T
    pairs, emitted = np.zeros_like(moves), np.zeros_like(emissions)
    scores = np.zeros(len(batch.bounds) - 1)
    columns = batch.symbols if len(batch.sizes) == 1 else batch.symbols + batch.offsets
    _run(moves, emissions, columns, batch.bounds, counts is not None, pairs, emitted, scores)
    if counts:
        counts.start[...], counts.transitions[...] = pairs[WIDTH, :states], pairs[:states, :states]
        counts.emissions[...] = emitted[:, :states].T
    return scores


@njit(cache=True, error_model="numpy")
def _run(
    moves: np.ndarray,
    emissions: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    counting: bool,
    pairs: np.ndarray,
    emitted: np.ndarray,
    scores: np.ndarray,
) -> None:
    longest = 0
    for index in range(len(scores)):
        longest = max(longest, bounds[index + 1] - bounds[index])
    beliefs, weights = np.empty((longest, WIDTH)), np.empty((longest, WIDTH))
    arrivals = moves[:WIDTH].T.copy()
    for index in range(len(scores)):
        sequence = columns[bounds[index] : bounds[index + 1]]
        if len(sequence):
            scores[index] = _forward(moves, emissions, sequence, beliefs, weights)
            if counting and scores[index] > -math.inf:
                _backward(arrivals, sequence, beliefs, weights, pairs, emitted)


@njit(cache=True, error_model="numpy")
def _forward(
    moves: np.ndarray,
    emissions: np.ndarray,
    columns: np.ndarray,
    beliefs: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Fill the beliefs, and the emission probabilities times any rescaling as weights."""
    score, total = 0.0, 1.0
    predicted = _load(moves, WIDTH)
    for frame in range(len(columns)):
        weight = _load(emissions, columns[frame, 0])
        for stream in range(1, columns.shape[1]):
            weight = _times(weight, _load(emissions, columns[frame, stream]))
        belief = _times(predicted, weight)
        total = _total(belief)
        if total < RESCALE_BELOW:
            if total <= TINY:
                return -math.inf
            score += math.log(total)
            weight, total = _times(weight, _spread(1 / total)), 1.0
            belief = _times(predicted, weight)
        _store(beliefs, frame, belief)
        _store(weights, frame, weight)
        predicted = _product(belief, moves)
    return score + math.log(total)


@njit(cache=True, error_model="numpy")
def _backward(
    arrivals: np.ndarray,
    columns: np.ndarray,
    beliefs: np.ndarray,
    weights: np.ndarray,
    pairs: np.ndarray,
    emitted: np.ndarray,
) -> None:
    future = _spread(1 / _total(_load(beliefs, len(columns) - 1)))
    for frame in range(len(columns) - 1, -1, -1):
        posterior = _times(_load(beliefs, frame), future)
        for stream in range(columns.shape[1]):
            column = columns[frame, stream]
            _store(emitted, column, _plus(_load(emitted, column), posterior))
        if frame == 0:
            _store(pairs, WIDTH, _plus(_load(pairs, WIDTH), posterior))
            return
        # The future of a state that cannot be reached may grow without bound.
        weight = _least(_times(_load(weights, frame), future), _spread(1 / TINY))
        future = _product(weight, arrivals)
        for state in range(WIDTH):
            pair = _times(_spread(beliefs[frame - 1, state]), weight)
            _store(pairs, state, _plus(_load(pairs, state), pair))


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("eight doubles")
_IR_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ("contract", "nsz")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR_VECTOR))


_intrinsic: Callable[..., Any] = intrinsic  # its own annotations miscount the arguments


def _row_pointer(context: Any, builder: Any, kind: Any, matrix: Any, row: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    pointer = get_item_pointer(context, builder, kind, array, [row, row.type(0)])
    return builder.bitcast(pointer, _IR_VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), places)
    return builder.shuffle_vector(vector, vector, order)


@_intrinsic
def _load(typing: Any, matrix: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_pointer(context, builder, matrix, *values[:2]), align=8)

    return _VECTOR(matrix, types.intp), generate


@_intrinsic
def _store(typing: Any, matrix: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row_pointer(context, builder, matrix, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.none(matrix, types.intp, _VECTOR), generate


@_intrinsic
def _spread(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_IR_VECTOR(None), values[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * WIDTH)

    return _VECTOR(types.float64), generate


@_intrinsic
def _total(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        for distance in (4, 2, 1):
            partners = [place ^ distance for place in range(WIDTH)]
            sums = builder.fadd(sums, _shuffled(builder, sums, partners))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(_VECTOR), generate


@_intrinsic
def _product(typing: Any, vector: Any, matrix: Any) -> Any:
    """The vector times the first eight rows of the matrix."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        terms = []
        for row in range(WIDTH):
            index = context.get_constant(types.intp, row)
            entries = builder.load(
                _row_pointer(context, builder, matrix, values[1], index), align=8
            )
            factor = _shuffled(builder, values[0], [row] * WIDTH)
            terms.append(builder.fmul(factor, entries, flags=_FLAGS))
        while len(terms) > 1:  # in pairs, which the processor adds at the same time
            terms = [*terms[2:], builder.fadd(terms[0], terms[1], flags=_FLAGS)]
        return terms[0]

    return _VECTOR(_VECTOR, matrix), generate


def _elementwise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    @_intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, __, values: operation(builder, *values)

    return apply


_plus = _elementwise(lambda builder, a, b: builder.fadd(a, b, flags=_FLAGS))
_times = _elementwise(lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_least = _elementwise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
