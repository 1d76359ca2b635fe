"""Arguments and options that several commands share."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hrsi_sim

if TYPE_CHECKING:
    from hrsi_sim import Scenario

ScenarioArgument = Annotated[
    str, typer.Argument(help="A YAML file, or a built-in one such as office.")
]
MapOption = Annotated[
    Path | None, typer.Option("--map", help="A ROS map_server YAML file to use instead.")
]
PeopleOption = Annotated[int | None, typer.Option(help="How many people are present.")]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same results.")]
WorkersOption = Annotated[int | None, typer.Option(help="How many processes share the work.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="tcp://HOST:PORT", help="Run on this Dask cluster.")
]


def load_scenario(source: str, map_file: Path | None, people: int | None) -> "Scenario":
    scenario = hrsi_sim.Scenario.load(source)
    scenario = scenario.on_map(map_file) if map_file else scenario
    return scenario if people is None else scenario.changed({"people.count": people})


def default_folder(folder: Path, force: bool) -> Path:
    """Without --out or --force, results go beside earlier ones, in a numbered folder."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if force or not path.exists())
