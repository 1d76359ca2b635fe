"""How likely it is that a track is a person, from the cues that it has gathered over many scans."""

import io
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit

from tracking.evidence import (
    DARKNESS,
    FLICKER,
    LATEST_SCORE,
    MAPPED,
    NEWNESS,
    RANGE,
    REPORTED_SCORE,
    REPORTS,
    SEEN_CUES,
    TRUST,
)
from tracking.files import store

FORMAT, VERSION = "hrsi-person-network", 1
SHIPPED = Path(__file__).with_name("person_network.json")
UNITS = 48
# Where a map has taken the walls out, no glints of them are left, and shape counts for more.
OPEN_GROUND = 1.5  # log-odds
# Far off, furniture passes for someone who stands. That can wait until it is nearer.
NEAR, CAUTION = (
    3.0,
    2.5,
)  # m, and the log-odds that a still thing loses at twice that, without a map
LONGEST_COAST = 0.29  # s for which an unseen person is still reported
# What another detector or sensor reports has no cues, so it is believed by a plain rule.
PRIOR, MAP_WEIGHT, REPORT_WEIGHT, FLICKER_WEIGHT, YOUTH_WEIGHT = 0.8, 3.2, 1.8, 7.0, 5.0
# Where the laser's pose is in doubt, motion cannot vouch for anyone. Someone who has long been
# believed is then not given up for a few seconds of poor outline.
EARNING, SPENDING = 0.04, 0.005  # a sighting
LEAST_CREDIT, MOST_CREDIT, CREDIT_WEIGHT = 1.0, 6.0, 0.7
RECENT_REPORT = 0.5  # of one report, as it fades


class PersonNetwork(NamedTuple):
    """One hidden layer of rectified units, from a track's cues to the log-odds of a person."""

    limits: np.ndarray  # (2, SEEN_CUES); cues are clipped to the range that training covered
    hidden: np.ndarray  # (SEEN_CUES + 1, UNITS), with the biases last
    output: np.ndarray  # (UNITS + 1,), likewise

    @staticmethod
    @cache
    def default() -> "PersonNetwork":
        stored = json.loads(SHIPPED.read_bytes())
        return PersonNetwork(
            *(np.array(stored[name], np.float32) for name in PersonNetwork._fields)
        )

    def save(self, path: Path, credit: str = "") -> None:
        arrays = {
            name: array.astype(float).round(5).tolist() for name, array in self._asdict().items()
        }
        stored = {"format": FORMAT, "version": VERSION, "credit": credit, **arrays}
        store(io.BytesIO(json.dumps(stored, separators=(",", ":")).encode() + b"\n"), path, True)

    def believe(self, tracks: np.ndarray) -> None:
        """Set the `belief` of each track that could be reported."""
        _believe(tracks, *self)


@njit(cache=True, error_model="numpy")
def _believe(
    tracks: np.ndarray, limits: np.ndarray, hidden: np.ndarray, output: np.ndarray
) -> None:
    units = np.empty(UNITS, np.float32)
    for track in tracks:
        if track.unseen >= LONGEST_COAST:
            continue
        cues, belief = track.cues, -np.inf
        if cues[NEWNESS]:
            for unit in range(UNITS):
                units[unit] = hidden[SEEN_CUES, unit]
            for cue in range(SEEN_CUES):
                value = min(max(cues[cue], limits[0, cue]), limits[1, cue])
                for unit in range(UNITS):
                    units[unit] += value * hidden[cue, unit]
            by_shape = min(max(OPEN_GROUND + cues[LATEST_SCORE], -2 * OPEN_GROUND), OPEN_GROUND)
            belief = output[UNITS] + cues[MAPPED] * (1 - cues[DARKNESS]) * by_shape
            far = min(max(cues[RANGE] / NEAR - 1, 0.0), 1.0)
            belief -= CAUTION * far**2 * max(1 - 2 * track.motion, 0.0) * (1 - cues[MAPPED])
            for unit in range(UNITS):
                belief += max(units[unit], 0) * output[unit]
        if cues[REPORTS] > RECENT_REPORT or not cues[NEWNESS]:
            by_report = PRIOR + MAP_WEIGHT * cues[MAPPED] + REPORT_WEIGHT * cues[REPORTED_SCORE]
            belief = max(
                belief, by_report - FLICKER_WEIGHT * cues[FLICKER] - YOUTH_WEIGHT / track.hits
            )
        if track.unseen == 0:
            rate = EARNING if belief > track.credit else SPENDING + track.flicker * EARNING
            track.credit += rate * (min(belief, MOST_CREDIT) - track.credit)
        owed = max(track.credit - max(belief, LEAST_CREDIT), 0.0)
        track.belief = belief + CREDIT_WEIGHT * max(1 - cues[TRUST], cues[MAPPED]) * owed
