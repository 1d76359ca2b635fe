import math
from functools import partial

import numpy as np
import pytest

from crowd import NavigationField
from hrsi_sim.bodies.robot import RobotModel, RobotState, drive
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.events import Log, RobotLog
from hrsi_sim.robots.manners import Driving
from hrsi_sim.robots.patrol import WALL_MARGIN, Patrol
from hrsi_sim.sensors.laser import Laser, LaserModel

SCITOS = RobotModel()
PLAIN = {"pace": 1, "stop_gap": 0.4, "headway": 1, "swerve_chance": 0, "courtesy_chance": 0}


def legs_at(x, y):
    return np.array([(x, y - 0.1, 0.06), (x, y + 0.1, 0.06)])


def patrol(room, legs, seconds, **driving):
    """States of a robot that goes to and fro between (1, 3) and (11, 3)."""
    random = np.random.default_rng(0)
    waypoints = np.array([(1.0, 3.0), (11.0, 3.0)])
    way_to = partial(NavigationField, room, radius=SCITOS.radius + WALL_MARGIN)
    driving = Driving(**PLAIN | driving)
    driver = Patrol(room, way_to, waypoints, SCITOS, driving, random, RobotLog(Log(), 0))
    laser, states = Laser(LaserModel(), Walls(room), random), [driver.start()]
    for _ in range(round(seconds / 0.1)):
        scan = laser.scan(0.0, states[-1].ahead(SCITOS.laser_offset), legs)
        states.append(drive(SCITOS, states[-1], driver.command(states[-1], scan, 0.1), 0.1))
    return RobotState(*np.array(states).T)


def test_a_steady_command_drives_a_circle():
    state = RobotState(0.0, 0.0, 0.0, 0.5, 0.5)
    for _ in range(100):
        state = drive(SCITOS, state, (0.5, 0.5), 2 * math.pi / 100)
    assert state[:2] == pytest.approx((0, 2), abs=1e-3)


def test_it_visits_each_waypoint_and_comes_back(room):
    path = patrol(room, legs_at(6, 0.5), 50)
    turn = path.x.argmax()
    assert path.x[turn] > 10.6
    assert path.x[turn:].min() < 1.4


def test_it_stops_for_legs_in_its_lane(room):
    path = patrol(room, legs_at(6, 3), 20, patience=60)
    assert path.speed[-1] == 0
    assert 5.94 - path.x[-1] - SCITOS.radius == pytest.approx(0.4, abs=0.1)


def test_it_turns_back_when_its_patience_ends(room):
    path = patrol(room, legs_at(6, 3), 28, patience=3)
    assert path.x.max() < 5.4
    assert path.x[path.x.argmax() :].min() < 2


def test_it_can_swerve_round_someone(room):
    path = patrol(room, legs_at(6, 3), 30, swerve_chance=1)
    assert path.x.max() > 10
    assert np.hypot(path.x - 6, path.y - 3).min() > SCITOS.radius + 0.2


def test_only_a_courteous_robot_halts_for_someone_beside_its_lane(room):
    beside = legs_at(6, 4)
    assert patrol(room, beside, 15).speed[10:].min() > 0.4
    assert patrol(room, beside, 15, courtesy_chance=1, courtesy_distance=2).speed[10:].min() == 0
