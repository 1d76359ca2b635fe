"""The tracker on the logs of real moving robots: `python -m benchmarks.tracking_logs DATA`.

People are set into the log that no fitting saw, slip is added to each log's odometry, and the
tracker is timed against the logs' own clocks.
"""

import argparse
import cmath
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hrsi_sim.cli.output import print_table
from tracking import LegTracker, Scan
from tracking.training import corpus, planting
from tracking.training.fit import walk_views
from tracking.training.scenes import Cutout

HELD_OUT, HELD_OUT_WALK = "aces", 6
LOGS = (HELD_OUT, "intel", "fr-clinic")
PIECE = 110  # scans, about 20 s
SIGHT, RADIUS = 6.0, 0.5  # m
WALKING = 0.3  # m/s
SLIPS = ("drift", "spin", "jolts")


def pieces_with_people(
    scans: Sequence[Scan], real_legs: Sequence[Cutout], seed: int = 0
) -> Iterator[list[planting.LabelledScan]]:
    """One person stands throughout each piece and one walks. Every other piece has real legs."""
    random = np.random.default_rng(seed)
    for number in range(len(scans) // PIECE):
        piece = scans[number * PIECE :][:PIECE]
        floor, times = planting.FreeFloor(piece), planting.path_times(piece)
        paths = [
            way(floor, times, random) for way in (planting.standing_path, planting.walking_path)
        ]
        legs = real_legs if number % 2 else ()
        figures = [planting.PlantedPerson(times, path, legs, random) for path in paths if len(path)]
        yield list(planting.planted(piece, figures, 0.01, random))


def recall(pieces: Sequence[Sequence[planting.LabelledScan]]) -> list[str]:
    """Of people within sight who give three returns: from the first such scan, and after 1 s."""
    rows, others = [], []
    for frames in pieces:
        tracker, since = LegTracker(), np.full(len(frames[0].people), np.inf)
        for frame in frames:
            scan, people = frame.scan, frame.people
            found = [track.seen_from(scan.pose).position for track in tracker.update(scan)]
            near = np.linalg.norm(people[:, None, :2] - np.reshape(found, (-1, 2)), axis=2) < RADIUS
            in_sight = (frame.returns() >= 3) & (np.hypot(*people[:, :2].T) < SIGHT)
            since = np.where(in_sight, np.minimum(since, scan.time), since)
            since[frame.returns() == 0] = np.inf
            facts = [near.any(axis=1), people[:, 2] > WALKING, scan.time - since >= 1]
            rows.append(np.column_stack(facts)[in_sight])
            others.append((~near.any(axis=0)).sum())
    hit, walks, settled = np.vstack(rows).T
    groups = walks, ~walks, walks & settled, ~walks & settled
    return [*(f"{hit[g].mean():.3f} of {g.sum()}" for g in groups), f"{np.mean(others):.3f}"]


def with_slip(scans: Sequence[Scan], kind: str, seed: int = 0) -> Iterator[Scan]:
    """The same scans, with the poses of worse wheels.

    "drift" is 15% too far and 20% too much turn, with noise on every step. "spin" adds up to
    0.6 m/s and 0.6 rad/s for 2 s in every 10. "jolts" are steps of 0.2 m and 0.15 rad, one
    standard deviation, about every 3 s.
    """
    random, before = np.random.default_rng(seed), scans[0].pose
    place, yaw = complex(*before[:2]), before[2]
    period = (scans[-1].time - scans[0].time) / len(scans)
    spins = random.uniform(-0.6, 0.6, (len(scans), 2))
    for tick, scan in enumerate(scans):
        step = (complex(*scan.pose[:2]) - complex(*before[:2])) * cmath.rect(1, -before[2])
        turn, before = math.remainder(scan.pose[2] - before[2], math.tau), scan.pose
        if kind == "drift":
            turn = 1.2 * turn + random.normal(0, 0.08) * math.sqrt(abs(step) + abs(turn))
            step *= random.normal(1.15, 0.2)
        elif kind == "spin" and tick * period % 10 < 2:
            speed, rate = spins[int(tick * period / 10)]
            step, turn = step + abs(speed) * period, turn + rate * period
        elif kind == "jolts" and random.random() < period / 3:
            step, turn = step + complex(*random.normal(0, 0.2, 2)), turn + random.normal(0, 0.15)
        place, yaw = place + step * cmath.rect(1, yaw), yaw + turn
        yield replace(scan, pose=(place.real, place.imag, yaw))


def people_a_scan(scans: Sequence[Scan]) -> tuple[float, float]:
    """And how many times faster than real time they were tracked."""
    tracker, start = LegTracker(), time.process_time()
    people = np.mean([len(tracker.update(scan)) for scan in scans])
    return people, (scans[-1].time - scans[0].time) / (time.process_time() - start)


def slip_row(scans: Sequence[Scan]) -> list[str]:
    people_a_scan(scans[:200])  # compile
    logged, speed = people_a_scan(scans)
    slipping = [people_a_scan(list(with_slip(scans, kind)))[0] for kind in SLIPS]
    alone, speed_alone = people_a_scan([replace(scan, pose=None) for scan in scans])
    counts = (f"{count:.3f}" for count in (logged, *slipping, alone))
    return [*counts, f"{speed:,.0f}, {speed_alone:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public laser recordings")
    data = parser.parse_args().data
    logs = {name: corpus.robot_log(data, name) for name in LOGS}
    legs = planting.single_legs(walk_views(data, HELD_OUT_WALK))
    pieces = [piece for seed in (0, 1) for piece in pieces_with_people(logs[HELD_OUT], legs, seed)]
    columns = ["walking", "standing", "walking after 1 s", "standing after 1 s", "others a scan"]
    print_table(["recall", *columns], [[HELD_OUT, *recall(pieces)]])
    logs["Leigh's"] = [s for s, _ in corpus.labelled_tracks(data, "general_tracking_moving_1")]
    print_table(
        ["people a scan", "logged poses", *SLIPS, "no poses", "times real time: logged, none"],
        [[name, *slip_row(scans)] for name, scans in logs.items()],
    )


if __name__ == "__main__":
    main()
