"""Laser scans from a recording, each with the pose that it was taken from."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tracking.recordings.transforms import ALWAYS, Transforms, planar
from tracking.scan import Beams, Pose, Scan

if TYPE_CHECKING:
    from tracking.recordings.bags import Bag

LASER_SCAN = "sensor_msgs/msg/LaserScan"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
LOOK_AHEAD = 5.0  # s of the recording that are read before a scan's pose is looked up
MOST_WAITING = 1000  # scans
STALE = 1.0  # s without a transform
WORLD_FRAMES = ("map", "world", "earth")
ROBOT_FRAMES = ("base_link", "base_footprint")

Topics = str | Sequence[str] | None
Progress = Callable[[float], None] | None


def is_recording(path: str | os.PathLike[str]) -> bool:
    """Whether a path is named like a ROS 1 bag, a ROS 2 bag, an MCAP file or a zip of one."""
    path = Path(path)
    if path.is_dir():
        return any(next(path.glob(name), None) for name in ("metadata.yaml", "*.mcap", "*.db3"))
    name = path.name.lower().removesuffix(".active")
    return name.endswith((".bag", ".mcap", ".db3", ".zip")) or name == "metadata.yaml"


def read_scans(
    path: str | os.PathLike[str],
    topic: Topics = None,
    *,
    frame: str | None = None,
    progress: Progress = None,
) -> Iterator[Scan]:
    """Stream the scans of a recording, in the order in which they were recorded.

    `topic` is needed only when there are several lasers; give a list to fuse them. Poses are in
    `frame`, by default the odometry frame, and None if the recording has no tf or odometry.
    """
    return (scan for scan, _ in read_scans_with_robot(path, topic, frame=frame, progress=progress))


def read_scans_with_robot(
    path: str | os.PathLike[str],
    topic: Topics = None,
    *,
    frame: str | None = None,
    progress: Progress = None,
) -> Iterator[tuple[Scan, Pose | None]]:
    """As `read_scans`, with the pose of the robot's base beside each scan."""
    from tracking.recordings.bags import Bag

    with Bag(path) as bag, _standard_messages(bag):
        lasers = _choose_lasers(bag, topic)
        locator = _Locator(bag, frame, fusing=len(lasers) > 1)
        usable, fault = 0, None
        for recorded, message in _delayed(bag, lasers, locator):
            scan, robot = locator.place(recorded, message)
            try:
                Beams.of(scan)
            except ValueError as error:
                fault = fault or f"{bag.path}, {error}"
                continue
            usable += 1
            yield scan, robot
            if progress:
                progress(bag.progress)
    if fault and not usable:
        raise ValueError(fault)
    if fault:
        warnings.warn(f"{fault} Such scans were left out.", stacklevel=2)
    if progress:
        progress(1.0)


@contextmanager
def _standard_messages(bag: "Bag") -> Iterator[None]:
    """A recording defines its own message types, so they may lack the usual fields."""
    try:
        yield
    except AttributeError as error:
        if not hasattr(error.obj, "__msgtype__"):
            raise
        raise ValueError(
            f"{bag.path}: its {error.obj.__msgtype__} has no {error.name}, so it is damaged or "
            "not the standard message. Copy or record it again."
        ) from None


def _delayed(bag: "Bag", lasers: set[str], locator: "_Locator") -> Iterator[tuple[float, Any]]:
    """Hold each scan back until the locator has heard what came after it."""
    waiting: deque[tuple[float, Any]] = deque()
    for topic, recorded, message in bag.messages({*lasers, *locator.topics}):
        if topic in lasers:
            waiting.append((recorded, message))
        else:
            locator.hear(topic, recorded, message)
        while waiting and (recorded - waiting[0][0] > LOOK_AHEAD or len(waiting) > MOST_WAITING):
            yield waiting.popleft()
    yield from waiting


def _choose_lasers(bag: "Bag", topic: Topics) -> set[str]:
    lasers = sorted(name for name, type_ in bag.topics.items() if type_ == LASER_SCAN)
    if not lasers:
        raise ValueError(
            f"{bag.path} has no LaserScan messages. Its topics are: "
            f"{', '.join(sorted(bag.topics)) or 'none'}."
        )
    choices = ", ".join(lasers)
    if not topic:
        if len(lasers) > 1:
            raise ValueError(
                f"{bag.path} has several lasers: {choices}. "
                "Name one as the topic (--topic), or several to fuse them."
            )
        return set(lasers)
    chosen = {"/" + name.lstrip("/") for name in ([topic] if isinstance(topic, str) else topic)}
    if missing := chosen - set(lasers):
        raise ValueError(f"{bag.path} has no scans on {min(missing)}. Choose from: {choices}.")
    return chosen


