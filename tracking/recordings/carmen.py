"""The scans of a CARMEN log: a text file with a message on each line, and a pose in each scan."""

import bz2
import gzip
import math
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from tracking.recordings.scans import PoseReport, Progress, Topics, choose_lasers
from tracking.scan import Pose, Scan

# A log may hold each scan in several forms. These are the forms of each laser, the best first.
LASERS = (
    ("ROBOTLASER1", "FLASER", "RAWLASER1"),
    ("ROBOTLASER2", "RLASER", "RAWLASER2"),
    ("RAWLASER3",),
    ("RAWLASER4",),
)
KINDS = {kind for forms in LASERS for kind in forms}
SIGN = re.compile(rf"\s*(# CARMEN|({'|'.join(sorted(KINDS))})\s+\d)")
NO_RETURN = 50.0  # m; loggers write 50, 51.06, 81.83 and more
LONGEST_MOUNT = 2.0  # m from the robot's centre to its laser
LONGEST_LINE = 2**21  # characters
BROKEN = (OSError, EOFError, zlib.error)


def is_log(path: Path) -> bool:
    """Logs are also named .log or .txt, as tables are, so the first lines decide."""
    if ".clf" in (suffix.lower() for suffix in path.suffixes[-2:]):
        return True
    if not path.is_file():
        return False
    try:
        with _open(path) as file:
            return any(SIGN.match(file.readline(4096)) for _ in range(1000))
    except BROKEN:
        return False


def log_scans(
    path: Path, topic: Topics, frame: str | None, progress: Progress, report: PoseReport
) -> Iterator[tuple[Scan, Pose | None]]:
    faults: list[str] = []
    counts: Counter[str] = Counter()
    corrected = False  # a mapper rewrote the laser's poses, and left the robot's in another frame
    for kind, scan, robot in _scans(path, faults.append):
        counts[kind] += 1
        if scan.pose and robot:
            corrected |= math.dist(scan.pose[:2], robot[:2]) > LONGEST_MOUNT
    if not counts:
        raise ValueError(
            f"{path}{faults[0] if faults else ' has no FLASER, ROBOTLASER or RAWLASER line'}. "
            "Give a log as CARMEN's logger wrote it."
        )
    if faults:
        more = f" So were {len(faults) - 1} more." * (len(faults) > 1)
        warnings.warn(f"{path}{faults[0]}. It was left out.{more}", stacklevel=2)
    best = [next(filter(counts.get, forms)) for forms in LASERS if counts.keys() & forms]
    kinds = choose_lasers(path, topic, sorted(counts) if topic else best)
    total = sum(counts[kind] for kind in kinds)
    _report(path, kinds, frame, total, report)
    count, backward, latest = 0, 0, dict.fromkeys(kinds, -math.inf)
    for kind, scan, robot in _scans(path, lambda _: None):
        if kind in kinds:
            count, backward = count + 1, backward + (scan.time < latest[kind])
            latest[kind] = scan.time
            yield scan, scan.pose if corrected else robot
            if progress:
                progress(min(count / total, 1.0))
    if backward:
        warnings.warn(
            f"{path}: time goes back at {backward} of {count} scans. They keep the log's order.",
            stacklevel=2,
        )


def _report(path: Path, kinds: set[str], frame: str | None, total: int, report: PoseReport) -> None:
    if raw := sorted(kind for kind in kinds if kind.startswith("RAW")):
        report.scans_without_pose = total
        if frame or len(kinds) > 1:
            raise ValueError(
                f"{path}: {raw[0]} has no poses. Use no map, no frame and one laser at a time."
            )
    elif frame in (None, "odom"):
        report.pose_source, report.pose_topics, report.frame = "log", sorted(kinds), "odom"
    else:
        raise ValueError(
            f"{path} has no frame {frame!r}. The poses of a CARMEN log are in 'odom'; "
            "name that frame if they fit your map."
        )


def _open(path: Path) -> IO[str]:
    openers: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open}
    return openers.get(path.suffix.lower(), open)(
        path, "rt", encoding="utf-8-sig", errors="replace"
    )


def _scans(path: Path, fault: Callable[[str], None]) -> Iterator[tuple[str, Scan, Pose | None]]:
    number = 0
    with _open(path) as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                words = line.split()
                if words and words[0] in KINDS:
                    try:
                        yield words[0], *_parse(words)
                    except IndexError:
                        fault(f", line {number}: {words[0]} breaks off after {len(words)} words")
                    except ValueError as error:
                        fault(f", line {number}: {error}")
        except BROKEN as error:
            fault(f", line {number + 1}: the rest is truncated or damaged ({error})")


def _parse(words: list[str]) -> tuple[Scan, Pose | None]:
    kind, reach = words[0], NO_RETURN
    if kind in ("FLASER", "RLASER"):
        ranges, rest = _counted(words[1:])
        (first, step), lengths = _sick_fan(len(ranges)), [9]
    else:
        _, first, _, step, reach = (float(words[index]) for index in range(1, 6))
        ranges, rest = _counted(words[8:])
        _, rest = _counted(rest)  # remissions
        lengths = [3] if kind.startswith("RAW") else [14, 13]  # early logs lack the turn axis
    if len(rest) not in lengths:
        raise ValueError(f"{kind} has {len(rest)} words after its readings, not {lengths[0]}")
    time, *poses = map(float, [rest[-1], *rest[:-3][:6]])
    if not math.isfinite(time + sum(poses)):
        raise ValueError(f"the time is {time} and the poses are {poses}")
    laser = (poses[0], poses[1], poses[2]) if poses else None
    robot = (poses[3], poses[4], poses[5]) if poses else None
    readings = np.array(ranges, dtype=np.float64)
    return Scan(time, readings, first, step, 0.0, min(reach or NO_RETURN, NO_RETURN), laser), robot


def _counted(words: list[str]) -> tuple[list[str], list[str]]:
    """The values that follow their count, and the words after them."""
    end = 1 + int(words[0])
    if not 0 < end <= len(words):
        raise ValueError(f"{words[0]} readings are announced, but {len(words) - 1} words follow")
    return words[1:end], words[end:]


def _sick_fan(beams: int) -> tuple[float, float]:
    """The first angle and the step. Old logs give neither, and often omit a SICK's last beam."""
    span = math.radians(100 if beams in (400, 401) else 180)
    return -span / 2, span / (beams if beams in (180, 360, 400) else max(beams - 1, 1))
