"""What a map's window needs of whatever keeps, judges and saves the points."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from crowd import GridMap

PLACE, WAYPOINT, DOCK = "place", "waypoint", "dock"

Point = tuple[float, float]
Key = tuple[str, str]  # a kind, and a place's name, a waypoint's number or "" for the dock


class ShownPoint(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def xy(self) -> Point: ...
    @property
    def chosen(self) -> bool:
        """Whether it stands in for points that the user has not given."""

    @property
    def fault(self) -> str: ...


class Editor(Protocol):
    """A change that cannot be made raises ValueError, and a save may also raise OSError."""

    grid: GridMap
    image: Path | None  # the map's own file, which no picture may replace
    seed: int
    routes: list[list[np.ndarray]]  # each robot's paths

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> Path | None: ...
    @property
    def unsaved(self) -> bool: ...
    @property
    def marks(self) -> Sequence[ShownPoint]: ...
    @property
    def faults(self) -> list[str]: ...

    def room(self, kind: str) -> float: ...
    def add(self, kind: str, xy: Point, after: str | None = None) -> str: ...
    def move(self, kind: str, name: str, xy: Point) -> None: ...
    def rename(self, kind: str, name: str, wanted: str) -> str: ...
    def delete(self, kind: str, name: str) -> None: ...
    def keep_chosen(self) -> None: ...
    def undo(self) -> None: ...
    def redo(self) -> None: ...
    def save(self, path: Path | None = None) -> None: ...


def key_of(mark: ShownPoint) -> Key:
    return mark.kind, mark.name


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
