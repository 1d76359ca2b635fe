"""What a long run costs, and whether killing it changes anything.

python -m benchmarks.long_run cost --out runs/month [--duration 30d]
python -m benchmarks.long_run kills
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from hrsi_sim import Run, Scenario, simulate
from hrsi_sim.runs import tables

HRSI = [sys.executable, "-m", "hrsi_sim"]

app = typer.Typer(add_completion=False)


@app.command()
def cost(out: Annotated[Path, typer.Option()], duration: str = "30d") -> None:
    """CPU time, disk use and peak memory of the built-in month. Needs Linux."""
    at_noon = Scenario.load("month").changed({"calendar.first_time": "12:20"})
    # This compiles. A child's peak memory counts its parent's, so the parent must stay small.
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "noon.yaml")).write_text(at_noon.to_yaml(), "utf-8")
        warm_up = ["run", file, "--duration", "10min", "--out", Path(folder, "run")]
        subprocess.run([*HRSI, *warm_up], check=True, capture_output=True)
    process = subprocess.Popen(
        [*HRSI, "run", "month", "--duration", duration, "--out", out, "--force"]
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise typer.Exit(1)
    seconds = usage.ru_utime + usage.ru_stime
    size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    print(f"{seconds:.0f} CPU s, {Run.open(out).simulated_seconds / seconds:.0f} times real time")
    print(
        f"{size / 1e6:.0f} MB on disk, {usage.ru_maxrss * 1024 / 1e6:.0f} MB of memory at the peak"
    )


@app.command()
def kills(count: int = 20, duration: str = "1h", seed: int = 0) -> None:
    """Kill a run at random moments while it writes, and compare it with an unbroken one."""
    busy = {"calendar.first_time": "12:10", "record.chunk": 120, "duration": duration}
    scenario, random = Scenario.load("month").changed(busy), np.random.default_rng(seed)
    start = time.monotonic()
    unbroken = simulate(scenario)
    share = (time.monotonic() - start) / count
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "busy.yaml"), Path(folder, "run")
        file.write_text(scenario.to_yaml())
        command = [*HRSI, "run", str(file), "--out", str(out), "--resume"]
        stored, killed = 0.0, 0
        for _ in range(count):
            # Half of the kills fall among the writes of one chunk, where they could do most harm.
            delay = random.uniform(0, random.choice([0.05, share]))
            killed += _kill_while_writing(command, out, delay)
            if (out / tables.MANIFEST).exists():
                run = Run.open(out)
                end = run.simulated_seconds
                if end < stored or not run.table("truth").equals(unbroken.table("truth", end=end)):
                    sys.exit(f"Rows were lost or changed at {end} s.")
                stored = end
        subprocess.run(command, check=True, capture_output=True)
        resumed = Run.open(out)
        changed = [n for n in tables.COLUMNS if not resumed.table(n).equals(unbroken.table(n))]
    print(f"{killed} kills, the last at {stored:g} s. Tables that differ: {changed or 'none'}.")
    sys.exit(bool(changed))


def _kill_while_writing(command: list[str], out: Path, delay: float) -> bool:
    """Start-up is not counted, so that the kills land in the run itself."""
    started = time.time()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not (
        (out / "truth").exists() and (out / "truth").stat().st_mtime > started
    ):
        time.sleep(0.002)
    time.sleep(delay)
    alive = process.poll() is None
    process.kill()
    process.wait()
    return alive


if __name__ == "__main__":
    app()
