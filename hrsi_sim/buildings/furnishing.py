"""Puts furniture into one room or corridor, and keeps the way through it open."""

import numpy as np
from scipy import ndimage

from hrsi_sim.buildings.boxes import RESOLUTION, Box, cells
from hrsi_sim.buildings.doors import Space
from hrsi_sim.buildings.layout import HALF_WALL
from hrsi_sim.buildings.levels import Level
from hrsi_sim.buildings.pieces import FURNITURE, Design

TRIES = 8  # to find a spot for one piece
MOST_PIECES = 14  # in a room
TURNING_SQUARE = cells(1.25)  # stays free in each space, for the robot to turn in
FREE_STANDING = cells(0.6)  # from walls and other furniture
PILLAR, PILLAR_PITCH = cells(0.4), cells(4.0)


class Interior:
    """The floor of one space, indexed [row, column] from its own corner."""

    def __init__(self, space: Space, level: Level, random: np.random.Generator) -> None:
        self.space = space
        inside = space.inside
        self.free = np.ones((inside.size(1), inside.size(0)), bool)
        self.furniture = np.zeros_like(self.free)
        self._level = level
        self._random = random
        self._gap = min(cells(level.gap), *self.free.shape)
        self._doorways = [
            self._mask(opening.widened(HALF_WALL + self._gap)) for opening in space.openings
        ]
        self._kept_clear = np.logical_or.reduce([self.furniture, *self._doorways])

    def furnish(self, kind: str) -> None:
        random, level, designs = self._random, self._level, FURNITURE[kind]
        if self.space.is_corridor:
            length = max(self.free.shape) * RESOLUTION
            for _ in range(random.poisson(level.fire_doors * length)):
                self._add_fire_door()
            for _ in range(random.poisson(level.obstacles * length)):
                self._add(designs[random.integers(len(designs))])
            return
        if kind == "hall":
            self._add_pillars()
        wanted = level.clutter * random.uniform(0.7, 1.3)
        for count in range(MOST_PIECES):
            self._add(designs[random.integers(len(designs)) if count else 0])
            if self.furniture.mean() >= wanted:
                break

    def turning_spots(self) -> np.ndarray:
        """The world points, (n, 2), that can be reached from the doors and have room to turn."""
        rows, columns = np.nonzero(self._turning_room(self.free))
        corner = self.space.inside.x[0], self.space.inside.y[0]
        return (np.column_stack([columns, rows]) + corner + 0.5) * RESOLUTION

    def _turning_room(self, free: np.ndarray) -> np.ndarray:
        """Empty unless a square as wide as the gap can slide from each doorway to every other."""
        pieces, _ = ndimage.label(ndimage.minimum_filter(free, self._gap, mode="constant"))
        touched = [set(np.unique(pieces[doorway])) - {0} for doorway in self._doorways]
        if not all(len(each) == 1 and each == touched[0] for each in touched):
            return np.zeros_like(free)
        roomy = ndimage.minimum_filter(free, TURNING_SQUARE, mode="constant")
        return roomy & (pieces == touched[0].pop())

    def _try(self, covered: np.ndarray) -> bool:
        """Block these cells, unless they are taken or in the way."""
        if (covered & (self._kept_clear | ~self.free)).any():
            return False
        if not self._turning_room(self.free & ~covered).any():
            return False
        self.free &= ~covered
        return True

    def _add(self, design: Design) -> None:
        random, piece = self._random, design.draw(self._random)
        margin = 0 if design.against_wall else FREE_STANDING
        for _ in range(TRIES):
            turns = int(random.integers(4))
            if self.space.is_corridor:  # along one of its sides
                turns = turns // 2 * 2 + self.space.box.long_axis
            covered = np.zeros_like(self.free)
            view = np.rot90(covered, turns)
            spare = np.subtract(view.shape, piece.shape) - 2 * margin
            if spare.min() < 0:
                continue
            if design.against_wall:  # and often in a corner
                row, column = 0, round(spare[1] * np.clip(random.uniform(-0.3, 1.3), 0, 1))
            else:
                row, column = margin + np.rint(spare * random.beta(2, 2, 2)).astype(int)
            bottom, right = row + piece.shape[0], column + piece.shape[1]
            around = np.s_[row - margin : bottom + margin, column - margin : right + margin]
            view[row:bottom, column:right] = piece
            if np.rot90(self.free, turns)[around].all() and self._try(covered):
                self.furniture |= covered
                return

    def _add_fire_door(self) -> None:
        inside, axis = self.space.inside, self.space.box.long_axis
        low, high = inside[1 - axis]
        frame = (high - low - max(cells(self._level.door + 0.1), self._gap)) // 2
        for _ in range(TRIES):
            at = int(self._random.integers(*inside[axis]))
            wall = inside.part(axis, (at, at + 2 * HALF_WALL))
            door = wall.part(1 - axis, (low + frame, high - frame))
            near = self._mask(wall.grown(cells(1.0)))
            clear_of_ends = near.sum() == (high - low) * (2 * cells(1.0) + 2 * HALF_WALL)
            posts = self._mask(wall) & ~self._mask(door)
            if clear_of_ends and self.free[near].all() and self._try(posts):
                return

    def _add_pillars(self) -> None:
        rows, columns = (
            np.linspace(0, size, round(size / PILLAR_PITCH) + 1)[1:-1].astype(int) - PILLAR // 2
            for size in self.free.shape
        )
        for row in rows:
            for column in columns:
                covered = np.zeros_like(self.free)
                covered[row : row + PILLAR, column : column + PILLAR] = True
                self._try(covered)

    def _mask(self, box: Box) -> np.ndarray:
        """The cells of this floor that lie in a box of the map."""
        in_x, in_y = (
            (np.arange(*own) >= low) & (np.arange(*own) < high)
            for own, (low, high) in zip(self.space.inside, box, strict=True)
        )
        return in_y[:, None] & in_x
