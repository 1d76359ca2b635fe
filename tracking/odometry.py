"""How a laser moves, from its scans and from what its wheels say."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from tracking.matching import Match, best_match
from tracking.poses import compose, difference, inverse, rotation
from tracking.scan import Pose

TURNS = (0.1, -0.1, 0.2, -0.2, 0.4, -0.4)  # rad, tried about the guess when it fits badly
GOOD_FIT = 0.6  # share of the points that find a partner
FIRM_GRIP = 4.0  # points' worth of evidence along the direction that is least certain
KEY_SCANS = 4  # that make up the reference
NEW_KEY = 0.25  # m or rad from every key scan, at which the current scan becomes one
COASTING = 0.5  # s; the time constant with which motion that cannot be seen is taken to stop
WHEELS_WEIGHT = 8.0  # points' worth of evidence for odometry that has not been caught slipping
SLIP = 0.06  # m or rad in one scan, between odometry and matching
FORGIVING = 0.05  # a scan; how soon odometry that has slipped is believed again
ANOTHER_LASER = 0.7  # m or rad from where the last scan's laser should be by now


class ScanOdometry:
    """Matches each scan to a few recent ones, starting from its own pose if it has one.

    Its frame is that of the first scan's pose. `trust` says, from 0 to 1, how well the latest pose
    is known. It is 0 in an open field or a bare corridor, unless there is odometry that has held.
    """

    def __init__(self) -> None:
        self.trust = 0.0
        self.correction = np.zeros(3)  # where the frame of the scans' own poses has slipped to
        self._reliability = 1.0  # of the odometry, from 0 to 1
        self._usual_fit = GOOD_FIT
        self._pose = np.zeros(3)
        self._velocity = np.zeros(3)
        self._reference = np.zeros((0, 4))  # the key scans' outlines, the oldest first
        self._keys = np.zeros((0, 4))  # the pose of each, and its number of points

    def locate(self, seconds: float, points: np.ndarray, odometry: Pose | None) -> Pose:
        """The pose of the laser that saw this outline, `seconds` after the last scan."""
        self._velocity *= math.exp(-abs(seconds) * (1 - self.trust) / COASTING)
        guess = coasted = self._pose + self._velocity * seconds
        confidence = 0.0
        if odometry:
            guess = np.array(compose(self.correction, odometry))
            confidence = WHEELS_WEIGHT * self._reliability
        good_fit = max(GOOD_FIT, self._usual_fit - 0.1)
        match = best_match(points, self._reference, _guesses(guess, coasted), good_fit, confidence)
        pose, fit, grip = match or Match(guess, 0.0, 0.0)
        self._usual_fit += 0.2 * (fit - self._usual_fit)
        self.trust = min(grip / FIRM_GRIP, 1.0)
        if odometry:
            self._judge_wheels(pose - guess)
            self.correction = np.array(compose(pose, inverse(odometry)))
        if seconds > 0.01:
            self._velocity += 0.6 * (difference(pose, self._pose) / seconds - self._velocity)
        self._pose = pose
        apart = np.abs(difference(self._keys[:, :3], pose)).max(axis=1)
        if len(points) and (fit < GOOD_FIT or not (apart < NEW_KEY).any()):
            self._keep(points, pose)
        x, y, yaw = pose.tolist()
        return x, y, yaw

    def _judge_wheels(self, error: np.ndarray) -> None:
        held = 1 / (1 + (float(np.abs(error).max()) / SLIP) ** 4)
        rate = FORGIVING if held > self._reliability else 0.5
        self._reliability += rate * (held - self._reliability)
        self.trust = max(self.trust, self._reliability)

    def _keep(self, points: np.ndarray, pose: np.ndarray) -> None:
        turn = rotation(pose[2]).T
        placed = np.hstack([points[:, :2] @ turn + pose[:2], points[:, 2:] @ turn])
        self._keys = np.vstack([self._keys, (*pose, len(points))])[-KEY_SCANS:]
        self._reference = np.vstack([self._reference, placed])[-int(self._keys[:, 3].sum()) :]

    def snapshot(self) -> dict[str, np.ndarray]:
        """The attributes' names are part of the checkpoint format."""
        return {name: np.array(value) for name, value in vars(self).items()}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        for name in vars(self):
            value = np.array(snapshot[name])
            setattr(self, name, value if value.ndim else float(value))


def _guesses(first: np.ndarray, coasted: np.ndarray) -> Iterator[np.ndarray]:
    yield first
    # In a corridor, the view of a laser at the back would fit that of one at the front.
    if 0.02 < np.abs(apart := difference(coasted, first)).max() < ANOTHER_LASER:
        yield first + apart
    for turn in TURNS:
        yield first + np.array([0.0, 0.0, turn])
