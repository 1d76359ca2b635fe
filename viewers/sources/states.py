"""Sources that have states but no world: a model, or a bare sequence."""

import numpy as np

from qtc import Predictor, StateSequence
from viewers.sources.base import Episode, Source, encounter_table, shares


class ModelSource(Source):
    panels = ("graph",)

    def transitions(self) -> dict[str, np.ndarray]:
        counted = getattr(self.model, "state_transitions_", {})
        return {name: shares(counts) for name, counts in counted.items()}


class SequenceSource(Source):
    panels = ("timeline", "graph")
    one_clock = False

    def __init__(self, sequence: StateSequence, model: Predictor | None = None) -> None:
        super().__init__("", model)
        if not len(sequence):
            raise ValueError("The sequence has no states, so there is nothing to draw.")
        self._episode = Episode(sequence)
        self.encounters = encounter_table([self._episode.summary()])

    def span(self, row: int | None) -> tuple[float, float]:
        return self._episode.span

    def episode(self, row: int) -> Episode:
        return self._episode
