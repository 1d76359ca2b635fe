import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from hrsi_sim import Scenario, make_dataset
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.workers import Workers
from hrsi_sim.workers.outcomes import Failure
from hrsi_sim.workers.parcels import Parcel


def die_once(mark):
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return "second try"


def test_errors_and_deaths_take_no_other_task_with_them(tmp_path):
    tasks = [
        partial(os._exit, 1),
        partial(int, "x"),
        partial(divmod, 1, 0),
        partial(die_once, tmp_path / "mark"),
        partial(int, "7"),
    ]
    outcomes = dict(Workers(2).run(tasks))
    assert "died" in outcomes[0].message
    assert outcomes[1] == Failure("invalid literal for int() with base 10: 'x'")
    assert "ZeroDivisionError" in outcomes[2].traceback
    assert (outcomes[3], outcomes[4]) == ("second try", 7)


def test_a_script_without_a_main_guard_is_told_so_after_one_try(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from hrsi_sim.workers import Workers\nprint('begun')\nlist(Workers(1).run([int, int]))"
    )
    settings = {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, script], env=os.environ | settings, capture_output=True, text=True
    )
    assert done.stdout.count("begun") == 2
    assert done.stderr.splitlines()[-1].startswith("ChildProcessError")
    assert '__name__ == "__main__"' in done.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("hrsi-worker-*"))


def test_stopping_early_leaves_no_process_behind():
    outcomes = Workers(2).run([partial(time.sleep, 600), partial(int, "1")])
    assert next(outcomes) == (1, 1)
    outcomes.close()
    assert not multiprocessing.active_children()


def test_a_parcel_needs_no_shared_disk_and_names_the_original_map(room, tmp_path):
    room.save(tmp_path / "room.yaml")
    scenario = Scenario.load("office").on_map(tmp_path / "room.yaml")
    fits, too_wide = Parcel.pack([scenario, scenario.changed({"robot.body.radius": 2})])
    for file in tmp_path.iterdir():
        file.unlink()
    with fits.opened() as opened:
        assert (Pipeline(opened, 0, predict=False).world.site.grid.free == room.free).all()
    with pytest.raises(ValueError, match=r"room\.yaml"), too_wide.opened() as opened:
        raise ValueError(f"{opened.map}: too narrow")


def contents(dataset):
    encounters = [each and each.to_csv() for each in (*dataset.encounters, *dataset.truths)]
    return list(dataset.labels), dict(dataset.details), encounters


@pytest.fixture(scope="module")
def scenarios(room, tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "room.yaml"
    room.save(path)
    return [Scenario.load("hall"), Scenario.load("office").on_map(path), Scenario.load("corridor")]


def test_processes_stage_the_same_data_set(scenarios):
    alone = make_dataset(7, scenarios, seed=4)
    assert set(alone.details["map"]) == {"hall", "room", "corridor"}
    assert contents(make_dataset(7, scenarios, seed=4, workers=2)) == contents(alone)


def test_a_cluster_stages_the_same_data_set(scenarios, cluster):
    spread = make_dataset(7, scenarios, seed=4, scheduler=cluster.address)
    assert contents(spread) == contents(make_dataset(7, scenarios, seed=4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--workers", "0"], "workers is 0"),
        (["--scheduler", "tcp://127.0.0.1"], "tcp://HOST:PORT"),
        (["--scheduler", "tcp://127.0.0.1:99999"], "tcp://HOST:PORT"),
        (["--scheduler", ""], "tcp://HOST:PORT"),
    ],
)
def test_bad_options_are_refused(hrsi, tmp_path, options, message):
    code, _, errors = hrsi("dataset", "--count", 1, "--out", tmp_path / "set", *options)
    assert (code, message in errors) == (2, True)
