"""The robots and avatars of a world: all that moves as a solid body."""

import itertools
from functools import partial
from operator import attrgetter

import numpy as np

from crowd import Crowd
from hrsi_sim.bodies.avatar import FIRST_AVATAR, Avatar
from hrsi_sim.bodies.gait import Gait
from hrsi_sim.bodies.physics import ContactModel
from hrsi_sim.bodies.robot import Pose, RobotState
from hrsi_sim.events import Log, RobotLog
from hrsi_sim.imaging.figures import Figures
from hrsi_sim.imaging.scene import Scene3D
from hrsi_sim.scenarios.hardware import Hardware
from hrsi_sim.scenarios.scenario import Scenario
from hrsi_sim.scenarios.site import Site
from hrsi_sim.sensors.mounting import Surroundings, Things
from hrsi_sim.world.collisions import Collisions
from hrsi_sim.world.premises import Premises
from hrsi_sim.world.rover import Rover
from hrsi_sim.world.sights import figures_of, robot_rows
from hrsi_sim.world.vehicle import Vehicle

Bodies = tuple[np.ndarray, np.ndarray, np.ndarray]  # ids, positions and velocities
_is_awake = attrgetter("awake")


class Fleet:
    """`rovers` are the scenario's robots, and `vehicles` those that are present, guests too."""

    def __init__(
        self, scenario: Scenario, site: Site, premises: Premises, crowd: Crowd, seed: int, log: Log
    ) -> None:
        walls, dt = premises.layout()[1], scenario.step
        self.rovers = [
            Rover(robot, site, walls, seed, RobotLog(log, n), dt)
            for n, robot in enumerate(scenario.robots)
        ]
        self.vehicles: list[Vehicle] = [*self.rovers]
        self.avatars: list[Avatar] = []
        self.collisions = Collisions(scenario.contacts or ContactModel(), crowd)
        self.legs = np.empty((0, 3))  # x, y and radius of people's, as of the latest scan
        self.gait: Gait | None = None  # that placed them
        self._scenario, objects = scenario, scenario.objects
        self._objects = Things.of([each.at for each in objects], [each.label for each in objects])
        self._premises, self._crowd, self._seed, self._log = premises, crowd, seed, log
        self._guests = itertools.count()

    @property
    def discs(self) -> np.ndarray:
        """A row of x, y and radius for each robot and avatar."""
        discs = [each.disc for each in self.vehicles] + [each.disc for each in self.avatars]
        return np.array(discs).reshape(-1, 3)

    @property
    def awake(self) -> bool:
        return any(map(_is_awake, self.vehicles))

    def discs_of_others(self, vehicle: Vehicle) -> list[tuple[float, float, float]]:
        """The other robots, as they report themselves to this one."""
        return [(*v.reported_position, v.radius) for v in self.vehicles if v is not vehicle]

    def move(self, dt: float) -> None:
        self.collisions.move(self._log.time, self.vehicles, self.avatars, dt)

    def update_crowd(self) -> None:
        near = self._crowd._stepper.near
        bodies: list[Vehicle | Avatar] = [*self.vehicles, *self.avatars]
        if len(near.robots) != len(bodies):
            near.robots = np.empty((len(bodies), 5))
        for row, body in enumerate(bodies):
            x, y, radius = body.disc
            vx, vy = _pair(body.velocity) if isinstance(body, Avatar) else body.velocity
            near.robots[row] = x, y, vx, vy, radius

    def people(self) -> Bodies:
        """The crowd, and then the avatars."""
        crowd, avatars = self._crowd, self.avatars
        if not avatars:
            return crowd._bodies()
        return (
            np.append(crowd.ids, [each.id for each in avatars]),
            np.vstack([crowd.positions, *(_pair(each.position) for each in avatars)]),
            np.vstack([crowd.velocities, *(_pair(each.velocity) for each in avatars)]),
        )

    def sense(self, dt: float) -> None:
        """Let each robot that is awake scan and read its other sensors, where they are due."""
        for vehicle in self.vehicles:
            vehicle.scan, vehicle.fresh = None, {}
            if vehicle.awake:
                vehicle.laser.walls = self._premises.layout()[1]
                vehicle.look(self._log.time, self._discs_before(vehicle), dt)
                if vehicle.sensors:
                    vehicle.read_sensors(self.surroundings(vehicle), dt)

    def sense_now(self, guest: Vehicle) -> None:
        """Have a newcomer take every reading at once, without a step."""
        around = self.surroundings(guest)
        pose = guest.state.ahead(guest.body.laser_offset)
        guest.scan = guest.laser.scan(self._log.time, pose, around.discs)
        guest.fresh = {name: sensor.read(around) for name, sensor in guest.sensors.items()}

    def surroundings(self, vehicle: Vehicle) -> Surroundings:
        """What a robot's sensors have before them."""
        ids, positions, _ = self.people()
        others = [each for each in self.vehicles if each is not vehicle]
        discs = np.reshape([each.disc for each in others], (-1, 3))
        robots = Things.of(discs[:, :2], "robot", discs[:, 2], [each.number for each in others])
        return Surroundings(
            self._log.time,
            vehicle.state[:3],
            self._premises.layout()[1],
            self._discs_before(vehicle).copy(),
            Things.people(positions, ids) + robots + self._objects,
            vehicle.force,
            partial(self.scene, vehicle),
        )

    def scene(self, without: Vehicle | None = None) -> Scene3D:
        """The world as it is now, for a camera on that robot or on none."""
        return Scene3D.of(
            self._premises.layout()[1],
            self._premises.furniture,
            self.figures(),
            robot_rows([each for each in self.vehicles if each is not without]),
            self._objects.positions,
        )

    def figures(self) -> Figures:
        return figures_of(self.people(), self.gait, self.legs, self._scenario)

    def add_robot(self, hardware: Hardware, pose: Pose) -> Vehicle:
        """Bring in a guest: a robot without a patrol, which does as it is told."""
        log = RobotLog(self._log, len(self.rovers) + next(self._guests))
        guest = Vehicle(hardware, RobotState(*pose), self._premises.layout()[1], self._seed, log)
        guest.duty.set_docked(False, log.now)
        self.vehicles.append(guest)
        return guest

    def add_avatar(self, pose: Pose) -> Avatar:
        place = complex(*pose[:2])
        self.avatars.append(Avatar(FIRST_AVATAR + next(self._guests), place, place, pose[2]))
        return self.avatars[-1]

    def remove(self, body: Vehicle | Avatar) -> None:
        """Take a robot or an avatar out for good."""
        if isinstance(body, Avatar):
            self.avatars.remove(body)
        else:
            self.vehicles.remove(body)
            body.stranded, body.scan = True, None

    def _discs_before(self, vehicle: Vehicle) -> np.ndarray:
        """What stops its beams besides walls: people's legs, other robots and furniture's legs."""
        if len(self.vehicles) == 1 and not len(self._premises.legs):
            return self.legs
        robots = np.reshape([each.disc for each in self.vehicles if each is not vehicle], (-1, 3))
        return np.concatenate([self.legs, robots, self._premises.legs])


def _pair(point: complex) -> tuple[float, float]:
    return point.real, point.imag
