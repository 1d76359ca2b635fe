"""Frames a second of the whole window, and the time to open and seek in a day-long run.

python -m benchmarks.viewer [--runs FOLDER] [--json]

The runs are simulated first, which takes about five minutes and 2 GB. With --runs they are kept in
that folder and used again. The peer draws only the people and the scan, with pyqtgraph's own
scatter plots, in a plot of the world panel's size.
"""

import json as json_module
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import typer

from benchmarks.memory import peak_megabytes
from hrsi_sim import Run, Scenario, simulate
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import print_json, print_table, progress_bar, say

FRAMES = 400
SEEKS = 60
SIZES = ((1280, 720), (1920, 1080))
HALL = {
    "floor": {"rooms": [[0, 0, 100, 60]], "resolution": 0.1},
    "places": {f"{x} {y}": (x, y) for x in (5, 35, 65, 95) for y in (5, 30, 55)},
    "robot.waypoints": [(20, 20), (80, 40)],
    "people.count": 2000,
}
RUNS: dict[str, dict[str, Any]] = {
    "20": {"people.count": 20, "duration": 120},
    "2000": HALL | {"duration": 30},
    "day": {"people.count": 20, "duration": "24h"},
}


def stored_run(folder: Path, name: str) -> Path:
    with progress_bar(f"Simulating {name}") as progress:
        if not ((folder / name).is_dir() and Run.open(folder / name).finished):
            scenario = Scenario.load("office").changed(RUNS[name])
            simulate(scenario, out=folder / name, resume=True, progress=progress)
    return folder / name


def open_window(path: Path, size: tuple[int, int]) -> Any:
    from hrsi_sim.rendering import open_source
    from viewers import View
    from viewers.runtime import application
    from viewers.window import Window

    application()
    window = Window(open_source(path))
    window.resize(*size)
    View().apply(window.viewer)
    window.show()
    application().processEvents()
    return window


def timed_frames(show: Callable[[float], None], times: np.ndarray) -> np.ndarray:
    """CPU seconds to move to each time and repaint."""
    from viewers.runtime import application

    spent = []
    for moment in times:
        start = time.process_time()
        show(float(moment))
        application().processEvents()
        spent.append(time.process_time() - start)
    return np.array(spent)


def frame_rates(path: Path, size: tuple[int, int], whole_map: bool) -> dict[str, Any]:
    window = open_window(path, size)
    world = window.viewer.world
    if whole_map:
        world.show_everything()
    times = 10 + np.arange(FRAMES) / 30
    ours = timed_frames(window.session.seek, times)
    window.hide()
    peer = timed_frames(scatter_plot(window.session.source, world.canvas), times)
    return {
        "people": len(window.session.frame.people.ids),
        "size": "{}x{}".format(*size),
        "view": "whole map" if whole_map else "following",
        "frames_a_second": 1 / ours.mean(),
        "slowest_twentieth": 1 / np.quantile(ours, 0.95),
        "peer_frames_a_second": 1 / peer.mean(),
    }


def scatter_plot(source: Any, canvas: Any) -> Callable[[float], None]:
    import pyqtgraph as pg

    plot = pg.PlotWidget()
    people = pg.ScatterPlotItem(pen=None, brush=pg.mkBrush("w"), size=8)
    scan = pg.ScatterPlotItem(pen=None, brush=pg.mkBrush("r"), size=3)
    plot.addItem(people)
    plot.addItem(scan)
    plot.setRange(canvas.view.viewRect())
    plot.resize(canvas.size())
    plot.show()

    def show(moment: float) -> None:
        frame = source.frame(moment, None)
        people.setData(pos=frame.people.positions)
        scan.setData(pos=frame.scan.points())
        plot.viewport().update()

    return show


def long_run(path: Path) -> dict[str, float]:
    """Call this in a new process, so that imports and peak memory count."""
    window = open_window(path, SIZES[0])
    first_open = time.process_time()
    window.close()
    window = open_window(path, SIZES[0])
    opening = time.process_time() - first_open
    times = np.random.default_rng(0).uniform(0, Run.open(path).simulated_seconds, SEEKS)
    seeks = timed_frames(window.session.seek, times)
    return {
        "encounters": len(window.session.table),
        "open_seconds": opening,
        "open_seconds_with_start_up": first_open,
        "median_seek_seconds": float(np.median(seeks)),
        "slowest_seek_seconds": float(seeks.max()),
        "peak_megabytes": peak_megabytes(),
        "run_megabytes": sum(file.stat().st_size for file in path.rglob("*")) / 1e6,
    }


def measure(folder: Path) -> dict[str, Any]:
    few, many, day = (stored_run(folder, name) for name in RUNS)
    cases = [(few, False), (few, True), (many, False), (many, True)]
    rates = [frame_rates(path, size, whole) for path, whole in cases for size in SIZES]
    command = [sys.executable, "-m", "benchmarks.viewer", "--only-long-run", str(day)]
    child = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return {"frames": rates, "day": json_module.loads(child.stdout)}


def main(
    runs: Path | None = None, only_long_run: Path | None = None, json: JsonFlag = False
) -> None:
    """Time the viewer on the office with 20 people, a hall with 2,000, and a day in the office."""
    if only_long_run:
        print_json(long_run(only_long_run))
        return
    with tempfile.TemporaryDirectory() as temporary:
        results = measure(runs or Path(temporary))
    if json:
        print_json(results)
        return
    print_table(
        ["people", "size", "view", "frames/s", "slowest 5%", "peer", "ratio"],
        (
            [
                *(row[key] for key in ("people", "size", "view")),
                *(f"{value:.0f}" for value in list(row.values())[3:]),
                f"{row['frames_a_second'] / row['peer_frames_a_second']:.2f}",
            ]
            for row in results["frames"]
        ),
    )
    say()
    for name, value in results["day"].items():
        say(f"{name.replace('_', ' ')}: {value:.4g}")


if __name__ == "__main__":
    typer.run(main)
