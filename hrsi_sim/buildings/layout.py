"""Divides a plot into corridors and rooms. Their boxes meet at the middle of the walls."""

import itertools
import math

import numpy as np

from hrsi_sim.buildings.boxes import Border, Box, cells
from hrsi_sim.buildings.levels import Level

HALF_WALL = cells(0.1)
MARGIN = cells(0.5)  # of the map, round the building
SMALLEST_ROOM = cells(3.0)
LONGEST_BLOCK = cells(15.0)  # between two corridors, without a passage from one to the other
HALL_AREAS = (45.0, 130.0)  # m²
ASPECTS = (1.0, 2.8)  # of the plot
DEPTHS = (5.0, 8.0)  # m from a corridor beyond which a building has another corridor
OPEN_GROUND = 0.25  # the most of a plot that is left as a yard


class Floorplan:
    """Corridors branch from a spine until every block is near one. Blocks are cut into rooms."""

    def __init__(self, level: Level, random: np.random.Generator) -> None:
        self.corridors: list[Box] = []  # the first starts at the entrance
        self.rooms: list[Box] = []
        self._level = level
        self._random = random
        self._depth = cells(random.uniform(*DEPTHS))
        open_ground = random.uniform(0, OPEN_GROUND)
        area, aspect = level.area / (1 - open_ground / 3), random.uniform(*ASPECTS)
        length, width = cells(math.sqrt(area * aspect)), cells(math.sqrt(area / aspect))
        self.plot = Box((MARGIN, MARGIN + length), (MARGIN, MARGIN + width))
        blocks = self._serve(self._run_corridor(self.plot, axis=0))
        yards = [block for block in blocks if block.area < open_ground * area]
        yard = yards[random.integers(len(yards))] if yards else None
        for block in blocks:
            if block != yard:
                self._cut_into_rooms(block)

    def _serve(self, blocks: list[Box]) -> list[Box]:
        """Run corridors into the blocks that need one, and give the blocks that remain."""
        served = []
        while blocks:
            block = blocks.pop(0)
            axis = self._axis_of_branch(block)
            if axis is None:
                served.append(block)
            else:
                blocks += self._run_corridor(block, axis)
        return served

    def _fronts(self, block: Box) -> list[Border]:
        """The sides of a block that a corridor runs along."""
        borders = (block.border(corridor) for corridor in self.corridors)
        return [each for each in borders if each and each.length > 0.7 * block.size(each.axis)]

    def _axis_of_branch(self, block: Box) -> int | None:
        fronts = self._fronts(block)
        sides = [len({front.at for front in fronts if front.axis == axis}) for axis in (0, 1)]
        near = any(block.size(1 - axis) <= sides[axis] * self._depth for axis in (0, 1))
        for axis in block.long_axis, 1 - block.long_axis:
            fits = block.size(axis) >= 2 * SMALLEST_ROOM + cells(self._level.corridor + 0.6)
            shortcut = sides[axis] == 2 and block.size(axis) > LONGEST_BLOCK
            if sides[axis] and fits and (shortcut or not near):
                return 1 - axis
        return None

    def _run_corridor(self, block: Box, axis: int) -> list[Box]:
        """Lay a corridor from end to end of a block, and give the blocks beside it."""
        random = self._random
        width = cells(self._level.corridor * random.uniform(0.9, 1.12)) + 2 * HALF_WALL
        (start, end), (low, high) = block[axis], block[1 - axis]
        least, most = low + SMALLEST_ROOM, high - SMALLEST_ROOM - width
        can_bend = most - least > width + cells(0.5) and end - start > 4 * SMALLEST_ROOM
        if not (can_bend and random.random() < self._level.bend_chance):
            at = round(least + random.beta(1.5, 1.5) * (most - least))
            self.corridors.append(block.part(1 - axis, (at, at + width)))
            return [block.part(1 - axis, span) for span in ((low, at), (at + width, high))]
        shift = int(random.integers(width, min(most - least, width + cells(5.0))))
        first = round(least + random.beta(2.5, 2.5) * (most - least - shift))
        second = first + shift
        bend = round(start + random.uniform(0.35, 0.65) * (end - start - width))
        parts = [
            ((start, bend), (first, first + width)),
            ((bend, bend + width), (first, second + width)),
            ((bend + width, end), (second, second + width)),
            ((start, bend + width), (low, first)),
            ((start, bend), (first + width, high)),
            ((bend + width, end), (low, second)),
            ((bend, end), (second + width, high)),
        ]
        if random.random() < 0.5:
            parts = [(length, (low + high - b, low + high - a)) for length, (a, b) in parts]
        boxes = [Box.along(axis, *spans) for spans in parts]
        self.corridors += boxes[:3]
        return boxes[3:]

    def _cut_into_rooms(self, block: Box) -> None:
        random, level = self._random, self._level
        squat = block.size(block.long_axis) < 2.5 * block.size(1 - block.long_axis)
        large = HALL_AREAS[0] < block.area < HALL_AREAS[1]
        if squat and large and random.random() < level.hall_chance:
            self.rooms.append(block)
            return
        front = max(self._fronts(block), key=lambda border: border.length, default=None)
        axis = front.axis if front else block.long_axis
        rows = self._slices(block, 1 - axis, cells(1.35 * level.room))
        for row in rows:
            self.rooms += self._slices(row, axis, cells(level.room))

    def _slices(self, block: Box, axis: int, usual: int) -> list[Box]:
        size = block.size(axis)
        count = max(min(round(size / usual), size // SMALLEST_ROOM), 1)
        shares = np.cumsum(self._random.dirichlet(np.full(count, 1.5)))
        spare = size - count * SMALLEST_ROOM
        ends = [round(SMALLEST_ROOM * n + spare * share) for n, share in enumerate(shares, 1)]
        edges = [block[axis][0] + end for end in (0, *ends)]
        return [block.part(axis, span) for span in itertools.pairwise(edges)]
