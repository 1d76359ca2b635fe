"""A robot's hardware in the world: its body in motion, its laser and its other sensors."""

import cmath
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from hrsi_sim.bodies.physics import Body
from hrsi_sim.bodies.robot import RobotState, drive, slide
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.events import RobotLog
from hrsi_sim.randomness import stream
from hrsi_sim.robots.duty import Duty
from hrsi_sim.scenarios.hardware import Hardware
from hrsi_sim.sensors.laser import Laser
from hrsi_sim.sensors.mounting import Reading, Sensor, Surroundings
from hrsi_sim.sensors.response import is_due
from tracking import Scan

RESPONSE = 50.0  # 1/s at which its motors answer a push


class Vehicle:
    """It follows `command` and `strafe`, whoever sets them."""

    def __init__(
        self, hardware: Hardware, state: RobotState, walls: Walls, seed: int, log: RobotLog
    ) -> None:
        self.number = log.robot
        self.hardware, self.body = hardware, hardware.body
        # These are read at every step, and a setting takes several times as long to look up.
        self.limits, self.radius = self.body.limits, self.body.radius
        self.is_omnidirectional = self.body.drive == "omnidirectional"
        self.state = state
        self.command = (0.0, 0.0)  # m/s forwards, rad/s anticlockwise
        self.sideways = self.strafe = 0.0  # m/s to its left: as it is, and as it is told
        self.duty = Duty(hardware.battery)
        self.stranded = False
        self.force = (0.0, 0.0)  # N from what it touches, as a mean over the last step
        self.shoved: tuple[float, float] | None = None  # its velocity, if it touched anything
        self.log = log
        streams = partial(robot_stream, seed, number=self.number)
        self.laser = Laser(hardware.laser, walls, streams("laser"))
        self._scan: Scan | Callable[[], Scan] | None = None
        self.sensors = hardware.sensors.build(streams, state[:3], log.now)
        self.readings: dict[str, Reading] = {}  # the latest of each sensor
        self.fresh: dict[str, Reading] = {}  # those of the last step

    @property
    def scan(self) -> Scan | None:
        """Of the last step. Its beams are cast when it is first asked for."""
        if callable(self._scan):
            self._scan = self._scan()
        return self._scan

    @scan.setter
    def scan(self, scan: Scan | None) -> None:
        self._scan = scan

    @property
    def has_scanned(self) -> bool:
        """Whether the last step had a scan."""
        return self._scan is not None

    @property
    def awake(self) -> bool:
        """Its sensors are on only while it is awake."""
        return not (self.duty.docked or self.stranded)

    @property
    def velocity(self) -> tuple[float, float]:
        _, _, yaw, speed, _ = self.state
        cos, sin = math.cos(yaw), math.sin(yaw)
        return speed * cos - self.sideways * sin, speed * sin + self.sideways * cos

    @property
    def disc(self) -> tuple[float, float, float]:
        return self.state.x, self.state.y, self.radius

    @property
    def reported_position(self) -> tuple[float, float]:
        """Where it tells the other robots that it is."""
        return self.state[:2]

    @property
    def wanted_velocity(self) -> complex:
        top = self.body.max_speed
        wanted = complex(self.command[0], self.strafe * self.is_omnidirectional)
        return wanted * top / max(abs(wanted), top) * cmath.rect(1.0, self.state.yaw)

    def mount(self, sensor: Sensor) -> None:
        model = getattr(sensor, "model", None)
        for part, needed in (sensor, "read"), (model, "name"), (model, "rate"):
            if not hasattr(part, needed):
                raise ValueError(
                    f"{type(sensor).__name__} lacks {needed}. A sensor needs a method "
                    "read(surroundings), and a `model` with a name and a rate."
                )
        if (name := sensor.model.name) in self.sensors:
            raise ValueError(
                f'The robot has a sensor called "{name}" already. Choose another name.'
            )
        self.sensors[name] = sensor

    def keep_hours(self, time: float) -> None:
        if not self.stranded and self.duty.level(time) == 0.0:
            self.stranded = True
            self.log.add("stranded", xy=self.state)
            self.halt()

    def halt(self) -> None:
        self.state, self.command = RobotState(*self.state[:3]), (0.0, 0.0)
        self.sideways = self.strafe = 0.0

    def roll(self, dt: float) -> None:
        """Follow the command as if nothing were in the way."""
        if self.is_omnidirectional:
            wanted = (*self.command, self.strafe)
            self.state, self.sideways = slide(self.body, self.state, self.sideways, wanted, dt)
        else:
            self.state = drive(self.body, self.state, self.command, dt)

    def launch(self, dt: float) -> Body:
        """Roll, and give its row in a table of bodies as of the start of the step."""
        x, y = self.state[:2]
        self.roll(dt)
        velocity = self.shoved or ((self.state.x - x) / dt, (self.state.y - y) / dt)
        body, wanted = self.body, self.wanted_velocity
        return Body(
            *(x, y, *velocity),
            radius=body.radius,
            mass=body.mass,
            wanted_x=wanted.real,
            wanted_y=wanted.imag,
            response=RESPONSE,
            grip=body.max_acceleration,
            touched=self.shoved is not None,
        )

    def land(
        self, position: complex, velocity: complex, force: complex, touched: bool, dt: float
    ) -> None:
        """Take the outcome of the step's contacts, if it had any."""
        if touched or self.shoved:
            own = velocity * cmath.rect(1.0, -self.state.yaw) * self.awake
            self.state = self.state._replace(x=position.real, y=position.imag, speed=own.real)
            self.sideways = own.imag * self.is_omnidirectional
        self.force = force.real, force.imag
        self.shoved = (velocity.real, velocity.imag) if touched else None

    def look(self, time: float, discs: np.ndarray, dt: float) -> None:
        """Scan, if the laser is due."""
        laser = self.laser
        if laser.model.rate is None or is_due(laser.model.rate, time, dt):
            self._scan = laser.expose(time, self.state.ahead(self.body.laser_offset), discs)

    def read_sensors(self, around: Surroundings, dt: float) -> None:
        self.fresh = {
            name: sensor.read(around)
            for name, sensor in self.sensors.items()
            if is_due(sensor.model.rate, around.time, dt)
        }
        self.readings = self.readings | self.fresh


def robot_stream(seed: int, component: str, number: int) -> np.random.Generator:
    return stream(seed, f"{component} of robot {number}" if number else component)
