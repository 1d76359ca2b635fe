"""A real Dask scheduler and workers, as processes on 127.0.0.1."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Dask's defaults listen on every interface, and probe an outside address to find their own.
LOOPBACK = [
    *("--host", "127.0.0.1", "--protocol", "tcp"),
    *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self):
        file = self.folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self):
        """It has a temporary folder to itself."""
        self.scratch = self.folder / f"worker-{len(self.processes)}"
        self.scratch.mkdir()
        arguments = ("worker", self.address, "--nthreads", "1", "--no-nanny")
        self.worker = self._dask(*arguments, scratch=self.scratch)

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _dask(self, *arguments, scratch=None):
        paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": str(scratch or self.folder)}
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment))
        return self.processes[-1]


@contextmanager
def one_worker_cluster(folder):
    cluster = Cluster(folder)
    try:
        cluster.start()
        cluster.add_worker()
        yield cluster
    finally:
        cluster.stop()
