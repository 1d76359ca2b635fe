"""Three ways to search generated buildings for people: `python -m benchmarks.people_search`."""

import tempfile
from pathlib import Path

import pandas as pd
import typer

from hrsi_sim import Scenario, find_people, generate_map
from hrsi_sim.cli.output import print_table, say
from hrsi_sim.missions.search import STRATEGIES

LEVELS = (2, 5, 8)


def main(seeds: int = 12, first_seed: int = 0) -> None:
    """Search so many buildings at each level. Tuning used seeds from 1000."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.yaml")
        for level in LEVELS:
            for seed in range(first_seed, first_seed + seeds):
                generate_map(level, seed).save(path, force=True)
                scenario = Scenario.load("search").on_map(path)
                for strategy in STRATEGIES:
                    found = find_people(scenario, seed, strategy=strategy)
                    scores = found.share, found.mean_time, found.time_taken, found.false_reports
                    rows.append((level, strategy, seed, *scores))
    runs = pd.DataFrame(
        rows, columns=["level", "strategy", "seed", "share", "each", "all", "false"]
    )
    print_table(
        ["level", "strategy", "found", "time a person, s", "time taken, s", "false reports"],
        (
            (
                *key,
                f"{group.share.mean():.0%} ± {100 * group.share.sem():.0f}",
                f"{group.each.mean():.0f} ± {group.each.sem():.0f}",
                f"{group['all'].mean():.0f}",
                f"{group.false.mean():.1f}",
            )
            for key, group in runs.groupby(["level", "strategy"], sort=False)
        ),
    )
    paired = runs.pivot_table(["share", "each"], ["level", "seed"], "strategy")
    for baseline in STRATEGIES[1:]:
        more, sooner = (paired[n, "coverage"] - paired[n, baseline] for n in ("share", "each"))
        say(
            f"coverage less {baseline}: {100 * more.mean():+.1f} ± {100 * more.sem():.1f} points "
            f"found, {sooner.mean():+.0f} ± {sooner.sem():.0f} s a person"
        )


if __name__ == "__main__":
    typer.run(main)
