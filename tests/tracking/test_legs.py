import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

import tracking
from tests.tracking.scenes import room_map, scan_of
from tracking import BoostedTrees, LegDetector, StaticMap
from tracking.training import fit
from tracking.training.scenes import Studio, Viewport, mark_legs

APART = [(2.0, 0.15, 0.06), (2.0, -0.15, 0.06)]
STRADDLING = [(1.8, 0.08, 0.06), (2.3, -0.08, 0.06)]
TOGETHER = [(2.0, 0.065, 0.065), (2.0, -0.065, 0.065)]
CHAIR = [(2.0 + x, y, 0.015) for x in (-0.2, 0.2) for y in (-0.2, 0.2)]


@pytest.mark.parametrize("step", [0.25, 0.5, 1.0])
@pytest.mark.parametrize(
    "legs", [APART, STRADDLING, TOGETHER], ids=["apart", "straddling", "together"]
)
def test_each_stance_is_one_person_at_any_resolution(legs, step):
    people = LegDetector().detect_people(scan_of(legs, step=step))
    assert people == pytest.approx(np.mean(legs, axis=0)[None, :2], abs=0.06)


@pytest.mark.parametrize("things", [CHAIR, [(2.0, 0.0, 0.35)]], ids=["chair", "pillar"])
def test_furniture_is_not_a_leg(things):
    assert len(LegDetector().detect(scan_of(things))) == 0


def test_legs_are_found_on_their_axes_in_the_world_frame():
    found = LegDetector().detect(scan_of(APART, pose=(0.5, 1.0, -2.0)))
    assert np.sort(found, axis=0) == pytest.approx(np.array([(2, -0.15), (2, 0.15)]), abs=0.025)


def test_a_turned_map_hides_the_posts_that_it_shows():
    free = np.ones((200, 200), bool)
    free[58:62, 95:105] = False  # turned by a quarter about (5, -5), this lies at (2, 0)
    posts = StaticMap(free, 0.05, (5.0, -5.0, np.pi / 2))
    assert len(LegDetector(posts).detect(scan_of(APART))) == 0
    assert len(LegDetector(room_map()).detect(scan_of(APART))) == 2


@pytest.mark.parametrize("margin", [0.05, 0.075, 0.25, 0.52])
def test_a_margin_takes_in_the_cells_within_that_distance_of_a_wall(margin):
    free = np.random.default_rng(0).random((60, 80)) > 0.002
    walls = StaticMap(free, 0.05, margin=margin).walls
    to_wall = distance_transform_edt(np.pad(free, (len(walls) - len(free)) // 2))
    assert np.array_equal(walls, to_wall <= margin / 0.05)


def test_a_model_trained_afresh_finds_legs_and_survives_a_file(tmp_path):
    scan = scan_of(APART)
    people = mark_legs(Viewport.of(scan), scan.ranges < 2.5)
    studio = Studio([people], [Viewport.of(scan_of([(1.0, 1.0, 0.2)]))], np.random.default_rng(0))
    trained = fit.fit(*fit.examples(studio.view() for _ in range(400)))
    trained.save(tmp_path / "legs.json")
    found = LegDetector(scorer=trained).detect(scan)
    assert len(found) == 2
    assert (
        LegDetector(scorer=BoostedTrees.load(tmp_path / "legs.json")).detect(scan) == found
    ).all()


@pytest.mark.parametrize(
    ("change", "fix"),
    [
        ({"version": 2}, "Upgrade"),
        ({"leg": [[[200] * 63, [0] * 63, [0] * 64]]}, "Make one"),
        ({"leg": 3}, "Make one"),
    ],
)
def test_a_wrong_model_file_is_refused(tmp_path, change, fix):
    stored = json.loads(Path(tracking.__file__).with_name("leg_trees.json").read_text())
    (tmp_path / "legs.json").write_text(json.dumps(stored | change))
    with pytest.raises(ValueError, match=rf"legs\.json is not a leg model.*{fix}"):
        BoostedTrees.load(tmp_path / "legs.json")


def test_ranges_may_be_a_list_or_32_bit():
    scan = scan_of(APART)
    for ranges in scan.ranges.tolist(), scan.ranges.astype(np.float32):
        assert len(LegDetector().detect(replace(scan, ranges=ranges))) == 2
