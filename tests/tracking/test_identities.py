"""Identities through occlusion, and through a snapshot of this release or the first."""

from dataclasses import replace

import numpy as np
import pytest

from tests.tracking.scenes import follow, identities, legs_of, scan_of, walk
from tracking import LegTracker

SCREEN = [(1.5, 0.0, 0.8)]  # at x = 3 m it hides 1.9 m to either side
WALKER = ((3.0, -3.8), (0.0, 0.9))


def test_someone_who_walks_on_behind_a_screen_for_4_s_keeps_their_id():
    frames = follow(LegTracker(), walk([WALKER], 8.5, SCREEN))
    assert not any(frames[27:61])
    assert frames[15] and frames[-1]
    assert identities(frames) == {1}


def test_someone_who_could_not_have_got_there_is_someone_else():
    tracker = LegTracker()
    before = follow(tracker, walk([WALKER], 3.0, SCREEN))
    after = [
        tracker.update(scan_of([*SCREEN, *legs_of((-2.0, 3.0), (0.9, 0.0), t - 3)], t))
        for t in np.arange(30, 45) / 10
    ]
    assert (identities(before), identities(after)) == ({1}, {2})


def test_a_jolt_that_throws_someone_out_of_their_track_does_not_rename_them():
    tracker, frames = LegTracker(correct_poses=False), []
    for time in np.arange(50) / 12.5:
        legs = legs_of((2.0, -2.0 + 0.6 * (time > 2)), (0.0, 0.9), time)
        frames.append(tracker.update(scan_of(legs, time)))
    assert frames[-1]
    assert identities(frames) == {1}


def test_a_hidden_person_survives_a_snapshot():
    scans, first, second = list(walk([WALKER], 8.5, SCREEN)), LegTracker(), LegTracker()
    follow(first, scans[:58])
    second.restore(first.snapshot())
    follow(first, scans[58:])
    assert identities(follow(second, scans[58:])) == {1}
    for key, value in first.snapshot().items():
        assert value.tobytes() == second.snapshot()[key].tobytes(), key


def first_release_snapshot(posed):
    """Of a tracker that has followed someone, with id 7, to (3, 0) at 1 m/s by 5 s."""
    numbers = "existence belief score legs settled flicker motion gait stride anchor_x anchor_y"
    layout = [("key", "i8"), ("id", "i8"), ("state", "f8", 4), ("covariance", "f8", (4, 4))]
    layout += [(name, "f8") for name in [*numbers.split(), "unseen"]] + [("hits", "i8")]
    row = (9, 7, (3, 0, 0, 1), 0.01 * np.eye(4), 1, 9, 2, 2, 0, 0, 0.9, 0.5, 0.3, 3, -0.2, 0, 40)
    return {
        "latest": np.array([5.0, posed, 0, 0, 0]),
        "tracks.rows": np.array([row], layout),
        "tracks.issued": np.array([9, 7]),
        "local_map.clear": np.zeros((10, 720), np.float32),
        "local_map.views": np.full((10, 4), -np.inf),
        "local_map.latest": np.array([-np.inf, 1.0]),
        "odometry.trust": np.array(0.0),
        "odometry._reference": np.tile([10.0, 0, 1, 0], (0 if posed else 20, 1)),
        **{f"odometry._{name}": np.zeros(3) for name in ("pose", "velocity", "reference_pose")},
    }


@pytest.mark.parametrize("posed", [True, False])
def test_a_snapshot_of_the_first_release_carries_on(posed):
    tracker = LegTracker()
    tracker.restore(first_release_snapshot(posed))
    for time in np.arange(51, 80) / 10:
        scan = scan_of(legs_of((3.0, -5.0), (0.0, 1.0), time), time)
        (track,) = tracker.update(scan if posed else replace(scan, pose=None))
        assert (track.id, *track.position) == pytest.approx((7, 3, time - 5), abs=0.15)


def test_a_snapshot_of_a_later_release_is_refused():
    with pytest.raises(ValueError, match="Upgrade"):
        LegTracker().restore(LegTracker().snapshot() | {"version": np.array(99)})
