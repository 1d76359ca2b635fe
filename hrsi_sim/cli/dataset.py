"""`hrsi dataset`."""

from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli import reading
from hrsi_sim.cli.options import ForceFlag, JsonFlag, SchedulerOption, SeedOption, WorkersOption
from hrsi_sim.cli.output import print_json, print_table, progress_bar, say


def dataset(
    count: Annotated[int, typer.Option(help="How many encounters to simulate.")],
    out: Annotated[Path, typer.Option(help="The folder to store them in.")],
    maps: Annotated[
        list[Path] | None, typer.Option("--map", help="A ROS map_server YAML file. Repeatable.")
    ] = None,
    scenarios: Annotated[
        list[str] | None,
        typer.Option("--scenario", help="Gives the robot, its laser and a map. Repeatable."),
    ] = None,
    seed: SeedOption = 0,
    busy: Annotated[bool, typer.Option("--busy", help="Many bystanders, as in a run.")] = False,
    varied: Annotated[
        bool, typer.Option("--varied", help="Robots of many sizes, speeds and manners.")
    ] = False,
    open_ground: Annotated[
        bool, typer.Option("--open-ground", help="Exact positions, with no map or laser. Quick.")
    ] = False,
    social: Annotated[
        bool, typer.Option("--social", help="Also approaching, following and watching.")
    ] = False,
    hard_for: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help='Keep only what this model, or "default", gets wrong.'),
    ] = None,
    perception: reading.PartsFile = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Simulate labelled encounters, and store them as the laser and the tracker saw them."""
    from hrsi_sim.datasets.making import describe

    chosen = [hrsi_sim.Scenario.load(name) for name in scenarios or ["office"] * bool(maps)]
    if maps:
        chosen = [scenario.on_map(path, fit_people=False) for scenario in chosen for path in maps]
    model = reading.load_model(Path(hard_for)) if hard_for else None
    with progress_bar("Simulating encounters") as progress:
        encounters = hrsi_sim.make_dataset(
            count,
            chosen,
            seed,
            out,
            busy=busy,
            varied=varied,
            open_ground=open_ground,
            hard_for=model,
            social=social,
            perception=reading.load_parts(perception),
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    labels = describe(encounters)
    if json:
        print_json({"count": len(encounters.labels), "dataset": str(out), "labels": labels})
        return
    print_table(
        ["label", "encounters", "missed", "robot stopped"],
        (
            (label, group["count"], group["missed"], f"{group['robot_stopped']:.0%}")
            for label, group in labels.items()
        ),
    )
    say(f"\nStored {len(encounters.labels)} encounters in {out}")
