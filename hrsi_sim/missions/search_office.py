"""A random office in which a cup is to be found."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import shapely

from crowd import GridMap
from hrsi_sim.bodies.furniture import Piece, furnished
from hrsi_sim.scenes import ObjectNode, RootNode, Scene, office_desk
from hrsi_sim.sensors import Things

TARGET = "cup"
ROOM = (10.0, 8.0)  # m
RESOLUTION = 0.1  # m
DOOR = (0.7, 4.0, 0.0)  # the robot's pose at the start
# The x, y and yaw at which a table may stand: against three walls, and in the middle.
SLOTS = (
    *((x, 7.4, 0.0) for x in (2.0, 5.0, 8.0)),
    *((x, 0.6, math.pi) for x in (2.0, 5.0, 8.0)),
    (9.4, 4.0, -math.pi / 2),
    (5.0, 4.0, -math.pi / 2),
)
SLIDE = 0.4  # m that a table may be off its slot, along its length
ODDS_AND_ENDS = ("papers", "book", "bottle", "plant", "lamp", "telephone", "notebook")
SCREEN_HEIGHT = 0.2  # m; the camera looks over anything lower


class Worktop(NamedTuple):
    piece: Piece
    scene: Scene


@dataclass(frozen=True, slots=True)
class SearchOffice:
    """Tables, of which some are desks with a computer. There is one cup."""

    room: GridMap  # the walls alone
    floor: GridMap  # with the tables
    tables: list[Worktop]

    @classmethod
    def draw(cls, count: int, desks: int, misplaced: float, random: np.random.Generator) -> Self:
        """With the chance `misplaced` the cup is on a table without a computer."""
        strayed = random.random() < misplaced
        holder = desks if strayed else 0
        tables = []
        for number, slot in enumerate(random.permutation(len(SLOTS))[:count]):
            scene = (_desk if number < desks else _side_table)(number == holder, random)
            x, y, yaw = SLOTS[slot]
            slide = random.uniform(-SLIDE, SLIDE)
            at = x + slide * math.cos(yaw), y + slide * math.sin(yaw)
            tables.append(Worktop(Piece(at=at, size=scene.surface.size[:2], yaw=yaw), scene))
        room = GridMap.from_polygon(shapely.box(0, 0, *ROOM), RESOLUTION)
        return cls(room, furnished(room, [table.piece for table in tables]), tables)


def things_on(tables: list[Worktop]) -> Things:
    placed = [(piece, each) for piece, scene in tables for each in scene.values()]
    return Things.of(
        [piece.place(each.position) for piece, each in placed],
        [each.kind for _, each in placed],
        [sum(each.size[:2]) / 4 * (each.size[2] >= SCREEN_HEIGHT) for _, each in placed],
    )


def _desk(with_target: bool, random: np.random.Generator) -> Scene:
    scene = office_desk(int(random.integers(2**63)), including=TARGET)
    return Scene(each for each in scene.values() if with_target or each.kind != TARGET)


def _side_table(with_target: bool, random: np.random.Generator) -> Scene:
    table = RootNode("table")
    for kind in [*random.choice(ODDS_AND_ENDS, 3, replace=False), *[TARGET] * with_target]:
        table.add(ObjectNode(str(kind)))
    return table.place_objects(int(random.integers(2**63)))
