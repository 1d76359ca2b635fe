"""Any scikit-learn classifier as a predictor of encounters."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qtc.dataset import Dataset
from qtc.encounter import Encounter
from qtc.intention.classifier import NotFittedError
from qtc.windows import Windows


class WindowClassifier:
    """Trains an estimator on `Windows.table`, and judges an encounter by its latest window.

    Args:
        estimator: has `fit(X, y)` and `predict_proba(X)`, and then `classes_`. A copy is trained.
        length: of a window, in s.
        stride: the time from one window to the next, in s.
        step: the time between a window's frames, in s.
        context: whether it reads the context streams too, which remember what came before.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        length: float = 2.0,
        stride: float = 0.5,
        step: float = 0.1,
        context: bool = True,
    ) -> None:
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict_proba")):
            raise ValueError(
                f"{type(estimator).__name__} lacks fit or predict_proba. Give a classifier that "
                "has both, such as RandomForestClassifier()."
            )
        self.estimator = estimator
        self.length, self.stride, self.step, self.context = length, stride, step, context

    def fit(
        self,
        encounters: Iterable[Encounter | None],
        labels: Iterable[str],
        intention_starts: ArrayLike | None = None,
    ) -> "WindowClassifier":
        """Learn from every window, except those that end before their intention starts.

        Args:
            encounters: to learn from. One that is None is left out.
            labels: one for each encounter.
            intention_starts: for each encounter, a time in s on its clock, or NaN.

        Returns:
            This classifier.
        """
        starts = {} if intention_starts is None else {"intention_start": np.ravel(intention_starts)}
        windows = Dataset(encounters, labels, starts).windows(self.length, self.stride, self.step)
        windows = windows.subset(~(windows.time_since_intention < 0))
        if not windows:
            raise ValueError(
                "Every window ends before its intention starts. Give intention_starts on the "
                "clock of each encounter."
            )
        estimator = copy.deepcopy(self.estimator)
        estimator.fit(windows.table(self.context), windows.labels)
        self.estimator_ = estimator
        return self

    @property
    def classes_(self) -> np.ndarray:
        """The labels that it was trained on, in the order of its probabilities."""
        return np.asarray(self._fitted().classes_)

    def predict_proba(self, encounters: Sequence[Encounter]) -> np.ndarray:
        """(encounters, classes) probabilities."""
        windows = Windows.latest(encounters, self.length, self.step)
        return np.asarray(self._fitted().predict_proba(windows.table(self.context)))

    def predict(self, encounters: Sequence[Encounter]) -> np.ndarray:
        """The likeliest label of each encounter."""
        return self.classes_[self.predict_proba(encounters).argmax(axis=1)]

    def _fitted(self) -> Any:
        if not hasattr(self, "estimator_"):
            raise NotFittedError("Call fit first.")
        return self.estimator_
