"""Write scans, transforms, odometry and maps as a recording that ROS can play."""

import math
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from rosbags import interfaces, rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from tracking.files import check_file, scratch_beside, store
from tracking.recordings.scans import LASER_SCAN, ODOMETRY, TRANSFORMS
from tracking.scan import Pose, Scan

OCCUPANCY_GRID = "nav_msgs/msg/OccupancyGrid"
METADATA = "metadata.yaml"
SIGNATURE = ("written_by", "hrsi-sim")
# The exports of release 0.1.0 bear no signature, and are known by their topics.
UNSIGNED_TOPICS = {"/ground_truth", "/map", "/odom", "/scan", "/tf", "/tf_static"}
Link = tuple[str, str, Pose]  # parent frame, child frame, and the child's pose in the parent


@contextmanager
def write_bag(path: str | os.PathLike[str], force: bool = False) -> Iterator["BagWriter"]:
    """A name that ends in .bag gives ROS 1, .mcap one MCAP file, and any other a ROS 2 folder."""
    path = Path(path)
    is_folder = path.suffix not in (".bag", ".mcap")
    _own_files(path, force) if is_folder else check_file(path, force)
    with scratch_beside(path) as scratch:
        draft = scratch / path.resolve().name
        writer: rosbag1.Writer | rosbag2.Writer
        if path.suffix == ".bag":
            writer = rosbag1.Writer(draft)
        else:
            plugin = rosbag2.StoragePlugin["SQLITE3" if is_folder else "MCAP"]
            writer = rosbag2.Writer(draft, version=8, storage_plugin=plugin)
            writer.set_custom_data(*SIGNATURE)
        try:
            with writer:
                yield BagWriter(writer)
        except sqlite3.OperationalError as error:  # SQLite's word for a full disk
            raise OSError(f"{path} cannot be written ({error}). Free some space.") from None
        if is_folder:
            _replace_folder(draft, path, force)
        else:
            with next(draft.glob("*.mcap"), draft).open("rb") as file:
                store(file, path, force)


def _own_files(folder: Path, force: bool) -> list[Path]:
    """The files of an earlier export that may be replaced. Raises if none may be written here."""
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return []
    try:
        about = yaml.safe_load((folder / METADATA).read_bytes())["rosbag2_bagfile_information"]
        topics = {each["topic_metadata"]["name"] for each in about["topics_with_message_count"]}
        is_ours = SIGNATURE in (about["custom_data"] or {}).items() or (
            about["ros_distro"] == "rosbags" and topics == UNSIGNED_TOPICS
        )
        (name,) = about["relative_file_paths"]
        data = folder / Path(name).name
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        is_ours = False
    if not is_ours:
        raise FileExistsError(f"{folder} is not a bag that hrsi-sim wrote. Choose another name.")
    if not force:
        raise FileExistsError(
            f"{folder} exists. Choose another name, or add --force to replace it."
        )
    return [data, folder / METADATA]


def _replace_folder(draft: Path, folder: Path, force: bool) -> None:
    earlier = _own_files(folder, force)
    if not earlier:
        draft.rename(folder.resolve())  # fails if another process has filled it since
        return
    fresh = {folder / each.name: each for each in draft.iterdir()}
    for path in fresh.keys() - set(earlier):
        if os.path.lexists(path):
            raise FileExistsError(f"{path} is in the way, and hrsi-sim did not write it. Move it.")
    for path in set(earlier) - fresh.keys():
        path.unlink(missing_ok=True)
    for path, each in fresh.items():
        each.replace(path)


