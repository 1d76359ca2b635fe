"""A full disk, a missing file or Ctrl-C gives one message, and leaves nothing half written."""

import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

import qtc
from hrsi_sim import Run

resource = pytest.importorskip("resource")
STORED = Path(__file__).with_name("stored")


@contextmanager
def files_up_to(size):
    """The system then refuses to write, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (("bag", STORED / "run-1", "--out"), "run.bag"),
        (("bag", STORED / "run-1", "--out"), "run.mcap"),
        (("bag", STORED / "run-1", "--out"), "run"),
        (("view", STORED / "run-1", "--duration", 0.5, "--save"), "run.mp4"),
        (("train", STORED / "dataset-1", "--epochs", 0, "--out"), "model.json"),
    ],
)
def test_a_full_disk_names_the_file(hrsi, tmp_path, command, name):
    assert hrsi(*command, tmp_path / "first" / name)[0] == 0  # and numba has written its cache
    with files_up_to(2000):
        code, _, errors = hrsi(*command, tmp_path / "full" / name)
    assert (code, str(tmp_path / "full" / name) in errors) == (2, True)
    assert not any((tmp_path / "full").iterdir())


def test_a_map_that_does_not_fit_on_the_disk_is_named(tmp_path):
    grid = Run.open(STORED / "run-1").grid
    with pytest.raises(OSError, match=r"map\.png"), files_up_to(10):
        grid.save(tmp_path / "map.yaml")
    assert not any(tmp_path.iterdir())


def test_a_missing_chunk_is_named_and_not_the_report(hrsi, tmp_path):
    shutil.copytree(STORED / "run-1", tmp_path / "run")
    (tmp_path / "run/truth/000000.parquet").unlink()
    code, _, errors = hrsi("report", tmp_path / "run")
    assert (code, "000000.parquet" in errors, "report.html" in errors) == (2, True, False)


def test_ctrl_c_inside_a_compiled_function_gives_no_traceback(hrsi, tmp_path, monkeypatch):
    def interrupted(*_, **__):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(qtc.EncounterClassifier, "partial_fit", interrupted)
    assert hrsi("train", STORED / "dataset-1", "--out", tmp_path / "model.json")[0] == 130
