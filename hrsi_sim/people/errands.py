"""People who walk from place to place, and stay a while at each."""

import math
from typing import Annotated

import numpy as np
import shapely
from pydantic import Field, model_validator

from crowd import Crowd, GridMap
from hrsi_sim.settings import Settings, Span

MOST_PEOPLE = 100_000
PLACE_RADIUS = 0.7  # m; several people can be at one place
ELBOW_ROOM = 0.6  # m between people when they first appear
STANDING_ROOM = 0.3  # m from walls, likewise
EDGING_SPEED = 0.5  # m/s
LONGEST_ERRAND = 180.0  # s, after which a person thinks of something else

Weight = Annotated[float, Field(ge=0)]


class Intentions(Settings):
    """How often people who come near the robot take up each intention, in proportion."""

    passing: Weight = 0.0
    blocking: Weight = 0.0
    crossing: Weight = 0.0
    robot_overtaking: Weight = 0.0
    human_overtaking: Weight = 0.0
    none: Weight = 0.0
    ignore: Weight = 0.0  # they stay on their errand


class People(Settings):
    count: Annotated[int, Field(ge=0, le=MOST_PEOPLE)] = 10
    speed: Span = (0.8, 1.6)  # m/s
    stay: Span = (1.0, 12.0)  # s at each place
    intentions: Intentions = Intentions(
        passing=5,
        blocking=1,
        crossing=3,
        robot_overtaking=0.5,
        human_overtaking=1.5,
        none=0.5,
        ignore=2,
    )

    @model_validator(mode="after")
    def _check_speed(self) -> "People":
        if not 0.05 <= self.speed[0] <= self.speed[1] <= 3:
            raise ValueError(f"speed is {list(self.speed)}, but people walk at 0.05 to 3 m/s")
        return self


class Errands:
    """Fills a crowd with people and keeps each of them busy."""

    def __init__(
        self,
        crowd: Crowd,
        grid: GridMap,
        places: np.ndarray,
        people: People,
        robot_xy: tuple[float, float],
        random: np.random.Generator,
    ) -> None:
        self.random = random
        self._crowd = crowd
        self._people = people
        self._goals = [shapely.Point(place).buffer(PLACE_RADIUS, quad_segs=4) for place in places]
        self.place: dict[int, int] = {}  # by person, where they are bound
        self.due: dict[int, float] = {}  # by person, when they next choose
        self.staying: set[int] = set()
        starts = self._scatter(grid, people.count, robot_xy)
        speeds = random.uniform(*people.speed, people.count)
        for person in crowd.add(starts, goal=None, speed=speeds, stay=True).tolist():
            self._send(person, int(random.integers(len(places))), 0.0)

    def update(self, time: float) -> None:
        """Let those who have arrived stay, and send on those who have stayed long enough."""
        for person in self._crowd.ids[self._crowd.arrived].tolist():
            if person in self.due and person not in self.staying:
                self.staying.add(person)
                self.due[person] = time + self.random.uniform(*self._people.stay)
        for person in [person for person, due in self.due.items() if due <= time]:
            onward = self.random.integers(1, len(self._goals))
            self._send(person, int(self.place[person] + onward) % len(self._goals), time)

    def excuse(self, person: int) -> None:
        """Leave a person alone until `resume`."""
        del self.due[person]
        self.staying.discard(person)

    def resume(self, person: int, xy: np.ndarray, velocity: np.ndarray, time: float) -> None:
        """Send a person on to a place that lies the way that they are going."""
        fields = [self._crowd.field(goal) for goal in self._goals]
        onward = np.array([field.direction(xy[None])[0] @ velocity for field in fields])
        self._send(person, int(np.argmax(onward + self.random.uniform(0, 0.3, len(fields)))), time)

    def _send(self, person: int, place: int, time: float) -> None:
        self.place[person] = place
        self.staying.discard(person)
        try:
            self._crowd.set_goal([person], self._goals[place])
        except ValueError:
            # Someone who has squeezed into a nook has no route until they are out of it.
            self._edge_out(person)
            self.due[person] = time
        else:
            self._crowd.steer(person, None)
            self.due[person] = time + LONGEST_ERRAND

    def _edge_out(self, person: int) -> None:
        """Head for the nearest point from which the places can be reached."""
        crowd = self._crowd
        around = np.outer(np.arange(0.2, 3.0, 0.2), np.exp(1j * np.arange(16) * math.tau / 16))
        offsets = np.column_stack([around.real.ravel(), around.imag.ravel()])
        points = crowd.positions[crowd.ids == person] + offsets
        way = offsets[np.isfinite(crowd.field(self._goals[0]).distance(points)).argmax()]
        crowd.steer(person, EDGING_SPEED * way / np.hypot(*way))

    def _scatter(self, grid: GridMap, count: int, robot_xy: tuple[float, float]) -> np.ndarray:
        """Points well apart, from which the places can be reached, and mostly near them."""
        if count == 0:
            return np.empty((0, 2))
        pitch = math.ceil(ELBOW_ROOM / grid.resolution)
        rows, columns = np.nonzero(grid.clearance[::pitch, ::pitch] >= STANDING_ROOM)
        points = grid.to_world(np.column_stack([columns, rows]) * pitch + 0.5)
        points = points[np.hypot(*(points - robot_xy).T) > 2.0]
        detours = np.min([self._crowd.field(goal).distance(points) for goal in self._goals], axis=0)
        reachable = int(np.isfinite(detours).sum())
        if reachable < count:
            raise ValueError(
                f"There is room for {reachable} people on this map, not {count}. "
                "Ask for fewer people, or use a larger map."
            )
        remoteness = np.maximum(detours, 6.0) * self.random.uniform(0.01, 1.0, len(points))
        return points[np.argsort(remoteness, kind="stable")[:count]]
