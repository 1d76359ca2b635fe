"""A run's encounters in a few figures."""

from typing import Any

import pandas as pd

from hrsi_sim.metrics.referee import IGNORING, NOBODY
from hrsi_sim.runs.run import Run


def with_intention(encounters: pd.DataFrame) -> pd.DataFrame:
    """The encounters in which the person had an intention towards the robot."""
    return encounters[(encounters["variant"] != IGNORING) & (encounters["person"] != NOBODY)]


def summarise(run: Run) -> dict[str, Any]:
    """Counts and accuracies. An accuracy is NaN where there is nothing to score."""
    encounters = run.table("encounters")
    intended = with_intention(encounters)
    return {
        "run": str(run.path),
        "scenario": run.name,
        "seed": run.seed,
        "simulated_seconds": run.simulated_seconds,
        "encounters": len(encounters),
        "accuracy": _accuracy(encounters),
        "with_intention": {"encounters": len(intended), "accuracy": _accuracy(intended)},
        "by_true_label": {
            label: {"encounters": len(rows), "accuracy": _accuracy(rows)}
            for label, rows in encounters.groupby("true_label")
        },
    }


def _accuracy(encounters: pd.DataFrame) -> float:
    return float((encounters["label"] == encounters["true_label"]).mean())
