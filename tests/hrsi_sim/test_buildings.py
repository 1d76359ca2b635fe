import json
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from crowd import GridMap, NavigationField
from hrsi_sim import Scenario, generate_map, make_dataset
from hrsi_sim.buildings.boxes import Box
from hrsi_sim.buildings.doors import Space
from hrsi_sim.buildings.measures import dead_ends, measure

STORED = Path(__file__).parents[1] / "stored" / "map-1.yaml"
drawn = cache(generate_map)


@pytest.mark.parametrize("difficulty", range(1, 10))
def test_a_robot_reaches_every_place_and_waypoint(difficulty):
    for seed in range(2):
        building = drawn(difficulty, seed)
        points = np.array([*building.places.values(), *building.waypoints])
        field = NavigationField(building.grid, building.places["entrance"], radius=0.375 + 0.05)
        assert np.isfinite(field.distance(points)).all()
        assert building.grid.clearance_at(points).min() > 0.55


def test_every_measure_rises_with_the_difficulty():
    easy, middling, hard = (
        np.mean([list(asdict(drawn(level, seed).measures).values()) for seed in range(2)], axis=0)
        for level in (1, 5, 9)
    )
    assert (easy < middling).all()
    assert (middling < hard).all()


def test_measures_of_a_corridor_with_one_corner():
    """A 3 m wide arm of 20 m, then a 1.2 m wide arm of 10 m, driven there and back."""
    grid = GridMap.from_polygon([(0, 0), (20, 0), (20, 13), (18.8, 13), (18.8, 3), (0, 3)])
    found = measure(grid, np.array([(1, 1.5), (19.4, 12)]), 2, covered=8.0)
    assert (found.area, found.clutter) == pytest.approx((72, 0.1), rel=0.01)
    assert found.narrow_share == pytest.approx(9 / 28, abs=0.03)
    assert found.turns == pytest.approx(2, abs=0.2)


def test_dead_ends_of_a_t_junction_and_its_room():
    bar, stem, room = Box((0, 400), (0, 40)), Box((180, 220), (40, 200)), Box((0, 80), (40, 99))
    junction, door = bar.border(stem), bar.border(room)._replace(span=(6, 46))
    spaces = Space(bar, True, [junction, door]), Space(stem, True, [junction])
    assert dead_ends([*spaces, Space(room, False, [door])]) == 4


def test_a_seed_always_draws_the_same_building():
    """Published results name buildings by difficulty and seed, so these must never change."""
    assert zlib.crc32(generate_map(5, 0).grid.occupancy.tobytes()) == 1453779818
    assert drawn(5, 0).places != drawn(5, 1).places


def test_the_command_writes_a_ros_map_whose_places_scenarios_use(hrsi, tmp_path):
    path = tmp_path / "new" / "lab 2.yaml"
    code, out, _ = hrsi("generate", "map", "--difficulty", 2, "--seed", 1, "--out", path, "--json")
    building = drawn(2, 1)
    assert (code, json.loads(out)["dead_ends"]) == (0, building.measures.dead_ends)
    assert yaml.safe_load(path.read_text())["image"] == "lab 2.png"
    assert (GridMap.load(path).occupancy == building.grid.occupancy).all()
    scenario = Scenario.load("office").on_map(path)
    assert scenario.places == building.places
    assert np.array_equal(scenario.robot.waypoints, building.waypoints)
    assert len(make_dataset(2, [scenario], workers=1).labels) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--out", "taken.yaml"), "taken.png is in the way"),
        (("--out", "new.png"), "name the map's YAML file"),
        (("--out", "new.yaml", "--difficulty", 10), "from 1 to 9"),
        (("--out", "new.yaml", "--seed", -1), "from 0 up"),
    ],
)
def test_a_bad_request_writes_nothing(hrsi, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("taken.png").write_text("mine")
    code, _, errors = hrsi("generate", "map", "--difficulty", 1, *arguments)
    assert (code, message in errors) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_scenario_keeps_its_own_points_and_names_the_maps(tmp_path):
    (tmp_path / "s.yaml").write_text(
        f"map: {STORED}\nrobot: {{waypoints: [kitchen 1, [2, 2], entrance]}}\n"
        "calendar: {entrance: back door}"
    )
    scenario = Scenario.load(tmp_path / "s.yaml")
    assert scenario.robot.waypoints == ((8, 3), (2, 2), (1, 1))
    assert scenario.places == {"entrance": (1, 1), "kitchen 1": (8, 3), "back door": (1, 1)}
    (tmp_path / "s.yaml").write_text(f"map: {STORED}\nrobot: {{waypoints: [kitchen, entrance]}}")
    with pytest.raises(ValueError, match=r's\.yaml.*no place "kitchen".*"kitchen 1"'):
        Scenario.load(tmp_path / "s.yaml")


def test_a_map_with_one_place_is_named(tmp_path):
    (tmp_path / "map.yaml").write_text("places_version: 1\nplaces: {door: [1, 1]}\n")
    with pytest.raises(ValueError, match=r"map\.yaml, line 2.*2 to 500"):
        Scenario.load("office").on_map(tmp_path / "map.yaml")


def test_places_that_another_tool_wrote_are_left_alone(tmp_path):
    (tmp_path / "map.yaml").write_text("image: map.png\nplaces: [a, b]\n")
    assert not Scenario.load("office").on_map(tmp_path / "map.yaml").places


@given(st.integers(0, 400), st.sampled_from(["", "[", ":", "\n", "nan", "2", "{}", "\t", "\0"]))
def test_damaged_places_give_a_scenario_or_our_own_error(tmp_path_factory, at, text):
    path, whole = tmp_path_factory.mktemp("map") / "map.yaml", STORED.read_text()
    path.write_text(whole[: at % len(whole)] + text + whole[at % len(whole) + 1 :])
    try:
        assert Scenario(map=STORED).on_map(path).map == path
    except ValueError as error:
        assert str(error).startswith(str(path))
