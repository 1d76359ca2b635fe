"""What makes a building hard, measured on the finished map."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from crowd import GridMap
from hrsi_sim.bodies.robot import RobotModel
from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, SPACING, Route
from hrsi_sim.buildings.doors import Space
from hrsi_sim.robots.patrol import planning_field

NARROW = 1.6  # m; in less, a person cannot pass a robot that keeps to the middle
STRAIGHT_WITHIN = 0.25  # m; smaller wiggles of a path are not turns


@dataclass(frozen=True, slots=True)
class Measures:
    area: float  # m² of free floor
    patrol_length: float  # m, once round
    narrow_share: float  # of the patrol
    turns: float  # in one round, counted in right angles, without those at the waypoints
    dead_ends: int  # rooms with one door, and blind ends of corridors
    clutter: float  # share of the floor under furniture


def measure(grid: GridMap, waypoints: np.ndarray, dead_ends: int, covered: float) -> Measures:
    """`covered` is the area under furniture. The patrol is planned for the default robot."""
    legs = [
        shapely.LineString(planning_field(grid, RobotModel(), end).path(start))
        for start, end in zip(np.roll(waypoints, 1, axis=0), waypoints, strict=True)
    ]
    widths = np.concatenate([_widths(leg, grid) for leg in legs])
    area = float(grid.free.sum()) * grid.resolution**2
    return Measures(
        area=area,
        patrol_length=sum(leg.length for leg in legs),
        narrow_share=float(np.mean(widths < NARROW)),
        turns=sum(_turning(leg) for leg in legs) / (math.pi / 2),
        dead_ends=dead_ends,
        clutter=covered / (area + covered),
    )


def dead_ends(spaces: list[Space]) -> int:
    corridors = [space for space in spaces if space.is_corridor]
    rooms = sum(len(space.openings) == 1 for space in spaces if not space.is_corridor)
    return rooms + sum(_blind_ends(corridor, corridors) for corridor in corridors)


def _blind_ends(corridor: Space, corridors: list[Space]) -> int:
    """An end is blind unless another corridor leads on from it, ahead or to a side."""
    axis = corridor.box.long_axis
    borders = filter(None, (corridor.box.border(other.box) for other in corridors))
    junctions = {edge for border in borders for edge in border.widened(0)[axis]}
    return len(set(corridor.box[axis]) - junctions)


def _widths(path: shapely.LineString, grid: GridMap) -> list[float]:
    """The free width across a path, at even steps along it."""
    route = Route(shapely.get_coordinates(path), grid)
    return [
        route.room(LEFT, along, along) + route.room(RIGHT, along, along) + 2 * SHOULDER
        for along in np.arange(0, route.length, SPACING).tolist()
    ]


def _turning(path: shapely.LineString) -> float:
    dx, dy = np.diff(shapely.get_coordinates(path.simplify(STRAIGHT_WITHIN)), axis=0).T
    return float(np.abs(np.diff(np.unwrap(np.arctan2(dy, dx)))).sum())
