"""The true label of someone who merely happened to meet the robot, from the two planned routes."""

import cmath
import math

import numpy as np

from hrsi_sim.intentions.route_frame import sided

KEEPS_CLEAR = 3.0  # m; routes that stay further apart do not interact
ALIGNED = 0.5  # the least cosine between two routes that run along each other
ACROSS = 0.7  # the greatest between two that cross
NEW_ROUTE = 0.6  # rad; a planned heading that jumps by more belongs to another route


def label_from_routes(offsets: np.ndarray, directions: np.ndarray, headings: np.ndarray) -> str:
    """Label a meeting from two samples a second. Of several, the closest counts.

    `offsets` run from the robot to the person. `directions` are where the person's route leads,
    and zero while they mean to stand. `headings` are where the robot's route leads.
    """
    turn = np.exp(-1j * headings)
    place = (offsets[:, 0] + 1j * offsets[:, 1]) * turn
    course = (directions[:, 0] + 1j * directions[:, 1]) * turn
    ahead, left, distance = place.real, place.imag, np.abs(place)
    near = (distance < KEEPS_CLEAR) & (np.abs(course) > 0.5)
    comparable = near[1:] & (np.abs(np.angle(turn[1:] / turn[:-1])) < NEW_ROUTE)

    def alignment(sample: int) -> float:
        """Over a second or two, because a route bends at every door."""
        return math.cos(cmath.phase(course[max(sample - 2, 0) : sample + 2].sum()))

    meetings: list[tuple[float, str]] = []
    for level in np.flatnonzero(comparable & (ahead[:-1] * ahead[1:] <= 0)).tolist():
        falls_back, side = ahead[level] > ahead[level + 1], int(np.sign(left[level]))
        if alignment(level) < -ALIGNED and falls_back:
            meetings.append((distance[level], sided("passing", side)))
        elif alignment(level) > ALIGNED:
            kind = "robot_overtaking" if falls_back else "human_overtaking"
            meetings.append((distance[level], sided(kind, side)))
    crossings = comparable & (left[:-1] * left[1:] < 0) & (ahead[1:] > 0)
    for across in np.flatnonzero(crossings).tolist():
        if abs(alignment(across)) < ACROSS:
            meetings.append((distance[across], sided("crossing", int(np.sign(left[across])))))
    return min(meetings)[1] if meetings else "none"
