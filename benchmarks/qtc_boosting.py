"""A gradient-boosted classifier on metric features: the learned baseline for the HMMs."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import qtc
from qtc.intention.examples import Example, mirrored_label
from qtc.intention.measures import Measure

METRIC = [measure for measure in Measure if measure not in (Measure.TIME, Measure.STATE)]
VARIED_COPIES = 2
MOMENTS = 3  # of each copy, drawn with the weights that the HMMs are refined with


def features(frames: np.ndarray) -> np.ndarray:
    """The HMMs' own measures, uncut: at five moments, and their range and mean so far."""
    values = frames[:, METRIC]
    closest = np.argmin(frames[:, Measure.DISTANCE])
    moments = [min(5, len(frames) - 1), max(closest - 10, 0), closest, max(len(frames) - 11, 0), -1]
    return np.concatenate([*values[moments], values.min(0), values.max(0), values.mean(0)])


class BoostedClassifier:
    """It learns from the same mirrored and varied encounters and prefixes as the HMMs."""

    def __init__(self, dataset: qtc.Dataset, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.classes = sorted(set(dataset.labels))
        rows, labels = [], []
        listed = zip(dataset.encounters, dataset.labels, dataset.intention_starts, strict=True)
        for example in (Example.of(*each) for each in listed if each[0]):
            twin = example.mirrored(mirrored_label(example.label, self.classes) or example.label)
            for shown in [side.varied(random) for side in (example, twin) * (VARIED_COPIES // 2)]:
                if len(frames := shown.frames()):
                    for last in set(random.choice(len(frames), MOMENTS, p=shown.weights(frames))):
                        rows.append(features(frames[: last + 1]))
                        labels.append(shown.label)
        self._trees = HistGradientBoostingClassifier(
            max_iter=150, max_bins=63, max_features=0.2, l2_regularization=3.0, early_stopping=False
        )
        self._trees.set_params(random_state=seed).fit(rows, labels)

    def probabilities(self, prefixes: list[np.ndarray]) -> np.ndarray:
        """For the frames of each encounter so far."""
        return self._trees.predict_proba([features(frames) for frames in prefixes])
