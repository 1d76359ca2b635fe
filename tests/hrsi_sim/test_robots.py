import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import hrsi_sim
from hrsi_sim import Scenario, simulate
from hrsi_sim.checks.expectations import Expectations
from hrsi_sim.controllers import Command
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs import tables
from hrsi_sim.runs.checkpoint import Checkpoints
from hrsi_sim.scenarios.hardware import SHIPPED, RobotFile
from hrsi_sim.scenarios.scenario import driven_by
from hrsi_sim.sensors import SensorModel
from hrsi_sim.settings.paths import names_in

ROOM = Scenario(
    floor={"rooms": [[0, 0, 12, 6]]},
    places={"a": (1, 5), "b": (11, 5), "c": (6, 0.7)},
    people={"count": 0},
    robot={"waypoints": [(2, 3), (10, 3)]},
)
FLEET = ROOM.changed(
    {
        "people.count": 3,
        "objects": [{"label": "mug", "at": (4, 3.5)}],
        "other_robots": [
            {
                "model": "p2at",
                "waypoints": [(10, 3), (2, 3)],
                "sensors": {"lasers": [{"laser": {"rate": 1}}]},
            },
            {"body": {"drive": "car"}, "laser": {"rate": 4}, "localisation": {"particles": 30}},
        ],
    }
)


@pytest.fixture(scope="module")
def fleet():
    return simulate(FLEET, seed=1, duration=40)


class Steady:
    def __init__(self, command):
        self._command = command

    def command(self, situation):
        self.situation = situation
        return self._command


def driven(scenario, command, seconds):
    pipeline = Pipeline(driven_by(scenario, lambda _: Steady(command)), 0, predict=False)
    for _ in range(round(seconds / scenario.step)):
        pipeline.step()
    return pipeline.world


def test_the_shipped_robots_have_their_published_figures():
    assert names_in(SHIPPED) == ["p2at", "p2dx", "p3at", "scitos-g5"]
    p2at, p2dx, p3at, scitos = map(RobotFile.load, names_in(SHIPPED))
    assert p2at.body.max_speed == pytest.approx(0.7, abs=1e-3)
    assert (p3at.body.wheel_radius, p3at.body.track) == (0.098, 0.36)
    assert p2dx.sensors.sonar.transducers["F7"] == pytest.approx((0.155, -0.115, -0.8727), abs=1e-4)
    assert (scitos.body.max_speed, scitos.laser.beams, scitos.laser.max_range) == (0.55, 181, 30)


def test_a_robot_file_of_the_first_version_opens():
    cart = RobotFile.load(Path(__file__).parents[1] / "stored" / "robot-1.yaml")
    names = [model.name for model in cart.sensors.models]
    assert (cart.body.drive, names) == ("car", ["Sonar", "Odometry", "Touch", "Mast", "Rear"])


def test_a_scenario_takes_a_robot_file_beside_it_and_stands_without_it(tmp_path):
    (tmp_path / "cart.yaml").write_text("body: {drive: car, radius: 0.2}\nlaser: rplidar-a2m8")
    (tmp_path / "s.yaml").write_text(
        "extends: hall\nrobot: {model: cart.yaml, body: {mass: 9}}\nother_robots: [{model: P2DX}]"
    )
    scenario = Scenario.load(tmp_path / "s.yaml")
    body = scenario.robot.body
    assert (body.drive, body.mass, body.max_speed, scenario.robot.laser.beams) == (
        "car",
        9,
        0.55,
        800,
    )
    (tmp_path / "cart.yaml").unlink()
    (tmp_path / "s.yaml").write_text(scenario.to_yaml())
    assert Scenario.load(tmp_path / "s.yaml") == scenario
    swapped = scenario.changed({"other_robots.0.body.mass": 20, "other_robots.0.model": "p2at"})
    assert (swapped.robots[1].name, swapped.robots[1].body.mass) == ("P2AT", 20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("body:\n  drive: legs", "line 2: body.drive is 'legs'"),
        ("sensors:\n  cameras:\n    - {max_rnge: 3}", 'line 3: .* Did you mean "max_range"'),
        ("sensors:\n  bumper: {distortion: [[2, 1], [1, 1]]}", "line 2: .* true values rising"),
        ("sensors: {cameras: [{}, {}]}", 'two sensors are called "Camera"'),
        ("sensors: {bumper: {name: 'a} b'}}", "letters, digits"),
        ("version: 2", "Upgrade"),
    ],
)
def test_a_fault_in_a_robot_file_is_pointed_out(tmp_path, text, message):
    (tmp_path / "bot.yaml").write_text(text)
    (tmp_path / "s.yaml").write_text("extends: hall\nrobot: {model: bot.yaml}")
    with pytest.raises(ValueError, match=f"bot.yaml.*{message}"):
        Scenario.load(tmp_path / "s.yaml")


