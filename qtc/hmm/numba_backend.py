"""The default back end, which picks the faster of two compiled passes."""

from types import ModuleType

import numpy as np

from qtc.hmm import few_states, many_states
from qtc.hmm.parameters import Batch, Tables


def score(tables: Tables, batch: Batch) -> np.ndarray:
    return _passes(tables).run(tables, batch, None)


def expect(tables: Tables, batch: Batch) -> tuple[Tables, np.ndarray]:
    counts = Tables(*map(np.zeros_like, tables))
    scores = _passes(tables).run(tables, batch, counts)
    counts.transitions[...] *= tables.transitions
    return counts, scores


def _passes(tables: Tables) -> ModuleType:
    return few_states if len(tables.start) <= few_states.WIDTH else many_states
