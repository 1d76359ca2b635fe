import sys

import pandas as pd
import pytest

import hrsi_sim
from hrsi_sim.controllers import Command
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.rendering import open_source
from hrsi_sim.runs.checkpoint import Checkpoints

ROOM = """
floor: {rooms: [[0, 0, 8, 4]]}
places: {a: [1, 3.3], b: [7, 3.3]}
people: {count: 0}
duration: 5
robot:
  waypoints: [[1, 1], [7, 1]]
  controller: %s
"""
MODULE = """
from hrsi_sim.controllers import Command

class Creep:
    def __init__(self, briefing, speed=0.1, backwards: bool = False):
        self.speed = -speed if backwards else speed

    def command(self, situation):
        return Command(self.speed, 0.0)
"""


class Counting:
    STATE = ("calls",)

    def __init__(self, briefing):
        self.calls = {(0, 0): 0}

    def command(self, situation):
        self.calls[0, 0] += 1
        return Command(0.01 * self.calls[0, 0], 0.1)


class Broken:
    def __init__(self, briefing, answer: float | None = None):
        self.answer = answer

    def command(self, situation):
        return self.answer and (self.answer, 0.0)


@pytest.fixture
def scenario_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_robot.py").write_text(MODULE)

    def load(controller):
        (tmp_path / "room.yaml").write_text(ROOM % controller)
        return hrsi_sim.Scenario.load("room.yaml")

    yield load
    sys.modules.pop("my_robot", None)


def test_a_class_in_the_working_folder_drives_with_its_settings(scenario_with):
    scenario = scenario_with("{name: my_robot:Creep, settings: {speed: 0.2, backwards: no}}")
    last = hrsi_sim.simulate(scenario).table("robot").iloc[-1]
    assert last.x == pytest.approx(1 + 0.2 * 5, abs=0.06)


def test_a_controller_cannot_drive_through_a_wall(scenario_with):
    scenario = scenario_with("{name: my_robot:Creep, settings: {speed: 0.5, backwards: yes}}")
    run = hrsi_sim.simulate(scenario)
    assert run.table("robot").x.min() > 0.2
    assert "wall" in set(run.table("events").subject)


def test_looking_at_a_scenario_or_a_run_imports_nothing(scenario_with, hrsi):
    run = hrsi_sim.simulate(scenario_with("my_robot:Creep"), out="run")
    del sys.modules["my_robot"]
    assert hrsi_sim.Run.open("run").scenario.own_code == ["my_robot:Creep"]
    assert hrsi("scenario", "room.yaml")[0] == hrsi("report", "run")[0] == 0
    open_source(run.path)
    code, _, error = hrsi("view", "run/scenario.yaml", "--save", "live.png")
    assert code == 2 and "--run-code" in error
    assert "my_robot" not in sys.modules
    open_source("room.yaml", run_code=True)
    assert "my_robot" in sys.modules


@pytest.mark.parametrize(
    ("controller", "message"),
    [
        ("stop-and-go", r"line 8.*stop-and-wait"),
        ("{name: stop-and-wait, settings: {stopgap: 1}}", r'line 8.*"stopgap". Use stop_gap'),
        ("{name: stop-and-wait, settings: {stop_gap: -1}}", r"line 8.*stop_gap is '-1'"),
        ("nowhere:Creep", "cannot be imported"),
        ("my_robot:Command", "no class Command with a method"),
        ("{name: my_robot:Creep, settings: {sped: 1}}", '"sped". Use speed'),
        ("{name: my_robot:Creep, settings: {speed: fast}}", "\"speed\" is 'fast'"),
        (f"{__name__}:Broken", "Broken gave the command None"),
        (f"{{name: {__name__}:Broken, settings: {{answer: nan}}}}", "finite numbers"),
    ],
)
def test_a_wrong_controller_gets_a_clear_error(scenario_with, controller, message):
    with pytest.raises(ValueError, match=message):
        hrsi_sim.simulate(scenario_with(controller))


def test_a_controller_carries_on_from_a_checkpoint(scenario_with, tmp_path):
    scenario = scenario_with("patrol").changed({"robot.controller": Counting})
    unbroken, resumed = Pipeline(scenario, 0, predict=False), Pipeline(scenario, 0, predict=False)
    for _ in range(20):
        unbroken.step()
    Checkpoints(unbroken).save(tmp_path / "checkpoint", 1)
    Checkpoints(resumed).load(tmp_path / "checkpoint")
    for _ in range(10):
        assert resumed.step()[0].moment.robot == unbroken.step()[0].moment.robot


def test_a_controller_without_state_resumes_from_the_beginning(scenario_with, tmp_path):
    scenario = scenario_with("patrol").changed(
        {
            "robot.controller": {"name": "my_robot:Creep", "settings": {"speed": 0.02}},
            "record.chunk": 120,
            "duration": 150,
        }
    )

    def interrupt(done):
        if done >= 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hrsi_sim.simulate(scenario, out="run", progress=interrupt)
    assert not list((tmp_path / "run").glob("checkpoint*"))
    resumed = hrsi_sim.simulate(scenario, out="run", resume=True)
    pd.testing.assert_frame_equal(
        resumed.table("robot"), hrsi_sim.simulate(scenario).table("robot")
    )


def test_naming_another_controller_drops_the_inherited_settings(scenario_with, tmp_path):
    scenario_with("{name: my_robot:Creep, settings: {speed: 0.2}}")
    (tmp_path / "heir.yaml").write_text("extends: room.yaml\nrobot: {controller: {name: patrol}}")
    assert hrsi_sim.Scenario.load("heir.yaml").robot.controller.settings == {}


def test_a_controller_visits_the_waypoints_in_turn(scenario_with):
    events = hrsi_sim.simulate(scenario_with("stop-and-wait"), duration=45).table("events")
    assert list(events[events.kind == "waypoint"].subject) == ["2", "1", "2"]
