"""Point-to-line ICP: the pose from which a scan's outline lies on a known one.

An outline has a row of x, y and the unit normal for each point. A lone point's normal is zero.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit

from tracking.scan import Beams, Pose

POINT_SPACING = 0.1  # m; returns are averaged over this much outline
NEAREST, FARTHEST = 0.35, 15.0  # m; nearer returns are often the robot itself
MOST_POINTS = 400
FEWEST_POINTS = 12
LIKELY_LEG = -1.0  # log-odds over which a cluster may be a person, and is left out
TOLERANCES = (0.4, 0.25, 0.15, 0.1, 0.06, 0.04, 0.04)  # m, one for each round of matching
LEAST_FIT = 0.25  # share of the points that must find a partner
BETTER_FIT = 0.03  # by which a later guess must beat an earlier one
GUESS_WEIGHT = 0.5  # points' worth of evidence for the guess, where the scene gives none
SLIP = 0.04  # m from a guess, beyond which any further weight for it fades
BUCKET, BUCKETS = 0.25, 128  # m, and how many each way, in which partners are looked up


class Match(NamedTuple):
    pose: Pose
    fit: float  # the share of the points that found a partner
    grip: float  # points' worth of evidence along the direction that is least certain


def outline_of(beams: Beams, legs: np.ndarray) -> np.ndarray:
    """In the laser's frame, and without anything like a leg."""
    points = np.empty((MOST_POINTS, 4))
    return points[: _outline(beams.directions, beams.ranges, legs, points)]


def best_match(
    points: np.ndarray,
    reference: np.ndarray,
    guesses: Iterable[Pose],
    good_fit: float,
    confidence: float = 0.0,
) -> Match | None:
    """Try the guesses until one fits well. `confidence` in them is in points' worth of evidence."""
    best = None
    if min(len(points), len(reference)) < FEWEST_POINTS:
        return best
    for guess in guesses:
        pose = np.array(guess)
        fit, grip = _align(points, reference, pose, confidence)
        if fit > (best.fit + BETTER_FIT if best else max(LEAST_FIT, FEWEST_POINTS / len(points))):
            best = Match(tuple(pose.tolist()), fit, grip)
        if fit > good_fit:
            break
    return best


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


@njit(cache=True)
def _into_buckets(reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first point of each bucket, and the next of each point. The grid wraps round."""
    first, following = np.full((BUCKETS, BUCKETS), -1, np.int32), np.empty(len(reference), np.int32)
    for index, point in enumerate(reference):
        bucket = math.floor(point[0] / BUCKET) % BUCKETS, math.floor(point[1] / BUCKET) % BUCKETS
        following[index], first[bucket] = first[bucket], index
    return first, following


@njit(cache=True, error_model="numpy")
def _find_partners(
    placed: np.ndarray,
    reference: np.ndarray,
    buckets: tuple[np.ndarray, np.ndarray],
    reach: float,
    partners: np.ndarray,
) -> None:
    """The nearest point within reach, or -1. Last round's partner narrows the search."""
    first, following = buckets
    for index in range(len(placed)):
        x, y, partner = placed[index, 0], placed[index, 1], partners[index]
        least = (reference[partner, 0] - x) ** 2 + (reference[partner, 1] - y) ** 2
        if partner < 0 or least > reach**2:
            least, partner = reach**2, -1
        for near in (POINT_SPACING, reach):
            near = min(near, math.sqrt(least))
            for column in range(
                math.floor((x - near) / BUCKET), math.floor((x + near) / BUCKET) + 1
            ):
                for row in range(
                    math.floor((y - near) / BUCKET), math.floor((y + near) / BUCKET) + 1
                ):
                    other = first[column % BUCKETS, row % BUCKETS]
                    while other >= 0:
                        apart = (reference[other, 0] - x) ** 2 + (reference[other, 1] - y) ** 2
                        if apart < least:
                            least, partner = apart, other
                        other = following[other]
            if least <= POINT_SPACING**2:
                break
        partners[index] = partner


@njit(cache=True, error_model="numpy")
def _align(
    points: np.ndarray, reference: np.ndarray, pose: np.ndarray, confidence: float
) -> tuple[float, float]:
    """Move `pose` until the points lie on the reference. Gives the fit and the grip."""
    guess = pose.copy()
    buckets = _into_buckets(reference)
    placed, partners = np.empty((len(points), 2)), np.full(len(points), -1)
    system = np.zeros((3, 4))  # the normal equations, with their right-hand side
    matched = grip = prior = 0.0
    settled = False
    for round_, tolerance in enumerate(TOLERANCES):
        if settled and round_ < len(TOLERANCES) - 1:
            settled = False
            continue
        strayed = math.hypot(guess[0] - pose[0], guess[1] - pose[1])
        prior = GUESS_WEIGHT + confidence / (1 + (strayed / SLIP) ** 2 + (tolerance / 0.1) ** 2)
        for row in range(3):
            for column in range(3):
                system[row, column] = prior * (row == column)
            system[row, 3] = prior * (guess[row] - pose[row])
        cos, sin, matched = math.cos(pose[2]), math.sin(pose[2]), 0.0
        for index in range(len(points)):
            placed[index, 0] = pose[0] + cos * points[index, 0] - sin * points[index, 1]
            placed[index, 1] = pose[1] + sin * points[index, 0] + cos * points[index, 1]
        _find_partners(placed, reference, buckets, 2 * tolerance + POINT_SPACING, partners)
        for index, partner in enumerate(partners):
            x, y = placed[index, 0], placed[index, 1]
            arm_x, arm_y = x - pose[0], y - pose[1]
            if partner < 0:
                continue
            off_x, off_y = reference[partner, 0] - x, reference[partner, 1] - y
            normal_x, normal_y = reference[partner, 2], reference[partner, 3]
            if normal_x == 0 and normal_y == 0:
                weight = 0.5 / (1 + (off_x**2 + off_y**2) / tolerance**2) ** 2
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
        settled = True  # then the next round is skipped
        for row in range(3):
            step = system[row, 3] / system[row, row]
            pose[row] += step
            settled &= abs(step) < tolerance / 10
    # Noise in the normals lends even a bare corridor a little grip.
    return matched / len(points), max(grip - prior - 0.01 * matched, 0.0)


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
