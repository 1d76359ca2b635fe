"""Simulated seconds per CPU second for the whole pipeline, and where the time goes.

python -m benchmarks.pipeline [--duration SECONDS] [--json]
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import typer

from hrsi_sim import Run, Scenario, simulate
from hrsi_sim.cli.output import JsonFlag, print_json, print_table, say
from hrsi_sim.experiments.recorder import Recorder
from hrsi_sim.experiments.referee import Referee
from hrsi_sim.experiments.run_folder import RunFolder
from hrsi_sim.experiments.world import World
from hrsi_sim.reports.metrics import METRICS, measure
from hrsi_sim.robots.patrol import Patrol
from hrsi_sim.world.gait import Gait
from hrsi_sim.world.laser import Laser
from qtc import EncounterMonitor
from tracking import LegTracker

SCORES = ("people_in_sight", "mota", "motp", "encounters", "accuracy", "accuracy_with_intention")
STAGES = {
    "errands and intentions": [(World, "decide")],
    "crowd": [(World, "move_people")],
    "legs and laser": [(Gait, "step"), (Laser, "scan")],
    "robot": [(Patrol, "command")],
    "tracker": [(LegTracker, "update")],
    "QTC and HMMs": [(EncounterMonitor, "update")],
    "ground truth": [(Referee, "observe"), (Referee, "judge")],
    "recording": [(Recorder, "add"), (Recorder, "drain"), (RunFolder, "write_chunk")],
}


def timed_run(scenario: Scenario, duration: float) -> tuple[Run, float]:
    start = time.process_time()
    run = simulate(scenario, seed=0, duration=duration)
    return run, time.process_time() - start


def stage_seconds(scenario: Scenario, duration: float) -> dict[str, float]:
    """Repeat the run with a stopwatch round each stage."""
    spent: Counter[str] = Counter()

    def with_stopwatch(stage: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **keywords: Any) -> Any:
            start = time.process_time_ns()
            result = method(*arguments, **keywords)
            spent[stage] += time.process_time_ns() - start
            return result

        return timed

    with ExitStack() as patches:
        for stage, methods in STAGES.items():
            for owner, name in methods:
                timed = with_stopwatch(stage, getattr(owner, name))
                patches.enter_context(patch.object(owner, name, timed))
        _, total = timed_run(scenario, duration)
    seconds = {stage: spent[stage] / 1e9 for stage in STAGES}
    return seconds | {"set-up, glue and stopwatches": total - sum(seconds.values())}


def main(duration: float = 1800.0, json: JsonFlag = False) -> None:
    """The office with 20 people who never rest, and a 541-beam laser at 10 Hz."""
    scenario = Scenario.load("office").changed({"people.count": 20, "people.stay": 0})
    simulate(scenario, duration=60)  # compiles
    run, seconds = timed_run(scenario, duration)
    steps = duration / scenario.step
    stages, scores = stage_seconds(scenario, duration), measure(run)
    report = {
        "simulated_seconds_per_cpu_second": duration / seconds,
        "stages": {stage: duration / spent for stage, spent in stages.items()},
        "scores": scores,
    }
    if json:
        print_json(report)
        return
    print_table(
        ["stage", "µs a step", "simulated s per CPU s"],
        (
            (stage, f"{spent / steps * 1e6:.1f}", f"{duration / spent:,.0f}")
            for stage, spent in (stages | {"whole, without stopwatches": seconds}).items()
        ),
    )
    say()
    for name in SCORES:
        say(f"{METRICS[name].title}: {scores[name]:.3g}")


if __name__ == "__main__":
    typer.run(main)
