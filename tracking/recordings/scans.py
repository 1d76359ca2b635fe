"""Laser scans from a recording, each with the pose that it was taken from."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracking.scan import Beams, Pose, Scan

LASER_SCAN = "sensor_msgs/msg/LaserScan"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
BAG_FILE = re.compile(r"\.(bag|mcap|db3)(\.active|\.zstd)?$", re.IGNORECASE)

Topics = str | Sequence[str] | None
Progress = Callable[[float], None] | None


@dataclass(slots=True)
class PoseReport:
    """Where the poses of a recording came from. Its text says so in a sentence or two."""

    pose_source: str = "none"  # or "tf", "odometry", or "log" for a CARMEN log
    pose_topics: list[str] = field(default_factory=list)
    frame: str | None = None  # None: results are relative to the laser
    scans_without_pose: int = 0  # left out, unless no scan has a pose

    def __str__(self) -> str:
        count = self.scans_without_pose
        if not self.frame:
            return (
                f"All {count} scans had no pose from tf or odometry, "
                "so positions are relative to the laser."
            )
        topics = f" ({', '.join(self.pose_topics)})" if self.pose_topics else ""
        source = "the log" if self.pose_source == "log" else self.pose_source
        return (
            f"Poses came from {source}{topics}, in the frame {self.frame}. "
            f"{count} scans had none{', and were left out' if count else ''}."
        )


def is_recording(path: str | os.PathLike[str]) -> bool:
    """Whether a path is named like a ROS bag, an MCAP file or a zip of one, or is a CARMEN log."""
    from tracking.recordings.carmen import is_log

    path = Path(path)
    if not path.is_dir():
        return _named_like_a_bag(path) or is_log(path)
    names = [each.name for each in path.glob("*")]
    # A folder of tables may keep the ROS 1 bags that they came from.
    tables = any(name.endswith((".csv", ".tsv")) for name in names)
    parts = (found[1] for found in map(BAG_FILE.search, names) if found)
    return "metadata.yaml" in names or any(kind != "bag" or not tables for kind in parts)


def read_scans(
    path: str | os.PathLike[str],
    topic: Topics = None,
    *,
    frame: str | None = None,
    progress: Progress = None,
    report: PoseReport | None = None,
) -> Iterator[Scan]:
    """Stream the scans of a recording, in the order in which they were recorded.

    Args:
        path: a ROS 1 bag, a ROS 2 bag, an MCAP file or a CARMEN log.
        topic: needed only when there are several lasers. Give a list to fuse them.
        frame: of the poses; by default the odometry's.
        progress: is called with the share that is done.
        report: is filled in with where the poses came from, before the first scan.

    Returns:
        Scans whose poses are all None if the recording has no tf or odometry. Otherwise every
        scan has one, and those that the transforms do not cover are left out with a warning.
    """
    pairs = read_scans_with_robot(path, topic, frame=frame, progress=progress, report=report)
    return (scan for scan, _ in pairs)


def read_scans_with_robot(
    path: str | os.PathLike[str],
    topic: Topics = None,
    *,
    frame: str | None = None,
    progress: Progress = None,
    report: PoseReport | None = None,
) -> Iterator[tuple[Scan, Pose | None]]:
    """As `read_scans`, with the pose of the robot's base beside each scan."""
    from tracking.recordings.carmen import is_log, log_scans
    from tracking.recordings.poses import bag_scans

    path, frame = Path(path), (frame or "").lstrip("/") or None
    read = log_scans if not _named_like_a_bag(path) and is_log(path) else bag_scans
    usable, fault = 0, None
    for scan, robot in read(path, topic, frame, progress, report or PoseReport()):
        try:
            Beams.of(scan)
        except ValueError as error:
            fault = fault or f"{path}, {error}"
            continue
        usable += 1
        yield scan, robot
    if fault and not usable:
        raise ValueError(fault)
    if fault:
        warnings.warn(f"{fault} Such scans were left out.", stacklevel=2)
    if progress:
        progress(1.0)


def choose_lasers(path: Path, topic: Topics, lasers: list[str]) -> set[str]:
    """Those of a recording's lasers that were asked for, or its only one."""
    choices = ", ".join(lasers)
    if not topic:
        if len(lasers) > 1:
            raise ValueError(
                f"{path} has several lasers: {choices}. "
                "Name one as the topic (--topic), or several to fuse them."
            )
        return set(lasers)
    known = {name.lstrip("/"): name for name in lasers}
    asked = {name.lstrip("/") for name in ([topic] if isinstance(topic, str) else topic)}
    if missing := asked - known.keys():
        slash = "/" * lasers[0].startswith("/")
        raise ValueError(f"{path} has no scans on {slash}{min(missing)}. Choose from: {choices}.")
    return {known[name] for name in asked}


def _named_like_a_bag(path: Path) -> bool:
    name = path.name.lower()
    return bool(BAG_FILE.search(name)) or name.endswith(".zip") or name == "metadata.yaml"
