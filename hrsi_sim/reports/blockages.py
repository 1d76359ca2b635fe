"""Predicts where and when the robot will be blocked, from where and when it has been."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hrsi_sim.periodic import PeriodicModel
from hrsi_sim.reports.forecasts import WEEK, weeks
from hrsi_sim.reports.stretches import LENGTH, Stretch
from hrsi_sim.settings.clock import HOUR

SQUARE = 3.0  # m
MOST_SQUARES = 40  # with a model of their own; the rest, blocked least often, keep their average
FEWEST_BLOCKS = 5  # for a model of its own
FORECASTS = 10
VISIT = np.dtype([("time", "f8"), ("column", "i4"), ("row", "i4"), ("blocked", "?")])


class Blockages:
    """A visit is one square of the floor in one stretch. The robot was blocked there, or not."""

    def __init__(self) -> None:
        self._visits = [np.zeros(0, VISIT)]

    def add(self, stretch: Stretch) -> None:
        if not stretch.awake:
            return
        visited = _squares(stretch.while_awake("robot")[["believed_x", "believed_y"]].to_numpy())
        halts = [(event.x, event.y) for event in stretch.events if event.kind == "blocked"]
        blocked = _squares(np.reshape(halts, (-1, 2)))
        if visited:
            rows = [(stretch.middle, *each, each in blocked) for each in sorted(visited | blocked)]
            self._visits.append(np.array(rows, VISIT))

    def score(self) -> dict[str, Any] | None:
        """Each week's visits as the earlier weeks predicted them, or None if there are none."""
        visits = pd.DataFrame(np.concatenate(self._visits))
        weekly = [
            _predict(visits[past], visits[coming])
            for past, coming in weeks(visits["time"].to_numpy())
        ]
        if not weekly:
            return None
        predicted = pd.concat(weekly)
        blocked = visits.loc[predicted.index, "blocked"]
        return {
            "visits": len(blocked),
            "blocked": int(blocked.sum()),
            "predictors": {name: _scores(predicted[name], blocked) for name in predicted},
        }

    def forecast(self, now: float) -> list[dict[str, float]]:
        """The squares likeliest to block it in the coming week, each at its worst time.

        Only times of the week at which the robot has been there twice are considered.
        """
        peaks = []
        for visits, model in _models(pd.DataFrame(np.concatenate(self._visits))):
            ahead = ((visits["time"] - now) % WEEK).round().value_counts()
            if len(times := np.sort(ahead.index[ahead > 1]) + now):
                chances = model.predict(times)
                x, y = (visits[["column", "row"]].iloc[0] + 0.5) * SQUARE
                start = times[chances.argmax()] - LENGTH / 2
                peaks.append({"x": x, "y": y, "start": start, "probability": chances.max()})
        return sorted(peaks, key=lambda peak: -peak["probability"])[:FORECASTS]


def _squares(points: np.ndarray) -> set[tuple[int, int]]:
    return set(map(tuple, np.floor(points / SQUARE).astype(int).tolist()))


def _models(visits: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, PeriodicModel]]:
    squares = [rows for _, rows in visits.groupby(["column", "row"])]
    for rows in sorted(squares, key=lambda rows: -rows["blocked"].sum())[:MOST_SQUARES]:
        if rows["blocked"].sum() >= FEWEST_BLOCKS:
            yield rows, PeriodicModel().fit(rows["time"], rows["blocked"])


def _predict(past: pd.DataFrame, coming: pd.DataFrame) -> pd.DataFrame:
    """Probabilities from the periodic models, and from simple tables."""
    overall, square = past["blocked"].mean(), ["column", "row"]
    past, coming = (rows.assign(hour=rows["time"] // HOUR % 24) for rows in (past, coming))

    def table(keys: list[str]) -> pd.Series:
        return coming.join(past.groupby(keys)["blocked"].mean().rename("share"), on=keys)["share"]

    by_place = table(square).fillna(overall)
    periodic = by_place.copy()
    for rows, model in _models(past):
        here = (coming[square] == rows[square].iloc[0]).all(axis=1)
        periodic[here] = model.predict(coming.loc[here, "time"])
    return pd.DataFrame(
        {
            "periodic": periodic,
            "place_and_hour": table([*square, "hour"]).fillna(by_place),
            "place": by_place,
            "average": overall,
        }
    )


def _scores(predicted: pd.Series, blocked: pd.Series) -> dict[str, float]:
    """The Brier score, and the chance that a blocked visit is ranked above a free one."""
    count, pairs = blocked.sum(), blocked.sum() * (~blocked).sum()
    above = predicted.rank()[blocked].sum() - count * (count + 1) / 2
    return {
        "brier": float(((predicted - blocked) ** 2).mean()),
        "auc": float(above / pairs) if pairs else math.nan,
    }
