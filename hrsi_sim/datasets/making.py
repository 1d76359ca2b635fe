"""Labelled encounters, staged in the world and seen through the laser and the tracker."""

import itertools
import math
import os
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hrsi_sim.datasets.staging import BUSY, QUIET, Company, Sample, Shift
from hrsi_sim.perception import Perception
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.scenario import ScenarioLike, as_scenario
from hrsi_sim.workers import Workers
from hrsi_sim.workers.parcels import Parcel
from qtc import Dataset

SCENARIOS = ("office", "museum", "corridor", "museum", "hall")
MOST_ENCOUNTERS = 1_000_000
SHIFT = 50  # encounters staged with one seed on one site
Row = tuple[Sample, str, int]  # with its map and its shift's seed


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
) -> Dataset:
    """Stage `count` encounters in the given scenarios by turns, or in the built-in ones.

    A scenario gives the map, the robot and its laser. Every kind of intention is staged where the
    map has room for it, among a few bystanders, or among many if `busy`. The data set is also
    stored in the folder `out`, if that is given. `progress` is called with the fraction done.
    The parts of `perception` take the place of the scenarios' own.

    The work can be spread over a number of processes, `workers`, or over the Dask cluster at the
    address `scheduler`. The result is the same.
    """
    pool = Workers(workers, scheduler)
    if not 1 <= count <= MOST_ENCOUNTERS:
        raise ValueError(f"The count is {count}. Ask for 1 to {MOST_ENCOUNTERS:,} encounters.")
    if out is not None:
        Dataset.check_destination(out, force)
    if isinstance(scenarios, Scenario | str | os.PathLike):
        scenarios = [scenarios]
    parcels = Parcel.pack([as_scenario(each, perception) for each in scenarios or SCENARIOS])
    shifts = max(math.ceil(count / SHIFT), min(len(parcels), count))
    seeds = stream(seed, "shifts").integers(2**31, size=shifts).tolist()
    tasks = [
        partial(
            _stage,
            parcels[shift % len(parcels)],
            shift_seed,
            len(range(shift, count, shifts)),
            BUSY if busy else QUIET,
        )
        for shift, shift_seed in enumerate(seeds)
    ]
    dataset = _collect([row for shift in pool.gather(tasks, progress) for row in shift])
    if out is not None:
        dataset.save(out, force)
    return dataset


def _stage(parcel: Parcel, seed: int, count: int, company: Company) -> list[Row]:
    site = parcel.scenario.map.stem if parcel.scenario.map else parcel.scenario.name
    with parcel.opened() as scenario:
        examples = itertools.islice(Shift(scenario, seed, company).examples(), count)
        return [(example, site, seed) for example in examples]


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
