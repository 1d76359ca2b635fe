"""The simulated half of the pipeline: everything that moves, advanced in fixed steps."""

import warnings
from typing import NamedTuple

import numpy as np
import shapely

from crowd import Crowd, UnreachableGoalWarning
from hrsi_sim.events import Log, RobotLog
from hrsi_sim.people.behaviours.stage import Stage
from hrsi_sim.people.director import Director
from hrsi_sim.people.errands import Errands
from hrsi_sim.people.noticing import Noticing
from hrsi_sim.people.population import Population
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.calendar import LEAVE
from hrsi_sim.scenarios.hardware import Hardware
from hrsi_sim.scenarios.scenario import Scenario
from hrsi_sim.scenarios.site import Site
from hrsi_sim.sensors.mounting import Surroundings, Things
from hrsi_sim.simulator.agenda import Agenda, Cue
from hrsi_sim.simulator.collisions import Collisions
from hrsi_sim.simulator.departures import Departures
from hrsi_sim.simulator.rover import ControllerFactory, Rover
from hrsi_sim.simulator.scenery import Scenery
from hrsi_sim.simulator.vehicle import Vehicle
from hrsi_sim.world.avatar import FIRST_AVATAR, Avatar
from hrsi_sim.world.captured_gait import CapturedGait
from hrsi_sim.world.contacts import Contacts
from hrsi_sim.world.furniture import furniture_legs
from hrsi_sim.world.gait import Gait
from hrsi_sim.world.physics import ContactModel
from hrsi_sim.world.premises import Premises
from hrsi_sim.world.robot import Pose, RobotState
from tracking import Scan

THINKING_INTERVAL = 0.5  # s between decisions about what to do next
MAKING_WAY_AFTER = 1.5  # s that the robot has been held up
SETTLING_TIME = 3.0  # s with nobody under way, after which the world is at rest


class Moment(NamedTuple):
    """The ground truth after one step."""

    time: float  # s
    robot: RobotState  # the first, unless this moment is told for another
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


