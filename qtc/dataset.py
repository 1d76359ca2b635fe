"""Labelled encounters, to train on and to score against."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qtc.encounter import Encounter
from qtc.files.dataset_folder import MARKER, VERSION, own_files, write_folder
from qtc.files.listings import Listing, Progress, read_class_folders, read_index
from qtc.files.options import ReadOptions
from qtc.files.tables import plain_name
from qtc.storage import PathLike, read_document
from qtc.windows import Windows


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

        Args:
            path: the folder or the index file.
            options: settle what the trajectory files leave open, such as their columns and units.
            label_column: the column of the index that holds the labels.
            progress: is called with the fraction done.
        """
        path = Path(path)
        report = progress or (lambda _: None)
        if is_run(path):
            raise ValueError(f"{path} is a run. Read it with hrsi_sim.Run.open(path).dataset().")
        if (path / MARKER).is_file():
            read_document(path / MARKER, "data set", VERSION)
            listing = read_index(path / "index.csv", options, label_column, report)
        elif path.is_dir() and not (path / "index.csv").is_file():
            listing = read_class_folders(path, options, report)
        else:
            index = path / "index.csv" if path.is_dir() else path
            listing = read_index(index, options, label_column, report)
        dataset = cls(*listing)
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
        """The encounters at these places, with all that is known of them."""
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

    def windows(
        self,
        length: float = 2.0,
        stride: float = 0.5,
        step: float = 0.1,
        *,
        classes: Iterable[str] | None = None,
    ) -> Windows:
        """Labelled pieces of the encounters, with no gaps. They never read `truths`.

        Args:
            length: of each, in s.
            stride: s from the start of one to the start of the next.
            step: s between their frames.
            classes: what `targets` counts in; by default the sorted labels. Give those of the
                training windows when you cut a test set, which may lack some.

        Returns:
            Arrays with a row for each window.
        """
        names = sorted(set(self.labels)) if classes is None else [str(each) for each in classes]
        if strange := sorted(set(self.labels) - set(names)):
            raise ValueError(
                f"classes lacks the label {strange[0]!r}. Add it, or leave those encounters out."
            )
        labelled = zip(self.encounters, self.labels, self.intention_starts, strict=True)
        return Windows.cut(labelled, names, length, stride, step)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Write a folder with `dataset.json`, `index.csv` and a CSV file for each encounter.

        `force` replaces the files of an earlier data set, and leaves any others where they are.
        """
        listing = Listing(self.encounters, self.labels, self.details, self.truths)
        write_folder(Path(path), listing, force)

    @staticmethod
    def check_destination(path: PathLike, force: bool = False) -> None:
        """Raise what `save` would about this place, so that long work can fail before it starts."""
        own_files(Path(path), force)


def is_run(path: Path) -> bool:
    """Whether this is a run's folder, which only `hrsi_sim` reads, with no index of a user's."""
    own = all((path / name).is_file() for name in ("run.json", "scenario.yaml"))
    return own and not (path / "index.csv").is_file()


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
