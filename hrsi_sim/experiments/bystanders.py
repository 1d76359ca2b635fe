"""The true label of someone who merely happened to meet the robot, from the two planned routes."""

import numpy as np

from hrsi_sim.people.behaviours.stage import sided

KEEPS_CLEAR = 3.0  # m; routes that stay further apart do not interact
ALIGNED = 0.7  # cosine between two routes that run along each other
NEW_ROUTE = 0.6  # rad; a planned heading that jumps by more belongs to another route
NEARLY_LEVEL = 1.0  # m


def label_from_routes(offsets: np.ndarray, directions: np.ndarray, headings: np.ndarray) -> str:
    """Label a meeting from a few samples a second.

    `offsets` run from the robot to the person. `directions` are where the person's route leads,
    and zero while they mean to stand. `headings` are where the robot's route leads.
    """
    turn = np.exp(-1j * headings)
    place = (offsets[:, 0] + 1j * offsets[:, 1]) * turn
    course = (directions[:, 0] + 1j * directions[:, 1]) * turn
    ahead, left, alignment = place.real, place.imag, course.real
    near = (np.abs(place) < KEEPS_CLEAR) & (np.abs(course) > 0.5)
    comparable = near[1:] & (np.abs(np.angle(turn[1:] / turn[:-1])) < NEW_ROUTE)

    for level in np.flatnonzero(comparable & (ahead[:-1] * ahead[1:] <= 0)):
        falls_back, side = ahead[level] > ahead[level + 1], int(np.sign(left[level]))
        if alignment[level] < -ALIGNED and falls_back:
            return sided("passing", side)
        if alignment[level] > ALIGNED:
            return sided("robot_overtaking" if falls_back else "human_overtaking", side)
    for across in np.flatnonzero(comparable & (left[:-1] * left[1:] < 0) & (ahead[1:] > 0)):
        if abs(alignment[across]) < ALIGNED:
            return sided("crossing", int(np.sign(left[across])))
    # The laser can lose sight of a passer just before the two are level.
    if len(near) and near[-1] and alignment[-1] < -ALIGNED and 0 < ahead[-1] < NEARLY_LEVEL:
        return sided("passing", int(np.sign(left[-1])))
    return "none"
