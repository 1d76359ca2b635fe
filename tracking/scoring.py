"""CLEAR MOT (Bernardin and Stiefelhagen) and IDF1 (Ristani and others)."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

Frame = Mapping[Any, ArrayLike]  # positions by identity


@dataclass(frozen=True, slots=True)
class TrackScores:
    """Counts are summed over all frames. A ratio with nothing to divide by is NaN."""

    labels: int  # true positions
    misses: int
    false_positives: int
    switches: int  # times that a person was matched to another track than before
    mota: float  # 1 - (misses + false positives + switches) / labels
    motp: float  # m, the mean distance of a match
    idf1: float  # the share of positions that are right when each person is given one track


def score_tracks(
    truth: Iterable[Frame], tracks: Iterable[Frame], radius: float = 0.75
) -> TrackScores:
    """Score a tracker's results against the truth.

    Args:
        truth: for each frame, the people's positions in m, by identity.
        tracks: the same for the tracks.
        radius: within which a track matches a person, in m.

    Returns:
        MOTA, MOTP and IDF1, with the counts of misses, false positives and switches.
    """
    if not radius > 0:
        raise ValueError(f"radius is {radius}. Give a positive distance in metres.")
    partners: dict[Hashable, Hashable] = {}
    overlaps: Counter[tuple[Hashable, Hashable]] = Counter()
    labels = reports = matches = switches = 0
    distance = 0.0
    for frame, (people, found) in enumerate(zip_longest(truth, tracks)):
        if people is None or found is None:
            shorter = "truth" if people is None else "tracks"
            raise ValueError(f"{shorter} ends after {frame} frames. Give both the same frames.")
        names, ids = list(people), list(found)
        apart = np.linalg.norm(_points(people)[:, None] - _points(found), axis=2)
        near = apart <= radius
        overlaps.update((names[row], ids[column]) for row, column in np.argwhere(near))
        for row, column in _match(names, ids, apart, near, partners):
            switches += partners.get(names[row], ids[column]) != ids[column]
            partners[names[row]] = ids[column]
            matches += 1
            distance += float(apart[row, column])
        labels, reports = labels + len(names), reports + len(ids)
    misses, false_positives = labels - matches, reports - matches
    return TrackScores(
        labels,
        misses,
        false_positives,
        int(switches),
        mota=1 - _ratio(misses + false_positives + switches, labels),
        motp=_ratio(distance, matches),
        idf1=_ratio(2 * _best_total(overlaps), labels + reports),
    )


def _match(
    names: list[Hashable],
    ids: list[Hashable],
    apart: np.ndarray,
    near: np.ndarray,
    partners: Mapping[Hashable, Hashable],
) -> list[tuple[int, int]]:
    """Earlier matches stand while they are in range. The rest are assigned afresh."""
    pairs, open_ = [], near.copy()
    for row, name in enumerate(names):
        if name in partners and partners[name] in ids:
            column = ids.index(partners[name])
            if open_[row, column]:
                pairs.append((row, column))
                open_[row] = open_[:, column] = False
    costs = np.where(open_, apart, 1 + apart[open_].sum())
    fresh = zip(*linear_sum_assignment(costs), strict=True)
    return pairs + [pair for pair in fresh if open_[pair]]


def _best_total(overlaps: Mapping[tuple[Hashable, Hashable], int]) -> float:
    rows = {name: row for row, name in enumerate({name for name, _ in overlaps})}
    columns = {id_: column for column, id_ in enumerate({id_ for _, id_ in overlaps})}
    counts = np.zeros((len(rows), len(columns)))
    for (name, id_), count in overlaps.items():
        counts[rows[name], columns[id_]] = count
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum())


def _points(frame: Frame) -> np.ndarray:
    for id_, position in frame.items():
        if np.size(position) != 2:
            raise ValueError(f"the position of {id_!r} is {position!r}. Give (x, y).")
    return np.array(list(frame.values()), dtype=float).reshape(len(frame), 2)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
