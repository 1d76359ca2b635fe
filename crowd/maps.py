"""Occupancy grids: where one can walk, and how far away the nearest wall is."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from crowd import map_files
from crowd.clearance import wall_distances
from crowd.compiling import inlined, kernel
from crowd.lattice import Lattice
from crowd.map_files import FREE, MAX_CELLS, MAX_RESOLUTION, MIN_RESOLUTION, OCCUPIED, UNKNOWN
from crowd.pieces import largest_piece
from crowd.points import as_points

_LATTICES_KEPT = 4


class GridMap:
    """A floor plan of square cells, indexed [row, column] with row 0 at the bottom.

    Only free cells can be walked on: occupied cells, unknown cells and everything outside the
    grid block the way. A map never changes; `with_obstacles` makes a new one.
    """

    def __init__(
        self, occupancy: ArrayLike, resolution: float, origin: Sequence[float] = (0.0, 0.0, 0.0)
    ) -> None:
        """Make a map from an array.

        Args:
            occupancy: for each cell, 0 (free), 100 (occupied) or -1 (unknown).
            resolution: the side of a cell, in m.
            origin: x and y in m and yaw in rad, of the outer corner of cell [0, 0].
        """
        cells = np.asarray(occupancy)
        if cells.ndim != 2 or not 0 < cells.size <= MAX_CELLS:
            raise ValueError(
                f"occupancy has shape {cells.shape}. Give a 2-D array of 1 to {MAX_CELLS:,} cells."
            )
        wrong = (cells != FREE) & (cells != OCCUPIED) & (cells != UNKNOWN)
        if wrong.any():
            raise ValueError(
                f"occupancy holds {cells[wrong][0]}. Use 0 (free), 100 (occupied) or -1 (unknown)."
            )
        _check_resolution(resolution)
        if len(origin) != 3 or not np.isfinite(origin).all():
            raise ValueError(f"origin is {origin}. Give (x, y, yaw) in metres and radians.")
        self.occupancy = _frozen(np.array(cells, dtype=np.int8, order="C"))
        self.free = _frozen(self.occupancy == FREE)
        self.resolution = float(resolution)
        self.origin = (float(origin[0]), float(origin[1]), float(origin[2]))
        cos, sin = math.cos(self.origin[2]), math.sin(self.origin[2])
        self._axes = np.array([[cos, sin], [-sin, cos]])
        self._frame = np.array([*self.origin[:2], cos, sin, self.resolution])
        self._lattices: dict[float, Lattice] = {}

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "GridMap":
        """Read a ROS map_server map from its YAML file."""
        return cls(*map_files.read_map(Path(path)))

    @classmethod
    def from_polygon(cls, walkable: Any, resolution: float = 0.05) -> "GridMap":
        """Make a map from the outline of a floor.

        A cell is free if its centre is inside. A wall thinner than a cell is kept, one cell thick.

        Args:
            walkable: a shapely (multi)polygon, its WKT, or a list of corners, in m.
            resolution: the side of a cell, in m.
        """
        _check_resolution(resolution)
        area = as_area(walkable, "walkable")
        left, bottom, right, top = area.bounds
        columns = math.ceil((right - left) / resolution - 1e-6) + 2
        rows = math.ceil((top - bottom) / resolution - 1e-6) + 2
        if rows * columns > MAX_CELLS:
            raise ValueError(
                f"{right - left:g} by {top - bottom:g} m at {resolution:g} m a cell is over the "
                f"limit of {MAX_CELLS:,} cells. Use a coarser resolution, and metres."
            )
        origin = (left - resolution, bottom - resolution, 0.0)
        in_cells = shapely.transform(area, lambda xy: (xy - origin[:2]) / resolution)
        free = _centres_inside(in_cells, (rows, columns))
        free &= ~_thin_parts(in_cells, free)
        return cls(np.where(free, np.int8(FREE), np.int8(OCCUPIED)), resolution, origin)

    def save(self, path: str | PathLike[str]) -> None:
        """Write map_server files: the YAML file `path`, and a PNG image beside it."""
        map_files.write_map(Path(path), self.occupancy, self.resolution, self.origin)

    def with_obstacles(self, obstacles: Iterable[Any]) -> "GridMap":
        """Give a copy in which these polygons, such as shut doors or furniture, are occupied."""
        occupancy = self.occupancy.copy()
        for obstacle in [obstacles] if isinstance(obstacles, shapely.Geometry | str) else obstacles:
            in_cells = shapely.transform(as_area(obstacle, "an obstacle"), self.to_cells)
            inside = _centres_inside(in_cells, occupancy.shape)
            occupancy[inside | _thin_parts(in_cells, ~inside)] = OCCUPIED
        return GridMap(occupancy, self.resolution, self.origin)

    def to_cells(self, xy: ArrayLike) -> np.ndarray:
        """World points as (column, row); cell (c, r) covers [c, c + 1) by [r, r + 1)."""
        return (np.asarray(xy, dtype=np.float64) - self._frame[:2]) @ self._axes.T / self.resolution

    def to_world(self, column_row: ArrayLike) -> np.ndarray:
        """The inverse of `to_cells`. Add 0.5 to whole numbers to get the centres of cells."""
        return np.asarray(column_row) * self.resolution @ self._axes + self._frame[:2]

    def is_free(self, xy: ArrayLike) -> Any:
        """Whether a point, or each of (n, 2) points, lies in a free cell."""
        points, single = as_points(xy)
        with np.errstate(invalid="ignore"):
            cells = self.to_cells(points)
        free = np.asarray(((cells >= 0) & (cells < self.free.shape[::-1])).all(axis=1))
        column, row = cells[free].astype(np.intp).T
        free[free] = self.free[row, column]
        return bool(free[0]) if single else free

    @cached_property
    def clearance(self) -> np.ndarray:
        """Metres from each cell's centre to the nearest blocked cell; 0 in blocked cells."""
        return _frozen(np.maximum(self._wall_distance[1:-1, 1:-1], 0))

    def fits(self, radius: float) -> np.ndarray:
        """The free cells whose `clearance` is at least this many metres."""
        return self._wall_distance[1:-1, 1:-1] >= max(radius, 0.0)

    def clearance_at(self, xy: ArrayLike) -> Any:
        """Metres from a point, or each of (n, 2) points, to the nearest blocked cell."""
        points, single = as_points(xy)
        metres = np.zeros(len(points))
        _interpolate(self._wall_distance, self._frame, points, metres)
        return float(metres[0]) if single else metres

    def largest_region(self, clearance: float = 0.2) -> np.ndarray:
        """The cells of the largest connected piece that a disc of this radius can roam."""
        cells = self.fits(clearance)
        if not cells.any():
            raise ValueError(
                f"The map has no free place {clearance:g} m from a wall. "
                "Check its resolution, negate and free_thresh."
            )
        return largest_piece(cells)

    def __repr__(self) -> str:
        rows, columns = self.free.shape
        return f"GridMap({columns} x {rows} cells of {self.resolution:g} m)"

    @cached_property
    def _wall_distance(self) -> np.ndarray:
        """Clearance with a blocked border, negative in walls so that it is 0 on their faces."""
        return wall_distances(self.free, self.resolution)

    def _lattice(self, radius: float) -> Lattice:
        """The places where a body of this radius fits, shared by all its fields."""
        if radius not in self._lattices:
            if len(self._lattices) == _LATTICES_KEPT:
                del self._lattices[next(iter(self._lattices))]
            self._lattices[radius] = Lattice(self._wall_distance, self._frame, radius)
        return self._lattices[radius]


