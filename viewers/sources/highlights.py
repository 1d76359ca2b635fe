"""Choosing what to show first."""

import numpy as np

from viewers.sources.base import Episode, Source

CANDIDATES = 12
EARLY_ROWS = 200  # of a long run, so that the choice reads little of it
GOOD_DURATION = 9.0  # s
GOOD_STATE_COUNT = 12
GOOD_DISTANCE = 1.7  # m between the two, at which neither hides the other
GOOD_TRAVEL = 5.0  # m
SETTLING = 0.5  # s after a decision, so that the cursor does not hide its mark


def telling_moment(source: Source) -> tuple[int | None, float]:
    """A row whose encounter is close, whole and easy to read, and a time just before they meet."""
    table = source.encounters.head(EARLY_ROWS)
    promise = (
        3.0 * (table["label"] == table["true_label"])
        + 3.0 * ~table["label"].isin(["", "none", "unknown"])
        + table["label"].str.startswith("passing")
        + 2.0 * (table["label"] == "blocking")
        - np.abs(np.log((table["end"] - table["start"]).clip(lower=0.1) / GOOD_DURATION))
        - 0.5 * table["least_distance"].clip(lower=1.0)
    )
    best: tuple[float, int | None, float] = -np.inf, None, sum(source.span(None)) / 2
    for row, score in promise.fillna(-100.0).nlargest(CANDIDATES).sort_index().items():
        if episode := source.episode(int(row)):
            choice = score + _clarity(episode), int(row), telling_time(episode)
            best = max(best, choice, key=lambda each: each[0])
    return best[1], best[2]


def _clarity(episode: Episode) -> float:
    if episode.paths is None:
        return -10.0
    seen = np.isfinite(episode.paths.distances)
    travel = np.hypot(*np.ptp(episode.paths.human_xy[seen], axis=0))
    busyness = abs(np.log(max(len(episode.sequence), 1) / GOOD_STATE_COUNT))
    decided = episode.decision_time
    in_time = decided is not None and decided < episode.paths.closest_time
    return 6.0 * seen.mean() + 2.0 * min(travel / GOOD_TRAVEL, 1.0) + 2.0 * in_time - busyness


def telling_time(episode: Episode) -> float:
    """Just before the two meet, and if possible once the model has decided."""
    if episode.paths is None:
        return sum(episode.span) / 2
    near = episode.paths.distances <= max(GOOD_DISTANCE, episode.paths.least_distance)
    near_time = float(episode.paths.times[near.argmax()])
    decided = near_time if episode.decision_time is None else episode.decision_time + SETTLING
    return min(max(near_time, decided), episode.paths.closest_time)
