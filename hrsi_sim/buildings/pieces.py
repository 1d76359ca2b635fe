"""Furniture as seen from above: small arrays of cells, with row 0 at the back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hrsi_sim.buildings.boxes import cells

CHAIR = 0.45  # m across

Random = np.random.Generator


class Design(NamedTuple):
    draw: Callable[[Random], np.ndarray]
    against_wall: bool


def _block(width: float, depth: float) -> np.ndarray:
    return np.ones((cells(depth), cells(width)), bool)


def _disc(diameter: float) -> np.ndarray:
    offsets = np.arange(cells(diameter)) - (cells(diameter) - 1) / 2
    return np.hypot(offsets, offsets[:, None]) <= cells(diameter) / 2


def _chairs(table: np.ndarray, count: int) -> np.ndarray:
    """A row of chairs for one side of a table, pushed half under it."""
    chair = _disc(CHAIR)[cells(CHAIR) // 3 :]
    row = np.zeros((len(chair), table.shape[1]), bool)
    for seat in range(count):
        left = round((seat + 0.5) * table.shape[1] / count - chair.shape[1] / 2)
        row[:, left : left + chair.shape[1]] = chair
    return row


def _desk(random: Random) -> np.ndarray:
    top = _block(random.uniform(1.2, 1.8), random.uniform(0.65, 0.8))
    return np.vstack([top, _chairs(top, 1)])


def _table(random: Random) -> np.ndarray:
    seats = int(random.integers(2, 5))
    top = _block(0.7 * seats, random.uniform(0.8, 1.1))
    return np.vstack([_chairs(top, seats)[::-1], top, _chairs(top, seats)])


def _crate(random: Random) -> np.ndarray:
    box = _block(*random.uniform(0.4, 0.9, 2))
    return ndimage.rotate(box, random.uniform(0, 90), order=0)


def _fitted(widths: tuple[float, float], depths: tuple[float, float]) -> Design:
    return Design(lambda random: _block(random.uniform(*widths), random.uniform(*depths)), True)


DESK = Design(_desk, True)
SHELF = _fitted((0.8, 2.2), (0.3, 0.45))
CABINET = _fitted((0.5, 1.2), (0.4, 0.6))
COUNTER = _fitted((1.8, 3.2), (0.6, 0.7))
SOFA = _fitted((1.4, 2.2), (0.8, 0.9))
PLANT = Design(lambda random: _disc(random.uniform(0.35, 0.6)), True)
TABLE = Design(_table, False)
ROUND_TABLE = Design(lambda random: _disc(random.uniform(0.8, 1.3)), False)
BENCH = Design(lambda random: _block(random.uniform(1.6, 3.0), 0.8), False)
CRATE = Design(_crate, False)

# The first piece makes the room what it is. The others are drawn at random.
FURNITURE = {
    "office": (DESK, DESK, DESK, SHELF, CABINET, PLANT),
    "store": (SHELF, SHELF, SHELF, CABINET, CRATE),
    "kitchen": (COUNTER, CABINET, ROUND_TABLE, COUNTER),
    "meeting room": (TABLE, SHELF, CABINET, PLANT),
    "lab": (BENCH, COUNTER, DESK, BENCH, CABINET, CRATE),
    "lounge": (SOFA, SOFA, ROUND_TABLE, PLANT, SHELF),
    "canteen": (COUNTER, TABLE, ROUND_TABLE, ROUND_TABLE),
    "hall": (SOFA, SOFA, PLANT, ROUND_TABLE),
    "corridor": (CABINET, SHELF, CABINET, PLANT),
}
