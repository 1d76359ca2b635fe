"""Simulated people who are given real people's starts and goals, and meet the real robot again."""

from pathlib import Path

import numpy as np
import pandas as pd

import qtc
from hrsi_sim.bodies.route import Route
from hrsi_sim.datasets.open_ground import STEP, walk
from hrsi_sim.intentions import SeenRobot
from hrsi_sim.intentions.acting import notice, take_up
from hrsi_sim.intentions.intention import any_speed
from hrsi_sim.intentions.person import Habits
from hrsi_sim.intentions.walking import Crossing, Passing

KINDS = {"frontal": Passing, "perpendicular": Crossing}
RADII = {"hsr": 0.215, "jackal": 0.215}  # m, half of each robot's width
WALKING = 0.4  # m/s
APPROACH = 3.5  # m from the robot; the course until then is the one that they would have kept
ARRIVING = 0.8  # of their walk; after that, people turn off to wait for their next go
SIDESTEP, BEGUN = 0.25, 0.05  # m off that course, when level and as they begin


def paths(encounter: qtc.Encounter) -> tuple[np.ndarray, np.ndarray]:
    return encounter.human_xy @ (1, 1j), encounter.robot_xy @ (1, 1j)


def simulated(
    real: qtc.Encounter, condition: str, robot: str, random: np.random.Generator
) -> qtc.Encounter:
    """Of the person it takes where and when they set off, and where they were going."""
    human, driven = paths(real)
    sets_off = STEP * np.argmax(np.abs(np.gradient(human, STEP)) > WALKING) - 0.3
    walked = human - human[0]
    goal = human[0] + walked[np.argmax(np.abs(walked) > ARRIVING * np.abs(walked).max())] / ARRIVING
    line = Route(real.robot_xy[[0, -1]], None)
    way = Route(np.array([real.human_xy[0], (goal.real, goal.imag)]), None)
    velocities = np.gradient(driven, STEP)
    cruise = float(np.quantile(np.abs(velocities), 0.7))
    seen = [
        SeenRobot(
            at, velocity, RADII[robot], cruise, line, *line.locate(at.real, at.imag, 3.0), True
        )
        for at, velocity in zip(driven.tolist(), velocities.tolist(), strict=True)
    ]
    speed, kind = any_speed(random), KINDS[condition]
    velocity = speed * way.direction(0.0) * (sets_off < 0)
    person = notice(complex(human[0]), velocity, speed, way, seen[0], Habits.draw(random))
    intention = take_up(kind, str(random.choice(kind.VARIANTS)), person, seen[0], random)
    steps = walk(intention, person, iter(seen), sets_off, lambda me, _: me.walk_to(goal))
    return qtc.Encounter(
        real.times, [(person.position.real, person.position.imag) for _ in steps], real.robot_xy
    )


def measures(encounter: qtc.Encounter, condition: str) -> dict[str, float]:
    human, robot = paths(encounter)
    distances, speeds = encounter.distances, np.abs(human[5:] - human[:-5]) / (5 * STEP)
    closest, first = int(distances.argmin()), int(np.argmax(speeds > WALKING))
    found = {
        "closest distance": distances[closest],
        "speed": np.median(speeds[first : max(closest + 10, first + 1)]),
    }
    if condition == "perpendicular":
        ahead = (human - robot[0]) / (robot[-1] - robot[0])
        crosses = np.argmax(np.sign(ahead.imag) != np.sign(ahead[0].imag)) or -1
        return found | {
            "cross behind": float(((human - robot) / (robot[-1] - robot[0]))[crosses].real < 0)
        }
    near = max(int(np.argmax(distances < APPROACH)), first + 5)
    offsets = ((human - human[near]) / np.exp(1j * np.angle(human[near] - human[first]))).imag
    offsets *= np.sign(((human - robot)[closest] / (human[near] - human[first])).imag)
    found["step aside"] = float(offsets[closest] > SIDESTEP and closest > near)
    if found["step aside"]:
        found["distance of the side step"] = distances[
            near + np.flatnonzero(offsets[near:closest] <= BEGUN)[-1]
        ]
    return found


def compare(dataset: qtc.Dataset, repeats: int = 20, seed: int = 0) -> pd.DataFrame:
    """A row of measures for each real walk, and for each of its simulated twins."""
    random, rows = np.random.default_rng(seed), []
    details = map(dataset.detail, ("condition", "robot", "manner"))
    for real, condition, robot, manner in zip(dataset.encounters, *details, strict=True):
        if condition in KINDS:
            twins = [simulated(real, condition, robot, random) for _ in range(repeats)]
            rows += [
                {
                    "condition": condition,
                    "manner": manner,
                    "people": "real" if each is real else "simulated",
                    "paths": each,
                }
                | measures(each, condition)
                for each in (real, *twins)
            ]
    return pd.DataFrame(rows)


def summary(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    how = dict.fromkeys(["closest distance", "speed", "distance of the side step"], "median")
    return rows.groupby([*by, "people"]).agg(how | {"step aside": "mean", "cross behind": "mean"})


def draw(rows: pd.DataFrame, path: Path) -> None:
    """Along the robot's line from start to goal, with the robot at the origin when closest."""
    from matplotlib.figure import Figure

    groups = list(rows.groupby(["condition", "manner"]))
    figure = Figure((9, 2.3 * len(groups)), layout="constrained")
    for panels, ((condition, manner), group) in zip(
        figure.subplots(len(groups), 2), groups, strict=True
    ):
        real = group[group["people"] == "real"]
        for axes, people, chosen in zip(
            panels, ("real", "simulated"), (real, group.loc[real.index + 1]), strict=True
        ):
            for each in chosen["paths"]:
                human, robot = paths(each)
                turn, origin = (
                    np.exp(-1j * np.angle(robot[-1] - robot[0])),
                    robot[each.distances.argmin()],
                )
                for line, colour in (robot, "#9db8d2"), (human, "#c8560f"):
                    axes.plot(
                        ((line - origin) * turn).real, ((line - origin) * turn).imag, colour, lw=0.8
                    )
            limits = {"xlim": (-5, 5), "ylim": (-2.1, 2.1)}
            axes.set(
                title=f"{condition}, robot {manner}: {people}",
                aspect="equal",
                xlabel="m",
                ylabel="m",
                **limits,
            )
    figure.legend(
        panels[0].lines[:2],
        ["robot, driving to the right", "person"],
        loc="outside lower center",
        ncols=2,
    )
    figure.savefig(path, dpi=110)
