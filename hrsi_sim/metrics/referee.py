"""Compares what was perceived with what happened. Nothing here feeds back into perception."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from hrsi_sim.intentions.acting import Pursuit
from hrsi_sim.metrics.bystanders import Sample, label_from_plans
from hrsi_sim.world.rover import Rover
from hrsi_sim.world.vehicle import Vehicle
from hrsi_sim.world.world import Moment, World
from qtc import Encounter, FinishedEncounter, MonitorSettings

SPARE_MEMORY = 23.0  # s beyond the longest encounter, with the world's lead over perception
ASTRAY = 1.0  # rad between a steered robot and its route, from which on it goes its own way
STRAIGHT_ON = np.arange(0.0, 7.0, 0.2)  # m ahead
MATCH_DISTANCE = 0.5  # m between a track and the person whom it follows
MATCH_SAMPLES = 9
UNSEEN_MARGIN = 2.0  # s; a meeting can begin or end just out of the laser's sight
STANDSTILL = 0.02  # m/s
NOBODY = -1
IGNORING, FALSE_TRACK = "ignoring", "false_track"  # the variants of encounters with no intention

time_of, speed_of = attrgetter("time"), attrgetter("robot.speed")


class Plans(NamedTuple):
    """Where everyone's route leads at one moment."""

    time: float  # s
    ids: np.ndarray
    offsets: np.ndarray  # from the robot
    directions: np.ndarray  # zero for those who mean to stand
    robot_heading: float  # rad
    turns_back: int  # by the robot, so far
    way: np.ndarray  # points of the robot's route ahead, from the robot
    cruise_speed: float  # m/s


class Way(NamedTuple):
    """The robot's part of `Plans`."""

    heading: float
    turns_back: int
    ahead: np.ndarray
    cruise_speed: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """The truth about one perceived encounter."""

    person: int  # NOBODY for a false track
    label: str
    variant: str
    intention_start: float  # s
    outcome: str  # "went_on", "stopped" or "turned_back"
    robot: int = 0


