import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hrsi_sim
from hrsi_sim.metrics.catalogue import NAVIGATION
from hrsi_sim.reports.anomalies import Alarm, score_alarms
from hrsi_sim.reports.metrics import score_run

DAY, HOUR = 86_400, 3600
NAME = "<script>$x^$</script>"


def from_text(text, folder):
    (folder / "scenario.yaml").write_text(text)
    return hrsi_sim.simulate(hrsi_sim.Scenario.load(folder / "scenario.yaml"), out=folder / "run")


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Eighteen days of two short rounds. The door is shut at night, and nobody comes as a rule."""
    text = f"""
name: "{NAME}"
floor: {{rooms: [[0, 0, 10, 2]]}}
places: {{west: [0.5, 1.6], east: [6, 1.6]}}
people: {{count: 0, stay: 2}}
robot:
  waypoints: [[1.5, 0.8], [9, 0.8]]
  driving: {{pace: 1, patience: 4, swerve_chance: 0, courtesy_chance: 0}}
  shifts: [{{start: "10:00", end: "10:00:20"}}, {{start: "22:00", end: "22:00:20"}}]
calendar:
  fixtures:
    door: {{shape: [7, 0, 7.2, 2], present: [{{start: "20:00", end: "06:00"}}]}}
    cupboard: {{shape: [3, 1.7, 4, 2]}}
  anomalies:
    - {{at: 14d 9h, lasts: 2h, fixture: door}}
    - {{at: 15d 21h, lasts: 2h, fixture: door}}
    - {{at: 16d 9h 59min 50s, lasts: 40s, visitors: 3}}
    - {{at: 17d 14h, lasts: 1h, fixture: door}}  # while the robot is on its dock
duration: 18d
record: {{truth: 10min, robot: 15s, tracks: 1s, scans: 1s, chunk: 1d}}
"""
    return from_text(text, tmp_path_factory.mktemp("weeks"))


@pytest.fixture(scope="module")
def findings(weeks):
    return hrsi_sim.report(weeks)


@pytest.fixture(scope="module")
def office(office_run, tmp_path_factory):
    return hrsi_sim.report(office_run, tmp_path_factory.mktemp("report") / "office.html")


def test_totals_agree_with_the_whole_tables(office, office_run):
    robot, encounters = office_run.table("robot"), office_run.table("encounters")
    path = np.hypot(*np.diff(robot[["x", "y"]], axis=0).T).sum()
    assert office["metrics"]["distance"] == pytest.approx(path, rel=1e-3)
    assert office["metrics"]["accuracy"] == (encounters["label"] == encounters["true_label"]).mean()
    assert sum(period["encounters"] for period in office["by_period"]) == len(encounters)
    assert sum(count for *_, count in office["encounter_places"]) == len(encounters)
    by_hour = {label: sum(hours) for label, hours in office["by_hour"].items()}
    assert by_hour == encounters["label"].value_counts().to_dict()


def test_the_page_has_the_metrics_of_navigation(office, office_run):
    measured, navigation = hrsi_sim.measure(office_run), office["navigation"]
    assert navigation == pytest.approx({name: measured[name] for name in NAVIGATION}, nan_ok=True)
    assert navigation["path_length"] == pytest.approx(office["metrics"]["distance"], rel=0.01)
    page = Path(office["report"]).read_text("utf-8")
    assert f"<td>Mean speed, m/s</td><td>{navigation['mean_speed']:.3f}</td>" in page
    assert measured.empty["aggregated_time"] in html.unescape(page)


@pytest.mark.parametrize(("shift", "recall", "precision"), [(0.2, 1, 1), (None, 0, np.nan)])
def test_tracking_scores_follow_the_tracks(office_run, tmp_path, shift, recall, precision):
    folder = shutil.copytree(office_run.path, tmp_path / "run")
    for path in (folder / "tracks").iterdir():
        truth, tracks = pd.read_parquet(folder / "truth" / path.name), pd.read_parquet(path)
        made = truth.assign(x=truth["x"] + shift) if shift else truth[:0]
        made.reindex(columns=tracks.columns, fill_value=0).to_parquet(path)
    metrics = score_run(hrsi_sim.Run.open(folder))
    scores = metrics["tracking_recall"], metrics["tracking_precision"], metrics["mota"]
    assert scores == pytest.approx((recall, precision, recall), abs=0.02, nan_ok=True)
    assert metrics["motp"] == pytest.approx(shift or np.nan, abs=0.01, nan_ok=True)


def test_people_behind_walls_are_not_held_against_the_tracker(office):
    assert 0.3 < office["metrics"]["people_in_sight"] < 4  # of twelve
    assert office["metrics"]["mota"] > 0.8


def test_time_awake_and_blocked_add_up_over_the_weeks(findings, weeks):
    events = weeks.table("events")

    def between(first, last):
        times = [events.loc[events["kind"] == kind, "time"].sum() for kind in (first, last)]
        return times[1] - times[0]

    assert findings["metrics"]["hours_awake"] * HOUR == pytest.approx(between("undocked", "docked"))
    assert findings["metrics"]["blocked_seconds"] == pytest.approx(between("blocked", "unblocked"))
    assert (len(findings["by_period"]), len(findings["by_week"])) == (18, 3)


def test_the_robot_finds_the_door_in_its_scans_but_not_the_cupboard_that_stays(findings):
    assert findings["anomalies"]["things"] == [pytest.approx((7, 1), abs=0.3)]


def test_it_flags_the_anomalies_that_it_could_see(findings):
    anomalies = findings["anomalies"]
    assert [each["found"] for each in anomalies["injected"]] == [True, True, True, False]
    assert [each["finding"] for each in anomalies["alarms"]] == [
        "something there",
        "something gone",
        "more people",
    ]
    assert (anomalies["precision"], anomalies["recall"]) == (1, 0.75)
    assert anomalies["without_rhythm"]["recall"] < 0.5


def test_an_alarm_must_have_the_right_time_place_and_kind(weeks):
    start, end = 14 * DAY + 10 * HOUR, 14 * DAY + 10.2 * HOUR
    alarms = [
        Alarm(start, end, "something there", (7, 1)),
        Alarm(start, end, "something there", (2, 1)),
        Alarm(start + 2 * HOUR, end + 2 * HOUR, "something there", (7, 1)),
        Alarm(start, end, "more people"),
    ]
    scores = score_alarms(weeks, alarms)
    assert (scores["precision"], scores["recall"]) == (0.25, 0.25)


def test_it_expects_to_be_blocked_at_the_door_at_night(findings):
    likeliest = findings["blockage_forecast"][0]
    assert abs(likeliest["x"] - 7) < 1.5
    assert likeliest["start"] % DAY == 22 * HOUR
    assert likeliest["probability"] > 0.7


def test_the_page_is_self_contained_and_a_name_stays_text(findings, weeks):
    page = (weeks.path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;$x^$" in page
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert set(sources) == {"data:"}


def test_a_run_that_recorded_nothing_still_has_a_report(hrsi, tmp_path):
    text = "extends: corridor\nduration: 1\npeople: {count: 0}\n"
    run = from_text(text + "record: {truth: ~, robot: ~, tracks: ~, scans: ~}", tmp_path)
    code, output, _ = hrsi("report", run.path, "--json")
    metrics = json.loads(output)["metrics"]
    assert (code, metrics["encounters"], metrics["distance"], metrics["mota"]) == (0, 0, None, None)
    assert "--force" in hrsi("report", run.path)[2]
    assert hrsi("report", run.path, "--out", run.path / "run.json", "--force")[0] == 2
