"""The true label of someone who merely happened to meet the robot, from the two planned routes."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrsi_sim.intentions.blocking import LANE_MARGIN, blocking_reach
from hrsi_sim.intentions.meetings import ACROSS, ALIGNED, sided
from hrsi_sim.intentions.seen_robot import reach_of

AROUND = 2  # samples on either side of the closest, over which the person's course is taken
SLANTING = 0.5  # the least cosine between two courses that run along each other without crossing
STANDING_SAMPLES = 2  # in the way, that make a block


class Sample(NamedTuple):
    """The two plans at one moment. Points are complex, and measured from the robot."""

    offset: complex  # m to the person
    direction: complex  # in which their route leads; zero while they mean to stand
    heading: float  # rad in which the robot's route leads
    way: np.ndarray  # (n, 2) points of that route ahead
    cruise_speed: float  # m/s

    def stands_in_the_way(self, radius: float) -> bool:
        if self.direction or abs(self.offset) > blocking_reach(radius, self.cruise_speed):
            return False
        gaps = np.abs(self.way @ (1, 1j) - self.offset)
        return bool(len(gaps) and gaps.argmin() and gaps.min() < radius + LANE_MARGIN)


def label_from_plans(samples: Sequence[Sample], radius: float) -> str:
    """Label a meeting from two samples a second, by the two courses where they are closest."""
    if sum(each.stands_in_the_way(radius) for each in samples) >= STANDING_SAMPLES:
        return "blocking"
    if len(samples) < 3:
        return "none"
    offsets, directions, headings, _, speeds = map(list, zip(*samples, strict=True))
    distances = np.abs(offsets)
    closest = int(np.argmax(np.maximum.accumulate(distances) - 2 * distances))
    around = slice(max(closest - AROUND, 0), closest + AROUND + 1)
    turn = cmath.rect(1.0, -headings[closest])
    course, places = np.mean(directions[around]) * turn, np.multiply(offsets, turn)
    if distances[closest] > reach_of(max(speeds)) or abs(course) < 0.5:
        return "none"  # they keep clear, stand, or turn back
    if abs(course.real) < ALIGNED * abs(course):
        side = -np.sign(course.imag)
        lefts = side * places.imag
        crosses = lefts[: closest + 1].max() > ACROSS / 2 and lefts[closest:].min() < -ACROSS / 2
        if crosses:
            return sided("crossing", side)
    was_ahead, is_ahead = places.real[: closest + 1].max() > 0, places.real[closest:].max() > 0
    was_behind, is_behind = places.real[: closest + 1].min() < 0, places.real[closest:].min() < 0
    side = places[closest].imag
    if course.real < -SLANTING * abs(course) and was_ahead and is_behind:
        return sided("passing", side)
    if course.real > SLANTING * abs(course):
        gains = places[around].real[-1] > places[around].real[0]
        if gains and was_behind and is_ahead:
            return sided("human_overtaking", side)
        if not gains and was_ahead and is_behind:
            return sided("robot_overtaking", side)
    return "none"
