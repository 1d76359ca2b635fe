"""A planned path as a frame of reference: how far along it, and how far to its left."""

import math
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crowd import GridMap, maps
from crowd.compiling import Direct, composed, inlined

SPACING = 0.1  # m between stations
WIDEST_ROOM = 3.0  # m; free space further to the side does not matter
BEND_SMOOTHING = 0.5  # m; keeps lanes beside the path from kinking at its bends
ALCOVE = 1.5  # m long, at the most
PROBE = 0.05  # m; the least step of a search for room
LEAP = 1.0  # m
MOST_LEAPS = 14
SHOULDER = 0.25  # m that a body's centre keeps from walls

LEFT, RIGHT = 1, -1

_NO_WALLS = np.zeros((0, 0), np.float32), np.zeros(5)
_REACH = round(4 * BEND_SMOOTHING / SPACING)  # stations to each side that a heading is made of
_GAUSSIAN = np.array(
    [math.exp(-0.5 * (k * SPACING / BEND_SMOOTHING) ** 2) for k in range(-_REACH, _REACH + 1)]
)


class Route:
    """Evenly spaced stations along a path, with the free room on either side of each."""

    def __init__(self, path: np.ndarray, grid: GridMap | None) -> None:
        """Without a map, it is on open ground."""
        self.path = path
        self.ends = [path[0].tolist(), path[-1].tolist()]
        self._table = _stations_along(np.ascontiguousarray(path, dtype=np.float64))
        self._last = len(self._table) - 1
        self.length = self._last * SPACING
        self._grid = grid
        # To the left and to the right. On a map they are negative until they are asked for.
        self._rooms = np.full((len(self._table), 2), math.inf if grid is None else -1.0)
        walls = _NO_WALLS if grid is None else (grid._wall_distance, grid._frame)
        self._arrays = self._table, self._rooms, *walls  # as kernels take a route

    def point(self, along: float, left: float = 0.0) -> tuple[float, float]:
        x, y, cos, sin = _station.call(self._table, along)
        return x - left * sin, y + left * cos

    def at(self, along: float, left: float = 0.0) -> complex:
        """As `point`, but between stations too, and straight on beyond the ends."""
        return point_at.call(self._table, along, left)

    def lane(self, along: np.ndarray, left: np.ndarray | float = 0.0) -> np.ndarray:
        """As `at` for many points, which keep to the room that the walls leave."""
        if self._grid is not None and np.any(left):
            index = (along / SPACING + 0.5).astype(int).clip(0, self._last)
            least, most = (side * np.take(self._steady_room[side], index) for side in (RIGHT, LEFT))
            left = np.clip(left, least, most)
        points = np.asarray(along + 1j * left)
        _lane.call(self._table, points)
        return points

    def stretch(self, start: float, length: float) -> np.ndarray:
        """The (n, 2) stations from `start` on."""
        first, last = _span.call(self._table, start, start + length)
        return self._points[first : last + 1]

    def direction(self, along: float) -> complex:
        _, _, cos, sin = _station.call(self._table, along)
        return complex(cos, sin)

    def heading(self, along: float) -> float:
        _, _, cos, sin = _station.call(self._table, along)
        return math.atan2(sin, cos)

    def room(self, side: int, start: float, end: float) -> float:
        """How far to one side a person can walk, all the way from `start` to `end`."""
        return least_room.call(*self._arrays, side, start, end)

    def fit(self, left: float, start: float, end: float) -> float:
        """The nearest offset to `left` at which a person can walk from `start` to `end`."""
        side = LEFT if left > 0 else RIGHT
        return side * min(abs(left), self.room(side, start, end))

    def locate(self, x: float, y: float, near: float) -> tuple[float, float]:
        """How far along and how far left a point is, searching outwards from `near`."""
        return locate.call(self._table, x, y, near)

    def locate_within(self, x: float, y: float, near: float, last: float) -> tuple[float, float]:
        """As `locate`, but from 0 to `last`, and with the distance to the station there."""
        return _locate_within.call(self._table, x, y, near, last)

    @cached_property
    def _steady_room(self) -> dict[int, np.ndarray]:
        """The room for a lane that does not dart into every alcove."""
        size, steady = round(ALCOVE / SPACING), {}

        def windows(room: np.ndarray) -> np.ndarray:
            padded = np.pad(room, (size // 2, (size - 1) // 2), "symmetric")
            return sliding_window_view(padded, size)

        for side, room in zip((LEFT, RIGHT), self._rooms.T, strict=True):
            self.room(side, 0.0, self.length)
            steady[side] = windows(windows(room).min(1)).mean(1)
        return steady

    @cached_property
    def _points(self) -> np.ndarray:
        """Side by side, so that kernels can take a stretch of them without a copy."""
        return self._table[:, :2].copy()


def _stations_along(path: np.ndarray) -> np.ndarray:
    """The x, y, cosine and sine of each station, with the heading smoothed by a Gaussian."""
    travelled = np.empty(len(path))
    count = max(round(_measure.call(path, travelled) / SPACING), 1) + 1
    table = np.empty((count, 4))
    _survey.call(path, travelled, table, np.zeros((4, count + 2 * _REACH)))
    return table


@Direct
def _measure(path: np.ndarray, travelled: np.ndarray) -> float:
    total = travelled[0] = 0.0
    for row in range(1, len(path)):
        total += math.hypot(path[row, 0] - path[row - 1, 0], path[row, 1] - path[row - 1, 1])
        travelled[row] = total
    return total


@Direct
def _survey(path: np.ndarray, travelled: np.ndarray, table: np.ndarray, work: np.ndarray) -> None:
    count, leg = len(table), 0
    for row in range(count):
        while leg + 1 < len(path) and travelled[leg + 1] <= row * SPACING:
            leg += 1
        for axis in range(2):
            table[row, axis] = path[leg, axis]
            if leg + 1 < len(path):
                per_metre = 1 / (travelled[leg + 1] - travelled[leg])
                slope = (path[leg + 1, axis] - path[leg, axis]) * per_metre
                table[row, axis] += slope * (row * SPACING - travelled[leg])
    for axis in range(2):
        steps, course = work[axis], work[2 + axis]
        for padded in range(len(steps)):
            row = min(max(padded - _REACH, 0), count - 1)
            before, after = max(row - 1, 0), min(row + 1, count - 1)
            steps[padded] = (table[after, axis] - table[before, axis]) / (after - before)
        for shift in range(len(_GAUSSIAN)):
            shifted = steps[shift:]
            for row in range(count):
                course[row] += _GAUSSIAN[shift] * shifted[row]
    for row in range(count):
        x, y = work[2, row], work[3, row]
        size = math.hypot(x, y)
        table[row, 2], table[row, 3] = (x / size, y / size) if size else (1.0, 0.0)


@inlined
def _nearest(table: np.ndarray, along: float) -> int:
    """The row of the nearest station."""
    return int(min(along / SPACING + 0.5, len(table) - 1.0)) if along > 0 else 0


@Direct
def _span(table: np.ndarray, start: float, end: float) -> tuple[int, int]:
    return _nearest(table, start), _nearest(table, end)


@Direct
def _station(table: np.ndarray, along: float) -> tuple[float, float, float, float]:
    row = _nearest(table, along)
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3]


@Direct
def point_at(table: np.ndarray, along: float, left: float) -> complex:
    row = _nearest(table, along)
    offset = complex(along - row * SPACING, left)
    return complex(table[row, 0], table[row, 1]) + complex(table[row, 2], table[row, 3]) * offset


@Direct
def _lane(table: np.ndarray, places: np.ndarray) -> None:
    """Turn complex places, along and to the left, into points."""
    for row in range(len(places)):
        places[row] = point_at(table, places[row].real, places[row].imag)


@Direct
def locate(table: np.ndarray, x: float, y: float, near: float) -> tuple[float, float]:
    row, along, left = _nearest(table, near), 0.0, 0.0
    for _ in range(MOST_LEAPS):
        dx, dy, cos, sin = x - table[row, 0], y - table[row, 1], table[row, 2], table[row, 3]
        ahead, station = dx * cos + dy * sin, row
        along, left = row * SPACING + ahead, dy * cos - dx * sin
        # Leaps are short, so that they follow a bend instead of cutting across it.
        row = min(max(row + round(min(max(ahead, -LEAP), LEAP) / SPACING), 0), len(table) - 1)
        if abs(row - station) <= 1:
            break
    return along, left


@Direct
def _locate_within(
    table: np.ndarray, x: float, y: float, near: float, last: float
) -> tuple[float, float]:
    along = min(max(locate(table, x, y, near)[0], 0.0), last)
    row = _nearest(table, along)
    return along, math.hypot(x - table[row, 0], y - table[row, 1])


@composed(maps)
def least_room(
    table: np.ndarray,
    rooms: np.ndarray,
    wall_distance: np.ndarray,
    frame: np.ndarray,
    side: float,
    start: float,
    end: float,
) -> float:
    """The least that a person can walk straight to this side, from a stretch of stations."""
    least, column = math.inf, 0 if side == LEFT else 1
    for row in range(_nearest(table, min(start, end)), _nearest(table, max(start, end)) + 1):
        if rooms[row, column] < 0:
            x, y, dx, dy = table[row, 0], table[row, 1], -side * table[row, 3], side * table[row, 2]
            run = spare = 0.0
            while spare >= 0 and run < WIDEST_ROOM:
                spare = (
                    maps.clearance_of(wall_distance, frame, x + run * dx, y + run * dy) - SHOULDER
                )
                run += max(spare, PROBE) if spare >= 0 else -PROBE
            rooms[row, column] = min(max(run, 0.0), WIDEST_ROOM)
        least = min(least, rooms[row, column])
    return least
