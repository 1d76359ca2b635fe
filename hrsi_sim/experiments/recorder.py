"""Turns the steps of a pipeline into rows of tables."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hrsi_sim.events import Event
from hrsi_sim.experiments import tables
from hrsi_sim.experiments.pipeline import Judged, Step
from hrsi_sim.experiments.world import Moment, World
from qtc import FinishedEncounter
from tracking import Scan, Track

ROBOT = 0  # the id of the only robot
BATCH = 100  # steps; few enough to stay in the cache, and to spare the garbage collector
NEVER = 2**62  # steps

Columns = Sequence[Any]


class Recorder:
    """Builds columns from a batch of steps at a time, which is far cheaper than by the row."""

    def __init__(self, world: World, classes: list[str]) -> None:
        self._world = world
        self._schemas = {name: tables.schema(name, classes) for name in tables.COLUMNS}
        record, step = world.scenario.record, world.scenario.step
        intervals = {name: getattr(record, name) for name in ("truth", "robot", "tracks", "scans")}
        self._every = {  # steps between rows
            name: NEVER if interval is None else max(round(interval / step), 1)
            for name, interval in intervals.items()
        }
        self._waiting: dict[str, list[Any]] = {name: [] for name in BUILDERS}
        self._batches: dict[str, list[Columns]] = {name: [] for name in BUILDERS}
        self._added = 0

    def next_step_kept(self) -> int:
        """The next step that would be recorded while the robot sleeps."""
        steps = self._world.steps
        return min(
            steps - steps % self._every[name] + self._every[name] for name in ("truth", "robot")
        )

    def add(self, step: Step) -> None:
        world, every, waiting = self._world, self._every, self._waiting
        moment, steps = step.moment, world.steps
        if steps % every["truth"] == 0:
            waiting["truth"].append(moment)
        if steps % every["robot"] == 0:
            believed, battery = world.rover.believed, world.rover.duty.level(moment.time)
            waiting["robot"].append((moment.time, *moment.robot, *believed[:3], battery))
        if step.tracks and steps % every["tracks"] == 0:
            waiting["tracks"].append((moment.time, step.tracks))
        if step.scan is not None and steps % every["scans"] == 0:
            waiting["scans"].append(step.scan)
        if step.encounters:
            self.add_encounters(step.encounters)
        self._added += 1
        if self._added % BATCH == 0:
            self._build()

    def add_encounters(self, encounters: Judged) -> None:
        self._waiting["states"] += encounters
        self._waiting["encounters"] += encounters

    def drain(self) -> dict[str, pa.Table]:
        """Every table's rows since the last call."""
        self._waiting["events"] = self._world.log.drain()
        self._build()
        drained = {}
        for name, batches in self._batches.items():
            schema = self._schemas[name]
            columns = [_joined(parts) for parts in zip(*batches, strict=True)]
            drained[name] = pa.table(columns, schema=schema) if batches else schema.empty_table()
            batches.clear()
        return drained

    def _build(self) -> None:
        for name, waiting in self._waiting.items():
            if waiting:
                self._batches[name].append(BUILDERS[name](waiting))
                waiting.clear()


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return [value for part in parts for value in part]


def _truth(moments: list[Moment]) -> Columns:
    times, _, ids, positions, velocities = zip(*moments, strict=True)
    return (
        np.repeat(times, [len(people) for people in ids]),
        np.concatenate(ids),
        *np.concatenate(positions).T,
        *np.concatenate(velocities).T,
    )


def _robot(rows: list[tuple[float, ...]]) -> Columns:
    times, *values = np.array(rows).T
    return times, np.full(len(rows), ROBOT), *values


def _tracks(frames: list[tuple[float, list[Track]]]) -> Columns:
    tracks = [track for _, in_sight in frames for track in in_sight]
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


def _events(events: list[Event]) -> Columns:
    return list(zip(*events, strict=True))


BUILDERS: dict[str, Callable[[list[Any]], Columns]] = {
    "truth": _truth,
    "robot": _robot,
    "tracks": _tracks,
    "scans": _scans,
    "states": _states,
    "encounters": _encounters,
    "events": _events,
}
