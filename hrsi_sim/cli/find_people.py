"""`hrsi find-people`."""

from dataclasses import asdict
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.options import JsonFlag, MapOption, SeedOption, load_scenario
from hrsi_sim.cli.output import answer, progress_bar


def find_people(
    scenario: Annotated[str, typer.Argument(help="A YAML file, or a built-in one.")] = "search",
    map_file: MapOption = None,
    people: Annotated[int | None, typer.Option(help="How many people there are to find.")] = None,
    strategy: Annotated[str, typer.Option(help="coverage, random or patrol.")] = "coverage",
    seed: SeedOption = 0,
    duration: Annotated[str | None, typer.Option(help="The limit, such as 10min.")] = None,
    json: JsonFlag = False,
) -> None:
    """Have the robot search for people who wander, and score the share found and the time."""
    chosen = load_scenario(scenario, map_file, people)
    with progress_bar("Searching") as progress:
        found = hrsi_sim.find_people(chosen, seed, duration, strategy=strategy, progress=progress)
        progress(1.0)
    scores = {name: getattr(found, name) for name in ("share", "time_taken", "mean_time")}
    answer(
        json,
        scores | asdict(found),
        f"Found {len(found.times)} of {found.people} people ({found.share:.0%}) in "
        f"{found.time_taken:.0f} s, driving {found.distance:.0f} m.",
        f"Times of the finds, s: {', '.join(f'{time:.0f}' for time in found.times) or 'none'}",
        f"False reports: {found.false_reports}",
    )
