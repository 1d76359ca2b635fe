"""How a laser moves, from its scans alone."""

import math
from collections.abc import Mapping

import numpy as np
from numba import njit

from tracking.scan import Beams, Pose

POINT_SPACING = 0.1  # m; returns are averaged over this much outline
NEAREST, FARTHEST = 0.35, 15.0  # m; nearer returns are often the robot itself
MOST_POINTS = 400
FEWEST_POINTS = 12
LIKELY_LEG = -1.0  # log-odds over which a cluster may be a person, and is left out
TOLERANCES = (0.4, 0.25, 0.15, 0.1, 0.06, 0.04, 0.04)  # m, one for each round of matching
TURNS = (0.1, -0.1, 0.2, -0.2)  # rad, tried about the guess when it fits badly
GOOD_FIT, LEAST_FIT = 0.6, 0.25  # shares of the points that find a partner
FIRM_GRIP = 4.0  # points' worth of evidence along the direction that is least certain
NEW_REFERENCE = 0.25  # m or rad of motion, after which the current scan is the reference
GUESS_WEIGHT = 0.5  # points' worth of evidence for the guess, where the scene gives none
COASTING = 0.5  # s; the time constant with which motion that cannot be seen is taken to stop


class ScanOdometry:
    """Matches each scan to a recent one by point-to-line ICP, leaving out anything like a leg.

    `trust` says, from 0 to 1, how well the surroundings pinned down the latest pose. It is 0 in
    an open field or a bare corridor.
    """

    def __init__(self) -> None:
        self.trust = 0.0
        self._pose = np.zeros(3)
        self._velocity = np.zeros(3)
        self._reference = np.zeros((0, 4))  # x, y and normal of each point, in the world frame
        self._reference_pose = np.zeros(3)

    def place(self, seconds: float, beams: Beams, legs: np.ndarray) -> Beams:
        """Give beams their pose, and move the legs that were found in them to match."""
        x, y, yaw = pose = self._locate(seconds, beams, legs)
        legs["x"], legs["y"] = _turn(yaw) @ (legs["x"], legs["y"]) + ((x,), (y,))
        return beams._replace(pose=pose)

    def _locate(self, seconds: float, beams: Beams, legs: np.ndarray) -> Pose:
        """The laser's pose, `seconds` after its last scan, in the frame of its first."""
        points = np.empty((MOST_POINTS, 4))
        points = points[: _outline(beams.directions, beams.ranges, legs, points)]
        self._velocity *= math.exp(-abs(seconds) * (1 - self.trust) / COASTING)
        guess = self._pose + self._velocity * seconds
        pose, fit, grip = self._match(points, guess)
        self.trust = min(grip / FIRM_GRIP, 1.0)
        if seconds > 0.01:
            self._velocity += 0.6 * ((pose - self._pose) / seconds - self._velocity)
        self._pose = pose
        if fit < GOOD_FIT or np.abs(pose - self._reference_pose).max() > NEW_REFERENCE:
            turn = _turn(pose[2]).T
            self._reference = np.hstack([points[:, :2] @ turn + pose[:2], points[:, 2:] @ turn])
            self._reference_pose = pose
        x, y, yaw = pose.tolist()
        return x, y, yaw

    def _match(self, points: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, float, float]:
        best = guess, 0.0, 0.0
        if min(len(points), len(self._reference)) < FEWEST_POINTS:
            return best
        for turn in (0.0, *TURNS):
            pose = guess + np.array([0.0, 0.0, turn])
            fit, grip = _align(points, self._reference, pose)
            if fit > max(best[1] + 0.03, LEAST_FIT):
                best = pose, fit, grip
            if fit > GOOD_FIT:
                break
        return best

    def snapshot(self) -> dict[str, np.ndarray]:
        """The attributes' names are part of the checkpoint format."""
        return {name: np.array(value) for name, value in vars(self).items()}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        for name in vars(self):
            setattr(self, name, np.array(snapshot[name]))
        self.trust = float(self.trust)


def _turn(yaw: float) -> np.ndarray:
    return np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])


