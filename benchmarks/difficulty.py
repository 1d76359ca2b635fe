"""Does a patrol get harder with a building's difficulty? `python -m benchmarks.difficulty`."""

import math
import tempfile
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import typer
from scipy.stats import spearmanr

from hrsi_sim import Scenario
from hrsi_sim.buildings import generate_map
from hrsi_sim.buildings.levels import DIFFICULTIES
from hrsi_sim.cli.output import print_table, progress_bar, say
from hrsi_sim.world.world import World

FLOOR_EACH = 25.0  # m² for each person, so that every level is as crowded as the others
ABOUT_TURN = 1.0  # m at the start of each leg, left out of the pace, or short legs would seem hard
# One manner for every leg, since the luck of the draw would swamp what the building does.
STEADY = {
    "pace": 1,
    "stop_gap": 0.45,
    "headway": 2,
    "patience": 7,
    "swerve_chance": 1,
    "courtesy_chance": 0,
}
COLUMNS = {
    "area": ("floor, m²", "{:.0f}"),
    "narrow_share": ("narrow", "{:.0%}"),
    "turns": ("turns", "{:.1f}"),
    "dead_ends": ("dead ends", "{:.1f}"),
    "clutter": ("clutter", "{:.0%}"),
}
OUTCOMES = {"pace": "patrol time, s/m", "blocked": "blocked, s an hour"}


def patrol(difficulty: int, seed: int, seconds: float, folder: Path) -> dict[str, float]:
    """The patrol steers by its laser alone, so the run needs no tracker and no classifier."""
    building = generate_map(difficulty, seed)
    building.save(folder / "map.yaml", force=True)
    people = {"count": round(building.measures.area / FLOOR_EACH), "intentions": {}}
    scenario = Scenario(
        map=folder / "map.yaml",
        places=building.places,
        people=people,
        robot={"waypoints": building.waypoints.tolist(), "driving": STEADY},
    )
    world = World(scenario, seed)
    metres = under_way = blocked = 0.0
    while world.time < seconds:
        before = world.fleet.rovers[0].state
        world.step()
        progress = world.fleet.rovers[0].patrol.progress
        blocked += scenario.step * progress.blocked
        if progress.along > ABOUT_TURN:
            under_way += scenario.step
            metres += math.dist(before[:2], world.fleet.rovers[0].state[:2])
    outcomes = {"pace": under_way / metres, "blocked": 3600 * blocked / seconds}
    return {"difficulty": difficulty, "seed": seed, **asdict(building.measures), **outcomes}


def main(seeds: int = 30, first_seed: int = 100, seconds: float = 300.0) -> None:
    """Patrol so many buildings at each level. Tuning used other seeds."""
    rows = []
    with tempfile.TemporaryDirectory() as folder, progress_bar("Patrolling") as progress:
        for difficulty in DIFFICULTIES:
            for seed in range(first_seed, first_seed + seeds):
                rows.append(patrol(difficulty, seed, seconds, Path(folder)))
                progress(len(rows) / (len(DIFFICULTIES) * seeds))
    runs = pd.DataFrame(rows)
    print_table(
        ["level", *(title for title, _ in COLUMNS.values()), *OUTCOMES.values()],
        (
            [
                difficulty,
                *(form.format(group[name].mean()) for name, (_, form) in COLUMNS.items()),
                f"{group.pace.mean():.3f} ± {group.pace.sem():.3f}",
                f"{group.blocked.mean():.0f} ± {group.blocked.sem():.0f}",
            ]
            for difficulty, group in runs.groupby("difficulty")
        ),
    )
    for name, title in OUTCOMES.items():
        rank = spearmanr(runs.difficulty, runs[name])
        say(f"{title}: Spearman's rho {rank.statistic:.2f} over all runs, p = {rank.pvalue:.0e}")


if __name__ == "__main__":
    typer.run(main)
