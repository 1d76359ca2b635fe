"""The bookkeeping that is common to filters which run once for each person."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from tracking.filters.base import AGILITY, checked_agility
from tracking.filters.observations import Cartesian, observation
from tracking.records import Row


class IndividualFilter(ABC):
    """A subclass moves and corrects one track, and may keep an array of its own for each."""

    def __init__(self, agility: float = AGILITY, *, polar: bool = False) -> None:
        self.agility = checked_agility(agility)
        self.polar = polar
        self._memories: dict[int, np.ndarray] = {}

    def predict(self, tracks: np.ndarray, seconds: float) -> None:
        known, self._memories = self._memories, {}
        for key, track in zip(tracks["key"].tolist(), tracks, strict=True):
            self._memories[key] = known[key] if key in known else self._begin(track)
            self._predict(track, self._memories[key], seconds)

    def correct(
        self, tracks: np.ndarray, observations: np.ndarray, sensor: tuple[float, float]
    ) -> None:
        for track, seen in zip(tracks, observations, strict=True):
            if not math.isnan(seen["x"]):
                memory = self._memories[int(track["key"])]
                self._correct(track, memory, observation(seen, sensor, self.polar))

    def snapshot(self) -> dict[str, np.ndarray]:
        return {
            "keys": np.array(list(self._memories), dtype=np.int64),
            "memories": np.array(list(self._memories.values())),
        }

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        keys, memories = snapshot["keys"].tolist(), snapshot["memories"].copy()
        self._memories = dict(zip(keys, memories, strict=True))

    def _begin(self, track: Row) -> np.ndarray:
        return np.empty(0)

    @abstractmethod
    def _predict(self, track: Row, memory: np.ndarray, seconds: float) -> None: ...

    @abstractmethod
    def _correct(self, track: Row, memory: np.ndarray, seen: Cartesian) -> None: ...
