"""Navigation fields: the way to one goal from everywhere on a map."""

import math
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike

from crowd import following, marching
from crowd.compiling import Direct, kernel
from crowd.field_tables import GrowingTable, Tables, march_whole
from crowd.maps import GridMap, as_area
from crowd.points import as_finite_points, as_points, describe

BODY_RADIUS = 0.2  # m
_EXACT_NODES = 12  # marching bends headings near a point, so this many nodes out are set exactly
_SMOOTHING_PASSES = 4

Goal: TypeAlias = tuple[float, float] | shapely.Geometry


def as_goal(goal: Any) -> Goal:
    """Give a goal in one hashable form: a pair of floats, or a (multi)polygon."""
    if isinstance(goal, shapely.Point):
        goal = shapely.get_coordinates(goal)
    if isinstance(goal, shapely.Geometry):
        return as_area(goal, "goal")
    points = as_finite_points(goal, "goal")
    if len(points) != 1:
        raise ValueError(f"goal holds {len(points)} points. Give an (x, y) or a shapely polygon.")
    return float(points[0, 0]), float(points[0, 1])


class NavigationField:
    """Distances and directions to a goal, for a round body that must fit between the walls.

    Queries take one point or (n, 2) points, in m. A free point too near a wall for the body is
    served by the nearest place where it fits. On a large map the field is computed only as far
    from the goal as the queries reach, which changes no answer.

    Args:
        grid: the map.
        goal: an (x, y), a shapely polygon, or a multipolygon of which the nearest part counts.
        radius: of the body, in m.
    """

    def __init__(self, grid: GridMap, goal: Any, radius: float = BODY_RADIUS) -> None:
        if not 0 <= radius < np.inf:
            raise ValueError(f"radius is {radius}. Give the body's radius in metres.")
        self.grid = grid
        self.goal = as_goal(goal)
        self.radius = float(radius)
        self._lattice = grid._lattice(self.radius)
        self._is_area = isinstance(self.goal, shapely.Geometry)
        if isinstance(self.goal, tuple):
            self._target = self._step_off_walls(np.array([self.goal]))[0]
            self._seeds = self._seed_point()
        else:
            self._target = shapely.get_coordinates(shapely.point_on_surface(self.goal))[0]
            self._seeds = self._seed_area(self.goal)

    def distance(self, xy: ArrayLike, *, within: float = math.inf) -> Any:
        """Metres of the shortest walk to the goal; infinite where there is none.

        A walk longer than `within` metres counts as none, which saves time on a large map.
        """
        if not within >= 0:
            raise ValueError(f"within is {within}. Give the longest walk that matters, in metres.")
        points, single = as_points(xy)
        metres = self._walks(points) if within == math.inf else self._short_walks(points, within)
        return float(metres[0]) if single else metres

    def direction(self, xy: ArrayLike) -> np.ndarray:
        """The unit vector to walk along, which keeps clear of walls; zero where there is none."""
        points, single = as_points(xy)
        directions = self._routes.sample(self._step_off_walls(points))[:, 1:]
        return directions[0] if single else directions

    def path(self, start: ArrayLike) -> np.ndarray:
        """A smooth (n, 2) polyline from `start` to the goal."""
        first = as_finite_points(start, "start")
        if len(first) != 1:
            raise ValueError(f"start holds {len(first)} points. Give one (x, y).")
        lattice, fitting = self._lattice, self._step_off_walls(first)
        cost = self._routes.sample(fitting)[0, marching.COST]
        if cost == np.inf:
            raise self._no_way(first[0])
        path = np.empty((int(4 * max(cost, 0) / lattice.spacing) + 18, 2))
        path[0], path[1], path[-1] = first[0], fitting[0], self._target
        until = 0.0 if self._is_area else 2 * lattice.spacing
        place = lattice.index, lattice.frame, until, path[1:-1]
        while not (count := following.trace(self._routes.tables, *place)):
            self._routes.grow(fitting)
        return path[: _finish_path.call(path, count, not self._is_area)]

    def _short_walks(self, points: np.ndarray, within: float) -> np.ndarray:
        corners = np.reshape(
            self.goal if isinstance(self.goal, tuple) else self.goal.bounds, (-1, 2)
        )
        (left, bottom), (right, top) = corners[0] - within, corners[-1] + within
        x, y = points.T
        near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
        walks = self._walks(points[near], within + self.radius + 3 * self._lattice.spacing)
        metres = np.full(len(points), np.inf)
        metres[near] = np.where(walks <= within, walks, np.inf)
        return metres

    def _walks(self, points: np.ndarray, within: float = math.inf) -> np.ndarray:
        fitting = self._step_off_walls(points)
        metres = self._distances.sample(fitting, within=within)[:, marching.COST].clip(0)
        reachable = np.isfinite(metres)
        if self._is_area:
            straight = np.zeros(len(points))
            stepped = reachable & (fitting != points).any(axis=1)
            straight[stepped] = shapely.distance(self.goal, shapely.points(points[stepped]))
            metres[stepped & (straight == 0)] = 0
            metres = np.maximum(metres, straight)
        else:
            straight = np.hypot(*(points - self.goal).T)
            near = metres < 3 * self._lattice.spacing
            metres[reachable] = np.where(near, straight, np.maximum(metres, straight))[reachable]
        return metres

    @cached_property
    def _routes(self) -> GrowingTable:
        return GrowingTable(self._lattice, self._lattice.slowness, *self._seed_costs())

    @cached_property
    def _distances(self) -> GrowingTable:
        return GrowingTable(self._lattice, marching.EVEN, *self._seed_costs())

    def _march(self, slowness: np.ndarray) -> Tables:
        """A whole table, for this cost of a metre at each node."""
        return march_whole(self._lattice, slowness, *self._seed_costs())

    def _seed_costs(self) -> tuple[np.ndarray, np.ndarray]:
        nodes, metres, lines = self._seeds
        return nodes, metres * self._lattice.slowness[lines].mean(axis=1)

    def _seed_point(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Nodes in sight of the goal, their distances, and the nodes along each line of sight."""
        lattice, target = self._lattice, self._target
        if np.isnan(target[0]):
            raise self._no_room(describe(np.array(self.goal)))
        reach = _EXACT_NODES * lattice.spacing
        nodes, xy = lattice.within(np.tile(target, 2), reach)
        metres = np.hypot(*(xy - target).T)
        near = metres <= reach
        shares = np.linspace(0.01, 1, 2 * _EXACT_NODES)[:, None]
        along = target + (xy[near] - target)[:, None] * shares
        lines = lattice.nearest(along.reshape(-1, 2)).reshape(len(along), -1)
        seen = (lines < lattice.size).all(axis=1)
        if self.radius < lattice.spacing:  # a line could slip between diagonal wall cells
            seen &= metres[near] < max(self.grid.clearance_at(target), 0.75 * lattice.spacing)
        return nodes[near][seen], metres[near][seen], lines[seen]

    def _seed_area(self, area: shapely.Geometry) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Nodes in and beside the area, with signed distances that are zero on its outline."""
        lattice = self._lattice
        found = []
        for part in shapely.get_parts(area):
            nodes, xy = lattice.within(np.array(part.bounds), lattice.spacing)
            inside = shapely.contains_xy(part, xy)
            if inside.any():
                metres = np.full(len(nodes), -2 * lattice.spacing)
                rim = shapely.contains_xy(part.boundary.buffer(2 * lattice.spacing), xy)
                metres[rim] = shapely.distance(part.boundary, shapely.points(xy[rim]))
                metres[rim & inside] *= -1
                near = inside | (rim & (metres <= lattice.spacing))
                found.append((nodes[near], metres[near]))
            else:  # a strip too thin or too near a wall to stand in: touching it will do
                outline = shapely.get_coordinates(part.segmentize(lattice.spacing / 2))
                inward = shapely.get_coordinates(part.point_on_surface()) - outline
                fitting = self._step_off_walls(outline + 1e-3 * inward)
                nodes = lattice.nearest(fitting[~np.isnan(fitting[:, 0])])
                nodes = nodes[nodes < lattice.size]
                found.append((nodes, np.full(len(nodes), -0.5 * lattice.spacing)))
        nodes, metres = (np.concatenate(column) for column in zip(*found, strict=True))
        if not len(nodes):
            raise self._no_room(f"around {describe(self._target)}")
        order = np.argsort(metres)
        nodes, first = np.unique(nodes[order], return_index=True)
        return nodes, metres[order][first], nodes[:, None]

    def _step_off_walls(self, points: np.ndarray) -> np.ndarray:
        fitting = points.copy()
        _climb_clear(self.grid._wall_distance, self.grid._frame, self.radius, fitting)
        return fitting

    def _no_room(self, place: str) -> ValueError:
        return ValueError(
            f"The goal {place} is in a wall, off the map, or in a gap too narrow for a body of "
            f"radius {self.radius:g} m. Move it into open space."
        )

    def _no_way(self, start: np.ndarray) -> ValueError:
        return ValueError(
            f"The goal {describe(self._target)} cannot be reached from {describe(start)} by a "
            f"body of radius {self.radius:g} m. Choose both within GridMap.largest_region()."
        )


@Direct
def _finish_path(path: np.ndarray, count: int, to_last: bool) -> int:
    """Smooth the `count` points after the first, add the last row, drop repeats, and count."""
    for axis in range(2):
        for _ in range(_SMOOTHING_PASSES):
            before = path[1, axis]
            for row in range(2, count):
                here = path[row, axis]
                path[row, axis], before = 0.5 * here + 0.25 * (before + path[row + 1, axis]), here
        path[count + 1, axis] = path[-1, axis]
    kept = 1
    for row in range(1, count + 1 + to_last):
        if path[row, 0] != path[kept - 1, 0] or path[row, 1] != path[kept - 1, 1]:
            path[kept, 0], path[kept, 1] = path[row, 0], path[row, 1]
            kept += 1
    return kept


@kernel
def _climb_clear(
    wall_distance: np.ndarray, frame: np.ndarray, radius: float, points: np.ndarray
) -> None:
    """Move each point uphill in clearance until a body fits; NaN if it is in or between walls."""
    rows, columns = wall_distance.shape
    for i in range(len(points)):
        x, y = (points[i, 0] - frame[0]) / frame[4], (points[i, 1] - frame[1]) / frame[4]
        u, v = frame[2] * x + frame[3] * y + 1, frame[2] * y - frame[3] * x + 1
        if not (1 <= u < columns - 1 and 1 <= v < rows - 1 and wall_distance[int(v), int(u)] > 0):
            points[i, 0] = points[i, 1] = math.nan
            continue
        column, row = int(u), int(v)
        while wall_distance[row, column] < radius:
            best_row, best_column, steepest = row, column, 0.0
            for r in range(row - 1, row + 2):
                for c in range(column - 1, column + 2):
                    rise = wall_distance[r, c] - wall_distance[row, column]
                    rise *= 0.7 if r != row and c != column else 1.0
                    if rise > steepest and max(wall_distance[r, column], wall_distance[row, c]) > 0:
                        best_row, best_column, steepest = r, c, rise
            if steepest == 0:
                points[i, 0] = points[i, 1] = math.nan
                break
            row, column = best_row, best_column
            x, y = (column - 0.5) * frame[4], (row - 0.5) * frame[4]
            points[i, 0] = frame[0] + frame[2] * x - frame[3] * y
            points[i, 1] = frame[1] + frame[3] * x + frame[2] * y
