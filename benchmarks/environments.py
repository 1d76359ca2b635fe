"""Gymnasium steps beside IR-SIM: python -m benchmarks.environments

It needs `pip install ir-sim pyrvo`.
Both simulate a robot with a 360-ray laser in a corridor, in steps of 0.1 s. IR-SIM's people are
discs that avoid each other by ORCA, and it has no tracker.
"""

import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import typer
import yaml

from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import print_json, print_table

CORRIDOR = "hrsi_sim:hrsi/Corridor-v1"
LENGTH, WIDTH, STEP, RAYS = 30.0, 2.6, 0.1, 360  # m, m, s
PEOPLE, WORLDS, STEPS = (5, 20), 32, 300
ACTION = (0.7, 0.0)


def rate(step: Callable[[], Any], worlds: int, clock: Callable[[], float]) -> float:
    """Steps of a world a second, after a few that compile."""
    for _ in range(STEPS // 10):
        step()
    start = clock()
    for _ in range(STEPS):
        step()
    return STEPS * worlds / (clock() - start)


def ours(people: int, worlds: int, observe: list[str], threads: int = 1) -> Callable[[], Any]:
    """With the resets that it needs."""
    settings = {"people.count": people, "robot.laser.beams": RAYS, "step": STEP}
    envs = gymnasium.make_vec(
        CORRIDOR, worlds, observe=observe, repeat=1, settings=settings, threads=threads
    )
    envs.reset(seed=0)
    return lambda: envs.step(np.tile(ACTION, (worlds, 1)))


def ir_sim(people: int) -> Callable[[], Any]:
    import irsim

    random, corners = np.random.default_rng(0), [[0, 0], [LENGTH, 0], [LENGTH, WIDTH], [0, WIDTH]]
    along, across = np.linspace(4, LENGTH - 2, people), random.uniform(0.5, WIDTH - 0.5, people)
    starts = np.column_stack([along, across, np.zeros(people)]).tolist()
    laser = {"name": "lidar2d", "range_max": 30, "number": RAYS, "angle_range": 1.5 * math.pi}
    walkers = {
        "number": people,
        "distribution": {"name": "manual"},
        "kinematics": {"name": "omni"},
        "shape": {"name": "circle", "radius": 0.2},
        "state": starts,
        "goal": [[3 if row % 2 else LENGTH - 1, y, 0] for row, (_, y, _) in enumerate(starts)],
        "group_behavior": {"name": "orca"},
    }
    robot = {"kinematics": {"name": "diff"}, "state": [1, WIDTH / 2, 0], "goal": [LENGTH, 1, 0]}
    walls = {"shape": {"name": "linestring", "vertices": [*corners, [0, 0]]}, "state": [0, 0, 0]}
    world = {
        "world": {
            "width": LENGTH,
            "height": WIDTH,
            "step_time": STEP,
            "collision_mode": "unobstructed",
        },
        "robot": [robot | {"shape": {"name": "circle", "radius": 0.3}, "sensors": [laser]}],
        "obstacle": [walkers, walls],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "corridor.yaml").write_text(yaml.safe_dump(world), encoding="utf-8")
        simulator = irsim.make(f"{folder}/corridor.yaml", headless=True, log_level="ERROR")
    return lambda: simulator.step(np.array([[0.55 * ACTION[0]], [0.0]]))


def rates(people: int) -> dict[str, float]:
    scan, both, cpu = ["scan"], ["scan", "tracks"], time.process_time
    return {
        "IR-SIM": rate(ir_sim(people), 1, cpu),
        "one world, scan": rate(ours(people, 1, scan), 1, cpu),
        "one world, scan and tracks": rate(ours(people, 1, both), 1, cpu),
        f"{WORLDS} worlds, scan": rate(ours(people, WORLDS, scan), WORLDS, cpu),
        f"{WORLDS} worlds, scan and tracks": rate(ours(people, WORLDS, both), WORLDS, cpu),
        **{
            f"the same by the clock, {threads} thread(s)": rate(
                ours(people, WORLDS, both, threads), WORLDS, time.perf_counter
            )
            for threads in (1, 2)
        },
    }


def main(json: JsonFlag = False) -> None:
    """Steps a CPU second."""
    rate(ours(PEOPLE[0], WORLDS, ["scan"]), WORLDS, time.process_time)  # loads what an ending needs
    columns = {f"{people} people": rates(people) for people in PEOPLE}
    if json:
        print_json(columns)
        return
    first, *_ = each = columns.values()
    print_table(
        ["steps a CPU second", *columns],
        ([name, *(f"{column[name]:,.0f}" for column in each)] for name in first),
    )


if __name__ == "__main__":
    typer.run(main)
