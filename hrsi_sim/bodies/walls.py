"""Exact ray casting on an occupancy grid, leaping over free rectangles instead of single cells."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from crowd import GridMap
from crowd.compiling import inlined, kernel
from crowd.memory import reserved
from hrsi_sim.bodies.robot import Pose, in_frame

LONGEST_LEAP = 255  # cells; what a byte holds
SMALL_MAP = 2_000_000  # cells; a larger one is prepared a tile at a time, as rays come near
TILE = 256  # cells
MIRRORS = np.s_[:, :], np.s_[:, ::-1], np.s_[::-1, :], np.s_[::-1, ::-1]  # by quadrant
NUDGE = 1e-7  # cells; carries a ray over the edge that it has reached
_SQUARE, _WIDE, _TALL = map(np.uintp, range(3))  # a cell's leaps; unsigned, as that is quicker


class Work(NamedTuple):
    """The room that `cast_rays` works in."""

    rays: np.ndarray  # the sizes of the two parts of each direction, and their inverses
    order: np.ndarray  # the octant of each ray, and the rays that are still going

    @classmethod
    def for_rays(cls, count: int) -> "Work":
        return cls(np.empty((4, count)), np.empty((2, count), np.uint32))


class Walls:
    """Everything on a map that is not free, as a laser sees it."""

    def __init__(self, grid: GridMap) -> None:
        self.grid = grid
        self._resolution = grid.resolution
        self._origin = grid.origin
        self._free = free = np.asarray(grid.free)
        # Each quadrant has its own mirror image of the map, in which its rays run up and right.
        # A tile that is not yet prepared holds zeros, so a ray that strays into one stops.
        self._leaps = reserved((4, *free.shape, 3), np.uint8)
        self._tile = TILE if free.size > SMALL_MAP else max(free.shape)
        self._unprepared = set(itertools.product(*(range(0, n, self._tile) for n in free.shape)))
        self._prepared_for: list[range] = []  # the rows and columns of the tiles last in reach

    def cast(self, pose: Pose, directions: np.ndarray, max_range: float) -> np.ndarray:
        """Distance to the first wall along each unit direction, given in the frame of `pose`.

        It is inf where no wall stands within `max_range`, or the ray leaves the map.
        """
        ranges, work = np.empty(len(directions)), Work.for_rays(len(directions))
        cast_rays(*self.seen_from(pose, max_range), directions, float(max_range), *work, ranges)
        return ranges

    def seen_from(self, pose: Pose, max_range: float) -> tuple[np.ndarray, Pose, float]:
        """The first arguments of `cast_rays`."""
        eye = in_frame(pose, self._origin, self._resolution)
        if self._unprepared:
            self._prepare(eye, max_range)
        return self._leaps, eye, self._resolution

    def cast_on(
        self, pose: Pose, directions: np.ndarray, starts: np.ndarray, max_range: float
    ) -> np.ndarray:
        """As `cast`, but each ray begins some way along. One that begins in a wall reads inf."""
        leaps, (x, y, yaw), resolution = self.seen_from(pose, max_range)
        places = complex(x, y) + starts / resolution * (directions @ (1, 1j)) * np.exp(1j * yaw)
        ranges, work = np.empty(len(starts)), Work.for_rays(1)
        _cast_each(leaps, places, yaw, resolution, directions, float(max_range), *work, ranges)
        return np.where((ranges > 0) & (starts + ranges <= max_range), starts + ranges, np.inf)

    def _prepare(self, eye: Pose, max_range: float) -> None:
        """Measure the tiles in reach. No leap leaves its tile, so their order does not matter."""
        tile, reach = self._tile, max_range / self._resolution + 2
        spans = []
        for at, size in zip((eye[1], eye[0]), self._free.shape, strict=True):
            first, last = (int(min(size, max(0, end))) for end in (at - reach, at + reach))
            spans.append(range(first // tile * tile, last + 1, tile))
        if spans == self._prepared_for:
            return
        for row, column in self._unprepared.intersection(itertools.product(*spans)):
            cells = np.s_[row : row + tile, column : column + tile]
            for leaps, mirror in zip(self._leaps, MIRRORS, strict=True):
                free = self._free[cells][mirror].copy()
                measured = np.zeros((*free.shape, 3), np.uint8)
                _measure_free_rectangles(free, measured)
                leaps[mirror][cells][mirror] = measured
            self._unprepared.discard((row, column))
        self._prepared_for = spans


@kernel
def _measure_free_rectangles(free: np.ndarray, leaps: np.ndarray) -> None:
    """For each cell: the largest free square above and right of it, then how far that square
    can be stretched to the right, and how far upwards."""
    rows, columns = free.shape
    for row in range(rows - 1, -1, -1):
        for column in range(columns - 1, -1, -1):
            if not free[row, column]:
                continue
            side = wide = tall = 1
            if row + 1 < rows and column + 1 < columns:
                right, above = leaps[row, column + 1, 0], leaps[row + 1, column, 0]
                side = min(1 + min(right, above, leaps[row + 1, column + 1, 0]), LONGEST_LEAP)
                wide = leaps[row, column + 1, 1] + 1 if right >= side else side
                tall = leaps[row + 1, column, 2] + 1 if above >= side else side
            leaps[row, column, 0] = side
            leaps[row, column, 1] = min(wide, LONGEST_LEAP)
            leaps[row, column, 2] = min(tall, LONGEST_LEAP)


@kernel
def cast_rays(
    leaps: np.ndarray,
    eye: Pose,
    resolution: float,
    directions: np.ndarray,
    max_range: float,
    rays: np.ndarray,
    order: np.ndarray,
    ranges: np.ndarray,
) -> None:
    """`eye` is in cells."""
    (x, y, yaw), (rows, columns), count = eye, leaps.shape[1:3], len(ranges)
    cos, sin = math.cos(yaw), math.sin(yaw)
    octants, going = order[0], order[1]
    for beam in range(count):
        dx = cos * directions[beam, 0] - sin * directions[beam, 1]
        dy = sin * directions[beam, 0] + cos * directions[beam, 1]
        octants[beam] = (dx < 0) + 2 * (dy < 0) + 4 * (abs(dx) > abs(dy))
        dx, dy = max(abs(dx), 1e-12), max(abs(dy), 1e-12)
        rays[0, beam], rays[1, beam], rays[2, beam], rays[3, beam] = dx, dy, 1.0 / dx, 1.0 / dy
        ranges[beam] = 0.0 if 0.0 <= x < columns and 0.0 <= y < rows else np.inf
    first = 0
    for beam in range(count):
        going[beam], octant = beam, octants[beam]
        if beam + 1 == count or octants[beam + 1] != octant:
            start = (
                (columns - x if octant & 1 else x) + NUDGE,
                (rows - y if octant & 2 else y) + NUDGE,
            )
            view, bundle, reach = leaps[octant & 3], going[first : beam + 1], max_range / resolution
            _leap(view, octant >= 4, start, rays, bundle, reach, ranges)
            first = beam + 1
    for beam in range(count):
        ranges[beam] *= resolution


@inlined
def _leap(
    leaps: np.ndarray,
    is_flat: bool,
    start: tuple[float, float],
    rays: np.ndarray,
    going: np.ndarray,
    reach: float,
    travelled: np.ndarray,
) -> None:
    """Carry the rays of one octant to their walls, in cells.

    They take turns, a leap each, so that one need not wait for the memory that another asked for.
    """
    (x, y), (rows, columns, _), count = start, leaps.shape, len(going)
    width, height = (_WIDE, _SQUARE) if is_flat else (_SQUARE, _TALL)
    while count:
        kept = np.uintp(0)
        for beam in going[:count]:
            so_far = travelled[beam]
            across, up = x + so_far * rays[0, beam], y + so_far * rays[1, beam]
            if not (so_far <= reach and across < columns and up < rows):
                travelled[beam] = np.inf
                continue
            column, row = np.int64(across), np.int64(up)
            cell = leaps[np.uintp(row), np.uintp(column)]
            further = NUDGE + min(
                (column + cell[width] - x) * rays[2, beam], (row + cell[height] - y) * rays[3, beam]
            )
            travelled[beam], going[kept] = further if cell[width] else so_far, beam
            kept += np.uintp(cell[width] > 0)
        count = int(np.intp(kept))


@kernel
def _cast_each(
    leaps: np.ndarray,
    places: np.ndarray,
    yaw: float,
    resolution: float,
    directions: np.ndarray,
    max_range: float,
    rays: np.ndarray,
    order: np.ndarray,
    ranges: np.ndarray,
) -> None:
    for beam, place in enumerate(places):
        ray, reading = directions[beam : beam + 1], ranges[beam : beam + 1]
        eye = place.real, place.imag, yaw
        cast_rays(leaps, eye, resolution, ray, max_range, rays, order, reading)
