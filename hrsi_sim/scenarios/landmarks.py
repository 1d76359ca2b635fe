"""Named places, a patrol and a dock, kept in a map's own YAML file under keys that ROS ignores."""

import difflib
import itertools
from collections.abc import Sequence, Sized
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, field_validator

from crowd.map_files import MAX_YAML_BYTES, tidied
from hrsi_sim.scenarios.floor import Point
from hrsi_sim.settings import Settings, readable_up_to
from hrsi_sim.settings.yaml_file import read_settings

VERSION = 1
MOST_PLACES = 500
MARKER = "places_version"  # other tools' maps may use "places" in a way of their own


class Landmarks(Settings):
    model_config = ConfigDict(extra="ignore")  # the map's own keys

    places_version: Annotated[int, readable_up_to(VERSION)] = VERSION
    places: dict[str, Point] = Field(default_factory=dict)
    waypoints: tuple[Point, ...] = ()
    dock: Point | None = Field(default=None, exclude=True)  # a generated map has none

    @field_validator("dock", mode="before")
    @classmethod
    def _only_a_point(cls, dock: Any) -> Any:
        """Any other "dock", such as a pose, is another program's."""
        return dock if isinstance(dock, list | tuple) and len(dock) == 2 else None

    @field_validator("places", "waypoints")
    @classmethod
    def _check_count(cls, points: Sized) -> Sized:
        if len(points) == 1 or len(points) > MOST_PLACES:
            raise ValueError(f"give 2 to {MOST_PLACES} points, or leave it out")
        return points

    @classmethod
    def of_map(cls, path: Path) -> Self:
        """Empty if the map has none. Faults of the map itself are left to the map's reader."""
        try:
            with path.open("rb") as file:
                start = file.read(MAX_YAML_BYTES)
        except (OSError, ValueError):
            return cls()
        marked = MARKER.encode() in start.replace(b"\0", b"")  # UTF-16 pads each letter
        return read_settings(path, cls, tidy=tidied) if marked else cls()

    def places_for(self, needed: Sequence[str]) -> dict[str, Point]:
        """The places, with each needed name that the map lacks given to one of the others."""
        spare = [xy for name, xy in self.places.items() if name not in needed]
        missing = [name for name in needed if name not in self.places]
        points = itertools.cycle(spare or self.places.values())
        return self.places | dict(zip(missing, points, strict=False))


def without_dropped(places: Any, inherited: dict[str, Point]) -> Any:
    """A scenario drops a place that it inherits by giving it as null."""
    if not isinstance(places, dict):
        return places
    return {name: xy for name, xy in places.items() if xy is not None or name not in inherited}


def with_names_looked_up(values: Any) -> Any:
    """A scenario's values, with the point of each place that a waypoint or a dock names."""
    if not isinstance(values, dict):
        return values

    @cache
    def places() -> dict[str, Any]:
        own, path = values.get("places"), values.get("map")
        listed = Landmarks.of_map(Path(path)).places if isinstance(path, str | Path) else {}
        return listed | (own if isinstance(own, dict) else {})

    def point(value: Any) -> Any:
        if isinstance(value, str) and value not in places():
            nearest = difflib.get_close_matches(value[:60], list(map(str, places())), n=1)
            fix = f'Use one such as "{nearest[0]}"' if nearest else 'Add it under "places"'
            raise ValueError(f'there is no place "{value:.60}" for a robot to go to. {fix}')
        return places()[value] if isinstance(value, str) else value

    def robot(own: Any) -> Any:
        if isinstance(own, dict) and isinstance(own.get("waypoints"), list | tuple):
            own = own | {"waypoints": [point(each) for each in own["waypoints"]]}
        return own | {"dock": point(own.get("dock"))} if isinstance(own, dict) else own

    if isinstance(values.get("other_robots"), list | tuple):
        values = values | {"other_robots": [robot(each) for each in values["other_robots"]]}
    return values | {"robot": robot(values["robot"])} if "robot" in values else values
