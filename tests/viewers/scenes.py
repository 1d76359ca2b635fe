"""A scripted run whose every position is known, independent of the simulator."""

import numpy as np
import pandas as pd

import qtc
from crowd import GridMap
from tracking import Scan

CLASSES = ["blocking", "passing_left", "passing_right"]
ROBOT_SPEED = 0.5
# person: when they draw level with the robot, their y, and the predicted and true label
PEOPLE = {
    1: (5.0, 1.0, "passing_left", "passing_left"),
    2: (25.0, -1.0, "blocking", "passing_right"),
    3: (26.0, 1.5, "passing_left", "passing_left"),
}
HALF_LENGTH = 3.0  # s of an encounter either side of that moment
PILLAR = (4.0, -2.0)
DOOR = (2.0, 2.0)


def robot_xy(times):
    return np.column_stack([ROBOT_SPEED * np.atleast_1d(times), 0 * np.atleast_1d(times)])


def person_xy(person, times):
    level, y = PEOPLE[person][:2]
    times = np.atleast_1d(times)
    return np.column_stack([ROBOT_SPEED * level - (times - level), y + 0 * times])


def head_on(side=1.0, epoch=0.0):
    """The person passes on the robot's left, or with a negative side on its right."""
    times = np.arange(20, 81) / 10
    return qtc.Encounter(epoch + times, person_xy(1, times) * (1, side), robot_xy(times))


def rotated_hall():
    """From x = -5 to 25 and y = -4 to 4, in a grid that is turned by a quarter."""
    blank = GridMap(np.zeros((300, 80)), 0.1, (25.0, -4.0, np.pi / 2))
    x, y = PILLAR
    return blank.with_obstacles(
        [[(x - 0.1, y - 0.4), (x + 0.1, y - 0.4), (x + 0.1, y + 0.4), (x - 0.1, y + 0.4)]]
    )


class ScriptedRun:
    name = "scripted"
    classes = CLASSES
    robot_radius = 0.3

    def __init__(self, seconds=40.0):
        self.simulated_seconds, self.grid = seconds, rotated_hall()
        self.goals = np.array([(20.0, 0.0)])
        self.fixtures = {"door": np.add(DOOR, [(-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3)])}
        self.requests = []
        times = np.arange(1, 401) / 10
        truth = pd.concat(_walk(person, times) for person in PEOPLE).sort_values("time")
        robot = pd.DataFrame(robot_xy(times), columns=["x", "y"])
        robot = robot.assign(believed_x=robot["x"], believed_y=robot["y"], believed_yaw=0.0)
        spread = {"var_x": 0.001, "cov_xy": 0.0, "var_y": 0.001}
        door = {"kind": "fixture", "subject": "door", "value": ["present", "absent"]}
        self.tables = {
            "truth": truth,
            "robot": robot.assign(time=times, id=0, yaw=0.0, speed=ROBOT_SPEED),
            "tracks": truth.assign(id=truth["id"] + 100, robot=0, **spread),
            "states": pd.concat(_states(person, times) for person in PEOPLE),
            "encounters": pd.DataFrame([_encounter(person) for person in PEOPLE]),
            "events": pd.DataFrame({"time": [3.0, 6.0], **door}),
        }

    def table(self, name, start=None, end=None):
        self.requests.append((name, start, end))
        rows = self.tables[name]
        return rows if start is None else rows[rows["time"].between(start - 1e-9, end + 1e-9)]

    def scan_at(self, time):
        time = np.floor(time * 10 + 1e-6) / 10
        return Scan(
            time, np.full(181, 3.5), -np.pi / 2, np.pi / 180, 0.05, 30.0, (*robot_xy(time)[0], 0.0)
        )


def _walk(person, times):
    times = times[np.abs(times - PEOPLE[person][0]) < 5]
    table = pd.DataFrame(person_xy(person, times), columns=["x", "y"])
    return table.assign(time=times, id=person, vx=-1.0, vy=0.0)


def _states(person, times):
    """Both approach until they are level and then part; the belief rises steadily."""
    level, y, predicted, _ = PEOPLE[person]
    times = times[np.abs(times - level) < HALF_LENGTH + 0.01]
    sides = "++" if y > 0 else "--"
    numbers = [qtc.State(("--" if time < level else "++") + sides).number for time in times]
    belief = np.linspace(0.4, 1.0, len(times))
    columns = ["human_x", "human_y", "robot_x", "robot_y"]
    table = pd.DataFrame(np.hstack([person_xy(person, times), robot_xy(times)]), columns=columns)
    chances = {name: belief if name == predicted else (1 - belief) / 2 for name in CLASSES}
    return table.assign(time=times, encounter=person, state=numbers, robot_yaw=0.0, **chances)


def _encounter(person):
    level, y, predicted, true = PEOPLE[person]
    return {
        **{"id": person, "robot": 0, "track": person + 100, "person": person},
        **{"start": level - HALF_LENGTH, "end": level + HALF_LENGTH, "intention_start": level - 2},
        **{"label": predicted, "probability": 1.0, "true_label": true, "least_distance": abs(y)},
    }
