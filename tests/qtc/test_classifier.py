import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qtc
from qtc.intention.joint import JointChain, Lesson
from tests.qtc.scenes import LABELS, moved, scene, varied_scenes

SMALL = {"n_states": 3, "epochs": 2, "iterations": 2}


def test_it_labels_scenes_that_it_has_not_seen(model):
    assert model.score(*varied_scenes(3, seed=1)) == 1
    assert list(model.classes_) == sorted(LABELS)


def test_mirroring_the_scene_swaps_left_and_right(model):
    walk = scene("passing_left")
    assert model.predict([walk, walk.mirrored()]).tolist() == ["passing_left", "passing_right"]


@pytest.mark.parametrize("rate", [5, 25, 100])
def test_frame_rate_place_and_clock_change_nothing(model, rate):
    expected = model.timeline(scene("crossing_left", offset=0.93))
    found = model.timeline(moved(scene("crossing_left", rate, offset=0.93), 2.0, (5e5, 6e6), 1.7e9))
    assert found.states.tolist() == expected.states.tolist()
    assert found.probabilities == pytest.approx(expected.probabilities, abs=0.05)


def test_a_wrong_constant_yaw_does_no_harm(model):
    walk = scene("passing_left")
    assert model.predict([qtc.Encounter(walk.times, walk.human_xy, walk.robot_xy, 2.3)]) == [
        "passing_left"
    ]


def test_online_equals_batch_and_sees_no_future(model):
    walk = scene("blocking", rate=23, noise=0.02)
    timeline, online = model.timeline(walk), model.online()
    for time, human, robot in zip(walk.times, walk.human_xy, walk.robot_xy, strict=True):
        assert online.update(time, human, robot) == pytest.approx(timeline.at(time))
    assert model.predict_proba([walk.between(end=2)])[0] == pytest.approx(timeline.at(2))


@pytest.mark.parametrize("lost", [np.nan, np.inf])
def test_online_carries_on_after_a_lost_position(model, lost):
    walk, online = scene("passing_left"), model.online()
    walk.human_xy[5] = lost
    for observation in zip(walk.times, walk.human_xy, walk.robot_xy, strict=True):
        online.update(*observation)
    assert str(online.state) == "++++"
    assert model.classes_[online.probabilities.argmax()] == "passing_left"


def test_the_next_state_of_a_crossing_follows_from_geometry(model):
    walk, online = scene("crossing_left"), model.online()
    online.push(walk.between(end=2.5).rows())
    assert str(online.state) == "---+"  # both approach, heading for the same point
    (state, chance), *_ = online.next_states()
    assert state in online.state.neighbours()
    assert chance > 0.5


def test_evidence_covers_the_encounter_strongest_first(model):
    evidence = model.timeline(scene("blocking")).evidence()
    assert evidence[0].weight == max(each.weight for each in evidence) > 0
    assert sum(each.end - each.start for each in evidence) == pytest.approx(5.9)


def test_gaps_and_extremes_give_no_nan(model):
    walk = scene("passing_left")
    holed = walk.human_xy.copy()
    holed[10:25] = np.nan
    odd = [
        qtc.Encounter(walk.times, holed, walk.robot_xy),
        qtc.Encounter([0, 0.01], [[1, 0]] * 2, [[0, 0]] * 2),
        qtc.Encounter([0, 1, 1e9], [[0, 0]] * 3, [[0, 0]] * 3, [np.nan, np.inf, 0]),
        qtc.Encounter(walk.times, walk.human_xy * 1e6, walk.robot_xy),
    ]
    assert model.predict_proba(odd).sum(axis=1) == pytest.approx(1)
    assert model.predict(odd[:2]).tolist() == ["passing_left", "unknown"]


def test_a_kind_left_out_of_training_is_unknown():
    known = [label for label in LABELS if not label.startswith("crossing")]
    model = qtc.EncounterClassifier(n_states=4, epochs=10).fit(*varied_scenes(20, known))
    crossings, _ = varied_scenes(5, ["crossing_left", "crossing_right"], seed=1)
    assert set(model.predict(crossings)) == {"unknown"}
    assert model.score(*varied_scenes(3, known, seed=1)) == 1
    assert "unknown" not in model.set_params(unknown_rate=0).predict(crossings)


