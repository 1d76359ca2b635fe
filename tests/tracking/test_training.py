"""People set into scans, and the model of tracks that learns from them."""

from itertools import islice

import numpy as np
import pytest

from tests.tracking.scenes import scan_of, walk
from tracking.belief import NEAR
from tracking.evidence import MAPPED, RANGE, SEEN_CUES
from tracking.records import TRACK
from tracking.training import people, planting
from tracking.training.episodes import Recordings, episodes
from tracking.training.scenes import Studio, Viewport

PILLAR = (2.0, 0.0, 0.4)


def test_a_planted_person_hides_the_wall_and_is_hidden_by_a_pillar():
    scans, random = list(walk([], 1.0, [PILLAR])), np.random.default_rng(0)
    times = planting.path_times(scans)
    paths = [np.tile(place, (len(times), 1)) for place in ((0.0, 2.0), (4.0, 0.0))]
    figures = [planting.PlantedPerson(times, path, (), random) for path in paths]
    frame = next(planting.planted(scans, figures, 0.0, random))
    changed = frame.scan.ranges != scans[0].ranges
    assert frame.returns().tolist() == [changed.sum(), 0]
    assert frame.scan.ranges[changed] == pytest.approx(2.0, abs=0.25)
    assert changed.sum() >= 5


def test_planted_people_keep_to_the_free_floor():
    scans, random = list(walk([], 8.0, [PILLAR])), np.random.default_rng(0)
    floor, times = planting.FreeFloor(scans), planting.path_times(scans)
    for way in 5 * [planting.standing_path, planting.walking_path]:
        path = way(floor, times, random)
        assert np.hypot(*(path - PILLAR[:2]).T).min() > PILLAR[2]
        assert (np.abs(path[:, 1]) < 5).all()


def test_a_network_trained_afresh_tells_people_in_other_episodes():
    empty = [Viewport.of(scan_of([(1.0, 1.0, 0.2)]))]
    studio = Studio([], empty, np.random.default_rng(0))
    recordings = Recordings({"room": [list(walk([], 8.0, [(2.0, 1.5, 0.3)], 0.4))]}, [], [])
    supply = episodes(
        recordings, studio, {"room": 0.4, "indoors": 0.2, "outdoors": 0.2, "glass": 0.2}
    )
    cues, truth = people.examples(islice(supply, 10))
    network = people.fit(np.tile(cues, (5, 1)), np.tile(truth, 5))
    cues, truth = people.examples(islice(supply, 4))
    rows = np.zeros(len(cues), TRACK)
    rows["cues"][:, :SEEN_CUES] = cues
    network.believe(rows)
    hidden = np.maximum(cues.clip(*network.limits) @ network.hidden[:-1] + network.hidden[-1], 0)
    plain = (cues[:, RANGE] < NEAR) & (cues[:, MAPPED] == 0)  # elsewhere the output is adjusted
    assert plain.sum() > 100
    assert rows["belief"][plain] == pytest.approx(
        hidden[plain] @ network.output[:-1] + network.output[-1], abs=1e-3
    )
    assert (rows["belief"][truth] > 0).mean() > 0.6 > 0.15 > (rows["belief"][~truth] > 0).mean()
