"""The classifier of encounters, in the manner of scikit-learn."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qtc.encounter import Encounter, checked_encounter, listed_encounters
from qtc.intention.examples import UNKNOWN, Example
from qtc.intention.learning import Plan, learn
from qtc.intention.measures import Measure
from qtc.intention.model import Model
from qtc.intention.observer import Observer
from qtc.intention.online import OnlinePredictor, Timeline
from qtc.storage import PathLike

SHIPPED = {name: Path(__file__).with_name(f"{name}_model.json") for name in ("default", "social")}


class EncounterClassifier:
    """Tells kinds of encounter apart with an HMM for each, over QTC_C states and their context.

    Args:
        n_states: hidden states for each class.
        context: whether the HMMs also read proxemic bands, directions, speeds and dwell times,
            or the names of those to read. False gives plain QTC_C.
        iterations: of Baum-Welch.
        epochs: of refining all classes together afterwards; 0 keeps Baum-Welch's tables.
        augment: also learn from mirrored, cropped, noisy, faster and slower copies.
        unknown_rate: the share of the training encounters that may be called "unknown"; 0
            never gives that answer. It may be changed after training.
        backend: "numba" or "pomegranate", for Baum-Welch.
        seed: for the augmentation and the order of refinement.
        mirror_passes: False leaves passes unmirrored, so that it learns which side people keep to.
        sharpness: a power on the probabilities. Above 1 they are bolder; no label changes.
        read_on: keep reading after the two have passed each other, for as long as they stay near.
            Set it for classes that show only then, such as following.
    """

    def __init__(
        self,
        *,
        n_states: int = 8,
        context: bool | Sequence[str] = True,
        iterations: int = 5,
        epochs: int = 20,
        augment: bool = True,
        unknown_rate: float = 0.002,
        backend: str = "numba",
        seed: int = 0,
        mirror_passes: bool = True,
        sharpness: float = 1.0,
        read_on: bool = False,
    ) -> None:
        self.n_states = n_states
        self.context = context
        self.iterations = iterations
        self.epochs = epochs
        self.augment = augment
        self.unknown_rate = unknown_rate
        self.backend = backend
        self.seed = seed
        self.mirror_passes = mirror_passes
        self.sharpness = sharpness
        self.read_on = read_on

    @classmethod
    def default(cls, name: str = "default") -> "EncounterClassifier":
        """A model that ships with the package, trained on simulation alone.

        Args:
            name: "default", or "social", which also knows approaching, following and watching.
                No real recordings have checked those three.
        """
        if name not in SHIPPED:
            raise ValueError(f"{name!r} is no shipped model. Choose from {', '.join(SHIPPED)}.")
        return cls.load(SHIPPED[name])

    @classmethod
    def load(cls, path: PathLike) -> "EncounterClassifier":
        """Read a model file that `save` or `hrsi train` wrote."""
        model, settings = Model.load(Path(path))
        try:
            classifier = cls().set_params(**settings)
            classifier._plan()
        except (ValueError, TypeError) as error:
            raise ValueError(f"{path} is a damaged model: {error}") from None
        classifier.model_, model.chain.sharpness = model, classifier.sharpness
        return classifier

    def save(self, path: PathLike, *, force: bool = True) -> None:
        """Write one JSON file. Unless `force` is False, it replaces one that exists."""
        settings = {name: np.asarray(value).tolist() for name, value in self.get_params().items()}
        self._fitted().save(Path(path), settings, force)

    def fit(
        self,
        encounters: Iterable[Encounter | None],
        labels: Iterable[str | float],
        intention_starts: ArrayLike | None = None,
        *,
        progress: Callable[[float], None] | None = None,
    ) -> "EncounterClassifier":
        """Train a new model, and forget any earlier one.

        Args:
            encounters: to learn from. One that is None is left out.
            labels: one for each encounter, as text or numbers.
            intention_starts: for each encounter, the time in s on its clock before which its label
                cannot be seen, or NaN.
            progress: is called with the fraction done.

        Returns:
            This classifier.
        """
        labels = list(labels)
        examples = _examples(encounters, labels, intention_starts)
        self.model_ = learn(examples, self._plan(), None, progress, _numbers_among(labels))
        return self

    def partial_fit(
        self,
        encounters: Iterable[Encounter | None],
        labels: Iterable[str | float],
        intention_starts: ArrayLike | None = None,
        *,
        progress: Callable[[float], None] | None = None,
        classes: Iterable[str | float] | None = None,
    ) -> "EncounterClassifier":
        """Learn from more encounters, also of new classes, and keep what was learnt before.

        Args:
            encounters: as for `fit`.
            labels: as for `fit`.
            intention_starts: as for `fit`.
            progress: as for `fit`.
            classes: labels that are still to come, so that their columns are there already.

        Returns:
            This classifier.
        """
        labels, promised = list(labels), [] if classes is None else list(classes)
        examples = _examples(encounters, labels, intention_starts)
        earlier, numbers = getattr(self, "model_", None), _numbers_among([*labels, *promised])
        self.model_ = learn(examples, self._plan(), earlier, progress, numbers, map(str, promised))
        return self

    @property
    def classes_(self) -> np.ndarray:
        """The labels that it was trained on, in the order of its probabilities."""
        return self._as_given(self._fitted().classes)

    @property
    def state_transitions_(self) -> dict[str, np.ndarray]:
        """For each class, how often in an encounter one QTC_C state follows another: (81, 81)."""
        models = self._fitted().class_models
        return {
            label: each.successions / each.count
            for label, each in models.items()
            if label != UNKNOWN
        }

    def predict(self, encounters: Iterable[Encounter]) -> np.ndarray:
        """The label of each encounter, which is "unknown" if it fits no class.

        Numeric labels leave no room for that word, so then it is the likeliest; see `timeline`.
        """
        found, numeric = (
            map(self.timeline, listed_encounters(encounters)),
            self.classes_.dtype != object,
        )
        return self._as_given([each.likeliest() if numeric else each.label for each in found])

    def predict_proba(self, encounters: Iterable[Encounter]) -> np.ndarray:
        """(encounters, classes) probabilities, given that each belongs to some class."""
        rows = [self.timeline(each).at() for each in listed_encounters(encounters)]
        return np.array(rows).reshape(len(rows), len(self.classes_))

    def score(self, encounters: Iterable[Encounter], labels: Iterable[str | float]) -> float:
        """The share of right labels."""
        pairs = zip(self.predict(encounters), labels, strict=True)
        return float(
            np.mean([found == label or str(found) == str(label) for found, label in pairs])
        )

    def timeline(self, encounter: Encounter) -> Timeline:
        """Classify one encounter, and keep what was believed at every moment and why."""
        model = self._fitted()
        frames = Observer().push(checked_encounter(encounter).rows(goal=True))
        symbols = model.quantiser.symbols(frames)
        belief = model.chain.first_belief()
        prior = model.chain.by_class(belief)
        counted = model.engaged(frames)
        beliefs = model.chain.filter(symbols[counted], belief)
        probabilities = model.chain.by_class(beliefs)[counted.cumsum() - 1]
        last = probabilities[-1] if len(frames) else prior
        best = int(np.argmax(last))
        strangeness = model.chain.strangeness(beliefs) if len(frames) else 1.0
        unknown = model.is_unknown(frames, strangeness, self.unknown_rate)
        label = UNKNOWN if unknown else model.classes[best]
        times, states = frames[:, Measure.TIME].copy(), symbols[:, 0].astype(np.int64) + 1
        return Timeline(
            label,
            float(last[best]),
            strangeness,
            times,
            states,
            probabilities,
            prior,
            model.classes,
        )

    def online(self) -> OnlinePredictor:
        """A predictor to feed with the observations of one encounter as they come."""
        return OnlinePredictor(self._fitted())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments by name, as scikit-learn asks for them."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> "EncounterClassifier":
        """Change some of the constructor's arguments, and give this classifier."""
        known = self.get_params()
        for name, value in settings.items():
            if name not in known:
                raise ValueError(f"{name!r} is no setting. Choose from {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(two_d_array=False),
        )

    def _as_given(self, names: list[str]) -> np.ndarray:
        """Models hold text, but scikit-learn's scorers want back the numbers that they gave."""
        numbers = self._fitted().numbers
        if names and numbers.keys() >= set(names):
            return np.array([numbers[name] for name in names])
        return np.array([numbers.get(name, name) for name in names], dtype=object)

    def _plan(self) -> Plan:
        return Plan(**self.get_params())

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("Call fit first, or use EncounterClassifier.default() or .load().")
        return self.model_


class NotFittedError(ValueError, AttributeError):
    """Both kinds, as in scikit-learn, so that `hasattr(model, "classes_")` works."""


def _numbers_among(labels: Iterable[Any]) -> dict[str, Any]:
    return {
        str(label): np.asarray(label).item()
        for label in labels
        if isinstance(label, Number | np.bool_)
    }


def _examples(
    encounters: Iterable[Encounter | None], labels: Iterable[str | float], starts: ArrayLike | None
) -> list[Example]:
    encounters, names = listed_encounters(encounters), [str(label) for label in labels]
    began = np.full(len(names), np.nan) if starts is None else np.asarray(starts, dtype=float)
    if not len(encounters) == len(names) == len(began):
        raise ValueError(
            f"There are {len(encounters)} encounters, {len(names)} labels and {len(began)} "
            "intention starts. Give one each."
        )
    if UNKNOWN in names:
        raise ValueError(f'"{UNKNOWN}" is the answer for what fits no class. Use another label.')
    return [
        Example.of(checked_encounter(encounter), label, float(start))
        for encounter, label, start in zip(encounters, names, began, strict=True)
        if encounter is not None
    ]
