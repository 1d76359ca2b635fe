"""What a layer is given: the people, and the velocity that the layers before it have summed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import NamedTuple

import numpy as np

from crowd import avoidance, motion
from crowd.maps import GridMap
from crowd.neighbours import MOST_SEEN, Neighbourhood
from crowd.state import pair

_PEOPLE_PER_THREAD = 1000  # fewer do not repay waking a thread
_MOST_LIMITS = 96  # above the number of bodies that can be packed within a stride


class _Scratch(NamedTuple):
    """Working space for one thread."""

    limits: np.ndarray
    seen: np.ndarray


class Walkers:
    """Live views of the people who are deciding where to walk. Change only `wanted`."""

    time: float  # s
    grid: GridMap
    _records: np.ndarray

    def __init__(self, neighbourhood: Neighbourhood, behaviour: np.ndarray, threads: int) -> None:
        self._neighbourhood = neighbourhood
        self._behaviour = behaviour
        self._scratch = [
            _Scratch(np.empty((_MOST_LIMITS, 3)), np.empty((2, MOST_SEEN), np.uint32))
            for _ in range(threads)
        ]

    def __len__(self) -> int:
        return len(self._records)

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
    def wanted(self) -> np.ndarray:
        """(n, 2), m/s: the sum of the layers so far."""
        return pair(self._records, "wanted_x")

    @wanted.setter
    def wanted(self, velocities: np.ndarray) -> None:
        pair(self._records, "wanted_x")[:] = velocities

    def _avoid(self, weight: float) -> None:
        if len(self._scratch) == 1:
            self._avoid_some(self._records, self._scratch[0], weight)
        else:
            self._in_parallel(self._avoid_some, weight)

    def _move(self, dt: float) -> None:
        if len(self._scratch) == 1:
            self._move_some(self._records, self._scratch[0], dt)
        else:
            self._in_parallel(self._move_some, dt)

    def _avoid_some(self, records: np.ndarray, scratch: _Scratch, weight: float) -> None:
        near, grid = self._neighbourhood, self.grid
        avoidance.avoid(
            records, near.bodies, near.starts, near.cells, near.robots,
            grid._wall_distance, grid._frame, self._behaviour, scratch.limits, weight, scratch.seen,
        )  # fmt: skip

    def _move_some(self, records: np.ndarray, scratch: _Scratch, dt: float) -> None:
        near, grid = self._neighbourhood, self.grid
        motion.move(
            records, near.bodies, near.starts, near.cells, near.robots,
            grid._wall_distance, grid._frame, self._behaviour, scratch.limits, dt,
        )  # fmt: skip

    def _in_parallel(
        self, work: Callable[[np.ndarray, _Scratch, float], None], number: float
    ) -> None:
        threads = min(len(self._scratch), len(self) // _PEOPLE_PER_THREAD)
        if threads < 2:
            work(self._records, self._scratch[0], number)
            return
        with ThreadPoolExecutor(threads) as pool:
            list(
                pool.map(
                    work, np.array_split(self._records, threads), self._scratch, repeat(number)
                )
            )