class BagWriter:
    def __init__(self, writer: rosbag1.Writer | rosbag2.Writer) -> None:
        self._writer = writer
        self._ros1 = isinstance(writer, rosbag1.Writer)
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        if self._ros1:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self._types.register(get_types_from_msg(definition, TRANSFORMS[0]))
        self._connections: dict[str, interfaces.Connection] = {}

    def scan(self, topic: str, frame: str, scan: Scan) -> None:
        if scan.angles is not None:
            raise ValueError("A LaserScan message cannot hold unevenly spaced beams.")
        fields = {
            "header": _header(scan.time, frame),
            "angle_min": scan.angle_min,
            "angle_max": scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
            "angle_increment": scan.angle_increment,
            "range_min": scan.range_min,
            "range_max": scan.range_max,
            "ranges": scan.ranges,
        }
        self.write(topic, LASER_SCAN, scan.time, fields)

    def transforms(self, topic: str, time: float, links: Iterable[Link]) -> None:
        stamped = [
            {
                "header": _header(time, parent),
                "child_frame_id": child,
                "transform": dict(zip(("translation", "rotation"), _parts(pose), strict=True)),
            }
            for parent, child, pose in links
        ]
        self.write(topic, TRANSFORMS[0], time, {"transforms": stamped}, topic.endswith("_static"))

    def odometry(self, topic: str, time: float, link: Link, speed: float, turn_rate: float) -> None:
        fields = {
            "header": _header(time, link[0]),
            "child_frame_id": link[1],
            "pose": {"pose": _pose(link[2])},
            "twist": {"twist": {"linear": {"x": speed}, "angular": {"z": turn_rate}}},
        }
        self.write(topic, ODOMETRY, time, fields)

    def map(
        self, time: float, occupancy: np.ndarray, resolution: float, origin: Sequence[float]
    ) -> None:
        """`occupancy` is [row, column] with row 0 at the bottom: 0 free, 100 wall, -1 unknown."""
        height, width = occupancy.shape
        info = {"resolution": resolution, "width": width, "height": height, "origin": _pose(origin)}
        fields = {"header": _header(time, "map"), "info": info, "data": occupancy.ravel()}
        self.write("/map", OCCUPANCY_GRID, time, fields, latched=True)

    def write(
        self, topic: str, type_: str, time: float, fields: dict[str, Any], latched: bool = False
    ) -> None:
        """Write any standard message from nested dicts. Fields that are left out are zero."""
        if topic not in self._connections:
            options: dict[str, Any] = {}
            if latched:
                options = {"latching": 1} if self._ros1 else {"offered_qos_profiles": [_latch()]}
            self._connections[topic] = self._writer.add_connection(
                topic, type_, typestore=self._types, **options
            )
        serialize = self._types.serialize_ros1 if self._ros1 else self._types.serialize_cdr
        data = serialize(self._message(type_, fields), type_)
        self._writer.write(self._connections[topic], round(time * 1e9), data)

    def _message(self, type_: str, fields: dict[str, Any]) -> Any:
        layout = self._types.fielddefs[type_][1]
        return self._types.types[type_](
            *(self._value(kind, fields.get(name)) for name, kind in layout)
        )

    def _value(self, kind: tuple[interfaces.Nodetype, Any], given: Any) -> Any:
        node, detail = kind
        if node == interfaces.Nodetype.NAME:
            return self._message(detail, given or {})
        if node == interfaces.Nodetype.BASE:
            return given or ("" if detail[0] == "string" else 0)
        (inner, element), length = detail
        if inner == interfaces.Nodetype.NAME:
            return [self._message(element, each) for each in given or ()]
        return np.ascontiguousarray([0] * length if given is None else given, dtype=element[0])


def _header(time: float, frame: str) -> dict[str, Any]:
    seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
    return {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}


def _parts(pose: Sequence[float]) -> tuple[dict[str, float], dict[str, float]]:
    return {"x": pose[0], "y": pose[1]}, {"z": math.sin(pose[2] / 2), "w": math.cos(pose[2] / 2)}


def _pose(pose: Sequence[float]) -> dict[str, dict[str, float]]:
    return dict(zip(("position", "orientation"), _parts(pose), strict=True))


def _latch() -> interfaces.Qos:
    """ROS 2's way to keep a message for those who subscribe late."""
    forever = interfaces.QosTime(9223372036, 854775807)
    return interfaces.Qos(
        interfaces.QosHistory.KEEP_LAST,
        1,
        interfaces.QosReliability.RELIABLE,
        interfaces.QosDurability.TRANSIENT_LOCAL,
        forever,
        forever,
        interfaces.QosLiveliness.AUTOMATIC,
        forever,
        avoid_ros_namespace_conventions=False,
    )
