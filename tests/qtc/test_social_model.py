"""The shipped model that also knows approaching, following and watching, on drawn scenes."""

import json

import numpy as np
import pytest

import qtc
from tests.qtc.scenes import LABELS, scene
from tests.qtc.test_default_model import drawn

TIMES = np.arange(0, 16, 0.1)
ROBOT = 0.45 * TIMES + 0j


def through(*stops):
    """A walk through (time, place) pairs."""
    times, places = zip(*stops, strict=True)
    return np.interp(TIMES, times, places)


SCENES = {
    "approaching": through(
        (0, 5 + 2j), (2.6, 2.4 + 0.9j), (4, 2.2 + 0.8j), (9, 3.2 + 0.8j), (16, -2 + 4j)
    ),
    "following": through((0, 3 + 3.5j), (3.5, 1.4 + 1.1j), (16, 7 + 1.1j)),
    "watching": through((0, 4.8 + 1.9j), (1.2, 3.6 + 1.9j), (16, 3.6 + 1.9j)),
}


@pytest.fixture(scope="module")
def social():
    return qtc.EncounterClassifier.default("social")


def test_it_has_the_default_classes_and_three_more(social, default_model):
    assert set(social.classes_) == {*default_model.classes_, *SCENES}


@pytest.mark.parametrize("label", SCENES)
@pytest.mark.parametrize("side", [np.positive, np.conjugate])
def test_it_reads_interest_in_the_robot_on_either_side(social, label, side):
    assert social.predict([drawn(side(SCENES[label]), ROBOT, TIMES)]) == [label]


@pytest.mark.parametrize("label", LABELS)
def test_it_still_reads_the_other_kinds(social, label):
    assert social.predict([scene(label, 25, 0.5)]) == [label]


def test_the_command_line_knows_it_by_name(hrsi, tmp_path):
    walk = tmp_path / "walk.csv"
    drawn(SCENES["following"], ROBOT, TIMES).save(walk)
    code, output, _ = hrsi("classify", walk, "--model", "social", "--json")
    assert (code, json.loads(output)[0]["label"]) == (0, "following")


def test_another_name_is_refused():
    with pytest.raises(ValueError, match=r"'sociable' is no shipped model.*default, social"):
        qtc.EncounterClassifier.default("sociable")


@pytest.mark.parametrize("read_on", [False, True])
def test_what_happens_long_after_the_meeting_counts_only_if_it_reads_on(read_on, tmp_path):
    meeting = (0, 4 + 0.8j), (4, 0.4 + 0.8j), (9, 2.6 + 1.5j)
    ends = {"stays": (16, 5.8 + 1.5j), "leaves": (16, 2.6 + 1.5j)}
    walks = [drawn(through(*meeting, end), ROBOT, TIMES) for end in ends.values()]
    model = qtc.EncounterClassifier(n_states=4, epochs=3, unknown_rate=0, read_on=read_on)
    model.fit(walks * 5, [*ends] * 5).save(tmp_path / "model.json")
    stays, leaves = qtc.EncounterClassifier.load(tmp_path / "model.json").predict_proba(walks)
    assert (stays[1] - leaves[1] > 0.5) == read_on
