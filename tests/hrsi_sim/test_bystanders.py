import cmath

import numpy as np
import pytest

from hrsi_sim.metrics.bystanders import Sample, label_from_plans


@pytest.mark.parametrize("heading", [0.0, 2.0])
@pytest.mark.parametrize(
    ("start", "velocity", "label"),
    [
        (5 + 1j, -1, "passing_left"),
        (5 - 1j, -1, "passing_right"),
        (5 + 4j, -1, "none"),
        (4 + 3.2j, -1j, "crossing_left"),
        (4 - 3.2j, 1j, "crossing_right"),
        (0.5 + 3.2j, -1j, "crossing_left"),  # behind the robot
        (4.4 - 2j, -0.5 + 1j, "crossing_right"),
        (1.9 - 2.2j, 1 + 1.05j, "crossing_right"),  # nearest before they cross
        (6 - 2j, 1j, "none"),
        (-2.1 + 1j, 1.2, "human_overtaking_left"),
        (1.4 - 1j, 0.15, "robot_overtaking_right"),
        (2 + 1j, 0, "none"),
        (4 + 0.1j, 0, "blocking"),
        (2 + 0.5j, 1.2, "none"),
    ],
)
def test_straight_routes_get_the_label_that_their_geometry_has(start, velocity, label, heading):
    """The robot drives along the real axis at 0.5 m/s, and then the scene is turned."""
    turn = cmath.rect(1, heading)
    way = np.outer(np.arange(0, 5, 0.2), (turn.real, turn.imag))
    direction = velocity / (abs(velocity) or 1) * turn
    samples = [
        Sample((start + (velocity - 0.5) * time) * turn, direction, heading, way, 0.5)
        for time in np.arange(0, 6, 0.5)
    ]
    assert label_from_plans(samples, radius=0.3) == label
