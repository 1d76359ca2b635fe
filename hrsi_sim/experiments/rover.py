"""The robot in the world: its body, what it believes about its pose, and what drives it."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from crowd import GridMap
from hrsi_sim.controllers import Briefing, Command, Controller, Situation
from hrsi_sim.events import Log
from hrsi_sim.randomness import stream
from hrsi_sim.robots.duty import Battery, Duty
from hrsi_sim.robots.localisation import Localiser
from hrsi_sim.robots.patrol import Patrol
from hrsi_sim.scenarios.scenario import Robot
from hrsi_sim.scenarios.site import Site
from hrsi_sim.world.robot import RobotState, drive
from tracking import Scan, Track

BUMPER = 0.8  # of its radius; clearances on a grid are only good to a cell

ControllerFactory = Callable[[Briefing], Controller | None]


class Rover:
    STATE = (
        *("state", "believed", "command", "stranded", "patrol", "duty"),
        *("_bumped", "_localiser", "_odometry_random", "controller"),
    )

    def __init__(
        self,
        robot: Robot,
        site: Site,
        seed: int,
        log: Log,
        step: float,
        controller: ControllerFactory | None = None,
    ) -> None:
        """`controller` takes the place of the one that the scenario names."""
        self.body = robot.body
        random = stream(seed, "controller")
        briefing = Briefing(grid=site.grid, body=robot.body, step=step, random=random)
        self.controller = (controller or robot.controller.build)(briefing)
        self.patrol = Patrol(
            site.grid,
            site.waypoints,
            robot.body,
            robot.driving,
            stream(seed, "patrol"),
            log,
            robot.dock,
        )
        self.duty = Duty(robot.battery or (Battery() if robot.dock or robot.shifts else None))
        self.state = self.believed = self.patrol.start()
        self.command = (0.0, 0.0)
        self.stranded = False
        self._log = log
        self._bumped = False
        self._odometry = robot.localisation
        self._odometry_random = stream(seed, "odometry")
        self._localiser = robot.localisation and Localiser(
            robot.localisation,
            site.building,
            self.state.ahead(0.0),
            robot.body.laser_offset,
            stream(seed, "localisation"),
        )

    @property
    def awake(self) -> bool:
        """Its laser is on only while it is awake."""
        return not (self.duty.docked or self.stranded)

    @property
    def next_time(self) -> float:
        """When a sleeping robot will wake by itself."""
        return math.inf if self.stranded else self.duty.next_time

    @property
    def can_be_stored(self) -> bool:
        """Whether a checkpoint would hold all of its state."""
        controller = self.controller
        return controller is None or hasattr(controller, "STATE") or hasattr(controller, "snapshot")

    def keep_hours(self, time: float) -> None:
        """Leave the dock, head for it or settle on it, as shifts and battery require."""
        duty, at_rest = self.duty, self.state.speed == 0.0
        if self.stranded:
            return
        wants_to_patrol = duty.wants_to_patrol(time)
        if not duty.docked:
            self.patrol.set_homing(not wants_to_patrol, self.believed)
        if duty.docked and wants_to_patrol:
            duty.set_docked(False, time)
            self.patrol.set_homing(False, self.believed)
            self._log.add("undocked", xy=self.state)
        elif not duty.docked and self.patrol.at_dock and at_rest:
            duty.set_docked(True, time)
            self._log.add("docked", xy=self.state)
        elif duty.level(time) == 0.0 and not duty.docked:
            self.stranded = True
            self._log.add("stranded", xy=self.state)
        if not self.awake:
            self.state, self.command = RobotState(*self.state[:3]), (0.0, 0.0)

    def move(self, floor: GridMap, dt: float) -> None:
        moved = drive(self.body, self.state, self.command, dt)
        # With its true pose the patrol follows paths that keep clear, so this check is spared.
        if (self._localiser or self.controller is not None) and moved.speed:
            before, after = floor.clearance_at(np.array([self.state[:2], moved[:2]]))
            bumped = bool(after < min(before, BUMPER * self.body.radius))
            if bumped:
                moved = RobotState(*self.state[:2], moved.yaw, 0.0, moved.turn_rate)
            if bumped and not self._bumped:
                self._log.add("contact", "wall", xy=self.state)
            self._bumped = bumped
        self.state = moved

    def react(self, scan: Scan, dt: float) -> Scan:
        """Give the scan with the pose that the robot believes in. The patrol acts on it."""
        state = self.believed = self.state
        if self._localiser and self._odometry:
            normal = self._odometry_random.standard_normal(2)
            distance, turn = self._odometry.disturb(state.speed * dt, state.turn_rate * dt, normal)
            pose = self._localiser.update(float(distance), float(turn), scan)
            self.believed = RobotState(*pose, state.speed, state.turn_rate)
            scan = dataclasses.replace(scan, pose=self.believed.ahead(self.body.laser_offset))
        if self.controller is None:
            self.command = self.patrol.command(self.believed, scan, dt)
        else:
            self.patrol.follow(self.believed, dt)
        return scan

    def situation(
        self, scan: Scan, tracks: list[Track], intentions: dict[int, dict[str, float]]
    ) -> Situation:
        return Situation(
            time=scan.time,
            pose=self.believed,
            scan=scan,
            route=self.patrol.route,
            along=self.patrol.progress.along,
            tracks=tracks,
            intentions=intentions,
        )

    def obey(self, command: Command) -> None:
        """Follow a controller's command from the next step on. At its dock the robot stands."""
        try:
            speed, turn_rate, gives_up = Command(*command)
            valid = len(command) > 1 and math.isfinite(speed + turn_rate)
        except TypeError:
            valid = False
        if not valid:
            raise ValueError(
                f"At {self._log.time} s, {type(self.controller).__name__} gave the command "
                f"{command!r:.60}. Return Command(speed, turn_rate), with finite numbers."
            )
        self.command = (0.0, 0.0) if self.patrol.at_dock else (float(speed), float(turn_rate))
        if gives_up:
            self.patrol.turn_back(self.believed)
