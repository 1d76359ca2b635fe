import numpy as np
import pytest

import qtc
from tests.qtc.scenes import LABELS, scene, varied_scenes

selection = pytest.importorskip("sklearn.model_selection")
SMALL = {"n_states": 3, "epochs": 2, "iterations": 2}
THREE = ("passing_left", "crossing_left", "blocking")


def numbered(count, labels, numbers):
    encounters, names = varied_scenes(count, labels)
    return encounters, np.array([numbers[labels.index(name)] for name in names])


def test_it_can_be_cross_validated_and_searched():
    encounters, labels = varied_scenes(8, THREE[:2])
    model = qtc.EncounterClassifier(**SMALL)
    assert selection.cross_val_score(model, encounters, labels, cv=2).min() > 0.8
    # Both have the same QTC_C states, so only their context can tell them apart.
    offsets = np.tile([0.7, 1.6], 8) + np.linspace(0, 0.1, 16)
    passes = [scene("passing_left", offset=offset) for offset in offsets]
    search = selection.GridSearchCV(model, {"context": [False, True]}, cv=2, scoring="neg_log_loss")
    assert search.fit(passes, ["near", "far"] * 8).best_params_ == {"context": True}


@pytest.mark.parametrize("numbers", [(0, 1), (False, True), (0.0, 1.0), (-2, -1)])
def test_labels_that_are_numbers_come_back_as_numbers_after_saving_too(numbers, tmp_path):
    encounters, labels = numbered(8, THREE[:2], numbers)
    model = qtc.EncounterClassifier(**SMALL).fit(encounters, labels)
    model.save(tmp_path / "model.json")
    for each in model, qtc.EncounterClassifier.load(tmp_path / "model.json"):
        assert each.classes_.tolist() == list(numbers)
        assert each.predict(encounters).dtype == labels.dtype
        assert each.score(encounters, labels) > 0.8


def test_numbers_are_sorted_as_numbers():
    encounters, labels = numbered(8, THREE, (10, 1, 2))
    model = qtc.EncounterClassifier(**SMALL)
    assert model.fit(encounters, labels).classes_.tolist() == [1, 2, 10]
    scores = selection.cross_val_score(model, encounters, labels, cv=2, scoring="roc_auc_ovr")
    assert scores.min() > 0.95


def test_cross_val_predict_gives_each_class_its_column():
    encounters, labels = numbered(4, LABELS, range(4, 13))
    model = qtc.EncounterClassifier(**SMALL | {"epochs": 6})
    chances = selection.cross_val_predict(model, encounters, labels, cv=2, method="predict_proba")
    assert np.mean(chances.argmax(axis=1) + 4 == labels) > 0.8


def test_a_strange_encounter_among_numeric_labels_gets_a_number():
    encounters, labels = numbered(8, THREE[:2], (1, 2))
    model, walk = qtc.EncounterClassifier(**SMALL).fit(encounters, labels), scene("blocking")
    strange = qtc.Encounter(walk.times, walk.human_xy, walk.robot_xy * 30)
    assert model.timeline(strange).label == "unknown"
    assert model.predict([strange]).dtype == labels.dtype


def test_partial_fit_keeps_columns_for_classes_that_are_still_to_come():
    encounters, labels = numbered(10, THREE, (10, 1, 2))
    first = np.flatnonzero(labels != 2)
    model = qtc.EncounterClassifier(**SMALL)
    model.partial_fit([encounters[each] for each in first], labels[first], classes=[1, 2, 10])
    assert model.classes_.tolist() == [1, 2, 10]
    assert 2 not in model.predict([encounters[each] for each in first])
    assert model.partial_fit(encounters, labels).score(encounters, labels) > 0.9
