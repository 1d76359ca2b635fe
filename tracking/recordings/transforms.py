"""The tree of coordinate frames in a recording, over the last few seconds."""

import math
from bisect import bisect_left, insort
from operator import itemgetter
from typing import Any

import numpy as np

from tracking.scan import Pose

HISTORY = 30.0  # s
ALWAYS = -math.inf  # the time of a static transform


class Transforms:
    """Each frame's parent, and its poses in that parent by time."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self._histories: dict[str, list[tuple[float, tuple[float, ...]]]] = {}

    def add(self, parent: str, child: str, time: float, shift: Any, turn: Any) -> None:
        """Note a ROS translation and quaternion. Those that are not a pose are left out."""
        pose = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
        if not math.isfinite(sum(pose)) or not any(pose[3:]):
            return
        if self.parents.get(child) != parent:
            if child in self.ancestry(parent):
                return
            self.parents[child], self._histories[child] = parent, []
        history = self._histories[child]
        if time == ALWAYS:
            history.clear()
        insort(history, (time, pose))
        if time - history[0][0] > 2 * HISTORY:
            del history[: bisect_left(history, time - HISTORY, key=itemgetter(0))]

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        frames = [frame]
        while frames[-1] in self.parents:
            frames.append(self.parents[frames[-1]])
        return frames

    def lookup(self, frame: str, within: str, time: float) -> np.ndarray | None:
        """The 4x4 pose of one frame in another, or None if nothing connects them."""
        up, down = self.ancestry(frame), self.ancestry(within)
        if up[-1] != down[-1]:
            return None
        pose = self._product([link for link in up if link not in down], time)
        back = [link for link in down if link not in up]
        return np.linalg.inv(self._product(back, time)) @ pose if back else pose

    def staleness(self, frame: str, within: str, time: float) -> float:
        """Seconds since the last news of the stalest link between two frames."""
        links = set(self.ancestry(frame)) ^ set(self.ancestry(within))
        histories = [self._histories[link] for link in links if link in self._histories]
        return max((time - past[-1][0] for past in histories if len(past) > 1), default=0.0)

    def _product(self, links: list[str], time: float) -> np.ndarray:
        pose = np.eye(4)
        for link in links:
            pose = _matrix(self._interpolated(link, time)) @ pose
        return pose

    def _interpolated(self, child: str, time: float) -> np.ndarray:
        history = self._histories[child]
        index = bisect_left(history, time, key=itemgetter(0))
        if index in (0, len(history)) or history[index - 1][0] == ALWAYS:
            return np.array(history[min(index, len(history) - 1)][1])
        (start, before), (end, after) = history[index - 1], history[index]
        one, other = np.array(before), np.array(after)
        if one[3:] @ other[3:] < 0:  # q and -q are the same turn
            other[3:] *= -1
        return one + (other - one) * (time - start) / (end - start)


def planar(pose: np.ndarray) -> Pose:
    return float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0])


def _matrix(pose: np.ndarray) -> np.ndarray:
    x, y, z, w = (pose[3:] / np.linalg.norm(pose[3:])).tolist()
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), pose[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), pose[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), pose[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )
