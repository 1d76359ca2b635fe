"""Odometry that slips, and lasers that move while they sweep."""

from dataclasses import replace

import numpy as np
import pytest

from tests.tracking import bags
from tests.tracking.scenes import cast, follow, identities, legs_of, room_map, scan_of
from tracking import Detections, LegTracker, Scan, read_scans
from tracking.poses import compose, inverse
from tracking.scan import Beams
from tracking.sweeps import LaserMotion

POSTS = [(2.0, 2.0, 0.04), (4.0, -2.0, 0.04), (5.5, 1.5, 0.04), (1.0, -1.5, 0.3)]
STANDER = (5.0, -0.8)


def slipping(error):
    """A drive at 0.4 m/s past posts and someone who stands: each true pose, and its scan."""
    for time in np.arange(60) / 10:
        pose = (0.4 * time, 0.0, 0.0)
        scan = scan_of([*POSTS, *legs_of(STANDER, (0, 0), time)], time, pose)
        yield pose, replace(scan, pose=tuple(np.add(pose, error(time))))


@pytest.mark.parametrize(
    "error",
    [
        lambda time: np.clip(time - 2, 0, 2) * np.array([0.8, 0.0, 0.5]),
        lambda time: (time > 3) * np.array([0.3, -0.2, 0.3]),
    ],
    ids=["spin", "jolt"],
)
def test_slip_moves_nobody_and_results_are_in_the_frame_of_each_pose(error):
    tracker, frames = LegTracker(), []
    for pose, scan in slipping(error):
        frames.append(tracker.update(scan))
        assert tracker.laser_pose == scan.pose
        assert tracker.corrected_pose == pytest.approx(pose, abs=0.05)
        if scan.time > 1:
            (track,) = frames[-1]
            expected = compose(scan.pose, compose(inverse(pose), (*STANDER, 0)))[:2]
            assert track.position == pytest.approx(expected, abs=0.12)
            assert np.hypot(*track.velocity) < 0.25
    assert identities(frames) == {1}


def test_another_sensors_detections_are_in_the_slipped_frame_too():
    tracker = LegTracker()
    follow(tracker, (scan for _, scan in slipping(lambda time: (0.3 * time, 0, 0.1 * time))))
    for tick in range(5):
        people = tracker.fuse(Detections(6 + tick / 10, [(1.0, 3.0)]))
    assert [track.position for track in people] == [pytest.approx((1, 3), abs=0.01)]


@pytest.mark.parametrize("arguments", [{"correct_poses": False}, {"static_map": room_map()}])
def test_poses_are_trusted_on_request_and_on_a_static_map(arguments):
    tracker = LegTracker(**arguments)
    for _, scan in slipping(lambda time: (0.01 * time, 0, 0)):
        tracker.update(scan)
    assert tracker.corrected_pose == scan.pose


def test_odometry_carries_the_laser_along_a_bare_corridor():
    tracker = LegTracker()
    for time in np.arange(80) / 10:
        tracker.update(scan_of([], time, (time, 0.0, 0.0), room=(-99, -1.2, 99, 1.2)))
    assert tracker.corrected_pose == pytest.approx((7.9, 0, 0), abs=0.15)


def test_lasers_at_both_ends_are_not_taken_for_each_other_in_a_corridor():
    tracker = LegTracker()
    for tick in range(40):
        pose = (0.3 * (-1) ** tick, 0.0, np.pi * (tick % 2))
        tracker.update(scan_of([], tick / 20, pose, view=180, room=(-6, -1.2, 6, 1.2)))
        assert tracker.corrected_pose == pytest.approx(pose, abs=0.03)


@pytest.mark.parametrize("direction", [1, -1], ids=["anticlockwise", "clockwise"])
def test_a_slow_sweep_from_a_turning_robot_gives_straight_walls(direction):
    def pose(time):
        return 0.8 * time, 0.0, 1.0 * time

    motion, angles = LaserMotion(), direction * np.radians(np.arange(-180, 180))
    motion.note(-0.2, pose(-0.2))
    motion.note(0.0, pose(0.0))
    delay = 0.2 / 360
    ranges = [cast([], angles[[n]], pose(n * delay))[0] for n in range(360)]
    scan = Scan(0.0, ranges, angles[0], angles[1] - angles[0], time_increment=delay)
    bent = Beams.of(scan)
    straight = motion.straightened(bent, 0.0)
    assert np.abs(bent.ranges - cast([], bent.directions[0])).max() > 0.5
    assert straight.ranges == pytest.approx(cast([], straight.directions[0]), abs=0.01)
    assert straight.directions[1] == pytest.approx(np.cos(straight.directions[0]), abs=1e-5)


def test_a_sweep_of_minutes_is_refused():
    with pytest.raises(ValueError, match=r"time_increment is 0\.5"):
        LegTracker().update(replace(scan_of([]), time_increment=0.5))


@pytest.mark.parametrize(("written", "read"), [(1e-4, 1e-4), (50.0, 0.0), (np.nan, 0.0)])
def test_a_bag_gives_the_time_between_beams_unless_it_is_rubbish(tmp_path, written, read):
    messages = [(*rest, fields | {"time_increment": written}) for *rest, fields in bags.scans()]
    bags.write(tmp_path / "walk.bag", messages)
    assert next(read_scans(tmp_path / "walk.bag")).time_increment == pytest.approx(read)
