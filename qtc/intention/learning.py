"""From examples to a model, from nothing or from an earlier model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qtc.intention import training
from qtc.intention.examples import Example, mirrored_label
from qtc.intention.joint import JointChain
from qtc.intention.model import QTC_STATES, Model, check_size
from qtc.intention.novelty import QUANTILES, familiarity
from qtc.intention.streams import Quantiser, choose_streams

EVIDENCE = 1.0  # what all streams of a frame count for together, before refinement
SWITCHING = 1e-3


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

    def __post_init__(self) -> None:
        for name, least in (("n_states", 1), ("iterations", 0), ("epochs", 0), ("seed", 0)):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number from {least}, not {value!r}.")
        if not 0 <= self.unknown_rate < 1:
            raise ValueError(f"unknown_rate must be from 0 to under 1, not {self.unknown_rate}.")


def learn(
    examples: list[Example],
    plan: Plan,
    earlier: Model | None,
    progress: Callable[[float], None] | None,
) -> Model:
    report = progress or (lambda _: None)
    random = np.random.default_rng(plan.seed)
    examples = [each for each in examples if len(each.frames())]
    classes = sorted({each.label for each in examples})
    check_size(len(classes), plan.n_states)
    quantiser = Quantiser(choose_streams(plan.context))
    counts = np.array([sum(each.label == label for each in examples) for label in classes])
    pool = list(examples)
    if plan.augment:
        for each in examples:
            twin = mirrored_label(each.label, classes)
            pool.append(each.mirrored(twin) if twin else each)

    def lesson(example: Example) -> training.Lesson:
        shown = example.varied(random) if plan.augment else example
        if not len(frames := shown.frames()):
            shown, frames = example, example.frames()
        return quantiser.symbols(frames), classes.index(example.label), shown.weights(frames)

    hmms, familiarities = [], []
    successions = np.zeros((len(classes), QTC_STATES, QTC_STATES))
    for index, label in enumerate(classes):
        sequences = [lesson(each)[0] for each in pool if each.label == label]
        hmm = training.first_hmm(sequences, plan.n_states, quantiser.sizes, plan.backend)
        hmms.append(hmm.fit(sequences, plan.iterations))
        familiarities.append(np.quantile(familiarity(hmm, sequences), QUANTILES))
        for symbols in sequences:
            np.add.at(successions[index], (symbols[:-1, 0], symbols[1:, 0]), 1)
        np.fill_diagonal(successions[index], 0)
        report(0.1 * (index + 1) / len(classes))
    if plan.epochs:
        evidence = EVIDENCE / len(quantiser.sizes)
        chain = JointChain.join(hmms, quantiser.sizes, evidence, SWITCHING)
        training.refine(
            chain,
            lambda count: [lesson(pool[index]) for index in random.integers(len(pool), size=count)],
            plan.epochs * len(examples),
            lambda done: report(0.1 + 0.9 * done),
        )
    else:
        chain = JointChain.join(hmms, quantiser.sizes)
    return Model(classes, quantiser, hmms, chain, successions, np.array(familiarities), counts, [])
