"""The options of every command that reads trajectory files or a model."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import qtc
    from hrsi_sim.perception import Perception


def _file_option(name: str, metavar: str, help_text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, rich_help_panel="Trajectory files")


Columns = Annotated[
    list[str] | None,
    _file_option(
        "--column", "ROLE=TITLE", "Name a column, as in human_x=px or time=1. Repeatable."
    ),
]
LengthUnit = Annotated[str | None, _file_option("--length-unit", "UNIT", "m, cm, mm, ft or in.")]
TimeUnit = Annotated[str | None, _file_option("--time-unit", "UNIT", "s, ms, us, ns or days.")]
FrameRate = Annotated[
    float | None, _file_option("--frame-rate", "HZ", "For frame numbers, or rows without times.")
]
HumanId = Annotated[str | None, _file_option("--human", "ID", "The person, among several agents.")]
RobotId = Annotated[str | None, _file_option("--robot", "ID", "The robot, among several agents.")]
RobotFile = Annotated[
    Path | None, _file_option("--robot-file", "FILE", "The robot's path, if it is in its own file.")
]
ModelFile = Annotated[
    Path | None, typer.Option("--model", help="A file from `hrsi train`, or your module:Class.")
]
PartsFile = Annotated[
    Path | None, typer.Option("--perception", help="A YAML file with the keys of robot.perception.")
]
DATASET_HELP = (
    "A folder from `hrsi dataset`, a folder with a folder of files for each class, "
    "or an index with the columns file and label."
)
LabelColumn = Annotated[str, typer.Option(help="The column of an index that holds the labels.")]


def read_options(
    columns: list[str] | None,
    length_unit: str | None,
    time_unit: str | None,
    frame_rate: float | None,
    human: str | None,
    robot: str | None,
) -> "qtc.ReadOptions":
    import qtc

    named = {}
    for column in columns or []:
        role, equals, title = column.partition("=")
        if not equals:
            raise ValueError(f"--column {column} names no title. Write it as in human_x=px.")
        named[role.strip().lower()] = title.strip()
    return qtc.ReadOptions(
        columns=named,
        length_unit=length_unit,
        time_unit=time_unit,
        frame_rate=frame_rate,
        human=human,
        robot=robot,
    )


def load_model(path: Path | None) -> "qtc.Predictor":
    from qtc import EncounterClassifier

    if path and _names_a_class(path):
        return load_parts(None, path).predictor.build()
    return EncounterClassifier.load(path) if path else EncounterClassifier.default()


def load_parts(file: Path | None, model: Path | None = None) -> "Perception":
    from hrsi_sim.perception import Perception

    parts = Perception.load(file) if file else Perception()
    named: Any = model and (str(model) if _names_a_class(model) else load_model(model))
    return parts.replaced(None, named)


def _names_a_class(path: Path) -> bool:
    return bool(re.fullmatch(r"[\w.]{2,}:[\w.]+", str(path))) and not path.exists()
