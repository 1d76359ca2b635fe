import subprocess
import sys

import pytest
from numba import njit

from hrsi_sim.cli import first_run

UNREHEARSED = """
import gc, runpy, numba, hrsi_sim

def loaded():
    kernels = (each for each in gc.get_objects() if type(each) is type(numba.njit(lambda: 0)))
    ours = (each for each in kernels if each.__module__.startswith(("tracking.", "qtc.")))
    return {(each.__name__, signature) for each in ours for signature in each.signatures}

runpy.run_module("hrsi_sim.perception.rehearsal", run_name="__main__")
rehearsed = loaded()
assert len(hrsi_sim.simulate("corridor", duration=60).table("encounters"))
print(len(rehearsed) > 3, sorted(name for name, _ in loaded() - rehearsed))
"""


def compile_in(module):
    def kernel():
        return 1

    kernel.__module__ = module
    return njit(kernel)()


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """The file to which a slow helper adds a line."""
    path = tmp_path / "helped"
    program = "import sys, time; time.sleep(0.5); print('done', file=open(sys.argv[1], 'a'))"
    monkeypatch.setattr(first_run, "HELPER", (sys.executable, "-c", program, str(path)))
    monkeypatch.setattr(first_run, "usable_cores", lambda: 2)
    return path


def test_one_helper_starts_with_the_worlds_kernels_and_perception_waits_for_it(mark):
    with first_run.compiling_on_two_cores():
        compile_in("crowd.motion"), compile_in("hrsi_sim.bodies.walls")
        compile_in("tracking.maps")
        assert mark.read_text() == "done\n"


@pytest.mark.parametrize(("cores", "module"), [(1, "crowd.motion"), (2, "my_lab"), (2, "qtc.hmm")])
def test_no_helper_starts_without_a_second_core_or_work_to_share(mark, monkeypatch, cores, module):
    monkeypatch.setattr(first_run, "usable_cores", lambda: cores)
    with first_run.compiling_on_two_cores():
        compile_in(module), compile_in("tracking.maps")
        assert not mark.exists()


def test_the_helper_compiles_all_the_perception_that_a_run_needs():
    assert subprocess.check_output([sys.executable, "-c", UNREHEARSED], text=True) == "True []\n"
