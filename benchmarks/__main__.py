"""Measure the figures in the docs again.

python -m benchmarks DATA --out FOLDER [--jobs N] [--only NAME]...

DATA holds the public data sets, as the docs name them. Each benchmark's output goes to
FOLDER/NAME.txt. Staged data sets and long runs are kept in FOLDER, and used again.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.commands import Command, accuracies, timings

ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(name: str, commands: list[Command], out: Path) -> list[str]:
    """Gives the commands that failed."""
    failed, start = [], time.monotonic()
    with (out / f"{name}.txt").open("w", encoding="utf-8") as log:
        for command in commands:
            line = f"python -m {' '.join(map(str, command))}"
            print(f"$ {line}", file=log, flush=True)
            program = [sys.executable, "-m", *command]
            if subprocess.call(program, stdout=log, stderr=log, env=os.environ | ONE_CORE):
                failed.append(line)
    print(f"{name}: {time.monotonic() - start:.0f} s{', failed' * bool(failed)}", flush=True)
    return failed


def main(
    data: Path,
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    jobs: Annotated[int, typer.Option(min=1, help="At once, of those that time nothing.")] = 1,
    only: Annotated[list[str] | None, typer.Option(help="A benchmark's name. Repeatable.")] = None,
) -> None:
    """Exits with 1 if a command failed, or found a figure outside the limits that it prints."""
    alone, together = timings(data, out), accuracies(data, out)
    known = alone | together
    if unknown := set(only or ()) - set(known):
        raise typer.BadParameter(f"There is no {unknown.pop()!r}. Choose from {', '.join(known)}.")
    out.mkdir(parents=True, exist_ok=True)
    failed: list[str] = []
    for group, at_once in (together, jobs), (alone, 1):
        names = [name for name in group if name in (only or known)]
        with ThreadPoolExecutor(at_once) as pool:
            for lines in pool.map(lambda name: run(name, known[name], out), names):
                failed += lines
    if failed:
        sys.exit("\n".join(["These failed, or found a figure outside its limits:", *failed]))


if __name__ == "__main__":
    typer.run(main)
