"""People for a camera: where each stands, and how far through a stride they are."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hrsi_sim.bodies.gait import USUAL_HEIGHT
from hrsi_sim.mocap import GaitCycle

HEIGHTS = (1.55, 1.89)  # m, between which an id decides where none is given
STANDING = 0.1  # m/s under which someone keeps facing the way they did
_COLUMNS = "ids", "positions", "headings", "speeds", "phases", "heights"


def lots(ids: np.ndarray, count: int) -> np.ndarray:
    """For each id, numbers from 0 to 1 that depend on it alone. The mixing is SplitMix64's."""
    mixed = ids.astype(np.uint64)[:, None] * np.uint64(64) + np.arange(1, count + 1, dtype="u8")
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


@cache
def usual_cycle() -> GaitCycle:
    return GaitCycle.load("cmu")


@dataclass(frozen=True, slots=True, eq=False)
class Figures:
    """A row for each person. Clothes, skin, hair and girth follow from the id."""

    ids: np.ndarray
    positions: np.ndarray  # (n, 2) m
    headings: np.ndarray  # rad
    speeds: np.ndarray  # m/s, which sets how far the limbs swing
    phases: np.ndarray  # strides from the left leg's mid-swing
    heights: np.ndarray  # m
    legs: np.ndarray | None = None  # (n, 2, 3): the discs that a laser sees, left and right
    laser_height: float = 0.3  # m at which the legs pass through those discs
    cycle: GaitCycle | None = None  # the built-in one, if it is left out

    @classmethod
    def of(
        cls,
        ids: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike = (0.0, 0.0),
        *,
        headings: ArrayLike | None = None,
        phases: ArrayLike | None = None,
        heights: ArrayLike | None = None,
    ) -> Self:
        """People at one moment. One value may stand for all, and the id decides what is left out.

        Args:
            ids: (n,) whole numbers, which also decide their clothes.
            positions: (n, 2) m.
            velocities: (n, 2) m/s.
            headings: in rad. By default, those who walk face the way that they go.
            phases: how far each is through a stride, from 0 to 1.
            heights: in m.
        """
        numbers = np.array(ids, np.int64).reshape(-1)
        count, lot = len(numbers), lots(numbers, 3).T
        vx, vy = _column("velocities", velocities, (count, 2)).T
        speeds = np.hypot(vx, vy)
        if headings is None:
            headings = np.where(speeds > STANDING, np.arctan2(vy, vx), math.tau * lot[0])
        tall = np.interp(lot[2], (0, 1), HEIGHTS) if heights is None else heights
        if ((tall := _column("heights", tall, (count,))) <= 0).any():
            raise ValueError(f"heights holds {tall.min()}. Give metres above 0.")
        return cls(
            numbers,
            _column("positions", positions if count else (0, 0), (count, 2)),
            _column("headings", headings, (count,)),
            speeds,
            _column("phases", lot[1] if phases is None else phases, (count,)),
            tall,
        )

    @classmethod
    def along(
        cls,
        times: ArrayLike,
        ids: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        heights: ArrayLike | None = None,
        cycle: GaitCycle | None = None,
    ) -> Self:
        """A figure for each row of some trajectories, such as a run's `truth` table.

        Each person's stride goes on from row to row, and someone who stops keeps their heading.

        Args:
            times: (n,) s.
            ids: (n,) whose row each is.
            positions: (n, 2) m.
            velocities: (n, 2) m/s.
            heights: in m. By default the id decides.
            cycle: a gait, in place of the built-in captured one.

        Returns:
            The figures in the order of the rows. Index them to get the people of one time.
        """
        rows = cls.of(ids, positions, velocities, heights=heights)
        count, gait = len(rows), cycle or usual_cycle()
        seconds = _column("times", times, (count,))
        order = np.lexsort((seconds, rows.ids))
        walk, index = rows[order], np.arange(count)
        first = np.diff(walk.ids, prepend=walk.ids[:1] - 1) != 0
        steps = gait.step_length(walk.speeds, walk.heights / USUAL_HEIGHT * gait.leg_length)
        walked = walk.speeds * np.diff(seconds[order], prepend=0.0) * ~first
        strides = np.cumsum(walked / np.maximum(2 * steps, 1e-9))
        strides -= strides[np.maximum.accumulate(index * first)]
        latest_walking = np.maximum.accumulate(index * (first | (walk.speeds > STANDING)))
        phases, headings = (walk.phases + strides) % 1, walk.headings[latest_walking]
        return replace(walk, phases=phases, headings=headings, cycle=cycle)[np.argsort(order)]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Any) -> Self:
        """Those of a mask, a slice or an array of row numbers."""
        legs = None if self.legs is None else self.legs[rows]
        return replace(self, legs=legs, **{name: getattr(self, name)[rows] for name in _COLUMNS})


def _column(name: str, values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    array = np.asarray(values, np.float64)
    if array.shape not in (shape, shape[1:]) and (array.size or shape[0]):
        raise ValueError(f"{name} has shape {array.shape}, for {shape[0]} ids. Give {shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds {array[~np.isfinite(array)][0]}. Give finite numbers.")
    return np.array(np.broadcast_to(array, shape)) if shape[0] else np.empty(shape)
