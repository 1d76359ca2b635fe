"""Class probabilities after every observation."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qtc.intention.measures import STEP, Measure
from qtc.intention.model import Model
from qtc.intention.observer import Observer
from qtc.states import State, neighbourhood


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one stretch of a QTC state, with its context, added to a decision."""

    state: State
    start: float  # s
    end: float  # s
    weight: float  # the change in the log-odds of the likeliest class


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    """A classified encounter, with what was believed at each frame from the frames before."""

    label: str  # the likeliest class, or "unknown"
    probability: float  # of the likeliest class
    strangeness: float  # from 0 to 1; how much it looks like no class at all
    times: np.ndarray  # s
    states: np.ndarray  # QTC_C numbers, 1 to 81
    probabilities: np.ndarray  # (times, classes)
    prior: np.ndarray  # (classes,) before the first frame
    classes: list[str]

    def at(self, time: float = math.inf) -> np.ndarray:
        """The class probabilities as they stood at a time, or at the end."""
        known = np.searchsorted(self.times, time + 1e-6)
        return self.probabilities[known - 1] if known else self.prior

    def likeliest(self, time: float = math.inf) -> str:
        """The likeliest class at a time, or at the end."""
        return self.classes[np.argmax(self.at(time))]

    def evidence(self) -> list[Evidence]:
        """The stretches of QTC states, from the strongest for the decision to those against."""
        if not len(self.times):
            return []
        chances = np.vstack([self.prior, self.probabilities])[:, np.argmax(self.at())]
        chances = np.clip(chances, 1e-3, 1 - 1e-3)  # further certainty decides nothing
        log_odds = np.log(chances / (1 - chances))
        starts = np.flatnonzero(np.diff(self.states, prepend=0))
        stretches = [
            Evidence(
                State.from_number(self.states[start]),
                float(self.times[start] - STEP),
                float(self.times[end - 1]),
                float(log_odds[end] - log_odds[start]),
            )
            for start, end in zip(starts, [*starts[1:], len(self.states)], strict=True)
        ]
        return sorted(stretches, key=lambda stretch: -stretch.weight)


class OnlinePredictor:
    """Follows one encounter at a constant cost for each observation. See `online`.

    Attributes:
        probabilities: of each class, in the order of the classifier's `classes_`.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._observer = Observer()
        self._belief = model.chain.first_belief()
        self._time = -math.inf
        self._symbol: int | None = None
        self.probabilities = model.chain.by_class(self._belief)

    def update(
        self,
        time: float,
        human_xy: ArrayLike,
        robot_xy: ArrayLike,
        robot_yaw: float | None = None,
        robot_goal: ArrayLike | None = None,
    ) -> np.ndarray:
        """Take in one observation, and return the class probabilities."""
        if not self._time < time < math.inf:
            raise ValueError(f"Time must increase, but goes from {self._time} s to {time} s.")
        row = np.empty((1, 8))
        row[0, 0], row[0, 1:3], row[0, 3:5], row[0, 5] = time, human_xy, robot_xy, robot_yaw
        row[0, 6:], self._time = robot_goal, time
        self.push(row)
        return self.probabilities

    def push(self, rows: np.ndarray) -> None:
        """Take in several observations that follow the last, as from `Encounter.rows`."""
        frames = self._observer.push(rows)
        if len(frames):
            symbols = self._model.quantiser.symbols(frames[self._model.engaged(frames)])
            self._model.chain.filter(symbols, self._belief)
            self._symbol = int(frames[-1, Measure.STATE])
            self.probabilities = self._model.chain.by_class(self._belief)

    @property
    def state(self) -> State | None:
        """The present QTC_C state, once there are enough observations for one."""
        return None if self._symbol is None else State.from_number(self._symbol + 1)

    def next_states(self, count: int = 3) -> list[tuple[State, float]]:
        """The likeliest states to follow the present one, with their probabilities."""
        if self._symbol is None:
            return []
        legal = neighbourhood("c")[self._symbol]
        seen = [each.successions[self._symbol] for each in self._model.class_models.values()][:-1]
        counts = np.array(seen) + legal / legal.sum()
        chances = self.probabilities @ (counts / counts.sum(axis=1, keepdims=True))
        likeliest = np.argsort(-chances, kind="stable")[:count]
        return [(State.from_number(symbol + 1), float(chances[symbol])) for symbol in likeliest]
