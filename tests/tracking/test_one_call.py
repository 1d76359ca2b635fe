import copy

import numpy as np
import pytest

from tests.tracking.scenes import follow, room_map, walk
from tracking import LegDetector, LegTracker, NearestNeighbour, mapped

PEOPLE = [((4, 2), (-1, -0.5)), ((2, -2), (0.3, 1.0)), ((3, 0.5), (0, 0)), ((-3, 3), (1.2, 0))]
CHAIR = [(5 + x, -1 + y, 0.02) for x in (0, 0.4) for y in (0, 0.4)]


class Own(NearestNeighbour):
    """A user's part, which sends the tracker through its stages one by one."""


def numbers(frames):
    rows = [
        np.hstack([*each[:3], each.covariance.ravel(), *each[4:]]) for f in frames for each in f
    ]
    return np.array(rows)


@pytest.mark.parametrize("view", [270, 360])
def test_one_compiled_call_gives_what_the_stages_give_one_by_one(view, monkeypatch):
    scans = list(walk(PEOPLE, 6, CHAIR, robot_speed=0.3, view=view))
    scans += scans[:30]  # a clock that is set back has both start afresh
    detector = LegDetector(room_map(), threshold=0.4)
    at_once, in_stages = (
        LegTracker(detector=detector),
        LegTracker(detector=detector, associator=Own()),
    )
    found = numbers(follow(at_once, scans))
    monkeypatch.setattr(mapped, "update", None)
    assert len(found) > 150 and np.array_equal(found, numbers(follow(in_stages, scans)))
    state = in_stages.snapshot()
    assert all(each.tobytes() == state[key].tobytes() for key, each in at_once.snapshot().items())
    with pytest.raises(AttributeError):
        at_once.update(scans[-1])


@pytest.mark.parametrize("associator", [NearestNeighbour(), Own()])
def test_a_copy_of_a_tracker_goes_on_alike(associator):
    scans = list(walk(PEOPLE, 4))
    tracker = LegTracker(room_map(), associator=associator)
    follow(tracker, scans[:20])
    twin = copy.deepcopy(tracker)
    assert np.array_equal(numbers(follow(twin, scans[20:])), numbers(follow(tracker, scans[20:])))
