"""`hrsi check`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.options import ForceFlag, JsonFlag, default_folder
from hrsi_sim.cli.output import print_json, print_table, progress_bar, say

FOLDER = Path("runs/check")


def check(
    file: Annotated[Path, typer.Argument(help="A YAML file of scenarios and expectations.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for junit.xml and failed runs.", show_default=str(FOLDER)),
    ] = None,
    clips: Annotated[bool, typer.Option(help="Make a replay clip of each failure.")] = True,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Run scenarios with expectations, write JUnit XML, and exit with 1 if any is not met."""
    out = out or default_folder(FOLDER, force)
    with progress_bar("Checking") as progress:
        outcomes = hrsi_sim.check(file, out, clips=clips, force=force, progress=progress)
    failed = [outcome for outcome in outcomes if outcome.status != "passed"]
    passed, junit = len(outcomes) - len(failed), out / "junit.xml"
    if json:
        results = [asdict(outcome) for outcome in outcomes]
        print_json({"passed": passed, "failed": len(failed), "junit": junit, "results": results})
    else:
        print_table(
            ["check", "seed", "expectation", "result"],
            ((each.check, each.seed, each.expectation, each.status) for each in outcomes),
        )
        for outcome in failed:
            say(f"\nFAILED {outcome.check}: {outcome.expectation}\n{outcome.details}")
        say(f"\n{passed} passed, {len(failed)} failed. See {junit}")
    if failed:
        raise typer.Exit(1)
