"""An encounter as the spans of time over which a spatial relation stays the same."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qtc import relations
from qtc.encounter import Encounter
from qtc.relations import boxes
from qtc.smoothing import Smoothing, resampled

RELATIONS = ("tpcc", "rcc8", "ra", "cardir", "argd", "mos")
SMOOTHING = Smoothing()


class RelationSpan(NamedTuple):
    label: str
    start: float  # s
    end: float  # s


def encode_relation(
    encounter: Encounter,
    relation: str,
    *,
    smoothing: Smoothing | None = SMOOTHING,
    collapse: bool = True,
    origin: tuple[float, float] | None = None,
    sizes: tuple[float, float] = (0.5, 0.6),
    tolerance: float = 0.0,
    bands: Mapping[str, float] = relations.PROXEMICS,
    dead_band: float = 0.05,
) -> list[RelationSpan]:
    """The relation of the human to the robot over time. No span covers a gap.

    Args:
        encounter: the two paths.
        relation: QSRlib's name for the calculus: tpcc, rcc8, ra, cardir, argd or mos.
        smoothing: how to resample and smooth the paths first; None takes them as they are.
        collapse: join frames that have the same label into one span.
        origin: for tpcc, the point of view; by default, where the human is first seen.
        sizes: for rcc8 and ra, the sides in metres of the human's square and the robot's.
        tolerance: for rcc8, in metres.
        bands: for argd, the outer edge of each band in metres.
        dead_band: for mos, the speed in m/s up to which someone is stationary.

    Returns:
        Spans in order of time, each with a `label`, and a `start` and an `end` in s.
    """
    times, human, robot = encounter.times, encounter.human_xy, encounter.robot_xy
    if smoothing:
        ticks, human, robot = resampled(smoothing, times, human, robot)
        times = times[0] + ticks
    match relation:
        case "tpcc":
            first_seen = encounter.human_xy[np.isfinite(encounter.human_xy).all(axis=1)][0]
            labels = relations.ternary_point(first_seen if origin is None else origin, robot, human)
        case "rcc8":
            labels = relations.rcc8(boxes(human, sizes[0]), boxes(robot, sizes[1]), tolerance)
        case "ra":
            labels = relations.rectangle_algebra(boxes(human, sizes[0]), boxes(robot, sizes[1]))
        case "cardir":
            labels = relations.cardinal_direction(human, robot)
        case "argd":
            labels = relations.distance_band(human, robot, bands)
        case "mos":
            return _spans(_motion(times, human, robot, dead_band), times[:-1], times[1:], collapse)
        case _:
            raise ValueError(f"{relation!r} is no relation. Choose from {', '.join(RELATIONS)}.")
    # A frame's label lasts until the next frame, if that has a label too.
    ends = np.append(np.where(labels[1:] != "", times[1:], times[:-1]), times[-1])
    return _spans(labels, times, ends, collapse)


def _motion(
    times: np.ndarray, human: np.ndarray, robot: np.ndarray, dead_band: float
) -> np.ndarray:
    if not 0 <= dead_band < math.inf:
        raise ValueError(f"The dead band is {dead_band}. Give m/s, from 0 up.")
    first, second = relations.moving_or_stationary([human, robot], dead_band * np.diff(times))
    return np.where(
        (first != "") & (second != ""), np.char.add(first, np.char.add(",", second)), ""
    )


def _spans(
    labels: np.ndarray, starts: np.ndarray, ends: np.ndarray, collapse: bool
) -> list[RelationSpan]:
    begins = np.ones(len(labels) + 1, bool)
    if collapse:
        begins[1:-1] = labels[1:] != labels[:-1]
    edges = np.flatnonzero(begins)
    columns = labels[edges[:-1]], starts[edges[:-1]], ends[edges[1:] - 1]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [RelationSpan(*row) for row in rows if row[0]]
