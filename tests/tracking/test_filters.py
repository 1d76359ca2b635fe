import io
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.tracking.scenes import follow, identities, scan_of, walk
from tracking import JPDA, Detections, LegTracker, NearestNeighbour, filters, smooth_tracks
from tracking.filters.base import AGILITY

FILTERS = {
    "compiled": filters.CompiledKalman,
    "kalman": filters.Kalman,
    "extended": filters.ExtendedKalman,
    "extended polar": partial(filters.ExtendedKalman, polar=True),
    "unscented": filters.UnscentedKalman,
    "unscented polar": partial(filters.UnscentedKalman, polar=True),
    "particles": filters.Particles,
    "particles polar": partial(filters.Particles, polar=True),
    "imm": filters.InteractingMultipleModels,
}
every_filter = pytest.mark.parametrize("make", FILTERS.values(), ids=FILTERS)


@pytest.fixture(scope="module")
def scans():
    """Two people, one of whom passes behind the laser, where bearings wrap."""
    return list(walk([((5.0, 1.0), (-1.3, 0.0)), ((-2.0, -1.5), (0.0, 1.0))], 2.5, view=360))


def reported(path, noise, seed=0):
    seen = path + np.random.default_rng(seed).normal(0, noise, path.shape)
    return [Detections(tick / 10, [xy], noise**2) for tick, xy in enumerate(seen)]


@every_filter
@pytest.mark.parametrize("associator", [NearestNeighbour, JPDA])
def test_every_filter_and_associator_follows_two_people(scans, make, associator):
    frames = follow(LegTracker(filter=make(), associator=associator()), scans)
    assert len(identities(frames)) == 2
    states = sorted((*track.position, *track.velocity) for track in frames[-1])
    assert np.array(states) == pytest.approx(
        np.array([(-2, 0.9, 0, 1), (1.88, 1, -1.3, 0)]), abs=0.25
    )


@pytest.mark.parametrize("name", ["kalman", "extended", "unscented"])
def test_the_compiled_filter_equals_filterpy(scans, name):
    late = [*scans[:10], scans[11], scans[10], *scans[12:]]
    ours = follow(LegTracker(), late)[-1]
    theirs = follow(LegTracker(filter=FILTERS[name]()), late)[-1]
    assert len(ours) == 2
    for one, other in zip(ours, theirs, strict=True):
        assert one.position == pytest.approx(other.position, abs=1e-9)
        assert one.velocity == pytest.approx(other.velocity, abs=1e-9)
        assert one.covariance == pytest.approx(other.covariance, abs=1e-9)


@every_filter
@pytest.mark.parametrize("posed", [True, False])
def test_a_restored_tracker_continues_exactly(scans, make, posed):
    scans = scans if posed else [replace(scan, pose=None) for scan in scans]
    first, second, file = LegTracker(filter=make()), LegTracker(filter=make()), io.BytesIO()
    follow(first, scans[:12])
    np.savez(file, allow_pickle=False, **first.snapshot())
    file.seek(0)
    second.restore(np.load(file))
    ones, others = follow(first, scans[12:])[-1], follow(second, scans[12:])[-1]
    assert len(ones) == 2
    for one, other in zip(ones, others, strict=True):
        assert (one.id, one.existence, *one.position) == (
            other.id,
            other.existence,
            *other.position,
        )


def test_the_snapshot_of_another_kind_of_tracker_is_refused():
    with pytest.raises(ValueError, match="same arguments"):
        LegTracker(filter=filters.Particles()).restore(LegTracker().snapshot())


def test_multiple_models_tell_walking_from_turning_from_standing():
    headings = np.concatenate([np.zeros(30), np.arange(20) * 0.13, np.zeros(30)])
    speeds = np.repeat([0.12, 0.12, 0.0], [30, 20, 30])
    path = np.cumsum(speeds * [np.cos(headings), np.sin(headings)], axis=1).T
    imm = filters.InteractingMultipleModels()
    tracker, likeliest = LegTracker(filter=imm), []
    for tick, detections in enumerate(reported(path, 0.02)):
        tracker.fuse(detections)
        if tick in (29, 49, 79):
            likeliest.append(max(imm.modes(1), key=imm.modes(1).get))
    assert likeliest == ["walking", "turning_left", "standing"]


def test_smoothing_has_less_error_than_filtering():
    times = np.arange(100) / 10
    path = np.column_stack([times, np.sin(times / 2)])
    tracker = LegTracker()
    frames = [tracker.fuse(detections) for detections in reported(path, 0.1)]
    smoothed = smooth_tracks(times, frames, AGILITY)
    raw, smooth = (
        np.std([tracks[0].position for tracks in each[5:]] - path[5:])
        for each in (frames, smoothed)
    )
    assert smooth < 0.7 * raw
    assert smoothed[-1][0].position == pytest.approx(frames[-1][0].position)


def test_a_camera_keeps_the_identity_of_someone_whom_the_laser_loses():
    tracker, frames = LegTracker(), []
    for scan in walk([((4.0, -3.0), (0.0, 0.5))], 12.0, [(2.0, 0.0, 0.6)]):
        frames.append(tracker.update(scan))
        tracker.fuse(Detections(scan.time, [(4.0, -3.0 + 0.5 * scan.time)]))
    assert identities(frames) == {1}
    assert all(frames[5:])


def test_after_a_gap_a_camera_and_a_laser_without_a_pose_start_in_one_frame():
    tracker = LegTracker()
    follow(tracker, [replace(scan, pose=None) for scan in walk([], 3.0, robot_speed=1.0)])
    for tick in range(10):
        tracker.fuse(Detections(20 + tick / 10, [(3.0, 0.0)]))
    (track,) = tracker.update(replace(scan_of([], 21.0), pose=None))
    assert track.position == pytest.approx((3.0, 0.0), abs=0.01)


def test_polar_detections_are_less_sure_of_range_than_of_bearing():
    seen = Detections.polar(0.0, [4.0], [0.0], pose=(1.0, 1.0, np.pi / 2), bearing_noise=0.01)
    assert seen.positions == pytest.approx(np.array([(1.0, 5.0)]))
    assert seen.covariance[0] == pytest.approx(np.diag([0.04**2, 0.3**2]))


@pytest.mark.parametrize(
    "change",
    [{"positions": [1, 2, 3]}, {"positions": [(1, np.nan)]}, {"covariance": 0}, {"confidence": 90}],
)
def test_malformed_detections_are_refused(change):
    with pytest.raises(ValueError, match=r"detections at 2\.0 s"):
        LegTracker().fuse(replace(Detections(2.0, [(1.0, 1.0)]), **change))
