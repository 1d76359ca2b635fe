"""Points that are set on a map are judged as a run judges them, and saved where it finds them."""

import os
import sys

import numpy as np
import pytest
import shapely

from crowd import GridMap
from hrsi_sim import Scenario, simulate
from hrsi_sim.scenarios.point_editor import PointEditor

FLOOR = shapely.box(0, 0, 10, 6) - shapely.box(4, 2, 5, 4) | shapely.box(11, 0, 13, 2)
PLACES = "places_version: 1\nplaces: {a: [1, 1], b: [9, 5]}\n"
PATROL = "waypoints: [[1, 3], [9, 3]]\ndock: [1, 5]\n"


@pytest.fixture
def lab(tmp_path):
    """A room with a block in it, and a sealed closet from x = 11 on."""
    GridMap.from_polygon(FLOOR).save(path := tmp_path / "lab.yaml")
    path.write_text(f"# Scanned on Monday\n{path.read_text()}owner: {{name: lab}}  # ours\n")
    return path


def extend(path, text):
    with path.open("a") as file:
        file.write(text)


def set_points(editor):
    for kind, xy in [("place", (1, 1)), ("place", (9, 5)), ("dock", (1, 5))]:
        editor.add(kind, xy)
    for xy in (1, 3), (9, 3):
        editor.add("waypoint", xy)
    return editor


def points_of(scenario):
    return scenario.places, scenario.robot.waypoints, scenario.robot.dock


SET = {"place 1": (1, 1), "place 2": (9, 5)}, ((1, 3), (9, 3)), (1, 5)


def test_the_chosen_points_are_those_of_a_run_with_that_seed(lab):
    editor = PointEditor(lab, seed=4)
    assert all(mark.chosen for mark in editor.marks) and not editor.unsaved
    editor.keep_chosen()
    ran = simulate(Scenario.load("office").on_map(lab), seed=4, duration=1).scenario
    assert (editor.points.places, editor.points.waypoints) == points_of(ran)[:2]


@pytest.mark.parametrize("start", ["", "%YAML:1.0\n", "\ufeff"])
def test_a_run_uses_what_is_saved_in_a_map_whose_own_lines_stay(lab, start):
    lab.write_text(before := start + lab.read_text().replace("negate: ", "negate:\t"), "utf-8")
    lab.chmod(0o640)
    editor = set_points(PointEditor(lab))
    editor.save()
    assert lab.read_text("utf-8").startswith(before) and not editor.unsaved
    assert sorted(file.name for file in lab.parent.iterdir()) == ["lab.png", "lab.yaml"]
    assert sys.platform == "win32" or lab.stat().st_mode & 0o777 == 0o640
    run = simulate(Scenario.load("office").on_map(lab), duration=1)
    assert points_of(run.scenario) == SET
    assert run.table("robot")[["x", "y"]].iloc[0].tolist() == pytest.approx([1, 5], abs=0.05)


def test_deleting_every_point_leaves_a_map_that_has_them_chosen(lab):
    extend(lab, PLACES + PATROL)
    editor = PointEditor(lab)
    for key in ("place", "a"), ("place", "b"), ("waypoint", "2"), ("waypoint", "1"), ("dock", ""):
        editor.delete(*key)
    editor.save()
    assert points_of(Scenario.load("office").on_map(lab)) == ({}, (), None)


def test_a_route_goes_round_what_is_in_its_way(lab):
    editor = set_points(PointEditor(lab))
    there, back, from_dock = editor.routes[0]
    assert np.array([there[0], there[-1], back[-1], from_dock[0]]) == pytest.approx(
        np.array([(1, 3), (9, 3), (1, 3), (1, 5)])
    )
    assert editor.grid.clearance_at(there).min() > 0.3


@pytest.mark.parametrize(
    ("key", "xy", "fault"),
    [
        (("place", "place 2"), (4.5, 3), "is in a wall"),
        (("place", "place 2"), (12, 1), "cannot be reached"),
        (("waypoint", "2"), (9, 5.75), "within 0.35 m"),
        (("dock", ""), (12, 1), "cannot be reached from waypoint 1"),
        (("dock", ""), (-50, 1), "off the map"),
    ],
)
def test_the_point_at_fault_is_marked_until_that_is_undone(lab, key, xy, fault):
    editor = set_points(PointEditor(lab))
    editor.move(*key, xy)
    assert [mark[:2] for mark in editor.marks if fault in mark.fault] == [key]
    editor.undo()
    assert not editor.faults


