import numpy as np
import pytest

from tests.tracking.scenes import follow, identities, room_map, walk
from tracking import LegTracker, filters

with_and_without_map = pytest.mark.parametrize("static_map", [None, room_map()], ids=["", "map"])


@with_and_without_map
@pytest.mark.parametrize("robot_speed", [0.0, 0.4])
@pytest.mark.parametrize(
    ("start", "velocity", "seconds"),
    [
        ((5.0, 0.5), (-1.3, 0.0), 3.0),
        ((3.0, -3.0), (0.0, 1.3), 4.0),
        ((3.0, 0.6), (-0.15, 0.0), 5.0),
        ((3.0, 1.0), (0.0, 0.0), 5.0),
    ],
    ids=["passes", "crosses", "creeps", "stands"],
)
def test_a_person_keeps_one_identity_in_the_world_frame(
    static_map, robot_speed, start, velocity, seconds
):
    frames = follow(LegTracker(static_map), walk([(start, velocity)], seconds, (), robot_speed))
    assert len(identities(frames)) == 1
    for tick, (track,) in enumerate(frames[6:], 6):
        assert track.position == pytest.approx(start + np.multiply(velocity, tick / 10), abs=0.2)
    assert frames[-1][0].velocity == pytest.approx(velocity, abs=0.25)


@with_and_without_map
def test_someone_standing_right_before_the_laser_is_tracked(static_map):
    frames = follow(LegTracker(static_map), walk([((0.4, 0.0), (0.0, 0.0))], 20.0))
    assert identities(frames) == {1}
    assert all(len(tracks) == 1 for tracks in frames[6:])


@with_and_without_map
def test_an_empty_room_has_no_tracks(static_map):
    assert not identities(follow(LegTracker(static_map), walk([], 5.0, robot_speed=0.7)))


def test_people_side_by_side_keep_their_own_legs():
    people = [((5.0, 0.3), (-1.0, 0.0)), ((5.0, -0.3), (-1.0, 0.0))]
    frames = follow(LegTracker(), walk(people, 4.0))
    assert len(identities(frames)) == 2
    for tracks in frames[6:]:
        assert sorted(t.position[1] for t in tracks) == pytest.approx([-0.3, 0.3], abs=0.1)


def test_identity_survives_a_walk_behind_a_pillar():
    frames = follow(LegTracker(), walk([((4.0, -3.0), (0.0, 1.0))], 6.0, [(2.0, 0.0, 0.4)]))
    assert not frames[33]
    assert frames[-1]
    assert len(identities(frames)) == 1


def test_the_compiled_filter_equals_filterpy():
    scans = list(walk([((5.0, 1.0), (-1.3, 0.0)), ((2.0, -3.0), (0.2, 1.0))], 3.0))
    ours = follow(LegTracker(), scans)[-1]
    theirs = follow(LegTracker(filter=filters.Kalman()), scans)[-1]
    assert len(ours) == 2
    for one, other in zip(ours, theirs, strict=True):
        assert one.position == pytest.approx(other.position, abs=1e-9)
        assert one.velocity == pytest.approx(other.velocity, abs=1e-9)
        assert one.covariance == pytest.approx(other.covariance, abs=1e-9)
