"""A field's table, marched only as far from its goal as anyone has asked.

Marching further begins again from the goal, in a larger window of the lattice. It repeats the
same steps in the same order, so a row that is known never changes.
"""

import math
from typing import NamedTuple

import numpy as np

from crowd import following, marching
from crowd.following import PAGE
from crowd.lattice import Lattice
from crowd.marching import COST, DIRECTION_X, NO_WAY, UNKNOWN

SMALL_LATTICE = 100_000  # nodes; up to here, one whole march is cheaper than several in part
_AT_ONCE = 100_000  # nodes; the indices of a whole large field would outweigh its rows
_DETOUR = 1.4  # the walk to a point is first taken to be this many times the straight line
_GROWTH = 1.5  # of the window's reach, at the least
_SPARE_NODES = 15  # by which a march goes further than asked
_FRONT_NODES = 8  # behind the front, rows are known and blend as they finally will


class Tables(NamedTuple):
    """The tables of one or more fields, in pages of consecutive nodes.

    All the pages that a march has not touched share one blank page, and so take no memory.
    """

    pages: np.ndarray  # [field, page]: the first of its rows
    rows: np.ndarray  # (n, 3), as marching leaves them

    @classmethod
    def whole(cls, rows: np.ndarray) -> "Tables":
        """Of one field, with a row for every node."""
        return cls(np.arange(0, len(rows), PAGE, dtype=np.int32)[None], rows)

    @classmethod
    def blank(cls, lattice: Lattice, row: tuple[float, ...]) -> "Tables":
        """Of one field, with the same row for every node."""
        pages = np.zeros((1, lattice.size // PAGE + 1), np.int32)
        return cls(pages, np.full((PAGE, 3), row, np.float32))

    @classmethod
    def of_some(
        cls, lattice: Lattice, nodes: np.ndarray, rows: np.ndarray, others: tuple[float, ...]
    ) -> "Tables":
        """Of one field, with rows for some nodes, and the same row for all others."""
        pages, blank = cls.blank(lattice, others)
        parts = [np.s_[first : first + _AT_ONCE] for first in range(0, len(nodes), _AT_ONCE)]
        for part in parts:
            pages[0][nodes[part] // PAGE] = PAGE
        stacked = np.tile(blank, (1 + int(np.count_nonzero(pages)), 1))
        pages *= pages.cumsum(dtype=np.int32) // PAGE
        as_row = np.dtype((np.void, rows[0].nbytes))  # moving whole rows is several times quicker
        for part in parts:
            places = pages[0].take(nodes[part] // PAGE) + (nodes[part] & (PAGE - 1))
            stacked.view(as_row).ravel()[places] = rows[part].view(as_row).ravel()
        return cls(pages, stacked)

    @property
    def nbytes(self) -> int:
        return self.pages.nbytes + self.rows.nbytes

    def sample(self, lattice: Lattice, points: np.ndarray, forgiving: bool = False) -> np.ndarray:
        """The first field's cost and direction at each point."""
        values = np.empty((len(points), 3))
        following.sample(self, lattice.index, lattice.frame, points, forgiving, values)
        return values


class GrowingTable:
    """The costs of reaching some seeds, for a `slowness` at each node."""

    def __init__(
        self, lattice: Lattice, slowness: np.ndarray, seeds: np.ndarray, costs: np.ndarray
    ) -> None:
        self._lattice, self._slowness, self._seeds, self._costs = lattice, slowness, seeds, costs
        if lattice.size <= SMALL_LATTICE:
            self.tables, self._front = march_whole(lattice, slowness, seeds, costs), math.inf
        else:
            self.tables, self._front = Tables.blank(lattice, UNKNOWN), -math.inf
            places = lattice.places_of(seeds)
            self._box, self._reach = (places.min(axis=0), places.max(axis=0)), 0.0  # in nodes

    @property
    def is_complete(self) -> bool:
        return self._front == math.inf

    def sample(
        self, points: np.ndarray, forgiving: bool = False, within: float = math.inf
    ) -> np.ndarray:
        """Cost and direction at each point. A cost over `within` is not sought, and is infinite."""
        lattice = self._lattice
        values = self.tables.sample(lattice, points, forgiving)
        while not self.is_complete:
            open_question = np.isnan(values[:, DIRECTION_X])
            if self._front > within + _FRONT_NODES * lattice.spacing:
                open_question &= values[:, COST] <= within
            if not open_question.any():
                break
            self.grow(points[open_question], within)
            values[open_question] = self.tables.sample(lattice, points[open_question], forgiving)
        if within < math.inf:
            values[values[:, COST] > within] = NO_WAY
        return values

    def grow(self, towards: np.ndarray, within: float = math.inf) -> None:
        """March further, and probably as far as these points or this cost."""
        lattice, (low, high) = self._lattice, self._box
        places = lattice.to_nodes(towards)
        straight = np.hypot(*np.maximum(low - places, places - high).clip(0).T)
        needed = min(_DETOUR * straight.max(), within / lattice.spacing) + _SPARE_NODES
        reach = math.ceil(max(needed, _GROWTH * self._reach))
        until = marching.TO_THE_END
        if len(towards) == 1 and not self._reach:  # many a field is asked for just one way
            until = lattice.nearest(towards)[0], _SPARE_NODES * lattice.spacing
        window = marching.Window(lattice, self._slowness, low - reach, high + reach)
        window.march(self._seeds, self._costs, until)
        front = window.front
        tables = Tables.of_some(lattice, *window.reached(), UNKNOWN if front < math.inf else NO_WAY)
        self.tables, self._front = tables, front
        self._reach = max(min(reach, front / lattice.spacing), 1.0)


def march_whole(
    lattice: Lattice, slowness: np.ndarray, seeds: np.ndarray, costs: np.ndarray
) -> Tables:
    rows = np.empty((lattice.size + 1, 3), np.float32)
    marching.march(lattice, slowness, seeds, costs, rows)
    return Tables.whole(rows)
