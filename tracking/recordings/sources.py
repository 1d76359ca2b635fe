"""Which transforms and which odometry belong to a laser, in a bag that may hold a fleet.

Robots are kept apart by their topics (`/r1/tf`, with equal frame names) or by their frames
(`r1/base_link`, on one `/tf`).
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

import numpy as np

from tracking.recordings.clocks import Note
from tracking.recordings.scans import LASER_SCAN, ODOMETRY, TRANSFORMS
from tracking.recordings.survey import LaserTopic
from tracking.recordings.transforms import (
    Transform,
    Tree,
    is_odometry_frame,
    is_robot_frame,
    is_world_frame,
)

Types = Mapping[str, str]  # of each topic


def tf_topics(types: Types, laser: str) -> set[str]:
    """Those in the laser's namespace or above it, and failing these, any that may be its own."""
    topics = {
        topic
        for topic, type_ in types.items()
        if type_ in TRANSFORMS and topic.endswith(("/tf", "/tf_static"))
    }
    own = {topic for topic in topics if _above(topic, laser)}
    if own - {"/tf_static"}:
        return own
    return {topic for topic in topics if not _of_another_robot(types, topic, laser)}


def odometry_topics(types: Types, laser: str) -> set[str]:
    topics = (topic for topic, type_ in types.items() if type_ == ODOMETRY)
    return {topic for topic in topics if not _of_another_robot(types, topic, laser)}


def tf_tree(types: Types, laser: LaserTopic, links: list[Transform], note: Note) -> Tree:
    """The nearest namespace has the say on each frame."""
    topics = tf_topics(types, laser.topic)
    links = [link for link in links if link.topic in topics]
    spaces = {_namespace(topic) for topic in topics if _above(topic, laser.topic)}
    others = {_namespace(topic) for topic in topics} - spaces
    knowing = {_namespace(link.topic) for link in links if link.child == laser.frame}
    others = (others & knowing) or others
    if len(others) == 1:
        note(f"{laser.topic} has no tf in its namespace. Taking {min(others)}tf to be its robot's")
        spaces |= others
    elif others:
        names = ", ".join(f"{space}tf" for space in sorted(others))
        note(f"any of {names} may belong to {laser.topic}. Using none")
    chosen: list[Transform] = []
    for space in sorted(spaces, key=len, reverse=True):
        layer = [link for link in links if _namespace(link.topic) == space]
        if not _moving(layer) & _moving(chosen):  # or it is another robot, with the same frames
            taken = {link.child for link in chosen}
            chosen += [link for link in layer if link.child not in taken]
    return Tree(_with_mounts_fixed(chosen))


def odometry_trees(
    types: Types, laser: LaserTopic, links: list[Transform], tf: Tree
) -> Iterator[tuple[Tree, Transform, list[str]]]:
    """The tree with each odometry that may be the laser's, the likeliest first, and any doubts."""

    def rank(link: Transform) -> tuple[int, bool, bool, bool]:
        return (
            -_shared(link.topic, laser.topic),
            not tf.connects(laser.frame, link.child),
            _prefix(link.child) != _prefix(laser.frame),
            not link.topic.endswith("/odom"),
        )

    topics = odometry_topics(types, laser.topic)
    links = [link for link in links if link.topic in topics and _may_carry(link, laser, tf)]
    links.sort(key=lambda link: (rank(link), len(link.topic), link.topic))
    for link in links:
        if rank(link)[0] > rank(links[0])[0]:
            return
        notes = []
        tied = sum(rank(other) == rank(link) for other in links) > 1
        named_alike = _prefix(link.child) and laser.frame.startswith(_prefix(link.child))
        elsewhere = not (_above(link.topic, laser.topic) or _shared(link.topic, laser.topic))
        if elsewhere and not named_alike and (tied or _namespace(laser.topic) != "/"):
            notes.append(f"taking {link.topic} to be the odometry of the robot with {laser.topic}")
        frames = link.parent, link.child
        tree = Tree([link, *(each for each in tf.links if (each.parent, each.child) != frames)])
        if not tree.connects(laser.frame, link.child):
            top = tf.ancestry(laser.frame)[-1]
            notes.append(
                f"no transform places {top!r} on the robot, so the laser's mount is unknown. "
                "Taking it to be at the centre, facing forwards"
            )
            centre = replace(link.poses[:1], values=np.array([[0.0, 0, 0, 0, 0, 0, 1]]))
            tree.links.append(Transform(link.topic, link.child, top, centre, static=True))
        yield tree, link, notes


def _with_mounts_fixed(links: list[Transform]) -> list[Transform]:
    """ROS 1 repeats a mount on /tf, stamped in the future. One that never changes always holds."""
    repeated = {(link.parent, link.child) for link in links if not link.static}
    links = [link for link in links if not link.static or (link.parent, link.child) not in repeated]
    parents = Counter(link.child for link in links)

    def is_mount(link: Transform) -> bool:
        carries_robot = is_robot_frame(link.child) and not is_robot_frame(link.parent)
        moves = is_odometry_frame(link.parent) or is_world_frame(link.child) or carries_robot
        return not moves and parents[link.child] == 1 and not link.changes

    return [replace(link, static=True) if is_mount(link) else link for link in links]


def _moving(links: list[Transform]) -> set[str]:
    return {link.child for link in links if not link.static}


def _may_carry(odometry: Transform, laser: LaserTopic, tf: Tree) -> bool:
    prefixes = _prefix(odometry.child), _prefix(laser.frame)
    differ = all(prefixes) and prefixes[0] != prefixes[1]
    return not differ or tf.connects(laser.frame, odometry.child)


def _of_another_robot(types: Types, topic: str, laser: str) -> bool:
    """Whether it is nearer to another laser, or in /r2 while this one is in /r1."""
    lasers = (name for name, type_ in types.items() if type_ == LASER_SCAN)
    shared = _shared(topic, laser)
    unnumbered = (re.sub(r"\d+", "0", name) for name in (topic, laser))
    return _shared(*unnumbered) > shared or any(_shared(topic, name) > shared for name in lasers)


def _prefix(frame: str) -> str:
    """The robot's name in `r1/laser` or `r1_laser`."""
    found = re.match(r"[^/]+/|[a-z]+_?\d+_(?=base|laser|lidar)", frame)
    return found[0] if found else ""


def _namespace(topic: str) -> str:
    return topic[: topic.rindex("/") + 1]


def _above(topic: str, laser: str) -> bool:
    return laser.startswith(_namespace(topic))


def _shared(topic: str, other: str) -> int:
    """The number of namespaces that both are in."""
    pairs = zip(topic.split("/")[1:-1], other.split("/")[1:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
