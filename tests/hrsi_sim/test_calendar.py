import numpy as np
import pandas as pd
import pytest
import shapely

from hrsi_sim import Scenario, simulate
from hrsi_sim.people.settings import People
from hrsi_sim.runs import tables
from hrsi_sim.scenarios.calendar import Calendar
from hrsi_sim.settings.clock import DAY, HOUR, Period
from hrsi_sim.world.timetable import Timetable
from hrsi_sim.world.world import World

FIRE_DOOR = [21, 0.65, 21.2, 1.95]
MORNING = {
    "people.count": 0,
    "record": {"truth": 1, "robot": 1, "tracks": 1, "scans": 5},
    "robot.shifts": [{"start": "08:10", "end": "08:16"}],
    "calendar": {
        "first_time": "07:50",
        "entrance": "west lift",
        "routines": {
            "clerk": {
                "count": 2,
                "desks": ["north", "south"],
                "attendance": 1,
                "jitter": 0,
                "timetable": {"08:00": "desk", "08:12": "west stairs", "08:30": "leave"},
            }
        },
        "fixtures": {"door": {"shape": FIRE_DOOR, "present": [{"start": "08:05", "end": "08:20"}]}},
        "anomalies": [{"at": "50min", "lasts": "1min", "visitors": 2}],
    },
}


@pytest.fixture(scope="module")
def morning():
    return simulate(Scenario.load("corridor").changed(MORNING), duration="1h")


def times_of(run, kind):
    return run.table("events").query("kind == @kind").time.to_numpy()


def cues(calendar, days, kind):
    agenda = Timetable(Calendar(**calendar), (), People(), seed=0)
    return [cue for cue in agenda.due(days * DAY - 1) if cue.kind == kind]


def test_a_period_over_midnight_ends_on_the_next_day():
    night = Period(days="fri", start="22:00", end="6:30")
    assert [night.spans_on(day) for day in (3, 4, 5)] == [[], [(22 * HOUR, DAY)], [(0, 6.5 * HOUR)]]


