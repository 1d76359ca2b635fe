import math

import motmetrics
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tracking import score_tracks


def test_a_case_that_can_be_checked_on_paper():
    truth = [{"ann": (step, 0)} for step in range(4)]
    tracks = [{1: (0, 0.1)}, {}, {2: (2, 0.3), 3: (9, 9)}, {2: (3, 0.2)}]
    scores = score_tracks(truth, tracks)
    assert (scores.misses, scores.false_positives, scores.switches) == (1, 1, 1)
    assert (scores.mota, scores.motp, scores.idf1) == pytest.approx((0.25, 0.2, 0.5))


def test_nothing_to_score_gives_nan():
    assert math.isnan(score_tracks([{}], [{}]).mota)


@pytest.mark.parametrize("seed", range(6))
def test_scores_equal_those_of_motmetrics(seed):
    random = np.random.default_rng(seed)
    paths = random.uniform(0, 3, (6, 2)) + np.cumsum(random.normal(0, 0.15, (80, 6, 2)), axis=0)
    names, truth, tracks = np.arange(6), [], []
    peer = motmetrics.MOTAccumulator(auto_id=True)
    for positions in paths:
        names = np.where(random.random(6) < 0.05, names + 6, names)
        seen, reported = random.random((2, 6)) < 0.85
        guesses = (positions + random.normal(0, 0.3, (6, 2)))[reported]
        truth.append(dict(zip(np.flatnonzero(seen), positions[seen], strict=True)))
        tracks.append(dict(zip(names[reported], guesses, strict=True)))
        apart = cdist(positions[seen], guesses)
        peer.update(list(truth[-1]), list(tracks[-1]), np.where(apart <= 0.75, apart, np.nan))
    metrics = ["num_misses", "num_false_positives", "num_switches", "mota", "motp", "idf1"]
    expected = motmetrics.metrics.create().compute(peer, metrics=metrics).iloc[0].tolist()
    s = score_tracks(truth, tracks)
    assert [s.misses, s.false_positives, s.switches, s.mota, s.motp, s.idf1] == pytest.approx(
        expected
    )