class _Locator:
    """Follows tf and odometry, and says where the laser and the robot were."""

    def __init__(self, bag: "Bag", frame: str | None, fusing: bool) -> None:
        self._path, self._fusing = bag.path, fusing
        self._world = frame and frame.lstrip("/")
        self._decided = False
        self._tree = Transforms()
        self._from_tf: set[str] = set()
        self._odometry: tuple[str, str] | None = None  # its frame and the robot's
        self._warned: set[str] = set()
        tf = {name for name, type_ in bag.topics.items() if type_ in TRANSFORMS}
        tf = {name for name in tf if name.endswith(("/tf", "/tf_static"))}
        static = {name for name in tf if name.endswith("tf_static")}
        odometry = [name for name, type_ in bag.topics.items() if type_ == ODOMETRY]
        odometry.sort(key=lambda name: (not name.endswith("/odom"), len(name), name))
        self.topics = (tf - static) | set(odometry[:1])
        for message in bag.messages(static):  # they hold for all time, whenever they were sent
            self.hear(*message)

    def hear(self, topic: str, recorded: float, message: Any) -> None:
        if hasattr(message, "transforms"):
            for link in message.transforms:
                parent, child = _frame(link), link.child_frame_id.lstrip("/")
                time = ALWAYS if topic.endswith("tf_static") else _stamp(link, recorded)
                self._from_tf.add(child)
                self._tree.add(
                    parent, child, time, link.transform.translation, link.transform.rotation
                )
            return
        parent, child = _frame(message) or "odom", message.child_frame_id.lstrip("/") or "base_link"
        self._odometry = parent, child
        ancestry = self._tree.ancestry(child)
        if child in self._from_tf and parent not in ancestry:
            # tf hangs the robot under a footprint, which in the plane is the same place.
            ancestry.append(parent)
        child = ancestry[ancestry.index(parent) - 1] if parent in ancestry else child
        if child not in self._from_tf:
            pose = message.pose.pose
            self._tree.add(
                parent, child, _stamp(message, recorded), pose.position, pose.orientation
            )

    def place(self, recorded: float, message: Any) -> tuple[Scan, Pose | None]:
        time, laser = _stamp(message, recorded), _frame(message)
        if self._odometry and self._tree.lookup(laser, self._odometry[1], time) is None:
            self._warn(f"no transform places {laser!r} on the robot. Taking it to be at its centre")
            laser = self._odometry[1]
        ancestry = self._tree.ancestry(laser)
        if not self._decided:
            self._world, self._decided = self._world or self._choose_world(ancestry), True
        pose = self._tree.lookup(laser, self._world or ancestry[-1], time)
        if pose is None:
            frames = sorted({*self._tree.parents, *self._tree.parents.values()})
            fix = "Choose another frame, or one laser at a time."
            if not frames:
                fix = "Without tf or odometry, use no map, no frame and one laser at a time."
            raise ValueError(
                f"{self._path}: no transform leads from the laser's frame {laser!r} to "
                f"{self._world!r}. Its frames are: {', '.join(frames) or 'none'}. {fix}"
            )
        mirror = -1.0 if pose[2, 2] < 0 else 1.0  # mounted upside down
        scan = Scan(
            time,
            np.asarray(message.ranges, dtype=np.float64),
            mirror * message.angle_min,
            mirror * message.angle_increment,
            message.range_min,
            message.range_max,
            planar(pose) if self._world else None,
        )
        if not self._world:
            return scan, None
        if self._tree.staleness(laser, self._world, time) > STALE:
            self._warn("the transforms stop before the scans do. Holding the last pose")
        base = next((name for name in ancestry if name.endswith(ROBOT_FRAMES)), None)
        base = base or (self._odometry[1] if self._odometry else laser)
        robot = self._tree.lookup(base, self._world, time)
        return scan, planar(pose if robot is None else robot)

    def _choose_world(self, ancestry: list[str]) -> str | None:
        """Odometry drifts, but unlike a map's frame it never jumps, which would look like speed."""
        for name in ancestry[1:]:
            last = name.rpartition("/")[2]
            named_so = last.startswith("odom") or last in WORLD_FRAMES
            if named_so or (self._odometry and name == self._odometry[0]):
                return name
        if self._fusing:
            if len(ancestry) > 1:
                self._warn("there is no odometry. Fusing the lasers as if the robot stood still")
            return ancestry[-1]
        return None

    def _warn(self, trouble: str) -> None:
        if trouble not in self._warned:
            self._warned.add(trouble)
            warnings.warn(f"{self._path}: {trouble}.", stacklevel=4)


def _frame(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def _stamp(message: Any, recorded: float) -> float:
    """Some drivers leave the stamp at zero. So does a simulation, at its very start."""
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9 or recorded
