"""Everything that defines an experiment, apart from its seed."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from hrsi_sim.durations import parse_duration
from hrsi_sim.people.errands import People
from hrsi_sim.robots.manners import Driving
from hrsi_sim.scenarios.floor import Floor, Point
from hrsi_sim.scenarios.yaml_file import explain, read_settings
from hrsi_sim.settings import Settings
from hrsi_sim.world.furniture import Piece
from hrsi_sim.world.laser import LaserModel
from hrsi_sim.world.robot import RobotModel

VERSION = 1
BUILT_IN = Path(__file__).parent / "builtin"
MOST_PLACES = 500
MOST_PIECES = 2000

Duration = Annotated[float, BeforeValidator(parse_duration)]


class Robot(Settings):
    waypoints: Annotated[tuple[Point, ...], Field(max_length=MOST_PLACES)] = ()
    body: RobotModel = RobotModel()
    laser: LaserModel = LaserModel()
    driving: Driving = Driving()


class Record(Settings):
    """Seconds between the rows that a run keeps. None keeps no rows of that table."""

    truth: Duration | None = 0.1
    robot: Duration | None = 0.1
    tracks: Duration | None = 0.1
    scans: Duration | None = 0.1


class Scenario(Settings):
    """A map, the people on it and a patrolling robot.

    Places and waypoints that are left out are chosen from the map's free space.
    """

    version: int = VERSION
    name: str = "scenario"
    map: Path | None = None  # a ROS map_server YAML file
    floor: Floor | None = None
    furniture: Annotated[tuple[Piece, ...], Field(max_length=MOST_PIECES)] = ()  # not on the map
    places: Annotated[dict[str, Point], Field(max_length=MOST_PLACES)] = Field(default_factory=dict)
    people: People = People()
    robot: Robot = Robot()
    duration: Duration = 600.0  # s
    step: Annotated[Duration, Field(ge=0.02, le=0.1)] = 0.1  # s; the laser scans at every step
    record: Record = Record()

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Read a YAML file, or a built-in scenario such as "office"."""
        path = Path(source)
        names = sorted(file.stem for file in BUILT_IN.glob("*.yaml"))
        if str(source) in names and not path.is_file():
            path = BUILT_IN / f"{source}.yaml"
        if not path.is_file():
            raise FileNotFoundError(
                f"{source}: there is no such scenario file. "
                f"Give a YAML file, or one of the built-in scenarios: {', '.join(names)}."
            )
        scenario = read_settings(path, cls)
        resolved: dict[str, Any] = (
            {} if "name" in scenario.model_fields_set else {"name": path.stem}
        )
        if scenario.map:
            resolved["map"] = (path.parent / scenario.map.expanduser()).absolute()
        return scenario.model_copy(update=resolved)

    def on_map(self, path: str | os.PathLike[str]) -> Self:
        """The same people and robot on another map, with places chosen from its free space."""
        if self.map and self.map.resolve() == Path(path).resolve():
            return self
        return self.changed(
            {
                "map": Path(path).absolute(),
                "floor": None,
                "furniture": (),
                "places": {},
                "robot.waypoints": (),
            }
        )

    def changed(self, settings: dict[str, Any]) -> Self:
        """A copy with other values, such as `{"people.count": 5}`."""
        values = self.model_dump()
        for name, value in settings.items():
            *parents, key = name.split(".")
            section = values
            for parent in parents:
                if not isinstance(section.get(parent), dict):
                    section[parent] = {}
                section = section[parent]
            section[key] = value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise ValueError(f"{self.name}: {explain(error.errors()[0], type(self))}") from None

    def to_yaml(self) -> str:
        values = self.model_dump(mode="json")
        return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if not 1 <= version <= VERSION:
            raise ValueError(f"this release reads version {VERSION}. Upgrade hrsi-sim to read it")
        return version

    @model_validator(mode="after")
    def _check_ground(self) -> Self:
        if (self.map is None) == (self.floor is None):
            raise ValueError('give either "map" (a map_server YAML file) or "floor" (its rooms)')
        for name, points in ("places", self.places), ("robot.waypoints", self.robot.waypoints):
            if len(points) == 1:
                raise ValueError(f"{name} has one point. Give two or more, or leave it out")
        return self
