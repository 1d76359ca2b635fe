"""Files from the first release, which every later one has to open. Never make them again."""

import shutil
from pathlib import Path

import pytest

import qtc
from hrsi_sim import PeriodicModel, Run, Scenario, simulate
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints

STORED = Path(__file__).with_name("stored")
HOUR, DAY = 3600, 86_400


def test_the_first_model_format_labels_the_first_data_set_format():
    model = qtc.EncounterClassifier.load(STORED / "model-1.json")
    dataset = qtc.Dataset.load(STORED / "dataset-1")
    assert dataset.labels == ["passing_left", "blocking", "blocking"]
    assert dataset.encounters[2] is None
    assert model.predict(dataset.encounters[:2]).tolist() == dataset.labels[:2]


def test_a_model_of_the_first_format_gives_the_answers_that_it_gave():
    model = qtc.EncounterClassifier.load(STORED / "model-1.json")
    walk = qtc.Dataset.load(STORED / "dataset-1").encounters[0]
    blocking = model.timeline(walk).probabilities[[0, 5, 10, -1], 0]
    assert blocking == pytest.approx([0.21488, 0.0046098, 0.00070072, 0.0001303], rel=1e-3)


def test_the_first_scenario_format_keeps_its_meaning():
    scenario = Scenario.load(STORED / "scenario-1.yaml")
    assert (scenario.duration, scenario.record.chunk) == (150, 120)
    assert scenario.robot.laser.beams == 271
    assert list(scenario.calendar.fixtures) == ["trolley"]


def test_the_first_run_format_opens_whole():
    run = Run.open(STORED / "run-1")
    rows = {"truth": 120, "robot": 60, "tracks": 70, "scans": 4, "states": 1055, "encounters": 16}
    assert {name: len(run.table(name)) for name in rows} == rows
    assert len(run.scan_at(60).ranges) == 271
    assert run.table("encounters")["observed"].isna().all()
    assert run.grid.is_free(run.table("truth")[["x", "y"]].to_numpy()).all()


@pytest.mark.filterwarnings("ignore:.*was begun with")
def test_its_checkpoint_carries_on_where_it_stopped(tmp_path):
    stopped, reported = Run.open(STORED / "run-1"), []
    shutil.copytree(stopped.path, tmp_path / "run")
    run = simulate(stopped.scenario, 0, out=tmp_path / "run", resume=True, progress=reported.append)
    assert reported[0] == 120 / 150
    assert run.simulated_seconds == 150
    assert run.table("truth", end=120).equals(stopped.table("truth"))
    assert run.table("encounters")["observed"].iloc[16:].between(0, 1).all()
    assert sorted(Run.open(run.path).table("people")["id"]) == sorted(set(run.table("truth")["id"]))
    robot = run.table("robot")
    assert robot["x"].diff().abs().max() <= 2 * run.scenario.robot.body.max_speed + 1e-6


def test_a_checkpoint_of_every_part_that_has_a_state_carries_on():
    scenario = Scenario.load(STORED / "scenario-1-fleet.yaml")
    pipeline = Pipeline(scenario, 0)
    Checkpoints(pipeline).load(STORED / "checkpoint-2-fleet.zip")
    world = pipeline.world
    assert (world.time, len(world.crowd.ids), set(pipeline.robots[0].perceiver.monitor.active)) == (
        6,
        6,
        {1, 2},
    )
    assert [rover.state.x for rover in world.fleet.rovers] == pytest.approx(
        [6.86, 10.86, 6.91], abs=0.01
    )
    assert [track.id for track in pipeline.step()[0].tracks] == [1, 3, 4]
    assert [pipeline.step()[0].moment.time for _ in range(19)][-1] == 8


def test_someone_who_was_on_a_script_carries_on_with_that_intention():
    pipeline = Pipeline(Scenario.load(STORED / "scenario-1-scripted.yaml"), 0)
    Checkpoints(pipeline).load(STORED / "checkpoint-2-scripted.zip")
    pursuit = pipeline.world.people.actors.pursuits[-1]
    assert (pursuit.label, pursuit.met) == ("passing_left", None)
    for _ in range(100):
        pipeline.step()
    assert pursuit.label == "passing_left"
    assert pursuit.met == pytest.approx(12, abs=1)


def test_the_first_periodic_model_knows_its_afternoons():
    model = PeriodicModel.load(STORED / "periodic-1.json")
    morning, evening = model.predict([30 * DAY + 6 * HOUR, 30 * DAY + 18 * HOUR])
    assert morning < 0.1 < 0.9 < evening
