"""Bags whose every stamp, time of recording and frame a test chooses."""

import math
import warnings

import numpy as np

from tracking.recordings.scans import (
    LASER_SCAN,
    ODOMETRY,
    TRANSFORMS,
    PoseReport,
    read_scans_with_robot,
)
from tracking.recordings.writer import write_bag

EPOCH = 1.7e9
TIMES = np.arange(100) / 10
HERE = (0.0, 0.0, 0.0)


def header(stamp, frame):
    seconds, nanoseconds = divmod(round(stamp * 1e9), 10**9)
    return {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}


def parts(pose):
    """Of (x, y, yaw), or of x, y, z and a quaternion."""
    if len(pose) == 3:
        pose = (*pose[:2], 0.0, 0.0, 0.0, math.sin(pose[2] / 2), math.cos(pose[2] / 2))
    return dict(zip("xyz", pose[:3], strict=True)), dict(zip("xyzw", pose[3:], strict=True))


def stamped(time):
    return EPOCH + time


def driving(time):
    return 0.5 * time, 0.0, 0.0


def scans(times=TIMES, topic="/scan", frame="laser", stamp=stamped, recorded=stamped):
    """Each scan's first range is one more than its true time, so that a test can tell it."""
    fan = {"angle_min": -1.0, "angle_increment": 0.5, "range_max": 1e4}
    return [
        (topic, LASER_SCAN, recorded(t),
         {"header": header(stamp(t), frame), "ranges": [1 + t, 2, 3], **fan})
        for t in times
    ]  # fmt: skip


def tf(parent, child, pose=driving, times=TIMES, topic="/tf", stamp=stamped, recorded=stamped):
    def link(time):
        transform = dict(zip(("translation", "rotation"), parts(pose(time)), strict=True))
        return {
            "header": header(stamp(time), parent),
            "child_frame_id": child,
            "transform": transform,
        }

    return [(topic, TRANSFORMS[0], recorded(t), {"transforms": [link(t)]}) for t in times]


def static(parent="base_link", child="laser", pose=HERE, topic="/tf_static", time=0.0):
    return tf(parent, child, lambda _: pose, [time], topic)


def odometry(topic="/odom", parent="odom", child="base_link", pose=driving, times=TIMES):
    def fields(time):
        place = dict(zip(("position", "orientation"), parts(pose(time)), strict=True))
        return {
            "header": header(stamped(time), parent),
            "child_frame_id": child,
            "pose": {"pose": place},
        }

    return [(topic, ODOMETRY, stamped(t), fields(t)) for t in times]


def in_time(*sources):
    return sorted((each for source in sources for each in source), key=lambda each: each[2])


def write(path, messages):
    with write_bag(path) as bag:
        for message in messages:
            bag.write(*message)
    return path


class Reading:
    """All that reading a recording gives and says."""

    def __init__(self, path, topic=None, frame=None):
        self.report = PoseReport()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            pairs = list(read_scans_with_robot(path, topic, frame=frame, report=self.report))
        self.said = "\n".join(str(each.message).replace(str(path), "") for each in caught)
        self.scans, self.robots = [scan for scan, _ in pairs], [robot for _, robot in pairs]
        self.poses = [scan.pose for scan in self.scans]
        self.times = np.array([scan.ranges[0] - 1 for scan in self.scans])

    def error(self, truth=driving):
        """The most by which a pose is off."""
        return np.abs(np.array(self.poses) - [truth(time) for time in self.times]).max()
