import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from hrsi_sim import Run, Scenario, report, simulate
from hrsi_sim.bodies.gait import RADIUS, STATURE
from hrsi_sim.datasets.sampling import odds_for
from hrsi_sim.runs import simulation
from hrsi_sim.world.world import World
from tests.hrsi_sim.test_resume import assert_same_tables
from tests.test_stored import STORED

GREETING = "examples.own_intention:Greeting"
KINDS = {
    "couple": {"count": 4, "group_size": 2, "speed": [0.9, 1.1], "attitudes": {"wary": 1}},
    "child": {"count": 3, "height": 1.2, "speed": 1.5, "intentions": {GREETING: 1}},
    "family": {"group_size": [3, 4], "radius": 0.22, "leg_radius": 0.09},
}
HALL = Scenario.load("hall").changed({"people.count": 2, "people.kinds": KINDS})
VISITED = HALL.changed(
    {
        "duration": 360,
        "record.chunk": 120,
        "calendar.first_time": "09:00",
        "calendar.visitors": [{"kind": "family", "per_hour": 150, "stay": [60, 90]}],
    }
)


@pytest.fixture(scope="module")
def visited():
    return simulate(VISITED, seed=1)


def spreads(run):
    """How far apart the furthest two of each group are, at each time."""
    people = run.table("people").query("group >= 0")
    rows = run.table("truth").merge(people[["id", "group"]], on="id")
    rows = rows[rows["time"] % 1 == 0]
    return rows.groupby(["group", "time"])[["x", "y"]].apply(lambda xy: pdist(xy).max())


def test_a_run_says_who_was_who(visited):
    people = visited.table("people")
    assert people["id"].tolist() == sorted(visited.table("truth")["id"].unique())
    there = people[people["kind"] != "family"]
    assert there["kind"].tolist() == ["person"] * 2 + ["couple"] * 4 + ["child"] * 3
    assert there["group"].tolist() == [-1, -1, 2, 2, 4, 4, -1, -1, -1]
    couples, children = (people[people["kind"] == kind] for kind in ("couple", "child"))
    assert couples["speed"].between(0.9, 1.1).all() and set(couples["attitude"]) == {"wary"}
    assert children["speed"].tolist() == [1.5] * 3
    assert children["radius"].to_numpy() == pytest.approx(0.2 * 1.2 / 1.72)
    assert len(visited.table("people", 300, 301)) == (people["time"] <= 301).sum()


def test_visitors_who_come_together_stay_and_leave_together(visited):
    families = visited.table("people").query("kind == 'family'")
    assert families["group"].nunique() >= 3
    assert set(families.groupby("group").size()) <= {3, 4}
    spans = visited.table("truth").groupby("id")["time"].agg(["min", "max"])
    spans = spans.loc[families["id"]].groupby(families["group"].to_numpy())
    assert (spans.nunique() == 1).all(axis=None)
    assert spans.first()["max"].min() < VISITED.duration
    assert (spreads(visited) <= 2.5).mean() > 0.9


def test_an_own_intention_is_taken_up_only_by_the_kind_that_has_it(visited):
    kinds = visited.table("people").set_index("id")["kind"]
    greetings = visited.table("encounters").query("true_label == 'greeting'")
    assert set(kinds[greetings["person"]]) == {"child"}
    assert HALL.own_code == [GREETING]
    assert GREETING in odds_for(HALL)
    assert HALL.changed(HALL.people.without_intentions()).people.wanted_intentions == []


def test_a_resumed_run_with_groups_equals_an_unbroken_one(visited, tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "CHECKPOINT_INTERVAL", 0)
    for moment in (130, 250):

        def press_ctrl_c(done, moment=moment):
            if done * VISITED.duration > moment:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            simulate(VISITED, 1, out=tmp_path, resume=True, progress=press_ctrl_c)
    assert_same_tables(simulate(VISITED, 1, out=tmp_path, resume=True), visited)


def test_the_laser_meets_the_legs_of_each_kind():
    world = World(HALL.changed({"people.kinds.family.count": 3}), seed=0)
    world.step()
    children, family = world.people.gait.bodies[6:9], world.people.gait.bodies[9:]
    assert children[:, STATURE] == pytest.approx(1.2 / 1.72)
    assert children[:, RADIUS].max() < world.people.gait.bodies[:6, RADIUS].mean()
    assert family[:, RADIUS] == pytest.approx(0.09)
    assert world.crowd.radii[9:] == pytest.approx(0.22)


