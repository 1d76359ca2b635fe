"""Alarms raised from what the robot perceived, and their score against the injected anomalies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import shapely

from hrsi_sim.periodic import PeriodicModel
from hrsi_sim.reports.changes import Thing
from hrsi_sim.reports.forecasts import LEARNING, weeks
from hrsi_sim.reports.stretches import LENGTH, Stretch
from hrsi_sim.runs.run import Run
from hrsi_sim.scenarios.calendar import Anomaly
from hrsi_sim.settings.clock import HOUR

CONFIDENCE = {"state": 0.9, "rate": 0.99}
WALKED = 1.0  # m that a track covers before it counts as a person; clutter stays put
SAME_ALARM = HOUR  # s between flags of one subject
SAME_PLACE = 1.0  # m between an alarm and a fixture
NEW_HABIT = 0.2  # share of the judged observations that are flagged
FINDINGS = {"rate": ("fewer people", "more people"), "state": ("something gone", "something there")}
EXPLAINS = {"visitors": "more people", "absent": "fewer people"}


@dataclass(frozen=True, slots=True)
class Alarm:
    start: float  # s
    end: float
    finding: str  # "more people", "fewer people", "something there" or "something gone"
    place: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Signal:
    """One series of observations."""

    kind: Literal["state", "rate"]
    starts: np.ndarray  # s
    ends: np.ndarray
    values: np.ndarray
    exposures: np.ndarray
    place: tuple[float, float] | None = None


class Headcount:
    """People seen walking, in each hour or less that the robot was out."""

    def __init__(self) -> None:
        self._rounds: list[list[float]] = []  # start, end, people, hours

    def add(self, stretch: Stretch) -> None:
        if not stretch.awake or stretch.run.scenario.record.tracks is None:
            return
        tracks = stretch.table("tracks").groupby("id")[["x", "y"]]
        walkers = int((np.hypot(*(tracks.max() - tracks.min()).to_numpy().T) > WALKED).sum())
        start, end, rounds = stretch.awake[0][0], stretch.awake[-1][1], self._rounds
        if not rounds or start > rounds[-1][1] or rounds[-1][3] >= 1 - 1e-9:
            rounds.append([start, end, 0, 0])
        _, _, people, hours = rounds[-1]
        rounds[-1][1:] = end, people + walkers, hours + stretch.seconds_awake / HOUR

    def signal(self) -> Signal:
        starts, ends, people, hours = np.reshape(self._rounds, (-1, 4)).T
        return Signal("rate", starts, ends, people, hours)


def presence(thing: Thing) -> Signal:
    x, y = thing.spots.mean(axis=0).tolist()
    starts, ends = thing.times - LENGTH / 2, thing.times + LENGTH / 2
    return Signal("state", starts, ends, thing.present * 1.0, np.ones(len(starts)), (x, y))


def raise_alarms(signals: list[Signal], order: int | None = None) -> list[Alarm]:
    """With `order` 0 there is no rhythm, only an average: the baseline."""
    alarms = [alarm for signal in signals for alarm in _joined(_flags(signal, order))]
    return sorted(alarms, key=lambda alarm: alarm.start)


def score_alarms(run: Run, alarms: list[Alarm]) -> dict[str, Any]:
    """An alarm is true if it overlaps an anomaly of its own kind, and at its own place."""
    calendar = run.scenario.calendar
    injected = [each for each in calendar.anomalies if each.at < run.simulated_seconds]
    matches = np.array(
        [[_explains(run, anomaly, alarm) for anomaly in injected] for alarm in alarms], bool
    ).reshape(len(alarms), len(injected))
    watched = np.array([each.at + each.lasts > LEARNING for each in injected], bool)
    found, justified = matches.sum(axis=0) > 0, matches.sum(axis=1) > 0
    return {
        "precision": justified.mean() if alarms else math.nan,
        "recall": found[watched].mean() if watched.any() else math.nan,
        "alarms": [
            {"start": a.start, "end": a.end, "finding": a.finding, "place": a.place, "true": true}
            for a, true in zip(alarms, justified.tolist(), strict=True)
        ],
        "injected": [
            {
                **{"start": each.at, "end": each.at + each.lasts},
                **{"kind": each.kind, "subject": each.subject},
                "found": bool(found[index]) if watched[index] else None,
            }
            for index, each in enumerate(injected)
        ],
    }


def _flags(signal: Signal, order: int | None) -> Iterator[Alarm]:
    times, values, exposures = (signal.starts + signal.ends) / 2, signal.values, signal.exposures
    flagged = np.zeros(len(times), bool)
    for past, coming in weeks(times):
        # What was flagged is not learnt, unless it goes on: then it is the new habit.
        usual = past & ~(flagged & (flagged.sum() < NEW_HABIT * (past & (times > LEARNING)).sum()))
        model = PeriodicModel(signal.kind, order=order)
        model.fit(times[usual], values[usual], exposures[usual])
        flagged[coming] = model.anomalies(
            times[coming], values[coming], exposures[coming], confidence=CONFIDENCE[signal.kind]
        )
        for index in np.flatnonzero(flagged & coming):
            more = values[index] > model.predict(times[index]) * exposures[index]
            start, end = float(signal.starts[index]), float(signal.ends[index])
            yield Alarm(start, end, FINDINGS[signal.kind][bool(more)], signal.place)


def _joined(flags: Iterator[Alarm]) -> list[Alarm]:
    alarms: list[Alarm] = []
    for flag in flags:
        last = alarms[-1] if alarms else None
        if last and flag.finding == last.finding and flag.start - last.end < SAME_ALARM:
            alarms[-1] = replace(last, end=flag.end)
        else:
            alarms.append(flag)
    return alarms


def _explains(run: Run, anomaly: Anomaly, alarm: Alarm) -> bool:
    if not (anomaly.at < alarm.end and alarm.start < anomaly.at + anomaly.lasts):
        return False
    if anomaly.fixture is None:
        return alarm.finding == EXPLAINS[anomaly.kind]
    shape = shapely.Polygon(run.scenario.calendar.fixtures[anomaly.fixture].shape)
    return alarm.place is not None and shape.distance(shapely.Point(alarm.place)) <= SAME_PLACE
