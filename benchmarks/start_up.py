"""How long commands keep a user waiting: `python -m benchmarks.start_up`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.growth import walk
from hrsi_sim.cli.output import print_table

REPEATS = 7


def seconds(*arguments: str | Path, kernels: Path) -> float:
    environment = os.environ | {"NUMBA_CACHE_DIR": str(kernels)}
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    hrsi = ("-m", "hrsi_sim")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        walk(100).save(folder / "walk.csv")
        first = seconds(*hrsi, "demo", "--out", folder / "demo", kernels=folder)
        rows = [("hrsi demo, with compiling", first)]
        for title, arguments in {
            "hrsi classify, one file": (*hrsi, "classify", folder / "walk.csv"),
            "hrsi --help": (*hrsi, "--help"),
            "Python, importing pandas": ("-c", "import pandas"),
        }.items():
            times = [seconds(*arguments, kernels=folder) for _ in range(REPEATS)]
            rows.append((title, statistics.median(times)))
    print_table(["command", "s"], ((title, f"{taken:.2f}") for title, taken in rows))


if __name__ == "__main__":
    main()
