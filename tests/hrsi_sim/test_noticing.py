import math

import numpy as np
import pytest
import shapely

from crowd import Crowd
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.people.noticing import LEGIBLE_TIME, Noticing


def sideways(grid, yaw, reaction_time=0.5, speed=0.5, actors=()):
    """How far north of their line someone who walks west at a robot is, at each step of 2 s."""
    crowd, noticing = Crowd(grid), Noticing((reaction_time,) * 2, 0.3, np.random.default_rng(0))
    crowd.layers["noticing"] = noticing
    crowd.add([(8.5, 3.0)], goal=(0.5, 3.0), speed=1.0, velocity=[(-1.0, 0.0)])
    offsets = []
    for step in range(20):
        x, y, _ = RobotState(2.0, 3.0, yaw).ahead(0.1 * step * speed)
        noticing.show(RobotState(x, y, yaw, speed), actors)
        crowd.step(0.1)
        offsets.append(crowd.positions[0, 1] - 3.0)
    return np.array(offsets)


@pytest.mark.parametrize("side", [1, -1])
def test_a_person_takes_the_side_that_the_robot_leaves(room, side):
    assert -side * sideways(room, side * 0.5)[-1] > 0.25


@pytest.mark.parametrize("reaction_time", [0.2, 0.9])
def test_they_answer_after_their_reaction_time(room, reaction_time):
    change = sideways(room, 0.5, reaction_time) - sideways(room, 0.0)
    answered = 0.1 * np.argmax(np.abs(change) > 1e-6)
    assert answered == pytest.approx(LEGIBLE_TIME + reaction_time, abs=0.11)


@pytest.mark.parametrize(
    "robot",
    [{"yaw": 0.1}, {"yaw": 0.5, "speed": 0.0}, {"yaw": math.pi - 0.5}, {"yaw": 0.5, "actors": [0]}],
    ids=["slight", "only turned", "driving away", "a blocker"],
)
def test_what_is_no_prompt_changes_nothing(room, robot):
    assert (sideways(room, **robot) == sideways(room, 0.0)).all()


def test_a_move_behind_a_wall_goes_unnoticed(room):
    screened = room.with_obstacles(shapely.box(4.0, 2.2, 4.2, 4.2))
    assert (sideways(screened, 0.5) == sideways(screened, 0.0)).all()
