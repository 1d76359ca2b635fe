"""The paths of one person and one robot while they meet."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qtc.arrays import as_points, as_times
from qtc.encoder import StateSequence, encode
from qtc.smoothing import TIME_TOLERANCE, Smoothing
from qtc.storage import PathLike, write_whole

CONTACT_DISTANCE = 0.5  # m between centres: a person's radius and a small robot's
MAX_COORDINATE = 1e9  # m
GAP_STEPS, SHORTEST_GAP = 1.8, 0.25  # usual steps, and s, that a gap between frames must exceed
MIRROR = (1, 1, -1, 1, -1, -1, 1, -1)  # factors on the columns of `rows`
TITLES = (
    *("time_s", "human_x_m", "human_y_m", "robot_x_m", "robot_y_m", "robot_yaw_rad"),
    *("robot_goal_x_m", "robot_goal_y_m"),
)


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """The path of one agent on its own clock."""

    times: np.ndarray  # s, increasing
    xy: np.ndarray  # (n, 2) m; NaN where missing
    yaw: np.ndarray | None = None  # rad
    goal: np.ndarray | None = None  # (n, 2) m, where it was heading for

    def __post_init__(self) -> None:
        object.__setattr__(self, "times", as_times(self.times))
        object.__setattr__(self, "xy", as_points(self.xy, "xy", len(self.times)))
        object.__setattr__(self, "yaw", _as_yaw(self.yaw, len(self.times)))


@dataclass(frozen=True, slots=True, eq=False, init=False, repr=False)
class Encounter:
    """A person and a robot on one clock. A NaN position is a gap.

    Args:
        times: (n,) in s, rising. They need not be evenly spaced.
        human_xy: (n, 2) positions in m, in a frame that stands still.
        robot_xy: (n, 2) positions in m, in the same frame.
        robot_yaw: (n,) in rad. Without it, the robot faces the way that it last drove.
        robot_goal: one point, or one for each time, that the robot is heading for.
    """

    times: np.ndarray  # s, increasing
    human_xy: np.ndarray  # (n, 2) m
    robot_xy: np.ndarray  # (n, 2) m
    robot_yaw: np.ndarray | None  # rad; without it, the robot faces the way that it last drove
    robot_goal: np.ndarray | None  # (n, 2) m: where it was heading for, NaN where that is unknown

    def __init__(
        self,
        times: ArrayLike,
        human_xy: ArrayLike,
        robot_xy: ArrayLike,
        robot_yaw: ArrayLike | None = None,
        robot_goal: ArrayLike | None = None,
    ) -> None:
        clock = as_times(times)
        object.__setattr__(self, "times", clock)
        for name, values in (("human_xy", human_xy), ("robot_xy", robot_xy)):
            points = as_points(values, name, len(clock))
            if (np.abs(points) > MAX_COORDINATE).any():
                raise ValueError(
                    f"{name} reaches {np.nanmax(np.abs(points)):g} m, over the limit of "
                    f"{MAX_COORDINATE:g} m. Mark a missing position with NaN."
                )
            object.__setattr__(self, name, points)
        object.__setattr__(self, "robot_yaw", _as_yaw(robot_yaw, len(clock)))
        if robot_goal is not None:
            goals = np.tile(robot_goal, (len(clock), 1)) if np.ndim(robot_goal) == 1 else robot_goal
            robot_goal = as_points(goals, "robot_goal", len(clock))
        object.__setattr__(self, "robot_goal", robot_goal)
        complete = int(np.isfinite(self.distances).sum())
        if complete < 2:
            raise ValueError(
                f"An encounter needs at least 2 frames with both positions, not {complete}."
            )

    def __repr__(self) -> str:
        return f"<Encounter of {self.duration:.1f} s in {len(self.times)} frames>"

    @classmethod
    def from_rows(cls, rows: ArrayLike) -> "Encounter":
        """The reverse of `rows`."""
        table = np.array(rows, dtype=np.float64)
        yaw = None if np.isnan(table[:, 5]).all() else table[:, 5].copy()
        goal = None if np.isnan(table[:, 6:]).all() else table[:, 6:]
        return cls(table[:, 0], table[:, 1:3], table[:, 3:5], yaw, goal)

    @classmethod
    def from_trajectories(
        cls, human: Trajectory, robot: Trajectory, max_gap: float = 1.25
    ) -> "Encounter":
        """An encounter from two paths that each have a clock of their own.

        Args:
            human: the person's path.
            robot: the robot's path, in the same frame and on the same time base.
            max_gap: the longest gap that is interpolated, in s.

        Returns:
            The encounter over the time in which both were seen.
        """
        if np.array_equal(human.times, robot.times):
            return cls(human.times, human.xy, robot.xy, robot.yaw, robot.goal)
        apart = ValueError(
            f"The human ({_span(human)}) and the robot ({_span(robot)}) are never seen "
            "together. Put both on the same time base."
        )
        if not len(human.times):
            raise apart
        origin = human.times[0]
        robot = _around(robot, origin - max_gap, human.times[-1] + max_gap)
        times = np.union1d(human.times, robot.times)
        times = times[np.diff(times, prepend=-math.inf) > TIME_TOLERANCE]
        resampling = Smoothing(width=0.0, max_gap=max_gap)
        human_xy, robot_xy = (
            resampling.positions(agent.times - origin, agent.xy, times - origin)
            for agent in (human, robot)
        )
        both = np.flatnonzero(np.isfinite(human_xy + robot_xy).all(axis=1))
        if len(both) < 2:
            raise apart
        shared = slice(both[0], both[-1] + 1)
        yaw = None
        if robot.yaw is not None and (known := np.isfinite(robot.yaw)).any():
            yaw = np.interp(times[shared], robot.times[known], np.unwrap(robot.yaw[known]))
        latest = np.maximum(np.searchsorted(robot.times, times[shared], "right") - 1, 0)
        goal = None if robot.goal is None else robot.goal[latest]
        return cls(times[shared], human_xy[shared], robot_xy[shared], yaw, goal)

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last."""
        return float(self.times[-1] - self.times[0])

    @property
    def distances(self) -> np.ndarray:
        """Metres between the two centres in each frame."""
        offsets = self.human_xy - self.robot_xy
        return np.hypot(offsets[:, 0], offsets[:, 1])

    @property
    def least_distance(self) -> float:
        """The least distance between the two centres, in m."""
        return float(np.fmin.reduce(self.distances))

    @property
    def unobserved(self) -> np.ndarray:
        """(n, 2): the times of the frames before and after each gap, of NaN or of missing rows."""
        return np.column_stack(self._gaps()[:2])

    @property
    def observed(self) -> float:
        """The share of its duration for which both positions are known, from 0 to 1."""
        before, after, usual_step = self._gaps()
        return 1 - float((after - before - usual_step).sum()) / self.duration

    def _gaps(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The times before and after each, and the usual step."""
        steps, known = self.times[1:] - self.times[:-1], np.isfinite(self.distances)
        steps.sort()
        known[0] = known[-1] = True
        usual_step, times = steps.item((len(steps) - 1) // 2), self.times[known]
        is_gap = times[1:] - times[:-1] > max(GAP_STEPS * usual_step, SHORTEST_GAP)
        return times[:-1][is_gap], times[1:][is_gap], usual_step

    @property
    def closest_time(self) -> float:
        """When the two were closest, on the encounter's clock."""
        return float(self.times[np.nanargmin(self.distances)])

    @property
    def meeting_time(self) -> float:
        """As `closest_time`, but two who set out together meet only when they close in again."""
        distances = self.distances
        return float(self.times[np.nanargmax(np.fmax.accumulate(distances) - 2 * distances)])

    def least_time_to_collision(self, contact_distance: float = CONTACT_DISTANCE) -> float:
        """The least time in which the two would have touched, had both kept their velocity.

        Args:
            contact_distance: between their centres when they touch, in m.

        Returns:
            Seconds, from smoothed velocities. It is infinite if they were never on a collision
            course.
        """
        smoothing = Smoothing()
        elapsed = self.times - self.times[0]
        ticks = smoothing.ticks(self.duration)
        offsets = smoothing.positions(elapsed, self.human_xy - self.robot_xy, ticks)
        path = offsets @ np.array([1, 1j])
        if (np.abs(path[1:]) <= contact_distance).any():
            return 0.0
        return soonest_contact(path[1:], np.diff(path) / smoothing.step, contact_distance)

    def measures(self) -> dict[str, float]:
        """Duration, least distance and least time to collision, rounded for a table."""
        return {
            "duration": round(self.duration, 3),
            "least_distance": round(self.least_distance, 3),
            "least_time_to_collision": round(self.least_time_to_collision(), 3),
        }

    def encode(self, variant: str = "c", dead_band: float = 0.05) -> StateSequence:
        """Its QTC states, after the default resampling and smoothing.

        Args:
            variant: "b", "c" or "bc", as for `qtc.encode`.
            dead_band: the speed up to which a motion counts as 0, in m/s.
        """
        return encode(
            self.human_xy, self.robot_xy, self.times, variant, dead_band, smoothing=Smoothing()
        )

    def between(self, start: float = -math.inf, end: float = math.inf) -> "Encounter":
        """The part from `start` to `end`, both included, in seconds on the encounter's clock."""
        return self.from_rows(self.rows(goal=True)[(self.times >= start) & (self.times <= end)])

    def mirrored(self) -> "Encounter":
        """The same scene reflected in the x axis, so that left and right change places."""
        return self.from_rows(self.rows(goal=True) * MIRROR)

    def rows(self, goal: bool = False) -> np.ndarray:
        """(n, 6): time, human x and y, robot x and y, and the robot's yaw or NaN.

        With `goal`, two more columns hold the robot's goal or NaN.
        """
        rows = np.full((len(self.times), 8), np.nan)
        rows[:, 0], rows[:, 1:3], rows[:, 3:5] = self.times, self.human_xy, self.robot_xy
        rows[:, 5], rows[:, 6:] = self.robot_yaw, self.robot_goal
        return rows if goal else rows[:, :6].copy()

    def to_csv(self) -> str:
        """The text of a file from which `read_encounter` gives back the same numbers."""
        known = [True] * 5 + [self.robot_yaw is not None] + [self.robot_goal is not None] * 2
        lines = [",".join(map(repr, row)) for row in self.rows(goal=True)[:, known].tolist()]
        return "\n".join([",".join(compress(TITLES, known)), *lines, ""]).replace("nan", "")

    def save(self, path: PathLike) -> None:
        """Write it as a CSV file."""
        write_whole(path, self.to_csv().encode())


def soonest_contact(offsets: np.ndarray, rates: np.ndarray, contact_distance: float) -> float:
    """The least time in which any of these offsets shrinks to contact at its rate of change.

    Both are complex, in m and m/s. It is infinite if none does.
    """
    room, closing = np.abs(offsets) ** 2 - contact_distance**2, -(offsets * rates.conj()).real
    discriminant = closing**2 - np.abs(rates) ** 2 * room
    hits = (closing > 0) & (discriminant >= 0)
    return float((room[hits] / (closing[hits] + np.sqrt(discriminant[hits]))).min(initial=math.inf))


def checked_encounter(encounter: Encounter) -> Encounter:
    if not isinstance(encounter, Encounter):
        raise ValueError(f"An Encounter is needed, not a {type(encounter).__name__}.")
    return encounter


def listed_encounters(encounters: Iterable[Any]) -> list[Any]:
    if isinstance(encounters, Encounter):
        raise ValueError("Give a list of encounters; put a single one in a list.")
    return list(encounters)


def _as_yaw(values: ArrayLike | None, count: int) -> np.ndarray | None:
    if values is None:
        return None
    yaw = np.asarray(values, dtype=np.float64)
    if yaw.shape not in ((), (count,)):
        raise ValueError(
            f"The yaw has shape {yaw.shape}. Give one angle for each of {count} times."
        )
    return yaw if yaw.ndim else np.full(count, yaw)


def _around(agent: Trajectory, start: float, end: float) -> Trajectory:
    """Only part of a robot's long recording matters to each person."""
    part = slice(*np.searchsorted(agent.times, [start, end]))
    arrays = agent.times, agent.xy, agent.yaw, agent.goal
    return Trajectory(*(each if each is None else each[part] for each in arrays))  # type: ignore[arg-type]


def _span(agent: Trajectory) -> str:
    return f"{agent.times[0]:.2f} to {agent.times[-1]:.2f} s" if len(agent.times) else "no frames"
