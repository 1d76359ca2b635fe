"""The simulated half of the pipeline: everything that moves, advanced in fixed steps."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowd import Crowd, UnreachableGoalWarning
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.events import Log
from hrsi_sim.people.replay import Playback
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.calendar import LEAVE
from hrsi_sim.scenarios.scenario import Scenario
from hrsi_sim.scenarios.site import Site, Terrain
from hrsi_sim.world.fleet import Fleet
from hrsi_sim.world.pedestrians import Pedestrians
from hrsi_sim.world.premises import Premises
from hrsi_sim.world.scenery import Scenery
from hrsi_sim.world.stride import stride
from hrsi_sim.world.timetable import Appointment, Timetable

THINKING_INTERVAL = 0.5  # s between decisions about what to do next
NANOSECONDS = 1e9  # in a second; times are rounded to them, so that they read well
SETTLING_TIME = 3.0  # s with nobody under way, after which the world is at rest


class Moment(NamedTuple):
    """The ground truth after one step, as it concerns one robot."""

    time: float  # s
    robot: RobotState
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


class World:
    """People and robots on a map.

    It is at rest while the robots sleep and everyone is at their place. Only the clock moves then,
    so those steps can be skipped.
    """

    def __init__(self, scenario: Scenario, seed: int, terrain: Terrain | None = None) -> None:
        """`terrain` is from another world of the scenario."""
        self.scenario, self.log, self._dt = scenario, Log(), scenario.step
        self.site = site = Site.prepare(scenario, stream(seed, "site"), terrain)
        self.steps, self.time, self.last_stir = 0, 0.0, 0.0
        shifts = [robot.shifts for robot in scenario.robots]
        self.timetable = Timetable(scenario.calendar, shifts, scenario.people, seed)
        floor, building = site.as_it_is(scenario, seed)
        walls = site.terrain.walls if building is site.terrain.building else None
        self.premises = Premises(floor, building, scenario.calendar, self.log, walls)
        self.scenery: Scenery | None = None
        if scenario.scenes:
            self.scenery = Scenery(scenario, site, self.premises.layout()[0], seed, self.log)
        self.furnish()
        crowd_seed = int(stream(seed, "crowd").integers(2**63))
        model = scenario.people.model.build(random=stream(seed, "walking"))
        self.own_parts = [] if scenario.people.model.is_built_in else [model]
        self.crowd = Crowd(self.premises.layout()[0], seed=crowd_seed, model=model)
        replay = scenario.people.replay
        self._playback = Playback(replay, self.crowd, self.log) if replay else None
        self.fleet = Fleet(scenario, site, self.premises, self.crowd, seed, self.log)
        self.people = Pedestrians(scenario, site, self.crowd, seed, self.log)
        self.fleet.gait = self.people.gait
        if self.scenery:
            self.scenery.bring_in(self.crowd)
        self.people.arrive(self.fleet.discs[:, :2])
        self.bodies = self.fleet.people()  # as of the last step
        self._thinking_steps = round(THINKING_INTERVAL / scenario.step)

    @property
    def is_thinking(self) -> bool:
        """Whether decisions are taken at the coming step."""
        return self.steps % self._thinking_steps == 0

    @property
    def steps_to_thinking(self) -> int:
        return self._thinking_steps - self.steps % self._thinking_steps

    @property
    def at_rest(self) -> bool:
        idle = self.time > self.last_stir + SETTLING_TIME
        return idle and not (self.fleet.awake or self.fleet.avatars)

    @property
    def _is_replaying(self) -> bool:
        return bool(self._playback and self.time <= self._playback.duration + self._dt)

    def step(self) -> list[Moment]:
        """Advance by one step, and give the truth for each of the scenario's robots."""
        self.think()
        self.act()
        self.move()
        self.sense()
        return self.moments()

    def moments(self) -> list[Moment]:
        """The truth after the last step."""
        return [Moment(self.time, rover.state, *self.bodies) for rover in self.fleet.rovers]

    def think(self) -> None:
        """Twice a second, keep the calendar and let people decide what to do next."""
        if self.is_thinking:
            self._think(self.time)

    def act(self) -> None:
        self.people.act(self.time, self.fleet.rovers, self._dt)

    def move(self) -> None:
        """Move the robots, then the people, and put the people's legs where they are."""
        fleet, people, dt = self.fleet, self.people, self._dt
        has_moved, bodies = stride(fleet, people, dt)
        if has_moved:
            self._tick()
        else:
            fleet.move(dt)
            self.move_people()
        self.bodies = bodies or fleet.people()
        if not bodies and fleet.awake:
            fleet.legs = people.gait.step(*self.bodies, dt)

    def move_people(self) -> None:
        playback = self._playback if self._playback and self._is_replaying else None
        recorded = playback.present() if playback else {}
        if not self.at_rest:
            self.fleet.update_crowd()
            self.people.move(self.fleet.rovers, self._dt)
        self._tick()
        if playback:
            playback.log_changes(recorded)

    def sense(self) -> None:
        self.fleet.sense(self._dt)

    def skip(self, furthest: int) -> None:
        """While at rest, leap to just before anything happens, but not past step `furthest`."""
        if self.at_rest:
            robots = (rover.next_time for rover in self.fleet.rovers)
            wakes = min(self.timetable.next_time, self.people.population.next_time, *robots)
            self._set_clock(max(self.steps, min(int(wakes / self._dt) - 1, furthest)))

    def route_directions(self) -> np.ndarray:
        """Where each person means to go; zero for those who mean to stand."""
        directions = self.crowd._route_directions(of_arrived=False)
        if not self.fleet.avatars:
            return directions
        ways = [each.velocity / max(abs(each.velocity), 0.3) for each in self.fleet.avatars]
        return np.vstack([directions, *((way.real, way.imag) for way in ways)])

    def furnish(self) -> None:
        """Set out today's scenes."""
        pieces, solids = self.scenery.furniture() if self.scenery else ((), ())
        self.premises.furnish(self.scenario.furniture, pieces, solids)

    def _think(self, time: float) -> None:
        fleet, people, premises = self.fleet, self.people, self.premises
        for appointment in self.timetable.due(time):
            self._keep(appointment)
        robots = fleet.discs[:, :2]
        if not premises.settled and premises.update(np.vstack([self.crowd.positions, robots])):
            self._reroute()
        scenery, day = self.scenery, self.timetable.days_passed
        if scenery and day > scenery.day and scenery.advance(day, self.crowd, robots):
            scenery.send_away(self.crowd)
            self.furnish()
            self._reroute()
            scenery.bring_in(self.crowd)
            self.last_stir = time
        for vehicle in fleet.vehicles:
            vehicle.keep_hours(time)
        first = self.steps // self._thinking_steps % len(fleet.rovers)  # they take turns
        turns = fleet.rovers[first:] + fleet.rovers[:first]
        people.decide(time, robots, [rover for rover in turns if rover.awake])
        busy = fleet.avatars or people.departures or fleet.awake or self._is_replaying
        if busy or not (people.population.settled and premises.settled):
            self.last_stir = time

    def _reroute(self) -> None:
        with warnings.catch_warnings(action="ignore", category=UnreachableGoalWarning):
            self.crowd.set_map(self.premises.layout()[0])  # those who are shut in wait

    def _keep(self, appointment: Appointment) -> None:
        population, (_, kind, subject, value, party) = self.people.population, appointment
        match kind:
            case "go" if value == LEAVE:
                population.dismiss(party)
            case "go":
                population.call(party, self.people.places[str(value)])
            case "visit":
                population.receive(party, float(value))
            case "fixture":
                self.premises.wanted[subject] = bool(value)
            case "shift":
                self.fleet.rovers[int(subject or 0)].duty.on_shift = bool(value)
            case _:
                self.log.add(kind, subject, str(value))

    def _tick(self) -> None:
        self._set_clock(self.steps + 1)
        self.people.register.update(self.time)

    def _set_clock(self, steps: int) -> None:
        self.steps = steps
        self.time = self.log.time = round(steps * (self._dt * NANOSECONDS)) / NANOSECONDS


def step_together(worlds: Sequence[World]) -> None:
    """Advance each by one step. A stage that runs for all in a row stays in the cache."""
    for stage in World.think, World.act, World.move, World.sense:
        for world in worlds:
            stage(world)
