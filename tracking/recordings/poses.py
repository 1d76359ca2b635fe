"""The scans of a bag, each with where the laser and the robot were."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracking.recordings import sources
from tracking.recordings.bags import Bag
from tracking.recordings.clocks import Note, matched
from tracking.recordings.scans import LASER_SCAN, PoseReport, Progress, Topics, choose_lasers
from tracking.recordings.survey import LaserTopic, Survey, survey
from tracking.recordings.transforms import (
    LONG_GAP,
    LONGEST_HOLD,
    Fit,
    FramePoses,
    Tree,
    is_robot_frame,
    is_world_frame,
    planar,
)
from tracking.scan import LONGEST_SWEEP, Pose, Scan

ENOUGH = 0.5  # of the scans with a pose, for no other source to be tried
FIRST_PASS = 0.3  # of the progress


class _Located(NamedTuple):
    laser: LaserTopic
    tree: Tree
    placement: FramePoses


def bag_scans(
    path: Path, topic: Topics, frame: str | None, progress: Progress, report: PoseReport
) -> Iterator[tuple[Scan, Pose | None]]:
    tell = progress or (lambda _: None)
    with Bag(path) as bag, _standard_messages(bag):
        found = sorted(name for name, type_ in bag.topics.items() if type_ == LASER_SCAN)
        if not found:
            raise ValueError(
                f"{path} has no LaserScan messages. Its topics are: "
                f"{', '.join(sorted(bag.topics)) or 'none'}."
            )
        topics = choose_lasers(path, topic, found)
        located = _locate(bag, topics, frame, lambda: tell(FIRST_PASS * bag.progress))
        fusing, in_world = len(topics) > 1, bool(frame or located[0].placement.share)
        if not in_world:
            located = [_without_world(each, located[0], fusing) for each in located]
        if fusing and not frame:
            _check_one_world(path, located)
        for name in sorted(topics):
            _check_placed(path, [each for each in located if each.laser.topic == name])
        report.frame = located[0].placement.within if in_world or fusing else None
        notes = [note for each in located for note in each.placement.notes]
        plan = np.vstack([_plan(each, located[0].laser, notes.append) for each in located])
        plan = plan[np.lexsort(plan[:, :2].T)]
        _describe(located, report, notes.append)
        for note in dict.fromkeys(notes):
            warnings.warn(f"{path}: {note}.", stacklevel=2)
        messages = _in_order(bag.messages(topics), plan[:, 0].astype(int))
        for count, (row, message) in enumerate(zip(plan, messages, strict=False), 1):
            _, _, time, fit, mirror, *poses = row.tolist()
            if fit < Fit.NONE:
                laser, robot = (
                    (tuple(poses[:3]), tuple(poses[3:])) if report.frame else (None, None)
                )
                yield _scan(message, time, mirror, laser), robot
            tell(FIRST_PASS + (1 - FIRST_PASS) * count / len(plan))


def _locate(
    bag: Bag, lasers: set[str], frame: str | None, tick: Callable[[], None]
) -> list[_Located]:
    """Odometry is read only if tf does not do."""
    tf = {topic for laser in lasers for topic in sources.tf_topics(bag.topics, laser)}
    odometry = {topic for laser in lasers for topic in sources.odometry_topics(bag.topics, laser)}
    if not odometry or any(topic.endswith("/tf") for topic in tf):
        located = _locate_all(bag, survey(bag, lasers, tf, tick), frame)
        if not odometry or all(each.placement.share >= ENOUGH for each in located):
            return located
    return _locate_all(bag, survey(bag, lasers, tf | odometry, tick), frame)


def _locate_all(bag: Bag, heard: Survey, frame: str | None) -> list[_Located]:
    if not heard.lasers:
        raise ValueError(f"{bag.path}: no scan can be read. Copy or record it again.")
    located = []
    for laser in heard.lasers:
        doubts: list[str] = []
        tree = sources.tf_tree(bag.topics, laser, heard.links, doubts.append)
        best = _Located(laser, tree, FramePoses.nowhere(frame or "", len(laser.scans)))
        if world := frame or _world(tree, laser.frame):
            best = _Located(laser, tree, tree.place(laser.scans, laser.frame, world))
        for joined, link, notes in sources.odometry_trees(bag.topics, laser, heard.links, tree):
            if best.placement.share >= ENOUGH:
                break
            placement = joined.place(laser.scans, laser.frame, frame or link.parent)
            if placement.share > best.placement.share:
                placement.notes += notes
                best = _Located(laser, joined, placement)
        best.placement.notes += doubts
        located.append(best)
        if best.placement.share:
            frame = best.placement.within
    return located


def _world(tree: Tree, laser: str) -> str | None:
    """Odometry drifts, but unlike a map's frame it never jumps, which would look like speed."""
    above = tree.ancestry(laser)[1:]
    carriers = [link.parent for link in tree.links if is_robot_frame(link.child) and link.changes]
    unusual = (name for name in above if name in carriers and not is_robot_frame(name))
    return next(filter(is_world_frame, above), None) or next(unusual, None)


