import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=1500, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("HRSI_SHARED", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """Finds public data that may not be redistributed, and skips the test without it."""

    def find(relative):
        path = SHARED / relative
        if not path.exists():
            pytest.skip(f"needs {relative}; set HRSI_SHARED to the folder that holds it")
        return path

    return find


@pytest.fixture
def hrsi(capsys):
    """Runs the command line in this process, and gives exit code, output and errors."""
    from hrsi_sim.cli import main

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code or 0, *capsys.readouterr())

    return call
