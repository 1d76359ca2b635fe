"""Turns the steps of a pipeline into rows of tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hrsi_sim.experiments import tables
from hrsi_sim.experiments.pipeline import Judged, Step
from hrsi_sim.experiments.world import Moment
from hrsi_sim.scenarios import Scenario
from qtc import FinishedEncounter
from tracking import Scan, Track

ROBOT = 0  # the id of the only robot

Columns = Sequence[Any]


class Recorder:
    """Holds on to whole steps and builds columns in bulk, which is far cheaper than by the row."""

    def __init__(self, scenario: Scenario, classes: list[str]) -> None:
        self._schemas = {name: tables.schema(name, classes) for name in tables.COLUMNS}
        self._step = scenario.step
        self._intervals: dict[str, float | None] = scenario.record.model_dump()
        self._steps: list[Step] = []
        self._encounters: Judged = []

    def add(self, step: Step) -> None:
        self._steps.append(step)
        self._encounters += step.encounters

    def add_encounters(self, encounters: Judged) -> None:
        self._encounters += encounters

    def drain(self) -> dict[str, pa.Table]:
        """Every table's rows since the last call."""
        columns = {
            "truth": _truth([step.moment for step in self._due("truth")]),
            "robot": _robot([step.moment for step in self._due("robot")]),
            "tracks": _tracks([(step.moment.time, step.tracks) for step in self._due("tracks")]),
            "scans": _scans([step.scan for step in self._due("scans")]),
            "states": _states(self._encounters),
            "encounters": _encounters(self._encounters),
        }
        self._steps, self._encounters = [], []
        return {
            name: pa.table(list(columns[name]), schema=schema)
            if columns[name]
            else schema.empty_table()
            for name, schema in self._schemas.items()
        }

    def _due(self, table: str) -> list[Step]:
        interval = self._intervals[table]
        if interval is None or not self._steps:
            return []
        every = max(round(interval / self._step), 1)
        first = round(self._steps[0].moment.time / self._step)
        return self._steps[-first % every :: every]


def _truth(moments: list[Moment]) -> Columns:
    if not moments:
        return ()
    times, _, ids, positions, velocities = zip(*moments, strict=True)
    return (
        np.repeat(times, [len(people) for people in ids]),
        np.concatenate(ids),
        *np.concatenate(positions).T,
        *np.concatenate(velocities).T,
    )


def _robot(moments: list[Moment]) -> Columns:
    return list(zip(*((moment.time, ROBOT, *moment.robot) for moment in moments), strict=True))


def _tracks(frames: list[tuple[float, list[Track]]]) -> Columns:
    tracks = [track for _, in_sight in frames for track in in_sight]
    if not tracks:
        return ()
    covariances = np.array([track.covariance for track in tracks])
    return (
        [time for time, in_sight in frames for _ in in_sight],
        np.full(len(tracks), ROBOT),
        [track.id for track in tracks],
        *np.array([track.position for track in tracks]).T,
        *np.array([track.velocity for track in tracks]).T,
        *covariances[:, [0, 0, 1], [0, 1, 1]].T,
    )


def _scans(scans: list[Scan]) -> Columns:
    if not scans:
        return ()
    counts = np.array([scan.ranges for scan in scans], np.float32)
    counts[np.isinf(counts)] = 0.0
    counts = (counts / tables.RANGE_UNIT + 0.5).astype(tables.RANGE_TYPE)
    return (
        [scan.time for scan in scans],
        np.full(len(scans), ROBOT),
        *np.array([scan.pose for scan in scans]).T,
        [row.tobytes() for row in counts],
    )


def _states(encounters: Judged) -> Columns:
    if not encounters:
        return ()
    found = [encounter for encounter, _ in encounters]
    return (
        np.concatenate([one.times for one in found]),
        np.repeat([one.id for one in found], [len(one.times) for one in found]),
        np.concatenate([one.states for one in found]),
        *np.concatenate([_poses(one) for one in found]).T,
        *np.concatenate([one.probabilities for one in found]).T,
    )


def _poses(found: FinishedEncounter) -> np.ndarray:
    """Where the two were seen last, at the time of each state."""
    rows = found.encounter.rows()
    return rows[np.searchsorted(rows[:, 0], found.times + 1e-6) - 1, 1:]


def _encounters(encounters: Judged) -> Columns:
    rows = (
        (
            *(found.id, ROBOT, found.track, truth.person, found.start, found.end),
            *(found.label, found.probability),
            *(truth.label, truth.variant, truth.intention_start, truth.outcome),
            found.least_distance,
        )
        for found, truth in encounters
    )
    return list(zip(*rows, strict=True))