def test_robots_cannot_start_on_top_of_each_other():
    with pytest.raises(ValueError, match=r"robot 1 starts at \[2.3, 3.0\], on top of robot 0"):
        simulate(ROOM.changed({"other_robots": [{"waypoints": [(2.3, 3), (9, 3)]}]}), duration=1)


def test_only_an_omnidirectional_robot_slides_and_a_car_cannot_spin():
    def pose(drive, command):
        return (
            driven(ROOM.changed({"robot.body.drive": drive}), command, 4).fleet.rovers[0].state[:3]
        )

    start = pose("differential", Command(sideways=0.4))
    assert start == pytest.approx((2, 3, 0), abs=0.01)
    assert pose("omnidirectional", Command(sideways=0.4))[1] == pytest.approx(4.48, abs=0.02)
    assert pose("car", Command(0, 0.5)) == start
    x, y, _ = pose("car", Command(0.3, 0.8))
    tightest = 0.4 / math.tan(0.6)
    assert math.hypot(x - 2, y - 3 - tightest) == pytest.approx(tightest, abs=0.02)


def test_a_car_turns_round_in_a_corridor():
    narrow = {"floor.rooms": [[0, 2.2, 12, 3.8]], "places": {"a": (1, 3), "b": (11, 3)}}
    car = narrow | {"robot.body.drive": "car", "robot.driving.pace": 1}
    events = simulate(ROOM.changed(car), duration=45).table("events")
    assert events["kind"].tolist() == ["waypoint"] * 2


def test_a_heavy_robot_pushes_a_light_one_and_the_contact_is_logged():
    parked = {"model": "p2dx", "dock": (4, 3), "shifts": [{"start": "12:00", "end": "13:00"}]}
    world = driven(ROOM.changed({"other_robots": [parked]}), Command(0.3), 10)
    heavy, light = world.fleet.rovers
    assert light.state.x > 5
    assert light.state.x - heavy.state.x == pytest.approx(0.49, abs=0.01)
    assert heavy.force == pytest.approx(np.negative(light.force))
    contacts = [(e.robot, e.subject, e.value) for e in world.log.events if e.kind == "contact"]
    assert contacts == [(0, "robot", "1")]


def test_a_controller_gets_the_readings_and_pans_the_camera():
    scenario = ROOM.changed({"robot.model": "p2dx", "objects": [{"label": "mug", "at": (2, 5)}]})
    readings = driven(scenario, Command(pan=1.5), 3).fleet.rovers[0].controller.situation.readings
    assert [each.label for each in readings["VictSensor"].sightings] == ["mug"]
    assert readings["Sonar"].ranges["F1"] == pytest.approx(2.87, abs=0.02)