def _without_world(located: _Located, first: _Located, fusing: bool) -> _Located:
    """Place a laser on its robot, which tells how it lies to the others, and which way is up."""
    laser, tree, tried = located
    reference = (first if fusing else located).laser.frame
    top = [name for name in tree.ancestry(reference) if not is_world_frame(name)] or [reference]
    placement = tree.place(laser.scans, laser.frame, top[-1])
    placement.notes += tried.notes
    then = "Positions are relative to the laser"
    if fusing:
        then = "Fusing the lasers as if the robot stood still"
        placement.notes.extend([f"there is no odometry. {then}"] * (len(top) > 1))
    else:
        placement.fits[:] = Fit.COVERED
    worlds = sorted(filter(is_world_frame, tree.frames()))
    if tried.within:
        placement.notes.append(f"no transform to {tried.within!r} covers the scans' times. {then}")
    elif worlds and not any(map(is_robot_frame, top)):
        placement.notes.append(
            f"no transform leads from {laser.frame!r} to {worlds[-1]!r}, so the laser's "
            f"mount is unknown. {then}, whichever way it faces. If this is a part of a split "
            "recording, give the folder with all the parts"
        )
    return _Located(laser, tree, placement)


def _check_one_world(path: Path, located: list[_Located]) -> None:
    """Robots with equal frame names each have an `odom` of their own."""
    last_links = [each.placement.links[-1] for each in located if each.placement.links]
    topics = {link.topic for link in last_links if not link.static}
    if len(topics) > 1:
        raise ValueError(
            f"{path}: the lasers are on different robots ({', '.join(sorted(topics))}). "
            "Name a frame that they share, such as map, or one laser at a time."
        )


def _check_placed(path: Path, located: list[_Located]) -> None:
    if any(each.placement.share for each in located) or not located:
        return
    laser, tree, placement = located[0]
    fix = "Choose another frame, or one laser at a time."
    if not tree.links:
        fix = "Without tf or odometry, use no map, no frame and one laser at a time."
    when = " at the time of any scan" if tree.connects(laser.frame, placement.within) else ""
    raise ValueError(
        f"{path}: no transform leads from the laser's frame {laser.frame!r} to "
        f"{placement.within!r}{when}. Its frames are: {', '.join(sorted(tree.frames())) or 'none'}."
        f" {fix}"
    )


def _plan(located: _Located, first: LaserTopic, note: Note) -> np.ndarray:
    """For each scan: its count in the file, arrival, time, fit, mirror, and the two poses."""
    laser, tree, placement = located
    scans, times = laser.scans, laser.scans.stamps.copy()
    if laser.topic != first.topic:  # the tracker needs one clock
        for indices, _, shared in matched(scans, first.scans, f"those on {first.topic}", note):
            times[indices] = shared
    mount = tree.place(scans, laser.frame, _base(located))
    robot = placement.poses @ np.linalg.inv(mount.poses)
    mirror = np.where(placement.poses[:, 2, 2] < 0, -1.0, 1.0)  # mounted upside down
    poses = planar(placement.poses), planar(robot)
    return np.column_stack([scans.values, scans.arrivals, times, placement.fits, mirror, *poses])


def _base(located: _Located) -> str:
    """The robot's frame: one that is named so, or else the one that moves through the world."""
    laser, tree, placement = located
    moving = (
        link.child
        for link in placement.links
        if link.odometry or (is_world_frame(link.parent) and not link.static)
    )
    named = next(filter(is_robot_frame, tree.ancestry(laser.frame)), None)
    return named or next((name for name in moving if not is_world_frame(name)), laser.frame)


def _describe(located: list[_Located], report: PoseReport, note: Note) -> None:
    fits = np.concatenate([each.placement.fits for each in located])
    times = np.concatenate([each.laser.scans.stamps for each in located])
    links = [link for each in located for link in each.placement.links]
    report.scans_without_pose = int(np.sum(fits == Fit.NONE)) if report.frame else len(fits)
    if report.frame:
        report.pose_source = "odometry" if any(link.odometry for link in links) else "tf"
        report.pose_topics = sorted({link.topic for link in links})
    troubles = {
        Fit.NONE: f"had no transform to {report.frame!r} at their time, and were left out",
        Fit.HELD: f"lay outside the transforms by under {LONGEST_HOLD} s, and took the nearest",
        Fit.BRIDGED: f"lay in gaps of over {LONG_GAP:g} s between transforms, and may be misplaced",
    }
    for fit, trouble in troubles.items():
        if (chosen := fits == fit).any():
            first = times[chosen][0]
            note(f"{chosen.sum()} of {len(fits)} scans, the first at {first:.2f} s, {trouble}")
    if restarts := len(located[0].laser.scans.runs()) - 1:
        note(f"the scans' clock restarts, so times repeat. There are {restarts + 1} runs")


def _in_order(messages: Iterator[tuple[str, float, Any]], order: np.ndarray) -> Iterator[Any]:
    """Hold back each message that the file has too early."""
    early, turn = {}, 0
    for count, (_, _, message) in enumerate(messages):
        early[count] = message
        while turn < len(order) and order[turn] in early:
            yield early.pop(order[turn])
            turn += 1


def _scan(message: Any, time: float, mirror: float, pose: Any) -> Scan:
    with np.errstate(invalid="ignore"):  # drivers send signalling NaNs
        ranges = np.asarray(message.ranges, dtype=np.float64)
    angles = mirror * message.angle_min, mirror * message.angle_increment
    # Some drivers leave rubbish in this field, which is no reason to lose their scans.
    delay = message.time_increment
    delay = delay if abs(delay) * len(ranges) <= LONGEST_SWEEP else 0.0
    limits = message.range_min, message.range_max
    return Scan(time, ranges, *angles, *limits, pose, time_increment=delay)


@contextmanager
def _standard_messages(bag: Bag) -> Iterator[None]:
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
