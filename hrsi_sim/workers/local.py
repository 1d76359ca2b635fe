"""A pool of processes that outlives the death of any one, which the standard pools do not."""

import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from hrsi_sim.workers.outcomes import WORKER_DIED, attempt

ATTEMPTS = 3
STARTING = "starting"  # a file in a worker's scratch folder, which it removes once it is up
CANNOT_START = (
    "A worker failed as it started, with the error above. Each imports the main script anew, so "
    'run a script from a file, and put its work under `if __name__ == "__main__":`.'
)


class _Worker:
    def __init__(self) -> None:
        # Fork hangs once numba's or Arrow's threads have run.
        context = multiprocessing.get_context("spawn")
        self._scratch = tempfile.mkdtemp(prefix="hrsi-worker-")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, self._scratch), daemon=True)
        Path(self._scratch, STARTING).touch()
        try:
            self._process.start()
        except BaseException:
            shutil.rmtree(self._scratch)
            raise
        far_end.close()

    def failed_to_start(self) -> bool:
        """Whether one that has hung up did so by an error of its own, before any task."""
        if not Path(self._scratch, STARTING).exists():
            return False
        self._process.join()
        return self._process.exitcode == 1

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def run(tasks: Sequence[Callable[[], Any]], processes: int) -> Iterator[tuple[int, Any]]:
    waiting = deque(range(len(tasks)))
    deaths: Counter[int] = Counter()
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                worker, index = idle.pop() if idle else _Worker(), waiting.popleft()
                busy[worker.pipe] = worker, index
                with suppress(ConnectionError):  # its death shows when we read
                    worker.pipe.send(tasks[index])
            worker, index = busy.pop(wait(list(busy))[0])
            idle.append(worker)
            try:
                outcome = worker.pipe.recv()
            except (EOFError, OSError):
                if worker.failed_to_start():
                    raise ChildProcessError(CANNOT_START) from None
                idle.pop().stop()
                deaths[index] += 1
                if deaths[index] < ATTEMPTS:
                    waiting.appendleft(index)
                    continue
                outcome = WORKER_DIED
            yield index, outcome
    finally:
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.stop()


def _serve(pipe: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: _end(scratch))
    Path(scratch, STARTING).unlink()
    tempfile.tempdir = scratch
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(attempt(partial(_load_and_run, pipe.recv_bytes())))
    _end_with_parent(scratch)


def _load_and_run(task: bytes) -> Any:
    try:
        loaded = pickle.loads(task)  # our parent wrote it
    except (AttributeError, ImportError) as error:
        raise ValueError(
            f"A worker cannot load your code ({error}). Define it at the top level of a module."
        ) from None
    return loaded()


def _end_with_parent(scratch: str) -> None:
    """A parent that is killed outright cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _end(scratch)


def _end(scratch: str) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
