"""Scores a run's tracks against the people whom its laser could have seen."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hrsi_sim.bodies.robot import Pose, RobotState
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.events import Log
from hrsi_sim.reports.stretches import LENGTH, Stretch, steps_between
from hrsi_sim.runs.run import Run
from hrsi_sim.sensors.response import is_due
from hrsi_sim.world.premises import Premises
from tracking import TrackScores, score_tracks

SIGHT = 8.0  # m
MATCH = 0.5  # m between a track and its person
FRAME_INTERVAL = 0.5  # s, at the least
FORGOTTEN = 3.0  # s out of sight, after which a person cannot be expected to keep their track
MOST_FRAMES = 50_000  # in a run; of a longer one, the first part of each stretch is scored
FEWEST_FRAMES = 60  # in a stretch

Frame = dict[Any, tuple[float, float]]


class Sight:
    def __init__(self, run: Run) -> None:
        scenario = self._scenario = run.scenario
        intervals = [steps_between(run, table) or 0 for table in ("truth", "robot", "tracks")]
        common = math.lcm(*intervals)
        self._steps = common and common * math.ceil(FRAME_INTERVAL / scenario.step / common - 1e-6)
        self._frames = max(int(MOST_FRAMES * LENGTH / max(run.simulated_seconds, 1)), FEWEST_FRAMES)
        self._range = min(SIGHT, scenario.robot.laser.max_range)
        self._premises = Premises(run.building, run.building, scenario.calendar, Log())

    def score(self, stretch: Stretch) -> tuple[int, TrackScores]:
        """How many frames were scored, and their scores."""
        frames = list(self._frames_of(stretch)) if self._steps else []
        people, tracks = [seen for seen, _ in frames], [found for _, found in frames]
        return len(frames), score_tracks(people, tracks, MATCH)

    def _frames_of(self, stretch: Stretch) -> Iterator[tuple[Frame, Frame]]:
        """People in sight and tracks, both relative to the laser, so that being lost is no fault.

        A track of someone who is out of sight counts neither for nor against.
        """
        robot = stretch.while_awake("robot")
        robot = robot[np.rint(robot["time"] / self._scenario.step) % self._steps == 0]
        if rate := self._scenario.robot.laser.rate:
            robot = robot[is_due(rate, robot["time"], self._scenario.step)]
        robot = robot[: self._frames]
        truth, tracks = (_at(stretch.table(name), robot["time"]) for name in ("truth", "tracks"))
        last_seen: dict[int, tuple[float, int]] = {}  # and how often they have come back
        patience = max(FORGOTTEN, self._steps * self._scenario.step) + 1e-6
        for row, (people, places), (ids, found) in zip(
            robot.itertuples(), truth, tracks, strict=True
        ):
            pose = self._laser(row.x, row.y, row.yaw)
            places = _relative(places, pose)
            found = _relative(found, self._laser(row.believed_x, row.believed_y, row.believed_yaw))
            seen = self._in_sight(places, pose, self._walls(stretch, row.time))
            near = np.abs(found[:, None] - places) <= MATCH
            excused = near.any(axis=1) | (np.abs(found) > self._range)
            counted = near[:, seen].any(axis=1) | ~excused
            names = []
            for person in people[seen].tolist():
                time, returns = last_seen.get(person, (row.time, 0))
                last_seen[person] = row.time, returns + (row.time - time > patience)
                names.append((person, last_seen[person][1]))
            yield _frame(names, places[seen]), _frame(ids[counted].tolist(), found[counted])

    def _laser(self, x: float, y: float, yaw: float) -> Pose:
        return RobotState(x, y, yaw).ahead(self._scenario.robot.body.laser_offset)

    def _in_sight(self, places: np.ndarray, pose: Pose, walls: Walls) -> np.ndarray:
        distances, bearings = np.abs(places), np.angle(places)
        free = walls.cast(pose, np.column_stack([np.cos(bearings), np.sin(bearings)]), self._range)
        ahead = np.abs(bearings) <= self._scenario.robot.laser.field_of_view / 2
        return ahead & (distances <= np.minimum(free, self._range))

    def _walls(self, stretch: Stretch, time: float) -> Walls:
        present = self._premises.present
        if present:
            present.update({name: name in stretch.fixtures for name in present})
            for event in stretch.events:
                if event.kind == "fixture" and event.time < time:
                    present[event.subject] = event.value == "present"
        return self._premises.layout()[1]


def _at(table: pd.DataFrame, times: pd.Series) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The ids, and the positions as complex numbers, at each time."""
    ids, places = table["id"].to_numpy(), table["x"].to_numpy() + 1j * table["y"].to_numpy()
    firsts, lasts = (table["time"].searchsorted(times + margin) for margin in (-1e-6, 1e-6))
    return ((ids[a:b], places[a:b]) for a, b in zip(firsts, lasts, strict=True))


def _relative(places: np.ndarray, pose: Pose) -> np.ndarray:
    return (places - complex(*pose[:2])) * complex(math.cos(pose[2]), -math.sin(pose[2]))


def _frame(names: list[Any], places: np.ndarray) -> Frame:
    return {name: (xy.real, xy.imag) for name, xy in zip(names, places.tolist(), strict=True)}
