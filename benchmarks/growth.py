"""How time and memory grow from an input of the usual size to one ten times as large.

python -m benchmarks.growth

Time is the least of three runs. Memory is the peak that Python and numpy allocate.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import shapely

import crowd
import hrsi_sim
import qtc
import tracking
from hrsi_sim.cli.output import print_table
from hrsi_sim.scenes import office_desk, read_scenes, write_scenes

Job = Callable[[], Any]


def walk(rows: int) -> qtc.Encounter:
    times = np.arange(rows) / 10
    circle = np.column_stack([np.cos(times / 3), np.sin(times / 3)]).round(3)
    return qtc.Encounter(times, 3 * circle, -circle)


def wide_table(rows: int, folder: Path) -> Job:
    walk(rows).save(folder / "wide.csv")
    return lambda: qtc.read_encounter(folder / "wide.csv").encode()


def long_table(people: int, folder: Path) -> Job:
    rows = (
        f"{person + step / 10:.1f};{person};{step / 10};1,5".replace(".", ",")
        for person in range(people)
        for step in range(50)
    )
    (folder / "long.csv").write_text("\n".join(["time;id;x;y", *rows]))
    return lambda: qtc.read_trajectories(folder / "long.csv")


def data_set(count: int, folder: Path) -> Job:
    qtc.Dataset([walk(60)] * count, ["a"] * count).save(folder / "set", force=True)
    return lambda: qtc.Dataset.load(folder / "set")


def ros_map(cells: int, folder: Path) -> Job:
    side = 0.05 * cells**0.5
    crowd.GridMap.from_polygon(shapely.box(0, 0, side, side)).save(folder / "map.yaml")
    return lambda: crowd.GridMap.load(folder / "map.yaml")


def scenario(pieces: int, folder: Path) -> Job:
    lines = [f"- {{at: [{number / 100}, 1], yaw: 0.2}}" for number in range(pieces)]
    text = "\n".join(["floor: {rooms: [[0, 0, 30, 9]]}", "furniture:", *lines])
    (folder / "scenario.yaml").write_text(text)
    return lambda: hrsi_sim.Scenario.load(folder / "scenario.yaml")


def scenes(count: int, folder: Path) -> Job:
    write_scenes([office_desk()] * count, folder / "scenes.json")
    return lambda: read_scenes(folder / "scenes.json")


def scans(beams: int, _: Path) -> Job:
    angles = np.linspace(-2.3, 2.3, beams)
    ranges = np.where(np.sin(20 * angles) > 0.9, 2.0, 6.0)
    scan = tracking.Scan(0.0, ranges, angles[0], angles[1] - angles[0], 0.05, 30.0)
    detector = tracking.LegDetector()
    return lambda: [detector.detect(scan) for _ in range(200)]


def people(count: int, _: Path) -> Job:
    across = round(count**0.5)
    starts = np.column_stack(np.divmod(np.arange(count), across)) + 1.0
    grid = crowd.GridMap.from_polygon(shapely.box(0, 0, across + 8, across + 3), resolution=0.1)

    def job() -> None:
        walkers = crowd.Crowd(grid)
        walkers.add(starts, goal=shapely.box(across + 7, 0, across + 8, across + 3))
        for _ in range(40):
            walkers.step(0.05)

    return job


def run(seconds: int, folder: Path) -> Job:
    corridor = hrsi_sim.Scenario.load("corridor")
    hrsi_sim.simulate(corridor, 0, seconds, folder / "run", force=True)
    return lambda: hrsi_sim.Run.open(folder / "run").table("truth")


USUAL = {
    "rows of a wide table, read and encoded": (wide_table, 10_000),
    "people in a long table, with decimal commas": (long_table, 200),
    "encounters in a data set": (data_set, 50),
    "cells of a map": (ros_map, 4_000_000),
    "pieces in a scenario": (scenario, 200),
    "scenes in a file": (scenes, 200),
    "beams in each of 200 scans": (scans, 1081),
    "people who walk for 2 s": (people, 500),
    "seconds of a run, read back": (run, 120),
}


def measure(job: Job) -> np.ndarray:
    """Milliseconds and megabytes."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        job()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(seconds) * 1e3, peak / 1e6])


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (prepare, size) in USUAL.items():
            usual, large = (measure(prepare(n, Path(folder))) for n in (size, 10 * size))
            rows.append([f"{size:,} {name}", *(f"{x:.1f}" for x in (*usual, *large / usual))])
    print_table(["input", "ms", "MB", "time at 10x", "memory at 10x"], rows)


if __name__ == "__main__":
    main()
