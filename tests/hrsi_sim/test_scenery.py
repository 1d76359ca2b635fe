from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import hrsi_sim
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints

COFFEE_BREAK = Path(__file__).parents[2] / "examples" / "coffee_break.yaml"
MIDNIGHT = 60.0  # s into the run


@pytest.fixture(scope="module")
def scenario():
    moving = {f"scenes.{name}.moves.dynamic": 1 for name in ("seats", "chat")}
    return hrsi_sim.Scenario.load(COFFEE_BREAK).changed({"calendar.first_time": "23:59", **moving})


@pytest.fixture(scope="module")
def run(scenario, tmp_path_factory):
    return hrsi_sim.simulate(scenario, 1, 120.0, tmp_path_factory.mktemp("coffee") / "run")


@pytest.fixture(scope="module")
def days(run):
    """Each day's start, and its objects by name."""
    events = run.table("events").query("kind == 'scene'").set_index("subject")
    return list(events.groupby("time"))


def test_chairs_and_groups_move_at_midnight_and_tables_stay(days):
    (_, first), (changed, second) = days
    assert MIDNIGHT <= changed < MIDNIGHT + 20
    moves = pd.Series(np.hypot(second.x - first.x, second.y - first.y))
    assert moves[["seats: table", "seats: cabinet"]].max() < 0.1
    assert moves[["seats: chair 1", "chat: group"]].min() > 0.2


def test_pedestrians_keep_out_of_the_furniture_and_the_tracker_finds_the_group(run, days):
    for start, things in days:
        hours = f"{start} < time < {start + 40}"
        truth, tracks = (run.table(name).query(hours) for name in ("truth", "tracks"))
        seats = things[things.value.isin(["chair", "table", "cabinet"])]
        assert cdist(truth[["x", "y"]], seats[["x", "y"]]).min() > 0.3
        standing = things[things.value.str.startswith("person")]
        assert (len(standing), truth.id.nunique()) == (3, 7)
        for person in standing.itertuples():
            own = truth[truth.id == int(person.value.split()[1])]
            assert np.hypot(own.x - person.x, own.y - person.y).max() < 0.5
        assert cdist(standing[["x", "y"]], tracks[["x", "y"]]).min() < 0.2


def test_the_laser_meets_each_days_furniture_and_a_checkpoint_carries_on(scenario, tmp_path):
    def hits(pipeline, steps):
        return np.vstack([pipeline.step()[0].scan.points() for _ in range(steps)])

    empty = scenario.changed({"people.count": 0, "calendar.first_time": "23:59:58"})
    pipeline, resumed = Pipeline(empty, 1, predict=False), Pipeline(empty, 1, predict=False)
    yesterday = pipeline.world.premises.legs[:, :2]
    hits(pipeline, 30)
    today = pipeline.world.premises.legs[:, :2]
    Checkpoints(pipeline).save(tmp_path / "checkpoint", 0)
    Checkpoints(resumed).load(tmp_path / "checkpoint")
    points = hits(pipeline, 200)
    assert np.array_equal(points, hits(resumed, 200))
    assert (cdist(today, points).min(axis=1) < 0.05).all()
    assert (cdist(yesterday, points).min(axis=1) > 0.1).any()


def test_a_scene_across_the_robots_route_is_refused(scenario):
    with pytest.raises(ValueError, match=r'scene "chat".*"group" center.*robot\'s routes'):
        Pipeline(scenario.changed({"scenes.chat.area": (1, 2.5, 7, 5.5)}), 0, predict=False)
    with pytest.raises(ValueError, match='"seats" and "chat" overlap'):
        scenario.changed({"scenes.chat.area": (1, 2, 8, 8)})
