"""--force removes only what the product wrote, and two writers of one new name do not both win."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hrsi_sim
import qtc
import tracking
from hrsi_sim.cli import main
from qtc.storage import written_whole
from tracking.recordings.writer import write_bag

STORED = Path(__file__).parent / "stored"
THEIRS = b'{"mine": "a year of work"}\n'
PLAN = "scenario: corridor\nduration: 2\nseeds: 1\n"
CHECKS = "checks:\n- {scenario: corridor, duration: 5, seeds: 1, expect: {waypoints_within: 1}}\n"
# What a user may keep in a folder, under names of ours and names close to them.
NAMES = {
    "run": "run.json model.json scans/notes.txt scans/000000.parquet scans/000900.parquet map.png "
    "scans/old/000000.parquet readings/000000.parquet cluttered.yaml checkpoint.zip truth/a.csv",
    "dataset": "dataset.json index.csv encounters/mine.csv encounters/000002.csv truths/000009.csv "
    "encounters/raw/000000.csv encounters/000900.csv",
    "bag": "metadata.yaml out.db3 out_0.db3 other.db3",
    "sweep": "finished-runs/mine.json finished-runs/a/b.json runs.csv summary.csv plot.png",
    "check": "junit.xml failed-runs/notes.txt failed-runs/1-corridor-seed-0/notes.txt "
    "failed-runs/1-corridor-seed-0/mine.mp4 failed-runs/2-x-seed-0/run.json",
    "compare": "episodes.csv summary.csv ratios.csv",
    "evaluate": "confusion.svg accuracy.svg",
}


def command(name, home, out):
    words = {
        "run": ["corridor", "--duration", "2", "--out"],
        "dataset": ["--count", "1", "--scenario", "corridor", "--out"],
        "bag": [STORED / "run-1", "--out"],
        "sweep": [home / "sweep.yaml", "--workers", "1", "--out"],
        "check": [home / "checks.yaml", "--no-clips", "--out"],
        "compare": ["stop-and-wait", "--episodes", "1", "--out"],
        "evaluate": [STORED / "dataset-1", "--plot"],
    }[name]
    with pytest.raises(SystemExit) as stop:
        main([name, *map(str, words), str(out), "--force"])
    return stop.value.code or 0


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds the results of each command, to copy."""
    home = tmp_path_factory.mktemp("home")
    (home / "sweep.yaml").write_text(PLAN)
    (home / "checks.yaml").write_text(CHECKS)
    for name in NAMES:
        assert command(name, home, home / name / "out") == (name == "check")
    return home


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(folder, names):
    for path in (folder / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(THEIRS)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=5)
@given(st.data())
def test_a_random_folder_of_a_users_is_refused_and_left_as_it_was(home, name, data):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        put(out, data.draw(st.sets(st.sampled_from(NAMES[name].split()), min_size=1)))
        before = files_in(out)
        assert command(name, home, out) == 2
        assert files_in(out) == before


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=3)
@given(st.data())
def test_a_users_files_among_our_results_outlive_force(home, name, data):
    with tempfile.TemporaryDirectory() as scratch:
        out = shutil.copytree(home / name / "out", Path(scratch, "out"))
        free = [each for each in (*NAMES[name].split(), "a/b.txt") if not (out / each).exists()]
        theirs = data.draw(st.sets(st.sampled_from(free), min_size=1))
        put(out, theirs)
        in_the_way = theirs & {"checkpoint.zip", "readings/000000.parquet", "accuracy.svg"}
        assert command(name, home, out) == (2 if in_the_way else name == "check")
        assert all((out / each).read_bytes() == THEIRS for each in theirs)


def test_force_leaves_nothing_of_a_larger_data_set_but_the_notes(tmp_path):
    larger = qtc.Dataset.load(STORED / "dataset-1")
    out = shutil.copytree(STORED / "dataset-1", tmp_path / "data")
    put(out, ["truths/notes.txt"])
    larger.subset([0]).save(out, force=True)
    assert sorted(path.name for path in out.glob("*/*")) == ["000000.csv"] * 2 + ["notes.txt"]
    put(out, ["encounters/000001.csv"])
    with pytest.raises(FileExistsError, match=r"000001\.csv is in the way"):
        larger.save(out, force=True)
    assert len(qtc.Dataset.load(out)) == 1


def test_a_generated_map_does_not_replace_a_users_picture_of_the_same_name(tmp_path):
    put(tmp_path, ["lab.png"])
    with pytest.raises(FileExistsError, match="did not write"):
        hrsi_sim.generate_map(1).save(tmp_path / "lab.yaml", force=True)
    assert files_in(tmp_path) == {tmp_path / "lab.png": THEIRS}


def test_a_report_does_not_replace_a_users_page_in_the_run(tmp_path):
    run = shutil.copytree(STORED / "run-1", tmp_path / "run")
    put(run, ["report.html"])
    with pytest.raises(FileExistsError, match="did not write"):
        hrsi_sim.report(hrsi_sim.Run.open(run), force=True)


def test_the_slower_of_two_writers_of_a_new_file_fails(tmp_path):
    path = tmp_path / "new"
    with pytest.raises(FileExistsError, match="--force"), written_whole(path, force=False) as file:
        file.write(b"slower")
        put(tmp_path, ["new"])
    assert files_in(tmp_path) == {path: THEIRS}


def test_the_slower_of_two_trackers_fails(tmp_path):
    def scans():
        yield tracking.Scan(0.0, np.full(9, 3.0), 0.0, 0.01)
        put(tmp_path, ["tracks.csv"])

    with pytest.raises(FileExistsError, match="--force"):
        tracking.write_tracks(scans(), tmp_path / "tracks.csv")
    assert files_in(tmp_path) == {tmp_path / "tracks.csv": THEIRS}


@pytest.mark.parametrize("name", ["a.bag", "a.mcap", "a"])
def test_the_slower_of_two_exports_fails(tmp_path, name):
    slower = write_bag(tmp_path / name)
    with (
        pytest.raises(FileExistsError, match="--force"),
        slower,
        write_bag(tmp_path / name) as quicker,
    ):
        quicker.scan("/scan", "laser", tracking.Scan(1.0, np.full(9, 3.0), 0.0, 0.01))
    assert len(list(tracking.read_scans(tmp_path / name))) == 1