@njit(cache=True, error_model="numpy")
def _outline(
    directions: np.ndarray, ranges: np.ndarray, legs: np.ndarray, points: np.ndarray
) -> int:
    """Thin the returns out, and give each its normal; a point that stands alone gets none."""
    on_leg = np.zeros(len(ranges), np.bool_)
    for leg in legs:
        for beam in range(leg.first, leg.last + 1):
            on_leg[beam % len(ranges)] = leg.score > LIKELY_LEG
    count = merged = 0
    first_x = first_y = 0.0
    for beam in range(len(ranges)):
        if on_leg[beam] or not NEAREST < ranges[beam] < FARTHEST:
            continue
        x, y = ranges[beam] * directions[1, beam], ranges[beam] * directions[2, beam]
        if merged == 0 or math.hypot(x - first_x, y - first_y) > POINT_SPACING:
            if count == len(points):
                break
            count, merged, first_x, first_y = count + 1, 0, x, y
            points[count - 1, 0] = points[count - 1, 1] = 0.0
        merged += 1
        points[count - 1, 0] += (x - points[count - 1, 0]) / merged
        points[count - 1, 1] += (y - points[count - 1, 1]) / merged
    for index in range(count):
        x, y = points[index, 0], points[index, 1]
        before, after = points[max(index - 1, 0)], points[min(index + 1, count - 1)]
        back = math.hypot(before[0] - x, before[1] - y)
        ahead = math.hypot(after[0] - x, after[1] - y)
        # A wall that is seen at a glancing angle gives points far apart, but in a line.
        straight = math.hypot(after[0] - before[0], after[1] - before[1]) > 0.995 * (back + ahead)
        reach = 1.5 if straight else 3 * POINT_SPACING
        start = before if back < reach else points[index]
        end = after if ahead < reach else points[index]
        length = math.hypot(end[0] - start[0], end[1] - start[1]) + 1e-12
        points[index, 2] = (start[1] - end[1]) / length
        points[index, 3] = (end[0] - start[0]) / length
    return count


@njit(cache=True, error_model="numpy")
def _align(points: np.ndarray, reference: np.ndarray, pose: np.ndarray) -> tuple[float, float]:
    """Move `pose` until the points lie on the reference. Gives the fit and the grip."""
    guess = pose.copy()
    system = np.zeros((3, 4))  # the normal equations, with their right-hand side
    matched = grip = 0.0
    for tolerance in TOLERANCES:
        for row in range(3):
            for column in range(3):
                system[row, column] = GUESS_WEIGHT * (row == column)
            system[row, 3] = GUESS_WEIGHT * (guess[row] - pose[row])
        cos, sin, matched = math.cos(pose[2]), math.sin(pose[2]), 0.0
        for point in points:
            arm_x, arm_y = cos * point[0] - sin * point[1], sin * point[0] + cos * point[1]
            x, y = pose[0] + arm_x, pose[1] + arm_y
            least, partner = (2 * tolerance + POINT_SPACING) ** 2, -1
            for other in range(len(reference)):
                apart = (reference[other, 0] - x) ** 2 + (reference[other, 1] - y) ** 2
                if apart < least:
                    least, partner = apart, other
            if partner < 0:
                continue
            off_x, off_y = reference[partner, 0] - x, reference[partner, 1] - y
            normal_x, normal_y = reference[partner, 2], reference[partner, 3]
            if normal_x == 0 and normal_y == 0:
                weight = 0.5 / (1 + least / tolerance**2) ** 2
                _constrain(system, 1.0, 0.0, -arm_y, off_x, weight)
                _constrain(system, 0.0, 1.0, arm_x, off_y, weight)
                matched += 2 * weight
            else:
                error = normal_x * off_x + normal_y * off_y
                weight = 1 / (1 + (error / tolerance) ** 2) ** 2
                lever = arm_x * normal_y - arm_y * normal_x
                _constrain(system, normal_x, normal_y, lever, error, weight)
                matched += weight
        grip = _diagonalise(system)
        for row in range(3):
            pose[row] += system[row, 3] / system[row, row]
    # Noise in the normals lends even a bare corridor a little grip.
    return matched / len(points), max(grip - GUESS_WEIGHT - 0.01 * matched, 0.0)


@njit(cache=True, error_model="numpy")
def _diagonalise(system: np.ndarray) -> float:
    """Gauss-Jordan elimination. Gives the least eigenvalue once the turn is eliminated."""
    least = 0.0
    for pivot in range(2, -1, -1):
        for row in range(3):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(4):
                system[row, column] -= factor * system[pivot, column]
        if pivot == 2:
            spread = math.hypot((system[0, 0] - system[1, 1]) / 2, system[0, 1])
            least = (system[0, 0] + system[1, 1]) / 2 - spread
    return least


@njit(cache=True)
def _constrain(
    system: np.ndarray, by_x: float, by_y: float, by_yaw: float, error: float, weight: float
) -> None:
    terms = (by_x, by_y, by_yaw, error)
    for row in range(3):
        for column in range(4):
            system[row, column] += weight * terms[row] * terms[column]
