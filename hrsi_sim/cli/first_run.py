"""On a first run, another core compiles perception's kernels while this one does the world's."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from hrsi_sim.cores import usable_cores

HELPER = sys.executable, "-P", "-m", "hrsi_sim.perception.rehearsal"
WORLD, PERCEPTION = ("crowd.", "hrsi_sim."), ("tracking.", "qtc.")


class _Helper(event.Listener):
    """numba reports only the kernels that its cache lacks, so a later run starts no process."""

    process: subprocess.Popen | None = None

    def on_start(self, compiling: Any) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(WORLD) and not self.process and usable_cores() > 1:
            quiet = subprocess.DEVNULL  # whatever it fails to compile is compiled here
            self.process = subprocess.Popen(HELPER, stdin=quiet, stdout=quiet, stderr=quiet)
        elif module.startswith(PERCEPTION) and self.process:
            self.process.wait()

    def on_end(self, compiling: Any) -> None: ...


@contextmanager
def compiling_on_two_cores() -> Iterator[None]:
    helper = _Helper()
    try:
        with event.install_listener("numba:compile", helper):
            yield
    finally:
        if helper.process:
            helper.process.kill()
            helper.process.wait()
