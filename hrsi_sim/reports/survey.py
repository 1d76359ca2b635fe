"""All that a report says about a run, as plain values."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hrsi_sim.reports.anomalies import Headcount, Signal, presence, raise_alarms, score_alarms
from hrsi_sim.reports.blockages import Blockages
from hrsi_sim.reports.changes import find_things
from hrsi_sim.reports.forecasts import LEARNING, WEEK
from hrsi_sim.reports.interest import Interest
from hrsi_sim.reports.measuring import navigation_of
from hrsi_sim.reports.metrics import metrics_of, tally
from hrsi_sim.reports.stretches import LENGTH, Stretch
from hrsi_sim.runs.run import Run
from hrsi_sim.settings.clock import DAY, HOUR

PERIODS = {"ten minutes": LENGTH, "hour": HOUR, "day": DAY, "week": WEEK}
MOST_PERIODS = 62
NAVIGATION_SHARE = 0.2  # of the work
PLACE = 0.5  # m; encounters and halts are counted in squares this wide


class Census:
    """Encounters by kind, hour and place, and halts by place."""

    def __init__(self) -> None:
        self.labels: Counter[tuple[str, str]] = Counter()  # true, predicted
        self.hours: Counter[tuple[str, int]] = Counter()  # predicted, hour of the day
        self.met: Counter[tuple[float, ...]] = Counter()
        self.halted: Counter[tuple[float, ...]] = Counter()

    def add(self, stretch: Stretch) -> None:
        self.halted.update(_place(e.x, e.y) for e in stretch.events if e.kind == "blocked")
        if not stretch.active or not len(encounters := stretch.table("encounters")):
            return
        hour = int((stretch.middle + stretch.run.scenario.calendar.offset) // HOUR % 24)
        self.labels.update(zip(encounters["true_label"], encounters["label"], strict=True))
        self.hours.update((label, hour) for label in encounters["label"])
        states = stretch.run.table("states", encounters["start"].min(), stretch.end)
        states = states[states["encounter"].isin(encounters["id"])].dropna(subset="human_x")
        gaps = np.hypot(
            states["human_x"] - states["robot_x"], states["human_y"] - states["robot_y"]
        )
        closest = states.loc[gaps.groupby(states["encounter"]).idxmin(), ["human_x", "human_y"]]
        self.met.update(_place(x, y) for x, y in closest.to_numpy().tolist())

    def by_label(self) -> dict[str, dict[str, float]]:
        figures = {}
        for name in sorted({label for pair in self.labels for label in pair}):
            true, predicted = (
                sum(count for pair, count in self.labels.items() if pair[side] == name)
                for side in (0, 1)
            )
            right = self.labels[name, name]
            figures[name] = {
                "true": true,
                "predicted": predicted,
                "precision": right / predicted if predicted else math.nan,
                "recall": right / true if true else math.nan,
            }
        return figures

    def by_hour(self) -> dict[str, list[int]]:
        labels = sorted({label for label, _ in self.hours})
        return {label: [self.hours[label, hour] for hour in range(24)] for label in labels}


def survey(run: Run, progress: Callable[[float], None]) -> dict[str, Any]:
    """Rhythms are looked for only in a run of more than two weeks, and by the first robot."""
    navigation = navigation_of(run, {}, {}, lambda done: progress(done * NAVIGATION_SHARE))
    shares = run.by_robot()
    run = shares[0]
    census, headcount, blockages = Census(), Headcount(), Blockages()
    rhythmic = run.simulated_seconds > LEARNING
    period = _period_for(run.simulated_seconds)
    interest = Interest(run, PERIODS[period])

    def observe(stretch: Stretch) -> None:
        census.add(stretch)
        interest.add(stretch)
        if rhythmic and stretch.run is run:
            headcount.add(stretch)
            blockages.add(stretch)
        done = shares.index(stretch.run) + stretch.end / run.simulated_seconds
        progress(NAVIGATION_SHARE + done / len(shares) * (0.4 if rhythmic else 0.8))

    own_counts = [tally(share, observe) for share in shares]
    counts = pd.concat(own_counts)
    signals = [headcount.signal(), *map(presence, find_things(run))] if rhythmic else []
    progress(0.8 if rhythmic else 1.0)
    findings = {
        "scenario": run.name,
        "seed": run.seed,
        "simulated_seconds": run.simulated_seconds,
        "finished": run.finished,
        "metrics": metrics_of(counts),
        "navigation": dict(navigation),
        "navigation_empty": navigation.empty,
        "by_robot": [metrics_of(each) for each in own_counts],
        "period": period,
        "by_period": _by_period(counts, PERIODS[period], run),
        "by_week": _by_period(counts, WEEK, run),
        "by_label": census.by_label(),
        "by_hour": census.by_hour(),
        "by_kind": interest.by_kind(),
        "curiosity": interest.curiosity(),
        "encounter_places": [[*place, count] for place, count in sorted(census.met.items())],
        "blocked_places": [[*place, count] for place, count in sorted(census.halted.items())],
        "anomalies": {"watched": rhythmic, **_anomalies(run, signals)},
        "blockages": blockages.score(),
        "blockage_forecast": blockages.forecast(run.simulated_seconds),
    }
    progress(1.0)
    return findings


def _anomalies(run: Run, signals: list[Signal]) -> dict[str, Any]:
    baseline = score_alarms(run, raise_alarms(signals, order=0))
    return {
        "things": [signal.place for signal in signals if signal.place],
        **score_alarms(run, raise_alarms(signals)),
        "without_rhythm": {name: baseline[name] for name in ("precision", "recall")},
    }


def _period_for(seconds: float) -> str:
    """The shortest of which a chart can show them all."""
    fitting = (name for name, length in PERIODS.items() if seconds <= MOST_PERIODS * length)
    return next(fitting, "week")


def _by_period(counts: pd.DataFrame, length: float, run: Run) -> list[dict[str, float]]:
    numbers = counts.index.to_numpy(float) // length
    return [
        {"start": number * length, **metrics_of(counts[numbers == number])}
        for number in range(math.ceil(run.simulated_seconds / length))
    ]


def _place(x: float, y: float) -> tuple[float, ...]:
    return tuple((math.floor(value / PLACE) + 0.5) * PLACE for value in (x, y))
