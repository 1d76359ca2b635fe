import json

import numpy as np
import pandas as pd
import pytest

import hrsi_sim
from tracking import read_scans
from tracking.recordings.bags import Bag


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scenario = hrsi_sim.Scenario.load("corridor")
    return hrsi_sim.simulate(
        scenario, seed=1, duration=90.0, out=tmp_path_factory.mktemp("a") / "run"
    )


@pytest.fixture(scope="module")
def exported(run):
    hrsi_sim.export_bag(run, run.path.with_name("run.bag"))
    return run.path.with_name("run.bag")


def test_a_bag_holds_the_scans_the_map_and_the_truth(run, exported):
    scans = list(read_scans(exported, frame="map"))
    assert len(scans) == 900
    assert scans[300].points() == pytest.approx(run.scan_at(30.1).points(), abs=1e-4)
    with Bag(exported) as bag:
        assert set(bag.topics) == {"/scan", "/tf", "/tf_static", "/odom", "/map", "/ground_truth"}
        ((_, _, grid),) = bag.messages({"/map"})
        _, time, people = next(bag.messages({"/ground_truth"}))
    assert (grid.data.reshape(grid.info.height, -1) == run.grid.occupancy).all()
    found = {link.child_frame_id: link.transform.translation.x for link in people.transforms}
    assert found == {
        f"person_{row.id}": row.x for row in run.table("truth", time, time).itertuples()
    }


def test_tracking_a_bag_with_its_map_repeats_the_run(hrsi, run, tmp_path):
    bag, out = tmp_path / "run.mcap", tmp_path / "tracks.csv"
    assert hrsi("bag", run.path, "--out", bag)[0] == 0
    assert (
        hrsi("track", bag, "--out", out, "--map", run.path / "map.yaml", "--margin", 0.075)[0] == 0
    )
    pairs = run.table("tracks").round({"time": 3}).merge(pd.read_csv(out), on="time")
    pairs["apart"] = np.hypot(pairs.x_x - pairs.x_y, pairs.y_x - pairs.y_y)
    assert (pairs.groupby(["time", "id_x"]).apart.min() < 0.05).mean() > 0.95


def test_classifying_a_bag_finds_the_runs_close_encounters(hrsi, run, exported):
    code, output, _ = hrsi("classify", exported, "--json")
    found = json.loads(output)
    close = run.table("encounters").query("least_distance < 1.5")
    assert code == 0
    assert len(close) >= 3
    repeated = [
        any(
            each["label"] == row.label and abs(each["least_distance"] - row.least_distance) < 0.1
            for each in found
        )
        for row in close.itertuples()
    ]
    assert np.mean(repeated) > 0.7
