"""Finds, in the robot's scans, the things that come and go: doors and furniture."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from hrsi_sim.reports.stretches import Stretch, steps_between, stretches
from hrsi_sim.runs import tables
from hrsi_sim.runs.run import Run

SCAN_INTERVAL = 2.0  # s between the scans that are read
REACH = 6.0  # m; further off, the beams are too far apart
OFF_THE_MAP = 0.12  # m from a mapped wall
LARGEST_GAP = 0.12  # m between the returns of one surface
NARROWEST = 0.5  # m of unbroken surface, which two legs together do not reach
PERSON = 0.45  # m round a track; the legs of a group can line up into a broad surface
DRIFT = 0.3  # m/s; turns the time between a scan and a track into distance
CELL = 0.15  # m; one spot is watched in each
MOST_SPOTS = 2000
TOLERANCE = 0.12  # m of range, within which a beam ends at a spot
FEWEST_LOOKS = 3  # at a spot in a stretch
FEWEST_SPOTS = 3  # of a thing
MAJORITY = 0.8  # of the looks must agree


@dataclass(frozen=True, slots=True)
class Thing:
    spots: np.ndarray  # (n, 2) on its surface
    times: np.ndarray  # the middles of the stretches in which it was clearly there or clearly not
    present: np.ndarray


class _Scans(NamedTuple):
    times: np.ndarray
    origins: np.ndarray  # (n, 1), complex
    yaws: np.ndarray  # (n, 1)
    ranges: np.ndarray  # (n, beams); NaN for no return


def find_things(run: Run) -> list[Thing]:
    """One pass finds surfaces that the map lacks, and a second watches those spots."""
    spots = _unmapped_spots(run)
    if len(spots) < FEWEST_SPOTS:
        return []
    looks = {stretch.middle: _look(run, scans, spots) for stretch, scans in _scans_of(run)}
    times, states = np.array(list(looks)), np.array(list(looks.values()))
    changing = np.flatnonzero((states > 0).any(axis=0) & (states < 0).any(axis=0))
    if not len(changing):
        return []
    points = np.column_stack([spots.real, spots.imag])
    tree = KDTree(points[changing])
    count, groups = connected_components(tree.sparse_distance_matrix(tree, 2 * CELL))
    things = []
    for members in (changing[groups == group] for group in range(count)):
        there, gone = (states[:, members] > 0).sum(axis=1), (states[:, members] < 0).sum(axis=1)
        verdicts = _verdicts(there, gone, FEWEST_SPOTS)
        if verdicts.min() < 0 < verdicts.max():
            things.append(Thing(points[members], times[verdicts != 0], verdicts[verdicts != 0] > 0))
    return things


def _unmapped_spots(run: Run) -> np.ndarray:
    laser = run.scenario.robot.laser
    angles = np.linspace(-laser.field_of_view / 2, laser.field_of_view / 2, laser.beams)
    counts: Counter[complex] = Counter()
    sums: dict[complex, complex] = {}
    for stretch, scans in _scans_of(run):
        returns = scans.origins + scans.ranges * np.exp(1j * scans.yaws) * np.exp(1j * angles)
        near = scans.ranges < REACH
        returns, times = returns[near], scans.times[near.nonzero()[0]]
        points = np.column_stack([returns.real, returns.imag, times * DRIFT])
        points = points[run.grid.clearance_at(points[:, :2]) > OFF_THE_MAP]
        people = KDTree(stretch.table("tracks")[["x", "y", "time"]].to_numpy() * [1, 1, DRIFT])
        points = points[np.isinf(people.query(points, distance_upper_bound=PERSON)[0])]
        returns = _on_broad_surfaces(points[:, 0] + 1j * points[:, 1])
        cells, owners, sizes = np.unique(
            np.round(returns / CELL), return_inverse=True, return_counts=True
        )
        totals = np.bincount(owners, returns.real) + 1j * np.bincount(owners, returns.imag)
        for cell, size, total in zip(cells.tolist(), sizes.tolist(), totals.tolist(), strict=True):
            counts[cell] += size
            sums[cell] = sums.get(cell, 0j) + total
    return np.array([sums[cell] / count for cell, count in counts.most_common(MOST_SPOTS)])


def _on_broad_surfaces(returns: np.ndarray) -> np.ndarray:
    if not len(returns):
        return returns
    breaks = np.flatnonzero(np.abs(np.diff(returns)) > LARGEST_GAP)
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(returns) - 1)
    broad = np.abs(returns[lasts] - returns[firsts]) >= NARROWEST
    return returns[np.repeat(broad, lasts - firsts + 1)]


def _look(run: Run, scans: _Scans, spots: np.ndarray) -> np.ndarray:
    """For each spot: 1 if beams ended there, -1 if they went through, and 0 if it was hidden."""
    laser = run.scenario.robot.laser
    offsets = (spots - scans.origins) * np.exp(-1j * scans.yaws)
    rows, columns = np.nonzero(np.abs(offsets) < REACH)
    offsets = offsets[rows, columns]
    beams = np.rint((np.angle(offsets) + laser.field_of_view / 2) / laser.angle_increment)
    # Three beams, because one may graze past a surface that is there.
    beams = beams.astype(int)[:, None] + [-1, 0, 1]
    beyond = scans.ranges[rows[:, None], beams % laser.beams] - np.abs(offsets)[:, None]
    beyond[(beams < 0) | (beams >= laser.beams)] = np.nan
    ended, through = (np.abs(beyond) <= TOLERANCE).any(axis=1), (beyond > TOLERANCE).all(axis=1)
    there, gone = (np.bincount(columns[which], minlength=len(spots)) for which in (ended, through))
    return _verdicts(there, gone, FEWEST_LOOKS)


def _verdicts(yes: np.ndarray, no: np.ndarray, fewest: int) -> np.ndarray:
    needed = np.maximum(MAJORITY * (yes + no), fewest)
    return (yes >= needed).astype(np.int8) - (no >= needed)


def _scans_of(run: Run) -> Iterator[tuple[Stretch, _Scans]]:
    if (steps := steps_between(run, "scans")) is None:
        return
    stride = math.ceil(SCAN_INTERVAL / (steps * run.scenario.step) - 1e-6)
    for stretch in stretches(run):
        if stretch.awake and len(rows := stretch.table("scans")[::stride]):
            counts = np.frombuffer(b"".join(rows["ranges"]), tables.RANGE_TYPE)
            ranges = np.where(counts, counts * tables.RANGE_UNIT, np.nan).reshape(len(rows), -1)
            origins = rows[["x"]].to_numpy() + 1j * rows[["y"]].to_numpy()
            scans = _Scans(rows["time"].to_numpy(), origins, rows[["yaw"]].to_numpy(), ranges)
            yield stretch, scans
