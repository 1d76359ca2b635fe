"""The questions that go with correcting labels: which label, where to save, and whether to."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from viewers.corrections import Corrections
from viewers.dialogs import Button, ask
from viewers.session import Session


class Labeller(QObject):
    reported = Signal(str)

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._widget = session, parent
        self.corrections = Corrections(session, self)
        self.destination: Path | None = None  # where it has saved before
        session.opened.connect(self._forget_destination)

    @property
    def classes(self) -> list[str]:
        """The source's classes, then the labels that the user has added."""
        labels = [*self._session.source.classes, *self._session.table["true_label"].unique()]
        return [label for label in dict.fromkeys(labels) if label]

    def type_label(self) -> None:
        self._session.play(False)  # or another encounter may be the chosen one by the answer
        label, accepted = QInputDialog.getItem(
            self._widget, "hrsi view", "True label:", self.classes
        )
        if accepted:
            self.corrections.set_label(label.strip())

    def save(self, elsewhere: bool = False) -> bool:
        """Whether the corrections are now on the disk."""
        path = None if elsewhere else self.destination
        try:
            path = path or self._choose_destination()
            if path is None:
                return False
            count = self.corrections.save(path, force=True)
        except (ValueError, OSError) as error:
            self.destination = None
            ask(self._widget, f"Nothing was saved. {error}")
            return False
        self.destination = path
        self.reported.emit(f"Saved {count:,} encounters in {path}")
        return True

    def may_discard(self) -> bool:
        """Call this before closing or opening something else. It offers to save."""
        if not self.corrections.unsaved:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = ask(self._widget, "There are corrections that are not saved.", buttons)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _choose_destination(self) -> Path | None:
        suggestion = f"{Path(self._session.source.name or 'encounters').stem}-labelled"
        name, _ = QFileDialog.getSaveFileName(
            self._widget,
            "Save as a data set",
            suggestion,
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        if not name:
            return None
        path = Path(name).parent if Path(name).name == "dataset.json" else Path(name)
        self.corrections.check_destination(path)
        if (path / "dataset.json").is_file():
            answer = ask(
                self._widget, f"{path} holds a data set. Replace it?", Button.Yes | Button.Cancel
            )
            return path if answer == Button.Yes else None
        return path

    def _forget_destination(self) -> None:
        self.destination = None