class World:
    """People and robots on a map, advanced in fixed steps.

    It is at rest while the robots sleep and everyone is at their place. Only the clock moves then,
    so those steps can be skipped.
    """

    STATE = (
        *("steps", "time", "last_stir", "log", "agenda", "premises", "rover", "crowd"),
        *("errands", "population", "director", "gait", "laser", "contacts", "departures"),
        "scenery",
        "noticing",
        *("others", "collisions"),
    )

    def __init__(
        self, scenario: Scenario, site: Site, seed: int, controller: ControllerFactory | None = None
    ) -> None:
        self.scenario = scenario
        self.site = site
        calendar, people, robot = scenario.calendar, scenario.people, scenario.robot
        self.steps = 0
        self.time = self.last_stir = 0.0  # s
        self.log = Log()
        self.agenda = Agenda(calendar, [each.shifts for each in scenario.robots], seed)
        shapes = {name: shapely.Polygon(each.shape) for name, each in calendar.fixtures.items()}
        self.premises = Premises(*site.as_it_is(scenario, seed), shapes, self.log)
        self.scenery: Scenery | None = None
        if scenario.scenes:
            self.scenery = Scenery(scenario, site, self.premises.layout()[0], seed, self.log)
        furniture = self._furnish()
        floor, walls = self.premises.layout()
        self.rovers = [
            Rover(
                each,
                site,
                walls,
                seed,
                RobotLog(self.log, n),
                scenario.step,
                None if n else controller,
            )
            for n, each in enumerate(scenario.robots)
        ]
        self.rover, *self.others = self.rovers
        self.vehicles: list[Vehicle] = [*self.rovers]  # those that are present, with any guests
        self.avatars: list[Avatar] = []
        self.objects = Things.of(
            [each.at for each in scenario.objects], [each.label for each in scenario.objects]
        )
        self.crowd = Crowd(floor, seed=int(stream(seed, "crowd").integers(2**63)))
        self._places = {name: index for index, name in enumerate(site.places)}
        points = np.array(list(site.places.values()))
        self.errands = Errands(self.crowd, points, people.stay, stream(seed, "errands"))
        entrance = self._places[calendar.entrance] if calendar.entrance else 0
        self.population = Population(self.crowd, self.errands, people, entrance, seed, self.log)
        if self.scenery:
            self.scenery.bring_in(self.crowd)
        self.population.scatter(self._occupied())
        self.director = Director(
            self.crowd, self.errands, self.population, stream(seed, "intentions")
        )
        self.departures = scenario.airport and Departures(
            scenario.airport, self.crowd, stream(seed, "departures")
        )
        self.noticing = people.reaction_time and Noticing(
            people.reaction_time, robot.body.radius, stream(seed, "noticing")
        )
        if self.noticing:
            self.crowd.layers["noticing"] = self.noticing
        self.gait = Gait(stream(seed, "gait"))
        if scenario.gait:
            self.gait = CapturedGait(self.gait.random, scenario.gait, robot.body.laser_height)
        self.legs = np.empty((0, 3))  # x, y and radius, as of the latest scan
        self.laser = self.rover.laser
        for rover in self.rovers:
            rover.laser.furniture = furniture
        self.contacts = Contacts(self.crowd, robot.body.radius, self.rover.log)
        self.collisions: Collisions | None = None
        if scenario.has_solid_bodies:
            self._make_solid()
        self._thinking_steps = round(THINKING_INTERVAL / scenario.step)
        self._robot_radii = (robot.body.radius,)
        self._seed, self._guests = seed, 0

    @property
    def is_thinking(self) -> bool:
        """Whether decisions are taken at the coming step."""
        return self.steps % self._thinking_steps == 0

    @property
    def at_rest(self) -> bool:
        return self.time > self.last_stir + SETTLING_TIME

    @property
    def bodies(self) -> list[Vehicle | Avatar]:
        return [*self.vehicles, *self.avatars]

    def stage(self, robot: int = 0) -> Stage:
        """A robot on its present route."""
        rover = self.rovers[robot]
        patrol = rover.patrol
        along, speed = patrol.progress.along, patrol.cruise_speed
        stage = Stage(self.site.grid, patrol.route, along, 0.0, 0.0, speed, rover.body.radius)
        return stage.with_robot(rover.state)

    def step(self) -> tuple[Moment, Scan | None]:
        """Advance by one step, and give the first robot's scan if it has made one."""
        dt = self.scenario.step
        self.decide(dt)
        if self.collisions:
            self.collisions.move(self.time, self.vehicles, self.avatars, dt)
        elif self.rover.awake:
            self.rover.move(self.crowd.grid, dt)
        moment = self.move_people(dt)
        self._sense(moment, dt)
        return moment, self.rover.scan

    def add_robot(self, hardware: Hardware, pose: Pose) -> Vehicle:
        """Bring in a guest: a robot without a patrol, which does as it is told."""
        log = RobotLog(self.log, len(self.rovers) + self._admit())
        guest = Vehicle(hardware, RobotState(*pose), self.laser.walls, self._seed, log)
        guest.laser.furniture = self.laser.furniture
        guest.duty.set_docked(False, self.time)
        self.vehicles.append(guest)
        return guest

    def add_avatar(self, pose: Pose) -> Avatar:
        place = complex(*pose[:2])
        self.avatars.append(Avatar(FIRST_AVATAR + self._admit(), place, place, pose[2]))
        return self.avatars[-1]

    def remove(self, body: Vehicle | Avatar) -> None:
        """Take a robot or an avatar out for good."""
        self._make_solid()
        if isinstance(body, Avatar):
            self.avatars.remove(body)
        else:
            self.vehicles.remove(body)
            body.stranded, body.scan = True, None

    def sense_now(self, guest: Vehicle) -> None:
        """Have a newcomer take every reading at once, without a step."""
        around = self.surroundings(guest)
        pose = guest.state.ahead(guest.body.laser_offset)
        guest.scan = guest.laser.scan(self.time, pose, around.discs)
        guest.fresh = {name: sensor.read(around) for name, sensor in guest.sensors.items()}

    def surroundings(self, vehicle: Vehicle) -> Surroundings:
        """What a robot's sensors have before them."""
        ids, positions, _ = self._people()
        others = [each for each in self.vehicles if each is not vehicle]
        discs = np.reshape([each.disc for each in others], (-1, 3))
        robots = Things.of(discs[:, :2], "robot", discs[:, 2], [each.number for each in others])
        return Surroundings(
            self.time,
            vehicle.state[:3],
            self.laser.walls,
            np.vstack([self.legs, discs, self.laser.furniture]),
            Things.people(positions, ids) + robots + self.objects,
            vehicle.force,
        )

    def route_directions(self) -> np.ndarray:
        """Where each person means to go; zero for those who mean to stand."""
        directions = self.crowd.route_directions * ~self.crowd.arrived[:, None]
        if not self.avatars:
            return directions
        ways = [each.velocity / max(abs(each.velocity), 0.3) for each in self.avatars]
        return np.vstack([directions, _points(ways)])

    def skip(self, furthest: int) -> None:
        """While at rest, leap to just before anything happens, but not past step `furthest`."""
        if self.at_rest:
            robots = (rover.next_time for rover in self.rovers)
            wakes = min(self.agenda.next_time, self.population.next_time, *robots)
            self._set_clock(max(self.steps, min(int(wakes / self.scenario.step) - 1, furthest)))

    def decide(self, dt: float) -> None:
        if self.is_thinking:
            self._think(self.time)
        if self.director.performance:
            rover = self.rovers[self.director.intentions[-1].robot]
            self.director.direct(self.time, rover.state, rover.patrol.route, dt)

    def move_people(self, dt: float) -> Moment:
        crowd, robot = self.crowd, self.rover.state
        if not self.at_rest:
            if self.collisions:
                discs = np.reshape([each.disc for each in self.bodies], (-1, 3))
                velocities = [complex(*each.velocity) for each in self.vehicles]
                velocities += [each.velocity for each in self.avatars]
                crowd.set_robots(discs[:, :2], _points(velocities), discs[:, 2])
            else:
                crowd.set_robots((robot[:2],), (self.rover.velocity,), self._robot_radii)
            if self.noticing:
                director = self.director
                actor = director.intentions[-1].person if director.performance else None
                self.noticing.show(robot, actor)
            crowd.step(dt)
        self._set_clock(self.steps + 1)
        moment = Moment(self.time, robot, *self._people())
        if not self.collisions:
            self.contacts.update(moment.time, robot, moment.positions)
        return moment

    def apply_layout(self) -> None:
        """Show the lasers the doors and furniture as they are now."""
        furniture, walls = self._furnish(), self.premises.layout()[1]
        for laser in self.laser, *(each.laser for each in self.vehicles):
            laser.furniture, laser.walls = furniture, walls

    def _sense(self, moment: Moment, dt: float) -> None:
        legs = None
        for vehicle in self.vehicles:
            vehicle.scan = None
            if not vehicle.awake:
                vehicle.fresh = {}
                continue
            if legs is None:
                legs = self.legs = self.gait.step(*moment[2:], dt)
            discs = legs
            if len(self.vehicles) > 1:
                discs = np.vstack([legs, *(v.disc for v in self.vehicles if v is not vehicle)])
            vehicle.look(moment.time, discs, dt)
            if vehicle.sensors:
                vehicle.read_sensors(self.surroundings(vehicle), dt)

    def _people(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ids, positions and velocities of the crowd, and then of the avatars."""
        crowd, avatars = self.crowd, self.avatars
        if not avatars:
            return crowd.ids, crowd.positions, crowd.velocities
        return (
            np.append(crowd.ids, [each.id for each in avatars]),
            np.vstack([crowd.positions, _points([each.position for each in avatars])]),
            np.vstack([crowd.velocities, _points([each.velocity for each in avatars])]),
        )

    def _occupied(self) -> list[tuple[float, float]]:
        """Where the robots and avatars are."""
        return [each.disc[:2] for each in self.bodies]

    def _admit(self) -> int:
        """A number for a newcomer."""
        self._make_solid()
        self.last_stir, self._guests = self.time, self._guests + 1
        return self._guests - 1

    def _make_solid(self) -> None:
        model = self.scenario.contacts or ContactModel()
        self.collisions = self.collisions or Collisions(model, self.crowd)

    def _furnish(self) -> np.ndarray:
        """Set out today's scenes, and give the legs of all the furniture."""
        pieces, solids = self.scenery.furniture() if self.scenery else ((), ())
        self.premises.furnish(pieces, solids)
        return furniture_legs([*self.scenario.furniture, *pieces])

    def _change_layout(self) -> None:
        self.apply_layout()
        with warnings.catch_warnings(action="ignore", category=UnreachableGoalWarning):
            self.crowd.set_map(self.premises.layout()[0])  # those who are shut in wait

    def _rearrange(self, scenery: Scenery) -> None:
        day = self.agenda.days_passed
        if day > scenery.day and scenery.advance(
            day, self.crowd, np.reshape(self._occupied(), (-1, 2))
        ):
            scenery.send_away(self.crowd)
            self._change_layout()
            scenery.bring_in(self.crowd)
            self.last_stir = self.time

    def _think(self, time: float) -> None:
        premises = self.premises
        for cue in self.agenda.due(time):
            self._obey(cue)
        if not premises.settled and premises.update(
            np.vstack([self.crowd.positions, *self._occupied()])
        ):
            self._change_layout()
        if self.scenery:
            self._rearrange(self.scenery)
        for vehicle in self.vehicles:
            vehicle.keep_hours(time)
        self.population.update(time, self._occupied())
        first = self.steps // self._thinking_steps % len(self.rovers)  # they take turns
        for rover in self.rovers[first:] + self.rovers[:first]:
            if rover.awake:
                self._attend_to(rover, time)
        if self.departures:
            self.departures.update(time)
        busy = self.avatars or self.departures or any(each.awake for each in self.vehicles)
        if busy or not (self.population.settled and premises.settled):
            self.last_stir = time

    def _attend_to(self, rover: Rover, time: float) -> None:
        """People make way for a robot, or take up an intention towards it."""
        director = self.director
        if rover.patrol.progress.stopped_for > MAKING_WAY_AFTER:
            self.errands.make_way(rover.state, time)
        if not director.performance:
            director.recruit(time, self.stage(rover.number), self.scenario.people.intentions)
            if director.performance:
                director.intentions[-1].robot = rover.number

    def _obey(self, cue: Cue) -> None:
        match cue.kind:
            case "go" if cue.value == LEAVE:
                self.population.dismiss(cue.subject)
            case "go":
                self.population.call(cue.subject, self._places[str(cue.value)])
            case "visit":
                self.population.receive(cue.subject, float(cue.value))
            case "fixture":
                self.premises.wanted[cue.subject] = bool(cue.value)
            case "shift":
                self.rovers[int(cue.subject or 0)].duty.on_shift = bool(cue.value)
            case _:
                self.log.add(cue.kind, cue.subject, str(cue.value))

    def _set_clock(self, steps: int) -> None:
        self.steps = steps
        self.time = self.log.time = round(steps * self.scenario.step, 9)


def _points(numbers: list[complex]) -> np.ndarray:
    return np.array(numbers, np.complex128).view(np.float64).reshape(-1, 2)
