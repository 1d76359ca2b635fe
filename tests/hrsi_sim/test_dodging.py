"""How a person gets past a robot that would come too close."""

import cmath

import numpy as np
import pytest

from hrsi_sim.bodies.route import Route
from hrsi_sim.intentions.acting import notice
from hrsi_sim.intentions.dodging import dodge
from hrsi_sim.intentions.person import Habits
from hrsi_sim.intentions.seen_robot import SeenRobot

BERTH, SLOWING_COST, TOP_SPEED = 0.8, 1.0, 2.0


def past(offset, wanted, robot, side, top_speed=TOP_SPEED):
    return dodge(offset, wanted, robot, side, BERTH, SLOWING_COST, top_speed)


def least_distance(offset, velocity, robot):
    return np.abs(offset + (robot - velocity) * np.arange(0, 8, 0.01)).min()


def test_someone_with_room_enough_keeps_their_velocity():
    assert past(3 + 1.5j, 1.2 + 0j, -0.5 + 0j, 1) == (1.2, 0.0)


@pytest.mark.parametrize("side", [1, -1])
def test_head_on_they_step_away_from_the_side_that_the_robot_is_to_have(side):
    velocity, _ = past(3 + 0j, 1.2 + 0j, -0.5 + 0j, side)
    assert side * velocity.imag < 0
    assert least_distance(3, velocity, -0.5) > 0.8 * BERTH


def test_the_side_that_the_robot_is_already_on_costs_less():
    costs = [past(3 + 0.3j, 1.2 + 0j, -0.5 + 0j, side)[1] for side in (1, -1)]
    assert costs[0] < costs[1]


def test_a_crosser_slows_to_go_behind_and_hurries_to_go_ahead():
    # The robot comes from their left, and both would be at (2.4, 0) in two seconds.
    ahead, behind = (past(2.4 + 1.6j, 1.2 + 0j, -0.8j, side)[0] for side in (1, -1))
    assert abs(behind) < 1.2 < abs(ahead)
    assert abs(past(2.4 + 1.6j, 1.2 + 0j, -0.8j, 1, top_speed=1.25)[0]) <= 1.25


def test_turning_the_scene_turns_the_answer():
    turn = cmath.rect(1, 2.0)
    plain, turned = (past(t * (3 + 0.2j), t * 1.2, t * -0.5, 1) for t in (1 + 0j, turn))
    assert turned == pytest.approx((turn * plain[0], plain[1]))


@pytest.mark.parametrize("velocity", [0j, 0.5 + 0j])
@pytest.mark.parametrize("position", [-1, 1, 1j, -1j])
def test_someone_with_the_robots_own_velocity_has_nothing_to_avoid(position, velocity):
    route = Route(np.array([(-5.0, 0.0), (5.0, 0.0)]), None)
    robot = SeenRobot(0j, velocity, 0.3, 0.5, route, 5.0, 0.0, True)
    habits = Habits.draw(np.random.default_rng(0))
    person = notice(complex(position), velocity, 1.2, route, robot, habits)
    assert person.avoid(velocity, robot) == velocity


def test_someone_who_is_jostled_towards_the_robot_leans_away_from_it():
    route = Route(np.array([(-5.0, 0.0), (5.0, 0.0)]), None)
    robot = SeenRobot(0j, 0j, 0.3, 0.5, route, 5.0, 0.0, True)
    habits = Habits.draw(np.random.default_rng(0))
    free, jostled = (notice(-0.3 + 0.7j, 1 + 0j, 1.0, route, robot, habits) for _ in range(2))
    jostled.velocity = 1 - 0.6j
    assert jostled.avoid(1 + 0j, robot).imag > free.avoid(1 + 0j, robot).imag + 0.2