def test_places_that_are_all_cut_off_from_the_robot_are_marked(lab):
    editor = set_points(PointEditor(lab))
    editor.move("place", "place 1", (11.5, 1))
    editor.move("place", "place 2", (12.5, 1))
    assert ["cut off" in fault for fault in editor.faults] == [True, True]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("places: [a, b]\n", 'key "places" of its own'),
        ("Waypoints: 3\n", 'key "waypoints" of its own'),
        ("places_version: 1\ndock: [1, 2, 0.5]\n", 'key "dock" of its own'),
        (f"# {'x' * 16_150}\n", "over 16,384 bytes"),
    ],
    ids=["places", "capital", "pose", "size"],
)
def test_a_map_that_cannot_take_the_points_is_left_whole(lab, own, message):
    extend(lab, own)
    before, editor = lab.read_bytes(), set_points(PointEditor(lab))
    with pytest.raises(ValueError, match=message):
        editor.save()
    (lab.parent / "studies").mkdir()
    editor.save(study := lab.parent / "studies" / "a.yaml")
    assert lab.read_bytes() == before and "map: ../lab.yaml" in study.read_text()
    assert points_of(Scenario.load(study)) == SET


def test_a_lone_place_is_not_saved_because_no_run_could_read_it(lab):
    before, editor = lab.read_bytes(), PointEditor(lab)
    editor.add("place", (1, 1))
    with pytest.raises(ValueError, match="only one place"):
        editor.save()
    assert lab.read_bytes() == before and editor.unsaved


def test_what_was_typed_into_the_file_meanwhile_stays(lab):
    editor = set_points(PointEditor(lab))
    extend(lab, "floor_number: 3\n")
    editor.save()
    assert "floor_number: 3\n" in lab.read_text()
    lab.write_text(theirs := lab.read_text().replace("place 1", "door"))
    editor.delete("dock", "")
    with pytest.raises(ValueError, match="changed since it was opened"):
        editor.save()
    assert lab.read_text() == theirs


def test_a_read_only_file_and_a_file_in_the_way_are_not_replaced(lab, monkeypatch):
    before, editor = lab.read_bytes(), set_points(PointEditor(lab))
    with pytest.raises(FileExistsError):
        editor.save(lab)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(PermissionError):
        editor.save()
    assert lab.read_bytes() == before


def test_a_waypoint_that_names_a_place_follows_it(lab):
    text = "map: lab.yaml\nplaces:\n  a: [1, 1]  # door\n  b: [9, 5]\nrobot: {waypoints: [a, b]}\n"
    (study := lab.with_name("study.yaml")).write_text(text)
    editor = PointEditor(study)
    editor.move("place", "b", (8.004, 5))
    editor.rename("place", "a", " front  door ")
    editor.save()
    expected = text.replace("[9, 5]", "[8.0, 5]").replace("  a:", "  front door:")
    assert study.read_text() == expected.replace("[a, b]", "[front door, b]")
    assert Scenario.load(study).robot.waypoints == ((1, 1), (8, 5))


def test_a_scenario_takes_over_the_points_of_its_map_and_leaves_the_map_alone(lab):
    extend(lab, PLACES + PATROL)
    (study := lab.with_name("study.yaml")).write_text("extends: office\nmap: lab.yaml\n")
    before, editor = lab.read_bytes(), PointEditor(study)
    editor.move("waypoint", "2", (8, 3))
    editor.save()
    assert points_of(Scenario.load(study)) == ({"a": (1, 1), "b": (9, 5)}, ((1, 3), (8, 3)), (1, 5))
    editor.delete("place", "a")
    editor.delete("place", "b")
    with pytest.raises(ValueError, match="would take from its map"):
        editor.save()
    assert lab.read_bytes() == before and "places" not in study.read_text()


def test_changes_to_a_built_in_scenario_go_into_a_file_that_extends_it(tmp_path):
    editor, expected = PointEditor("corridor"), dict(Scenario.load("corridor").places)
    editor.delete("place", "north")
    editor.rename("place", "south", "yard")
    with pytest.raises(PermissionError):
        editor.save()
    editor.save(mine := tmp_path / "mine.yaml")
    places = "places:\n  yard: [10.1, -4.1]\n  north: null\n  south: null\n"
    assert mine.read_text() == f"version: 1\nextends: corridor\n{places}"
    editor.add("place", (5, 1))
    editor.save()
    del expected["north"]
    expected |= {"yard": expected.pop("south"), "place 6": (5, 1)}
    assert Scenario.load(mine).places == expected


def test_a_place_that_the_calendar_names_can_only_be_moved():
    editor = PointEditor("month")
    with pytest.raises(ValueError, match="calendar"):
        editor.delete("place", "kitchen")
    with pytest.raises(ValueError, match="calendar"):
        editor.rename("place", "kitchen", "canteen")
    editor.move("place", "kitchen", (19, 9))
    assert editor.points.places["kitchen"] == (19, 9)


@pytest.mark.parametrize("name", ["", "place 2", "x" * 61, "a\0b"])
def test_an_unusable_name_is_refused(lab, name):
    with pytest.raises(ValueError, match="name"):
        set_points(PointEditor(lab)).rename("place", "place 1", name)
