"""Simulated legs beside real ones: `python -m benchmarks.tracking_realism DATA`.

The walks in Leigh's recordings are tracked, walked again by simulated people before the preset
of the same laser, and both sets of scans are measured in the way that the real ones were labelled.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from crowd import GridMap
from hrsi_sim.bodies.gait import Gait
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.cli.output import print_table
from hrsi_sim.sensors.laser import EDGE, LONGEST_ECHO, Laser, LaserModel
from tracking import LegDetector, LegTracker, Scan, read_scans
from tracking.scan import Beams
from tracking.training import corpus
from tracking.training.scenes import LINKAGE

FEWEST_RETURNS = 3
SECTOR, REACH = math.radians(15), 5.0  # rad to each side and m, within which legs were labelled
BANDS = ((0.5, 2.0), (2.0, 3.5), (3.5, 5.0))  # m
BODIES = 8  # simulated people who repeat each walk
MODEL = LaserModel.preset("hokuyo-uhg-08lx")


def clusters(scan: Scan) -> list[np.ndarray]:
    points = scan.points()
    runs = np.split(points, np.flatnonzero(np.hypot(*np.diff(points, axis=0).T) > LINKAGE) + 1)
    return [run for run in runs if len(run) >= FEWEST_RETURNS]


def real_legs(data: Path, walks: Iterable[int]) -> Iterator[tuple[Scan, list[np.ndarray]]]:
    for number in walks:
        for scan, labels in corpus.labelled_legs(data, number):
            found = clusters(scan)
            yield scan, [c for c in found if np.hypot(*(labels - c.mean(axis=0)).T).min() < 0.1]


def simulated_legs(data: Path, walks: Iterable[int]) -> Iterator[tuple[Scan, list[np.ndarray]]]:
    random = np.random.default_rng(0)
    open_floor = Walls(GridMap(np.zeros((4, 4), np.int8), 1.0, (-2.0, -2.0, 0.0)))
    laser = Laser(MODEL, open_floor, random)
    for number in walks:
        tracker, gaits = LegTracker(), [Gait(random) for _ in range(BODIES)]
        for real in read_scans(data / "leg-tracker-training" / f"positive_{number}.bag"):
            ahead = [track for track in tracker.update(real) if in_sector(track.position)]
            for gait in gaits if ahead else ():
                position, velocity = ahead[0].position[None], ahead[0].velocity[None]
                legs = gait.step(np.array([ahead[0].id]), position, velocity, 1 / 7.5)
                scan = laser.scan(real.time, (0.0, 0.0, 0.0), legs)
                yield scan, [c for c in clusters(scan) if in_sector(c.mean(axis=0))]


def in_sector(point: np.ndarray) -> bool:
    return abs(math.atan2(point[1], point[0])) < SECTOR and np.hypot(*point) < REACH


def measure(views: Iterable[tuple[Scan, list[np.ndarray]]]) -> dict[str, str]:
    detector = LegDetector()
    sizes, shares = defaultdict(list), defaultdict(list)
    for scan, legs in views:
        if len(legs) not in (1, 2):
            continue
        centres = [leg.mean(axis=0) for leg in legs]
        widths = [math.dist(leg[0], leg[-1]) for leg in legs]
        sizes["width of a leg, m" if len(legs) == 2 else "width of a lone cluster, m"] += widths
        if len(legs) == 2:
            sizes["spacing, m"].append(math.dist(*centres))
        found = detector.detect(scan)
        for near, far in BANDS:
            if near <= np.hypot(*centres[0]) < far:
                shares[f"both legs show, {near}-{far} m"].append(len(legs) == 2)
                shares[f"legs detected, {near}-{far} m"] += [
                    (np.hypot(*(found - centre).T) < 0.15).any() for centre in centres
                ]
    spreads = {
        name: "{:.2f} ({:.2f}-{:.2f})".format(*np.percentile(values, (50, 5, 95)))
        for name, values in sorted(sizes.items())
    }
    return spreads | {name: f"{np.mean(values):.2f}" for name, values in sorted(shares.items())}


def mixed_share(scans: Iterable[Scan]) -> float:
    """Of the steps between two smooth surfaces, the share with a reading well between them."""
    between = []
    for scan in scans:
        ranges = np.nan_to_num(Beams.of(scan).ranges, nan=np.nan, posinf=np.nan)
        a, b, middle, c, d = np.lib.stride_tricks.sliding_window_view(ranges, 5).T
        step = (abs(a - b) < 0.03) & (abs(c - d) < 0.03) & (middle > 0)
        step &= (abs(b - c) > 3 * EDGE) & (abs(b - c) < LONGEST_ECHO)
        between.append(abs((middle[step] - b[step]) / (c[step] - b[step]) - 0.5) < 0.4)
    found = np.concatenate(between)
    return found.sum() / (found.sum() + (~found).sum() / 2)  # a clean step is counted twice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public laser recordings")
    parser.add_argument("--walks", type=int, nargs="+", default=[1, 2, 3, 4])
    arguments = parser.parse_args()
    real = measure(real_legs(arguments.data, arguments.walks))
    simulated = measure(simulated_legs(arguments.data, arguments.walks))
    rows = [(name, value, simulated.get(name, "")) for name, value in real.items()]
    building = (scan for scans in corpus.empty_building(arguments.data, 0, 0.6) for scan in scans)
    # A simulated reading falls anywhere in the gap, and the middle 80% is what can be counted.
    rows.append(
        ("edges with a mixed reading", f"{mixed_share(building):.2f}", f"{0.8 * MODEL.mixed:.2f}")
    )
    print_table(["median (5th-95th percentile), or share", "real", "simulated"], rows)


if __name__ == "__main__":
    main()
