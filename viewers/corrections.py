"""A user's corrections to labels and ends, which can be undone and saved as a data set."""

import math
import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from qtc import Dataset
from viewers.session import Session
from viewers.sources.base import Episode

SHORTEST_ENCOUNTER = 0.3  # s


class _Change(QUndoCommand):
    def __init__(self, session: Session, row: int, values: dict[str, Any], text: str) -> None:
        super().__init__(text)
        self._session, self._row = session, row
        self._new, self._old = values, {name: session.table.at[row, name] for name in values}

    def redo(self) -> None:
        self._session.amend(self._row, self._new)

    def undo(self) -> None:
        self._session.amend(self._row, self._old)


class Corrections(QObject):
    """They live in the session's table. The source is never written to."""

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self.history = QUndoStack(self)
        session.opened.connect(self.history.clear)

    @property
    def unsaved(self) -> bool:
        return not self.history.isClean()

    def set_label(self, label: str) -> None:
        """Give the chosen encounter its true label. With "", it is left out of the data set."""
        row = self._chosen_row()
        if label == "unknown":
            raise ValueError('"unknown" is the answer for what fits no class. Use another label.')
        if label != self._session.entry["true_label"]:
            values = {"true_label": label, "intention_start": math.nan}  # that was the old label's
            self.history.push(_Change(self._session, row, values, "label"))

    def set_end(self, which: str, time: float) -> None:
        """Move the "start" or the "end" of the chosen encounter, and judge it anew."""
        session, row = self._session, self._chosen_row()
        ends = {name: session.entry[name] for name in ("start", "end")} | {which: time}
        if not ends["end"] - ends["start"] >= SHORTEST_ENCOUNTER:
            raise ValueError(
                f"An encounter must end at least {SHORTEST_ENCOUNTER} s after it starts. "
                "Move the clock, or the other end first."
            )
        paths = session.source.paths(row, ends["start"], ends["end"])
        if paths is None:
            raise ValueError("This encounter has no paths, so its ends cannot be moved.")
        summary = Episode.judged(paths, session.source.model).summary()
        self.history.push(_Change(session, row, summary, which))

    def dataset(self) -> Dataset:
        """Every encounter that has a true label, between its ends as they now stand."""
        table, source = self._session.table, self._session.source
        labelled = table[table["true_label"] != ""]
        if labelled.empty:
            raise ValueError("No encounter has a label yet. Give one with the keys 1 to 9, or L.")
        rows = labelled.index.tolist()
        encounters = [source.paths(row, *table.loc[row, ["start", "end"]]) for row in rows]
        details = source.details(rows)
        if source.encounters["intention_start"].notna().any():
            details["intention_start"] = labelled["intention_start"].tolist()
        return Dataset(encounters, labelled["true_label"], details)

    def save(self, path: str | os.PathLike[str], force: bool = False) -> int:
        """Write a data set that `hrsi train` reads, and say how many encounters it has."""
        self.check_destination(Path(path))
        dataset = self.dataset()
        dataset.save(path, force)
        self.history.setClean()
        return len(dataset)

    def check_destination(self, path: Path) -> None:
        for origin in self._session.source.origins:
            written, read = path.resolve(), origin.resolve()
            if written.is_relative_to(read) or read.is_relative_to(written):
                raise ValueError(f"Saving as {path} would change {origin}. Choose another folder.")

    def _chosen_row(self) -> int:
        if self._session.row is None:
            raise ValueError("No encounter is chosen. Choose one in the list.")
        return self._session.row
