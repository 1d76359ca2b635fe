"""From examples to a model, from nothing or from an earlier model."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from qtc.hmm.model import HiddenMarkovModel
from qtc.intention import training
from qtc.intention.examples import MAX_STRETCH, UNKNOWN, Example, mirrored_label
from qtc.intention.joint import JointChain, Lesson
from qtc.intention.measures import Measure
from qtc.intention.model import (
    MAX_REMEMBERED_FRAMES,
    QTC_STATES,
    TAIL_SHARES,
    ClassModel,
    Model,
    check_size,
    extent,
)
from qtc.intention.streams import Quantiser, choose_streams

SWITCHING = 1e-3  # a frame's chance of a change of class, before refinement
HIDDEN_SHARE = 0.25  # of the context in each lesson, so that no decision rests on one stream
BACKGROUND_SHARE = 0.2  # of lessons
LEAST_EXAMPLES = 100  # in an epoch, so that a handful of encounters is refined too
SAMPLE_SIZE = 2000  # examples for the background's HMM, and for the threshold of "unknown"
REMEMBERED = 24  # examples of each class
LEEWAY = (0.25, 0.5, 1.5)  # m/s, m/s and m beyond the training data, for which it still answers
LEAST_NEW_SHARE = 0.12  # of the lessons of an update
UPDATE_RATE = 0.3  # of the learning rate, when an earlier model is carried on


@dataclass(frozen=True, slots=True)
class Plan:
    """The checked settings of `EncounterClassifier`."""

    n_states: int
    context: bool | Sequence[str]
    iterations: int
    epochs: int
    augment: bool
    unknown_rate: float
    backend: str
    seed: int
    mirror_passes: bool
    sharpness: float
    read_on: bool

    def __post_init__(self) -> None:
        for name, least in (("n_states", 1), ("iterations", 0), ("epochs", 0), ("seed", 0)):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number from {least}, not {value!r}.")
        if not 0.1 <= self.sharpness <= 4:
            raise ValueError(f"sharpness must be from 0.1 to 4, not {self.sharpness}.")
        if not 0 <= self.unknown_rate < 1:
            raise ValueError(f"unknown_rate must be from 0 to under 1, not {self.unknown_rate}.")


def learn(
    examples: list[Example],
    plan: Plan,
    earlier: Model | None,
    progress: Callable[[float], None] | None,
    numbers: dict[str, float],
    promised: Iterable[str] = (),
) -> Model:
    """`numbers` are the labels that were given as such, and `promised` those still to come."""
    report = progress or (lambda _: None)
    examples = _usable(examples)
    if not examples:
        raise ValueError("There is nothing to train on: no encounter lasts 0.2 s.")
    known = earlier.class_models if earlier else {}
    quantiser = earlier.quantiser if earlier else Quantiser(choose_streams(plan.context))
    numbers = (earlier.numbers if earlier else {}) | numbers
    names = {*(each.label for each in examples), *known, *promised} - {UNKNOWN}
    classes = [*sorted(names, key=lambda name: (numbers.get(name, math.inf), name)), UNKNOWN]
    n_states = earlier.n_states if earlier else plan.n_states
    check_size(len(classes) - 1, n_states)
    teacher = _Teacher(plan, quantiser, classes, n_states, earlier)

    fresh, models = teacher.with_mirrors(examples), {}
    remembered = teacher.with_mirrors(_usable([e for old in known.values() for e in old.memory]))
    for done, label in enumerate(classes, 1):
        own = [each for each in fresh if each.label == label]
        if label == UNKNOWN or not (own or label in known):  # a promised class looks like nothing
            own = teacher.background(fresh)
        models[label] = teacher.fit_class(
            own, known.get(label) if _was_taught(earlier, label) or not own else None
        )
        report(0.05 * done / len(classes))

    hmms = [each.hmm for each in models.values()]
    if plan.epochs:
        # At first, all the streams of a frame together count as one observation.
        chain = JointChain.join(hmms, quantiser.sizes, 1 / len(quantiser.sizes), SWITCHING)
        if earlier:
            kept = [
                label
                for label in known
                if models[label] is known[label] or _was_taught(earlier, label)
            ]
            chain.adopt(earlier.chain, [*map(list(known).index, kept)], [*map(classes.index, kept)])
        # The products are small, so on a busy machine threads would only wait for each other.
        with threadpool_limits(1):
            training.refine(
                chain,
                lambda count: teacher.draw(fresh, remembered, count),
                plan.epochs * max(len(examples), LEAST_EXAMPLES),
                lambda done: report(0.05 + 0.95 * done),
                training.LEARNING_RATE * (UPDATE_RATE if earlier else 1.0),
            )
    else:
        chain = JointChain.join(hmms, quantiser.sizes)
    # Rounded as the file rounds them, so that saving a model changes no answer.
    for table in chain.tables:
        table[...] = table.astype(np.float16)
    chain.refresh()
    chain.sharpness = plan.sharpness
    thresholds = teacher.thresholds(chain, fresh + remembered).astype(np.float32).astype(float)
    report(1.0)
    limits = np.max([extent(each.frames()) for each in examples], axis=0) * MAX_STRETCH + LEEWAY
    limits = np.maximum(limits, earlier.limits if earlier else 0.0)
    return Model(models, quantiser, chain, thresholds, limits, teacher.gate, numbers)


def _was_taught(model: Model | None, label: str) -> bool:
    known = model.class_models.get(label) if model else None
    return known is not None and (label == UNKNOWN or bool(known.memory))


def _usable(examples: list[Example]) -> list[Example]:
    return [each for each in examples if len(each.frames())]


class _Teacher:
    """Turns examples into lessons, a little different each time."""

    def __init__(
        self,
        plan: Plan,
        quantiser: Quantiser,
        classes: list[str],
        n_states: int,
        earlier: Model | None,
    ) -> None:
        self._plan, self._quantiser, self._earlier = plan, quantiser, earlier
        self._classes, self._n_states = classes, n_states
        self._random = np.random.default_rng(plan.seed)
        self.gate = earlier.gate if earlier else Measure.PARTED if plan.read_on else Measure.OVER

    def with_mirrors(self, examples: list[Example]) -> list[Example]:
        """An example with no known mirror image is doubled, which keeps the classes' shares."""
        if not self._plan.augment:
            return examples
        twins = [mirrored_label(each.label, self._classes) for each in examples]
        if not self._plan.mirror_passes:
            twins = [None if str(twin).startswith("passing") else twin for twin in twins]
        pairs = zip(examples, twins, strict=True)
        return examples + [each.mirrored(twin) if twin else each for each, twin in pairs]

    def background(self, examples: list[Example]) -> list[Example]:
        return [each.scrambled(self._random) for each in self._some(examples, SAMPLE_SIZE)]

    def draw(self, fresh: list[Example], remembered: list[Example], count: int) -> list[Lesson]:
        """Lessons on new examples and rehearsals of old ones, some scrambled into background.

        New examples of a few classes get few lessons, or those classes would crowd out the rest.
        """
        if not remembered:
            return [self._any_lesson(fresh) for _ in range(count)]
        covered = len({each.label for each in fresh}) / (len(self._classes) - 1)
        new = round(count * max(covered / 2, LEAST_NEW_SHARE))
        lessons = [self._any_lesson(fresh) for _ in range(new)]
        rehearsals = (self._any_lesson(remembered) for _ in range(count - new))
        return lessons + [self._anchored(each, len(fresh)) for each in rehearsals]

    def fit_class(self, examples: list[Example], earlier: ClassModel | None) -> ClassModel:
        if earlier and not examples:
            return earlier
        sequences = [self._lesson(each).symbols for each in examples]
        successions = np.zeros((QTC_STATES, QTC_STATES))
        for symbols in sequences:
            np.add.at(successions, (symbols[:-1, 0], symbols[1:, 0]), 1)
        np.fill_diagonal(successions, 0)
        count = len(examples) + (earlier.count if earlier else 0)
        hmm = self._baum_welch(sequences, earlier, len(examples) / count)
        real = [each for each in examples if each.label != UNKNOWN]
        memory = [each.shortened(MAX_REMEMBERED_FRAMES) for each in self._some(real, REMEMBERED)]
        if earlier:
            successions += earlier.successions
            memory = memory[: REMEMBERED // 3]
            memory += self._some(earlier.memory, REMEMBERED - len(memory))
        return ClassModel(hmm, successions, count, memory)

    def thresholds(self, chain: JointChain, examples: list[Example]) -> np.ndarray:
        """The strangeness that each of `TAIL_SHARES` of ordinary encounters exceeds."""
        sample = self._some(examples, SAMPLE_SIZE)
        if self._plan.augment:
            sample = _usable([each.varied(self._random) for each in sample]) or sample
        sequences = (self._quantiser.symbols(each.frames(self.gate)) for each in sample)
        strangeness = [chain.strangeness(chain.filter(s, chain.first_belief())) for s in sequences]
        return np.quantile(strangeness, 1 - TAIL_SHARES)

    def _any_lesson(self, pool: list[Example]) -> Lesson:
        random = self._random
        example = pool[random.integers(len(pool))]
        scrambled = random.random() < BACKGROUND_SHARE
        return self._lesson(example.scrambled(random) if scrambled else example)

    def _anchored(self, lesson: Lesson, new_examples: int) -> Lesson:
        """Ask for the earlier model's own answers, the more so the more it had learnt from."""
        assert self._earlier is not None
        known = self._earlier.class_models
        learnt = sum(each.count for label, each in known.items() if label != UNKNOWN)
        anchor = np.zeros((len(lesson.symbols), len(self._classes)))
        anchor[:, [*map(self._classes.index, known)]] = self._earlier.chain.answers(
            lesson.symbols, lesson.trust
        )
        return lesson._replace(anchor=anchor * learnt / (learnt + new_examples))

    def _lesson(self, example: Example) -> Lesson:
        random, streams = self._random, len(self._quantiser.sizes)
        shown = example.varied(random) if self._plan.augment else example
        if not len(frames := shown.frames(self.gate)):
            shown, frames = example, example.frames(self.gate)
        trust = (random.random(streams) >= HIDDEN_SHARE) / np.float32(1 - HIDDEN_SHARE)
        trust[0] = 1  # QTC_C itself is always read
        symbols = self._quantiser.symbols(frames, random if self._plan.augment else None)
        return Lesson(symbols, self._classes.index(example.label), shown.weights(frames), trust)

    def _baum_welch(
        self, sequences: list[np.ndarray], earlier: ClassModel | None, share: float
    ) -> HiddenMarkovModel:
        """`share` is the new sequences' part of all that the class has learnt from."""
        plan = self._plan
        if earlier is None:
            hmm = training.first_hmm(sequences, self._n_states, self._quantiser.sizes, plan.backend)
            return hmm.fit(sequences, plan.iterations)
        hmm = copy.deepcopy(earlier.hmm)
        hmm.backend = plan.backend
        hmm.fit(sequences, 1)  # a step of online EM, after which the states still mean the same
        for name in ("start", "transitions", "emissions"):
            blended = share * getattr(hmm, name) + (1 - share) * getattr(earlier.hmm, name)
            setattr(hmm, name, blended)
        return hmm

    def _some(self, examples: list[Example], count: int) -> list[Example]:
        return [examples[index] for index in self._random.permutation(len(examples))[:count]]