def test_a_routine_keeps_its_couples_from_day_to_day():
    routine = {
        "kind": "couple",
        "count": 4,
        "days": "daily",
        "attendance": 1,
        "jitter": 0,
        "desks": ["left", "right"],
        "timetable": {"09:00": "desk", "09:01": "leave"},
    }
    scenario = Scenario(
        floor={"rooms": [[0, 0, 12, 6]]},
        places={"door": (6, 1), "left": (2, 4), "right": (10, 4)},
        people={"count": 0, "kinds": {"couple": {"group_size": 2}}},
        robot={"shifts": [{"days": "sunday", "start": "03:00", "end": "03:01"}]},
        calendar={"first_time": "08:59", "entrance": "door", "routines": {"pair": routine}},
        record={"truth": 100, "robot": None, "tracks": None, "scans": None, "chunk": "1d"},
    )
    run = simulate(scenario, duration=25 * 3600)
    people = run.table("people")
    pairs = people.groupby("group")["name"].agg(tuple).tolist()
    assert pairs == [("pair 1", "pair 2"), ("pair 3", "pair 4")] * 2
    at_desks = run.table("truth", 100, 100)[["x", "y"]].to_numpy().reshape(2, 2, 2)
    assert np.abs(at_desks.mean(axis=1) - [(2, 4), (10, 4)]).max() < 1.2


def test_the_guests_of_an_anomaly_come_as_a_group():
    guests = {"at": 1, "lasts": 60, "visitors": 3}
    scenario = Scenario.load("hall").changed({"people.count": 0, "calendar.anomalies": [guests]})
    assert (spreads(simulate(scenario, duration=50)) <= 2.5).mean() > 0.9


def test_a_released_run_lists_everyone_as_plain_and_alone(tmp_path):
    run = Run.open(shutil.copytree(STORED / "run-1", tmp_path / "run"))
    people = run.table("people")
    assert set(people["id"]) == set(run.table("truth")["id"]) and people["id"].is_unique
    assert set(zip(people["kind"], people["group"], strict=True)) == {("person", -1)}
    fresh = simulate("corridor", duration=1).table("people")
    pd.testing.assert_series_equal(people.dtypes, fresh.dtypes)


def test_fewer_people_keep_the_shares_of_their_kinds():
    crowded = HALL.changed({"people.count": 10, "people.kinds.couple.count": 7})
    people = crowded.changed(crowded.people.thinned_to(10)).people
    assert [people.count, *(kind.count for kind in people.kinds.values())] == [5, 3, 2, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"people.kinds.couple.group_size": 13}, r"couple.group_size.*1 to 12 people"),
        ({"people.kinds.couple.group_size": [3, 2]}, "couple.group_size"),
        ({"people.kinds.child.height": 120}, r"child.height.*0.8 to 2.2 m"),
        ({"people.kinds.child.speed": 9}, r"child.speed.*0.05 to 3 m/s"),
        ({"people.kinds.child.sped": 1}, "speed"),
        ({"people.kinds.child.intentions": {"folowing": 1}}, "following"),
        ({"people.kinds.child.count": 100_000}, "add up to 100,006"),
        ({"people.kinds.person": {}}, "Rename that kind"),
        ({"calendar.visitors": [{"kind": "tourist", "per_hour": 1}]}, 'kind "tourist"'),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        HALL.changed(changes)


def test_the_report_counts_encounters_by_kind_with_an_own_intention(visited, tmp_path):
    found = report(visited, tmp_path / "page.html")
    met = visited.table("encounters").merge(
        visited.table("people"), left_on="person", right_on="id"
    )
    totals = {kind: sum(labels.values()) for kind, labels in found["by_kind"].items()}
    assert totals == met["kind"].value_counts().to_dict()
    assert found["by_kind"]["child"]["greeting"] == (met["true_label"] == "greeting").sum() > 0
    assert found["curiosity"] == []
    assert "<td>child</td>" in (tmp_path / "page.html").read_text("utf-8")


def test_the_report_shows_curiosity_wearing_off(tmp_path):
    name = "_<b>$fan^$"
    fan = {"count": 8, "habituation": 2, "intentions": {"watching": 3, "following": 3, "ignore": 2}}
    changes = {"people.count": 0, "people.kinds": {name: fan, "absent": {}}, "record.scans": None}
    run = simulate(Scenario.load("hall").changed(changes), duration=1200)
    periods = [each["by_kind"][name] for each in report(run, tmp_path / "page.html")["curiosity"]]
    first, second = ((p["watching"] + p["following"]) / p["encounters"] for p in periods)
    assert first > 1.5 * second
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<h2>Curiosity</h2>" in page and "<b>" not in page


def test_the_care_home_and_the_museum_visit_have_couples():
    for name in ("care-home", Path(__file__).parents[2] / "examples/museum_visit.yaml"):
        people = simulate(Scenario.load(name), duration=20).table("people")
        sizes = people[people["kind"].str.endswith("couple")].groupby("group").size()
        assert len(sizes) >= 3 and set(sizes) == {2}
