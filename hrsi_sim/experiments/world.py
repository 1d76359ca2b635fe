"""The simulated half of the pipeline, which ends at the laser scan."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import shapely

from crowd import Crowd, UnreachableGoalWarning
from hrsi_sim.events import Log
from hrsi_sim.experiments.agenda import Agenda, Cue
from hrsi_sim.experiments.departures import Departures
from hrsi_sim.experiments.rover import ControllerFactory, Rover
from hrsi_sim.experiments.scenery import Scenery
from hrsi_sim.people.behaviours.stage import Stage
from hrsi_sim.people.director import Director
from hrsi_sim.people.errands import Errands
from hrsi_sim.people.noticing import Noticing
from hrsi_sim.people.population import Population
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.calendar import LEAVE
from hrsi_sim.scenarios.scenario import Scenario
from hrsi_sim.scenarios.site import Site
from hrsi_sim.world.contacts import Contacts
from hrsi_sim.world.furniture import furniture_legs
from hrsi_sim.world.gait import Gait
from hrsi_sim.world.laser import Laser
from hrsi_sim.world.premises import Premises
from hrsi_sim.world.robot import RobotState
from tracking import Scan

THINKING_INTERVAL = 0.5  # s between decisions about what to do next
MAKING_WAY_AFTER = 1.5  # s that the robot has been held up
SETTLING_TIME = 3.0  # s with nobody under way, after which the world is at rest


class Moment(NamedTuple):
    """The ground truth after one step."""

    time: float  # s
    robot: RobotState
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


class World:
    """People and a robot on a map, advanced in fixed steps.

    It is at rest while the robot sleeps and everyone is at their place. Only the clock moves then,
    so those steps can be skipped.
    """

    STATE = (
        *("steps", "time", "last_stir", "log", "agenda", "premises", "rover", "crowd"),
        *("errands", "population", "director", "gait", "laser", "contacts", "departures"),
        "scenery",
        "noticing",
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
        self.agenda = Agenda(calendar, robot.shifts, seed)
        shapes = {name: shapely.Polygon(each.shape) for name, each in calendar.fixtures.items()}
        self.premises = Premises(*site.as_it_is(scenario, seed), shapes, self.log)
        self.scenery: Scenery | None = None
        if scenario.scenes:
            self.scenery = Scenery(scenario, site, self.premises.layout()[0], seed, self.log)
        furniture = self._furnish()
        floor, walls = self.premises.layout()
        self.rover = Rover(robot, site, seed, self.log, scenario.step, controller)
        self.crowd = Crowd(floor, seed=int(stream(seed, "crowd").integers(2**63)))
        self._places = {name: index for index, name in enumerate(site.places)}
        points = np.array(list(site.places.values()))
        self.errands = Errands(self.crowd, points, people.stay, stream(seed, "errands"))
        entrance = self._places[calendar.entrance] if calendar.entrance else 0
        self.population = Population(self.crowd, self.errands, people, entrance, seed, self.log)
        if self.scenery:
            self.scenery.bring_in(self.crowd)
        self.population.scatter(self.rover.state[:2])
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
        self.legs = np.empty((0, 3))  # x, y and radius, as of the latest scan
        self.laser = Laser(robot.laser, walls, stream(seed, "laser"), furniture)
        self.contacts = Contacts(self.crowd, robot.body.radius, self.log)
        self._thinking_steps = round(THINKING_INTERVAL / scenario.step)
        self._robot_radii = (robot.body.radius,)

    @property
    def is_thinking(self) -> bool:
        """Whether decisions are taken at the coming step."""
        return self.steps % self._thinking_steps == 0

    @property
    def at_rest(self) -> bool:
        return self.time > self.last_stir + SETTLING_TIME

    def stage(self) -> Stage:
        """The robot on its present route."""
        rover, patrol = self.rover, self.rover.patrol
        along, speed = patrol.progress.along, patrol.cruise_speed
        stage = Stage(self.site.grid, patrol.route, along, 0.0, 0.0, speed, rover.body.radius)
        return stage.with_robot(rover.state)

    def step(self) -> tuple[Moment, Scan | None]:
        """Advance by one step. There is no scan while the robot sleeps."""
        dt, rover = self.scenario.step, self.rover
        self.decide(dt)
        awake = rover.awake
        if awake:
            rover.move(self.crowd.grid, dt)
        moment = self.move_people(dt)
        if not awake:
            return moment, None
        self.legs = self.gait.step(moment.ids, moment.positions, moment.velocities, dt)
        scan = self.laser.scan(moment.time, rover.state.ahead(rover.body.laser_offset), self.legs)
        return moment, rover.react(scan, dt)

    def skip(self, furthest: int) -> None:
        """While at rest, leap to just before anything happens, but not past step `furthest`."""
        if self.at_rest:
            wakes = min(self.agenda.next_time, self.population.next_time, self.rover.next_time)
            self._set_clock(max(self.steps, min(int(wakes / self.scenario.step) - 1, furthest)))

    def decide(self, dt: float) -> None:
        if self.is_thinking:
            self._think(self.time)
        self.director.direct(self.time, self.rover.state, self.rover.patrol.route, dt)

    def move_people(self, dt: float) -> Moment:
        crowd, robot = self.crowd, self.rover.state
        if not self.at_rest:
            velocity = (robot.speed * math.cos(robot.yaw), robot.speed * math.sin(robot.yaw))
            crowd.set_robots((robot[:2],), (velocity,), self._robot_radii)
            if self.noticing:
                director = self.director
                actor = director.intentions[-1].person if director.performance else None
                self.noticing.show(robot, actor)
            crowd.step(dt)
        self._set_clock(self.steps + 1)
        moment = Moment(self.time, robot, crowd.ids, crowd.positions, crowd.velocities)
        self.contacts.update(moment.time, robot, moment.positions)
        return moment

    def apply_layout(self) -> None:
        """Show the laser the doors and furniture as they are now."""
        self.laser.furniture = self._furnish()
        self.laser.walls = self.premises.layout()[1]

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
        if day > scenery.day and scenery.advance(day, self.crowd, np.array([self.rover.state[:2]])):
            scenery.send_away(self.crowd)
            self._change_layout()
            scenery.bring_in(self.crowd)
            self.last_stir = self.time

    def _think(self, time: float) -> None:
        rover, premises = self.rover, self.premises
        for cue in self.agenda.due(time):
            self._obey(cue)
        if not premises.settled and premises.update(
            np.vstack([self.crowd.positions, rover.state[:2]])
        ):
            self._change_layout()
        if self.scenery:
            self._rearrange(self.scenery)
        rover.keep_hours(time)
        self.population.update(time, rover.state[:2])
        if rover.awake and rover.patrol.progress.stopped_for > MAKING_WAY_AFTER:
            self.errands.make_way(rover.state, time)
        if rover.awake and not self.director.performance:
            self.director.recruit(time, self.stage(), self.scenario.people.intentions)
        if self.departures:
            self.departures.update(time)
        if rover.awake or self.departures or not (self.population.settled and premises.settled):
            self.last_stir = time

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
                self.rover.duty.on_shift = bool(cue.value)
            case _:
                self.log.add(cue.kind, cue.subject, str(cue.value))

    def _set_clock(self, steps: int) -> None:
        self.steps = steps
        self.time = self.log.time = round(steps * self.scenario.step, 9)
