"""Scenes written in YAML: in a file of their own, or set in a room of a scenario."""

from abc import abstractmethod
from itertools import combinations
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from hrsi_sim.scenes.days import Moves
from hrsi_sim.scenes.nodes import ObjectNode, RootNode, requests_of
from hrsi_sim.scenes.scene import MOST_OBJECTS
from hrsi_sim.scenes.vocabulary import ANCHORS, DIRECTIONS, DISTANCES, LONGEST_SIDE, Size, as_word
from hrsi_sim.settings import Settings, readable_up_to
from hrsi_sim.settings.yaml_file import read_settings

VERSION = 1
MOST_ARRANGEMENTS = 100


class SceneItem(Settings):
    at: str | None = None  # an anchor, or a direction from `of`
    of: str | None = None  # the landmark; the surface by default
    distance: str | None = None
    gap: Annotated[float, Field(gt=0)] | None = None  # m from the landmark at the most
    yaw: float | None = None  # rad
    kind: str | None = None
    size: Size | None = None
    dynamic: bool | None = None

    @model_validator(mode="after")
    def _check_words(self) -> Self:
        if self.of is None and (self.distance or self.gap):
            raise ValueError('"distance" and "gap" need a landmark. Name it with "of"')
        words, role = (DIRECTIONS, "direction") if self.of else (ANCHORS, 'anchor, and has no "of"')
        as_word(self.at, words, role)
        as_word(self.distance, DISTANCES, "distance")
        return self


class _Objects(Settings):
    objects: Annotated[dict[str, SceneItem], Field(min_length=1, max_length=MOST_OBJECTS)]
    moves: Moves = Moves()

    @abstractmethod
    def _root(self) -> RootNode:
        """The surface that the objects stand on."""

    def tree(self) -> RootNode:
        root = self._root()
        nodes = {
            name: ObjectNode(name, item.size, kind=item.kind, dynamic=item.dynamic)
            for name, item in self.objects.items()
        }
        for name, item in self.objects.items():
            if item.yaw is not None:
                nodes[name].set_yaw(item.yaw)
            if item.of is None:
                root.add(nodes[name], item.at)
            elif item.of in nodes:
                nodes[item.of].add(nodes[name], item.at, item.distance, gap=item.gap)
            else:
                raise ValueError(f'"{name}" is placed from "{item.of}". Add that under "objects"')
        return root

    @model_validator(mode="after")
    def _check_tree(self) -> Self:
        requests_of(self.tree())
        return self


class Description(_Objects):
    """A file for `hrsi generate scene`."""

    version: Annotated[int, readable_up_to(VERSION)] = VERSION
    surface: str = "table"
    size: Size | None = None

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_settings(path, cls)

    def _root(self) -> RootNode:
        return RootNode(self.surface, self.size)


class Arrangement(_Objects):
    """Furniture and standing people in one part of a map. The robot's map lacks them."""

    area: tuple[float, float, float, float]  # x0, y0, x1, y1

    @property
    def centre(self) -> tuple[float, float]:
        x0, y0, x1, y1 = self.area
        return (x0 + x1) / 2, (y0 + y1) / 2

    def overlaps(self, other: "Arrangement") -> bool:
        return all(
            self.area[axis] < other.area[axis + 2] and other.area[axis] < self.area[axis + 2]
            for axis in (0, 1)
        )

    def _root(self) -> RootNode:
        x0, y0, x1, y1 = self.area
        if not (0 < x1 - x0 <= LONGEST_SIDE and 0 < y1 - y0 <= LONGEST_SIDE):
            raise ValueError(
                f"area is {list(self.area)}. Give [x0, y0, x1, y1] from the south-west corner, "
                f"with sides of up to {LONGEST_SIDE:g} m"
            )
        return RootNode("area", (x1 - x0, y1 - y0, 0.0))


def _check_apart(arrangements: dict[str, Arrangement]) -> dict[str, Arrangement]:
    for (name, first), (other, second) in combinations(arrangements.items(), 2):
        if first.overlaps(second):
            raise ValueError(f'the areas of "{name}" and "{other}" overlap. Make them one scene')
    return arrangements


Arrangements = Annotated[
    dict[str, Arrangement], Field(max_length=MOST_ARRANGEMENTS), AfterValidator(_check_apart)
]
