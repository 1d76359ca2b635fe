"""How quickly input past each limit is refused, under a 2 GB cap on the address space.

python -m benchmarks.limits

Exits with 1 if any input is accepted, takes over 2 s, or gets an error that is not ours.
"""

import contextlib
import gzip
import shutil
import struct
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import crowd
import hrsi_sim
import qtc
import tracking
from hrsi_sim.cli.output import print_table
from hrsi_sim.live.trials import read_trials
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints
from hrsi_sim.scenes import read_scenes
from hrsi_sim.sweeps.plan import read_sweep
from tracking.scorers import BoostedTrees

CAP, PATIENCE = 2 * 2**30, 2.0  # bytes, and CPU seconds
HEADER = b"time,human_x,human_y,robot_x,robot_y\n"
ROOM = b"floor: {rooms: [[0, 0, 20, 20]]}\n"
MAP = b"image: map.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\n"
MAP += b"occupied_thresh: 0.65\nfree_thresh: 0.196\n"

Case = tuple[str, Callable[[], Any]]


def cases(folder: Path) -> Iterator[Case]:
    def file(name: str, content: bytes) -> Path:
        (folder / name).write_bytes(content)
        return folder / name

    def reading(read: Callable[[Path], Any], name: str, content: bytes) -> Callable[[], Any]:
        path = file(name, content)
        return lambda: read(path)

    def table(content: bytes, name: str = "table.csv") -> Callable[[], Any]:
        return reading(qtc.read_encounter, name, content)

    def scenario(content: bytes) -> Callable[[], Any]:
        return reading(hrsi_sim.Scenario.load, "scenario.yaml", ROOM + content)

    def simulation(content: bytes) -> Callable[[], Any]:
        path = file("scenario.yaml", content)
        return lambda: Pipeline(hrsi_sim.Scenario.load(path), 0, predict=False)

    def many(pattern: bytes, count: int) -> bytes:
        return b"".join(pattern % number for number in range(count))

    yield "table: 110 MB", table(HEADER + (b"1,2,3,4," + b"5" * 991 + b"\n") * 110_000)
    yield "table: 3 GB, gzipped", table(gzip.compress(b"0" * 10**7) * 300, "table.csv.gz")
    yield "table: 9 million rows", table(HEADER + b"1,2,3,4,5\n" * 9_000_000)
    yield "table: 45 million cells", table(HEADER + (b"1," * 45 + b"\n") * 1_000_000)
    yield "table: 45 million words", table(HEADER.replace(b",", b" ") + b"1 " * 45_000_000)
    yield "table: short rows, wide header", table(HEADER[:-1] + b",a" * 9999 + b"\n1" * 10**6)
    yield "table: a line of 50 MB", table(HEADER + b"1" * 50_000_000)
    yield "table: an open quote", table(HEADER + b'"' + b"1,2,3,4,5\n" * 1_900_000)
    path = file("long.csv", HEADER + b"0,0,0,1,1\n1,1,0,1,1\n2,1,1,1,1\n9e9,2,0,1,1\n")
    yield "table: 285 years to resample", lambda: qtc.read_encounter(path).encode()

    file("map.pgm", b"P5 9000 9000 255\n" + bytes(1000))
    yield "map: 81 million cells", reading(crowd.GridMap.load, "map.yaml", MAP)
    file("map.pgm", b"P5 900000 900000 255\n" + bytes(1000))
    yield "map: 810 billion cells", reading(crowd.GridMap.load, "map.yaml", MAP)
    yield "map: 50 MB of YAML", reading(crowd.GridMap.load, "map.yaml", MAP + b"#" * 50_000_000)
    yield "map: nesting", reading(crowd.GridMap.load, "map.yaml", MAP + b"a: " + b"[" * 9000)
    yield "floor: in millimetres", simulation(b"floor: {rooms: [[0, 0, 30000, 20000]]}")

    laughs = b"a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + b"".join(
        b"a%d: &a%d [%s]\n" % (n, n, b"*a%d," % (n - 1) * 9) for n in range(1, 12)
    )
    yield "YAML: 50 MB", scenario(b"#" * 50_000_000)
    yield "YAML: nesting", scenario(b"name: " + b"[" * 900_000)
    yield "YAML: 490,000 values", scenario(b"name: [" + b"1," * 490_000 + b"]")
    yield "YAML: aliases of aliases", scenario(laughs)
    long_text = b"name: &a " + b"1" * 400_000 + b"x\nplaces:\n"
    yield "YAML: aliases of long text", scenario(long_text + many(b" p%d: [*a, *a]\n", 30_000))
    yield "YAML: merged keys", scenario(b"places: {<<: [" + many(b"{p%d: 1},", 80_000) + b"]}")
    yield "YAML: extends itself", scenario(b"extends: scenario.yaml")
    yield "scenario: a billion people", scenario(b"people: {count: 1000000000}")
    yield "scenario: more people than fit", simulation(ROOM + b"people: {count: 100000}")
    routines = many(b"  r%d: {count: 10000, timetable: {'08:00': leave}}\n", 100)
    yield "scenario: a million in routines", scenario(b"calendar:\n routines:\n" + routines)
    visitors = b"calendar: {visitors: [" + b"{per_hour: 100000}," * 10 + b"]}"
    yield "scenario: 24 million visitors a day", scenario(visitors)
    yield "scenario: a billion beams", scenario(b"robot: {laser: {beams: 1000000000}}")
    yield "scenario: 30,000 places", scenario(b"places:\n" + many(b" p%d: [1, 1]\n", 30_000))
    yield "scenario: 1e300 s", scenario(b"duration: 1e300")

    values = b"[" + many(b"%d,", 1000) + b"]"
    grid = b"scenario: office\nvary: {people.count: %s, duration: %s}" % (values, values)
    yield "sweep: a million combinations", reading(read_sweep, "sweep.yaml", grid)
    checks = many(b"- {name: c%d, scenario: office, seeds: 99999, expect: {no_contact: 1}}\n", 999)
    path = file("checks.yaml", b"checks:\n" + checks)
    yield "checks: 100 million runs", lambda: hrsi_sim.check(path, folder / "checked")

    lists, nested = b"[" + b"[]," * 16_000_000 + b"[]]", b"[" * 1_000_000
    for kind, read in {
        "model": qtc.EncounterClassifier.load,
        "periodic model": hrsi_sim.PeriodicModel.load,
        "leg model": BoostedTrees.load,
        "scenes": read_scenes,
        "run": lambda path: hrsi_sim.Run.open(path.parent),
    }.items():
        yield f"{kind}: 16 million lists", reading(read, "run.json", lists)
        yield f"{kind}: nesting", reading(read, "run.json", nested)
        with (folder / "run.json").open("wb") as sparse:
            sparse.truncate(3 * 2**30)
        yield f"{kind}: 3 GB", lambda read=read: read(folder / "run.json")
    yield "trial: 16 million lists", reading(lambda p: read_trials(p.parent), "trial-1.json", lists)
    qtc.EncounterClassifier.default().save(folder / "model.json")
    model = (folder / "model.json").read_bytes().replace(b'"n_states":', b'"n_states":99999')
    yield "model: a million states", reading(qtc.EncounterClassifier.load, "model.json", model)

    with zipfile.ZipFile(folder / "checkpoint.zip", "w", zipfile.ZIP_DEFLATED, 1, 1) as archive:
        archive.writestr("arrays.bin", b"")
        with archive.open("state.json", "w", force_zip64=True) as state:
            for _ in range(150):
                state.write(b" " * 10**7)
    pipeline = Pipeline(hrsi_sim.Scenario.load("corridor"), 0, predict=False)
    yield (
        "checkpoint: 1.5 GB, zipped",
        lambda: Checkpoints(pipeline).load(folder / "checkpoint.zip"),
    )

    scan = tracking.Scan(0.0, np.ones(20_000_000, np.float32), -1.0, 1e-7)
    yield "scan: 20 million beams", lambda: tracking.LegDetector().detect(scan)
    record = b"#ROSBAG V2.0\n" + struct.pack("<I", 2**32 - 1) + bytes(10_000)
    yield "bag: a record of 4 GB", reading(lambda p: list(tracking.read_scans(p)), "a.bag", record)
    people = crowd.Crowd(crowd.GridMap.from_polygon([(0, 0), (9, 0), (9, 9), (0, 9)]))
    points = np.full((20_000_000, 2), 4.0)
    yield "crowd: 20 million people", lambda: people.add(points)


def outcome(attempt: Callable[[], Any]) -> str:
    try:
        attempt()
    except (ValueError, OSError):
        return "refused"
    except Exception as error:
        return type(error).__name__
    return "accepted"


def main() -> int:
    with contextlib.suppress(ImportError):  # Windows has no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    folder, rows = Path(tempfile.mkdtemp()), []
    try:
        for name, attempt in cases(folder):
            start = time.process_time()
            rows.append((name, outcome(attempt), round(time.process_time() - start, 2)))
    finally:
        shutil.rmtree(folder)
        print_table(["input", "outcome", "CPU s"], rows)
    return int(any(result != "refused" or seconds > PATIENCE for _, result, seconds in rows))


if __name__ == "__main__":
    sys.exit(main())
