"""Perception on a laser recording."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from hrsi_sim.perception.parts import Perception
from hrsi_sim.perception.perceiver import Perceiver
from hrsi_sim.perception.recorded_depth import scans_for
from qtc import FinishedEncounter, Predictor
from tracking import Scan, StaticMap, Track
from tracking.scan import Pose


class Percept(NamedTuple):
    """One scan, and what came of it."""

    scan: Scan  # with the laser's pose, from scan matching if the recording has none
    robot: Pose
    tracks: list[Track]
    ended: list[FinishedEncounter]


def recorded_encounters(
    path: str | os.PathLike[str],
    model: Predictor | None = None,
    topic: str | Sequence[str] | None = None,
    *,
    static_map: StaticMap | None = None,
    frame: str | None = None,
    progress: Callable[[float], None] | None = None,
    perception: Perception | None = None,
) -> Iterator[FinishedEncounter]:
    """The encounters in a laser recording, as each one ends.

    Without tf or odometry, the robot is taken to be where scan matching puts the laser.

    Args:
        path: a ROS 1 or ROS 2 bag, or an MCAP file.
        model: a predictor, in place of that of `perception`.
        topic: the laser's, if there are several. A topic of depth images beside it is fused.
        static_map: the building, whose walls are never people.
        frame: as for `tracking.read_scans`, but "map" by default when there is a map.
        progress: is called with the fraction done.
        perception: parts in place of the default ones.

    Yields:
        Each encounter with its predicted label, in the order in which they end.
    """
    perceiver = perceiver_for(perception, model, static_map)
    frame = frame or ("map" if static_map else None)
    scans = scans_for(perceiver, path, topic, frame=frame, progress=progress)
    for percept in replay(perceiver, scans):
        yield from percept.ended
    yield from perceiver.finish()


def perceiver_for(
    perception: Perception | None, model: Predictor | None, static_map: StaticMap | None
) -> Perceiver:
    parts = Perception().replaced(perception, model)
    return Perceiver(parts, parts.predictor.build(), static_map)


def replay(perceiver: Perceiver, scans: Iterable[tuple[Scan, Pose | None]]) -> Iterator[Percept]:
    """Take scans, each with the robot's pose, through perception. The last encounters stay open."""
    for scan, robot in scans:
        tracks, pose = [*perceiver.track(scan)], perceiver.tracker.laser_pose
        ended = perceiver.follow(scan.time, robot or pose, tracks)
        if perceiver.latest == scan.time:
            yield Percept(dataclasses.replace(scan, pose=pose), robot or pose, tracks, ended)
