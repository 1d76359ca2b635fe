import sys

import numpy as np
import pandas as pd
import pytest

import hrsi_sim
from hrsi_sim import Run, Scenario, simulate
from hrsi_sim.runs import simulation
from hrsi_sim.workers.parcels import Parcel
from tests.hrsi_sim.test_resume import assert_same_tables

CORRIDOR = Scenario.load("corridor").changed({"duration": 135, "record": {"chunk": 120}})


class Dawdling:
    """It has a state and draws random numbers, which a checkpoint must both hold."""

    def __init__(self, random, sway: float = 0.1):
        self.random, self.sway, self.pace = random, sway, 1.0

    def avoid(self, walkers):
        self.pace = 0.9 * self.pace + 0.1 * self.random.uniform(0.5, 1)
        return self.pace * walkers.wanted + self.random.normal(0, self.sway, (len(walkers), 2))


@pytest.fixture(params=["social-force", "orca", Dawdling])
def model(request):
    if request.param == "orca":
        pytest.importorskip("pyrvo")
    return request.param


def resumed(scenario, folder, monkeypatch):
    def press_ctrl_c(done):
        if done * scenario.duration >= 120:
            raise KeyboardInterrupt

    monkeypatch.setattr(simulation, "CHECKPOINT_INTERVAL", 0)
    with pytest.raises(KeyboardInterrupt):
        simulate(scenario, out=folder, progress=press_ctrl_c)
    reports = []
    run = simulate(scenario, out=folder, resume=True, progress=reports.append)
    assert reports[0] == 120 / scenario.duration
    return run


def test_a_resumed_run_equals_an_unbroken_one_under_each_model(model, tmp_path, monkeypatch):
    scenario = CORRIDOR.changed({"people.model": model})
    run = resumed(scenario, tmp_path, monkeypatch)
    assert_same_tables(run, simulate(scenario))
    plain = simulate(CORRIDOR, duration=5).table("truth")
    assert not np.allclose(run.table("truth").x[: len(plain)], plain.x)
    assert run.scenario.own_code == [f"{__name__}:Dawdling"] * (model is Dawdling)


def test_a_comparison_takes_a_model():
    options = {"controllers": ["stop-and-wait"], "episodes": 1, "cases": ["head-on"], "workers": 1}
    plain = hrsi_sim.compare(**options).episodes
    other = hrsi_sim.compare(**options, people_model="social-force,relaxation_time=2").episodes
    assert other.least_distance[0] != plain.least_distance[0]
    assert abs(other.delay[0]) < 1.5  # slow starts are no delay: they are slow without a robot too


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("rvo", "give flow-field, social-force, orca, or a class"),
        ("{name: orca, settings: {horizn: 2}}", 'no setting "horizn". Use horizon'),
        ("{name: orca, settings: {horizon: -2}}", '"horizon" is -2.0. Give a number above 0'),
    ],
)
def test_a_wrong_choice_names_the_line_and_the_fix(choice, message, tmp_path):
    (path := tmp_path / "s.yaml").write_text(f"extends: corridor\npeople:\n  model: {choice}\n")
    with pytest.raises(ValueError, match=f"s.yaml, line 3.*{message}"):
        Scenario.load(path)


def test_without_the_extra_a_scenario_loads_but_makes_no_run(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrvo", None)
    scenario = CORRIDOR.changed({"people.model": {"name": "orca", "settings": {"horizon": 5}}})
    with pytest.raises(ValueError, match=r"hrsi-sim\[orca\]"):
        simulate(scenario, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.fixture
def replaying(tmp_path):
    """Ann passes the robot at the start, and Bob walks across the end of the first chunk."""
    seconds = np.arange(0, 10.1, 0.4)
    walks = [("ann", 0, 14 - 1.2 * seconds, 3.0), ("bob", 116, 3 + seconds, 0.8)]
    walks.append(("robot", 0, 0 * seconds, 0.0))
    tables = [
        pd.DataFrame({"time": 1.7e9 + start + seconds, "id": name, "x": x, "y": y})
        for name, start, x, y in walks
    ]
    pd.concat(tables).to_csv(tmp_path / "walks.csv", index=False)

    def load(replay="walks.csv", robot=""):
        (path := tmp_path / "replay.yaml").write_text(
            "floor: {rooms: [[0, 0, 16, 4]]}\nplaces: {a: [1, 1], b: [15, 1]}\n"
            f"people: {{count: 0, replay: {replay}}}\n"
            f"robot: {{waypoints: [[1, 2], [15, 2]], {robot}}}\n"
            "duration: 135\nrecord: {chunk: 120}\n"
        )
        return Scenario.load(path)

    return load


def test_recorded_people_are_in_the_truth_and_the_laser_sees_them(replaying, tmp_path, monkeypatch):
    run = resumed(replaying(), tmp_path / "run", monkeypatch)
    assert_same_tables(run, simulate(replaying()))
    (tmp_path / "walks.csv").unlink()
    run = Run.open(tmp_path / "run")
    truth, tracks, events = map(run.table, ("truth", "tracks", "events"))
    ann = truth[truth.id == 0]
    assert truth.id.nunique() == 2
    assert ann.x.to_numpy() == pytest.approx(14 - 1.2 * ann.time.to_numpy(), abs=1e-3)
    seen = tracks[tracks.time.between(4, 6)]
    assert len(seen) > 15
    assert np.hypot(seen.x - (14 - 1.2 * seen.time), seen.y - 3).max() < 0.3
    assert run.table("encounters").true_label[0] == "passing_left"
    entered = events[events.kind == "entered"]
    assert entered.value.tolist() == ["recorded ann", "recorded bob"]
    assert entered.time.tolist() == pytest.approx([0, 116])


def test_a_recording_plays_on_time_while_the_robot_sleeps(replaying):
    truth = simulate(replaying(robot="shifts: [{start: 23:00, end: 23:30}]")).table("truth")
    assert truth[truth.id == 1].time.agg(["min", "max"]).tolist() == pytest.approx([116, 126])


def test_a_recording_is_placed_on_the_map_and_reaches_workers(replaying, tmp_path):
    turned = replaying(f"{{file: walks.csv, origin: [16, 4, {np.pi}], leave_out: [bob]}}")
    (parcel,) = Parcel.pack([turned])
    (tmp_path / "walks.csv").unlink()
    with parcel.opened() as scenario:
        last = simulate(scenario, duration=5).table("truth").iloc[-1]
    assert (last.x, last.y) == pytest.approx((2 + 1.2 * last.time, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("replay", "message"),
    [
        ("{file: walks.csv, origin: [50, 0, 0]}", "100% of its positions are in walls or off"),
        ("{file: walks.csv, leave_out: [cy]}", "has no agent 'cy'"),
        ("{file: walks.csv, leave_out: [ann, bob]}", "has nobody to replay"),
        ("{file: walks.csv, length_unit: yard}", "line 3.*no length unit"),
        ("lost.csv", "lost.csv"),
    ],
)
def test_a_recording_that_does_not_fit_is_refused(replaying, replay, message):
    with pytest.raises((ValueError, OSError), match=message):
        simulate(replaying(replay))
