"""Gives people intentions towards the robot, and has them act on those."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowd import Crowd
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.bodies.route import LEFT, RIGHT, Route
from hrsi_sim.intentions.kinds import BEHAVIOURS
from hrsi_sim.intentions.route_frame import WALKING_SPEEDS, Conduct, RouteFrame, Viewpoint
from hrsi_sim.people.attitudes import Intentions, Leaning
from hrsi_sim.people.errands import Errands
from hrsi_sim.people.population import Population

NOTICE_DISTANCE = 8.0  # m
ENTRY_ROOM = 0.8  # m round a newcomer
WALL_ROOM = 0.22  # m from a newcomer's centre
WALKING = 0.3  # m/s
REST = 25.0  # s before the same person is considered again
LONGEST_PERFORMANCE = 45.0  # s


class Role(NamedTuple):
    kind: str
    variant: str
    side: int


@dataclass(slots=True)
class Intention:
    """What one person set out to do, and when. This is the ground truth for labels."""

    person: int
    label: str
    variant: str
    start: float  # s, when they were given the role
    began: float | None = None  # s, when they committed to it
    met: float | None = None  # s, when it came to the meeting that they had in mind
    end: float | None = None  # s
    robot: int = 0  # the one that it is meant for


@dataclass(slots=True)
class Performance:
    behaviour: Conduct
    stage: RouteFrame  # on the route that the robot had at the start
    along: float  # m, where the person last was
    guest: bool  # came for this alone, and leaves afterwards


class Actors:
    """One person acts at a time; everyone else is a bystander."""

    def __init__(
        self, crowd: Crowd, errands: Errands, population: Population, random: np.random.Generator
    ) -> None:
        self.random = random
        self.performance: Performance | None = None
        self.intentions: list[Intention] = []  # the last is the performer's
        self.considered: dict[int, float] = {}  # by person, when
        self._crowd = crowd
        self._errands = errands
        self._population = population

    def draw_role(self, kind: str) -> Role:
        variants = BEHAVIOURS[kind].VARIANTS
        variant, side = divmod(int(2 * len(variants) * self.random.random()), 2)
        return Role(kind, variants[variant], LEFT if side else RIGHT)

    def recruit(self, time: float, stage: RouteFrame, weights: Intentions) -> None:
        """Offer those near the robot the intentions that their situation allows."""
        if not stage.under_way:
            return
        crowd, route = self._crowd, stage.route
        robot_x, robot_y = route.point(stage.along, stage.left)
        self.considered = {p: when for p, when in self.considered.items() if time < when + REST}
        everyone = crowd.ids.tolist(), crowd.positions.tolist(), crowd.velocities.tolist()
        for person, (x, y), (vx, vy) in zip(*everyone, strict=True):
            near = math.hypot(x - robot_x, y - robot_y) < NOTICE_DISTANCE
            if not near or math.hypot(vx, vy) < WALKING or person in self.considered:
                continue
            if person not in self._population.names:  # a passenger, with an itinerary to keep
                continue
            along, left = route.locate(x, y, stage.along)
            view = Viewpoint(stage, along, left, math.atan2(vy, vx) - route.heading(along))
            # Only a crossing can begin from outside the robot's own corridor.
            kinds = BEHAVIOURS if view.on_route else ("crossing",)
            if chosen := self._choose(person, view, kinds, weights, time):
                self._errands.excuse(person)
                self._begin(time, person, *chosen, view, guest=False)
                return

    def invite(self, time: float, stage: RouteFrame, role: Role) -> bool:
        """Bring in a newcomer to play a role, if there is a place for it now."""
        if self.performance or not stage.under_way:
            return False
        crowd, kind = self._crowd, BEHAVIOURS[role.kind]
        view = Viewpoint(stage, *kind.mark(stage, role.variant, role.side, self.random))
        behaviour = kind.cast(view, role.variant, role.side, self.random)
        if behaviour is None:
            return False
        xy = np.array([stage.route.point(view.along, view.left)])
        others = np.vstack([crowd.positions, stage.route.point(stage.along, stage.left)])
        crowded = np.hypot(*(others - xy).T).min() < ENTRY_ROOM
        if crowded or crowd.grid.clearance_at(xy)[0] < WALL_ROOM:
            return False
        person = int(crowd.add(xy, goal=None, speed=WALKING_SPEEDS[1], stay=True)[0])
        self._begin(time, person, role, behaviour, view, guest=True)
        return True

    def direct(self, time: float, robot: RobotState, robot_route: Route, dt: float) -> None:
        """Steer the actor for `dt`. They give up if the robot turns off before the two meet."""
        show = self.performance
        if show is None:
            return
        intention, route = self.intentions[-1], show.stage.route
        row = self._crowd.ids.tolist().index(intention.person)
        x, y = self._crowd.positions[row].tolist()
        show.stage = show.stage.with_robot(robot)
        show.along, left = route.locate(x, y, show.along)
        view = Viewpoint(show.stage, show.along, left, 0.0, dt)
        velocity = show.behaviour.act(view)
        if intention.met is None:
            if robot_route.ends != route.ends:
                velocity = None
            elif show.behaviour.has_met(view):
                intention.met = time
        if intention.began is None and show.behaviour.committed:
            intention.began = time
        self._crowd.steer(intention.person, velocity)
        if velocity is None or time > intention.start + LONGEST_PERFORMANCE:
            self._end(time, show.guest, row)

    def _choose(
        self, person: int, view: Viewpoint, kinds: Iterable[str], weights: Intentions, time: float
    ) -> tuple[Role, Conduct] | None:
        leaning = self._population.leaning(person)
        options: list[tuple[Role, Conduct]] = []
        for kind in kinds:
            if getattr(weights, kind) > 0:
                role = self._role_for(kind, leaning)
                if behaviour := BEHAVIOURS[kind].cast(view, role.variant, role.side, self.random):
                    options.append((role, behaviour))
        if not options:
            return None
        self.considered[person] = time
        self._population.note_meeting(person)
        offered = [*(role.kind for role, _ in options), "ignore"]
        odds = np.array([leaning.weight(weights, kind) for kind in offered])
        choice = self.random.choice(len(odds), p=odds / odds.sum())
        return options[choice] if choice < len(options) else None

    def _role_for(self, kind: str, leaning: Leaning) -> Role:
        role, favourite = self.draw_role(kind), leaning.favourite(kind)
        if favourite and self.random.random() < leaning.strength:
            return role._replace(variant=favourite)
        return role

    def _begin(
        self, time: float, person: int, role: Role, behaviour: Conduct, view: Viewpoint, guest: bool
    ) -> None:
        self.intentions.append(Intention(person, behaviour.label, role.variant, time))
        self.performance = Performance(behaviour, view.robot, view.along, guest)
        self._crowd.set_robot_margin(person, behaviour.robot_margin)

    def _end(self, time: float, guest: bool, row: int) -> None:
        crowd, intention = self._crowd, self.intentions[-1]
        intention.end, self.performance = time, None
        if guest:
            crowd.remove([intention.person])
            return
        crowd.set_robot_margin(intention.person, None)
        self.considered[intention.person] = time
        self._errands.resume(intention.person, crowd.positions[row], crowd.velocities[row], time)
