"""Rooms that are small or full of pillars run with `--map` alone."""

import json

import numpy as np
import pytest
import shapely
from shapely import affinity

from crowd import GridMap, NavigationField
from hrsi_sim import Run, Scenario, make_dataset
from hrsi_sim.datasets.sampling import BUSY, EncounterSampler
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.site import Site, Terrain
from hrsi_sim.world.world import World


def pillared(side, count, pitch):
    offsets = side / 2 + pitch * (np.arange(count) - (count - 1) / 2)
    pillars = shapely.multipoints([(x, y) for x in offsets for y in offsets]).buffer(0.15)
    return shapely.box(0, 0, side, side) - pillars


ROOMS = {
    "arena": pillared(4.4, 3, 1.1),
    "turned arena": affinity.rotate(pillared(4.4, 3, 1.1), 31),
    "empty": shapely.box(0, 0, 3, 3),
    "round a table": shapely.box(0, 0, 4, 3) - shapely.box(1, 1, 3, 2),
    "passage": shapely.box(0, 0, 6, 0.9),
}


@pytest.fixture
def saved(tmp_path):
    def save(floor):
        GridMap.from_polygon(floor).save(tmp_path / "room.yaml")
        return tmp_path / "room.yaml"

    return save


@pytest.mark.parametrize("floor", ROOMS.values(), ids=ROOMS)
def test_people_and_robot_find_room_with_any_seed(saved, floor):
    with pytest.warns(UserWarning, match="too small for the 12 people"):
        scenario = Scenario.load("office").on_map(saved(floor))
    terrain = Terrain(scenario)
    for seed in range(6):
        world = World(scenario, seed, terrain)
        assert 1 <= len(world.crowd.ids) < 12
        # What was chosen passes the checks on given points, as when a run is repeated.
        points = {"places": world.site.places, "robot.waypoints": world.site.waypoints.tolist()}
        Site.prepare(scenario.changed(points), stream(0, "site"), terrain)


def test_the_robot_gets_about_among_pillars_and_people(hrsi, saved, tmp_path):
    arguments = ["--map", saved(ROOMS["arena"]), "--duration", 40, "--out", tmp_path / "run"]
    code, output, errors = hrsi("run", "office", *arguments, "--json")
    assert code == 0 and "--people" in errors
    assert json.loads(output)["encounters"] > 0
    xy = Run.open(tmp_path / "run").table("robot")[["x", "y"]].to_numpy()
    assert np.ptp(xy, axis=0).max() > 1


def test_a_number_of_people_that_is_asked_for_is_not_lowered(hrsi, saved, tmp_path):
    arguments = ["--map", saved(ROOMS["arena"]), "--people", 60, "--out", tmp_path / "run"]
    code, _, errors = hrsi("run", "office", *arguments)
    assert code == 2 and "not 60" in errors and "Warning" not in errors


def test_a_map_with_room_keeps_its_people(saved):
    assert Scenario.load("office").on_map(saved(shapely.box(0, 0, 6, 5))).people.count == 12


def test_a_busy_data_set_has_only_the_bystanders_that_fit(saved):
    sampler = EncounterSampler(Scenario(map=saved(ROOMS["empty"])), 0, BUSY)
    assert next(sampler.encounters()).verdict.label


def test_a_room_too_small_to_stage_encounters_gives_those_of_bystanders(saved, monkeypatch):
    monkeypatch.setattr("hrsi_sim.datasets.sampling.LONGEST_DROUGHT", 200.0)
    assert len(make_dataset(15, Scenario(map=saved(ROOMS["passage"])), workers=1)) == 15


def test_a_cupboard_is_refused_with_its_measures(saved):
    with pytest.raises(ValueError, match=r"1 m long and 0.70 m wide.* widest spot has 1\.1"):
        World(Scenario(map=saved(shapely.box(0, 0, 1.2, 1.2))), 0)


@pytest.mark.parametrize("corner", [0.475, 0.5, 0.525])
def test_a_path_that_aims_at_the_middle_of_a_pillar_goes_round_it(corner):
    grid = GridMap.from_polygon(pillared(6, 4, 1.2))
    path = NavigationField(grid, (5.475, 5.475), radius=0.35).path((corner, corner))
    assert np.hypot(*np.diff(path, axis=0).T).max() < 0.3
    assert grid.clearance_at(path).min() > 0.3