def test_visitors_come_at_their_rate_and_in_their_hours():
    visitors = [{"days": "weekdays", "start": "09:00", "end": "11:00", "per_hour": 30}]
    times = np.array([cue.time for cue in cues({"visitors": visitors}, 28, "visit")])
    assert len(times) == pytest.approx(20 * 2 * 30, rel=0.1)
    assert set(times // DAY % 7) == {0, 1, 2, 3, 4}
    assert set(times % DAY // HOUR) == {9, 10}


def test_an_anomaly_flips_a_fixture_for_its_length():
    door = {"shape": FIRE_DOOR, "present": [{"start": "19:00", "end": "07:00"}]}
    anomaly = {"at": "23h", "lasts": "2h", "fixture": "door"}
    switches = cues({"fixtures": {"door": door}, "anomalies": [anomaly]}, 1.5, "fixture")
    assert [(cue.time / HOUR, cue.value) for cue in switches] == [
        *((0, True), (7, False), (19, True), (23, False)),
        *((24, False), (25, True), (31, False)),
    ]


def test_people_leave_for_an_absence_and_then_pick_up_their_day():
    timetable = {"08:00": "a", "12:00": "b", "17:00": "leave"}
    routines = {"staff": {"attendance": 1, "jitter": 0, "timetable": timetable}}
    anomaly = {"at": "10h", "lasts": "3h", "absent": "staff"}
    plan = cues({"routines": routines, "anomalies": [anomaly]}, 1, "go")
    assert [(cue.time / HOUR, cue.value) for cue in plan] == [
        *((8, "a"), (10, "leave"), (13, "b"), (17, "leave"))
    ]


def test_people_follow_their_timetable(morning):
    def at(minute):
        return morning.table("truth", minute * 60, minute * 60)[["x", "y"]].to_numpy()

    assert len(at(9)) == len(at(45)) == len(at(59)) == 0
    assert sorted(at(15)[:, 1]) == pytest.approx([-4.1, 6.7], abs=1.0)
    assert np.abs(at(35) - (-3, 3.1)).max() < 1.5
    assert len(at(50.5)) == 2
    assert times_of(morning, "anomaly_began").tolist() == [3000]


def test_the_robot_leaves_its_dock_for_its_shift_alone(morning):
    (left,), (back,) = times_of(morning, "undocked"), times_of(morning, "docked")
    robot = morning.table("robot")
    assert left == 1200
    assert 1560 < back < 1760
    assert morning.table("scans").time.between(left, back).all()
    assert robot.x.iloc[-1] == pytest.approx(-0.8, abs=0.4)
    assert robot.battery.min() == pytest.approx(1 - (back - left) / (8 * HOUR), abs=1e-3)
    assert robot.battery.iloc[-1] == 1


def test_a_shut_door_turns_the_robot_back(morning):
    assert times_of(morning, "fixture").tolist() == [900, 1800]
    assert 19 < morning.table("robot").x.max() < 20.7
    assert morning.table("events").query("kind == 'turned_back'").x.max() > 19


def test_skipping_gives_the_same_tables_as_stepping(morning, monkeypatch):
    steps, step = [], World.step
    monkeypatch.setattr(World, "step", lambda world: steps.append(world.steps) or step(world))
    simulate(morning.scenario)
    assert len(steps) < 0.4 * 36_000
    monkeypatch.setattr(World, "skip", lambda world, furthest: None)
    stepped = simulate(morning.scenario)
    for name in tables.COLUMNS:
        pd.testing.assert_frame_equal(stepped.table(name), morning.table(name), check_exact=True)


def test_a_door_waits_for_people_and_then_keeps_them_out():
    present = [{"start": f"00:0{minute}:00", "end": f"00:0{minute}:30"} for minute in range(1, 6)]
    doors = {"calendar.fixtures": {"door": {"shape": FIRE_DOOR, "present": present}}}
    run = simulate(Scenario.load("corridor").changed(doors | {"people.count": 8}), duration=345)
    switches = times_of(run, "fixture").reshape(-1, 2)
    assert len(switches) == 5
    assert (switches[:, 0] % 60).any()
    for shut, opened in switches:
        people = run.table("truth", shut, opened)
        assert not shapely.intersects_xy(shapely.box(*FIRE_DOOR), people.x, people.y).any()


def test_a_low_battery_sends_the_robot_to_charge():
    battery = {"runtime": 400, "charge_time": 100, "reserve": 0.5, "enough": 0.9}
    alone = {"people.count": 0, "robot.battery": battery, "robot.driving.pace": 1}
    run = simulate(Scenario.load("corridor").changed(alone), duration=400)
    level = run.table("robot").set_index("time").battery
    assert 200 < times_of(run, "docked")[0] < 280
    assert level[times_of(run, "undocked")[1]] == pytest.approx(0.9, abs=0.01)


def test_a_flat_battery_strands_the_robot():
    alone = {"people.count": 0, "robot.battery": {"runtime": 30, "reserve": 0.01}}
    run = simulate(Scenario.load("corridor").changed(alone), duration=60)
    assert times_of(run, "stranded").tolist() == [30]
    assert run.table("robot", 31).x.nunique() == 1


def test_obstructive_people_block_until_they_are_used_to_the_robot():
    def blocks(**people):
        settings = {f"people.{key}": value for key, value in people.items()}
        run = simulate(Scenario.load("corridor").changed(settings), duration=600)
        return (run.table("encounters").true_label == "blocking").sum()

    lasting = blocks(attitudes={"obstructive": 1})
    assert blocks(attitudes={"wary": 1}) < 0.3 * lasting
    assert blocks(attitudes={"obstructive": 1}, habituation=0.1) < 0.7 * lasting


def test_a_calendar_finds_its_places_on_another_map(room, tmp_path):
    room.save(tmp_path / "room.yaml")
    month = Scenario.load("month").on_map(tmp_path / "room.yaml")
    run = simulate(month.changed({"calendar.first_time": "10:00"}), duration=60)
    assert {"kitchen", "entrance"} <= set(run.scenario.places)
    assert len(times_of(run, "entered")) >= 5
