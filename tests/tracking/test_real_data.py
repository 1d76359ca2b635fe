"""The shipped defaults on public recordings."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tracking import LegDetector, LegTracker, read_scans, score_tracks
from tracking.training import corpus


@pytest.fixture
def data(shared):
    return shared("data/laser")


def test_unseen_legs_are_found(data):
    detector = LegDetector()
    legs = corpus.labelled_legs(data, 6)
    found = [(cdist(labels, detector.detect(scan)) <= 0.15).any(axis=1) for scan, labels in legs]
    assert np.concatenate(found).mean() >= 0.9


def test_an_empty_building_stays_nearly_empty(data):
    legs, people = [], []
    for scans in corpus.empty_building(data, 0.7, 1.0):
        tracker = LegTracker()
        legs += [len(LegDetector().detect(scan)) for scan in scans]
        people += [len(tracker.update(scan)) for scan in scans]
    assert np.mean(legs) <= 1.5
    assert np.mean(people) <= 0.1


def test_a_person_is_followed_outdoors_better_than_by_the_published_tracker(data):
    scans, truth = zip(*corpus.labelled_tracks(data, "person_following_outdoor_1"), strict=True)
    tracker = LegTracker()
    scores = score_tracks(truth, [{t.id: t.position for t in tracker.update(s)} for s in scans])
    assert scores.labels == 6179
    assert scores.switches < 21  # Leigh and others, Table III
    assert scores.misses < 104


def test_scan_matching_agrees_with_a_wheelchairs_odometry(data):
    scans = list(read_scans(data / "leg-tracker-benchmarks/general_tracking_moving_1.bag.zip"))
    tracker, yaws = LegTracker(), []
    for scan in scans:
        tracker.update(replace(scan, pose=None))
        yaws.append(tracker.laser_pose[2])
    errors = np.diff(yaws) - np.diff(np.unwrap([scan.pose[2] for scan in scans]))
    assert np.median(np.abs(errors)) < 0.005
