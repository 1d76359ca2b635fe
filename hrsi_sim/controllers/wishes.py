"""The QTC_C state that the robot wants next with each person, as a constraint on its velocity."""

import cmath
import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hrsi_sim.bodies.robot import RobotModel
from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, SPACING, Route
from hrsi_sim.controllers.protocol import Situation
from hrsi_sim.controllers.rollout import PERSON_RADIUS
from hrsi_sim.settings import Chance, Settings
from qtc.states import SIGNS

DEAD_BAND = 0.05  # m/s, as in `qtc.encode`
WALKING = 0.35  # m/s
ONCOMING = -0.8  # cosine between a person's course and the route
LATEST_PROMPT = 2.0  # m; a move that begins nearer than this is too late to read
LOOKING_AHEAD = 9.0  # m along the route
AWAY_FROM = {LEFT: "+", RIGHT: "-"}  # the robot's last symbol, as it leaves a person on that side
NAMES = {LEFT: "left", RIGHT: "right"}


class Etiquette(Settings):
    """When the robot wants which state."""

    prompt_distance: Annotated[float, Field(ge=0, le=20)] = 7.0  # m; 0 for no prompts
    prompt_speed: Annotated[float, Field(ge=0, le=2)] = 0.15  # m/s sideways
    passing_gap: Annotated[float, Field(ge=0, le=2)] = 0.4  # m; with less in prospect, it prompts
    narrow: Annotated[float, Field(ge=0, le=5)] = 1.7  # m of width under which it gives way
    waiting_distance: Annotated[float, Field(ge=0, le=5)] = 1.4  # m before a narrow place
    longest_wait: Annotated[float, Field(ge=0, le=60)] = 6.0  # s that it expects to give way for
    belief: Chance = 0.6  # the probability from which it acts on an intention
    blocker_gap: Annotated[float, Field(ge=0, le=3)] = 0.7  # m within which it comes no closer


class Neighbour(NamedTuple):
    """A track, with points and vectors as complex numbers."""

    id: int
    position: complex
    velocity: complex
    intention: Mapping[str, float]  # empty if nothing is known


class Wish(NamedTuple):
    """The symbols that the robot allows itself in its next state with one person."""

    reason: str
    bearing: complex  # unit vector from the robot to the person
    radial: str = SIGNS  # - towards them, + away
    lateral: str = SIGNS  # - to the left of the line to them, + to the right
    dead_band: float = DEAD_BAND  # m/s within which the lateral symbol is 0

    def allows(self, velocities: np.ndarray) -> np.ndarray:
        """Which of these complex velocities give such a state."""
        relative = velocities * self.bearing.conjugate()
        radial = _gives(relative.real, self.radial, DEAD_BAND)
        return radial & _gives(relative.imag, self.lateral, self.dead_band)


def _gives(speeds: np.ndarray, symbols: str, dead_band: float) -> np.ndarray:
    """Whether speeds towards, or to the left, give one of some neighbouring symbols."""
    most = {"-": math.inf, "0": dead_band, "+": -dead_band}[symbols[0]]
    least = {"-": dead_band, "0": -dead_band, "+": -math.inf}[symbols[-1]]
    return (least <= speeds) & (speeds <= most)


class Courtesy:
    """Decides what the robot wishes for with each person."""

    def __init__(self, body: RobotModel, etiquette: Etiquette) -> None:
        self.sides: dict[int, int] = {}  # by track, where it has shown that it will leave them
        self._body, self._etiquette = body, etiquette
        self._touching = body.radius + PERSON_RADIUS
        self._surveyed: tuple[Route | None, list[tuple[float, float]]] = None, []

    def wishes(self, situation: Situation, people: list[Neighbour]) -> list[Wish]:
        self.sides = {each.id: self.sides[each.id] for each in people if each.id in self.sides}
        return [wish for person in people if (wish := self._wish(situation, person))]

    def _wish(self, situation: Situation, person: Neighbour) -> Wish | None:
        etiquette, route = self._etiquette, situation.route
        offset = person.position - complex(*situation.pose[:2])
        distance = abs(offset) + 1e-9
        bearing = offset / distance
        if person.intention.get("blocking", 0.0) > etiquette.belief:
            close = distance < self._touching + etiquette.blocker_gap
            return Wish("keep off a blocker", bearing, radial="0+") if close else None
        if abs(person.velocity) < WALKING or distance > LOOKING_AHEAD:
            return None
        along, left = route.locate(person.position.real, person.position.imag, situation.along)
        course = person.velocity / cmath.exp(1j * route.heading(along))
        if along <= situation.along:
            return None
        for side in LEFT, RIGHT:
            crossing = person.intention.get(f"crossing_{NAMES[side]}", 0.0) > etiquette.belief
            if crossing and side * left > 0 > side * course.imag:
                return Wish("pass behind", bearing, lateral="-0" if side == LEFT else "0+")
        if course.real > ONCOMING * abs(course):
            return None
        if self._must_give_way(situation, along, -course.real):
            return Wish("give way", bearing, radial="0+")
        if LATEST_PROMPT < distance < etiquette.prompt_distance:
            return self._prompt(situation, person, bearing, along, left)
        return None

    def _must_give_way(self, situation: Situation, along: float, speed: float) -> bool:
        """Whether the robot is at a narrow place, in which it would meet someone oncoming."""
        etiquette, here = self._etiquette, situation.along
        meeting = here + (along - here) * self._body.max_speed / (self._body.max_speed + speed)
        return any(
            0 < start - here < etiquette.waiting_distance
            and start - self._touching < meeting < end + self._touching
            and (along - start) / speed < etiquette.longest_wait
            for start, end in self._narrows(situation.route)
        )

    def _prompt(
        self, situation: Situation, person: Neighbour, bearing: complex, along: float, left: float
    ) -> Wish | None:
        """Move to one side, plainly enough to be read, until there is room to pass."""
        etiquette, route, pose = self._etiquette, situation.route, situation.pose
        own_left = route.locate(pose.x, pose.y, situation.along)[1]
        until = situation.along + (along - situation.along) / 3
        extra_width = self._body.radius + 0.15 - SHOULDER
        spare = {  # m that it can still move, to leave the person on that side
            side: route.room(-side, situation.along, until) + side * own_left - extra_width
            for side in (LEFT, RIGHT)
        }
        wanted = self._touching + etiquette.passing_gap

        def merit(side: int) -> float:
            apart = side * (left - own_left)
            believed = person.intention.get(f"passing_{NAMES[side]}", 0.0)
            habit = 0.1 * (side == LEFT) + 0.3 * (side == self.sides.get(person.id))
            return apart + min(apart + spare[side], wanted) + believed + habit

        side = self.sides[person.id] = max((LEFT, RIGHT), key=merit)
        if side * (left - own_left) > wanted or spare[side] < 0.1:
            return None
        return Wish("prompt", bearing, lateral=AWAY_FROM[side], dead_band=etiquette.prompt_speed)

    def _narrows(self, route: Route) -> list[tuple[float, float]]:
        """Where along the route each narrow place starts and ends."""
        if self._surveyed[0] is not route:
            stations = np.arange(0.0, route.length, SPACING).tolist()
            widths = [route.room(LEFT, at, at) + route.room(RIGHT, at, at) for at in stations]
            narrow = np.array(widths) + 2 * SHOULDER < self._etiquette.narrow
            edges = SPACING * np.flatnonzero(np.diff(narrow, prepend=False, append=False))
            self._surveyed = (
                route,
                list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True)),
            )
        return self._surveyed[1]
