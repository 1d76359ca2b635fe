"""A floor plan written out in a scenario."""

from typing import Annotated

import shapely
from pydantic import AfterValidator, BeforeValidator, Field

from crowd import GridMap
from hrsi_sim.settings import Settings

Point = tuple[float, float]


def _box_to_corners(shape: object) -> object:
    if isinstance(shape, list | tuple) and shape and not isinstance(shape[0], list | tuple):
        if len(shape) != 4:
            raise ValueError("give a box as [x0, y0, x1, y1], or a polygon as a list of [x, y]")
        x0, y0, x1, y1 = shape
        return (x0, y0), (x1, y0), (x1, y1), (x0, y1)
    return shape


def _check_outline(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    if len(corners) < 3 or not shapely.Polygon(corners).is_valid:
        raise ValueError("an outline must enclose some area, and must not cross itself")
    return corners


Shape = Annotated[
    tuple[Point, ...], BeforeValidator(_box_to_corners), AfterValidator(_check_outline)
]


class Floor(Settings):
    """People can walk wherever there is a room and no obstacle. A door is a small room."""

    rooms: Annotated[tuple[Shape, ...], Field(min_length=1)]
    obstacles: tuple[Shape, ...] = ()
    resolution: Annotated[float, Field(ge=0.005, le=0.25)] = 0.05  # m

    def to_grid(self) -> GridMap:
        rooms, obstacles = (
            shapely.union_all([shapely.Polygon(shape) for shape in shapes])
            for shapes in (self.rooms, self.obstacles)
        )
        return GridMap.from_polygon(rooms.difference(obstacles), resolution=self.resolution)
