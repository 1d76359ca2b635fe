"""A first pass over a bag, which keeps the stamps of the scans and the transforms."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from tracking.recordings.bags import Bag
from tracking.recordings.clocks import Messages, restarted
from tracking.recordings.scans import ODOMETRY
from tracking.recordings.transforms import Transform

ROW = 10  # numbers: the place in the file, the time of recording, the stamp and the pose
THINNED = 0.25  # s between the poses that are kept of a link at rest
FARTHEST = 1e9  # m


class LaserTopic(NamedTuple):
    topic: str
    frame: str
    scans: Messages  # whose one value is the count of the scans that the file has before it


class Survey(NamedTuple):
    lasers: list[LaserTopic]  # the busiest first
    links: list[Transform]


def survey(
    bag: Bag, lasers: Collection[str], others: Collection[str], tick: Callable[[], None]
) -> Survey:
    """Read the lasers' topics, and other topics of tf and odometry. `tick` marks progress."""
    scans: dict[tuple[str, str], array] = defaultdict(lambda: array("d"))
    links: dict[tuple[str, str, str], array] = defaultdict(lambda: array("d"))
    count = 0
    for number, (topic, recorded, message) in enumerate(bag.messages({*lasers, *others})):
        if topic in lasers:
            scans[topic, _frame(message)].extend((number, recorded, _stamp(message), count))
            count += 1
            tick()
        elif bag.topics[topic] == ODOMETRY:
            frames = _frame(message) or "odom", message.child_frame_id.lstrip("/") or "base_link"
            times, pose = (number, recorded, _stamp(message)), message.pose.pose
            _append(links[topic, *frames], times, pose.position, pose.orientation)
        else:
            for link in message.transforms:
                frames = _frame(link), link.child_frame_id.lstrip("/")
                times, pose = (number, recorded, _stamp(link)), link.transform
                _append(links[topic, *frames], times, pose.translation, pose.rotation)
    tables = {key: np.reshape(rows, (-1, 4)) for key, rows in scans.items()}
    by_place = any(restarted(rows[:, 1]) for rows in tables.values())
    found = [LaserTopic(*key, Messages.of(rows, by_place)) for key, rows in tables.items()]
    found.sort(key=lambda laser: -len(laser.scans))
    return Survey(found, _links(bag, links, by_place))


def _append(rows: array, times: tuple[float, float, float], shift: Any, turn: Any) -> None:
    pose = array("d", (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))
    # Most links never move, and are sent many times a second.
    at_rest = rows[-7:] == pose == rows[-ROW - 7 : -ROW]
    if at_rest and rows[2 - 2 * ROW] < rows[2 - ROW] < times[2] < rows[2 - 2 * ROW] + THINNED:
        del rows[-ROW:]
    rows.extend(times)
    rows.extend(pose)


def _links(bag: Bag, heard: dict[tuple[str, str, str], array], by_place: bool) -> list[Transform]:
    tables = {}
    for (topic, parent, child), numbers in heard.items():
        rows = np.reshape(numbers, (-1, ROW))
        # Like tf2, ignore what is not a pose, and a frame that is nameless or its own parent.
        valid = (np.abs(rows[:, 3:]) < FARTHEST).all(axis=1) & (abs(rows[:, 6:]) > 1e-3).any(axis=1)
        if valid.any() and parent and child and parent != child:
            tables[topic, parent, child] = rows if valid.all() else rows[valid]
    links = []
    for (topic, parent, child), rows in tables.items():
        static = topic.endswith("/tf_static")
        if static:  # one from another parent replaces it
            blank = np.where(np.arange(ROW) < 3, 1.0, np.nan)
            rivals = [key for key in tables if key[::2] == (topic, child) and key[1] != parent]
            rows = np.vstack([rows, *(tables[key] * blank for key in rivals)])
            rows = rows[np.argsort(rows[:, 0], kind="stable")]
        odometry = bag.topics[topic] == ODOMETRY
        links.append(Transform(topic, parent, child, Messages.of(rows, by_place), static, odometry))
    return links


def _frame(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def _stamp(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9
