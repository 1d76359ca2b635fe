"""`hrsi classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hrsi_sim.cli import reading
from hrsi_sim.cli.output import (
    JsonFlag,
    describe_error,
    note,
    print_json,
    print_table,
    progress_bar,
)
from hrsi_sim.cli.track import MARGIN, Frame, MapFile, Margin, Topics, load_map

if TYPE_CHECKING:
    import qtc
    import tracking
    from hrsi_sim.perception import Perception

STATES_EXPLAINED = 3


def classify(
    files: Annotated[list[Path], typer.Argument(help="Trajectory files, or laser recordings.")],
    model: reading.ModelFile = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the states that drove each decision.")
    ] = False,
    columns: reading.Columns = None,
    length_unit: reading.LengthUnit = None,
    time_unit: reading.TimeUnit = None,
    frame_rate: reading.FrameRate = None,
    human: reading.HumanId = None,
    robot: reading.RobotId = None,
    robot_file: reading.RobotFile = None,
    topic: Topics = None,
    frame: Frame = None,
    map_file: MapFile = None,
    margin: Margin = MARGIN,
    perception: reading.PartsFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Label the encounters in trajectory files, or in ROS bags of laser scans."""
    import qtc

    options = reading.read_options(columns, length_unit, time_unit, frame_rate, human, robot)
    parts = reading.load_parts(perception, model) if perception else None
    classifier = parts.predictor.build() if parts else reading.load_model(model)
    static_map = load_map(map_file, margin)
    results, failures = [], 0
    for file in files:
        try:
            encounters = (
                _recorded(file, classifier, topic, static_map, frame, parts)
                if _is_recording(file)
                else qtc.read_encounters(file, options, robot_path=robot_file)
            )
            results += [
                {"file": str(file), "encounter": name or None, **_describe(classifier, encounter)}
                for name, encounter in encounters.items()
            ]
        except (ValueError, OSError) as error:
            message, failures = describe_error(error), failures + 1
            note(f"Error: {message if file.name in message else f'{file}: {message}'}")
    if failures < len(files):
        _print(results, explain, as_json)
    if failures:
        raise typer.Exit(2)


def _print(results: list[dict[str, Any]], explain: bool, as_json: bool) -> None:
    if as_json:
        print_json(results)
        return
    headings = ["file", "label", "probability", "duration, s", "least distance, m", "least TTC, s"]
    print_table(headings + ["because of"] * explain, [_row(each, explain) for each in results])


def _is_recording(file: Path) -> bool:
    if file.suffix.lower() in (".csv", ".tsv"):
        return False  # without the half second that importing the tracker takes
    from tracking.recordings.scans import is_recording

    return is_recording(file)


def _recorded(
    file: Path,
    classifier: "qtc.Predictor",
    topic: list[str] | None,
    static_map: "tracking.StaticMap | None",
    frame: str | None,
    parts: "Perception | None",
) -> "dict[str, qtc.Encounter]":
    from hrsi_sim import recorded_encounters

    with progress_bar("Tracking") as progress:
        found = list(
            recorded_encounters(
                file,
                classifier,
                topic,
                static_map=static_map,
                frame=frame,
                progress=progress,
                perception=parts,
            )
        )
    found.sort(key=lambda each: each.start)
    return {f"track {each.track} at {each.start:.1f} s": each.encounter for each in found}


def _describe(classifier: "qtc.Predictor", encounter: "qtc.Encounter") -> dict[str, Any]:
    from qtc.intention.predictors import timeline_of

    timeline = timeline_of(classifier, encounter)
    return {
        "label": timeline.label,
        "probability": timeline.probability,
        "probabilities": dict(zip(timeline.classes, timeline.at(), strict=True)),
        **encounter.measures(),
        "evidence": [
            {"state": each.state.label, "start": each.start, "end": each.end, "weight": each.weight}
            for each in timeline.evidence()[:STATES_EXPLAINED]
            if each.weight > 0
        ],
    }


def _row(result: dict[str, Any], explain: bool) -> list[str]:
    name = result["file"] + (f" ({result['encounter']})" if result["encounter"] else "")
    numbers = ("probability", "duration", "least_distance", "least_time_to_collision")
    reasons = ", ".join(f"{each['state']} at {each['start']:.1f} s" for each in result["evidence"])
    return [name, result["label"], *(f"{result[key]:.2f}" for key in numbers), *[reasons] * explain]
