"""Labelled encounters, and the folders and index files that hold them."""

import csv
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qtc.encounter import Encounter
from qtc.files.options import ReadOptions
from qtc.files.tables import MISSING, Table, is_number, plain_name, read_table
from qtc.files.trajectories import read_encounter, read_encounters
from qtc.storage import PathLike, read_document, replacing, write_document
from qtc.windows import Windows

VERSION = 1
MEASURES = ("duration", "least_distance", "least_time_to_collision")
RESERVED_COLUMNS = ("file", "label", "truth_file", *MEASURES)
TRAJECTORY_SUFFIXES = (".csv", ".tsv", ".txt", ".gz")
KNOWN_DETAILS = ("intention_start", "variant")  # which training and scoring look for
_FILE_TITLES = ("file", "path", "filename", "file_name")
# A spreadsheet would run the first four, and the table reader would strip or skip the others.
_NEEDS_GUARD = re.compile(r"[=+\-@'#%\s]|//")

Progress = Callable[[float], None]


class Dataset:
    """Encounters with their true labels.

    Attributes:
        encounters: None stands for one that perception missed, which counts as an error.
        labels: one for each encounter.
        details: further columns, such as `variant`, `map`, `person`, `day` or `intention_start`.
        truths: the same encounters on ground-truth positions, if those are known.
    """

    def __init__(
        self,
        encounters: Iterable[Encounter | None],
        labels: Iterable[str],
        details: Mapping[str, Iterable[Any]] | None = None,
        truths: Iterable[Encounter | None] | None = None,
    ) -> None:
        self.encounters = list(encounters)
        self.labels = [str(label) for label in labels]
        self.details = {name: list(values) for name, values in (details or {}).items()}
        self.truths = None if truths is None else list(truths)
        columns = {"labels": self.labels, "truths": self.truths, **self.details}
        for name, values in columns.items():
            if values is not None and len(values) != len(self.encounters):
                raise ValueError(
                    f"There are {len(self.encounters)} encounters but {len(values)} values of "
                    f"{name}. Give one each."
                )

    def __len__(self) -> int:
        return len(self.encounters)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} encounters in {len(set(self.labels))} classes>"

    @classmethod
    def load(
        cls,
        path: PathLike,
        options: ReadOptions | None = None,
        *,
        label_column: str = "label",
        progress: Progress | None = None,
    ) -> "Dataset":
        """Read a saved data set, an index file, or a folder with a folder of files for each class.

        An index has the columns `file` and `label`. Its rows without a label are left out.
        """
        path = Path(path)
        report = progress or (lambda _: None)
        if (path / "dataset.json").is_file():
            read_document(path / "dataset.json", "data set", VERSION)
            dataset = _read_index(path / "index.csv", options, label_column, report)
        elif path.is_dir() and not (path / "index.csv").is_file():
            dataset = _read_class_folders(path, options, report)
        else:
            index = path / "index.csv" if path.is_dir() else path
            dataset = _read_index(index, options, label_column, report)
        if not dataset:
            raise ValueError(
                f"{path} holds no labelled encounter. Give a folder from `hrsi dataset`, an index "
                "with the columns file and label, or a folder with a folder for each class."
            )
        _warn_of_lookalikes(path, dataset.labels)
        return dataset

    @classmethod
    def concatenate(cls, datasets: Sequence["Dataset"]) -> "Dataset":
        """One data set from several. A detail that one of them lacks is None there."""
        names = dict.fromkeys(name for part in datasets for name in part.details)
        truths = [truth for part in datasets for truth in part.truths or [None] * len(part)]
        return cls(
            [encounter for part in datasets for encounter in part.encounters],
            [label for part in datasets for label in part.labels],
            {
                name: [v for part in datasets for v in part.details.get(name, [None] * len(part))]
                for name in names
            },
            truths if any(truths) else None,
        )

    def subset(self, indices: Iterable[int]) -> "Dataset":
        chosen = list(indices)
        return Dataset(
            [self.encounters[index] for index in chosen],
            [self.labels[index] for index in chosen],
            {name: [values[index] for index in chosen] for name, values in self.details.items()},
            None if self.truths is None else [self.truths[index] for index in chosen],
        )

    def detail(self, name: str) -> list[Any]:
        """A column of details, or an error that lists the ones that there are."""
        matches = [known for known in self.details if plain_name(known) == plain_name(name)]
        if not matches:
            known = ", ".join(self.details) or "none"
            raise ValueError(f"The data set has no column {name!r}. Its columns are: {known}.")
        return self.details[name if name in matches else matches[0]]

    @property
    def intention_starts(self) -> np.ndarray:
        """When each intention began, on its encounter's clock; NaN where that is not known."""
        try:
            return np.array(self.details.get("intention_start", [None] * len(self)), dtype=float)
        except ValueError as error:
            raise ValueError(f"The column intention_start must hold seconds: {error}.") from None

    def windows(self, length: float = 2.0, stride: float = 0.5, step: float = 0.1) -> Windows:
        """Pieces of `length` seconds, one every `stride`, with a frame every `step`."""
        return Windows.cut(self.encounters, self.labels, length, stride, step)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Write a folder with `dataset.json`, `index.csv` and a CSV file for each encounter."""
        path = Path(path)
        self.check_destination(path, force)
        details = {name: v for name, v in self.details.items() if name not in RESERVED_COLUMNS}
        with replacing(path) as draft:
            draft.mkdir()
            files = _write_encounters(draft, "encounters", self.encounters)
            columns: dict[str, Sequence[Any]] = {"file": files, "label": self.labels, **details}
            if self.truths is not None:
                columns["truth_file"] = _write_encounters(draft, "truths", self.truths)
            measured = [each.measures() if each else {} for each in self.encounters]
            columns |= {name: [row.get(name) for row in measured] for name in MEASURES}
            with (draft / "index.csv").open("w", encoding="utf-8", newline="") as index:
                rows = [columns, *zip(*columns.values(), strict=True)]
                csv.writer(index).writerows([_to_cell(value) for value in row] for row in rows)
            write_document(draft / "dataset.json", "data set", VERSION, {"count": len(self)})

    @staticmethod
    def check_destination(path: PathLike, force: bool = False) -> None:
        """Raise what `save` would about this place, so that long work can fail before it starts."""
        path = Path(path)
        if not path.exists() or (path.is_dir() and not any(path.iterdir())):
            return
        if not (path / "dataset.json").is_file():
            raise FileExistsError(f"{path} exists and is not a data set. Choose another folder.")
        if not force:
            raise FileExistsError(f"{path} already holds a data set. Give --force to replace it.")


def _composed(text: str) -> str:
    """macOS keeps an accent apart from its letter, which would make two classes of one."""
    return unicodedata.normalize("NFC", text)


def _warn_of_lookalikes(path: Path, labels: list[str]) -> None:
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        words = re.findall(r"[^\s_.-]+", unicodedata.normalize("NFKC", label).casefold())
        if (other := spellings.setdefault(" ".join(words), label)) != label:
            warnings.warn(
                f"{path}: the labels {other!r:.40} and {label!r:.40} count as two classes. "
                "Spell them alike if they are one.",
                stacklevel=3,
            )


def _write_encounters(root: Path, folder: str, encounters: list[Encounter | None]) -> list[str]:
    (root / folder).mkdir()
    files = []
    for number, encounter in enumerate(encounters):
        files.append(f"{folder}/{number:06d}.csv" if encounter else "")
        if encounter:
            (root / files[-1]).write_text(encounter.to_csv(), encoding="utf-8")
    return files


def _to_cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, str) and (_NEEDS_GUARD.match(value) or is_number(value)):
        return "'" + value
    return str(value)


def _from_cell(cell: str) -> Any:
    if cell.startswith("'"):
        return cell[1:]
    if re.fullmatch(r"-?(0|[1-9]\d{0,30})", cell):
        return int(cell)
    if re.fullmatch(r"-?(\d+[.,]\d+([eE][-+]?\d+)?|\d[eE][-+]\d+|inf)", cell):
        return float(cell.replace(",", "."))
    return {"": None, "true": True, "false": False}.get(cell.lower(), cell)


def _read_index(
    path: Path, options: ReadOptions | None, label_column: str, progress: Progress
) -> Dataset:
    wanted = plain_name(label_column)
    table = read_table(path, lambda title: plain_name(title) in (*_FILE_TITLES, "label", wanted))
    titles = [plain_name(title) for title in table.header]
    file_title = next((title for title in _FILE_TITLES if title in titles), None)
    if file_title is None or wanted not in titles:
        raise ValueError(
            f"{path} is not an index of encounters: it needs the columns file and {label_column}."
        )
    labels = [_composed(label) for label in table.texts(titles.index(wanted))]
    rows = [row for row, label in enumerate(labels) if label.lower() not in MISSING - {"none"}]
    encounters, truths = [], []
    for done, row in enumerate(rows, 1):
        encounters.append(_read_listed(table, row, titles.index(file_title), options))
        if "truth_file" in titles:
            truths.append(_read_listed(table, row, titles.index("truth_file"), options))
        progress(done / len(rows))
    details = {
        titles[column] if titles[column] in KNOWN_DETAILS else title.removeprefix("'"): [
            _from_cell(_composed(table.rows[row][column].strip())) for row in rows
        ]
        for column, title in enumerate(table.header)
        if title and titles[column] not in (file_title, wanted, *RESERVED_COLUMNS)
    }
    if "intention_start" in titles:
        seconds = table.only(rows).numbers(titles.index("intention_start")).tolist()
        details["intention_start"] = [None if math.isnan(each) else each for each in seconds]
    details["file"] = [table.rows[row][titles.index(file_title)].strip() for row in rows]
    labels = [labels[row].removeprefix("'") for row in rows]
    return Dataset(encounters, labels, details, truths or None)


def _read_listed(
    table: Table, row: int, column: int, options: ReadOptions | None
) -> Encounter | None:
    name = table.rows[row][column].strip()
    if not name:
        return None
    file = table.path.parent / name.replace("\\", "/")
    if not file.is_file():
        raise table.error(row, f"there is no file {name!r}. Paths start at the index's folder.")
    return read_encounter(file, options)


def _read_class_folders(root: Path, options: ReadOptions | None, progress: Progress) -> Dataset:
    files = [
        file.relative_to(root)
        for file in sorted(root.glob("*/**/*"))
        if file.suffix.lower() in TRAJECTORY_SUFFIXES and file.is_file()
    ]
    files = [file for file in files if not any(part.startswith((".", "__")) for part in file.parts)]
    encounters, sources = [], []
    for done, file in enumerate(files, 1):
        for encounter in read_encounters(root / file, options).values():
            encounters.append(encounter)
            sources.append(file)
        progress(done / len(files))
    details = {
        "file": [file.as_posix() for file in sources],
        "folder": [_composed("/".join(file.parts[1:-1])) for file in sources],  # a person or a day
    }
    return Dataset(encounters, [_composed(file.parts[0]) for file in sources], details)
