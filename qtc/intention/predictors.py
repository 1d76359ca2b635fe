"""Any predictor, used as our own classifier is: on whole encounters, and moment by moment."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from qtc.encounter import Encounter
from qtc.intention.classifier import EncounterClassifier
from qtc.intention.examples import UNKNOWN
from qtc.intention.measures import STEP, Measure
from qtc.intention.observer import Observer
from qtc.intention.online import OnlinePredictor, Timeline
from qtc.states import State

SHORTEST = 1.0  # s of an encounter before a predictor is asked about it
STRIDE = 2  # frames between the beginnings of an encounter that it is asked about


class Predictor(Protocol):
    """Tells kinds of encounter apart.

    It may also have `online()`, which gives an object for one encounter whose
    `update(time, human_xy, robot_xy, robot_yaw)` returns the probabilities so far. That spares
    it from judging every beginning of the encounter afresh.
    """

    @property
    def classes_(self) -> Any:
        """The labels, in the order of the probabilities."""

    def predict_proba(self, encounters: Sequence[Encounter]) -> Any:
        """A row of probabilities for each encounter."""


def classes_of(model: Predictor | None) -> list[str]:
    """The labels as text. Raises if this is no predictor."""
    if model is None:
        return []
    name = type(model).__name__
    if not callable(getattr(model, "predict_proba", None)):
        raise ValueError(f"{name} has no method predict_proba(encounters), so it cannot predict.")
    classes = [str(label) for label in getattr(model, "classes_", ())]
    if not classes or len(set(classes)) < len(classes):
        raise ValueError(f"{name} needs classes_, a list of distinct labels. Fit it, or set them.")
    return classes


def timeline_of(model: Predictor | None, encounter: Encounter) -> Timeline:
    """What a predictor believes at each frame, knowing only what came before."""
    if isinstance(model, EncounterClassifier):
        return model.timeline(encounter)
    classes, frames = classes_of(model), Observer().push(encounter.rows())
    if not len(frames):  # too short for a frame, but the predictor still has its say
        frames = np.full((1, len(Measure)), State("0000").number - 1.0)
        frames[0, Measure.TIME] = encounter.times[-1]
    times, states = frames[:, Measure.TIME].copy(), frames[:, Measure.STATE].astype(np.int64) + 1
    prior = np.full(len(classes), 1 / max(len(classes), 1))
    if model is None:
        return Timeline(UNKNOWN, np.nan, 0.0, times, states, np.empty((len(times), 0)), prior, [])
    first = encounter.times[np.isfinite(encounter.distances)][1]
    asked = times[:-1][::STRIDE]
    asked = asked[asked >= max(encounter.times[0] + SHORTEST, first)]
    if hasattr(model, "online"):
        follower, rows = Follower(model), encounter.rows(goal=True)
        pieces = np.split(rows, np.searchsorted(rows[:, 0], asked + STEP / 100))[:-1]
        answers = [*map(follower.push, pieces), *_ask(model, [encounter])]
    else:
        answers = _ask(
            model, [*(encounter.between(end=end + STEP / 100) for end in asked), encounter]
        )
    known = np.searchsorted(np.append(asked, times[-1]), times, side="right")
    label, probability = classes[int(np.argmax(answers[-1]))], float(np.max(answers[-1]))
    probabilities = np.vstack([prior, *answers])[known]
    return Timeline(label, probability, 0.0, times, states, probabilities, prior, classes)


def follower_of(model: Predictor) -> "OnlinePredictor | Follower":
    """What to `push` the rows of one encounter into, for its `probabilities` and `state`."""
    return model.online() if isinstance(model, EncounterClassifier) else Follower(model)


class Follower:
    """Follows one encounter with a predictor of a user's."""

    def __init__(self, model: Any) -> None:
        self.state: State | None = None
        self.probabilities = np.full(len(model.classes_), 1 / len(model.classes_))
        self._model, self._observer, self._rows = model, Observer(), np.empty((0, 8))
        self._online = model.online() if hasattr(model, "online") else None

    def push(self, rows: np.ndarray) -> np.ndarray:
        """Take in further rows of `Encounter.rows`, and give the probabilities."""
        for frame in self._observer.push(rows)[-1:]:
            self.state = State.from_number(int(frame[Measure.STATE]) + 1)
        if self._online is not None:
            for row in rows[np.isfinite(rows[:, :5]).all(axis=1)]:
                yaw = None if np.isnan(row[5]) else row[5]
                answer = self._online.update(row[0], row[1:3], row[3:5], yaw)
                self.probabilities = _checked(self._model, [_as_lists(answer)], 1)[0]
        else:
            self._rows = np.vstack([self._rows, rows])
            if np.ptp(self._rows[:, 0]) >= SHORTEST:
                self.probabilities = _ask(self._model, [Encounter.from_rows(self._rows)])[0]
        return self.probabilities


def _ask(model: Predictor, encounters: list[Encounter]) -> Any:
    return _checked(model, model.predict_proba(encounters), len(encounters))


def _as_lists(answer: Any) -> Any:
    """numpy refuses a tensor that is on a GPU, or that tracks gradients."""
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _checked(model: Predictor, answer: Any, count: int) -> np.ndarray:
    rows, shape = np.array(_as_lists(answer), dtype=float), (count, len(model.classes_))
    if rows.shape != shape or not ((rows >= 0) & (rows <= 1 + 1e-6)).all():
        raise ValueError(
            f"{type(model).__name__} answered {answer!r:.60}. Return probabilities from 0 to 1 "
            f"with the shape {shape}: a row for each encounter, and a column for each class."
        )
    return rows
