"""A laser recording, tracked and classified once, and kept in memory as a run."""

import dataclasses
from collections.abc import Iterable

import numpy as np
import pandas as pd

from qtc import EncounterClassifier, EncounterMonitor, FinishedEncounter
from tracking import LegTracker, Scan, Track
from viewers.sources.base import ROBOT_RADIUS, SPREAD, TOLERANCE
from viewers.sources.runs import AGENT_COLUMNS, BELIEVED_POSE, FIRST_FRAME, TRACK_COLUMNS, RunSource

KEPT_INTERVAL = 0.09  # s; every scan is tracked, but about ten a second are kept to be shown
LONGEST_PAUSE = 60.0  # s; a longer one, or a clock that is set back, is cut down to `SEAM`
SEAM = 3.0  # s
LATEST_STAMP = 1.0  # s; further back, the clock has been set back
ENCOUNTER_COLUMNS = ("id", "track", "start", "end", "label", "probability", "least_distance")

Pose = tuple[float, float, float]


class RecordingSource(RunSource):
    contents = ("robot", "human", "scan", "legs", "tracks", "personal space")


class TrackedRecording:
    """Its clock starts with the first scan. Without odometry, all is seen from the robot."""

    grid = None
    robot_radius = ROBOT_RADIUS

    def __init__(
        self, name: str, scans: Iterable[tuple[Scan, Pose | None]], model: EncounterClassifier
    ) -> None:
        self.name, self.classes, self.goals = name, list(model.classes_), np.empty((0, 2))
        self.fixtures: dict[str, np.ndarray] = {}
        self.simulated_seconds = 0.0
        self._scans: list[Scan] = []
        self._poses: list[Pose] = []
        self._tracks: list[tuple[float, ...]] = []
        encounters = self._perceive(scans, model)
        if not self._scans:
            raise ValueError(f"{name} holds no scans. Choose another topic or recording.")
        self._times = np.array([scan.time for scan in self._scans])
        robot = pd.DataFrame(np.tile(self._poses, 2), columns=["x", "y", "yaw", *BELIEVED_POSE])
        tracks = pd.DataFrame(self._tracks, columns=["time", "id", *TRACK_COLUMNS], dtype=float)
        listed = [[getattr(each, name) for name in ENCOUNTER_COLUMNS] for each in encounters]
        columns = ["time", "encounter", "state", *AGENT_COLUMNS, *self.classes]
        states = np.vstack([np.empty((0, len(columns))), *map(_state_rows, encounters)])
        self._tables = {
            "robot": robot.assign(time=self._times, id=0, speed=0.0),
            "tracks": tracks.assign(robot=0),
            "truth": tracks[:0],
            "states": pd.DataFrame(states, columns=columns).astype({"state": int}),
            "encounters": pd.DataFrame(listed, columns=ENCOUNTER_COLUMNS).assign(robot=0),
        }

    def table(
        self, name: str, start: float | None = None, end: float | None = None
    ) -> pd.DataFrame:
        rows = self._tables[name]
        return rows if start is None or end is None else rows[rows["time"].between(start, end)]

    def scan_at(self, time: float) -> Scan | None:
        count = int(np.searchsorted(self._times, time + TOLERANCE))
        return self._scans[count - 1] if count else None

    def _perceive(
        self, scans: Iterable[tuple[Scan, Pose | None]], model: EncounterClassifier
    ) -> list[FinishedEncounter]:
        tracker, monitor, encounters = LegTracker(), EncounterMonitor(model), []
        latest: float | None = None
        for scan, robot in scans:
            tracks = tracker.update(scan)
            passed = FIRST_FRAME if latest is None else scan.time - latest
            if -LATEST_STAMP < passed <= 0:  # a second laser, or a stamp that came late
                continue
            latest = scan.time
            self.simulated_seconds += passed if 0 < passed < LONGEST_PAUSE else SEAM
            time, pose = self.simulated_seconds, robot or (0.0, 0.0, 0.0)
            ids, positions = [one.id for one in tracks], [one.position for one in tracks]
            encounters += monitor.update(time, pose[:2], pose[2], ids, positions)
            if not self._scans or time - self._scans[-1].time >= KEPT_INTERVAL:
                self._keep(time, scan, pose, tracks)
        return encounters + monitor.finish()

    def _keep(self, time: float, scan: Scan, pose: Pose, tracks: list[Track]) -> None:
        ranges = np.asarray(scan.ranges, np.float32)
        self._scans.append(dataclasses.replace(scan, time=time, ranges=ranges))
        self._poses.append(pose)
        for one in tracks:
            spread = one.covariance[SPREAD]
            self._tracks.append((time, one.id, *one.position, *one.velocity, *spread))


def _state_rows(found: FinishedEncounter) -> np.ndarray:
    agents = found.encounter.rows()
    agents = agents[np.searchsorted(agents[:, 0], found.times + TOLERANCE) - 1, 1:]
    ids = np.full(len(found.times), found.id)
    return np.column_stack([found.times, ids, found.states, agents, found.probabilities])
