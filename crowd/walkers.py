"""What a layer is given: the people, and the velocity that the layers before it have summed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from crowd.maps import GridMap
from crowd.neighbours import Neighbourhood
from crowd.state import pair

_PEOPLE_PER_THREAD = 1000  # fewer do not repay waking a thread


class Walkers:
    """Live views of the people who are deciding where to walk. Change only `wanted`."""

    def __init__(
        self,
        records: np.ndarray,
        grid: GridMap,
        neighbourhood: Neighbourhood,
        behaviour: np.ndarray,
        threads: int = 1,
    ) -> None:
        self.time = 0.0
        self.grid = grid
        self._records = records
        self._neighbourhood = neighbourhood
        self._behaviour = behaviour
        self._threads = threads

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

    def _among_bodies(self, kernel: Callable[..., None], number: float) -> None:
        """Run a kernel that reads everyone's bodies and the walls, and writes each own record."""
        near, grid, records = self._neighbourhood, self.grid, self._records
        world = near.bodies, near.starts, near.cells, near.robots, grid._wall_distance, grid._frame
        if self._threads == 1 or len(records) < 2 * _PEOPLE_PER_THREAD:
            kernel(records, *world, self._behaviour, number)
            return
        shares = np.array_split(records, min(self._threads, len(records) // _PEOPLE_PER_THREAD))
        with ThreadPoolExecutor(len(shares)) as pool:
            list(pool.map(lambda share: kernel(share, *world, self._behaviour, number), shares))
