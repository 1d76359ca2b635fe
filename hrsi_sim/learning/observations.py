"""What a policy sees: a controller's situation as arrays of a fixed shape, in the robot's frame."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces

from crowd.compiling import Direct
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.bodies.route import Route
from hrsi_sim.controllers import Situation
from hrsi_sim.sensors import RgbdModel
from qtc.states import SIGNS, State
from tracking import Scan, Track
from tracking.reports import Report

PICTURES = ("colour", "depth")
CHOICES = ("scan", "tracks", "qtc", "intentions", *PICTURES)
MOST_PEOPLE = 256
REACH = 10.0  # m; ranges and positions are cut off here
FASTEST = 4.0  # m/s, likewise
LOOK_AHEAD = 1.5  # m along the route
FURTHEST_GOAL = 100.0  # m


@dataclass(slots=True)
class Sensed:
    """A scan and what the robot knew with it. It is far quicker to make than a `Situation`."""

    scan: Scan
    pose: RobotState
    route: Route
    along: float
    readings: Mapping[str, Any]  # the latest, by sensor
    fresh: Mapping[str, Any]  # those that were taken with the scan
    other_robots: list[tuple[float, float, float]]
    way_ahead: np.ndarray | None
    tracks: Sequence[Track] = ()
    intentions: Mapping[int, Mapping[str, float]] = field(default_factory=dict)
    states: Mapping[int, State | None] = field(default_factory=dict)


Known = Situation | Sensed


class Observations:
    """Rows of people are nearest first, the same in each array, and zero where there is nobody."""

    def __init__(
        self,
        observe: Sequence[str],
        sectors: int,
        people: int,
        beams: int,
        classes: int,
        cameras: Sequence[RgbdModel] = (),
    ) -> None:
        """Pictures are those of the first of `cameras`."""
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
        self._camera = cameras[0] if {*PICTURES} & {*chosen} else None
        if self._camera:
            width, height = self._camera.resolution
            boxes["colour"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
            boxes["depth"] = _box(0, REACH, (height, width, 1))
        self._boxes = {name: boxes[name] for name in ("robot", "route", *chosen)}
        self.space: spaces.Space = spaces.Dict(dict(self._boxes))

    def observe(self, situation: Known, limits: np.ndarray) -> dict[str, np.ndarray]:
        """`limits` are the robot's top speed and turn rate."""
        return {name: each[0] for name, each in self.observe_all([situation], limits).items()}

    def observe_all(self, situations: Sequence[Known], limits: np.ndarray) -> dict[str, np.ndarray]:
        """As `observe`, with a first axis over the situations."""
        count, boxes = len(situations), self._boxes
        found = {name: np.zeros((count, *box.shape), box.dtype) for name, box in boxes.items()}
        found["robot"][:] = [each.pose[3:] for each in situations] / limits
        found["route"][:] = [_route_ahead(each) for each in situations]
        for world, situation in enumerate(situations):
            if "scan" in found:
                ranges = np.ascontiguousarray(situation.scan.ranges, float)
                _least_ranges.call(ranges, self._sectors, found["scan"], world)
            if situation.tracks:
                self._note_people(situation, found, world)
            if self._camera and self._camera.name in situation.readings:
                frame = situation.readings[self._camera.name].resized(*self._camera.resolution)
                if "colour" in found:
                    found["colour"][world] = frame.colour
                if "depth" in found:
                    found["depth"][world, ..., 0] = np.nan_to_num(frame.depth)
        for name, values in found.items():
            np.minimum(
                np.maximum(values, boxes[name].low, out=values), boxes[name].high, out=values
            )
        return found

    def _note_people(self, situation: Known, found: dict[str, np.ndarray], world: int) -> None:
        people, (x, y, yaw, _, _) = Report.of(situation.tracks), situation.pose
        motions = (
            found["tracks"][world] if "tracks" in found else np.empty((self._people, 5), np.float32)
        )
        ids = np.zeros(len(motions), np.int64)
        count = _nearest_people.call(people.blocks, x, y, yaw, motions, ids)
        if not (situation.states or situation.intentions):
            return
        for row, track in enumerate(ids[:count].tolist()):
            if "qtc" in found and (state := situation.states.get(track)):
                found["qtc"][world, row] = [*(SIGNS.index(sign) - 1 for sign in state.label), 1]
            if "intentions" in found and track in situation.intentions:
                found["intentions"][world, row] = list(situation.intentions[track].values())


def _route_ahead(situation: Known) -> tuple[float, float, float]:
    (x, y, yaw, _, _), route, along = situation.pose, situation.route, situation.along
    ahead = (complex(*route.point(along + LOOK_AHEAD)) - complex(x, y)) * cmath.rect(1.0, -yaw)
    return ahead.real, ahead.imag, route.length - along


@Direct
def _least_ranges(ranges: np.ndarray, starts: np.ndarray, least: np.ndarray, world: int) -> None:
    """In the sectors that begin at these beams. A failed reading counts as far away."""
    for sector in range(len(starts)):
        nearest, stop = REACH, starts[sector + 1] if sector + 1 < len(starts) else len(ranges)
        for reading in ranges[starts[sector] : stop]:
            nearest = reading if 0 < reading < nearest else nearest
        least[world, sector] = nearest


def _box(low: Sequence[float] | float, high: Sequence[float] | float, shape: tuple) -> spaces.Box:
    return spaces.Box(np.full(shape, low, np.float32), np.full(shape, high, np.float32))


@Direct
def _nearest_people(
    blocks: np.ndarray, x: float, y: float, yaw: float, motions: np.ndarray, ids: np.ndarray
) -> int:
    """Fill the rows from a `Report`'s blocks, nearest first, and count them."""
    turn, count = complex(math.cos(yaw), -math.sin(yaw)), min(len(blocks), len(ids))
    previous = (-1.0, 0)
    for row in range(count):
        nearest = (math.inf, 0)  # a distance, and the block that has it
        for block in range(len(blocks)):
            person = math.hypot(blocks[block, 0, 0] - x, blocks[block, 0, 1] - y), block
            nearest = person if previous < person < nearest else nearest
        previous, state = nearest, blocks[nearest[1], 0]
        at, going = complex(state[0] - x, state[1] - y) * turn, complex(state[2], state[3]) * turn
        for column, value in enumerate((at.real, at.imag, going.real, going.imag, 1.0)):
            motions[row, column] = value
        ids[row] = blocks[nearest[1], 5, 0]
    return count
