"""Everything that defines an experiment, apart from its seed."""

import os
import warnings
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from crowd import GridMap
from hrsi_sim.bodies.furniture import Piece
from hrsi_sim.bodies.physics import ContactModel
from hrsi_sim.controllers import Briefing, Controller
from hrsi_sim.controllers.choice import ControllerChoice
from hrsi_sim.mocap.sources import NamedGait, relative_to
from hrsi_sim.people.replay import replay_beside
from hrsi_sim.people.settings import People
from hrsi_sim.perception import Perception
from hrsi_sim.robots.localisation import Localisation
from hrsi_sim.robots.manners import Driving
from hrsi_sim.scenarios.airport import Airport
from hrsi_sim.scenarios.arrangements import Arrangements
from hrsi_sim.scenarios.calendar import Calendar
from hrsi_sim.scenarios.floor import Floor, Point
from hrsi_sim.scenarios.hardware import Hardware
from hrsi_sim.scenarios.headcount import people_that_fit
from hrsi_sim.scenarios.landmarks import (
    MOST_PLACES,
    Landmarks,
    with_names_looked_up,
    without_dropped,
)
from hrsi_sim.scenarios.overrides import merged, overridden, with_model
from hrsi_sim.settings import Chance, Settings, readable_up_to
from hrsi_sim.settings.clock import DAY, Period
from hrsi_sim.settings.durations import Duration, Interval
from hrsi_sim.settings.faults import checked
from hrsi_sim.settings.parts import OBJECT, Passed
from hrsi_sim.settings.paths import beside, own_or_shipped
from hrsi_sim.settings.yaml_file import as_yaml, read_settings
from qtc import Predictor

VERSION = 1
BUILT_IN = Path(__file__).parent / "builtin"
LONGEST_LINEAGE = 8  # files that extend each other
SHORTEST_CHUNK = 120.0  # s; no encounter is longer
MOST_PIECES = 2000
MOST_ROBOTS = 32
# Changes for experiments in which the robot must never go off to its dock.
ALWAYS_ON: dict[str, Any] = {"robot.dock": None, "robot.battery": None, "robot.shifts": ()}


class Robot(Hardware):
    """The key `model` names a robot file, from which the hardware is taken."""

    SHORTHANDS: ClassVar = ("model",)  # keys that are resolved before the rest is checked

    waypoints: Annotated[tuple[Point, ...], Field(max_length=MOST_PLACES)] = ()
    controller: ControllerChoice = ControllerChoice()
    perception: Perception = Perception()
    driving: Driving = Driving()  # of the controller "patrol"
    localisation: Localisation | None = None  # without it, the robot knows its true pose
    dock: Point | None = None  # the first waypoint, if there are shifts or a battery
    shifts: tuple[Period, ...] = ()  # always on duty, if there are none

    @model_validator(mode="before")
    @classmethod
    def _look_up(cls, values: Any) -> Any:
        return with_model(values, Path())


class Item(Settings):
    """An object for cameras to see. It is in nobody's way."""

    label: str
    at: Point


class Record(Settings):
    """Seconds between the rows that a run keeps. None keeps no rows of that table."""

    truth: Interval = 0.1
    robot: Interval = 0.1
    tracks: Interval = 0.1
    scans: Interval = 0.1
    readings: bool = True  # all that the other sensors read, or nothing
    chunk: Annotated[Duration, Field(ge=SHORTEST_CHUNK, le=DAY)] = 600.0  # s in each file


