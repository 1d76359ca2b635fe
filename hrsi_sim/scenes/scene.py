"""Objects at their places, and the labeller that describes them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hrsi_sim.scenes import vocabulary
from hrsi_sim.scenes.vocabulary import ANCHORS, DIRECTIONS, DISTANCES, Relation, Size, Surface

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_OBJECTS = 200
TABLE = Surface()


@dataclass(frozen=True, slots=True)
class SceneObject:
    """A box that stands on a surface. At yaw 0 its width runs east and its front faces south."""

    name: str
    kind: str
    x: float  # m
    y: float  # m
    size: Size
    yaw: float = 0.0  # rad

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", vocabulary.as_size(self.size, self.name))
        if not all(abs(value) <= 1e4 for value in (self.x, self.y, self.yaw)):
            raise ValueError(
                f'"{self.name}" is at [{self.x}, {self.y}] with yaw {self.yaw}. '
                "Give metres from the surface's centre, and radians."
            )

    @property
    def position(self) -> np.ndarray:
        return np.array([self.x, self.y])

    @property
    def box(self) -> np.ndarray:
        """The axis-aligned box round it, as x0, y0, x1, y1."""
        half = vocabulary.half_extents(self.size, self.yaw)
        return np.concatenate([self.position - half, self.position + half])

    @property
    def corners(self) -> np.ndarray:
        """(4, 2): its footprint, from the front left corner anticlockwise."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
        return square * self.size[:2] @ np.array([(cos, sin), (-sin, cos)]) + self.position

    def centre_on(self, surface: Surface) -> np.ndarray:
        """Its middle in three dimensions, with z from the floor."""
        return np.array([self.x, self.y, surface.size[2] + self.size[2] / 2])


class Scene(Mapping[str, SceneObject]):
    """Objects on a surface, by name.

    Args:
        objects: each with its place and size.
        surface: what they stand on.
        requested: the relations that they were placed by.
    """

    def __init__(
        self,
        objects: Iterable[SceneObject],
        surface: Surface = TABLE,
        requested: Iterable[Relation] = (),
    ) -> None:
        listed = list(objects)
        check_names(surface, [each.name for each in listed])
        self._objects = {each.name: each for each in listed}
        self.surface = surface
        self.requested = tuple(requested)

    def __getitem__(self, name: str) -> SceneObject:
        if name not in self._objects:
            raise KeyError(f"The scene has no {name!r}. Its objects are: {', '.join(self)}.")
        return self._objects[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)

    def __repr__(self) -> str:
        return f"<Scene on {self.surface.name!r}: {', '.join(self)}>"

    def relation(self, name: str, landmark: str) -> Relation:
        """Where an object is from another, or at which anchor if the landmark is the surface."""
        surface = self.surface
        if landmark == surface.name:
            anchor = vocabulary.anchors_of(surface, self[name].position)
            return Relation(name, landmark, ANCHORS[int(anchor)])
        direction, distance = vocabulary.relations_of(
            surface, self[landmark].centre_on(surface), self[name].centre_on(surface)
        )
        return Relation(name, landmark, DIRECTIONS[int(direction)], DISTANCES[int(distance)])

    def describe(self) -> list[Relation]:
        """Each object's anchor, and its relation to each of the others."""
        landmarks = [self.surface.name, *self]
        return [self.relation(name, other) for name in self for other in landmarks if other != name]

    def holds(self, relation: Relation) -> bool:
        """Whether the scene meets every part of `relation` that is given."""
        found = self.relation(relation.name, relation.landmark)
        if relation.gap is not None:
            box, other = self[relation.name].box, self[relation.landmark].box
            if max(*(box[:2] - other[2:]), *(other[:2] - box[2:])) > relation.gap:
                return False
        direction, distance = relation.direction, relation.distance
        return direction in (None, found.direction) and distance in (None, found.distance)

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw it from above, on Matplotlib's current axes by default."""
        from hrsi_sim.scenes.drawing import draw_scene

        return draw_scene(self.surface, self.values(), axes)


def check_names(surface: Surface, names: list[str]) -> None:
    if len(names) > MOST_OBJECTS:
        raise ValueError(f"{len(names)} objects are over the limit of {MOST_OBJECTS} in a scene.")
    seen = {surface.name}
    for name in names:
        if name in seen:
            raise ValueError(f'Two things are called "{name}". Number them, as in "{name} 2".')
        seen.add(name)
