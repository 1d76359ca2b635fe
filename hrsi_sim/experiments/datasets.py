"""Labelled encounters, staged in the world and seen through the laser and the tracker."""

import itertools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hrsi_sim.experiments.pipeline import Judged, Pipeline
from hrsi_sim.experiments.referee import FALSE_TRACK, IGNORING, Verdict
from hrsi_sim.people.director import Intention, Role
from hrsi_sim.people.errands import Intentions
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from qtc import Dataset, Encounter

SCENARIOS = ("office", "corridor", "hall")
MOST_ENCOUNTERS = 1_000_000
SHIFT = 50  # encounters staged with one seed on one site
KINDS = Intentions(
    passing=24, blocking=22, crossing=15, robot_overtaking=15, human_overtaking=15, none=9
)
MOST_BYSTANDERS = 6  # people on errands
IGNORING_SHARE = 0.15  # of the encounters are with those people, at the most
HAND = 8  # roles that wait for a place in which they can be played
LONGEST_WAIT = 25.0  # s without a performance, after which the oldest role is given up
LONGEST_DROUGHT = 900.0  # s without an encounter, after which the site is given up
SETTLING = 4.0  # s after a performance, in which perception closes its encounter


@dataclass(frozen=True, slots=True)
class Example:
    perceived: Encounter | None  # None if perception missed the person
    truth: Encounter | None
    verdict: Verdict


def make_dataset(
    count: int,
    scenarios: Sequence[Scenario] | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Dataset:
    """Stage `count` encounters in the given scenarios by turns, or in the built-in ones.

    A scenario gives the map, the robot and its laser. Every kind of intention is staged where the
    map has room for it, among a few bystanders. The data set is also stored in the folder `out`,
    if that is given. `progress` is called with the fraction done.
    """
    if not 1 <= count <= MOST_ENCOUNTERS:
        raise ValueError(f"The count is {count}. Ask for 1 to {MOST_ENCOUNTERS:,} encounters.")
    if out is not None:
        Dataset.check_destination(out, force)
    scenarios = scenarios or [Scenario.load(name) for name in SCENARIOS]
    shifts = max(math.ceil(count / SHIFT), min(len(scenarios), count))
    seeds = stream(seed, "shifts").integers(2**31, size=shifts).tolist()
    rows: list[tuple[Example, str, int]] = []
    for shift, shift_seed in enumerate(seeds):
        scenario = scenarios[shift % len(scenarios)]
        examples = _Shift(scenario, shift_seed).examples()
        for example in itertools.islice(examples, len(range(shift, count, shifts))):
            rows.append((example, scenario.map.stem if scenario.map else scenario.name, shift_seed))
            if progress:
                progress(len(rows) / count)
    dataset = _collect(rows)
    if out is not None:
        dataset.save(out, force)
    return dataset


class _Shift:
    """One continuous simulation, in which newcomers play one role after another."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._random = stream(seed, "roles")
        bystanders = int(self._random.integers(1, MOST_BYSTANDERS + 1))
        quiet = scenario.changed({"people.count": bystanders, "people.intentions": {}})
        self._pipeline = Pipeline(quiet, seed, model=None)
        self._world = self._pipeline.world
        self._hand = [self._draw() for _ in range(HAND)]

    def examples(self) -> Iterator[Example]:
        staged = ignoring = 0
        while True:
            intention, seen = self._perform()
            if intention.began is not None:
                staged += 1
                yield self._staged_example(intention, seen)
            others = [pair for pair in seen if pair[1].person != intention.person]
            for index in self._random.permutation(len(others)):
                found, verdict = others[index]
                room = ignoring + 1 <= IGNORING_SHARE * (staged + ignoring + 1)
                if room and verdict.variant in (IGNORING, FALSE_TRACK):
                    ignoring += 1
                    truth = self._truth(verdict.person, found.start, found.end)
                    yield Example(found.encounter, truth, verdict)

    def _perform(self) -> tuple[Intention, Judged]:
        """Wait for a role to be playable, and see it through."""
        world, director = self._world, self._world.director
        seen: Judged = []
        since = dealt = world.time
        while not (world.is_thinking and self._play_a_role()):
            seen += self._pipeline.step().encounters
            if world.time > dealt + LONGEST_WAIT:
                self._hand, dealt = [*self._hand[1:], self._draw()], world.time
            if world.time > since + LONGEST_DROUGHT:
                raise ValueError(
                    f"{world.scenario.map or world.scenario.name}: no encounter can be staged. "
                    "The robot needs a route at least 7 m long, with room for a person beside it."
                )
        intention = director.intentions[-1]
        while intention.end is None or world.time < intention.end + SETTLING:
            seen += self._pipeline.step().encounters
        return intention, seen

    def _play_a_role(self) -> bool:
        stage = self._world.stage()
        for role in self._hand:
            if self._world.director.invite(self._world.time, stage, role):
                self._hand.remove(role)
                self._hand.append(self._draw())
                return True
        return False

    def _draw(self) -> Role:
        kinds, weights = zip(*KINDS, strict=True)
        kind = self._random.choice(kinds, p=np.divide(weights, sum(weights)))
        return self._world.director.draw_role(str(kind))

    def _staged_example(self, intention: Intention, seen: Judged) -> Example:
        assert intention.began is not None and intention.end is not None
        pieces = [found for found, verdict in seen if verdict.person == intention.person]
        found = max(pieces, key=lambda piece: piece.end - piece.start, default=None)
        start, end = (found.start, found.end) if found else (intention.start, intention.end)
        outcome = self._pipeline.referee.outcome(start, end)
        verdict = Verdict(
            intention.person, intention.label, intention.variant, intention.began, outcome
        )
        truth = self._truth(intention.person, start, end)
        return Example(found.encounter if found else None, truth, verdict)

    def _truth(self, person: int, start: float, end: float) -> Encounter | None:
        return self._pipeline.referee.true_encounter(person, start, end)


def _collect(rows: list[tuple[Example, str, int]]) -> Dataset:
    examples, maps, seeds = zip(*rows, strict=True)
    verdicts = [example.verdict for example in examples]
    return Dataset(
        [example.perceived for example in examples],
        [verdict.label for verdict in verdicts],
        details={
            "variant": [verdict.variant for verdict in verdicts],
            "map": list(maps),
            "seed": list(seeds),
            "outcome": [verdict.outcome for verdict in verdicts],
            "robot_stopped": [verdict.outcome != "went_on" for verdict in verdicts],
            "intention_start": [verdict.intention_start for verdict in verdicts],
        },
        truths=[example.truth for example in examples],
    )


def describe(dataset: Dataset) -> dict[str, dict[str, float]]:
    """For each label: its count, how many perception missed, and how often the robot stopped."""
    labels = np.array(dataset.labels)
    missed = np.array([encounter is None for encounter in dataset.encounters])
    stopped = np.array(dataset.details["robot_stopped"], bool)
    return {
        label: {
            "count": int((labels == label).sum()),
            "missed": int(missed[labels == label].sum()),
            "robot_stopped": float(stopped[labels == label].mean()),
        }
        for label in sorted(set(dataset.labels))
    }
