"""People who walk from place to place, and stay a while at each."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
import shapely

from crowd import Crowd
from hrsi_sim.bodies.robot import RobotState

PLACE_RADIUS = 0.7  # m; several people can be at one place
EDGING_SPEED = 0.6  # m/s
WAY = (2.0, 0.7)  # m ahead of the robot, and to either side
MAKING_WAY_TIME = 2.5  # s
LONGEST_ERRAND = 180.0  # s, after which a person thinks of something else
LOCKED_IN_WAIT = 30.0  # s between tries


@dataclass(slots=True)
class Errand:
    place: int
    due: float = 0.0  # s, when they next choose
    assigned: bool = False  # they go to this place and stay there, instead of wandering
    staying: bool = False
    excused: bool = False  # while they act on an intention


class Errands:
    """Keeps the people of a crowd busy."""

    def __init__(
        self,
        crowd: Crowd,
        places: np.ndarray,
        stay: tuple[float, float],
        random: np.random.Generator,
    ) -> None:
        self.random = random
        self.goals = [shapely.Point(place).buffer(PLACE_RADIUS, quad_segs=4) for place in places]
        self.errands: dict[int, Errand] = {}  # by person
        self._crowd = crowd
        self._stay = stay

    @property
    def all_staying(self) -> bool:
        return all(errand.staying for errand in self.errands.values())

    @property
    def next_time(self) -> float:
        return min((errand.due for errand in self.errands.values()), default=math.inf)

    def wander(self, person: int, time: float) -> None:
        self.errands[person] = Errand(int(self.random.integers(len(self.goals))))
        self._send(person, time)

    def assign(self, person: int, place: int, time: float) -> None:
        errand = self.errands.setdefault(person, Errand(place))
        errand.place, errand.assigned = place, True
        if not errand.excused:
            self._send(person, time)

    def update(self, time: float) -> None:
        """Let those who have arrived stay, and send on those who have stayed long enough."""
        for person in self._crowd.ids[self._crowd.arrived].tolist():
            errand = self.errands.get(person)
            if errand and not (errand.staying or errand.excused):
                errand.staying = True
                errand.due = (
                    math.inf if errand.assigned else time + self.random.uniform(*self._stay)
                )
        for person, errand in self.errands.items():
            if errand.due <= time:
                if not errand.assigned:
                    onward = int(self.random.integers(1, len(self.goals)))
                    errand.place = (errand.place + onward) % len(self.goals)
                self._send(person, time)

    def make_way(self, robot: RobotState, time: float) -> None:
        """Those who hold the robot up without meaning to step back, and those behind them too.

        Otherwise a robot in a doorway, with people waiting on both sides, never gets out.
        """
        heading = cmath.exp(1j * robot.yaw)
        for person, (x, y) in zip(
            self._crowd.ids.tolist(), self._crowd.positions.tolist(), strict=True
        ):
            errand, offset = self.errands.get(person), complex(x - robot.x, y - robot.y) / heading
            if (
                errand
                and not errand.excused
                and 0 < offset.real < WAY[0]
                and abs(offset.imag) < WAY[1]
            ):
                away = heading * complex(EDGING_SPEED, math.copysign(EDGING_SPEED, offset.imag))
                self._crowd.steer(person, (away.real, away.imag))
                errand.staying, errand.due = False, time + MAKING_WAY_TIME

    def path(self, person: int, xy: np.ndarray) -> np.ndarray | None:
        """The way on which someone is, if they are on one."""
        errand = self.errands[person]
        try:
            path = self._crowd.field(self.goals[errand.place]).path(xy)
        except ValueError:
            return None
        return None if errand.staying or len(path) < 3 else path

    def excuse(self, person: int) -> None:
        """Leave a person alone until `resume`."""
        errand = self.errands[person]
        errand.excused, errand.staying, errand.due = True, False, math.inf

    def resume(self, person: int, xy: np.ndarray, velocity: np.ndarray, time: float) -> None:
        """A wanderer goes on to a place that lies the way that they are going."""
        errand = self.errands[person]
        errand.excused = False
        if not errand.assigned:
            ways = np.array([self._crowd.field(goal).direction(xy) for goal in self.goals])
            errand.place = int(np.argmax(ways @ velocity + self.random.uniform(0, 0.3, len(ways))))
        self._send(person, time)

    def _send(self, person: int, time: float) -> None:
        crowd, errand = self._crowd, self.errands[person]
        errand.staying = False
        crowd.steer(person, None)
        try:
            crowd.set_goal([person], self.goals[errand.place])
            errand.due = time + LONGEST_ERRAND
        except ValueError:
            # There is no route from a nook that someone has squeezed into, or past a shut door.
            crowd.set_goal([person], None)
            errand.due = time if self._edge_out(person, errand) else time + LOCKED_IN_WAIT

    def _edge_out(self, person: int, errand: Errand) -> bool:
        """Head for the nearest point with a route, if one is close by."""
        crowd = self._crowd
        try:
            field = crowd.field(self.goals[errand.place])
        except ValueError:  # something stands on the place itself
            return False
        around = np.outer(np.arange(0.2, 2.0, 0.2), np.exp(1j * np.arange(16) * math.tau / 16))
        offsets = np.column_stack([around.real.ravel(), around.imag.ravel()])
        here = crowd.positions[crowd.ids == person]
        free = crowd.grid.is_free(here + offsets).reshape(around.shape)
        in_sight = np.logical_and.accumulate(free, axis=0).ravel()
        routed = in_sight & np.isfinite(field.distance(here + offsets))
        if routed.any():
            way = offsets[routed.argmax()]
            crowd.steer(person, EDGING_SPEED * way / np.hypot(*way))
        return bool(routed.any())
