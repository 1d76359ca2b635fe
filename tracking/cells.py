"""The kernels of `OwnMap`, on a grid of tiles that wraps round.

`counts` is [slot x, slot y, cell x, cell y, HITS or PASSES]. `tiles` says which tile of the endless
plane each slot holds, and a slot is wiped when another tile needs it.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from tracking.records import HOPELESS
from tracking.scan import Pose

CELL = 0.05  # m
TILE = TILES = 64  # cells along a tile, and tiles along the grid
SIDE = CELL * TILE * TILES  # m
VACANT = np.iinfo(np.int64).min // 2  # a slot that holds no tile
HITS, PASSES = range(2)
MEMORY = 60  # scans counted in a cell, beyond which each new one displaces an old one
REACH = 10.0  # m, to which beams are drawn
SHORT_OF = 0.12  # m before its return, at which a beam stops clearing cells
BODY = 0.5  # m round a walker, within which returns are theirs
OWN_CELLS, NEAR_CELLS, FAR_CELLS = 2, 7, 18  # from a leg: itself, the other leg, and its setting
MOST_OUTLINE = 6000  # points


@njit(cache=True)
def is_fixed(hits: Any, passes: Any) -> Any:
    """Beams that graze a wall pass through its cells, so a third as many hits will do."""
    return (hits > 0) & (3 * hits >= passes)


@njit(cache=True)
def _copy_out(
    counts: np.ndarray, tiles: np.ndarray, left: int, bottom: int, window: np.ndarray
) -> None:
    """Fill a square window [x, y, HITS or PASSES], which is far quicker to read than the tiles."""
    size = len(window)
    flat, source = window.reshape(-1), counts.reshape(-1)
    flat[:] = 0
    for tile_x in range(left // TILE, (left + size - 1) // TILE + 1):
        for tile_y in range(bottom // TILE, (bottom + size - 1) // TILE + 1):
            x, y = tile_x % TILES, tile_y % TILES
            if tiles[x, y, 0] != tile_x or tiles[x, y, 1] != tile_y:
                continue
            low, high = max(tile_y * TILE, bottom), min((tile_y + 1) * TILE, bottom + size)
            for column in range(max(tile_x * TILE, left), min((tile_x + 1) * TILE, left + size)):
                to = np.uint64(2 * ((column - left) * size + low - bottom))
                at = np.uint64(2 * (((x * TILES + y) * TILE + column % TILE) * TILE + low % TILE))
                for step in range(np.uint64(2 * (high - low))):
                    flat[to + step] = source[at + step]


@njit(cache=True)
def _count(
    counts: np.ndarray, tiles: np.ndarray, cells: np.ndarray, left: int, bottom: int, kind: int
) -> None:
    """Add one of this kind to each of the (n, 2) cells, which count from `left` and `bottom`."""
    for index in range(len(cells)):
        column, row = left + cells[index, 0], bottom + cells[index, 1]
        tile_x, tile_y = column // TILE, row // TILE
        x, y = tile_x % TILES, tile_y % TILES
        if tiles[x, y, 0] != tile_x or tiles[x, y, 1] != tile_y:
            tiles[x, y, 0], tiles[x, y, 1] = tile_x, tile_y
            counts[x, y] = 0
        column, row = column % TILE, row % TILE
        same, other = counts[x, y, column, row, kind], counts[x, y, column, row, 1 - kind]
        if same < MEMORY:
            counts[x, y, column, row, kind] = same + 1
            counts[x, y, column, row, 1 - kind] = other - (same + other >= MEMORY)


@njit(cache=True, error_model="numpy")
def draw(
    counts: np.ndarray,
    tiles: np.ndarray,
    directions: np.ndarray,
    ranges: np.ndarray,
    pose: Pose,
    walkers: np.ndarray,
) -> float:
    """Count each cell once for this scan, and give the share of its hits that fell on free floor.

    A beam without a return clears nothing, since it may have met something dark.
    """
    half = int(REACH / CELL) + 2
    done, cells = np.zeros((2 * half) ** 2, np.bool_), np.empty(((2 * half) ** 2, 2), np.int16)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    left, bottom = math.floor(pose[0] / CELL) - half, math.floor(pose[1] / CELL) - half
    x, y = pose[0] / CELL - left, pose[1] / CELL - bottom
    window, conflict = np.empty((2 * OWN_CELLS + 1, 2 * OWN_CELLS + 1, 2), np.uint8), 0.0
    for kind in (HITS, PASSES):
        count = 0
        for beam in range(len(ranges)):
            if not ranges[beam] < (REACH if kind == HITS else np.inf):
                continue
            along_x = cos * directions[1, beam] - sin * directions[2, beam]
            along_y = sin * directions[1, beam] + cos * directions[2, beam]
            # Steps skip the corners of cells, so the range's last digits shift them about.
            start = ranges[beam] * 317 % 1
            steps = int(min(ranges[beam] - SHORT_OF, REACH) / CELL)
            if kind == HITS:
                end = pose[0] + ranges[beam] * along_x, pose[1] + ranges[beam] * along_y
                start, steps = ranges[beam] / CELL, int(not _is_near(walkers, *end))
            for step in range(steps):
                column, row = int(x + (start + step) * along_x), int(y + (start + step) * along_y)
                cell = np.uint64(column * 2 * half + row)
                cells[count, 0], cells[count, 1] = column, row
                count += not done[cell]
                done[cell] = True
        if kind == HITS:
            for hit in range(0, count, 3):
                corner = left + cells[hit, 0] - OWN_CELLS, bottom + cells[hit, 1] - OWN_CELLS
                _copy_out(counts, tiles, corner[0], corner[1], window)
                # A few returns may all be one newcomer's.
                conflict += 3 * (_middle(window)[0] > 0.5) / (count + 30)
        _count(counts, tiles, cells[:count], left, bottom, kind)
    return conflict


@njit(cache=True)
def _is_near(walkers: np.ndarray, x: float, y: float) -> bool:
    near = False
    for row in range(len(walkers)):
        near |= (walkers[row, 0] - x) ** 2 + (walkers[row, 1] - y) ** 2 < BODY**2
    return near


@njit(cache=True, error_model="numpy")
def _middle(window: np.ndarray) -> tuple[float, float]:
    """How surely the middle of a window has been free, and how surely taken, from 0 to 1.

    Something thin slips between beams, so all the cells next to it must have been seen through.
    """
    hits, passes, middle = 0, MEMORY, len(window) // 2
    for x in range(-OWN_CELLS, OWN_CELLS + 1):
        for y in range(-OWN_CELLS, OWN_CELLS + 1):
            hits = max(hits, window[middle + x, middle + y, HITS])
            if abs(x) <= 1 and abs(y) <= 1:
                passes = min(passes, window[middle + x, middle + y, PASSES])
    return passes / (passes + 4 * hits + 1.5), hits / (hits + 0.3 * passes + 3)


@njit(cache=True, error_model="numpy")
def look_up(
    counts: np.ndarray, tiles: np.ndarray, frame: np.ndarray, credit: float, legs: np.ndarray
) -> None:
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    window = np.empty((2 * FAR_CELLS + 1, 2 * FAR_CELLS + 1, 2), np.uint8)
    for leg in legs:
        if leg.score < HOPELESS:
            continue
        column = math.floor((frame[0] + cos * leg.x - sin * leg.y) / CELL)
        row = math.floor((frame[1] + sin * leg.x + cos * leg.y) / CELL)
        _copy_out(counts, tiles, column - FAR_CELLS, row - FAR_CELLS, window)
        vacant, leg.fixed = _middle(window)
        leg.vacant = credit * vacant
        near = far = 0
        for x in range(2 * FAR_CELLS + 1):
            for y in range(2 * FAR_CELLS + 1):
                fixed = is_fixed(window[x, y, HITS], window[x, y, PASSES])
                apart = (x - FAR_CELLS) ** 2 + (y - FAR_CELLS) ** 2
                near += fixed & (apart <= NEAR_CELLS**2)
                far += fixed & (apart <= FAR_CELLS**2)
        leg.bulk, leg.setting = math.sqrt(near), math.sqrt(far - near)


@njit(cache=True, error_model="numpy")
def outline_near(counts: np.ndarray, tiles: np.ndarray, x: float, y: float) -> np.ndarray:
    """The fixed things within reach, as an outline for matching with a point every 0.1 m."""
    points, count, half = np.empty((MOST_OUTLINE, 4)), 0, int(REACH / CELL)
    left, bottom = math.floor(x / CELL) - half, math.floor(y / CELL) - half
    window = np.empty((2 * half, 2 * half, 2), np.uint8)
    _copy_out(counts, tiles, left, bottom, window)
    # Nearly all cells have no hits, and two of them can be passed over as one word.
    pairs = window.reshape(2 * half, -1).view(np.uint32)
    any_hits = np.array([255, 0, 255, 0], np.uint8).view(np.uint32)[0]
    for column in range(4, 2 * half - 4, 2):
        for row in range(4, 2 * half - 4, 2):
            if not (pairs[column, row // 2] | pairs[column + 1, row // 2]) & any_hits:
                continue
            most, best = 1, -1
            for cell in range(4):
                hits = window[column + cell // 2, row + cell % 2, HITS]
                if hits > most and is_fixed(
                    hits, window[column + cell // 2, row + cell % 2, PASSES]
                ):
                    most, best = hits, cell
            if best >= 0 and count < len(points):
                _fit_line(window, column + best // 2, row + best % 2, points[count])
                points[count, 0] += left * CELL
                points[count, 1] += bottom * CELL
                count += 1
    return points[:count]


@njit(cache=True, error_model="numpy")
def _fit_line(window: np.ndarray, column: int, row: int, point: np.ndarray) -> None:
    """The centre of the hits round a cell, and their normal if they lie along a line."""
    total = sum_x = sum_y = xx = xy = yy = 0
    for x in range(-3, 4):
        for y in range(-3, 4):
            hits = np.int64(window[column + x, row + y, HITS])
            hits *= is_fixed(hits, window[column + x, row + y, PASSES])
            total, sum_x, sum_y = total + hits, sum_x + hits * x, sum_y + hits * y
            xx, xy, yy = xx + hits * x * x, xy + hits * x * y, yy + hits * y * y
    mean_x, mean_y = sum_x / total, sum_y / total
    wide, tall = xx / total - mean_x**2, yy / total - mean_y**2
    skew = 2 * (xy / total - mean_x * mean_y)
    is_line = math.hypot(wide - tall, skew) > 0.5 * (wide + tall) + 0.3
    along = 0.5 * math.atan2(skew, wide - tall)
    point[0], point[1] = (column + 0.5 + mean_x) * CELL, (row + 0.5 + mean_y) * CELL
    point[2], point[3] = -math.sin(along) * is_line, math.cos(along) * is_line


@njit(cache=True, error_model="numpy")
def paint(
    counts: np.ndarray,
    tiles: np.ndarray,
    free: np.ndarray,
    occupied: np.ndarray,
    resolution: float,
    to_grid: Pose,
    low: np.ndarray,
    high: np.ndarray,
    weight: int,
) -> None:
    """Copy another grid into the cells from `low` to `high`. A finer one keeps its thin walls."""
    cos, sin = math.cos(to_grid[2]), math.sin(to_grid[2])
    samples = min(math.ceil(CELL / resolution - 1e-6), 5)
    cells, found = np.empty((2, high[1] - low[1], 2), np.int16), np.zeros(2, np.int64)
    for column in range(low[0], high[0]):
        found[:] = 0
        for row in range(low[1], high[1]):
            is_free = is_occupied = False
            for sample in range(samples**2):
                x = (column + (sample % samples + 0.5) / samples) * CELL
                y = (row + (sample // samples + 0.5) / samples) * CELL
                across = math.floor((to_grid[0] + cos * x - sin * y) / resolution)
                up = math.floor((to_grid[1] + sin * x + cos * y) / resolution)
                if 0 <= up < free.shape[0] and 0 <= across < free.shape[1]:
                    is_free |= free[up, across]
                    is_occupied |= occupied[up, across]
            kind = HITS if is_occupied else PASSES
            cells[kind, found[kind], 0], cells[kind, found[kind], 1] = 0, row - low[1]
            found[kind] += is_free or is_occupied
        for kind in (HITS, PASSES):
            for _ in range(weight):
                _count(counts, tiles, cells[kind, : found[kind]], column, low[1], kind)
