"""The simulated half of the pipeline, which ends at the laser scan."""

import math
from typing import NamedTuple

import numpy as np

from crowd import Crowd
from hrsi_sim.people.behaviours.stage import Stage
from hrsi_sim.people.director import Director
from hrsi_sim.people.errands import Errands
from hrsi_sim.randomness import stream
from hrsi_sim.robots.patrol import Patrol
from hrsi_sim.scenarios.scenario import Scenario
from hrsi_sim.scenarios.site import Site
from hrsi_sim.world.furniture import furniture_legs
from hrsi_sim.world.gait import Gait
from hrsi_sim.world.laser import Laser
from hrsi_sim.world.robot import RobotState, drive
from hrsi_sim.world.walls import Walls
from tracking import Scan

THINKING_INTERVAL = 0.5  # s between people's decisions about what to do next


class Moment(NamedTuple):
    """The ground truth after one step."""

    time: float  # s
    robot: RobotState
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


class World:
    """People and a robot on a map, advanced in fixed steps."""

    def __init__(self, scenario: Scenario, site: Site, seed: int) -> None:
        self.scenario = scenario
        self.site = site
        robot, grid = scenario.robot, site.grid
        self.steps = 0
        self.patrol = Patrol(
            grid, site.waypoints, robot.body, robot.driving, stream(seed, "patrol")
        )
        self.robot = self.patrol.start()
        self.command = (0.0, 0.0)
        self.crowd = Crowd(grid, seed=int(stream(seed, "crowd").integers(2**63)))
        self.errands = Errands(
            self.crowd,
            grid,
            np.array(list(site.places.values())),
            scenario.people,
            self.robot[:2],
            stream(seed, "errands"),
        )
        self.director = Director(self.crowd, self.errands, stream(seed, "intentions"))
        self.gait = Gait(stream(seed, "gait"))
        self.legs = np.empty((0, 3))  # x, y and radius, as of the latest step
        self.laser = Laser(
            robot.laser,
            Walls(site.building),
            stream(seed, "laser"),
            furniture_legs(scenario.furniture),
        )
        self._thinking_steps = round(THINKING_INTERVAL / scenario.step)
        self._robot_radii = np.array([robot.body.radius])

    @property
    def time(self) -> float:
        return round(self.steps * self.scenario.step, 9)

    @property
    def is_thinking(self) -> bool:
        """Whether people decide what to do next at the coming step."""
        return self.steps % self._thinking_steps == 0

    def stage(self) -> Stage:
        """The robot on its present route."""
        patrol, radius = self.patrol, self.scenario.robot.body.radius
        along, speed = patrol.progress.along, patrol.cruise_speed
        stage = Stage(self.site.grid, patrol.route, along, 0.0, 0.0, speed, radius)
        return stage.with_robot(self.robot)

    def step(self) -> tuple[Moment, Scan]:
        dt, body = self.scenario.step, self.scenario.robot.body
        self.decide(dt)
        self.robot = drive(body, self.robot, self.command, dt)
        moment = self.move_people(dt)
        self.legs = self.gait.step(moment.ids, moment.positions, moment.velocities, dt)
        scan = self.laser.scan(moment.time, self.robot.ahead(body.laser_offset), self.legs)
        self.command = self.patrol.command(self.robot, scan, dt)
        return moment, scan

    def decide(self, dt: float) -> None:
        time = self.time
        if self.is_thinking:
            self.errands.update(time)
            self.director.recruit(time, self.stage(), self.scenario.people.intentions)
        self.director.direct(time, self.robot, dt)

    def move_people(self, dt: float) -> Moment:
        crowd, (x, y, yaw, speed, _) = self.crowd, self.robot
        velocity = (speed * math.cos(yaw), speed * math.sin(yaw))
        crowd.set_robots(np.array([(x, y)]), np.array([velocity]), self._robot_radii)
        crowd.step(dt)
        self.steps += 1
        return Moment(self.time, self.robot, crowd.ids, crowd.positions, crowd.velocities)
