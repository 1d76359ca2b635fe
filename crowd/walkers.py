"""What a layer or a model is given: the people, and the sum of the layers before it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import NamedTuple

import numpy as np

from crowd import avoidance, motion, stepping
from crowd.giving_way import give_way
from crowd.jams import find_jams
from crowd.maps import GridMap
from crowd.neighbours import MOST_SEEN, Neighbourhood
from crowd.roster import Roster
from crowd.routing import Router
from crowd.state import pair

_PEOPLE_PER_THREAD = 1000  # fewer do not repay waking a thread
_MOST_LIMITS = 96  # above the number of bodies that can be packed within a stride


class Robots(NamedTuple):
    """The discs that people must keep out of."""

    positions: np.ndarray  # (m, 2), m
    velocities: np.ndarray  # (m, 2), m/s
    radii: np.ndarray  # m


class _Share:
    """The people that one thread sees to, and its working space."""

    def __init__(self) -> None:
        self.begin = self.end = 0
        self.limits = np.empty((_MOST_LIMITS, 3))
        self.seen = np.empty((2, MOST_SEEN), np.uint32)


class Walkers:
    """Live views of the people who are deciding where to walk. Change only `wanted`."""

    time: float  # s
    _records: np.ndarray  # the crowd's own, or copies, or imaginary people
    _roster: Roster  # of those who are really there
    _router: Router

    def __init__(self, neighbourhood: Neighbourhood, behaviour: np.ndarray, threads: int) -> None:
        self._neighbourhood = neighbourhood
        self._behaviour = behaviour
        self._shares = [_Share() for _ in range(threads)]
        self._is_threaded = threads > 1

    def __len__(self) -> int:
        return len(self._records)

    @property
    def grid(self) -> GridMap:
        """The map as it is now."""
        return self._router.store.grid

    @property
    def ids(self) -> np.ndarray:
        """Who they are; -1 for the imaginary people of `Crowd.sample_layers`."""
        return self._records["id"]

    @property
    def positions(self) -> np.ndarray:
        """(n, 2), m."""
        return pair(self._records, "x")

    @property
    def velocities(self) -> np.ndarray:
        """(n, 2), m/s."""
        return pair(self._records, "vx")

    @property
    def radii(self) -> np.ndarray:
        """Half of each shoulder width, m."""
        return self._records["radius"]

    @property
    def groups(self) -> np.ndarray:
        """A number that companions share; -1 for someone alone."""
        return self._records["group"]

    @property
    def sides(self) -> np.ndarray:
        """1 for those who keep right, -1 for those who keep left."""
        return self._records["side"]

    @property
    def wall_distances(self) -> np.ndarray:
        """From each centre to the nearest wall, m. Beyond 1.6 m it is only a lower bound."""
        return self._records["wall"]

    @property
    def wall_normals(self) -> np.ndarray:
        """(n, 2) directions away from that wall."""
        return pair(self._records, "wall_x")

    @property
    def robots(self) -> Robots:
        """Their `positions`, `velocities` and `radii`."""
        rows = self._neighbourhood.robots
        return Robots(rows[:, :2], rows[:, 2:4], rows[:, 4])

    @property
    def robot_margins(self) -> np.ndarray:
        """The gap that each wants from robots, m. Those with 0 must not avoid them at all."""
        return self._records["robot_margin"]

    @property
    def wanted(self) -> np.ndarray:
        """(n, 2), m/s: the sum of the layers so far."""
        return pair(self._records, "wanted_x")

    @wanted.setter
    def wanted(self, velocities: np.ndarray) -> None:
        pair(self._records, "wanted_x")[:] = velocities

    def _avoid(self, weight: float) -> None:
        near, records = self._neighbourhood, self._records
        jammed = find_jams.call(records, near.bodies, near.starts, near.cells, near.robots)
        self._sidestep(weight)
        if jammed:
            self._give_way(weight)

    def _give_way(self, weight: float) -> None:
        walls = self.grid._wall_distance, self.grid._frame
        give_way(self._records, self._neighbourhood, walls, self._behaviour, self.time, weight)

    def _run(self, stages: int, dt: float, weights: tuple[float, ...] = (0.0,) * 4) -> bool:
        """Some of the stages of `stepping.run`, for the whole crowd on one thread."""
        near, scratch = self._neighbourhood, self._shares[0]
        records, grid = self._roster.records, self._router.store.grid
        if len(records) > len(near.bodies):
            near.reserve(2 * len(records))
        return stepping.run.call(
            stages, records, near.bodies, near.starts, near.cells, near.robots,
            grid._wall_distance, grid._frame, self._behaviour, scratch.limits, scratch.seen, dt,
            weights,
        )  # fmt: skip

    def _sidestep(self, weight: float, share: _Share | None = None) -> None:
        if share is None and self._is_threaded:
            return self._in_parallel(self._sidestep, weight)
        near, grid, records = self._neighbourhood, self.grid, self._records
        begin, end = (share.begin, share.end) if share else (0, len(records))
        scratch = share or self._shares[0]
        in_crowd = records is self._roster.records
        return avoidance.avoid.call(
            records, begin, end, in_crowd, near.bodies, near.starts, near.cells, near.robots,
            grid._wall_distance, grid._frame, self._behaviour, scratch.limits, weight, scratch.seen,
        )  # fmt: skip

    def _move(self, dt: float, share: _Share | None = None) -> None:
        if share is None and self._is_threaded:
            return self._in_parallel(self._move, dt)
        near, grid, records = self._neighbourhood, self.grid, self._records
        begin, end = (share.begin, share.end) if share else (0, len(records))
        scratch = share or self._shares[0]
        return motion.move.call(
            records, begin, end, near.bodies, near.starts, near.cells, near.robots,
            grid._wall_distance, grid._frame, self._behaviour, scratch.limits, dt,
        )  # fmt: skip

    def _in_parallel(self, work: Callable[[float, _Share], None], number: float) -> None:
        shares = self._shares[: max(len(self) // _PEOPLE_PER_THREAD, 1)]
        for k, share in enumerate(shares):
            share.begin = k * len(self) // len(shares)
            share.end = (k + 1) * len(self) // len(shares)
        if len(shares) == 1:
            work(number, shares[0])
        else:
            with ThreadPoolExecutor(len(shares)) as pool:
                list(pool.map(work, repeat(number), shares))