class Scenario(Settings):
    """A map, the people on it and a patrolling robot.

    Places and waypoints that are left out are the map's own, or are chosen from its free space.
    """

    SHORTHANDS: ClassVar = ("extends",)

    version: Annotated[int, readable_up_to(VERSION)] = VERSION
    name: str = "scenario"
    map: Path | None = None  # a ROS map_server YAML file
    floor: Floor | None = None
    furniture: Annotated[tuple[Piece, ...], Field(max_length=MOST_PIECES)] = ()  # not on the map
    scenes: Arrangements = Field(default_factory=dict)
    places: Annotated[dict[str, Point], Field(max_length=MOST_PLACES)] = Field(default_factory=dict)
    people: People = People()
    gait: NamedGait = None  # from motion capture, in place of the default
    robot: Robot = Field(default_factory=Robot)
    other_robots: Annotated[tuple[Robot, ...], Field(max_length=MOST_ROBOTS - 1)] = ()
    objects: Annotated[tuple[Item, ...], Field(max_length=MOST_PIECES)] = ()
    contacts: ContactModel | None = None  # the default model, if it is left out
    calendar: Calendar = Calendar()
    airport: Airport | None = None
    dynamicness: Chance = 0.0  # share of the walls that differ from the robot's map
    duration: Duration = 600.0  # s
    step: Annotated[Duration, Field(ge=0.02, le=0.1)] = 0.1  # s; the laser scans at every step
    record: Record = Record()

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Read a YAML file, or a built-in scenario such as "office"."""
        return cls._read(find_scenario(source, Path()), ())

    @classmethod
    def _read(cls, path: Path, heirs: tuple[Path, ...]) -> Self:
        def complete(values: Any) -> Any:
            if not isinstance(values, dict):
                return values
            if isinstance(values.get("map"), str):
                values["map"] = beside(path.parent, values["map"]).absolute()
            if "gait" in values:
                values["gait"] = relative_to(path.parent, values["gait"])
            if isinstance(people := values.get("people"), dict) and "replay" in people:
                people["replay"] = replay_beside(path.parent, people["replay"])
            if "robot" in values:
                values["robot"] = _robot_beside(values["robot"], path.parent)
            if isinstance(others := values.get("other_robots"), list):
                others[:MOST_ROBOTS] = [_robot_beside(v, path.parent) for v in others[:MOST_ROBOTS]]
            if "extends" in values:
                if len(heirs) >= LONGEST_LINEAGE:
                    raise ValueError(
                        f'{heirs[0]}: "extends" goes round in a circle, or through more than '
                        f"{LONGEST_LINEAGE} files. Check it in {path}."
                    )
                base = cls._read(
                    find_scenario(str(values.pop("extends")), path.parent), (*heirs, path)
                )
                ground = base._off_its_map() if values.keys() & {"map", "floor"} else {}
                values = merged(overridden(base.model_dump(exclude={"name"}), ground), values)
                values["places"] = without_dropped(values["places"], base.places)
            return {"name": path.stem} | values

        return read_settings(path, cls, complete)._with_landmarks()

    @property
    def robots(self) -> tuple[Robot, ...]:
        """All of them, by id."""
        return self.robot, *self.other_robots

    @property
    def has_solid_bodies(self) -> bool:
        """Always true: contact forces are worked out for every robot."""
        return True

    @property
    def own_code(self) -> list[str]:
        """The classes from outside hrsi-sim that running this scenario would import."""
        names = [each.controller.name for each in self.robots if not each.controller.is_built_in]
        names += [name for name in self.people.wanted_intentions if ":" in name]
        names += [] if self.people.model.is_built_in else [self.people.model.name]
        return names + [name for each in self.robots for name in each.perception.own_code]

    def on_map(self, path: str | os.PathLike[str], *, fit_people: bool = True) -> Self:
        """The same people and robot on another map, with that map's places or with chosen ones.

        Args:
            path: the YAML file of a ROS map.
            fit_people: whether a map that is too small gets fewer people, with a warning.

        Returns:
            A new scenario, without those settings that had a position on the old map.
        """
        if self.map and self.map.resolve() == Path(path).resolve():
            return self
        moved = self.changed(self._off_its_map() | {"map": Path(path).absolute()})._with_landmarks()
        return moved._with_people_that_fit() if fit_people else moved

    def changed(self, settings: dict[str, Any]) -> Self:
        """A checked copy with other `settings`, by dotted name, such as `{"people.count": 5}`."""
        return checked(type(self), overridden(self.model_dump(), settings), f"{self.name}: ")

    def to_yaml(self) -> str:
        """The scenario as the text of a YAML file."""
        return as_yaml(self)

    def _with_landmarks(self) -> Self:
        """Places and waypoints that are left out come from the map, the latter with its dock."""
        if self.map is None or (self.places and self.robot.waypoints):
            return self
        listed = Landmarks.of_map(self.map)
        if not (listed.places or listed.waypoints or listed.dock):
            return self
        places = self.places or listed.places_for(self.calendar.places)
        waypoints = self.robot.waypoints or listed.waypoints
        dock = self.robot.dock or (None if self.robot.waypoints else listed.dock)
        return self.changed({"places": places, "robot.waypoints": waypoints, "robot.dock": dock})

    def _with_people_that_fit(self) -> Self:
        try:
            grid = GridMap.load(str(self.map))
        except (ValueError, OSError):  # reported when the map is used
            return self
        wanted = self.people.headcount
        if (count := people_that_fit(grid, wanted, len(self.robots))) == wanted:
            return self
        warnings.warn(
            f"{self.map} is too small for the {wanted} people of {self.name}, so it gets {count}. "
            "Choose the number with --people.",
            stacklevel=3,
        )
        return self.changed(self.people.thinned_to(count))

    def _off_its_map(self) -> dict[str, Any]:
        """The changes that remove all that has a position."""
        robots = [each.model_dump() | {"waypoints": (), "dock": None} for each in self.other_robots]
        return {
            **dict.fromkeys(["map", "floor", "airport", "robot.dock", "people.replay"]),
            **dict.fromkeys(["furniture", "objects", "robot.waypoints"], ()),
            **{name: {} for name in ("scenes", "places", "calendar.fixtures")},
            "other_robots": robots,
            "calendar.anomalies": [each for each in self.calendar.anomalies if not each.fixture],
        }

    @model_validator(mode="before")
    @classmethod
    def _look_up_places(cls, values: Any) -> Any:
        return with_names_looked_up(values)

    @model_validator(mode="after")
    def _check_ground(self) -> Self:
        if (self.map is None) == (self.floor is None):
            raise ValueError('give either "map" (a map_server YAML file) or "floor" (its rooms)')
        lists: dict[str, Sized] = {"places": self.places, "robot.waypoints": self.robot.waypoints}
        for number, robot in enumerate(self.other_robots):
            lists[f"other_robots[{number}].waypoints"] = robot.waypoints
        for name, points in lists.items():
            if len(points) == 1:
                raise ValueError(f"{name} has one point. Give two or more, or leave it out")
        for name in self.calendar.places if self.places else ():
            if name not in self.places:
                raise ValueError(f'the calendar names the place "{name}". Add it under "places"')
        return self

    @model_validator(mode="after")
    def _check_kinds(self) -> Self:
        for name in self.calendar.kinds:
            if name not in self.people.kinds:
                raise ValueError(
                    f'the calendar names the kind "{name}". Add it under "people.kinds"'
                )
        return self


ScenarioLike = Scenario | str | os.PathLike[str]


def as_scenario(
    source: ScenarioLike, perception: Perception | None = None, model: Predictor | None = None
) -> Scenario:
    """The scenario that a file or a name stands for, with these parts on every robot."""
    scenario = source if isinstance(source, Scenario) else Scenario.load(source)
    first, *others = (
        robot.model_copy(update={"perception": robot.perception.replaced(perception, model)})
        for robot in scenario.robots
    )
    return scenario.model_copy(update={"robot": first, "other_robots": tuple(others)})


def driven_by(scenario: Scenario, *builds: Callable[[Briefing], Controller]) -> Scenario:
    """The scenario with controllers for its first robots that the caller builds, and so holds."""
    robots = list(scenario.robots)
    for number, build in enumerate(builds):
        name = f"{OBJECT}{build.__module__}:{build.__qualname__}"
        choice = ControllerChoice.model_construct(name=Passed.of(build, name))
        robots[number] = robots[number].model_copy(update={"controller": choice})
    return scenario.model_copy(update={"robot": robots[0], "other_robots": tuple(robots[1:])})


def _robot_beside(robot: Any, folder: Path) -> Any:
    """With the files that it names looked up from this folder."""
    match robot:
        case {"controller": {"name": "human-aware", "settings": {"wishes": str(name)} as settings}}:
            settings["wishes"] = beside(folder, name)
    return with_model(robot, folder)


def find_scenario(source: str | os.PathLike[str], folder: Path) -> Path:
    return own_or_shipped(source, folder, BUILT_IN, "built-in scenario")
