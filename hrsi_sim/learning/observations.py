"""What a policy sees: a controller's situation as arrays of a fixed shape, in the robot's frame."""

import cmath
import math
from collections.abc import Mapping, Sequence

import numpy as np
from gymnasium import spaces

from hrsi_sim.controllers import Situation
from qtc.states import SIGNS, State

CHOICES = ("scan", "tracks", "qtc", "intentions")
MOST_PEOPLE = 256
REACH = 10.0  # m; ranges and positions are cut off here
FASTEST = 4.0  # m/s, likewise
LOOK_AHEAD = 1.5  # m along the route
FURTHEST_GOAL = 100.0  # m


class Observations:
    """Rows of people are nearest first, the same in each array, and zero where there is nobody."""

    def __init__(
        self, observe: Sequence[str], sectors: int, people: int, beams: int, classes: int
    ) -> None:
        chosen = [observe] if isinstance(observe, str) else list(observe)
        for name in chosen:
            if name not in CHOICES:
                raise ValueError(f'There is no observation "{name}". Use {", ".join(CHOICES)}.')
        if "scan" in chosen and not 1 <= sectors <= beams:
            raise ValueError(f"sectors is {sectors}. Give 1 to {beams}, the laser's beams.")
        if not 1 <= people <= MOST_PEOPLE:
            raise ValueError(f"people is {people}. Give 1 to {MOST_PEOPLE} rows.")
        self._people = people
        self._sectors = np.arange(sectors) * beams // max(sectors, 1)
        motion = np.array([REACH, REACH, FASTEST, FASTEST])
        boxes = {
            "robot": _box(-1, 1, (2,)),
            "route": _box([-REACH, -REACH, 0], [REACH, REACH, FURTHEST_GOAL], (3,)),
            "scan": _box(0, REACH, self._sectors.shape),
            "tracks": _box([*-motion, 0], [*motion, 1], (people, 5)),
            "qtc": _box([-1, -1, -1, -1, 0], 1, (people, 5)),
            "intentions": _box(0, 1, (people, classes)),
        }
        self._boxes = {name: boxes[name] for name in ("robot", "route", *chosen)}
        self.space: spaces.Space = spaces.Dict(dict(self._boxes))

    def observe(
        self, situation: Situation, limits: np.ndarray, states: Mapping[int, State | None]
    ) -> dict[str, np.ndarray]:
        """`limits` are the top speed and turn rate, and `states` the QTC_C state by track."""
        pose, route = situation.pose, situation.route
        origin, turn = complex(pose.x, pose.y), cmath.rect(1.0, -pose.yaw)
        ahead = (complex(*route.point(situation.along + LOOK_AHEAD)) - origin) * turn
        found = {name: np.zeros(box.shape, np.float32) for name, box in self._boxes.items()}
        found["robot"][:] = (pose.speed, pose.turn_rate) / limits
        found["route"][:] = ahead.real, ahead.imag, route.length - situation.along
        if "scan" in found:
            ranges = np.where(situation.scan.ranges > 0, situation.scan.ranges, REACH)
            found["scan"][:] = np.minimum.reduceat(ranges, self._sectors)
        nearest = sorted(situation.tracks, key=lambda track: math.dist(track.position, pose[:2]))
        for row, track in enumerate(nearest[: self._people]):
            if "tracks" in found:
                at = (complex(*track.position) - origin) * turn
                going = complex(*track.velocity) * turn
                found["tracks"][row] = at.real, at.imag, going.real, going.imag, 1
            if "qtc" in found and (state := states.get(track.id)):
                found["qtc"][row] = [*(SIGNS.index(sign) - 1 for sign in state.label), 1]
            if "intentions" in found and track.id in situation.intentions:
                found["intentions"][row] = list(situation.intentions[track.id].values())
        return {name: found[name].clip(box.low, box.high) for name, box in self._boxes.items()}


def _box(low: Sequence[float] | float, high: Sequence[float] | float, shape: tuple) -> spaces.Box:
    return spaces.Box(np.full(shape, low, np.float32), np.full(shape, high, np.float32))
