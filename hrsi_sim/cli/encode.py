"""`hrsi encode`."""

from pathlib import Path
from typing import Annotated

import typer

from hrsi_sim.cli import reading
from hrsi_sim.cli.output import JsonFlag, print_json, print_table, say


def encode(
    file: Annotated[Path, typer.Argument(help="The paths of a person and a robot.")],
    raw: Annotated[bool, typer.Option("--raw", help="Neither resample nor smooth.")] = False,
    variant: Annotated[str, typer.Option(help="b, c or bc.")] = "c",
    dead_band: Annotated[float, typer.Option(help="m/s up to which motion counts as 0.")] = 0.05,
    distance_threshold: Annotated[float, typer.Option(help="m within which bc is c.")] = 1.22,
    collapse: Annotated[bool, typer.Option(help="Reduce runs of one state to one.")] = True,
    validate: Annotated[bool, typer.Option(help="Insert the states that motion implies.")] = True,
    columns: reading.Columns = None,
    length_unit: reading.LengthUnit = None,
    time_unit: reading.TimeUnit = None,
    frame_rate: reading.FrameRate = None,
    human: reading.HumanId = None,
    robot: reading.RobotId = None,
    robot_file: reading.RobotFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a trajectory file as QTC states."""
    import qtc

    options = reading.read_options(columns, length_unit, time_unit, frame_rate, human, robot)
    encounter = qtc.read_encounter(file, options, robot_path=robot_file)
    sequence = qtc.encode(
        encounter.human_xy,
        encounter.robot_xy,
        encounter.times,
        variant=variant.lower(),
        dead_band=dead_band,
        collapse=collapse,
        validate=validate,
        distance_threshold=distance_threshold,
        smoothing=None if raw else qtc.Smoothing(),
    )
    starts, ends = sequence.start_times.round(6), sequence.end_times.round(6)
    states = list(zip(sequence, sequence.numbers, starts, ends, strict=True))
    if as_json:
        listed = [
            {"label": state.label, "number": number, "start": start, "end": end}
            for state, number, start, end in states
        ]
        print_json({"states": listed, "gaps": sequence.gaps, **encounter.measures()})
        return
    print_table(
        ["start, s", "end, s", "state", "number", "meaning"],
        [
            (f"{start:.2f}", f"{end:.2f}", state, number, state.describe())
            for state, number, start, end in states
        ],
    )
    for start, end in sequence.gaps:
        say(f"A position is missing from {start:.2f} s to {end:.2f} s.")
