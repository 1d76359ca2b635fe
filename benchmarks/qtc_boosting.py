"""A gradient-boosted classifier on metric features: the learned baseline for the HMMs."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import qtc
from qtc.intention.examples import Example, mirrored_label
from qtc.intention.measures import Measure
from qtc.intention.observer import Observer

METRIC = [each for each in Measure if each not in (Measure.TIME, Measure.STATE, Measure.FACING)]
MOMENTS = 3  # of each copy, drawn with the weights that the HMMs are refined with


def features(frames: np.ndarray) -> np.ndarray:
    """The HMMs' own measures, uncut: at three moments, and their range so far."""
    # Someone who was barely seen has no frames, which the trees take as missing values.
    values = frames[:, METRIC] if len(frames) else np.full((1, len(METRIC)), np.nan)
    moments = [min(5, len(values) - 1), max(len(values) - 11, 0), -1]
    return np.concatenate([*values[moments], np.fmin.reduce(values), np.fmax.reduce(values)])


class BoostedClassifier:
    """It learns from the same varied encounters and beginnings as the default HMMs."""

    def __init__(self, dataset: qtc.Dataset, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.classes_ = sorted(set(dataset.labels))
        rows, labels = [], []
        listed = zip(dataset.encounters, dataset.labels, dataset.intention_starts, strict=True)
        for example in (Example.of(*each) for each in listed if each[0]):
            label = mirrored_label(example.label, self.classes_)
            twin = example.mirrored(label) if label and "passing" not in label else example
            for shown in (example.varied(random), twin.varied(random)):
                if len(frames := shown.frames()):
                    for last in set(random.choice(len(frames), MOMENTS, p=shown.weights(frames))):
                        rows.append(features(frames[: last + 1]))
                        labels.append(shown.label)
        self._trees = HistGradientBoostingClassifier(
            max_iter=150, max_bins=63, max_features=0.2, l2_regularization=3.0, early_stopping=False
        )
        self._trees.set_params(random_state=seed).fit(rows, labels)

    def predict_proba(self, encounters: Sequence[qtc.Encounter]) -> np.ndarray:
        every = (Observer().push(each.rows(goal=True)) for each in encounters)
        return self._trees.predict_proba(
            [features(frames[frames[:, Measure.OVER] == 0]) for frames in every]
        )
