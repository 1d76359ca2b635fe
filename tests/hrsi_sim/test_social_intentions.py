"""People who come up to the robot, follow it or watch it."""

import numpy as np
import pytest

from hrsi_sim import Run, Scenario, make_dataset, simulate
from hrsi_sim.intentions.social import Watching
from hrsi_sim.people.attitudes import SOCIAL, Intentions, Leaning
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints
from qtc import Dataset
from qtc.intention.classifier import SHIPPED


def hall(**odds):
    changes = {"people.intentions": odds, "people.count": 25, "people.stay": 0}
    return Scenario.load("hall").changed(changes)


@pytest.fixture(scope="module")
def staged():
    data = make_dataset(300, hall(**dict.fromkeys(SOCIAL, 1)), open_ground=True, workers=1)
    pairs = list(zip(data.encounters, data.labels, strict=True))
    return {kind: [each for each, label in pairs if label == kind] for kind in SOCIAL}


def speeds(xy):
    return np.abs(np.gradient(xy @ (1, 1j), 0.1))


def test_those_who_approach_come_within_reach_and_slow_down(staged):
    lingering = [
        np.sum((each.distances < 1.6) & (speeds(each.human_xy) < 0.4)) / 10
        for each in staged["approaching"]
    ]
    assert np.quantile(lingering, 0.25) > 1.0


def test_followers_keep_the_robots_pace_close_by(staged):
    together = [
        np.sum((each.distances < 3) & (speeds(each.human_xy - each.robot_xy) < 0.25)) / 10
        for each in staged["following"]
    ]
    assert np.quantile(together, 0.25) > 4.0


def test_followers_let_the_robot_go_by_instead_of_rushing_past_it(staged):
    going_by = []
    for each in staged["following"]:
        ahead = ((each.human_xy - each.robot_xy) @ (1, 1j) * np.exp(-1j * each.robot_yaw)).real
        if ahead[0] > 2 and ahead.min() < 0:
            going_by.append(speeds(each.human_xy - each.robot_xy)[np.argmax(ahead < 0)])
    assert np.median(going_by) < 0.6


def test_onlookers_stand_and_keep_their_distance(staged):
    standing = [np.sum(speeds(each.human_xy) < 0.15) / 10 for each in staged["watching"]]
    assert np.quantile(standing, 0.25) > 3.0
    assert np.median([each.least_distance for each in staged["watching"]]) > 1.2


@pytest.mark.parametrize("name", ["corridor", "office", "museum", "hall", "terminal", "month"])
def test_a_scenario_gets_them_only_when_it_asks(name):
    assert not set(Scenario.load(name).people.intentions.wanted) & set(SOCIAL)


def test_onlookers_attract_onlookers(monkeypatch):
    def onlookers(attraction):
        monkeypatch.setattr(Watching, "ATTRACTION", attraction)
        pipeline = Pipeline(hall(watching=1, ignore=6), 0, predict=False)
        return [pipeline.step() and len(pipeline.world.people.actors.acting) for _ in range(2400)]

    drawn, alone = onlookers(Watching.ATTRACTION), onlookers(1e-9)
    assert np.mean(drawn) > 1.5 * np.mean(alone)
    assert max(drawn) > Scenario.load("hall").people.acting


def test_interest_wears_off_but_walking_past_does_not():
    odds = Intentions(watching=2, passing=2)
    new, used = Leaning("indifferent", 1.0), Leaning("indifferent", 0.25)
    assert used.weight(odds, "watching") == 0.25 * new.weight(odds, "watching")
    assert used.weight(odds, "passing") == new.weight(odds, "passing")


def test_a_checkpoint_holds_them_while_they_are_under_way(tmp_path):
    scenario = hall(**dict.fromkeys(SOCIAL, 1))
    first, second = Pipeline(scenario, 2, predict=False), Pipeline(scenario, 2, predict=False)
    acting = first.world.people.actors.acting
    while len({each.intention.label for each in acting.values()}) < len(SOCIAL):
        first.step()
    Checkpoints(first).save(tmp_path / "checkpoint.zip", 1)
    Checkpoints(second).load(tmp_path / "checkpoint.zip")
    for _ in range(200):
        first.step(), second.step()
    np.testing.assert_array_equal(first.world.crowd.positions, second.world.crowd.positions)


@pytest.mark.parametrize("flags", [[], ["--social"]])
def test_a_data_set_has_them_only_with_its_flag(hrsi, tmp_path, flags):
    command = ["dataset", "--count", 60, "--open-ground", "--workers", 1, "--out", tmp_path / "set"]
    assert hrsi(*command, *flags)[0] == 0
    assert set(Dataset.load(tmp_path / "set").labels) & set(SOCIAL) == set(SOCIAL if flags else ())


def test_a_run_keeps_the_social_model_that_it_began_with(tmp_path, monkeypatch):
    changes = {"duration": 200, "record.chunk": 120, "robot.perception.predictor": "social"}
    scenario = hall(watching=1, following=1).changed(changes | {"people.count": 8})

    def press_ctrl_c(done):
        if done > 0.7:
            raise KeyboardInterrupt

    unbroken = simulate(scenario).table("states")
    monkeypatch.setattr("hrsi_sim.runs.simulation.CHECKPOINT_INTERVAL", 0)
    with pytest.raises(KeyboardInterrupt):
        simulate(scenario, out=tmp_path, progress=press_ctrl_c)
    monkeypatch.setitem(SHIPPED, "social", SHIPPED["default"])  # as if a release had changed it
    simulate(scenario, out=tmp_path, resume=True)
    assert unbroken["watching"].notna().any()
    assert Run.open(tmp_path).table("states").equals(unbroken)
