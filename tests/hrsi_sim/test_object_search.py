import json

import pytest

import hrsi_sim
from hrsi_sim.scenes import ObjectNode, RootNode, SceneModel, office_desk
from hrsi_sim.sensors import CameraModel


@pytest.fixture(scope="module")
def model():
    return SceneModel().fit(office_desk(seed, including="cup") for seed in range(40))


def means(trials):
    return trials.groupby("method")[["found", "time", "poses"]].mean()


def test_relations_beat_surfaces_and_surfaces_beat_chance(model):
    table = means(hrsi_sim.object_search(10, seed=5, most_poses=10, model=model))
    assert table.found["relations"] == 1
    assert (
        table.poses["relations"] < 1.6 < table.poses["supporting surfaces"] < table.poses["random"]
    )
    assert table.time["relations"] < table.time["supporting surfaces"] < table.time["random"]


def test_the_search_follows_what_was_learned_and_not_where_the_cup_is(model):
    monitor = ObjectNode("monitor").add(ObjectNode("cup"), "front_left", "distant")
    table = RootNode("table").add(monitor, "north_east")
    misled = SceneModel().fit(table.place_objects(seed) for seed in range(20))
    narrow = CameraModel(field_of_view=0.3, max_range=2.5)
    poses = [
        means(hrsi_sim.object_search(6, 5, tables=1, camera=narrow, model=each, most_poses=6)).poses
        for each in (model, misled)
    ]
    assert poses[0]["relations"] < poses[1]["relations"]


def test_a_blind_camera_finds_nothing(model):
    trials = hrsi_sim.object_search(1, camera=CameraModel(dropout=1), most_poses=3, model=model)
    assert not trials.found.any()
    assert (trials.poses == 3).all()


def test_the_command_reports_each_method(hrsi):
    _, out, _ = hrsi("object-search", "--trials", 1, "--tables", 2, "--json")
    assert json.loads(out)["methods"]["relations"]["found"] == 1
    assert "desks is 9. Give 1 to 6." in hrsi("object-search", "--desks", 9)[2]


def test_a_misplaced_cup_needs_a_second_table(hrsi):
    code, _, errors = hrsi("object-search", "--tables", 1, "--misplaced", 0.5)
    assert (code, "2 tables or more" in errors) == (2, True)
