import json
from xml.etree import ElementTree

import av
import pytest

import hrsi_sim
from hrsi_sim.checks import expectations
from hrsi_sim.checks.junit import to_xml

# The robot drives 6 m between its waypoints at 0.5 m/s, so it reaches the far one after 12 s.
PASSAGE = """
floor: {rooms: [[0, 0, 8, 1.4]]}
places: {west: [0.5, 0.7], east: [7.5, 0.7]}
people: {count: 0}
robot:
  waypoints: [[1, 0.7], [7, 0.7]]
  body: {max_speed: 0.5}
  driving: {pace: 1, patience: 1000, swerve_chance: 0, courtesy_chance: 0}
duration: 90
"""
SHUT = {"calendar.fixtures.door.shape": [4, 0, 4.2, 1.4]}


@pytest.fixture
def write(tmp_path):
    (tmp_path / "passage.yaml").write_text(PASSAGE)

    def check_file(*checks):
        path = tmp_path / "checks.yaml"
        path.write_text(json.dumps({"checks": [{"scenario": "passage.yaml", **c} for c in checks]}))
        return path

    return check_file


@pytest.fixture
def judge(write, tmp_path):
    def outcomes(changes, **expect):
        file = write({"set": changes, "expect": expect})
        return hrsi_sim.check(file, tmp_path / "out", clips=False, force=True)

    return outcomes


def test_a_clear_patrol_passes_and_leaves_only_the_xml(hrsi, write, tmp_path):
    expect = {"waypoints_within": 40, "no_contact": True, "never_stuck_for": 10}
    file = write({"seeds": 2, "expect": expect | {"at_least": {"distance": 30}}})
    code, output, _ = hrsi("check", file, "--out", tmp_path / "out", "--json")
    assert (code, json.loads(output)["passed"]) == (0, 8)
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len(suite)) == ("8", "0", 8)
    assert not any((tmp_path / "out/failed-runs").iterdir())
    assert hrsi("check", file, "--out", tmp_path / "out")[0] == 2


def test_a_shut_door_fails_with_the_seed_the_time_and_a_clip(hrsi, write, tmp_path, monkeypatch):
    monkeypatch.setattr("hrsi_sim.checks.running.CLIP_BEFORE", 0.2)
    monkeypatch.setattr("hrsi_sim.checks.running.CLIP_AFTER", 0.2)
    file = write({"set": SHUT, "seeds": [5], "expect": {"never_stuck_for": "1min"}})
    code, output, _ = hrsi("check", file, "--out", tmp_path / "out", "--json")
    (result,) = json.loads(output)["results"]
    assert code == 1
    assert 62 < result["time"] < 72  # a minute after it has driven the 2 m to the door
    failure = ElementTree.parse(tmp_path / "out/junit.xml").find("*/testcase/failure")
    assert failure.get("message").startswith(f"Seed 5, at {result['time']:.1f} s")
    assert result["clip"] in failure.text
    with av.open(result["clip"]) as clip:
        assert len(list(clip.decode(video=0))) > 5
    assert hrsi_sim.Run.open(result["run"]).seed == 5


def test_a_waypoint_is_due_again_after_each_visit(judge):
    fixture = "calendar.fixtures.door.present"
    (outcome,) = judge(SHUT | {fixture: [{"start": "00:00:35"}]}, waypoints_within=40)
    visits = hrsi_sim.Run.open(outcome.run).table("events").query("kind == 'waypoint'")
    assert len(visits) >= 2
    assert outcome.time == pytest.approx(visits.groupby("subject")["time"].max().min() + 40)


def test_time_on_the_dock_is_neither_late_nor_stuck(judge):
    shifts = [{"start": "00:00", "end": "00:01"}, {"start": "00:20", "end": "00:21"}]
    changes = {"robot.shifts": shifts, "duration": "25min"}
    outcomes = judge(changes, waypoints_within=60, never_stuck_for=20, never_stranded=True)
    assert [outcome.status for outcome in outcomes] == ["passed"] * 3


def test_a_robot_that_never_sets_out_passes_nothing(judge):
    outcomes = judge({"robot.shifts": [{"start": "09:00"}]}, no_contact=True, never_stuck_for=20)
    assert all("off its dock for only 0 s" in outcome.message for outcome in outcomes)


def test_a_flat_battery_fails_when_it_runs_out(judge):
    (outcome,) = judge({"robot.battery": {"runtime": 10, "reserve": 0}}, never_stranded=True)
    assert outcome.time == pytest.approx(10, abs=1)


def test_bad_odometry_gets_lost_and_hits_a_wall(judge):
    blind = {"robot.localisation": {"beams": 0, "turn_noise": 0.5}, "robot.laser.dropout": 1}
    contact, lost = judge(blind, no_contact=True, localised_within=0.1)
    assert "drove into a wall" in contact.message
    run = hrsi_sim.Run.open(lost.run)
    assert 0 < lost.time < contact.time
    assert expectations.lost(run, 100) is None


def test_a_bound_fails_when_it_is_crossed_or_there_is_nothing_to_measure(judge):
    outcomes = judge({}, at_least={"accuracy": 0}, at_most={"distance": 10, "contacts": 0})
    assert [outcome.status for outcome in outcomes] == ["failure", "failure", "passed"]


def test_a_run_that_breaks_is_an_error_and_the_rest_go_on(write, tmp_path):
    quiet = {"expect": {"no_contact": True}, "duration": 5}
    file = write(quiet | {"name": "</x> & \x01", "set": {"people.count": 500}}, quiet)
    outcomes = hrsi_sim.check(file, tmp_path / "out")
    assert [outcome.status for outcome in outcomes] == ["error", "passed"]
    assert ElementTree.fromstring(to_xml(outcomes))[0].get("name") == "</x> & \ufffd"


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({}, "nothing is expected"),
        ({"no_contacts": True}, 'Did you mean "no_contact"'),
        ({"waypoints_within": "5min"}, "cannot fail in a run of 90 s"),
        ({"localised_within": 1}, "cannot fail"),
        ({"never_stranded": True}, "cannot fail"),
        ({"at_most": {"speed": 1}}, "the metrics are"),
    ],
)
def test_an_expectation_that_says_nothing_is_refused(hrsi, write, tmp_path, expect, message):
    code, _, errors = hrsi("check", write({"expect": expect}), "--out", tmp_path / "out")
    assert (code, message in errors) == (2, True)


def test_a_folder_of_other_files_is_left_alone(hrsi, write, tmp_path):
    file = write({"expect": {"no_contact": True}})
    assert hrsi("check", file, "--out", tmp_path, "--force")[0] == 2
