"""Simulated groups beside the labelled groups of ETH and UCY. DATA holds eth-ucy/ and maps/.

python -m benchmarks.groups DATA [--seeds 2] [--first-seed 10]

Spacing is the median distance to the nearest companion while all of a group walk. A group is
together while no two of its members are over 2.5 m apart. Exits with 1 if a building's groups are
together less than 90% of the time, or if a spacing is over 20% from the held-out recordings'.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer
from shapely import box

from benchmarks.commands import TEST_MAPS
from crowd import Crowd, GridMap
from hrsi_sim import Scenario, simulate
from hrsi_sim.settings.clock import HOUR

FITTED, HELD_OUT = ("eth", "zara01"), ("hotel", "zara02")
SAMPLE = 0.4  # s, as in the recordings
WALKING = 0.3  # m/s
TOGETHER, LEAST_SHARE, TOLERANCE = 2.5, 0.9, 0.2
GROUPS = {"couple": {"count": 6, "group_size": 2}, "trio": {"count": 6, "group_size": 3}}
STREET = 24.0, 10.0  # m
STREET_SIZES = {1: 0.66, 2: 0.24, 3: 0.06, 4: 0.04}  # shares of parties in the fitted recordings
MUSEUM_VISIT = Path(__file__).parents[1] / "examples/museum_visit.yaml"


class Walks(NamedTuple):
    rows: pd.DataFrame  # t, id, x, y
    groups: list[list[int]]


def recorded(folder: Path, name: str) -> Walks:
    lines = (folder / f"{name}_groups.txt").read_text("utf-8").splitlines()
    groups = [sorted(set(map(int, line.split()))) for line in lines]
    return Walks(pd.read_csv(folder / f"{name}.csv"), [each for each in groups if len(each) > 1])


def in_a_street(seed: int, duration: float) -> Walks:
    """A party enters at either end every 4 s on average. Only the middle 16 m are measured."""
    random, (length, width) = np.random.default_rng(seed), STREET
    people = Crowd(GridMap.from_polygon(box(0, 0, length, width)), seed)
    ends = box(0, 0, 1, width), box(length - 1, 0, length, width)
    rows, groups = [], []
    for sample in range(round(duration / SAMPLE)):
        if random.random() < SAMPLE / 4:
            size = random.choice(list(STREET_SIZES), p=list(STREET_SIZES.values()))
            end, middle = random.integers(2), (random.random() * (width - 5) + 2.5)
            start = np.add(random.uniform(-0.9, 0.9, (size, 2)), ((length - 1.5, 1.5)[end], middle))
            groups.append(people.add(start, ends[end], group=True).tolist())
        people.step(SAMPLE)
        rows += [
            (sample * SAMPLE, id, x, y)
            for id, (x, y) in zip(people.ids, people.positions, strict=True)
            if 4 < x < length - 4
        ]
    table = pd.DataFrame(rows, columns=["t", "id", "x", "y"])
    return Walks(table, [each for each in groups if len(each) > 1])


def in_a_building(scenario: Scenario, seed: int) -> Walks:
    """Only the times at which someone moves are kept, or the nights would flatter the figures."""
    record = {"record.truth": SAMPLE, "record.robot": None, "record.tracks": None}
    run = simulate(scenario.changed(record | {"record.scans": None}), seed)
    hours = []
    for start in np.arange(0, run.simulated_seconds, HOUR):
        rows = run.table("truth", start + SAMPLE / 2, start + HOUR + SAMPLE / 2)
        moving = np.hypot(rows.vx, rows.vy) > WALKING
        hours.append(rows[rows.time.isin(rows.time[moving])].rename(columns={"time": "t"}))
    members = run.table("people").query("group >= 0").groupby("group")["id"]
    return Walks(pd.concat(hours), members.agg(list).tolist())


def buildings(maps: Path) -> Iterator[tuple[str, Scenario]]:
    office = Scenario.load("office").changed({"people.count": 6, "people.kinds": GROUPS})
    yield "care-home", Scenario.load("care-home")
    yield "museum visit", Scenario.load(MUSEUM_VISIT)
    yield "office", office.changed({"duration": HOUR})
    office = office.changed({"duration": HOUR / 3})
    for model in ("social-force", "orca"):
        yield f"office, {model}", office.changed({"people.model": model})
    for name in TEST_MAPS:
        yield name, office.on_map(next((maps / name).glob("*.yaml")))


def measure(walks: list[Walks]) -> dict[str, float]:
    """Each member counts once at each sample at which their whole group is in view."""
    samples, alone = [], []
    for number, (rows, groups) in enumerate(walks):
        rows = rows.sort_values(["id", "t"]).assign(xy=lambda each: each.x + 1j * each.y)
        steps = rows.groupby("id")[["t", "x", "y"]].diff()
        rows["speed"] = np.hypot(steps.x, steps.y) / steps.t
        single = ~rows["id"].isin([id for group in groups for id in group])
        alone += rows[single & (rows.speed > WALKING)].groupby("id").speed.mean().tolist()
        for index, group in enumerate(groups):
            own = rows[rows["id"].isin(group)].dropna()
            own = own[own.groupby("t")["id"].transform("size") == len(group)]
            own = own.sort_values(["t", "id"])
            xy, speeds = (own[name].to_numpy().reshape(-1, len(group)) for name in ("xy", "speed"))
            distances = np.abs(xy[:, :, None] - xy[:, None])
            columns = {
                "nearest": np.sort(distances)[:, :, 1].ravel(),
                "together": (distances.max(axis=(1, 2)) <= TOGETHER).repeat(len(group)),
                "walking": (speeds > WALKING).all(axis=1).repeat(len(group)),
                "moving": (speeds > WALKING).any(axis=1).repeat(len(group)),
                "speed": speeds.ravel(),
            }
            samples.append(pd.DataFrame(columns).assign(group=f"{number} {index}"))
    every = pd.concat(samples)
    walking = every[every.walking]
    return {
        "groups": every.group.nunique(),
        "spacing": walking.nearest.median(),
        "10%": walking.nearest.quantile(0.1),
        "90%": walking.nearest.quantile(0.9),
        "speed / alone": walking.groupby("group").speed.mean().mean() / np.mean(alone),
        "together": every.together.mean(),
        "while moving": every.together[every.moving].mean(),
    }


def main(data: Path, seeds: int = 2, first_seed: int = 10) -> None:
    """Seeds under 10 were used in fitting."""
    chosen, folder = range(first_seed, first_seed + seeds), data / "eth-ucy"
    real = {
        "fitted": measure([recorded(folder, name) for name in FITTED]),
        **{name: measure([recorded(folder, name)]) for name in HELD_OUT},
        "held out": measure([recorded(folder, name) for name in HELD_OUT]),
    }
    street = {"street": measure([in_a_street(seed, HOUR / 2) for seed in chosen])}
    indoors = {
        name: measure([in_a_building(scenario, seed) for seed in chosen])
        for name, scenario in buildings(data / "maps")
    }
    table = pd.DataFrame(real | street | indoors).T
    table["from held out"] = table.spacing / real["held out"]["spacing"] - 1
    print(table.astype({"groups": int}).round(3).to_string())
    apart = table.loc[list(indoors), ["together", "while moving"]].min(axis=1) < LEAST_SHARE
    unlike = table["from held out"][[*street, *indoors]].abs() > TOLERANCE
    print(
        f"\nThe limits of agreement: a spacing within {TOLERANCE:.0%} of the held-out recordings', "
        f"and a building's groups together for at least {LEAST_SHARE:.0%} of the time.\n"
        "The two sets of real recordings differ in spacing by "
        f"{table['from held out']['fitted']:+.1%} themselves."
    )
    for name in unlike.index[unlike]:
        print(f"Outside them: {name}, whose spacing is {table['from held out'][name]:+.1%} off.")
    for name in apart.index[apart]:
        print(f"Outside them: {name}, whose groups are too often apart.")
    sys.exit(int(apart.any() or unlike.any()))


if __name__ == "__main__":
    typer.run(main)
