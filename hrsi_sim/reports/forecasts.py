"""Walk-forward use of periodic models: each week is judged by the weeks before it."""

from collections.abc import Iterator

import numpy as np

from hrsi_sim.settings.clock import DAY

WEEK = 7 * DAY
LEARNING = 2 * WEEK  # s; in one week, an unusual day cannot be told from a weekly habit


def weeks(times: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of the past and of the coming week, for each week after the first two."""
    for start in np.arange(LEARNING, times.max(initial=0.0), WEEK):
        past, coming = times <= start, (start < times) & (times <= start + WEEK)
        if past.any() and coming.any():
            yield past, coming
