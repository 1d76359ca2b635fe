"""`hrsi report`."""

from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.options import ForceFlag, JsonFlag
from hrsi_sim.cli.output import answer, progress_bar


def report(
    run: Annotated[Path, typer.Argument(help="A folder that `hrsi run` wrote.")],
    out: Annotated[
        Path | None, typer.Option(help="The page to write.", show_default="RUN/report.html")
    ] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Write one self-contained HTML page about a run: encounters, driving, scores and anomalies."""
    stored = hrsi_sim.Run.open(run)
    with progress_bar("Reading the run") as progress:
        findings = hrsi_sim.report(stored, out, force=force, progress=progress)
    answer(json, findings, f"Saved {findings['report']}")
