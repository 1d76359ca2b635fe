"""`hrsi sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.metrics import say_why_empty
from hrsi_sim.cli.options import ExportOption, ForceFlag, JsonFlag, SchedulerOption
from hrsi_sim.cli.output import note, print_estimates, print_json, progress_bar, say
from hrsi_sim.cores import usable_cores

if TYPE_CHECKING:
    from hrsi_sim.sweeps import SweepResult

FAILURES_SHOWN = 10


def sweep(
    file: Annotated[Path, typer.Argument(help="A YAML file of settings and seeds.")],
    out: Annotated[Path, typer.Option(help="The folder for results. Finished runs are skipped.")],
    workers: Annotated[
        int | None, typer.Option(help="How many processes run it.", show_default="one a core")
    ] = None,
    scheduler: SchedulerOption = None,
    keep_runs: Annotated[
        bool, typer.Option("--keep-runs", help="Store each whole run, to view or measure later.")
    ] = False,
    export: ExportOption = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Run a grid of settings and seeds, and give one table with confidence intervals and a plot."""
    if workers is None and scheduler is None:
        workers = usable_cores()
    with progress_bar("Sweeping") as progress:
        result = hrsi_sim.sweep(
            file,
            out,
            workers=workers,
            scheduler=scheduler,
            force=force,
            progress=progress,
            keep_runs=keep_runs,
            export=export or (),
        )
    failed = result.runs[result.runs["error"] != ""]
    if json:
        counts = {"runs": len(result.runs), "skipped": result.skipped, "failed": len(failed)}
        figures = {"cpu_seconds": result.cpu_seconds, "summary": result.summary.to_dict("records")}
        figures["differences"] = result.differences.to_dict("records")
        more = {"empty": result.empty, "exported": result.exported}
        print_json({"sweep": str(out), **counts, **figures, **more})
    else:
        if any_finished := len(failed) < len(result.runs):
            _print_summary(result)
            reasons = {name: why for name, why in result.empty.items() if name in result.plotted}
            say_why_empty(reasons, " in some runs")
        say(f"\n{len(result.runs)} runs: {result.skipped} already finished, {len(failed)} failed.")
        tables = ["summary.csv", "differences.csv", "runs.csv", *(p.name for p in result.exported)]
        saved = f"{', '.join(tables)} and plot.png" if any_finished else "the errors as runs.csv"
        say(f"Saved {saved} in {out}")
    for run in failed.head(FAILURES_SHOWN).to_dict("records"):
        names = failed.columns[: list(failed.columns).index("seed") + 1]
        note(f"Failed with {', '.join(f'{name} {run[name]}' for name in names)}: {run['error']}")
    if len(failed):
        raise typer.Exit(1)


def _print_summary(result: "SweepResult") -> None:
    from hrsi_sim.sweeps.tables import rounded

    settings = result.summary.columns[: list(result.summary.columns).index("metric")]
    headings = ({name: name for name in names} for names in (settings, result.plotted))
    print_estimates(rounded(result.summary, result.differences, *headings).values())
