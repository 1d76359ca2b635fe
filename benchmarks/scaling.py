"""What a robot-month costs a worker, the scheduler and the machine that collects the results.

python -m benchmarks.scaling RUN [--json]

RUN is a finished run of the built-in month. The scheduler and its worker run on 127.0.0.1.
"""

import pickle
import tempfile
import time
from pathlib import Path

import typer
from distributed import Client

from benchmarks.memory import peak_megabytes
from hrsi_sim import Run, measure, sweep
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import print_json, print_table
from hrsi_sim.sweeps.plan import read_sweep
from tests.hrsi_sim.cluster import one_worker_cluster

TASKS = 50


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def run_costs(run: Run) -> dict[str, float]:
    start = time.process_time()
    measure(run)
    return {
        "measuring a run, CPU s": time.process_time() - start,
        "measuring a run, peak MB": peak_megabytes(),
        "a stored run, MB": size(run.path) / 1e6,
        "of which scans, MB": size(run.path / "scans") / 1e6,
        "files in a stored run": sum(path.is_file() for path in run.path.rglob("*")),
    }


def task_costs(scheduler: str) -> dict[str, float]:
    """A task and its result are as large for a second as for a month, so seconds are sent."""
    with tempfile.TemporaryDirectory() as folder, Client(scheduler) as client:
        file, out = Path(folder, "sweep.yaml"), Path(folder, "out")
        file.write_text("{scenario: month, duration: 1, seeds: 1}")
        sweep(file, Path(folder, "warm-up"), scheduler=scheduler)  # imports and compiles
        file.write_text(f"{{scenario: month, duration: 1, seeds: {TASKS}}}")
        here, there = time.process_time(), client.run_on_scheduler(time.process_time)
        sweep(file, out, scheduler=scheduler)
        here = time.process_time() - here
        there = client.run_on_scheduler(time.process_time) - there
        return {
            "a task, kB": len(pickle.dumps(read_sweep(file)[1][0])) / 1e3,
            "a result, kB": size(out / "finished-runs") / TASKS / 1e3,
            "scheduler, CPU ms a run": there / TASKS * 1e3,
            "collector, CPU ms a run": here / TASKS * 1e3,
        }


def main(run: Path, json: JsonFlag = False) -> None:
    costs = run_costs(Run.open(run))
    with tempfile.TemporaryDirectory() as folder, one_worker_cluster(Path(folder)) as cluster:
        costs |= task_costs(cluster.address)
    if json:
        print_json(costs)
    else:
        print_table(["cost", ""], ((name, f"{value:,.1f}") for name, value in costs.items()))


if __name__ == "__main__":
    typer.run(main)
