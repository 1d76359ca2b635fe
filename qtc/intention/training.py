"""The two stages of training: Baum-Welch for each class, then refinement of all together."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from qtc.hmm.model import HiddenMarkovModel
from qtc.intention.joint import JointChain, Lesson

EMISSION_PRIOR = 0.5  # frames
FIRST_STAY = 0.9  # chance of keeping a state, before training
BATCH_SIZE = 32
LEARNING_RATE = 0.05
WARM_UP = 20  # steps over which that rate rises; it then falls evenly to zero
GAINS = (3, 3, 0.15)  # on the rate for start, transitions and emissions, of which a frame adds many
DECAY = 0.02  # of the weights towards where they began, for each unit of learning rate
DOUBT = 0.015  # share of each label that is spread over all classes, as some labels are wrong


def first_hmm(
    sequences: Sequence[np.ndarray], n_states: int, sizes: tuple[int, ...], backend: str
) -> HiddenMarkovModel:
    """An HMM whose states are successive phases of the sequences, for Baum-Welch to start from."""
    hmm = HiddenMarkovModel(n_states, sizes, backend=backend, prior=EMISSION_PRIOR)
    phases = np.concatenate([np.arange(len(each)) * n_states // len(each) for each in sequences])
    symbols = np.concatenate(sequences)
    tables = []
    for stream, size in enumerate(sizes):
        counts = np.bincount(phases * size + symbols[:, stream], minlength=n_states * size)
        padded = counts.reshape(n_states, size) + EMISSION_PRIOR
        tables.append(padded / padded.sum(axis=1, keepdims=True))
    hmm.emissions = np.hstack(tables)
    hmm.transitions = FIRST_STAY * np.eye(n_states) + (1 - FIRST_STAY) / n_states
    hmm.start = np.full(n_states, 1 / n_states)
    return hmm


def refine(
    chain: JointChain,
    draw: Callable[[int], list[Lesson]],
    lessons: int,
    progress: Callable[[float], None],
    rate: float,
) -> None:
    """Raise the probability of the right class at every frame, with Adam.

    Baum-Welch fits each class alone, and counts streams and frames as independent evidence.
    This stage learns what tells the classes apart, and how sure to be.
    """
    anchors = [table.copy() for table in chain.tables]
    means = [np.zeros_like(table) for table in chain.tables]
    squares = [np.zeros_like(table) for table in chain.tables]
    steps = math.ceil(lessons / BATCH_SIZE)
    for step in range(1, steps + 1):
        _, slopes = chain.gradient(draw(BATCH_SIZE), DOUBT)
        size = rate * min(step / WARM_UP, 1 - (step - 1) / steps)
        # Adam's usual decays: 0.9 for the mean of the slopes, and 0.999 for their square.
        unbiased = size * math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        parts = zip(chain.tables, slopes, anchors, means, squares, GAINS, strict=True)
        for table, slope, anchor, mean, square, gain in parts:
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            table -= gain * unbiased * mean / (np.sqrt(square) + 1e-3)
            table -= size * DECAY * (table - anchor)
        chain.refresh()
        progress(step / steps)