@inlined
def _among_cells(frame: np.ndarray, x: float, y: float) -> tuple[float, float]:
    """A point's column and row in `wall_distance`, in which cells' centres are whole numbers."""
    x, y = (x - frame[0]) / frame[4], (y - frame[1]) / frame[4]
    return frame[2] * x + frame[3] * y + 0.5, frame[2] * y - frame[3] * x + 0.5


@inlined
def is_free_at(wall_distance: np.ndarray, frame: np.ndarray, x: float, y: float) -> bool:
    u, v = _among_cells(frame, x, y)
    inside = 0 <= u < wall_distance.shape[1] - 1 and 0 <= v < wall_distance.shape[0] - 1
    return inside and wall_distance[int(v + 0.5), int(u + 0.5)] > 0


@inlined
def clearance_of(wall_distance: np.ndarray, frame: np.ndarray, x: float, y: float) -> float:
    """Bilinearly, and 0 outside free cells. `wall_distance` has a border of one cell."""
    if not is_free_at(wall_distance, frame, x, y):
        return 0.0
    u, v = _among_cells(frame, x, y)
    column, row = int(u), int(v)
    u, v = u - column, v - row
    low = (1 - u) * wall_distance[row, column] + u * wall_distance[row, column + 1]
    high = (1 - u) * wall_distance[row + 1, column] + u * wall_distance[row + 1, column + 1]
    return max((1 - v) * low + v * high, 0.0)


