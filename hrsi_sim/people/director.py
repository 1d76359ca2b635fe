"""Gives people intentions towards the robot, and has them act on those."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowd import Crowd
from hrsi_sim.people.behaviours import BEHAVIOURS
from hrsi_sim.people.behaviours.stage import Behaviour, Stage, View
from hrsi_sim.people.errands import Errands, Intentions
from hrsi_sim.world.robot import RobotState
from hrsi_sim.world.route import LEFT, RIGHT

NOTICE_DISTANCE = 8.0  # m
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
    end: float | None = None  # s


@dataclass(slots=True)
class Performance:
    intention: Intention
    behaviour: Behaviour
    stage: Stage  # on the route that the robot had at the start
    along: float  # m, where the person last was
    guest: bool  # came for this alone, and leaves afterwards


class Director:
    """One person acts at a time; everyone else is a bystander."""

    def __init__(self, crowd: Crowd, errands: Errands, random: np.random.Generator) -> None:
        self.random = random
        self._crowd = crowd
        self._errands = errands
        self.performance: Performance | None = None
        self.intentions: list[Intention] = []
        self.considered: dict[int, float] = {}  # by person, when

    def draw_role(self, kind: str) -> Role:
        variants = BEHAVIOURS[kind].VARIANTS
        side = LEFT if self.random.random() < 0.5 else RIGHT
        return Role(kind, variants[self.random.integers(len(variants))], side)

    def recruit(self, time: float, stage: Stage, weights: Intentions) -> None:
        """Offer those near the robot the intentions that their situation allows."""
        if self.performance or not stage.under_way:
            return
        crowd = self._crowd
        offsets = crowd.positions - stage.route.point(stage.along, stage.left)
        for row in np.flatnonzero(np.hypot(*offsets.T) < NOTICE_DISTANCE).tolist():
            person, (vx, vy) = int(crowd.ids[row]), crowd.velocities[row].tolist()
            if math.hypot(vx, vy) < WALKING or time < self.considered.get(person, -REST) + REST:
                continue
            x, y = crowd.positions[row].tolist()
            along, left = stage.route.locate(x, y, stage.along)
            view = View(stage, along, left, math.atan2(vy, vx) - stage.route.heading(along))
            if chosen := self._choose(person, view, weights, time):
                self._errands.excuse(person)
                self._begin(time, person, *chosen, view, guest=False)
                return

    def invite(self, time: float, stage: Stage, role: Role) -> bool:
        """Bring in a newcomer to play a role, if there is a place for it now."""
        if self.performance or not stage.under_way:
            return False
        kind = BEHAVIOURS[role.kind]
        view = View(stage, *kind.mark(stage, role.variant, role.side, self.random))
        behaviour = kind.cast(view, role.variant, role.side, self.random)
        if behaviour is None:
            return False
        xy = np.array([stage.route.point(view.along, view.left)])
        others = np.vstack([self._crowd.positions, stage.route.point(stage.along, stage.left)])
        if np.hypot(*(others - xy).T).min() < 0.8 or stage.grid.clearance_at(xy)[0] < 0.22:
            return False
        person = int(self._crowd.add(xy, goal=None, speed=1.7, stay=True)[0])
        self._begin(time, person, role, behaviour, view, guest=True)
        return True

    def direct(self, time: float, robot: RobotState, dt: float) -> None:
        """Steer the actor for the next `dt`."""
        show = self.performance
        if show is None:
            return
        intention, route = show.intention, show.stage.route
        row = self._crowd.ids.tolist().index(intention.person)
        x, y = self._crowd.positions[row].tolist()
        show.stage = show.stage.with_robot(robot)
        show.along, left = route.locate(x, y, show.along)
        velocity = show.behaviour.act(View(show.stage, show.along, left, 0.0, dt))
        if intention.began is None and show.behaviour.committed:
            intention.began = time
        self._crowd.steer(intention.person, velocity)
        if velocity is None or time > intention.start + LONGEST_PERFORMANCE:
            self._end(time, show, row)

    def _choose(
        self, person: int, view: View, weights: Intentions, time: float
    ) -> tuple[Role, Behaviour] | None:
        options: list[tuple[Role, Behaviour]] = []
        for kind, behaviour_type in BEHAVIOURS.items():
            if getattr(weights, kind) > 0:
                role = self.draw_role(kind)
                if behaviour := behaviour_type.cast(view, role.variant, role.side, self.random):
                    options.append((role, behaviour))
        if not options:
            return None
        self.considered[person] = time
        odds = np.array([getattr(weights, role.kind) for role, _ in options] + [weights.ignore])
        choice = self.random.choice(len(odds), p=odds / odds.sum())
        return options[choice] if choice < len(options) else None

    def _begin(
        self, time: float, person: int, role: Role, behaviour: Behaviour, view: View, guest: bool
    ) -> None:
        intention = Intention(person, behaviour.label, role.variant, time)
        self.intentions.append(intention)
        self.performance = Performance(intention, behaviour, view.robot, view.along, guest)
        self._crowd.set_robot_margin(person, behaviour.robot_margin)

    def _end(self, time: float, show: Performance, row: int) -> None:
        crowd, person = self._crowd, show.intention.person
        show.intention.end = time
        self.performance = None
        if show.guest:
            crowd.remove([person])
            return
        crowd.set_robot_margin(person, None)
        self.considered[person] = time
        self._errands.resume(person, crowd.positions[row], crowd.velocities[row], time)
