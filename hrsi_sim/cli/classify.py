"""`hrsi classify`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import hrsi_sim
import qtc
from hrsi_sim.cli import reading
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import describe_error, note, print_json, print_table, progress_bar
from hrsi_sim.cli.track import Frame, MapOptions, Topics

STATES_EXPLAINED = 3


def classify(
    files: Annotated[list[Path], typer.Argument(help="Trajectory files, or laser recordings.")],
    options: reading.FileOptions,
    static_map: MapOptions,
    model: reading.ModelFile = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the states that drove each decision.")
    ] = False,
    robot_file: reading.RobotFile = None,
    topic: Topics = None,
    frame: Frame = None,
    perception: reading.PartsFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Label the encounters in trajectory files, or in ROS bags of laser scans."""
    parts = reading.load_parts(perception, model) if perception else None
    classifier = parts.predictor.build() if parts else reading.load_model(model)

    def encounters(file: Path) -> dict[str, qtc.Encounter]:
        if not _is_recording(file):
            return qtc.read_encounters(file, options, robot_path=robot_file)
        track = partial(hrsi_sim.recorded_encounters, static_map=static_map, perception=parts)
        with progress_bar("Tracking") as progress:
            found = list(track(file, classifier, topic, frame=frame, progress=progress))
        found.sort(key=lambda each: each.start)
        return {f"track {each.track} at {each.start:.1f} s": each.encounter for each in found}

    results, failures = [], 0
    for file in files:
        try:
            results += [
                {"file": str(file), "encounter": name or None}
                | _describe(classifier, encounter, tracked=_is_recording(file))
                for name, encounter in encounters(file).items()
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
    headings += ["observed"] + ["because of"] * explain
    print_table(headings, [_row(each, explain) for each in results])


def _is_recording(file: Path) -> bool:
    if file.suffix.lower() in (".csv", ".tsv"):
        return False  # without the half second that importing the tracker takes
    from tracking.recordings.scans import is_recording

    return is_recording(file)


def _describe(
    classifier: "qtc.Predictor", encounter: "qtc.Encounter", tracked: bool
) -> dict[str, Any]:
    from qtc.intention.predictors import timeline_of

    timeline = timeline_of(classifier, encounter)
    probability = timeline.probability
    if tracked:
        from hrsi_sim.perception.perceiver import confidence

        probability = confidence(probability, encounter.observed, len(timeline.classes))
    return {
        "label": timeline.label,
        "probability": probability,
        "probabilities": dict(zip(timeline.classes, timeline.at(), strict=True)),
        **encounter.measures(),
        "observed": round(encounter.observed, 3),
        "evidence": [
            {"state": each.state.label, "start": each.start, "end": each.end, "weight": each.weight}
            for each in timeline.evidence()[:STATES_EXPLAINED]
            if each.weight > 0
        ],
    }


def _row(result: dict[str, Any], explain: bool) -> list[str]:
    name = result["file"] + (f" ({result['encounter']})" if result["encounter"] else "")
    numbers = ("probability", "duration", "least_distance", "least_time_to_collision", "observed")
    reasons = ", ".join(f"{each['state']} at {each['start']:.1f} s" for each in result["evidence"])
    return [name, result["label"], *(f"{result[key]:.2f}" for key in numbers), *[reasons] * explain]
