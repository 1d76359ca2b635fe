"""Telling what a thing is, and opening it as a source."""

import errno
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import qtc
from crowd import GridMap
from qtc import Dataset, Encounter, Predictor, ReadOptions, StateSequence
from qtc.files.listings import TRAJECTORY_SUFFIXES
from tracking.recordings.scans import is_recording
from viewers.sources.base import Source
from viewers.sources.datasets import DatasetSource
from viewers.sources.recordings import RecordingSource, TrackedRecording
from viewers.sources.runs import LiveSource, RunSource
from viewers.sources.states import ModelSource, SequenceSource

_WRITTEN_STATES = re.compile(r"\s*(([-0+]{2}){1,2}(\s+|$))+")
_INDEX_TITLE = re.compile(r"(^|[,;\t|])\W*(file|path|file.?name)\W*([,;\t|]|$)", re.I | re.M)

Progress = Callable[[float], None] | None


def open_source(
    what: Any,
    model: Predictor | None = None,
    *,
    options: ReadOptions | None = None,
    robot_path: str | os.PathLike[str] | None = None,
    topic: str | Sequence[str] | None = None,
    label_column: str = "label",
    progress: Progress = None,
    perception: Any = None,
    grid: GridMap | None = None,
    margin: float = 0.15,
) -> Source:
    """Prepare something to be viewed.

    Args:
        what: a `hrsi_sim.Run`, `qtc.Encounter`, `qtc.Dataset`, `qtc.EncounterClassifier` or
            `qtc.StateSequence`; states as text, such as "-0-0 -++0 +0+0"; the path of a laser
            recording, a data set or a model; or a trajectory file, or a list or folder of them.
        model: judges encounters that have not been judged yet, in place of the default one.
        options: as for `qtc.read_encounters`.
        robot_path: likewise.
        topic: as for `hrsi_sim.recorded_encounters`.
        label_column: as for `qtc.Dataset.load`.
        progress: is called with the fraction done.
        perception: a `hrsi_sim.Perception`, for a laser recording.
        grid: a map, on which a laser recording's tf places the robot in the frame "map".
        margin: metres from a wall of that map that still count as the wall.

    Returns:
        A source for `Session`, `plot`, `save` or `show`.
    """
    source: Source
    if grid and not (isinstance(what, str | os.PathLike) and is_recording(what)):
        raise ValueError("A map is for a laser recording alone. Leave it out.")
    if model is None and perception is not None:
        model = perception.predictor.build()
    if isinstance(what, str) and _WRITTEN_STATES.fullmatch(what) and not os.path.lexists(what):
        what = _parse_states(what)
    if isinstance(what, list | tuple) and all(isinstance(one, str | os.PathLike) for one in what):
        files = [Path(one) for one in what]
        source = DatasetSource(_unlabelled(files, options, robot_path), "files", model, progress)
        source.origins = files
        return source
    if not isinstance(what, str | os.PathLike):
        return _from_object(what, model, progress)
    path = Path(what)
    path = path.parent if path.name == "dataset.json" else path
    name = (path.absolute().parent if path.name == "index.csv" else path.resolve()).name
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    if (path / "run.json").is_file():
        raise ValueError(f"{path} is a run. Open it with hrsi_sim.Run.open, and pass that.")
    if is_recording(path):
        recording = TrackedRecording(path, topic, model, perception, grid, margin, progress)
        source = RecordingSource(recording, recording.model)
    elif path.suffix.lower() == ".json":
        source = ModelSource(name, qtc.EncounterClassifier.load(path))
    elif files := _trajectory_files(path):
        source = DatasetSource(_unlabelled(files, options, robot_path), name, model, progress)
    else:
        reading, judging = _half(progress, 0.0), _half(progress, 0.5)
        dataset = Dataset.load(path, options, label_column=label_column, progress=reading)
        source = DatasetSource(dataset, name, model, judging)
    source.origins = [path]
    return source


def _from_object(what: Any, model: Predictor | None, progress: Progress) -> Source:
    match what:
        case Source():
            return what
        case StateSequence():
            return SequenceSource(what, model)
        case Encounter():
            return DatasetSource(Dataset([what], [""]), "", model)
        case Dataset():
            return DatasetSource(what, "", model, progress)
        case qtc.EncounterClassifier():
            return ModelSource("", what)
    if hasattr(what, "table") and hasattr(what, "scan_at"):
        return (LiveSource if hasattr(what, "advance") else RunSource)(what, model)
    raise ValueError(
        f"A {type(what).__name__} cannot be viewed. Give a path, a Run, an Encounter, a Dataset, "
        "an qtc.EncounterClassifier or a StateSequence."
    )


def _parse_states(text: str) -> StateSequence:
    """Each state lasts one second."""
    labels = [qtc.State(word).label for word in text.split()]
    lengths = {len(label) for label in labels}
    variant = "b" * (2 in lengths) + "c" * (4 in lengths)
    symbols = np.array([qtc.state_labels(variant).index(label) for label in labels])
    times = np.arange(len(labels), dtype=float)
    return StateSequence(symbols, times, times + 1, variant)


def _trajectory_files(path: Path) -> list[Path]:
    """A file, or the files that lie loose in a folder. None at all if it is a data set."""
    if not path.is_dir():
        return [] if _is_index(path) else [path]
    if (path / "index.csv").is_file() or _listing(path, "*/*"):
        return []
    return _listing(path, "*")


def _listing(folder: Path, pattern: str) -> list[Path]:
    files = (file for file in folder.glob(pattern) if file.suffix.lower() in TRAJECTORY_SUFFIXES)
    hidden = (".", "__")
    return sorted(
        file
        for file in files
        if not any(part.startswith(hidden) for part in file.relative_to(folder).parts)
        and file.stem.lower() not in ("readme", "license", "notes")
    )


def _unlabelled(
    files: list[Path], options: ReadOptions | None, robot_path: str | os.PathLike[str] | None
) -> Dataset:
    found = [
        (file.name, name, encounter)
        for file in files
        for name, encounter in qtc.read_encounters(file, options, robot_path=robot_path).items()
    ]
    if not found:
        raise ValueError("No file is named. Give at least one.")
    names, parts, encounters = zip(*found, strict=True)
    return Dataset(encounters, [""] * len(found), {"file": names, "encounter": parts})


def _is_index(path: Path) -> bool:
    """An index lists files and has no coordinates. Its first lines tell it from a trajectory."""
    with path.open("rb") as file:
        head = file.read(2000).replace(b"\0", b"").decode("ascii", "ignore")
    titles = [line for line in head.splitlines() if _INDEX_TITLE.search(line)]
    return bool(titles) and not re.search(r"(\b|_)x(\b|_)", titles[0], re.I)


def _half(progress: Progress, start: float) -> Progress:
    return progress and (lambda done: progress(start + done / 2))
