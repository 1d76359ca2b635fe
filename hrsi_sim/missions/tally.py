"""Scores a search against the ground truth, which the robot never sees."""

from collections import Counter

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tracking import Track

MATCH = 0.5  # m between a track and the person it stands for
HELD_FOR = 1.0  # s; a glimpse is not a find


class Tally:
    def __init__(self, step: float) -> None:
        self.found: dict[int, float] = {}  # s, by person
        self._needed = round(HELD_FOR / step)
        self._streaks: dict[int, int] = {}  # steps in a row with a track, by person
        self._lives: Counter[int] = Counter()  # steps, by track
        self._true_tracks: set[int] = set()

    @property
    def false_reports(self) -> int:
        """Tracks that lasted as long as a find takes, and never stood for anyone."""
        lasting = {track for track, steps in self._lives.items() if steps >= self._needed}
        return len(lasting - self._true_tracks)

    def update(self, time: float, ids: np.ndarray, xy: np.ndarray, tracks: list[Track]) -> None:
        """One track stands for one person at the most."""
        self._lives.update(track.id for track in tracks)
        streaks = {}
        if tracks:
            apart = cdist(xy, [track.position for track in tracks])
            for row, column in zip(*linear_sum_assignment(apart.clip(max=MATCH)), strict=True):
                if apart[row, column] < MATCH:
                    person = int(ids[row])
                    self._true_tracks.add(tracks[column].id)
                    streaks[person] = self._streaks.get(person, 0) + 1
                    if streaks[person] >= self._needed:
                        self.found.setdefault(person, time)
        self._streaks = streaks
