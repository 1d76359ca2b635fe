"""`hrsi evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import qtc
from hrsi_sim.cli import reading
from hrsi_sim.cli.options import ForceFlag, JsonFlag
from hrsi_sim.cli.output import note, print_json, print_table, progress_bar, say

PLOTS = CONFUSION, ACCURACY = ("confusion.svg", "accuracy.svg")
COMPARED = {"geometric_rule": "geometric rule", "ground_truth": "on true positions"}


def evaluate(
    dataset: Annotated[Path, typer.Argument(help=reading.DATASET_HELP)],
    options: reading.FileOptions,
    model: reading.ModelFile = None,
    split_by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="Train afresh with the model's settings, and test on folds that share no value "
            "of this column, such as person, map or day.",
        ),
    ] = None,
    folds: Annotated[int, typer.Option(help="The most folds for --split-by.")] = 5,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Also draw confusion.svg and accuracy.svg there."),
    ] = None,
    label_column: reading.LabelColumn = "label",
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Score a classifier on labelled encounters. A missed encounter counts as an error."""
    from qtc.storage import check_file

    for path in [plot / name for name in PLOTS] if plot else ():
        check_file(path, force, b"<title>hrsi-sim</title>")
    classifier = reading.load_model(model)
    with progress_bar("Reading") as progress:
        data = qtc.Dataset.load(dataset, options, label_column=label_column, progress=progress)
    if not split_by and (strange := sorted(set(data.labels) - set(map(str, classifier.classes_)))):
        note(f"Warning: the model has no class {', '.join(strange)}, so those count as errors.")
    with progress_bar("Scoring") as progress:
        report = qtc.evaluate(classifier, data, split_by=split_by, folds=folds, progress=progress)
    if plot:
        _draw(report, plot, force)
    if as_json:
        print_json(report)
        return
    say(f"{report['count']} encounters, of which perception missed {report['missed']}.")
    if (known := report.get("ground_truth", report)["count"]) < report["count"]:
        say(f"Only {known} have true positions, and the figures on those leave the others out.")
    for section in (_print_classes, _print_variants, _print_confusion, _print_timing):
        section(report)
    _print_calibration(report["calibration"])


def _draw(report: dict[str, Any], folder: Path, force: bool) -> None:
    import viewers

    rows, curve = report["confusion"], report["before_closest"]
    counts = [list(row.values()) for row in rows.values()]
    answers = list(next(iter(rows.values())))
    viewers.plot_confusion(counts, list(rows), answers).save(folder / CONFUSION, force=force)
    if not curve:
        (folder / ACCURACY).unlink(missing_ok=True)  # it would be of other data
        note(f"Warning: no encounter was seen by its closest approach, so there is no {ACCURACY}.")
        return
    viewers.plot_accuracy(
        [-row["seconds"] for row in curve],
        {
            "model": [row["accuracy"] for row in curve],
            "constant velocity": [row["constant_velocity"] for row in curve],
        },
        "seconds from the closest approach",
    ).save(folder / ACCURACY, force=force)


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _print_classes(report: dict[str, Any]) -> None:
    others = [name for name in COMPARED if name in report]
    print_table(
        ["", "accuracy", "macro-F1"],
        [
            (title, f"{scores['accuracy']:.3f}", f"{scores['macro_f1']:.3f}")
            for title, scores in [("model", report), *((COMPARED[n], report[n]) for n in others)]
        ],
        "\nOverall",
    )
    print_table(
        ["class", "count", "precision", "recall", "F1", *(f"F1 {COMPARED[n]}" for n in others)],
        [
            [label, scores["support"]]
            + [f"{scores[key]:.3f}" for key in ("precision", "recall", "f1")]
            + [_share(report[name]["per_class"].get(label, {}).get("f1")) for name in others]
            for label, scores in report["per_class"].items()
        ],
        "\nBy class",
    )


def _print_variants(report: dict[str, Any]) -> None:
    if not report["variants"]:
        return
    others = [name for name in COMPARED if name in report]
    print_table(
        ["kind", "variant", "count", "model", *(COMPARED[name] for name in others)],
        [
            [row["kind"], row["variant"], row["count"]]
            + [_share(row[name]) for name in ("model", *others)]
            for row in report["variants"]
        ],
        "\nRecall by variant",
    )


def _print_confusion(report: dict[str, Any]) -> None:
    rows = report["confusion"]
    answers = list(next(iter(rows.values())))
    numbers = {label: str(number) for number, label in enumerate(rows, 1)}
    print_table(
        ["true", *(numbers.get(answer, answer) for answer in answers)],
        [
            [f"{numbers[label]:>2} {label}", *(row[answer] or "." for answer in answers)]
            for label, row in rows.items()
        ],
        "\nConfusion: a column for each answer",
    )


def _print_timing(report: dict[str, Any]) -> None:
    print_table(
        ["s before closest", "under way", "accuracy", "constant velocity", "calibration error"],
        [
            [row["seconds"], row["count"]]
            + [_share(row[key]) for key in ("accuracy", "constant_velocity", "calibration_error")]
            for row in report["before_closest"]
        ],
        "\nHow early",
    )
    say(f"From the first half of each encounter: {report['first_half']:.3f}")
    if early := report["passing_or_blocking"]:
        say(
            f"Passing or blocking in time to react: {early['accuracy']:.3f} of {early['count']} "
            f"({early['accuracy_among_all_kinds']:.3f} when any kind may be answered), "
            f"with a calibration error of {early['calibration']['error'] or 0:.3f}"
        )


def _print_calibration(calibration: dict[str, Any]) -> None:
    if calibration["bins"]:
        print_table(
            ["confidence", "accuracy", "count"],
            [
                (f"{row['confidence']:.3f}", f"{row['accuracy']:.3f}", row["count"])
                for row in calibration["bins"]
            ],
            f"\nCalibration at the end: expected error {calibration['error']:.3f}",
        )