class Referee:
    is_steered = False  # whether the robot's driver is outside, and need not follow its route

    def __init__(
        self, world: World, robot: int, monitor: MonitorSettings, vehicle: Vehicle | None = None
    ) -> None:
        """`vehicle` is for a robot that is not one of the scenario's."""
        self._vehicle = vehicle or world.fleet.rovers[robot]
        self._memory = monitor.max_duration + monitor.lost_after + SPARE_MEMORY
        self._world, self._robot = world, robot
        self.moments: list[Moment] = []
        self.plans: list[Plans] = []

    def observe(self, moment: Moment) -> None:
        self.moments.append(moment)
        world = self._world
        if not world.is_thinking:
            return
        robot = complex(moment.robot.x, moment.robot.y)
        offsets, directions = _from(robot, moment.positions), world.route_directions()
        self.plans.append(Plans(moment.time, moment.ids, offsets, directions, *self._way(moment)))
        if self.plans[0].time < moment.time - 1.2 * self._memory:
            self._forget(before=moment.time - self._memory)

    def judge_all(
        self, finished: list[FinishedEncounter], now: float
    ) -> list[tuple[FinishedEncounter, Verdict]]:
        return [(found, self.judge(found.encounter, now)) for found in finished]

    def judge(self, encounter: Encounter, now: float) -> Verdict:
        """By what was known at `now`, although the world may be some steps further."""
        start, end = float(encounter.times[0]), float(encounter.times[-1])
        person, outcome = self._identify(encounter), self.outcome(start, end)
        if person == NOBODY:
            return Verdict(NOBODY, "none", FALSE_TRACK, start, outcome, self._robot)
        held = self._intention_during(person, encounter, now)
        if held and held.began is not None:
            return Verdict(person, held.label, held.variant, held.began, outcome, self._robot)
        label = self._bystander_label(person, start - UNSEEN_MARGIN, min(end + UNSEEN_MARGIN, now))
        return Verdict(person, label, IGNORING, start, outcome, self._robot)

    def outcome(self, start: float, end: float) -> str:
        plans = _between(self.plans, start, end)
        if plans and plans[-1].turns_back > plans[0].turns_back:
            return "turned_back"
        moments = _between(self.moments, start, end)
        stopped = min(map(speed_of, moments), default=math.inf) < STANDSTILL
        return "stopped" if stopped else "went_on"

    def true_encounter(self, person: int, start: float, end: float) -> Encounter | None:
        """The exact positions of a person and the robot, or None if the person was not there."""
        rows = [
            (moment.time, *moment.positions[row].tolist(), *moment.robot[:3])
            for moment, row in _with_rows(_between(self.moments, start, end), person)
        ]
        return Encounter.from_rows(rows) if len(rows) > 1 else None

    def _way(self, moment: Moment) -> Way:
        """A robot that has no route, or is steered another way, is taken to go straight on."""
        vehicle, yaw = self._vehicle, moment.robot.yaw
        if isinstance(vehicle, Rover):
            patrol, progress = vehicle.patrol, vehicle.patrol.progress
            heading = patrol.route.heading(progress.along)
            if not self.is_steered or math.cos(yaw - heading) > math.cos(ASTRAY):
                ahead = _from(complex(*moment.robot[:2]), patrol.way_ahead()[::2])
                return Way(heading, progress.turns_back, ahead, patrol.cruise_speed)
        ahead = np.outer(STRAIGHT_ON, (math.cos(yaw), math.sin(yaw)))
        return Way(yaw, 0, ahead, vehicle.body.max_speed)

    def _identify(self, encounter: Encounter) -> int:
        """The person whom the track followed most closely, if it mostly followed anyone."""
        seen = np.flatnonzero(np.isfinite(encounter.human_xy[:, 0]))
        samples = seen[:: max(len(seen) // MATCH_SAMPLES, 1)]
        last = len(self.moments) - 1
        moments = [
            self.moments[min(bisect.bisect_left(self.moments, time - 1e-6, key=time_of), last)]
            for time in encounter.times[samples].tolist()
        ]
        ids = np.concatenate([each.ids for each in moments])
        people = np.concatenate([each.positions for each in moments]).view(np.complex128)[:, 0]
        tracked = encounter.human_xy[samples].view(np.complex128)[:, 0]
        distances = np.abs(people - tracked.repeat([len(each.ids) for each in moments]))
        near = distances < MATCH_DISTANCE
        votes: dict[int, float] = {}
        for person, distance in zip(ids[near].tolist(), distances[near].tolist(), strict=True):
            votes[person] = votes.get(person, 0.0) + (MATCH_DISTANCE - distance)
        matches = np.count_nonzero(near)
        return max(sorted(votes), key=votes.__getitem__) if 2 * matches > len(samples) else NOBODY

    def _intention_during(self, person: int, encounter: Encounter, now: float) -> Pursuit | None:
        """The intention that the person held when the two were closest, or for most of the time."""
        times = encounter.times
        for intention in self._world.people.actors.pursuits:
            if intention.person != person or intention.began is None or intention.began > times[-1]:
                continue
            if intention.robot != self._robot or intention.began >= now:
                continue
            end = np.inf if intention.end is None or intention.end >= now else intention.end
            if end < np.inf and intention.met is None:
                continue  # given up
            held = (intention.start <= times) & (times <= end)
            if intention.start <= encounter.meeting_time <= end or held.mean() > 0.5:
                return intention
        return None

    def _bystander_label(self, person: int, start: float, end: float) -> str:
        samples = [
            Sample(
                complex(*each.offsets[row].tolist()),
                complex(*each.directions[row].tolist()),
                each.robot_heading,
                each.way,
                each.cruise_speed,
            )
            for each, row in _with_rows(_between(self.plans, start, end), person)
        ]
        return label_from_plans(samples, self._vehicle.body.radius)

    def _forget(self, before: float) -> None:
        self.moments = _between(self.moments, before, np.inf)
        self.plans = _between(self.plans, before, np.inf)
        self._world.people.actors.forget(before)


def _from(origin: complex, points: np.ndarray) -> np.ndarray:
    """As `points - (x, y)`, without making an array of the tuple and broadcasting it."""
    return (points.view(np.complex128) - origin).view(np.float64)


def _between(history: list, start: float, end: float) -> list:
    first = bisect.bisect_left(history, start - 1e-6, key=time_of)
    return history[first : bisect.bisect_right(history, end + 1e-6, key=time_of)]


def _with_rows(history: list, person: int) -> Iterator[tuple[Any, int]]:
    """The entries at which a person was there, each with their row in it."""
    ids, rows = None, []
    for entry in history:
        if entry.ids is not ids:  # it is the same array until someone comes or goes
            ids, rows = entry.ids, (entry.ids == person).nonzero()[0].tolist()
        for row in rows:
            yield entry, row
