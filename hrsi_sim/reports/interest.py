"""Which kinds of people met the robot, and how their interest in it wore off."""

import math
import re
from collections import Counter
from typing import Any

from hrsi_sim.metrics.referee import NOBODY
from hrsi_sim.people.attitudes import SOCIAL
from hrsi_sim.people.kinds import PLAIN
from hrsi_sim.reports.stretches import Stretch
from hrsi_sim.runs.run import Run

SIDE = re.compile(r"_(left|right)$")


class Interest:
    """Encounters with true people, by period, kind of person and true label."""

    def __init__(self, run: Run, period: float) -> None:
        self._run, self._period = run, period
        self._kinds = run.kinds_and_groups()["kind"].to_dict()
        self._counts: Counter[tuple[int, str, str]] = Counter()

    def add(self, stretch: Stretch) -> None:
        if not stretch.active:
            return
        met, period = stretch.table("encounters"), int(stretch.middle // self._period)
        self._counts.update(
            (period, self._kinds.get(person, PLAIN), SIDE.sub("", label))
            for person, label in zip(met["person"], met["true_label"], strict=True)
            if person != NOBODY
        )

    def by_kind(self) -> dict[str, dict[str, int]]:
        """In the scenario's order, with every label for every kind."""
        totals: Counter[tuple[str, str]] = Counter()
        for (_, kind, label), count in self._counts.items():
            totals[kind, label] += count
        labels = sorted({label for _, label in totals})
        kinds = [*self._run.scenario.people.kinds, *(kind for kind, _ in totals)]
        return {kind: {label: totals[kind, label] for label in labels} for kind in kinds}

    def curiosity(self) -> list[dict[str, Any]]:
        """Empty for a scenario in which nobody can take an interest in the robot."""
        if not set(SOCIAL) & set(self._run.scenario.people.wanted_intentions):
            return []
        count = math.ceil(self._run.simulated_seconds / self._period)
        blank = dict.fromkeys(["encounters", *SOCIAL], 0)
        periods = [{kind: dict(blank) for kind in kinds} for kinds in [self.by_kind()] * count]
        for (period, kind, label), number in self._counts.items():
            periods[period][kind]["encounters"] += number
            if label in SOCIAL:
                periods[period][kind][label] += number
        return [
            {"start": number * self._period, "by_kind": each} for number, each in enumerate(periods)
        ]
