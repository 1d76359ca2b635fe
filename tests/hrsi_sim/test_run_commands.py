import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from hrsi_sim import Run


def test_the_demo_shows_encounters_saves_a_picture_and_names_the_replay(hrsi, tmp_path):
    code, output, _ = hrsi("demo", "--out", tmp_path / "demo")
    assert code == 0
    for expected in ("passing_", "blocking", "accuracy", f"view {tmp_path / 'demo'}"):
        assert expected in output
    assert Image.open(tmp_path / "demo" / "replay.png").width >= 1000


def test_run_takes_its_settings_from_the_flags(hrsi, tmp_path, room):
    room.save(tmp_path / "room.yaml")
    flags = ["--map", tmp_path / "room.yaml", "--people", 3, "--duration", "1min", "--seed", 9]
    code, output, _ = hrsi("run", "office", *flags, "--out", tmp_path / "run", "--json")
    run, report = Run.open(tmp_path / "run"), json.loads(output)
    assert (code, run.seed, report["simulated_seconds"]) == (0, 9, 60)
    assert report["encounters"] == len(run.table("encounters")) > 0
    assert run.table("truth").id.nunique() == 3
    assert run.grid.free.shape == room.free.shape


def test_a_run_is_replaced_only_by_force_and_other_files_never(hrsi, tmp_path):
    command = ["run", "corridor", "--out", tmp_path / "run", "--duration"]
    hrsi(*command, 2)
    (tmp_path / "run" / "notes.txt").write_text("mine")
    code, _, errors = hrsi(*command, 1)
    assert (code, Run.open(tmp_path / "run").simulated_seconds) == (2, 2)
    assert "--force" in errors
    assert hrsi(*command, 1, "--force")[0] == 0
    assert Run.open(tmp_path / "run").simulated_seconds == 1
    assert (tmp_path / "run" / "notes.txt").read_text() == "mine"
    assert hrsi("run", "corridor", "--out", tmp_path, "--force")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "ofice"], "built-in scenarios: care-home, corridor"),
        (["run", "junk.yaml"], "junk.yaml"),
        (["run", "office", "--map", "absent.yaml"], "absent.yaml"),
        (["run", "office", "--map", "junk.yaml"], "junk.yaml"),
        (["run", "office", "--model", "junk.yaml"], "junk.yaml"),
        (["run", "office", "--people", "-1"], "people.count is -1"),
        (["run", "office", "--people", "90000"], "There is room for"),
        (["run", "office", "--duration", "long"], "duration is 'long'"),
        (["run", "office", "--seed", "-1"], "seed is -1"),
        (["dataset", "--count", "0"], "count is 0"),
        (["dataset", "--count", "5", "--map", "junk.yaml"], "junk.yaml"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(
    hrsi, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junk.yaml").write_bytes(b"\x89PNG\x00: [")
    code, output, errors = hrsi(*arguments, "--out", "result")
    assert (code, output) == (2, "")
    assert message in errors
    assert len(errors.strip().splitlines()) == 1
    assert not (tmp_path / "result").exists()


def test_a_data_set_can_be_trained_on_and_evaluated(hrsi, tmp_path):
    data, model = tmp_path / "data", tmp_path / "model.json"
    assert json.loads(hrsi("dataset", "--count", 40, "--out", data, "--json")[1])["count"] == 40
    assert "blocking" in json.loads(hrsi("train", data, "--out", model, "--json")[1])["classes"]
    assert json.loads(hrsi("evaluate", data, "--model", model, "--json")[1])["accuracy"] > 0.7


def test_the_version_is_the_projects(hrsi):
    root = Path(__file__).parents[2]
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert f"\nversion: {project['version']}\n" in (root / "CITATION.cff").read_text()
    assert hrsi("--version")[:2] == (0, f"hrsi-sim {project['version']}\n")


def test_help_loads_neither_numba_nor_qt():
    command = [sys.executable, "-X", "importtime", "-m", "hrsi_sim", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "demo" in result.stdout
    assert "numba" not in result.stderr
    assert "PySide6" not in result.stderr


@pytest.mark.parametrize(
    "command", [("compare", "--episodes", 1), ("generate", "map"), ("generate", "scene")]
)
def test_a_file_in_place_of_a_folder_is_named_and_kept(hrsi, tmp_path, command):
    (notes := tmp_path / "notes").write_text("mine")
    out = notes if command[0] == "compare" else notes / "new.yaml"
    code, _, errors = hrsi(*command, "--out", out, "--force")
    assert (code, "a folder is needed" in errors, notes.read_text()) == (2, True, "mine")


def test_drive_refuses_a_theme_before_it_prepares(hrsi):
    code, _, errors = hrsi("drive", "office", "--theme", "sepia")
    assert (code, errors.strip()) == (2, 'Error: There is no theme "sepia". Use light or dark.')


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "a.yaml").write_text("{extends: corridor, name: 廊下}", "utf-8")
    command = [sys.executable, "-m", "hrsi_sim", "scenario", tmp_path / "a.yaml"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"name: \u5eca\u4e0b" in printed
