"""Who is in the building: those who always are, and those who come and go."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from scipy.spatial.distance import cdist

from crowd import Crowd
from hrsi_sim.bodies.spots import spots
from hrsi_sim.events import Log
from hrsi_sim.people.attitudes import Attitudes, Intentions, Leaning
from hrsi_sim.people.errands import Errands
from hrsi_sim.people.replay import Replay
from hrsi_sim.people.walking_models import ModelChoice
from hrsi_sim.randomness import stream
from hrsi_sim.settings import Settings, Span
from hrsi_sim.settings.durations import DelaySpan

MOST_PEOPLE = 100_000
ELBOW_ROOM = 0.6  # m between people when they first appear
STANDING_ROOM = 0.3  # m from walls, likewise
ROBOT_ROOM = 1.5  # m from the robot's centre, likewise
LEAST_ROBOT_ROOM = 0.8  # m, on a map that has no room for more


class People(Settings):
    count: Annotated[int, Field(ge=0, le=MOST_PEOPLE)] = 10  # who are always there
    speed: Span = (0.8, 1.6)  # m/s
    stay: DelaySpan = (1.0, 12.0)  # s at each place
    intentions: Intentions = Intentions(
        passing=5,
        blocking=1,
        crossing=3,
        robot_overtaking=0.5,
        human_overtaking=1.5,
        none=0.5,
        ignore=2,
    )
    acting: Annotated[int, Field(ge=1, le=100)] = 3  # who may act on an intention at once
    attitudes: Attitudes = Attitudes(indifferent=1)
    habituation: Annotated[float, Field(gt=0)] | None = None  # meetings that halve an attitude
    reaction_time: Span | None = None  # s until they answer a legible move; None: they do not
    model: ModelChoice = ModelChoice()  # of walking
    replay: Replay | None = None  # recorded people, beside the simulated ones

    @model_validator(mode="after")
    def _check_speed(self) -> Self:
        if not 0.05 <= self.speed[0] <= self.speed[1] <= 3:
            raise ValueError(f"speed is {list(self.speed)}, but people walk at 0.05 to 3 m/s")
        return self


@dataclass(slots=True)
class Character:
    """Someone who stays the same from one day to the next, although their id does not."""

    attitude: str
    speed: float  # m/s
    meetings: int = 0
    person: int | None = None  # their id in the crowd, while they are in
    place: int | None = None  # where they are to be; None to wander
    leaves: float = math.inf  # s
    leaving: bool = False
    returns: bool = True  # on another day


class Population:
    def __init__(
        self,
        crowd: Crowd,
        errands: Errands,
        people: People,
        entrance: int,
        seed: int,
        log: Log,
    ) -> None:
        self.characters: dict[str, Character] = {}
        self.names: dict[int, str] = {}  # of those who are in
        self.outside: list[str] = []  # waiting for room at the entrance
        self._crowd = crowd
        self._errands = errands
        self._people = people
        self._entrance = entrance
        self._seed = seed
        self._log = log

    @property
    def settled(self) -> bool:
        return not self.outside and self._errands.all_staying

    @property
    def next_time(self) -> float:
        leaving = (self.characters[name].leaves for name in self.names.values())
        return min(min(leaving, default=math.inf), self._errands.next_time)

    def leaning(self, person: int) -> Leaning:
        character, halved_by = self.characters[self.names[person]], self._people.habituation
        strength = 0.5 ** (character.meetings / halved_by) if halved_by else 1.0
        return Leaning(character.attitude, strength)

    def note_meeting(self, person: int) -> None:
        self.characters[self.names[person]].meetings += 1

    def scatter(self, robots: ArrayLike) -> None:
        """Place those who are always there."""
        starts = self._standing_points(self._people.count, robots)
        for number, xy in enumerate(starts, 1):
            self._enter(f"person {number}", xy, 0.0)

    def call(self, name: str, place: int) -> None:
        """Have someone go to a place and stay there, coming in first if they are out."""
        character = self._character(name)
        character.place, character.leaves, character.leaving = place, math.inf, False
        if character.person is not None:
            self._errands.assign(character.person, place, self._log.time)
        elif name not in self.outside:
            self.outside.append(name)

    def receive(self, name: str, leaves: float) -> None:
        """Let a visitor in, to wander until it is time to leave."""
        character = self._character(name)
        character.leaves, character.returns = leaves, False
        self.outside.append(name)

    def dismiss(self, name: str) -> None:
        if name in self.outside:
            self.outside.remove(name)
        elif name in self.characters:
            self.characters[name].leaves = self._log.time

    def update(self, time: float, robots: ArrayLike) -> None:
        self._errands.update(time)
        for person, name in list(self.names.items()):
            character = self.characters[name]
            if character.leaves <= time:
                character.leaves, character.leaving = math.inf, True
                self._errands.assign(person, self._entrance, time)
            elif character.leaving and self._errands.errands[person].staying:
                self._leave(person)
        if self.outside and (spot := self._room_at_entrance(robots)) is not None:
            self._enter(self.outside.pop(0), spot, time)

    def _room_at_entrance(self, robots: ArrayLike) -> np.ndarray | None:
        """A free spot, so that someone who lingers there does not keep everyone else out."""
        crowd, entrance = self._crowd, self._errands.goals[self._entrance]
        points = np.vstack([entrance.centroid.coords, entrance.exterior.coords])
        free = crowd.grid.clearance_at(points) >= STANDING_ROOM
        free[0] = crowd.grid.is_free(points[0])
        free &= (cdist(points, crowd.positions) >= ELBOW_ROOM).all(axis=1)
        free &= _clear_of(robots, points, 2 * ELBOW_ROOM)
        return points[free.argmax()] if free.any() else None

    def _character(self, name: str) -> Character:
        if name not in self.characters:
            random = stream(self._seed, f"character of {name}")
            speed = random.uniform(*self._people.speed)
            self.characters[name] = Character(self._people.attitudes.draw(random), speed)
        return self.characters[name]

    def _enter(self, name: str, xy: np.ndarray, time: float) -> None:
        character = self._character(name)
        person = int(self._crowd.add([xy], goal=None, speed=character.speed, stay=True)[0])
        character.person, self.names[person] = person, name
        if character.place is None:
            self._errands.wander(person, time)
        else:
            self._errands.assign(person, character.place, time)
        self._log.add("entered", str(person), f"{name}, {character.attitude}", xy)

    def _leave(self, person: int) -> None:
        name = self.names.pop(person)
        character = self.characters[name]
        character.person, character.leaving = None, False
        if not character.returns:
            del self.characters[name]
        self._log.add(
            "left", str(person), name, self._crowd.positions[self._crowd.ids == person][0]
        )
        del self._errands.errands[person]
        self._crowd.remove([person])

    def _standing_points(self, count: int, robots: ArrayLike) -> np.ndarray:
        """Points well apart, from which the places can be reached, and mostly near them."""
        if count == 0:
            return np.empty((0, 2))
        crowd, grid = self._crowd, self._crowd.grid
        pitch = math.ceil(ELBOW_ROOM / grid.resolution) * grid.resolution
        points = spots(grid, grid.clearance >= STANDING_ROOM, pitch)
        clear = _clear_of(robots, points, ROBOT_ROOM)
        if clear.sum() < count:
            clear = _clear_of(robots, points, LEAST_ROBOT_ROOM)
        points = points[clear]
        points = points[(cdist(points, crowd.positions) >= ELBOW_ROOM).all(axis=1)]
        ways = np.min([crowd.field(goal).distance(points) for goal in self._errands.goals], axis=0)
        if (reachable := int(np.isfinite(ways).sum())) < count:
            raise ValueError(
                f"There is room for {reachable} people on this map, not {count}. "
                "Ask for fewer people, or use a larger map."
            )
        chance = stream(self._seed, "starting points").uniform(0.01, 1.0, len(points))
        return points[np.argsort(np.maximum(ways, 6.0) * chance, kind="stable")[:count]]


def _clear_of(robots: ArrayLike, points: np.ndarray, distance: float) -> np.ndarray:
    return (cdist(points, np.reshape(robots, (-1, 2))) > distance).all(axis=1)