def test_every_robot_has_its_own_rows_at_its_own_rates(fleet):
    assert fleet.table("robot").groupby("id").size().tolist() == [400] * 3
    assert fleet.table("scans").groupby("robot").size().tolist() == [400, 400, 160]
    readings = fleet.table("readings")
    rates = readings.groupby("sensor")["time"].nunique() / 40
    assert rates[["Sonar", "Odometry", "Scanner2"]].tolist() == [5, 10, 1]
    assert {"mug", "robot", "person"} <= set(readings["label"])
    encounters = fleet.table("encounters")
    assert encounters["id"].is_unique and set(encounters["robot"]) == {0, 1, 2}
    for number, share in enumerate(fleet.by_robot()):
        own = encounters[encounters["robot"] == number]
        assert set(share.table("states")["encounter"]) == set(own["id"])
        assert set(share.table("events")["robot"]) <= {-1, number}


def test_robots_see_each_other_and_take_each_other_for_no_person():
    run = simulate(
        ROOM.changed({"other_robots": [{"model": "p2dx", "waypoints": [(6, 3), (2, 3)]}]}),
        duration=20,
    )
    assert run.scan_at(0.1, robot=1).ranges[90] == pytest.approx(4 - 0.3, abs=0.03)
    poses = run.table("robot").pivot(index="time", columns="id")
    assert np.hypot(poses.x[0] - poses.x[1], poses.y[0] - poses.y[1]).min() > 0.49
    assert run.table("encounters").empty


def test_a_fleet_resumes_exactly(tmp_path):
    unbroken, resumed = Pipeline(FLEET, 1, predict=False), Pipeline(FLEET, 1, predict=False)
    unbroken.steps(47)
    Checkpoints(unbroken).save(tmp_path / tables.CHECKPOINT, 1)
    Checkpoints(resumed).load(tmp_path / tables.CHECKPOINT)
    for pipeline in unbroken, resumed:
        pipeline.steps(50)
    assert [r.state for r in resumed.world.fleet.rovers] == [
        r.state for r in unbroken.world.fleet.rovers
    ]
    for name in "Sonar", "Odometry", "VictSensor":
        assert (
            resumed.world.fleet.rovers[1].readings[name]
            == unbroken.world.fleet.rovers[1].readings[name]
        )


def test_the_report_adds_the_robots_up(fleet, tmp_path):
    found = hrsi_sim.report(fleet, tmp_path / "report.html")
    paths = fleet.table("robot").groupby("id")[["x", "y"]].diff().assign(id=fleet.table("robot").id)
    lengths = np.hypot(paths.x, paths.y).groupby(paths.id).sum()
    assert [each["distance"] for each in found["by_robot"]] == pytest.approx(
        lengths.tolist(), rel=0.03
    )
    assert found["metrics"]["encounters"] == len(fleet.table("encounters"))
    assert "robot 2" in (tmp_path / "report.html").read_text()


def test_a_check_holds_every_robot_to_account(fleet):
    ((_, judge),) = Expectations(localised_within=0.001).judges(lambda: fleet)
    assert judge().message.startswith("Robot 2: ")


def test_the_viewer_shows_all_robots_and_the_scan_of_the_chosen_one(fleet):
    from hrsi_sim.rendering import open_source

    source = open_source(fleet)
    row = source.encounters.index[source.encounters["robot"] == 1][0]
    frame = source.frame(10.0, row)
    assert frame.robot_radii.tolist() == [0.2485, 0.3, 0.3]
    assert len(frame.scan.ranges) == 181
    assert math.dist(frame.scan.pose[:2], frame.robots[0, :2]) == pytest.approx(0.144)


class Heading(NamedTuple):
    yaw: float

    def rows(self):
        yield "yaw", [self.yaw]


class Compass:
    model = SensorModel(name="Compass", rate=2)

    def read(self, around):
        return Heading(around.pose[2])


def test_a_sensor_of_ones_own_is_recorded():
    run = simulate(ROOM, duration=25, sensors=[Compass()])
    both = pd.merge(run.table("readings"), run.table("robot"), on="time")
    assert len(both) == 50
    assert both["values"].str[0].tolist() == both["yaw"].tolist()
