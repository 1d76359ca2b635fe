"""A scene as a perfect pinhole camera sees it."""

import math
from functools import cached_property, lru_cache

import numpy as np

from hrsi_sim.imaging import shading
from hrsi_sim.imaging.anatomy import people_solids
from hrsi_sim.imaging.casting import FIRST_WALL, Fan, cast_building, cast_solids
from hrsi_sim.imaging.furnishings import furniture_solids, object_solids, robot_solids
from hrsi_sim.imaging.scene import CEILING_HEIGHT, Category, Eye, Scene3D
from hrsi_sim.imaging.solids import Solids
from hrsi_sim.imaging.textures import atlas
from tracking.depth import Intrinsics

LONGEST_SIDE = 4096  # pixels
REACH = 1.0  # m from a person's centre, within which all their limbs are


class Picture:
    """A scene as seen from one point. Colours and ids are worked out when first asked for.

    Args:
        scene: what there is to see.
        eye: the position in m, and the yaw and tilt in rad.
        intrinsics: the size of the picture and its lens, in pixels.

    Attributes:
        depth: (height, width) float32 metres along the optical axis, up to 1,000.
    """

    def __init__(self, scene: Scene3D, eye: Eye, intrinsics: Intrinsics) -> None:
        eye = Eye(*map(float, eye))
        _check(eye, intrinsics)
        self._scene, self._eye, self._slopes = scene, eye, intrinsics.slopes
        self._fan = fan = Fan.cast(scene.walls, eye, intrinsics)
        self._solids = solids = _solids(scene, eye, fan)
        self._first_solid = FIRST_WALL + len(fan.planes)
        offsets = (solids.centres - eye[:3])[..., None]
        placings = eye.axes.T @ np.concatenate([solids.axes, offsets], axis=2)
        self._inverses = _inverted(placings)
        self.depth = np.empty((intrinsics.height, intrinsics.width), np.float32)
        self._surfaces = np.empty(self.depth.shape, np.int32)
        buffers, lens = (self.depth, self._surfaces), tuple(map(float, intrinsics[2:]))
        cast_building(*self._slopes, eye.z, eye.tilt, fan.span, fan.planes, *buffers)
        shapes = placings, self._inverses, solids.profiles
        cast_solids(*self._slopes, lens, *shapes, self._first_solid, *buffers)

    @cached_property
    def colour(self) -> np.ndarray:
        """(height, width, 3) bytes: red, green and blue."""
        eye, fan, solids, walls = self._eye, self._fan, self._solids, self._scene.walls
        colour = np.empty((*self.depth.shape, 3), np.uint8)
        buffers = atlas()[:], self.depth, self._surfaces, colour
        turn = walls.grid.origin[2] if walls else 0.0
        place = complex(eye.x, eye.y) * np.exp(-1j * turn)
        axes = eye._replace(yaw=eye.yaw - turn).axes
        to_map = np.column_stack([axes, (place.real, place.imag, eye.z)])
        shading.shade_building(*self._slopes, to_map, fan.planes, fan.lengthwise, *buffers)
        shapes = self._inverses, solids.profiles, solids.colours, self._first_solid
        shading.shade_solids(*self._slopes, shading.LIGHT @ eye.axes, *shapes, *buffers)
        return colour

    @cached_property
    def categories(self) -> np.ndarray:
        """(height, width) bytes: the `Category` of each pixel."""
        building = np.minimum(np.arange(self._first_solid), Category.WALL).astype(np.uint8)
        return np.append(building, self._solids.categories).take(self._surfaces)

    @cached_property
    def ids(self) -> np.ndarray:
        """(height, width) ids of people and robots, rows of furniture and objects, or else -1."""
        return np.append(np.full(self._first_solid, -1), self._solids.ids).take(self._surfaces)


def _check(eye: Eye, lens: Intrinsics) -> None:
    if not (math.isfinite(sum(eye)) and 0 < eye.z < CEILING_HEIGHT):
        raise ValueError(
            f"The camera is at {eye}. Give finite numbers, with z above the floor and under the "
            f"ceiling at {CEILING_HEIGHT} m."
        )
    fits = 2 <= min(lens[:2]) <= max(lens[:2]) <= LONGEST_SIDE
    if not (fits and math.isfinite(sum(lens)) and min(lens.fx, lens.fy) > 0):
        raise ValueError(
            f"The camera has {lens}. Give 2 to {LONGEST_SIDE} pixels a side, and focal lengths "
            "above 0."
        )


def _solids(scene: Scene3D, eye: Eye, fan: Fan) -> Solids:
    """Those that may be in view. Building a body takes longer than finding that it is not."""
    groups = [Solids.placed([], np.empty((0, 3)), Category.OBJECT, np.empty(0))]
    places = ((scene.people.positions - eye[:2]) @ (1, 1j)) * np.exp(-1j * eye.yaw)
    if (near := fan.reaches(places, REACH)).any():
        groups.append(people_solids(scene.people[near]))
    if len(scene.furniture):
        groups.append(_furniture(scene.furniture.astype(np.float64).tobytes()))
    if len(scene.robots):
        groups.append(robot_solids(scene.robots))
    if len(scene.objects):
        groups.append(object_solids(scene.objects, scene.furniture))
    return Solids.joined(groups)


@lru_cache(maxsize=4)
def _furniture(rows: bytes) -> Solids:
    return furniture_solids(np.frombuffer(rows).reshape(-1, 6))


def _inverted(placings: np.ndarray) -> np.ndarray:
    """The inverses of (n, 3, 4) affine maps. A solid with no volume gets NaN, and is never hit."""
    columns = placings[..., :3].mT
    rows = np.cross(columns[:, [1, 2, 0]], columns[:, [2, 0, 1]])
    volumes = (rows[:, :1] * columns[:, :1]).sum(axis=2, keepdims=True)
    rows /= np.where(volumes == 0, np.nan, volumes)
    return np.ascontiguousarray(np.concatenate([rows, -rows @ placings[..., 3:]], axis=2))
