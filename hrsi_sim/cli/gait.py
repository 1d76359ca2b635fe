"""`hrsi gait`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hrsi_sim.cli.options import ForceFlag, JsonFlag
from hrsi_sim.cli.output import print_json, print_table, say

MEASURES = {"leg_length": ".2f", "speed": ".2f", "step_length": ".3f", "cadence": ".1f"}
ERRORS = {"step_length": "+.3f", "cadence": "+.1f", "joints": ".3f"}


def gait(
    files: Annotated[list[Path], typer.Argument(help="Walks, as BVH or AMC files.")],
    out: Annotated[Path | None, typer.Option(help="Store the gait in this JSON file.")] = None,
    skeleton: Annotated[
        Path | None, typer.Option(help="The ASF file, if it is not beside the AMC files.")
    ] = None,
    unit: Annotated[
        float | None, typer.Option(help="The files' unit of length in metres, such as 0.01.")
    ] = None,
    frame_rate: Annotated[
        float | None, typer.Option(help="Frames a second; AMC files are taken to have 120.")
    ] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Measure captured walks, learn their gait, and test it on each walk left out."""
    from hrsi_sim.mocap import GaitCycle, read_walk
    from hrsi_sim.mocap.validation import leave_one_out

    walks = [read_walk(file, skeleton=skeleton, unit=unit, frame_rate=frame_rate) for file in files]
    cycle = GaitCycle.fit(walks)
    errors = leave_one_out(walks) if len(walks) > 1 else []
    if out:
        cycle.save(out, force)
    if json:
        rows = [
            {"file": str(file), **{name: getattr(walk, name) for name in MEASURES}}
            | {"left_out": asdict(errors[index]) if errors else None}
            for index, (file, walk) in enumerate(zip(files, walks, strict=True))
        ]
        print_json({"walks": rows, "explained": cycle.explained, "gait": out and str(out)})
        return
    headings = ["walk", "leg, m", "speed, m/s", "step, m", "steps a minute"]
    print_table(headings, ([walk.name, *_cells(walk, MEASURES)] for walk in walks))
    if errors:
        print_table(
            ["left out", "step, m", "steps a minute", "knees and ankles, m"],
            ([walk.name, *_cells(each, ERRORS)] for walk, each in zip(walks, errors, strict=True)),
            title="\nErrors of the gait of the other walks",
        )
    say(
        f"\nThe cycle's plane holds {sum(cycle.explained[:2]):.1%} of the variance, "
        f"and its {len(cycle.explained)} components {sum(cycle.explained):.1%}."
    )
    if out:
        say(f"Stored the gait in {out}")


def _cells(measured: object, styles: dict[str, str]) -> list[str]:
    return [format(getattr(measured, name), style) for name, style in styles.items()]
