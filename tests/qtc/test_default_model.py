"""The model that ships, on drawn scenes and on real people."""

import json

import numpy as np
import pytest

import qtc
from benchmarks.real_people.recordings import labelled, navwareset, street_pairs
from qtc.intention.classifier import SHIPPED
from tests.qtc.scenes import LABELS, scene, varied_scenes


def drawn(human, robot, times, **more):
    """An encounter from complex paths."""
    points = (np.broadcast_to(path, times.shape) for path in (human, robot))
    return qtc.Encounter(times, *(np.column_stack([p.real, p.imag]) for p in points), **more)


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("robot_speed", [0.3, 0.8])
def test_it_labels_clean_drawn_scenes(default_model, label, robot_speed):
    assert default_model.predict([scene(label, 25, robot_speed)]) == [label]


@pytest.mark.parametrize(("side", "label"), [(1, "passing_left"), (-1, "passing_right")])
def test_a_recording_may_run_on_long_before_and_after(default_model, side, label):
    since = np.arange(-8, 30, 0.1)
    walk = drawn(side * 1j - since, 0.5 * since, since)
    assert default_model.predict([walk]) == [label]
    assert default_model.predict_proba([walk]).max() > 0.8


def test_someone_who_crosses_close_behind_is_crossing(default_model):
    since = np.arange(-4, 3, 0.1)
    assert default_model.predict([drawn(-0.9 - 1j * since, 0.6 * since, since)]) == [
        "crossing_left"
    ]


@pytest.mark.parametrize("manner", ["stops", "goes round"])
def test_someone_who_stands_in_the_lane_blocks_whatever_the_robot_does(default_model, manner):
    times = np.arange(0, 12, 0.1)
    driven = 0.6 * times
    around = driven - 0.9j * np.exp(-(((driven - 5) / 1.2) ** 2))
    robot = np.minimum(driven, 4.0) if manner == "stops" else around
    assert default_model.predict([drawn(5.0 + 0j, robot, times)]) == ["blocking"]


def test_the_goal_shows_whether_someone_is_in_the_way(default_model):
    times = np.arange(0, 4, 0.1)
    towards, past = (
        drawn(4.5 + 0.9j, 0.5 * times, times, robot_goal=np.tile(goal, (len(times), 1)))
        for goal in ((4.5, 0.9), (4.5, -1.5))
    )
    blocking = default_model.predict_proba([towards, past])[:, 0]
    assert blocking[0] > 2 * blocking[1]


@pytest.mark.parametrize(("speed", "label"), [(3.5, "passing_left"), (12.0, "unknown")])
def test_it_reads_a_vehicle_but_not_beyond_the_speeds_that_it_knows(default_model, speed, label):
    since = np.arange(-4, 2, 0.1)
    assert default_model.predict([drawn(2.3j - 1.2 * since, speed * since, since)]) == [label]


def test_sharpness_changes_the_confidence_and_no_label(tmp_path):
    starts = [each.between(end=1.0) for each in varied_scenes(2)[0]]
    model = qtc.EncounterClassifier.default()
    document = json.loads(SHIPPED["default"].read_text())
    document["settings"]["sharpness"] = 1.0
    (tmp_path / "model.json").write_text(json.dumps(document))
    plain = qtc.EncounterClassifier.load(tmp_path / "model.json")
    assert list(plain.predict(starts)) == list(model.predict(starts))
    assert (plain.predict_proba(starts).max(axis=1) < model.predict_proba(starts).max(axis=1)).all()


def test_an_update_with_one_class_leaves_the_answers_for_the_others(default_model):
    updated = qtc.EncounterClassifier.default().set_params(epochs=5)
    updated.partial_fit(*varied_scenes(12, ["blocking"]))
    others, _ = varied_scenes(3, LABELS[1:], seed=1)
    others += [each.between(end=2.5) for each in others]
    change = updated.predict_proba(others) - default_model.predict_proba(others)
    assert np.abs(change).max(axis=1).mean() < 0.05


def test_it_labels_one_real_walker(default_model, shared):
    report = qtc.evaluate(default_model, qtc.Dataset.load(shared("data/lincoln")))
    assert report["count"] == 198
    assert report["accuracy"] >= 0.98
    assert report["first_half"] >= 0.90


def test_it_reads_real_people_who_meet_robots(default_model, shared):
    walks = navwareset(shared("data/navwareset").parent, "development")
    report = qtc.evaluate(default_model, labelled(walks))
    assert report["accuracy"] >= 0.95
    assert report["per_class"]["blocking"]["recall"] >= 0.9
    for row in report["before_closest"]:
        if row["seconds"] in (1, 2, 3):
            assert row["accuracy"] >= row["constant_velocity"] + 0.08
    harmless = np.array(walks.labels) != "blocking"
    assert np.mean(default_model.predict(walks.encounters)[harmless] == "blocking") <= 0.03


def test_it_reads_strangers_in_the_street(default_model, shared):
    pairs = street_pairs(shared("data/eth-ucy").parent, "development")
    right = default_model.predict(pairs.encounters) == np.array(pairs.labels)
    passes = np.char.startswith(pairs.labels, "passing")
    assert right[passes].mean() >= 0.97
    assert right[~passes].mean() >= 0.85
