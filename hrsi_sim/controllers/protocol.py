"""All that a controller is told, and what it answers. None of it is ground truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from crowd import GridMap
from hrsi_sim.bodies.robot import RobotModel, RobotState
from hrsi_sim.bodies.route import Route
from qtc.states import State
from tracking import Scan, Track


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    """What a robot knows before it sets out."""

    grid: GridMap  # its map, which shows no people, shut doors or clutter
    body: RobotModel
    step: float  # s for which each command holds
    random: np.random.Generator  # its own stream of the run's seed


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    """What a robot knows after one scan. Everything is in the map's frame."""

    time: float  # s
    pose: RobotState  # where it believes itself to be, with its speed and turn rate
    scan: Scan
    route: Route  # planned on the map, to the next waypoint
    along: float  # m of the route that lie behind it
    tracks: Sequence[Track]
    intentions: Mapping[int, Mapping[str, float]]  # by track id, the probability of each class
    readings: Mapping[str, Any] = field(default_factory=dict)  # the latest, by sensor
    states: Mapping[int, State | None] = field(default_factory=dict)  # of QTC_C, by track id

    @property
    def goal(self) -> tuple[float, float]:
        """The end of the route."""
        x, y = self.route.ends[1]
        return x, y


class Command(NamedTuple):
    """What the robot should do until the next scan. Its body's limits still hold."""

    speed: float = 0.0  # m/s forwards
    turn_rate: float = 0.0  # rad/s anticlockwise
    gives_up: bool = False  # on this waypoint, to go round the other way
    sideways: float = 0.0  # m/s to the left, if its drive is omnidirectional
    pan: float | None = None  # rad that its cameras should turn to


class Controller(Protocol):
    """Drives one robot. It is built as `Controller(briefing, **settings)`.

    For checkpoints, it names the attributes that change in `STATE`, or has `snapshot` and
    `restore`. With neither, an interrupted run resumes from its beginning.

    It may have `reads_intentions(situation)` too. When that is false, `command` gets no intentions
    and no states, which saves classifying at every step.
    """

    def command(self, situation: Situation) -> Command:
        """The speed in m/s and the turn rate in rad/s to drive at, in this `situation`."""
