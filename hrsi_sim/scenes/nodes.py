"""A scene's description: a tree in which each object is placed from the one above it."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self

from hrsi_sim.randomness import stream
from hrsi_sim.scenes import vocabulary
from hrsi_sim.scenes.catalogue import KINDS, Kind, kind_of
from hrsi_sim.scenes.days import DailyScenes, Moves
from hrsi_sim.scenes.placement import Placement, lay_out
from hrsi_sim.scenes.scene import Scene, check_names
from hrsi_sim.scenes.vocabulary import Relation, Surface, as_size, as_word

ROOM_SIZE = (6.0, 5.0, 0.0)
MOVES = Moves()


class _Node:
    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f'{name!r} is no name. Give one such as "cup" or "cup 2".')
        self.name = name
        self._children: list[tuple[ObjectNode, Relation]] = []

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def _adopt(self, child: "ObjectNode", relation: Relation) -> None:
        if child is self or any(node is self for node, _ in child._descendants()):
            raise ValueError(f"{relation} goes round in a circle. Place one of them on its own.")
        if child._landmark is not None:
            raise ValueError(
                f'"{child.name}" is placed from "{child._landmark}" already. Give it one landmark.'
            )
        child._landmark = self.name
        self._children.append((child, relation))

    def _descendants(self) -> Iterator[tuple["ObjectNode", Relation]]:
        waiting = deque(self._children)
        while waiting:
            yield waiting[0]
            waiting.extend(waiting.popleft()[0]._children)


class ObjectNode(_Node):
    """An object to be placed.

    Args:
        name: such as "cup2".
        size: its width, depth and height in m. A known kind has one already.
        kind: by default its name without a number.
        dynamic: whether it is dynamic or static. By default its kind decides.
    """

    def __init__(
        self,
        name: str,
        size: Sequence[float] | None = None,
        *,
        kind: str | None = None,
        dynamic: bool | None = None,
    ) -> None:
        super().__init__(name)
        self.kind = kind or kind_of(name)
        if size is not None:
            sides = as_size(size, name)
            traits = KINDS.get(self.kind, Kind(sides))._replace(size=sides)
        elif self.kind in KINDS:
            traits = KINDS[self.kind]
        else:
            raise ValueError(
                f'"{name}" has no default size. Give its size as width, depth and height, or one '
                f"of these kinds: {', '.join(sorted(KINDS))}."
            )
        self._traits = traits if dynamic is None else traits._replace(dynamic=dynamic)
        self._yaw = 0.0
        self._landmark: str | None = None

    def add(
        self,
        child: "ObjectNode",
        direction: str | None = None,
        distance: str | None = None,
        *,
        gap: float | None = None,
    ) -> Self:
        """Place another object in relation to this one. What is left out may be anything.

        Args:
            child: the object to place.
            direction: such as "front" or "back_left", as the viewer sees it.
            distance: "close" or "distant".
            gap: the most metres between the two.

        Returns:
            This object, so that calls can be chained.
        """
        if gap is not None and not 0 < gap < math.inf:
            raise ValueError(f'The gap of "{child.name}" is {gap}. Give metres above 0.')
        direction = as_word(direction, vocabulary.DIRECTIONS, f'direction from "{self.name}"')
        distance = as_word(distance, vocabulary.DISTANCES, "distance")
        self._adopt(child, Relation(child.name, self.name, direction, distance, gap))
        return self

    def set_yaw(self, yaw: float) -> Self:
        """Fix its yaw in radians, which is otherwise drawn as suits its kind."""
        if not math.isfinite(yaw):
            raise ValueError(f'The yaw of "{self.name}" is {yaw}. Give radians.')
        self._yaw = float(yaw)
        self._traits = self._traits._replace(yaw_spread=0.0, faces_landmark=False)
        return self


class RootNode(_Node):
    """The surface that everything stands on: a table or, if named "room", a floor.

    Args:
        name: "room" makes it a floor.
        size: its width, depth and height in m.
    """

    def __init__(self, name: str = "table", size: Sequence[float] | None = None) -> None:
        super().__init__(name)
        usual = ROOM_SIZE if kind_of(name) == "room" else vocabulary.TABLE_SIZE
        self.surface = Surface(name, as_size(usual if size is None else size, name))

    def add(self, child: ObjectNode, anchor: str | None = None) -> Self:
        """Place `child` at "center" or a compass point such as "north_west", or anywhere."""
        anchor = as_word(anchor, vocabulary.ANCHORS, f'anchor on "{self.name}"')
        self._adopt(child, Relation(child.name, self.name, anchor))
        return self

    def place_objects(self, seed: int = 0) -> Scene:
        """Draw a scene in which every relation holds, or raise a ValueError that names one."""
        return lay_out(self.surface, requests_of(self), stream(seed, "scene")).scene()

    def over_days(
        self,
        days: int,
        seed: int = 0,
        *,
        static: float = MOVES.static,
        dynamic: float = MOVES.dynamic,
    ) -> list[Scene]:
        """Draw a scene, and let its objects move from night to night.

        Args:
            days: how many.
            seed: the first day's scene is that of `place_objects` with this seed.
            static: the chance that a static object shifts a little in a night.
            dynamic: the chance that a dynamic one goes to another side of its landmark.

        Returns:
            A scene for each day.
        """
        if days < 1 or not (0 <= static <= 1 and 0 <= dynamic <= 1):
            raise ValueError(
                f"Give at least one day and chances from 0 to 1, not {days}, {static}, {dynamic}."
            )
        random = stream(seed, "scene")
        layout = lay_out(self.surface, requests_of(self), random)
        moves = Moves(static=static, dynamic=dynamic)
        return list(islice(DailyScenes(layout, moves, random), days))


def requests_of(root: RootNode) -> list[Placement]:
    """Every object of a tree, each after its landmark."""
    nodes = list(root._descendants())
    check_names(root.surface, [node.name for node, _ in nodes])
    return [Placement(relation, node.kind, node._traits, node._yaw) for node, relation in nodes]
