"""Joins the corridors and rooms of a layout into one building."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from hrsi_sim.buildings.boxes import Border, Box, cells
from hrsi_sim.buildings.layout import HALF_WALL, HALL_AREAS, Floorplan
from hrsi_sim.buildings.levels import Level

JAMB = cells(0.3)  # from a door to the middle of the next wall
WIDEST_ARCH = cells(3.5)  # between a hall and a corridor


@dataclass(slots=True, eq=False)
class Space:
    """A room or a straight piece of corridor."""

    box: Box
    is_corridor: bool
    openings: list[Border] = field(default_factory=list)

    @property
    def inside(self) -> Box:
        return self.box.grown(-HALF_WALL)

    @property
    def is_hall(self) -> bool:
        return not self.is_corridor and self.box.area > HALL_AREAS[0]


Wall = tuple[Space, Space, Border]


def connect(layout: Floorplan, level: Level, random: np.random.Generator) -> list[Space]:
    """The spaces that can be reached from the entrance, with their openings."""
    spaces = [Space(box, True) for box in layout.corridors]
    spaces += [Space(box, False) for box in layout.rooms]
    walls = [
        (one, other, border)
        for one, other in itertools.combinations(spaces, 2)
        if (border := one.box.border(other.box)) and border.length >= cells(level.door) + 2 * JAMB
    ]
    # Rooms open onto a corridor where they can, and onto each other where they must.
    walls = [walls[index] for index in random.permutation(len(walls))]
    walls.sort(key=lambda wall: -(wall[0].is_corridor + wall[1].is_corridor))
    reached = [spaces[0]]
    while wall := next((w for w in walls if (w[0] in reached) != (w[1] in reached)), None):
        reached.append(wall[1] if wall[0] in reached else wall[0])
        walls.remove(wall)
        _open(wall, level, random)
    looping = [space for space in reached if space.is_hall or random.random() < level.loop_chance]
    for wall in walls:
        one, other, _ = wall
        wanted = any(space in looping and len(space.openings) == 1 for space in (one, other))
        if one in reached and (wanted or (one.is_corridor and other.is_corridor)):
            _open(wall, level, random)
    return [space for space in spaces if space in reached]


def _open(wall: Wall, level: Level, random: np.random.Generator) -> None:
    one, other, border = wall
    start, end = border.span
    if one.is_corridor and other.is_corridor:
        span = start + HALF_WALL, end - HALF_WALL
    else:
        width = cells(level.door * random.uniform(1.0, 1.15))
        if one.is_corridor and other.is_hall:
            width = int(random.integers(width, WIDEST_ARCH))
        spare = max(border.length - 2 * JAMB - width, 0)
        at = start + JAMB + round(spare * random.beta(0.5, 0.5))  # most doors are near a corner
        span = at, min(at + width, end - JAMB)
    for space in one, other:
        space.openings.append(border._replace(span=span))
