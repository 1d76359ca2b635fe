"""Runs every controller through every episode."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from hrsi_sim.comparison import plans, statistics, tables
from hrsi_sim.comparison.episode import ControllerEpisode
from hrsi_sim.controllers.choice import ControllerChoice
from hrsi_sim.controllers.policy import is_agent
from hrsi_sim.metrics.catalogue import NAVIGATION
from hrsi_sim.metrics.own import MetricChoice, choose_metrics, own_metrics
from hrsi_sim.people.walking_models import ModelChoice
from hrsi_sim.perception import Perception
from hrsi_sim.randomness import stream
from hrsi_sim.reports.estimates import to_csv
from hrsi_sim.reports.exports import Exports
from hrsi_sim.scenarios.scenario import ALWAYS_ON, ScenarioLike, as_scenario
from hrsi_sim.workers import Workers
from qtc import Predictor
from qtc.storage import check_file, write_whole

STANDARD = ("stop-and-wait", "dynamic-window", "human-aware")
BATCH = 3  # episodes in a task
TABLES = ("episodes", "summary", "ratios")
FIRST_COLUMNS = ("controller", "case", "seed", "route_open", "outcome")

Controllers = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """The tables of a comparison of controllers on the same episodes."""

    episodes: pd.DataFrame  # a row for each controller and episode
    summary: pd.DataFrame  # a mean and its interval for each controller, case and measure
    ratios: pd.DataFrame  # of each controller's means to each earlier one's
    empty: dict[str, str] = field(default_factory=dict)  # why a metric is NaN in some episode
    exported: tuple[Path, ...] = ()
    suite: str = ""  # its name and version, with any departures from it in brackets


def compare(
    controllers: Controllers | None = None,
    episodes: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    *,
    cases: Sequence[str] | None = None,
    model: Predictor | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
    perception: Perception | None = None,
    people_model: Any = None,
    metrics: Sequence[Any] = (),
    export: Sequence[str] = (),
    suite: str | None = None,
    recordings: str | os.PathLike[str] | None = None,
    scenario: ScenarioLike | None = None,
) -> Comparison:
    """Run controllers on the same episodes, which take the cases by turns and seeds from `seed` up.

    Args:
        controllers: classes, trained policies, or names with any settings, as in
            "human-aware,use_intentions=no". A mapping gives a label to each, and may hold whatever
            a scenario's `robot.controller` may. By default stop-and-wait, dynamic-window and
            human-aware, or in a suite every built-in one.
        episodes: for each controller; 45 by default, or all of a suite.
        out: a folder for the three tables, as CSV files.
        cases: by default the nine standard ones, or all of a suite.
        model: the robot's predictor.
        perception: its other parts.
        people_model: how people walk, named like a controller or as a scenario's `people.model`
            is. By default "flow-field", or that of `scenario`.
        metrics: your own, as for `measure`.
        export: formats of tables and figures, as for `sweep`.
        suite: the name and version of a fixed set of episodes, such as "social-v1".
        recordings: for the case "real-crowd", the folder of ETH and UCY or a trajectory file.
        scenario: your own, in place of the cases. Each episode is one leg of its robot's patrol.
        workers: how many processes share the work.
        scheduler: the address of a Dask cluster to use instead.
        force: replace an earlier comparison in `out`.
        progress: is called with the fraction done.

    Returns:
        The measures of each episode, their means with 95% intervals, and their ratios.
    """
    if controllers is None:
        controllers = list(ControllerChoice.BUILT_IN) if suite else STANDARD
    pool, choices = Workers(workers, scheduler), _choices(controllers)
    walking = ModelChoice.from_text(str(people_model), people_model or ModelChoice())
    walking.build(random=stream(seed, "walking"))  # fails before any folder is made
    parts = None
    if scenario is not None:
        if suite or cases or recordings:
            raise ValueError(
                "A scenario or a map takes the place of the cases. Leave out --suite, --case and "
                "--recordings."
            )
        own_scenario = as_scenario(as_scenario(scenario).changed(ALWAYS_ON), perception, model)
        plan = plans.of_scenario(own_scenario, episodes, seed)
    else:
        if suite and seed:
            raise ValueError(f"The seed is {seed}, but a suite has its own. Leave it out.")
        if suite:
            changes = [f"people walk by {people_model}"] * (walking != ModelChoice())
            plan = plans.of_suite(suite, cases, episodes, recordings, changes)
        else:
            plan = plans.of_cases(cases, episodes, seed, recordings)
        parts = Perception().replaced(perception, model)
        parts = parts.replaced(None, parts.predictor.build())  # once, and not for each episode
    own = choose_metrics(metrics)
    measures = list(dict.fromkeys([*statistics.MEASURES, *NAVIGATION, *own_metrics(own)]))
    if out is None and export:
        raise ValueError("There is no folder to export to. Give one with --out.")
    exports = None if out is None else Exports(Path(out), tables.ROUNDED, export)
    paths = {} if out is None else _destinations(Path(out), force)
    run = partial(_run, choices, parts, walking if people_model else None, own)
    tasks = [partial(run, batch) for batch in plan.batches(BATCH)]
    rows = [row for batch in pool.gather(tasks, progress) for row in batch]
    result = _tabulate(rows, measures, plan.suite)
    for name, path in paths.items():
        write_whole(path, to_csv(getattr(result, name)), force)
    if exports:
        exported = tables.export_results(
            exports, result.episodes, result.summary, result.ratios, own
        )
        return replace(result, exported=exported)
    return result


def _run(
    choices: dict[str, ControllerChoice],
    parts: Perception | None,
    walking: ModelChoice | None,
    metrics: list[MetricChoice],
    plan: plans.Plan,
) -> list[dict[str, Any]]:
    rows, own = [], own_metrics(metrics)
    with plan.opened() as (cases, terrain):
        for (case, seed), (label, choice) in product(plan.episodes, choices.items()):
            episode = ControllerEpisode(case, seed, choice, parts, walking, cases[case], terrain)
            row = {"controller": label, "case": case, "seed": seed, **episode.run(own)}
            rows.append(row | {"delay": episode.delay(), "empty": episode.empty})
    return rows


def _tabulate(rows: list[dict[str, Any]], measures: list[str], suite: str) -> Comparison:
    episodes = pd.DataFrame(rows, columns=[*FIRST_COLUMNS, *measures])
    found = episodes, statistics.summarise(episodes, measures), statistics.ratios(episodes)
    episodes, summary, ratios = (each.assign(suite=suite) if suite else each for each in found)
    reasons = {name: reason for row in rows for name, reason in row["empty"].items()}
    return Comparison(episodes, summary, ratios, reasons, suite=suite)


def _choices(controllers: Controllers) -> dict[str, ControllerChoice]:
    if not isinstance(controllers, Mapping):
        listed = (
            list(controllers)
            if isinstance(controllers, Iterable) and not isinstance(controllers, str)
            else [controllers]
        )
        controllers = {_label(each): each for each in listed}
        if len(controllers) < len(listed):
            raise ValueError(
                "A controller is named twice. Name each once, or label them in a dict."
            )
    if not controllers:
        raise ValueError(f"There is no controller to run. Name some, such as {STANDARD[-1]}.")
    return {label: ControllerChoice.from_text(label, each) for label, each in controllers.items()}


def _label(controller: Any) -> str:
    unnamed = "policy" if is_agent(controller) else str(controller)
    return getattr(controller, "__name__", unnamed)


def _destinations(folder: Path, force: bool) -> dict[str, Path]:
    paths = {name: folder / f"{name}.csv" for name in TABLES}
    for path in paths.values():
        check_file(
            path, force, rb"\Acontroller,(case,seed,route_open|(case|baseline),measure,episodes),"
        )
    folder.mkdir(parents=True, exist_ok=True)  # fails before, not after, a long run
    return paths
