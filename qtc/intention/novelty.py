"""Whether an encounter looks like the class that it was given."""

from collections.abc import Sequence

import numpy as np

from qtc.hmm.model import HiddenMarkovModel
from qtc.intention.model import Model

# Dense at the low end, where the thresholds are.
QUANTILES = np.linspace(0, 1, 101) ** 3


def familiarity(hmm: HiddenMarkovModel, sequences: Sequence[np.ndarray]) -> np.ndarray:
    """The log-likelihood of each sequence for each of its frames."""
    return hmm.score(sequences) / np.array([len(each) for each in sequences])


def is_unfamiliar(model: Model, index: int, symbols: np.ndarray, rate: float) -> bool:
    return False