def test_plain_qtc_with_baum_welch_alone_is_bayes_rule_over_the_hmms():
    labels = ("passing_left", "passing_right", "blocking")
    plain = qtc.EncounterClassifier(context=False, epochs=0).fit(*varied_scenes(10, labels))
    timeline = plain.timeline(scene("blocking").between(end=0.3))
    hmms = [plain.model_.class_models[label].hmm for label in plain.classes_]
    for hmm in hmms:
        hmm.start = hmm.start @ hmm.transitions  # the joint chain starts before the first frame
    likelihoods = np.exp([hmm.score([timeline.states - 1])[0] for hmm in hmms])
    half_precision = 2e-3
    assert timeline.at() == pytest.approx(likelihoods / likelihoods.sum(), abs=half_precision)


def test_the_gradient_of_refinement_matches_finite_differences():
    random = np.random.default_rng(0)
    tables = [random.normal(size=shape) for shape in [(4,), (4, 4), (5, 4)]]
    symbols = random.integers(2, size=(6, 2), dtype=np.int32)
    lessons = [Lesson(symbols, 1, random.random(6), np.float32([1, 0.5]))]
    _, slopes = JointChain(*tables, (2, 3), 2).gradient(lessons, 0.1)
    for table, slope in zip(tables, slopes, strict=True):
        nudge, losses = random.normal(size=table.shape) * 0.005, []
        for sign in (1, -2):
            table += sign * nudge
            losses.append(JointChain(*tables, (2, 3), 2).gradient(lessons, 0.1)[0])
        table += nudge
        assert (losses[0] - losses[1]) / 2 == pytest.approx((slope * nudge).sum(), rel=0.02)


def test_the_same_seed_gives_the_same_model():
    data = varied_scenes(3)
    first, second = (qtc.EncounterClassifier(**SMALL).fit(*data) for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(data[0]), second.predict_proba(data[0]))


def test_an_update_learns_a_new_class_and_keeps_the_old(model, tmp_path):
    def standing(seed):
        walk = scene("passing_left", noise=0.01, seed=seed)
        return qtc.Encounter(walk.times, walk.human_xy * 0.01 + [2, 2 + seed / 20], walk.robot_xy)

    model.save(tmp_path / "model.json")
    updated = qtc.EncounterClassifier.load(tmp_path / "model.json")
    updated.partial_fit(map(standing, range(0, 20, 2)), ["watching"] * 10)
    assert updated.predict([standing(5)]) == ["watching"]
    assert updated.score(*varied_scenes(3, seed=1)) == 1


def test_a_saved_model_keeps_its_settings_and_answers(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = qtc.EncounterClassifier.load(tmp_path / "model.json")
    assert loaded.get_params() == model.get_params()
    walk = scene("blocking")
    np.testing.assert_array_equal(
        loaded.timeline(walk).probabilities, model.timeline(walk).probabilities
    )


@pytest.mark.parametrize("context", [True, False, ["speeds"], ["swerve", "place"]])
def test_a_model_file_may_have_its_keys_sorted(context, tmp_path):
    path, walk = tmp_path / "model.json", scene("blocking")
    model = qtc.EncounterClassifier(context=context, **SMALL).fit(*varied_scenes(1, LABELS[:2]))
    model.set_params(context=["aim"]).save(path)  # too late to change what it reads
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=2))
    loaded = qtc.EncounterClassifier.load(path)
    assert loaded.context == context
    np.testing.assert_array_equal(
        loaded.timeline(walk).probabilities, model.timeline(walk).probabilities
    )


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    small = qtc.EncounterClassifier(context=["place"], **SMALL)
    small.fit(*varied_scenes(1, LABELS[:2])).save(path)
    return path, json.loads(path.read_text())


@given(st.data(), st.sampled_from([None, -1, 1e400, 10**12, "", "AAAA", [], {}, [[1]], {"a": 1}]))
def test_a_damaged_model_works_or_gives_our_own_error(document, data, value):
    path, content = document[0], copy.deepcopy(document[1])
    parent = content
    while True:
        key = data.draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
        if not (
            isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 3))
        ):
            break
        parent = parent[key]
    parent[key] = value
    path.write_text(json.dumps(content))
    try:
        loaded = qtc.EncounterClassifier.load(path)
    except ValueError as error:
        assert "model.json" in str(error)
    else:
        assert loaded.predict_proba([scene("blocking")]).sum() == pytest.approx(1)


def test_mistakes_are_named(model):
    with pytest.raises(ValueError, match="Call fit first"):
        qtc.EncounterClassifier().predict([scene("blocking")])
    with pytest.raises(ValueError, match="put a single one in a list"):
        model.predict(scene("blocking"))
    with pytest.raises(ValueError, match=r"shape \(3, 5\)"):
        model.online().push(np.zeros((3, 5)))
    with pytest.raises(ValueError, match="1 encounters, 2 labels"):
        qtc.EncounterClassifier().fit([scene("blocking")], ["a", "b"])