@kernel
def _interpolate(
    wall_distance: np.ndarray, frame: np.ndarray, points: np.ndarray, metres: np.ndarray
) -> None:
    for index in range(len(points)):
        metres[index] = clearance_of(wall_distance, frame, points[index, 0], points[index, 1])


def as_area(shape: Any, name: str) -> shapely.Geometry:
    """Give a shapely (multi)polygon, its WKT or a list of corners as a valid geometry."""
    try:
        if isinstance(shape, str):
            shape = shapely.from_wkt(shape)
        elif not isinstance(shape, shapely.Geometry):
            shape = shapely.Polygon(shape)
    except (shapely.errors.ShapelyError, TypeError, ValueError):
        raise ValueError(f"{name} is {shape!r:.80}. Give a polygon or its corners.") from None
    if shape.geom_type == "GeometryCollection":  # clipping leaves stray lines and points
        shape = shapely.union_all([part for part in shape.geoms if part.area > 0])
    if shape.geom_type not in ("Polygon", "MultiPolygon") or shape.is_empty:
        raise ValueError(f"{name} is {shape.wkt:.80}. Give a polygon with an area.")
    if not shape.is_valid:
        reason = shapely.is_valid_reason(shape)
        raise ValueError(f"{name} is not a valid polygon: {reason}. Try shapely.make_valid.")
    return shape


def _check_resolution(resolution: float) -> None:
    if not MIN_RESOLUTION <= resolution <= MAX_RESOLUTION:
        raise ValueError(
            f"resolution is {resolution}. Give {MIN_RESOLUTION} to {MAX_RESOLUTION:g} m a cell."
        )


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _edges(area: shapely.Geometry) -> np.ndarray:
    """Every edge of every ring, as [edge, end, axis]."""
    corners, ring = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(area)), return_index=True
    )
    return np.stack([corners[:-1], corners[1:]], axis=1)[ring[:-1] == ring[1:]]


def _crossings(edges: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Where edges cut the line through each row's centres: the row, and the next column."""
    rows, columns = shape
    first, last = np.sort(np.ceil(edges[:, :, 1] - 0.5).clip(0, rows).astype(np.intp)).T
    counts = last - first
    edge = np.repeat(np.arange(len(edges)), counts)
    row = np.arange(counts.sum()) - (np.cumsum(counts) - counts - first)[edge]
    (x0, y0), (x1, y1) = edges[edge, 0].T, edges[edge, 1].T
    x = x0 + (row + 0.5 - y0) / (y1 - y0) * (x1 - x0)
    return row, np.ceil(x - 0.5).clip(0, columns).astype(np.intp)


def _centres_inside(area: shapely.Geometry, shape: tuple[int, ...]) -> np.ndarray:
    """Scan-line fill of an area given in cell coordinates."""
    flips = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(flips, _crossings(_edges(area), shape), True)
    return np.logical_xor.accumulate(flips, axis=1)[:, :-1]


def _thin_parts(area: shapely.Geometry, free: np.ndarray) -> np.ndarray:
    """Cells to block so that no outline runs between two free neighbours."""
    edges = _edges(area)
    thin = np.zeros(free.shape, bool)
    for lines, is_free, marks in ((edges, free, thin), (edges[:, :, ::-1], free.T, thin.T)):
        row, column = _crossings(lines, is_free.shape)
        within = (column > 0) & (column < is_free.shape[1])
        row, column = row[within], column[within]
        leaks = is_free[row, column - 1] & is_free[row, column]
        marks[row[leaks], column[leaks]] = True
    return thin
