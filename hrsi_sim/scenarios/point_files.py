"""Reading the points of a map or a scenario, and writing them back into its file."""

import os
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any

from crowd import GridMap
from crowd.map_files import MAX_YAML_BYTES, is_map, map_keys
from hrsi_sim.scenarios import landmarks
from hrsi_sim.scenarios.headcount import people_that_fit
from hrsi_sim.scenarios.landmarks import Landmarks
from hrsi_sim.scenarios.points import Points
from hrsi_sim.scenarios.scenario import BUILT_IN, VERSION, Scenario, find_scenario
from hrsi_sim.settings.yaml_edits import YamlText, block_yaml
from qtc.storage import write_whole

ELSEWHERE = "Save the points as a new scenario."


class PointFile:
    """A map's YAML file, a scenario file or a built-in scenario. No class of a user's is loaded."""

    def __init__(self, source: str | os.PathLike[str]) -> None:
        self.path = find_scenario(source, Path()).absolute()
        self.is_map = is_map(self.path)
        self.is_built_in = self.path.resolve().parent == BUILT_IN.resolve()
        self.scenario = _load(self.path, self.is_map)
        self._text = YamlText(self.path)
        self.points = self._read_points()

    @property
    def needed_places(self) -> set[str]:
        """Those that the calendar or another robot names."""
        others = self._text.values.get("other_robots") if not self.is_map else None
        stops = [stop for robot in others or () for stop in _stops(robot) if isinstance(stop, str)]
        return {*self.scenario.calendar.places, *stops}

    def save(self, points: Points) -> None:
        """Change the points in the file as it is now, which may have been edited meanwhile."""
        if self.is_built_in or not os.access(self.path, os.W_OK):
            raise PermissionError(f"{self.path} is read-only or gone. {ELSEWHERE}")
        now = PointFile(self.path)
        if (now.points, now.is_map) != (self.points, self.is_map):
            raise ValueError(f"The points in {self.path} changed since it was opened. {ELSEWHERE}")
        values = now._in_map(points) if self.is_map else now._in_scenario(points)
        content = now._text.holding(values)
        if self.is_map and len(content) > MAX_YAML_BYTES:
            raise ValueError(f"{self.path} would be over {MAX_YAML_BYTES:,} bytes. {ELSEWHERE}")
        _write_if_sound(self.path, content, points, self.is_map, force=True)

    def save_as_scenario(self, points: Points, path: Path, grid: GridMap) -> None:
        """Write a new scenario that is on this map, or that extends this scenario."""
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise ValueError(f"{path}: the name of a scenario must end in .yaml or .yml.")
        if os.path.lexists(path):
            raise FileExistsError(f"{path} exists, and would be lost. Choose a new name.")
        source = self.path.stem if self.is_built_in else _seen_from(path.parent, self.path)
        values: dict[str, Any] = {"version": VERSION, "map" if self.is_map else "extends": source}
        wanted = self.scenario.people.count
        if self.is_map and (count := people_that_fit(grid, wanted)) < wanted:
            values["people"] = {"count": count}
        # What the file holds now, in case that is why the points are saved elsewhere.
        base = _points_of(_load(self.path, self.is_map))
        values = _with_points(values, points, base, {} if self.is_map else base.places)
        _write_if_sound(path, block_yaml(values).encode(), points, False, force=False)

    def _read_points(self) -> Points:
        """With the names of places, where this file's robot goes by them."""
        points = _points_of(self.scenario)
        dock, *waypoints = _stops({} if self.is_map else self._text.values.get("robot"))

        def named(written: Any, xy: Any) -> Any:
            return written if isinstance(written, str) and written in points.places else xy

        stops = map(named, waypoints, points.waypoints) if waypoints else points.waypoints
        return Points(points.places, tuple(stops), named(dock, points.dock))

    def _in_map(self, points: Points) -> dict[str, Any]:
        values = dict(self._text.values)
        own, held = asdict(points), asdict(self.points)
        marked = landmarks.MARKER in values
        # Unless it is marked, a map's keys are another program's, and marking it would claim them.
        for key in sorted(own.keys() & set(map_keys(self.path))):
            is_ours = marked and key in values and (held[key] or not values[key])
            if not is_ours and (own[key] or (key != "dock" and not marked)):
                raise ValueError(f'{self.path} has a key "{key}" of its own. {ELSEWHERE}')
        values.setdefault(landmarks.MARKER, landmarks.VERSION)
        for key, value in own.items():
            if value:
                values[key] = value
            elif held[key]:
                del values[key]
        return values

    def _in_scenario(self, points: Points) -> dict[str, Any]:
        values, inherited = self._text.values, {}
        if "extends" in values and not values.keys() & {"map", "floor"}:
            inherited = Scenario.load(find_scenario(values["extends"], self.path.parent)).places
        return _with_points(values, points, self.points, inherited)


def _load(path: Path, as_map: bool) -> Scenario:
    if not as_map:
        return Scenario.load(path)
    listed = Landmarks.of_map(path)
    robot: Any = {"waypoints": listed.waypoints, "dock": listed.dock}
    return Scenario(name=path.name, map=path, places=listed.places, robot=robot)


def _points_of(scenario: Scenario) -> Points:
    return Points(dict(scenario.places), scenario.robot.waypoints, scenario.robot.dock)


def _stops(robot: Any) -> list[Any]:
    """A robot's dock and then its waypoints, as they are written."""
    return [robot.get("dock"), *(robot.get("waypoints") or ())] if robot else [None]


def _with_points(
    values: dict[str, Any], points: Points, former: Points, inherited: dict[str, Any]
) -> dict[str, Any]:
    """A scenario's values with what differs from the `former` points, which they give now."""
    values = dict(values)
    if points.places != former.places:
        written = values.get("places") or {}
        values["places"] = {
            name: xy
            for name, xy in points.places.items()
            if name in written or xy != inherited.get(name)
        } | {name: None for name in inherited if name not in points.places}
    # The two go together, because a map's dock counts only with the map's waypoints.
    if (points.waypoints, points.dock) != (former.waypoints, former.dock):
        robot = values["robot"] = dict(values.get("robot") or {})
        if points.waypoints or former.waypoints:
            robot["waypoints"] = points.waypoints
        if points.dock or former.dock:
            robot["dock"] = points.dock
    return values


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve(), folder.resolve()), path.name).as_posix()
    except ValueError:  # on another drive
        return str(path)


def _write_if_sound(path: Path, content: bytes, points: Points, as_map: bool, force: bool) -> None:
    """Read a trial copy as a run would, and go on only if that gives these points."""
    trial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        trial.write_bytes(content)
        found, wanted = _points_of(_load(trial, as_map)), points.unnamed()
    except ValueError as error:
        raise ValueError(f"Nothing was saved. {error}".replace(str(trial), str(path))) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        trial.unlink(missing_ok=True)
    if found != wanted:
        raise ValueError(
            f"Nothing was saved, because {path} would take from its map the points that you "
            "deleted. Give it two or more of its own, or delete them in the map."
        )
    write_whole(path, content, force)
