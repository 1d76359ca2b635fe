"""`hrsi run` and `hrsi demo`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import hrsi_sim
from hrsi_sim.cli import reading
from hrsi_sim.cli.options import ForceFlag, JsonFlag, ScenarioOptions, SeedOption, default_folder
from hrsi_sim.cli.output import (
    answer,
    describe_error,
    note,
    print_table,
    progress_bar,
    say,
)

DEMO_FOLDER = Path("runs/demo")
DEMO_SECONDS = 900.0
DEMO_ROWS = 20


def run(
    scenario: ScenarioOptions,
    out: Annotated[Path, typer.Option(help="The folder to store the run in.")],
    seed: SeedOption = 0,
    duration: Annotated[str | None, typer.Option(help="Such as 90, 10min, 8h or 30d.")] = None,
    model: reading.ModelFile = None,
    perception: reading.PartsFile = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on an interrupted run.")] = False,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Simulate a scenario, track the people in it, and classify and record each encounter."""
    from hrsi_sim.cli.first_run import compiling_on_two_cores
    from hrsi_sim.runs.summary import summarise

    parts = reading.load_parts(perception, model)
    with progress_bar("Simulating") as progress, compiling_on_two_cores():
        result = hrsi_sim.simulate(
            scenario,
            seed,
            duration,
            out,
            force=force,
            resume=resume,
            progress=progress,
            perception=parts,
        )
    summary = summarise(result)
    if not json:
        _print_summary(summary)
    answer(json, summary, _replay_hint(result))


def demo(
    out: Annotated[
        Path | None, typer.Option(help="The folder to store the run in.", show_default="runs/demo")
    ] = None,
    seed: SeedOption = 0,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Patrol an office for a quarter of an hour, and see what the robot makes of its encounters."""
    from hrsi_sim.cli.first_run import compiling_on_two_cores
    from hrsi_sim.rendering import save_picture
    from hrsi_sim.runs.summary import summarise

    out = out or default_folder(DEMO_FOLDER, force)
    office = hrsi_sim.Scenario.load("office")
    with (
        progress_bar("Simulating (the first run also compiles)") as progress,
        compiling_on_two_cores(),
    ):
        result = hrsi_sim.simulate(office, seed, DEMO_SECONDS, out, force=force, progress=progress)
    summary, picture = summarise(result), out / "replay.png"
    if not json:
        _print_encounters(result)
        _print_summary(summary)
    try:
        save_picture(result, picture)
    except OSError as error:  # the run is stored, so missing system libraries are not fatal
        note(f"Warning: there is no picture. {describe_error(error)}")
    saved = [f"Saved a picture as {picture}"] if picture.exists() else []
    answer(json, summary | {"picture": picture if saved else None}, *saved, _replay_hint(result))


def _print_encounters(result: "hrsi_sim.Run") -> None:
    from hrsi_sim.runs.summary import with_intention

    first = with_intention(result.table("encounters")).sort_values("start").head(DEMO_ROWS)
    print_table(
        ["start", "true label", "predicted", "p", "seen", "right", "closest", "robot"],
        (
            (
                f"{row.start:.0f} s",
                row.true_label,
                row.label,
                f"{row.probability:.2f}",
                f"{row.observed:.0%}",
                "yes" if row.label == row.true_label else "NO",
                f"{row.least_distance:.1f} m",
                row.outcome.replace("_", " "),
            )
            for row in first.itertuples()
        ),
        title=f"The first {len(first)} encounters with people who had an intention:\n",
    )
    say()


def _print_summary(summary: dict[str, Any]) -> None:
    count, seconds = summary["encounters"], summary["simulated_seconds"]
    say(f"{count} encounter{'s' * (count != 1)} in {seconds:,.10g} simulated seconds.")
    if not count:
        return
    groups = summary["by_true_label"] | {
        "all with an intention": summary["with_intention"],
        "all, with bystanders": summary,
    }
    say()
    print_table(
        ["true label", "encounters", "accuracy"],
        (
            (name, group["encounters"], f"{group['accuracy']:.0%}")
            for name, group in groups.items()
            if group["encounters"]
        ),
    )
    say()


def _replay_hint(result: "hrsi_sim.Run") -> str:
    """With a command that works even if this environment is not activated."""
    here = Path(sys.argv[0])
    if here.stem != "hrsi":
        program = [sys.executable, "-m", "hrsi_sim"]
    elif shutil.which("hrsi") == str(here):
        program = ["hrsi"]
    else:
        program = [str(here.relative_to(Path.cwd()) if here.is_relative_to(Path.cwd()) else here)]
    return "Open the replay with: " + shlex.join([*program, "view", str(result.path)])
