"""Editing the points on a map: what is wrong with them, the routes between them, and undoing."""

import math
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crowd.map_files import image_of_map
from hrsi_sim.randomness import stream
from hrsi_sim.robots.patrol import WALL_MARGIN
from hrsi_sim.scenarios.floor import Point
from hrsi_sim.scenarios.point_files import PointFile
from hrsi_sim.scenarios.points import DOCK, PLACE, WAYPOINT, Points
from hrsi_sim.scenarios.scenario import Robot, Scenario
from hrsi_sim.scenarios.site import PLACE_ROOM, Site, Terrain, faulty_points, subject_of

DECIMALS = 2  # of a metre, in a point that is set


class Mark(NamedTuple):
    kind: str
    name: str
    xy: Point
    chosen: bool  # by the seed, for want of any that are given
    fault: str


class PointEditor:
    """What `viewers.maps` shows and changes. A run judges the points by the same rules."""

    def __init__(self, source: str | os.PathLike[str], seed: int = 0) -> None:
        self._file, self.seed = PointFile(source), seed
        self._terrain = Terrain(self._file.scenario)
        self.grid = self._terrain.grid
        self.image = image_of_map(path) if (path := self._file.scenario.map) else None
        self._history, self._now = [self._file.points], 0
        self._paths: dict[tuple[Point, Point, float], np.ndarray] = {}
        self._review()

    @property
    def name(self) -> str:
        return self._file.path.stem if self._file.is_built_in else self._file.path.name

    @property
    def path(self) -> Path | None:
        """Of the file that `save` changes. A built-in scenario has none."""
        return None if self._file.is_built_in else self._file.path

    @property
    def points(self) -> Points:
        return self._history[self._now]

    @property
    def unsaved(self) -> bool:
        return self.points != self._file.points

    @property
    def faults(self) -> list[str]:
        return [mark.fault for mark in self.marks if mark.fault] + self._other_faults

    def room(self, kind: str) -> float:
        """The metres that a point of this kind must keep from walls."""
        return PLACE_ROOM if kind == PLACE else self._file.scenario.robot.body.radius + WALL_MARGIN

    def add(self, kind: str, xy: Point, after: str | None = None) -> str:
        """Gives the new point's name. The first of a kind displaces those that the seed chose."""
        needed = kind == PLACE and self._file.needed_places
        points = self._adopting(kind) if needed else self.points
        points, name = points.added(kind, _rounded(xy), after if points.waypoints else None)
        self._change(points)
        return name

    def move(self, kind: str, name: str, xy: Point) -> None:
        self._change(self._adopting(kind).moved(kind, name, _rounded(xy)))

    def rename(self, kind: str, name: str, wanted: str) -> str:
        points, renamed = self._adopting(kind).renamed(kind, name, wanted)
        if renamed != name:
            self._check_unneeded(kind, name)
            self._change(points)
        return renamed

    def delete(self, kind: str, name: str) -> None:
        self._check_unneeded(kind, name)
        self._change(self._adopting(kind).deleted(kind, name))

    def keep_chosen(self) -> None:
        """Make the points that the seed chose the file's own."""
        self._change(self._shown)

    def undo(self) -> None:
        self._now = max(self._now - 1, 0)
        self._review()

    def redo(self) -> None:
        self._now = min(self._now + 1, len(self._history) - 1)
        self._review()

    def save(self, path: Path | None = None) -> None:
        """Into the file that is open, or as a new scenario, which is the open one from then on."""
        if lone := self._lone_points():
            raise ValueError(f"Nothing was saved. {lone[0]}")
        if path is not None:
            self._file.save_as_scenario(self.points, path.absolute(), self.grid)
        elif self.unsaved:
            self._file.save(self.points)
        self._file = PointFile(path or self._file.path)
        self._history[self._now] = self._file.points
        self._review()

    def _change(self, points: Points) -> None:
        if points != self.points:
            self._now += 1
            self._history[self._now :] = [points]
            self._review()

    def _adopting(self, kind: str) -> Points:
        """To change a chosen point keeps them all, or the seed would choose the others anew."""
        chosen = any(mark.chosen for mark in self.marks if mark.kind == kind)
        return self._shown if chosen else self.points

    def _check_unneeded(self, kind: str, name: str) -> None:
        if kind == PLACE and name in self._file.needed_places:
            raise ValueError(
                f'The calendar or another robot names the place "{name}". '
                "Change that in the scenario's file first."
            )

    def _lone_points(self) -> list[str]:
        counts = {PLACE: len(self.points.places), WAYPOINT: len(self.points.waypoints)}
        lone = [kind for kind, count in counts.items() if count == 1]
        return [f"There is only one {kind}. Add another, or delete it." for kind in lone]

    def _review(self) -> None:
        """Work out the marks, the routes and the faults of the present points."""
        given, scenario = self.points, self._scenario(self.points)
        found = list(faulty_points(scenario, self._terrain))
        faults = {each.subject: each.text for each in reversed(found) if not each.robot}
        self._other_faults = [each.within(scenario) for each in found if each.robot]
        self._other_faults += self._lone_points()
        self._shown, patrols = given, [robot.waypoints for robot in scenario.robots]
        if site := None if found else self._site(scenario):
            patrols = [tuple((x, y) for x, y in each.tolist()) for each in site.patrols]
            self._shown = Points(site.places, given.waypoints or patrols[0], given.dock)
        shown = self._shown
        points = [(PLACE, name, xy, not given.places) for name, xy in shown.places.items()]
        for number, xy in enumerate(shown.waypoint_positions, 1):
            points.append((WAYPOINT, str(number), xy, not given.waypoints))
        if shown.dock_position:
            points.append((DOCK, "", shown.dock_position, False))
        faults = faults or self._cut_off_places()
        self.marks = [Mark(*each, _sentence(faults.get(subject_of(*each[:2])))) for each in points]
        self.routes = [self._legs(*each) for each in zip(scenario.robots, patrols, strict=True)]

    def _scenario(self, points: Points) -> Scenario:
        """Unchecked, because points that are being set may be too few."""
        scenario = self._file.scenario
        stops = {"waypoints": points.waypoint_positions, "dock": points.dock_position}
        robot = scenario.robot.model_copy(update=stops)
        return scenario.model_copy(update={"places": points.places, "robot": robot})

    def _site(self, scenario: Scenario) -> Site | None:
        try:
            return Site.prepare(scenario, stream(self.seed, "site"), self._terrain)
        except ValueError as error:
            self._other_faults.append(str(error))
            return None

    def _cut_off_places(self) -> dict[str, str]:
        """A run allows people who can never meet the robot, but they are seldom meant."""
        if not (stops := self._shown.waypoint_positions):
            return {}
        field = self._terrain.field(stops[0])
        places = {subject_of(PLACE, name): xy for name, xy in self._shown.places.items()}
        return {
            subject: f"{subject} is cut off from waypoint 1. Nobody there can meet the robot."
            for subject, xy in places.items()
            if field.distance(xy) == math.inf
        }

    def _legs(self, robot: Robot, waypoints: tuple[Point, ...]) -> list[np.ndarray]:
        """From the dock to the first waypoint, and round the patrol, wherever there is a way."""
        legs = list(zip(waypoints, waypoints[1:] + waypoints[:1], strict=True))
        legs += [(robot.dock, waypoints[0])] if robot.dock and waypoints else []
        paths = [self._path(robot, start, end) for start, end in legs if start != end]
        return [path for path in paths if len(path)]

    def _path(self, robot: Robot, start: Point, end: Point) -> np.ndarray:
        if (key := (start, end, robot.body.radius)) not in self._paths:
            try:
                self._paths[key] = self._terrain.way_to(robot.body, end).path(start)
            except ValueError:  # the point at fault is marked
                self._paths[key] = np.empty((0, 2))
        return self._paths[key]


def _rounded(xy: Point) -> Point:
    x, y = (round(float(value), DECIMALS) + 0.0 for value in xy)
    if not math.isfinite(x + y):
        raise ValueError(f"The point is {[x, y]}. Give x and y in metres.")
    return x, y


def _sentence(text: str | None) -> str:
    return text[0].upper() + text[1:] if text else ""
