"""Scores a search against the ground truth, which the robot never sees."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tracking import Track

MATCH = 0.5  # m between a track and the person it stands for
HELD_FOR = 1.0 - 1e-6  # s; a glimpse is not a find


class Tally:
    def __init__(self) -> None:
        self.found: dict[int, float] = {}  # s, by person
        self._held_since: dict[int, float] = {}  # s, by person
        self._born: dict[int, float] = {}  # s, by track
        self._lasting: set[int] = set()
        self._true: set[int] = set()

    @property
    def false_reports(self) -> int:
        """Tracks that lasted as long as a find takes, and never stood for anyone."""
        return len(self._lasting - self._true)

    def update(self, time: float, ids: np.ndarray, xy: np.ndarray, tracks: list[Track]) -> None:
        """Take in the tracks of one scan. A track stands for one person at the most."""
        for track in tracks:
            if time - self._born.setdefault(track.id, time) >= HELD_FOR:
                self._lasting.add(track.id)
        apart = cdist(xy, np.reshape([track.position for track in tracks], (-1, 2)))
        earlier, self._held_since = self._held_since, {}
        for row, column in zip(*linear_sum_assignment(apart.clip(max=MATCH)), strict=True):
            if apart[row, column] < MATCH:
                person = int(ids[row])
                self._true.add(tracks[column].id)
                self._held_since[person] = earlier.get(person, time)
                if time - self._held_since[person] >= HELD_FOR:
                    self.found.setdefault(person, time)
