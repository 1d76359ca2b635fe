"""`hrsi encode`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import qtc
from hrsi_sim.cli import reading
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import print_json, print_table, say


def _relation_option(metavar: str, help_text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text, rich_help_panel="Other relations")


Relation = Annotated[str, _relation_option("NAME", "qtc, tpcc, rcc8, ra, cardir, argd or mos.")]
Origin = Annotated[
    tuple[float, float] | None,
    _relation_option("X Y", "tpcc's point of view; by default, the person's start."),
]
Sizes = Annotated[
    tuple[float, float],
    _relation_option("HUMAN ROBOT", "Sides in m of the squares of rcc8 and ra."),
]
Tolerance = Annotated[float, _relation_option("M", "rcc8's margin for touching.")]
Bands = Annotated[
    list[str] | None,
    _relation_option("NAME=M", "A band of argd and its outer edge. Repeatable.", "--band"),
]


def encode(
    file: Annotated[Path, typer.Argument(help="The paths of a person and a robot.")],
    options: reading.FileOptions,
    raw: Annotated[bool, typer.Option("--raw", help="Neither resample nor smooth.")] = False,
    variant: Annotated[str, typer.Option(help="b, c or bc.")] = "c",
    dead_band: Annotated[float, typer.Option(help="m/s up to which motion counts as 0.")] = 0.05,
    distance_threshold: Annotated[float, typer.Option(help="m within which bc is c.")] = 1.22,
    collapse: Annotated[bool, typer.Option(help="Reduce runs of one state to one.")] = True,
    validate: Annotated[bool, typer.Option(help="Insert the states that motion implies.")] = True,
    relation: Relation = "qtc",
    origin: Origin = None,
    sizes: Sizes = (0.5, 0.6),
    tolerance: Tolerance = 0.0,
    bands: Bands = None,
    robot_file: reading.RobotFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a trajectory file as QTC states, or as another spatial relation."""
    encounter = qtc.read_encounter(file, options, robot_path=robot_file)
    smoothing = None if raw else qtc.Smoothing()
    if (relation := relation.lower()) != "qtc":
        spans = qtc.encode_relation(
            encounter,
            relation,
            smoothing=smoothing,
            collapse=collapse,
            origin=origin,
            sizes=sizes,
            tolerance=tolerance,
            bands=dict(map(_band, bands)) if bands else qtc.relations.PROXEMICS,
            dead_band=dead_band,
        )
        _print_spans(relation, spans, encounter.measures(), as_json)
        return
    sequence = qtc.encode(
        encounter.human_xy,
        encounter.robot_xy,
        encounter.times,
        variant=variant.lower(),
        dead_band=dead_band,
        collapse=collapse,
        validate=validate,
        distance_threshold=distance_threshold,
        smoothing=smoothing,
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


def _band(text: str) -> tuple[str, float]:
    name, _, edge = text.rpartition("=")
    try:
        return name.strip(), float(edge.replace(",", "."))
    except ValueError:
        raise ValueError(f"--band {text} gives no distance. Write it as in near=1.2.") from None


def _print_spans(relation: str, spans: list[Any], measures: dict[str, float], json: bool) -> None:
    if json:
        states = [
            {"label": label, "start": round(start, 6), "end": round(end, 6)}
            for label, start, end in spans
        ]
        print_json({"relation": relation, "states": states, **measures})
    else:
        rows = [(f"{start:.2f}", f"{end:.2f}", label) for label, start, end in spans]
        print_table(["start, s", "end, s", relation], rows)
