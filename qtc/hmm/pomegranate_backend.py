"""The forward-backward passes of pomegranate, and conversion to and from its models."""

from collections.abc import Iterator

import numpy as np

from qtc.hmm.parameters import Batch, Tables


class MissingExtraError(ImportError, ValueError):
    """Also a ValueError, as it comes from the user's choice of back end."""


try:
    import torch
    from pomegranate.distributions import Categorical
    from pomegranate.hmm import DenseHMM
except ImportError as error:
    raise MissingExtraError(
        'The pomegranate back end is an extra. Install it with: pip install "hrsi-sim[pomegranate]"'
    ) from error

BLOCK_VALUES = 20_000_000  # pomegranate holds frames x states x states values for a batch
# pomegranate gives NaN for impossible sequences, so it gets this in place of zero.
FLOOR = 1e-300


def to_model(tables: Tables, sizes: tuple[int, ...]) -> DenseHMM:
    """A `DenseHMM` with the same likelihoods: any state may end a sequence at no cost."""
    states = len(tables.start)
    padded = np.zeros((states, len(sizes), max(sizes)))
    for stream, table in enumerate(np.split(tables.emissions, np.cumsum(sizes[:-1]), axis=1)):
        padded[:, stream, : sizes[stream]] = table
    return DenseHMM(
        [Categorical(torch.from_numpy(table)) for table in padded],
        edges=torch.tensor(tables.transitions),
        starts=torch.tensor(tables.start),
        ends=torch.ones(states, dtype=torch.float64),
    ).double()


def from_model(model: DenseHMM) -> tuple[Tables, tuple[int, ...]]:
    """The tables and stream sizes of a model. Its chances of ending are left out."""
    if not isinstance(model, DenseHMM) or not all(
        isinstance(each, Categorical) and each.probs is not None for each in model.distributions
    ):
        raise ValueError("Only a fitted DenseHMM of Categorical distributions can be converted.")
    emissions = np.array([each.probs.double().numpy() for each in model.distributions])
    start, transitions = (logs.double().exp().numpy() for logs in (model.starts, model.edges))
    transitions += np.diag(transitions.sum(axis=1) == 0)  # a state that can only end
    emissions /= emissions.sum(axis=2, keepdims=True)
    tables = Tables(
        start / start.sum(),
        transitions / transitions.sum(axis=1, keepdims=True),
        emissions.reshape(len(start), -1),
    )
    return tables, (emissions.shape[2],) * emissions.shape[1]


def score(tables: Tables, batch: Batch) -> np.ndarray:
    model = to_model(_floored(tables), batch.sizes)
    scores = np.zeros(len(batch.lengths))
    for members, symbols in _equal_lengths(batch, len(tables.start)):
        forward = model.forward(emissions=_log_emissions(model, symbols))
        scores[members] = _log_likelihoods(forward)
    return scores


def expect(tables: Tables, batch: Batch) -> tuple[Tables, np.ndarray]:
    model = to_model(_floored(tables), batch.sizes)
    counts = Tables(*map(np.zeros_like, tables))
    scores = np.zeros(len(batch.lengths))
    for members, symbols in _equal_lengths(batch, len(tables.start)):
        emissions = _log_emissions(model, symbols)
        if _has_zeros(tables):
            possible = np.isfinite(_log_likelihoods(model.forward(emissions=emissions)))
            scores[members[~possible]] = -np.inf
            members, symbols, emissions = members[possible], symbols[possible], emissions[possible]
        if not len(members):
            continue
        if symbols.shape[1] == 1:  # pomegranate's own pass needs a transition
            joint = model.forward(emissions=emissions)
            totals = joint.logsumexp(dim=2)[:, 0]
            log_posteriors = joint - totals[:, None, None]
        else:
            pairs, log_posteriors, _, _, totals = model.forward_backward(emissions=emissions)
            counts.transitions[...] += pairs.sum(dim=0).numpy()
        scores[members] = totals.numpy()
        posteriors = log_posteriors.exp().numpy()
        counts.start[...] += posteriors[:, 0].sum(axis=0)
        np.add.at(counts.emissions.T, symbols + batch.offsets, posteriors[:, :, None, :])
    for count, table in zip(counts, tables, strict=True):
        count[table == 0] = 0.0
    return counts, scores


def _has_zeros(tables: Tables) -> bool:
    return not all(table.all() for table in tables)


def _floored(tables: Tables) -> Tables:
    return Tables(*(np.maximum(table, FLOOR) for table in tables))


def _log_emissions(model: DenseHMM, symbols: np.ndarray) -> torch.Tensor:
    frames = torch.from_numpy(symbols.reshape(-1, symbols.shape[2]))
    # Categorical.log_probability would round to single precision.
    logs = torch.stack([each.probs for each in model.distributions], dim=2).log()
    return logs[torch.arange(frames.shape[1]), frames].sum(dim=1).reshape(*symbols.shape[:2], -1)


def _log_likelihoods(forward: torch.Tensor) -> np.ndarray:
    """Minus infinity for the sequences that only the floor made possible."""
    totals = forward.logsumexp(dim=2).numpy()
    steps = np.diff(totals, axis=1, prepend=0.0)
    return np.where(steps.min(axis=1) < np.log(FLOOR) + 20, -np.inf, totals[:, -1])


def _equal_lengths(batch: Batch, states: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    lengths = batch.lengths
    for length in np.unique(lengths[lengths > 0]):
        matching = np.flatnonzero(lengths == length)
        size = max(1, BLOCK_VALUES // (length * states**2))
        for members in np.split(matching, range(size, len(matching), size)):
            frames = batch.bounds[members, None] + np.arange(length)
            yield members, batch.symbols[frames].astype(np.int64)
