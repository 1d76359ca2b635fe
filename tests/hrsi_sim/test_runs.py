import gc
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from hrsi_sim import Run, Scenario, simulate

TABLES = ["truth", "robot", "tracks", "scans", "states", "encounters"]
REAL_MAPS = [
    "willow/willow-2010-02-18-0.10.yaml",
    "dis_b1/DISB1.yaml",
    "stata_basement/stata_basement.yaml",
    "aachen_umic/UMIC_first_floor.yaml",
    "collection_museum/collection1-cropped.yaml",
    "g4s_office/g4s_y2.yaml",
]


def assert_nobody_crosses_a_wall(run):
    for table in ("truth", "robot"):
        for _, rows in run.table(table).groupby("id"):
            xy = rows[["x", "y"]].to_numpy()
            for share in np.linspace(0, 1, 11):
                assert run.grid.is_free(xy[:-1] + share * np.diff(xy, axis=0)).all()


def test_nobody_crosses_a_wall_in_the_office(office_run):
    assert_nobody_crosses_a_wall(office_run)


@pytest.mark.parametrize("name", REAL_MAPS)
def test_the_office_scenario_runs_on_a_real_map(shared, name):
    run = simulate(Scenario.load("office").on_map(shared(f"data/maps/{name}")), duration=300)
    assert (run.table("encounters")["person"] >= 0).sum() >= 5
    assert_nobody_crosses_a_wall(run)


def test_the_robot_keeps_to_the_limits_of_a_scitos(office_run):
    robot = office_run.table("robot")
    speeds = np.hypot(np.diff(robot.x), np.diff(robot.y)) / 0.1
    # The limits are the drive's. While it touches someone, contact forces act on it too.
    both = office_run.table("truth").merge(robot, on="time", suffixes=("", "r"))
    nearest = np.hypot(both.x - both.xr, both.y - both.yr).groupby(both.time).min()
    touching = office_run.robot_radius + 0.2 + 0.1  # a body, and its stride within one step
    free = nearest.rolling(3).min().to_numpy()[2:] > touching
    assert free.mean() > 0.95
    assert speeds[1:][free].max() <= 0.55 + 1e-9
    assert np.abs(np.diff(speeds))[free].max() / 0.1 <= 0.8 + 1e-9
    assert np.abs(np.diff(np.unwrap(robot.yaw))).max() / 0.1 <= 1.0 + 1e-9
    assert speeds.mean() > 0.15


def test_everyone_is_present_throughout_and_nobody_enters_the_robot(office_run):
    both = office_run.table("truth").merge(office_run.table("robot"), on="time", suffixes=("", "r"))
    assert (both.groupby("time").size() == 12).all()
    assert np.hypot(both.x - both.xr, both.y - both.yr).min() > office_run.robot_radius


def test_passing_and_blocking_occur_and_are_mostly_told_apart(office_run):
    encounters = office_run.table("encounters").query("variant != 'ignoring'")
    for kind in ("passing", "blocking"):
        rows = encounters[encounters.true_label.str.startswith(kind)]
        assert len(rows) >= 2
        assert (rows.label == rows.true_label).mean() >= 0.5


def test_each_encounter_has_states_and_probabilities(office_run):
    states = office_run.table("states")
    assert set(states.encounter) == set(office_run.table("encounters").id)
    assert states.state.between(1, 81).all()
    assert states[office_run.classes].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-6)


def test_a_stored_scenario_and_seed_repeat_the_run(office_run):
    again = simulate(office_run.scenario, office_run.seed)
    for name in TABLES:
        pd.testing.assert_frame_equal(again.table(name), office_run.table(name), check_exact=True)


def test_another_seed_gives_another_run(office_run):
    other = simulate(Scenario.load("office"), seed=4, duration=1)
    assert not np.allclose(other.table("truth").x, office_run.table("truth", end=1).x)


@pytest.mark.parametrize(("start", "end"), [(0, 5), (590, 600), (600, 600), (595, 612), (800, 900)])
def test_a_time_range_equals_a_filter_of_the_whole(office_run, start, end):
    for name in TABLES:
        whole = office_run.table(name)
        first, last = (whole.start, whole.end) if name == "encounters" else (whole.time,) * 2
        expected = whole[(last >= start) & (first <= end)].reset_index(drop=True)
        pd.testing.assert_frame_equal(office_run.table(name, start, end), expected)


def test_a_stored_scan_lies_on_walls_and_legs(office_run):
    scan = office_run.scan_at(600.05)
    people = office_run.table("truth", 600, 600)[["x", "y"]].to_numpy()
    points = scan.points()
    on_wall = office_run.grid.clearance_at(points) < 0.1
    on_legs = np.linalg.norm(points[:, None] - people, axis=2).min(axis=1) < 0.5
    assert scan.time == 600
    assert len(points) > 500
    assert (on_wall | on_legs).mean() > 0.98


def test_the_scenario_chooses_what_is_recorded():
    sparse = Scenario.load("corridor").changed({"record.truth": 2, "record.scans": None})
    run = simulate(sparse, duration=7)
    assert run.table("truth").time.unique().tolist() == [2, 4, 6]
    assert run.scan_at(5) is None


@pytest.mark.parametrize(
    ("rate", "step", "interval", "rows"), [(7, 0.05, 0.1, 70), (5, 0.1, 0.5, 20), (10, 0.1, 1, 10)]
)
def test_a_slow_laser_is_recorded_as_often_as_is_asked_or_it_scans(rate, step, interval, rows):
    changes = {"robot.laser.rate": rate, "step": step, "record.scans": interval}
    run = simulate(Scenario.load("corridor").changed(changes), duration=10)
    assert len(run.table("scans")) == rows


def test_a_name_stands_for_its_scenario():
    named, loaded = (simulate(each, duration=5) for each in ("corridor", Scenario.load("corridor")))
    pd.testing.assert_frame_equal(named.table("truth"), loaded.table("truth"))


def test_an_empty_building_has_no_encounters():
    run = simulate(Scenario.load("office").changed({"people.count": 0}), duration=120)
    assert run.table("truth").empty
    assert run.table("encounters").empty


def test_a_run_without_a_folder_is_cleared_away():
    run = simulate(Scenario.load("corridor"), duration=1)
    path = run.path
    assert path.exists()
    del run
    gc.collect()
    assert not path.exists()


def test_a_run_from_a_later_release_is_refused(office_run, tmp_path):
    manifest = json.loads((office_run.path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        Run.open(tmp_path)


def test_a_damaged_chunk_is_named(office_run, tmp_path):
    copy = shutil.copytree(office_run.path, tmp_path / "copy")
    (copy / "truth" / "000001.parquet").write_bytes(b"PAR1")
    assert len(Run.open(copy).table("truth", 0, 10)) == 1200
    with pytest.raises(ValueError, match=r"000001\.parquet is damaged"):
        Run.open(copy).table("truth")


def test_running_the_world_ahead_of_perception_changes_nothing(monkeypatch):
    busy = Scenario.load("office").changed({"people.count": 20, "duration": 200})
    batched = simulate(busy)
    monkeypatch.setattr("hrsi_sim.pipeline.LEAD", 1)
    stepped = simulate(busy)
    assert (batched.table("encounters")["variant"] != "ignoring").any()
    for name in TABLES:
        assert batched.table(name).equals(stepped.table(name))
