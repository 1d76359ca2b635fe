"""Labelled encounters, simulated in the world or on open ground."""

import itertools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hrsi_sim.datasets.open_ground import on_open_ground
from hrsi_sim.datasets.sampling import BUSY, QUIET, EncounterSampler, Labelled, odds_for
from hrsi_sim.people.attitudes import SOCIAL
from hrsi_sim.perception import Perception
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.scenario import ScenarioLike, as_scenario
from hrsi_sim.workers import Workers
from hrsi_sim.workers.parcels import Parcel
from qtc import Dataset, Predictor
from qtc.intention.predictors import classes_of, timeline_of

SCENARIOS = ("office", "museum", "corridor", "museum", "hall")
MOST_ENCOUNTERS = 1_000_000
BATCH = 50  # encounters made with one seed on one site
MOST_TRIES = 200  # for each encounter that a model is to get wrong
SOCIAL_ODDS = 0.3  # among the intentions of the bystanders in a busy set
DRIVING: list[dict[str, Any]] = [
    {},
    {"swerve_chance": 0, "courtesy_chance": 0.6},  # it stops
    {
        "swerve_chance": 1,
        "swerve_distance": (2.0, 4.0),
        "courtesy_chance": 0,
    },  # it goes round early
    {
        "swerve_chance": 0,
        "courtesy_chance": 0,
        "stop_gap": (0.1, 0.2),
        "headway": 0.3,
    },  # it drives on
]
Row = tuple[Labelled, str, int]  # with its map and its batch's seed


@dataclass(frozen=True, slots=True)
class _Recipe:
    busy: bool
    varied: bool
    on_open_ground: bool
    hard_for: Predictor | None


def make_dataset(
    count: int,
    scenarios: ScenarioLike | Sequence[ScenarioLike] | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    *,
    busy: bool = False,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
    perception: Perception | None = None,
    varied: bool = False,
    open_ground: bool = False,
    hard_for: Predictor | None = None,
    social: bool = False,
) -> Dataset:
    """Simulate encounters of every kind for which there is room, with their true labels.

    Args:
        count: how many.
        scenarios: give the map, the robot and its laser, by turns. By default, the built-in ones.
        seed: the same seed gives the same data, with any number of workers.
        out: a folder in which to store the data set too.
        busy: among many bystanders, rather than a few.
        force: replace an earlier data set.
        workers: how many processes share the work.
        scheduler: the address of a Dask cluster to use instead.
        progress: is called with the fraction done.
        perception: parts in place of the scenarios' own.
        varied: draw the robot's size, speed and manners anew for every 50 encounters, and let
            half of these robots localise themselves.
        open_ground: exact positions of one person and a robot of any kind, with no map or laser.
        hard_for: keep only the encounters that this predictor gets wrong.
        social: also stage approaching, following and watching, as if every scenario had them.

    Returns:
        The encounters as they were tracked and as they truly were, with their labels.
    """
    pool, recipe = Workers(workers, scheduler), _Recipe(busy, varied, open_ground, hard_for)
    if not 1 <= count <= MOST_ENCOUNTERS:
        raise ValueError(f"The count is {count}. Ask for 1 to {MOST_ENCOUNTERS:,} encounters.")
    if open_ground and (busy or varied):
        raise ValueError(
            "Open ground has one person and every kind of robot. Drop busy and varied."
        )
    classes_of(hard_for)
    if out is not None:
        Dataset.check_destination(out, force)
    if isinstance(scenarios, Scenario | str | os.PathLike):
        scenarios = [scenarios]
    chosen = [as_scenario(each, perception) for each in scenarios or SCENARIOS]
    parcels = Parcel.pack([_with_social(each) if social else each for each in chosen])
    batches = max(math.ceil(count / BATCH), min(len(parcels), count))
    seeds = stream(seed, "shifts").integers(2**31, size=batches).tolist()
    tasks = [
        partial(
            _sample, parcels[batch % len(parcels)], own, len(range(batch, count, batches)), recipe
        )
        for batch, own in enumerate(seeds)
    ]
    dataset = _collect([row for batch in pool.gather(tasks, progress) for row in batch])
    if out is not None:
        dataset.save(out, force)
    return dataset


def _with_social(scenario: Scenario) -> Scenario:
    odds = dict(scenario.people.intentions)
    return scenario.changed({f"people.intentions.{n}": odds[n] or SOCIAL_ODDS for n in SOCIAL})


def _sample(parcel: Parcel, seed: int, count: int, recipe: _Recipe) -> list[Row]:
    site = parcel.scenario.map.stem if parcel.scenario.map else parcel.scenario.name
    with parcel.opened() as scenario:
        if recipe.on_open_ground:
            site, sampled = "open ground", on_open_ground(odds_for(scenario), seed)
        else:
            scenario = scenario.changed(_any_robot(scenario, seed) if recipe.varied else {})
            sampled = EncounterSampler(scenario, seed, BUSY if recipe.busy else QUIET).encounters()
        if recipe.hard_for is not None:
            sampled = _mistakes(recipe.hard_for, itertools.islice(sampled, MOST_TRIES * count))
        return [(each, site, seed) for each in itertools.islice(sampled, count)]


def _mistakes(model: Predictor, sampled: Iterator[Labelled]) -> Iterator[Labelled]:
    for each in sampled:
        if each.perceived and timeline_of(model, each.perceived).likeliest() != each.verdict.label:
            yield each
    raise ValueError(f"The model gets under 1 in {MOST_TRIES} of these wrong. Drop --hard-for.")


def _any_robot(scenario: Scenario, seed: int) -> dict[str, Any]:
    """No wider than the scenario's own, for which its waypoints have room."""
    random, body = stream(seed, "robot"), scenario.robot.body
    speed = min(body.max_speed * 2 ** random.uniform(-1.0, 1.5), 2.5)
    return {
        "robot.body.radius": random.uniform(min(0.2, body.radius), body.radius),
        "robot.body.max_speed": speed,
        "robot.body.max_acceleration": max(body.max_acceleration, speed),
        "robot.driving": DRIVING[random.integers(len(DRIVING))] | {"pace": (0.6, 1.0)},
        "robot.localisation": {} if random.random() < 0.5 else None,
    }


def _collect(rows: list[Row]) -> Dataset:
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
