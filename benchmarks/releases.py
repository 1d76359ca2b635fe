"""This working copy beside an earlier commit, by turns, in CPU time on one core.

python -m benchmarks.releases [JOB]... [--earlier COMMIT_OR_FOLDER] [--bag FILE] [--turns N]

A commit is unpacked into a temporary folder, and compiles its kernels there. A folder keeps
them for the next time. It needs Linux, to hold a process to one core and to measure it.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from PIL import Image

from benchmarks import release_jobs
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import note, print_json, print_table

HERE = Path(__file__).parents[1]
CORES = sorted(os.sched_getaffinity(0))
FIRST_RELEASE = "1d8104f"
ROOM, DOOR = 200, slice(80, 120)  # cells of 5 cm
FLOOR_SIDES = {"large-map": 3162, "largest-map": 8000}  # cells: 10 million, and the limit
ONLY_BY_NAME = ("largest-map",)  # the first release needs minutes and many gigabytes

Arguments = tuple[str | Path, ...]


@dataclass(frozen=True)
class Job:
    """Python's arguments for something to time. `hrsi` commands count from start to exit."""

    title: str
    arguments: Arguments
    earlier_arguments: Arguments = ()  # where they differ
    cold: bool = False  # with no compiled kernels, and so only once
    waited_for: bool = False  # on two cores, by the clock on the wall

    @property
    def times_itself(self) -> bool:
        return self.arguments[0] == release_jobs.__file__


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def jobs(bag: Path | None, floors: Path) -> dict[str, Job]:
    inside, hrsi = release_jobs.__file__, ("-m", "hrsi_sim")
    run, demo = (*hrsi, "run", "office", "--out=run"), (*hrsi, "demo", "--out=demo")

    def corridors(title: str, *observe: str) -> Job:
        now, earlier = ((inside, "corridors", version, *observe) for version in ("v1", "v0"))
        return Job(f"32 corridors, {title}: 1,000 steps", now, earlier)

    def on_floor(name: str) -> Job:
        title = f"hrsi run, 10 s on {FLOOR_SIDES[name] ** 2 / 1e6:.0f} million cells"
        return Job(title, (*run, "--duration=10", "--map", floors / f"{name}.yaml"))

    return {
        "office": Job("office with 20 people: a minute", (inside, "office")),
        "dataset": Job("hrsi dataset: an encounter", (inside, "dataset")),
        "human-aware": Job("office with human-aware: a minute", (inside, "office", "human-aware")),
        "vector": corridors("default observations"),
        "vector-scan": corridors("scan alone", "scan"),
        "bag": Job("reading the bag", (inside, "bag", bag.resolve() if bag else "")),
        "help": Job("hrsi --help", (*hrsi, "--help")),
        "short-run": Job("hrsi run --duration 1", (*run, "--duration=1")),
        **{name: on_floor(name) for name in FLOOR_SIDES},
        "demo": Job("the first hrsi demo", demo, cold=True),
        "demo-wait": Job("the wait for it on two cores", demo, cold=True, waited_for=True),
    }


def write_floor(path: Path, side: int) -> None:
    """A square of rooms 10 m wide, with a door in each wall between them."""
    grey = np.full((side, side), 254, np.uint8)
    last = (side - 1) // ROOM * ROOM
    for view in grey, grey.T:
        view[::ROOM] = 0
    for view in grey, grey.T:
        for start in range(0, side, ROOM):
            view[ROOM:last:ROOM, start:][:, DOOR] = 254
    Image.fromarray(grey).save(path.with_suffix(".png"))
    settings = f"image: {path.stem}.png\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\n"
    path.write_text(settings + "occupied_thresh: 0.65\nfree_thresh: 0.196\n", encoding="utf-8")


def unpacked(commit: str, folder: Path) -> Path:
    archive = folder / "earlier.tar"
    if subprocess.call(["git", "-C", HERE, "archive", f"--output={archive}", commit]):
        raise typer.BadParameter(f"{commit} is neither a folder nor a commit of this repository.")
    shutil.unpack_archive(archive, folder / "earlier")
    return folder / "earlier"


def measure(job: Job, tree: Path) -> Cost:
    """Do the job once, in a new process and an empty folder."""
    arguments = job.arguments if tree == HERE else job.earlier_arguments or job.arguments
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"PYTHONPATH": str(tree)} | ({"NUMBA_CACHE_DIR": scratch} if job.cold else {})
        settings["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
        out, errors = Path(scratch, "out.txt"), Path(scratch, "errors.txt")
        os.sched_setaffinity(0, CORES[-2:] if job.waited_for else CORES[-1:])  # jobs inherit it
        start = time.monotonic()
        with out.open("w") as stdout, errors.open("w") as stderr:
            child = subprocess.Popen(
                [sys.executable, "-P", *arguments],
                cwd=scratch,
                env=os.environ | settings,
                stdout=stdout,
                stderr=stderr,
            )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"{job.title} failed in {tree}:\n{errors.read_text()}")
        seconds = float(out.read_text()) if job.times_itself else usage.ru_utime + usage.ru_stime
        seconds = time.monotonic() - start if job.waited_for else seconds
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def compare(job: Job, earlier: Path, turns: int) -> dict[str, float]:
    """The medians of the turns. The ratio is taken within each turn, where the load is alike."""
    if not (job.cold or job.times_itself):
        for tree in HERE, earlier:  # compiles
            measure(job, tree)
    pairs = [(measure(job, HERE), measure(job, earlier)) for _ in range(1 if job.cold else turns)]
    return {
        "earlier_seconds": statistics.median(then.seconds for _, then in pairs),
        "seconds": statistics.median(now.seconds for now, _ in pairs),
        "times_as_fast": statistics.median(then.seconds / now.seconds for now, then in pairs),
        "earlier_megabytes": statistics.median(then.megabytes for _, then in pairs),
        "megabytes": statistics.median(now.megabytes for now, _ in pairs),
    }


def main(
    names: Annotated[list[str] | None, typer.Argument(help="The jobs. By default, all.")] = None,
    earlier: Annotated[str, typer.Option(help="A commit, or a folder of one.")] = FIRST_RELEASE,
    bag: Annotated[Path | None, typer.Option(help="The recording to read.")] = None,
    turns: Annotated[int, typer.Option(min=1, help="How often each release does a job.")] = 3,
    json: JsonFlag = False,
) -> None:
    """Time the same jobs in this working copy and in an earlier one."""
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        known = jobs(bag, folder)
        if unknown := set(names or ()) - set(known):
            raise typer.BadParameter(f"There is no {unknown.pop()!r}. Use {', '.join(known)}.")
        tree = Path(earlier).resolve() if Path(earlier).is_dir() else unpacked(earlier, folder)
        for name in names or [name for name in known if name not in ONLY_BY_NAME]:
            if name in FLOOR_SIDES:
                write_floor(folder / f"{name}.yaml", FLOOR_SIDES[name])
            if name == "bag" and not bag:
                note("Skipped bag: Name a recording with --bag.")
            else:
                results[name] = compare(known[name], tree, turns)
    if json:
        print_json(results)
        return
    forms = ".3g", ".3g", ".2f", ",.0f", ",.0f"
    print_table(
        ["job", "earlier, s", "now, s", "times as fast", "earlier, MB", "now, MB"],
        ([known[name].title, *map(format, row.values(), forms)] for name, row in results.items()),
    )


if __name__ == "__main__":
    typer.run(main)
