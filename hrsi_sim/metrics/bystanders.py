"""The true label of someone who merely happened to meet the robot, from the two planned routes."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrsi_sim.intentions.blocking import LANE_MARGIN, blocking_reach
from hrsi_sim.intentions.meetings import ALIGNED, CLOSE_BEHIND, SLANTING, sided
from hrsi_sim.intentions.seen_robot import reach_of

AROUND = 4  # samples
NEW_ROUTE = 0.6  # rad; a planned heading that jumps by more belongs to another route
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
    """Label a meeting from two samples a second. Of several, the closest counts."""
    if sum(each.stands_in_the_way(radius) for each in samples) >= STANDING_SAMPLES:
        return "blocking"
    if not samples:
        return "none"
    offsets, directions, headings, _, speeds = map(list, zip(*samples, strict=True))
    turn, reach = np.exp(-1j * np.array(headings)), reach_of(max(speeds))
    place, course = turn * offsets, turn * directions
    ahead, left, distance = place.real, place.imag, np.abs(place)
    comparable = (np.abs(course[1:]) > 0.5) & (np.abs(np.angle(turn[1:] / turn[:-1])) < NEW_ROUTE)

    def alignment(sample: int) -> float:
        """Over a second or two, because a route bends at every door."""
        return math.cos(cmath.phase(course[max(sample - 2, 0) : sample + 2].sum()))

    meetings: list[tuple[float, str]] = []
    levels = comparable & (ahead[:-1] * ahead[1:] <= 0) & (distance[1:] < reach)
    for level in np.flatnonzero(levels).tolist():
        falls_back = ahead[level] > ahead[level + 1]
        if alignment(level) < -SLANTING and falls_back:
            meetings.append((distance[level], sided("passing", left[level])))
        elif alignment(level) > SLANTING:
            kind = "robot_overtaking" if falls_back else "human_overtaking"
            meetings.append((distance[level], sided(kind, left[level])))
    crossings = comparable & np.diff(left > 0) & (ahead[1:] > -CLOSE_BEHIND * reach)
    for across in np.flatnonzero(crossings).tolist():
        # On a slant, they come closest a little before or after they cross.
        closest = distance[max(across - AROUND, 0) : across + AROUND + 2].min()
        if closest < reach and abs(alignment(across)) < ALIGNED:
            meetings.append((distance[across], sided("crossing", left[across])))
    return min(meetings)[1] if meetings else "none"
