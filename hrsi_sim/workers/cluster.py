"""Tasks on Dask distributed. Tasks and results travel over the network; no disk is shared."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from hrsi_sim.workers.outcomes import WORKER_DIED, attempt

ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):(?P<port>\d{1,5})")
CONNECT_TIMEOUT = 10.0  # s


def check_address(address: str) -> None:
    found = ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"]) < 2**16:
        raise ValueError(f'The scheduler is "{address}". Give its address as tcp://HOST:PORT.')


def run(tasks: Sequence[Callable[[], Any]], address: str) -> Iterator[tuple[int, Any]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ValueError('A scheduler needs Dask: pip install "hrsi-sim[cluster]".') from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except OSError:
        raise ConnectionError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "or check the address."
        ) from None
    with client:
        if not client.nthreads():
            warnings.warn(f"{address} has no workers yet. Waiting for one.", stacklevel=2)
        # Inside a partial, Dask does not search a task's arguments for keys.
        futures = {
            client.submit(partial(attempt, task), pure=False): index
            for index, task in enumerate(tasks)
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = WORKER_DIED
            except (CancelledError, OSError):
                raise ConnectionError(
                    f"The scheduler at {address} was lost. Restart it, and repeat the command."
                ) from None
            except (ImportError, RuntimeError) as error:
                raise ValueError(
                    f"The cluster at {address} cannot load the work ({error}). Install the same "
                    "release of hrsi-sim for the scheduler and every worker."
                ) from None
            future.release()
            yield futures.pop(future), outcome
