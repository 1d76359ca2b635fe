"""What each relation means. The generator and the labeller both judge by these functions.

The sectors and the rule for "close" are those of STRANDS' scene generator.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

Size = tuple[float, float, float]  # m: width from west to east, depth, height

# Anticlockwise from the direction in which the viewer looks at the landmark.
DIRECTIONS = (
    *("back", "back_left", "left", "front_left"),
    *("front", "front_right", "right", "back_right"),
)
ANCHORS = (
    *("south_west", "south", "south_east"),
    *("west", "center", "east"),
    *("north_west", "north", "north_east"),
)
DISTANCES = ("close", "distant")
SYNONYMS = {"behind": "back", "centre": "center", "far": "distant", "near": "close"}
SECTOR = math.tau / len(DIRECTIONS)
CLOSE = 0.3  # of the distance from the viewer to the landmark
VIEWER_DISTANCE, VIEWER_HEIGHT = 2.5, 1.698  # m
TABLE_SIZE = (2.0, 1.0, 0.75)
SHORTEST_SIDE, LONGEST_SIDE = 1e-4, 100.0  # m


@dataclass(frozen=True, slots=True)
class Surface:
    """A table's top or a room's floor. Its centre is the origin, with y to the north."""

    name: str = "table"
    size: Size = TABLE_SIZE

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", as_size(self.size, self.name))

    @property
    def viewer(self) -> np.ndarray:
        """The x, y and z of the viewer's eyes. They step back from a surface over 2.5 m long."""
        return np.array([0.0, -max(VIEWER_DISTANCE, *self.size[:2]), VIEWER_HEIGHT])


@dataclass(frozen=True, slots=True)
class Relation:
    """Where an object is from a landmark. A part that is None may be anything."""

    name: str
    landmark: str  # another object, or the surface
    direction: str | None = None  # an anchor, if the landmark is the surface
    distance: str | None = None
    gap: float | None = None  # m between the two at the most

    def __str__(self) -> str:
        gap = None if self.gap is None else f"within {self.gap:g} m"
        where = ", ".join(filter(None, [self.direction, self.distance, gap])) or "anywhere"
        return f'"{self.name}" {where} of "{self.landmark}"'


def anchors_of(surface: Surface, xy: np.ndarray) -> np.ndarray:
    """Which of the surface's 3 by 3 cells each point is in, as an index of ANCHORS."""
    cells = np.clip(np.floor(3 * xy / surface.size[:2] + 1.5), 0, 2).astype(np.intp)
    return cells[..., 0] + 3 * cells[..., 1]


def anchor_centre(surface: Surface, anchor: str) -> np.ndarray:
    row, column = divmod(ANCHORS.index(anchor), 3)
    return np.multiply((column - 1, row - 1), surface.size[:2]) / 3


def view_bearing(surface: Surface, landmark: np.ndarray) -> float:
    x, y, _ = landmark - surface.viewer
    return math.atan2(y, x)


def close_range(surface: Surface, landmark: np.ndarray) -> float:
    return CLOSE * math.dist(landmark, surface.viewer)


def relations_of(
    surface: Surface, landmark: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For centres in three dimensions, indices of DIRECTIONS and of DISTANCES."""
    offsets = centres - landmark
    angles = np.arctan2(offsets[..., 1], offsets[..., 0]) - view_bearing(surface, landmark)
    sectors = np.floor(angles / SECTOR + 0.5).astype(np.intp) % len(DIRECTIONS)
    distant = np.linalg.norm(offsets, axis=-1) >= close_range(surface, landmark)
    return sectors, distant.astype(np.intp)


def half_extents(size: Size, yaw: np.ndarray | float) -> np.ndarray:
    """Half the sides of the axis-aligned box round a turned footprint."""
    cos, sin = np.abs(np.cos(yaw)), np.abs(np.sin(yaw))
    return np.stack([size[0] * cos + size[1] * sin, size[0] * sin + size[1] * cos], axis=-1) / 2


def as_word(text: str | None, words: Sequence[str], role: str) -> str | None:
    """One of `words`, however its parts are joined or ordered: "Left-Behind" is "back_left"."""
    if text is None:
        return None
    parts = [SYNONYMS.get(part, part) for part in re.findall(r"[^\s_-]+", str(text).lower())]
    for word in words:
        if word.replace("_", "") in ("".join(parts), "".join(reversed(parts))):
            return word
    nearest = get_close_matches("_".join(parts)[:40], words, n=1, cutoff=0.75)
    advice = f'Did you mean "{nearest[0]}"?' if nearest else f"Choose from {', '.join(words)}."
    raise ValueError(f"{text!r:.60} is no {role}. {advice}")


def as_size(size: Sequence[float], name: str) -> Size:
    sides = tuple(map(float, size))
    if len(sides) != 3 or not (
        all(0 <= side <= LONGEST_SIDE for side in sides) and min(sides[:2]) >= SHORTEST_SIDE
    ):
        raise ValueError(
            f'The size of "{name}" is {list(sides)}. Give its width, depth and height in metres, '
            f"from {SHORTEST_SIDE:g} to {LONGEST_SIDE:g} each. The height may be 0."
        )
    return sides[0], sides[1], sides[2]
