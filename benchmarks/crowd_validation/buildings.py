"""200 people wandering real buildings: nobody goes through anything, or gets stuck."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import KDTree

import crowd
from benchmarks.crowd_validation.study import Check, Setup

_PEOPLE, _GOALS = 200, 60
_ROBOT_RADIUS, _ROBOT_SPEED = 0.3, 0.5  # m, m/s
_HEADWAY = 1.0  # m that someone must get from where they were, or count as stuck
_ELBOW_ROOM = 0.5  # m between two bodies, beyond which neither holds the other up


class Robot:
    """Drives between random goals, stops short of people, and turns back if kept waiting."""

    def __init__(self, grid: crowd.GridMap, random: np.random.Generator) -> None:
        self._random = random
        places = _places(grid, _ROBOT_RADIUS + 0.05, 9, random)
        self._fields = [crowd.NavigationField(grid, goal, _ROBOT_RADIUS) for goal in places[1:]]
        self.position, self.velocity = places[0], np.zeros(2)
        self._plan()

    def drive(self, people: crowd.Crowd, dt: float) -> None:
        along = self._along + _ROBOT_SPEED * dt
        ahead = np.array([np.interp(along, self._lengths, axis) for axis in self._path])
        is_clear = (np.hypot(*(people.positions - ahead).T) - people.radii).min() > _ROBOT_RADIUS
        self.velocity = (ahead - self.position) / dt * is_clear
        if is_clear:
            self.position, self._along, self._waited = ahead, along, 0.0
        self._waited += dt
        if along > self._lengths[-1] or self._waited > 5:
            self._plan()

    def _plan(self) -> None:
        path = self._fields[self._random.integers(len(self._fields))].path(self.position)
        self._lengths = np.append(0, np.cumsum(np.hypot(*np.diff(path, axis=0).T)))
        self._path, self._along, self._waited = path.T.copy(), 0.0, 0.0


@dataclass(slots=True)
class Tally:
    """The worst that happened."""

    trips: int = 0
    in_walls: int = 0  # steps whose middle or end was not in free space
    robot_overlap: float = 0.0  # m
    closest: float = np.inf  # m
    stuck: float = 0.0  # s
    stuck_alone: float = 0.0  # s, with nobody to wait for


def _places(
    grid: crowd.GridMap, room: float, count: int, random: np.random.Generator
) -> np.ndarray:
    """Random places, at least 0.6 m apart, in the largest region for a body of this radius."""
    cells = random.permutation(np.argwhere(grid.largest_region(room)))[: 10 * count]
    places = grid.to_world(cells[:, ::-1] + 0.5)
    crowded = KDTree(places).query_pairs(0.6, output_type="ndarray")[:, 1]
    return np.delete(places, crowded, axis=0)[:count]


def wander(setup: Setup, path: Path, duration: float, with_robot: bool) -> tuple[Tally, list]:
    """Give the tally, and the longest that anyone has been stuck at each second."""
    grid, random = crowd.GridMap.load(path), np.random.default_rng(setup.seed)
    people = crowd.Crowd(grid, setup.seed)
    robot, goals = Robot(grid, random), _places(grid, 0.2, _GOALS, random)
    starts = _places(grid, 0.2, _PEOPLE + 10, random)
    starts = starts[np.hypot(*(starts - robot.position).T) > 0.6][:_PEOPLE]
    assert len(starts) == _PEOPLE
    ids = people.add(starts, goal=random.choice(goals, _PEOPLE), stay=True)
    tally, history, radii = Tally(), [], people.radii
    anchors, since, alone_since = starts.copy(), np.zeros(_PEOPLE), np.zeros(_PEOPLE)
    for _ in range(round(duration)):
        track = [people.positions]
        for _ in range(round(1 / setup.dt)):
            if with_robot:
                robot.drive(people, setup.dt)
                people.set_robots(robot.position, robot.velocity, _ROBOT_RADIUS)
            people.step(setup.dt)
            track.append(now := people.positions)
            if with_robot:
                gap = (np.hypot(*(now - robot.position).T) - radii).min() - _ROBOT_RADIUS
                tally.robot_overlap = max(tally.robot_overlap, -gap)
        steps = np.array(track)
        tally.in_walls += np.sum(~grid.is_free(np.vstack([*steps, *(steps[1:] + steps[:-1]) / 2])))
        # Moments are laid side by side, 10 m apart, so that one search covers them all.
        layered = np.dstack([steps[1:], 10 * np.indices(steps[1:].shape[:2])[0]]).reshape(-1, 3)
        pairs = KDTree(layered, balanced_tree=False).query_pairs(0.4, output_type="ndarray")
        apart = np.linalg.norm(layered[pairs[:, 0]] - layered[pairs[:, 1]], axis=1)
        tally.closest = min(tally.closest, apart.min(initial=0.4))

        arrived = people.arrived
        moved = arrived | (np.hypot(*(now - anchors).T) > _HEADWAY)
        anchors[moved], since[moved] = now[moved], people.time
        history.append(people.time - since.min())
        held = KDTree(now).query(now, k=2)[0][:, 1] < 2 * radii + _ELBOW_ROOM
        if with_robot:
            held |= np.hypot(*(now - robot.position).T) < radii + _ROBOT_RADIUS + _ELBOW_ROOM
        alone_since[moved | held] = people.time
        tally.stuck_alone = max(tally.stuck_alone, people.time - alone_since.min())
        tally.trips += arrived.sum()
        if arrived.any():
            people.set_goal(ids[arrived], random.choice(goals, arrived.sum()))
    tally.stuck = max(history)
    return tally, history


def buildings(setup: Setup, axes: Axes) -> list[Check]:
    """Real buildings, 200 people"""
    return _every_map(setup, axes, with_robot=False)


def buildings_with_robot(setup: Setup, axes: Axes) -> list[Check]:
    """Real buildings, 200 people and a robot"""
    return _every_map(setup, axes, with_robot=True)


def _every_map(setup: Setup, axes: Axes, with_robot: bool) -> list[Check]:
    paths = sorted((setup.data / "maps").glob("*/*.yaml"))
    if not paths:
        raise FileNotFoundError(f"There are no maps in {setup.data / 'maps'}.")
    checks = []
    for path in paths:
        tally, history = wander(setup, path, 300 if setup.quick else 3600, with_robot)
        name = path.parent.name
        by_minute = np.reshape(history, (-1, 60)).max(axis=1)
        axes.plot(by_minute, linewidth=1, label=f"{name}, {tally.trips:,} trips")
        checks += [
            Check(f"{name}: steps into walls", tally.in_walls, high=0),
            Check(f"{name}: closest centres, m", tally.closest, low=0.2),
            Check(f"{name}: longest within 1 m of one spot, s", tally.stuck, high=60),
            Check(f"{name}: the same with nobody near, s", tally.stuck_alone, high=60),
        ]
        if with_robot:
            checks.append(Check(f"{name}: overlap with it, m", tally.robot_overlap, high=1e-6))
    axes.axhline(60, color="0.25")
    axes.set(xlabel="minute", ylabel="longest within 1 m of one spot, s")
    axes.legend(fontsize="x-small")
    return checks
