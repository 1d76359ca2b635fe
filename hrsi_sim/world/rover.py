"""A scenario's robot: its patrol, what it believes about its pose, and what drives it."""

import dataclasses
import math
from functools import partial

import numpy as np

from hrsi_sim.bodies.robot import Pose, RobotState
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.controllers import Briefing, Command, Controller, Situation
from hrsi_sim.events import RobotLog
from hrsi_sim.intentions.seen_robot import SeenRobot
from hrsi_sim.robots.duty import Battery, Duty
from hrsi_sim.robots.localisation import Localiser
from hrsi_sim.robots.patrol import Patrol
from hrsi_sim.robots.shunting import Shunting
from hrsi_sim.scenarios.scenario import Robot
from hrsi_sim.scenarios.site import Site
from hrsi_sim.sensors import Reading
from hrsi_sim.sensors.panning import Panning
from hrsi_sim.world.vehicle import Vehicle, robot_stream
from qtc.states import State
from tracking import Scan, Track


class Rover(Vehicle):
    def __init__(
        self, robot: Robot, site: Site, walls: Walls, seed: int, log: RobotLog, step: float
    ) -> None:
        stream = partial(robot_stream, seed, number=log.robot)
        body, waypoints = robot.body, site.patrols[log.robot]
        self._period = max(1 / (robot.laser.rate or math.inf), step)  # s between scans
        random = stream("controller")
        briefing = self.briefing = Briefing(
            grid=site.grid, body=body, step=self._period, random=random
        )
        self.controller: Controller | None = robot.controller.build(briefing)
        self.patrol = Patrol(
            site.grid,
            partial(site.terrain.way_to, body),
            waypoints,
            body,
            robot.driving,
            stream("patrol"),
            log,
            robot.dock,
        )
        super().__init__(robot, self.patrol.start(), walls, seed, log)
        self.duty = Duty(robot.battery or (Battery() if robot.dock or robot.shifts else None))
        for number, choice in enumerate(robot.perception.sensors):
            self.mount(choice.build(random=stream(f"own sensor {number}")))
        self.believed = self.state
        self._shunting = Shunting(body) if body.drive == "car" else None
        self._odometry = robot.localisation
        self._odometry_random = stream("odometry")
        self._unreckoned = (0.0, 0.0, 0.0)  # m forwards, rad and m sideways since the last scan
        self._localiser = robot.localisation and Localiser(
            robot.localisation,
            site.terrain.building,
            self.state.ahead(0.0),
            body.laser_offset,
            stream("localisation"),
        )

    @property
    def reported_position(self) -> tuple[float, float]:
        return self.believed[:2]

    @property
    def next_time(self) -> float:
        """When a sleeping robot will wake by itself."""
        return math.inf if self.stranded else self.duty.next_time

    @property
    def awaited_readings(self) -> dict[str, Reading]:
        """Those that a controller may still be shown; the others are taken anew before that."""
        slow = {name for name, sensor in self.sensors.items() if sensor.model.rate}
        return {k: v for k, v in self.readings.items() if k in slow and self.controller is not None}

    @awaited_readings.setter
    def awaited_readings(self, readings: dict[str, Reading]) -> None:
        self.readings = readings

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
            self.log.add("undocked", xy=self.state)
        elif not duty.docked and self.patrol.at_dock and at_rest:
            duty.set_docked(True, time)
            self.log.add("docked", xy=self.state)
        elif duty.level(time) == 0.0 and not duty.docked:
            self.stranded = True
            self.log.add("stranded", xy=self.state)
        if not self.awake:
            self.halt()

    def look(self, time: float, discs: np.ndarray, dt: float) -> None:
        """Scan, with the pose that the robot believes in. The patrol acts on it."""
        Vehicle.look(self, time, discs, dt)
        if self._localiser:
            self._localise(self._localiser, dt)
        else:
            self.believed = self.state
        if self.controller is not None:
            if self.has_scanned:
                self.patrol.follow(self.believed, self._period)
        elif scan := self.scan:
            self.command = self.patrol.command(self.believed, scan, self._period)
            if self._shunting:
                self.command = self._shunting.adapt(self.believed, *self.command)

    def set_down(self, pose: Pose) -> None:
        """Carry it elsewhere, and tell it where."""
        self.state = self.believed = RobotState(*pose)
        self.shoved, self._unreckoned = None, (0.0, 0.0, 0.0)
        self.halt()
        if self._localiser:
            self._localiser.restart(pose)
        self.patrol.head_for(self.patrol.progress.target, self.state)
        self.log.add("set_down", xy=self.state)

    def seen(self) -> SeenRobot:
        """The robot as people see it."""
        patrol, radius = self.patrol, self.radius
        return SeenRobot.of(
            self.state, radius, patrol.cruise_speed, patrol.route, patrol.progress.along
        )

    def situation(
        self,
        scan: Scan,
        tracks: list[Track],
        intentions: dict[int, dict[str, float]],
        states: dict[int, State | None],
    ) -> Situation:
        return Situation(
            time=scan.time,
            pose=self.believed,
            scan=scan,
            route=self.patrol.route,
            along=self.patrol.progress.along,
            tracks=tracks,
            intentions=intentions,
            readings=self.readings,
            states=states,
        )

    def obey(self, command: Command) -> None:
        """Follow a controller's command from the next step on. At its dock the robot stands."""
        try:
            speed, turn_rate, gives_up, sideways, pan = Command(*command)
            valid = len(command) > 1 and math.isfinite(speed + turn_rate + sideways + (pan or 0))
        except TypeError:
            valid = False
        if not valid:
            raise ValueError(
                f"At {self.log.now} s, {type(self.controller).__name__} gave the command "
                f"{command!r:.60}. Return Command(speed, turn_rate), with finite numbers."
            )
        if self.patrol.at_dock:
            speed = turn_rate = sideways = 0.0
        self.command, self.strafe = (float(speed), float(turn_rate)), float(sideways)
        if self._shunting:
            self.command = self._shunting.adapt(self.believed, *self.command)
        for sensor in self.sensors.values():
            if pan is not None and isinstance(sensor, Panning):
                sensor.pan_to(pan)
        if gives_up:
            self.patrol.turn_back(self.believed)

    def _localise(self, localiser: Localiser, dt: float) -> None:
        state, (distance, turn, sideways) = self.state, self._unreckoned
        distance, turn = distance + state.speed * dt, turn + state.turn_rate * dt
        self._unreckoned = distance, turn, sideways + self.sideways * dt
        if self.scan is None or self._odometry is None:
            return
        normal = self._odometry_random.standard_normal(2)
        distance, turn = map(float, self._odometry.disturb(distance, turn, normal))
        pose = localiser.update(distance, turn, self.scan, self._unreckoned[2])
        self.believed = RobotState(*pose, state.speed, state.turn_rate)
        self.scan = dataclasses.replace(self.scan, pose=self.believed.ahead(self.body.laser_offset))
        self._unreckoned = (0.0, 0.0, 0.0)
