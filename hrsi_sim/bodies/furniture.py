"""Tables and chairs: people walk round the whole piece, and the laser sees only its legs."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from crowd import GridMap
from crowd.map_files import OCCUPIED
from hrsi_sim.settings import Settings

UNIT_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2

Side = Annotated[float, Field(ge=0.1, le=20)]


class Piece(Settings):
    """A piece of furniture with a leg in each corner. The default is a chair."""

    at: tuple[float, float]  # m, its centre
    size: tuple[Side, Side] = (0.42, 0.42)  # m
    yaw: float = 0.0  # rad
    leg_width: Annotated[float, Field(ge=0.005, le=0.3)] = 0.03  # m

    @property
    def corners(self) -> np.ndarray:
        return self.place(UNIT_SQUARE * self.size)

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points in the piece's own frame, as points in the world."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return points @ np.array([(cos, sin), (-sin, cos)]) + self.at


def furniture_legs(pieces: Sequence[Piece]) -> np.ndarray:
    """A row of x, y and radius for each leg."""
    legs = [
        (x, y, piece.leg_width / 2)
        for piece in pieces
        for x, y in piece.place(UNIT_SQUARE * np.subtract(piece.size, piece.leg_width))
    ]
    return np.array(legs).reshape(-1, 3)


def furnished(building: GridMap, pieces: Sequence[Piece]) -> GridMap:
    """The map with the floor under each piece blocked."""
    if not pieces:
        return building
    occupancy = building.occupancy.copy()
    for number, piece in enumerate(pieces, 1):
        if not building.is_free(np.array([piece.at]))[0]:
            raise ValueError(
                f"Piece {number} of the furniture, at {list(piece.at)}, is in a wall or off the "
                "map. Move it onto open floor."
            )
        along, across = (
            np.linspace(-side / 2, side / 2, math.ceil(2 * side / building.resolution) + 1)
            for side in piece.size
        )
        points = piece.place(np.stack(np.meshgrid(along, across), axis=-1).reshape(-1, 2))
        columns, rows = building.to_cells(points[building.is_free(points)]).astype(int).T
        occupancy[rows, columns] = OCCUPIED
    return GridMap(occupancy, building.resolution, building.origin)
