"""What every metric reads: one robot's motion among people, whatever its source."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from crowd import GridMap
from crowd.navigation import BODY_RADIUS
from hrsi_sim.metrics.sampling import resample, ticks_over
from qtc import Trajectory

ROBOT_RADIUS = 0.3  # m, where the source does not say
LARGEST_RADIUS = 5.0  # m
WIDEST_WINDOW = 10.0  # s
MOVING = 0.05  # m/s, under which a body counts as standing

Ending = Literal[
    "arrived", "gave up", "timed out", "contact", "ended short", "lost", "out of turn", "intruded"
]


class Unsupported(ValueError):
    """A source holds nothing to measure a metric on. The message gives the reason."""


@dataclass(frozen=True, eq=False)
class NavigationEpisode:
    """A robot's path, and what is known of the people and the task around it.

    The paths may have any rates and clocks. `times`, `xy`, `yaw`, `velocities` and `path_of` give
    them on one even clock, with NaN where a position is missing for over 1.25 s.

    Args:
        robot: its path. Without a yaw, it faces the way that it drives.
        people: their paths, by id; None if they were not recorded.
        robot_radius: in m.
        human_radius: in m, of everyone who has none in `radii`.
        radii: in m, by id.
        groups: the ids of each set of people who belong together; None if that is unknown.
        grid: the walls.
        goal: where the robot was to go.
        outcome: how its trip ended. With None it has arrived once within 0.3 m of the goal.
        top_speed: of the robot, in m/s.
        contacts: how often it drove into a "person", a "wall" and a "robot". With None they are
            found from the paths.
        arrivals: the times at which the people who cooperate with it reached their own goals.
        smoothing: the standard deviation of a Gaussian window over the paths, in s. With None
            it suits the noise of each path, and is 0 for an exact one.
    """

    robot: Trajectory
    people: Mapping[Any, Trajectory] | None = None
    _: KW_ONLY
    robot_radius: float = ROBOT_RADIUS
    human_radius: float = BODY_RADIUS
    radii: Mapping[Any, float] = field(default_factory=dict)
    groups: Sequence[Collection[Hashable]] | None = None
    grid: GridMap | None = None
    goal: tuple[float, float] | None = None
    outcome: Ending | None = None
    top_speed: float | None = None
    contacts: Mapping[str, int] | None = None
    arrivals: Sequence[float] | None = None
    smoothing: float | None = None

    def __post_init__(self) -> None:
        check_sizes(self.robot_radius, self.human_radius, self.smoothing)
        if (count := int(np.isfinite(self.robot.xy).all(axis=1).sum())) < 2:
            raise ValueError(f"The robot's path needs at least 2 positions, not {count}.")
        if self.goal is not None and not (len(self.goal) == 2 and np.isfinite(self.goal).all()):
            raise ValueError(f"The goal is {self.goal}. Give its x and y in metres.")
        if self.top_speed is not None and not 0 < self.top_speed < math.inf:
            raise ValueError(f"The top speed is {self.top_speed}. Give m/s above 0.")

    @cached_property
    def times(self) -> np.ndarray:
        """(n,) s: 0.1 s apart, or as far as the robot's samples are if that is more."""
        return ticks_over(self.robot.times[np.isfinite(self.robot.xy).all(axis=1)])

    @cached_property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    @cached_property
    def step(self) -> float:
        """Seconds between two of `times`."""
        return self.duration / (len(self.times) - 1)

    @cached_property
    def xy(self) -> np.ndarray:
        """(n, 2) m, of the robot."""
        return resample(self.robot.times, self.robot.xy, self.times, self.smoothing)

    @cached_property
    def velocities(self) -> np.ndarray:
        """(n, 2) m/s, of the robot."""
        return np.gradient(self.xy, self.step, axis=0)

    @cached_property
    def yaw(self) -> np.ndarray:
        """(n,) rad, of the robot, and not wrapped."""
        yaw = self.robot.yaw
        if yaw is None or (known := np.isfinite(yaw)).sum() < 2:
            return np.unwrap(np.angle(facing(self.velocities @ (1, 1j))))
        turned = np.unwrap(yaw[known])[:, None]
        return resample(self.robot.times[known], turned, self.times, self.smoothing)[:, 0]

    def path_of(self, person: Hashable) -> np.ndarray:
        """(n, 2) m, with NaN while the person is absent."""
        path = (self.people or {})[person]
        return resample(path.times, path.xy, self.times, self.smoothing)

    def radius_of(self, person: Hashable) -> float:
        """The radius in m of the `person` with this id."""
        return self.radii.get(person, self.human_radius)


def facing(velocities: np.ndarray) -> np.ndarray:
    """Complex unit vectors of the way that a body last moved, or will first. 0 if it never does."""
    moving = np.abs(velocities) > MOVING
    if not moving.any():
        return np.zeros(len(velocities), complex)
    latest = np.maximum.accumulate(np.where(moving, np.arange(len(moving)), moving.argmax()))
    return velocities[latest] / np.abs(velocities[latest])


def check_sizes(
    robot_radius: float | None, human_radius: float | None, smoothing: float | None
) -> None:
    for body, radius in ("robot", robot_radius), ("human", human_radius):
        if radius is not None and not 0 <= radius <= LARGEST_RADIUS:
            raise ValueError(f"The {body} radius is {radius:g}. Give 0 to {LARGEST_RADIUS:g} m.")
    if smoothing is not None and not 0 <= smoothing <= WIDEST_WINDOW:
        raise ValueError(f"The smoothing is {smoothing:g}. Give 0 to {WIDEST_WINDOW:g} s.")
