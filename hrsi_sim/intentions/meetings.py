"""What two plans would come to, if both the person and the robot kept to them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hrsi_sim.bodies.route import Route
from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot, reach_of

TIMES = np.arange(0.0, 22.0, 0.25)  # s from now
AROUND = 4  # of those steps on either side of the meeting, over which the courses are compared
ACROSS = 0.8  # m that a crossing reaches to either side of the robot's way
ALIGNED = math.cos(math.radians(45))  # between two courses that run along each other
SLANTING = 0.5  # the least such cosine, for two who draw level without crossing
CLOSE_BEHIND = 0.7  # of a robot's reach, within which someone who goes behind it crosses its path


class Meeting(NamedTuple):
    kind: str  # a label without its side
    side: int
    seconds: float  # from now
    distance: float  # m between the centres


def sided(kind: str, side: float) -> str:
    return f"{kind}_left" if side > 0 else f"{kind}_right"


def foresee(person: Person, robot: SeenRobot) -> Meeting:
    """The kind is "none" if they stay apart, or are parting already."""
    own = person.way, person.along, person.speed
    meeting = _foresee(*own, robot.route, robot.along, robot.cruise_speed)
    return meeting or Meeting("none", 0, 0.0, abs(person.position - robot.position))


@lru_cache(maxsize=1)  # every intention asks about the same person in turn
def _foresee(
    way: Route,
    walked_so_far: float,
    speed: float,
    route: Route,
    driven_so_far: float,
    cruise: float,
) -> Meeting | None:
    walked, driven = walked_so_far + speed * TIMES, driven_so_far + cruise * TIMES
    count = int(np.count_nonzero((walked <= way.length) & (driven <= route.length)))
    if count < 3:
        return None
    own, its = way.lane(walked[:count]), route.lane(driven[:count])
    closest = int(np.abs(own - its).argmin())
    first, last = max(closest - AROUND, 0), min(closest + AROUND, count - 1)
    heading = (its[last] - its[first]) / abs(its[last] - its[first] + 1e-9)
    course, place = (own[last] - own[first]) / heading, (own[closest] - its[closest]) / heading
    kind, side = "none", 1 if place.imag > 0 else -1
    if 0 < closest < count - 1 and abs(place) < reach_of(cruise):
        if course.real < -ALIGNED * abs(course):
            kind = "passing"
        elif course.real > ALIGNED * abs(course):
            kind = "human_overtaking" if speed > cruise else "robot_overtaking"
        else:
            lefts, side = ((own - its[closest]) / heading).imag, -1 if course.imag > 0 else 1
            kind = (
                "crossing"
                if side * lefts[0] > ACROSS and (side * lefts).min() < -ACROSS
                else "none"
            )
    return Meeting(kind, side, float(TIMES[closest]), abs(place))
