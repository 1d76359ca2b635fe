"""The places, and the first robot's waypoints and dock, as a value that a user edits."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Self

from hrsi_sim.scenarios.floor import Point
from hrsi_sim.scenarios.landmarks import MOST_PLACES

PLACE, WAYPOINT, DOCK = "place", "waypoint", "dock"
LONGEST_NAME = 60

Stop = Point | str  # a point, or the name of a place that it moves with


@dataclass(frozen=True, slots=True)
class Points:
    """A point is known by its kind and name. A waypoint's is its number, and the dock has none."""

    places: dict[str, Point] = field(default_factory=dict)
    waypoints: tuple[Stop, ...] = ()
    dock: Stop | None = None

    @property
    def waypoint_positions(self) -> tuple[Point, ...]:
        return tuple(map(self._position, self.waypoints))

    @property
    def dock_position(self) -> Point | None:
        return None if self.dock is None else self._position(self.dock)

    def unnamed(self) -> Self:
        """With a point for each name of a place."""
        return replace(self, waypoints=self.waypoint_positions, dock=self.dock_position)

    def added(self, kind: str, xy: Point, after: str | None = None) -> tuple[Self, str]:
        """With the new point's name. A waypoint comes last, or `after` another."""
        if kind == DOCK:
            return replace(self, dock=xy), ""
        if len(self.places if kind == PLACE else self.waypoints) >= MOST_PLACES:
            raise ValueError(f"There can be {MOST_PLACES} {kind}s at the most. Delete one first.")
        if kind == PLACE:
            names = (f"place {number}" for number in itertools.count(len(self.places) + 1))
            name = next(name for name in names if name not in self.places)
            return self.moved(PLACE, name, xy), name
        index = int(after) if after else len(self.waypoints)
        return self._with_waypoints(index, index, xy), str(index + 1)

    def moved(self, kind: str, name: str, xy: Point) -> Self:
        if kind == PLACE:
            return replace(self, places=self.places | {name: xy})
        if kind == WAYPOINT:
            return self._with_waypoints(int(name) - 1, int(name), xy)
        return replace(self, dock=xy)

    def renamed(self, kind: str, name: str, wanted: str) -> tuple[Self, str]:
        """With the new name. Another number moves a waypoint to that turn in the patrol."""
        wanted = " ".join(wanted.split())
        if kind == DOCK:
            raise ValueError("The dock has no name.")
        if kind == WAYPOINT:
            if not (wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(self.waypoints)):
                raise ValueError(f"Give the waypoint a number from 1 to {len(self.waypoints)}.")
            stop, index = self.waypoints[int(name) - 1], int(wanted) - 1
            return self.deleted(kind, name)._with_waypoints(index, index, stop), str(index + 1)
        if not (wanted.isprintable() and 0 < len(wanted) <= LONGEST_NAME) or wanted == "<<":
            raise ValueError(f"Give the place a name of 1 to {LONGEST_NAME} letters or figures.")
        if wanted != name and wanted in self.places:
            raise ValueError(f'There is a place "{wanted}" already. Choose another name.')
        places = {wanted if old == name else old: xy for old, xy in self.places.items()}
        return self._with_places(places, name, wanted), wanted

    def deleted(self, kind: str, name: str) -> Self:
        if kind == PLACE:
            places = {other: xy for other, xy in self.places.items() if other != name}
            return self._with_places(places, name, self.places[name])
        if kind == WAYPOINT:
            return self._with_waypoints(int(name) - 1, int(name))
        return replace(self, dock=None)

    def _position(self, stop: Stop) -> Point:
        return self.places[stop] if isinstance(stop, str) else stop

    def _with_waypoints(self, start: int, end: int, *stops: Stop) -> Self:
        return replace(self, waypoints=(*self.waypoints[:start], *stops, *self.waypoints[end:]))

    def _with_places(self, places: dict[str, Point], gone: str, instead: Stop) -> Self:
        waypoints = tuple(instead if stop == gone else stop for stop in self.waypoints)
        dock = instead if self.dock == gone else self.dock
        return replace(self, places=places, waypoints=waypoints, dock=dock)
