"""Training examples: encounters varied as other sensors, robots and recordings would vary them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qtc.encounter import Encounter
from qtc.intention.observer import STEP, Measure, Observer

SYMMETRIC_LABELS = ("blocking", "none")
MAX_STRETCH = 1.3  # of time, either way
MAX_NOISE = 0.03  # m added to the person's positions
MAX_ROBOT_NOISE = 0.01  # m
LEAD_TIME = 1.0  # s before the closest approach that a late start still shows
REACTION_TIME = 0.3  # s after an intention begins in which nothing can show it


def mirrored_label(label: str, classes: Sequence[str]) -> str | None:
    """What an encounter is called in a mirror, if the labels tell."""
    if label in SYMMETRIC_LABELS:
        return label
    for side, other in (("_left", "_right"), ("_right", "_left")):
        if label.endswith(side) and (twin := label.removesuffix(side) + other) in classes:
            return twin
    return None


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled encounter, on a clock that starts at zero."""

    rows: np.ndarray  # as from `Encounter.rows`
    label: str
    intention_start: float  # s
    closest_time: float  # s

    @classmethod
    def of(cls, encounter: Encounter, label: str, intention_start: float = math.nan) -> "Example":
        rows = encounter.rows()
        origin = rows[0, 0]
        rows[:, 0] -= origin
        rows[:, 1:5] -= np.tile(rows[np.nanargmin(encounter.distances), 3:5], 2)
        began = intention_start - origin if intention_start > origin else 0.0
        return cls(rows, label, began, encounter.closest_time - origin)

    def mirrored(self, label: str) -> "Example":
        rows = self.rows * (1, 1, -1, 1, -1, -1)
        return Example(rows, label, self.intention_start, self.closest_time)

    def shortened(self, count: int) -> "Example":
        """At most that many rows, about a frame apart, from around the closest approach."""
        rows = self.rows[np.isfinite(self.rows[:, 1:5]).all(axis=1)]
        ticks = np.floor(rows[:, 0] / STEP + 0.01)
        rows = rows[np.append(np.diff(ticks) > 0, True)]
        first = max(int(np.searchsorted(rows[:, 0], self.closest_time)) - count // 2, 0)
        return replace(self, rows=rows[first : first + count])

    def varied(self, random: np.random.Generator) -> "Example":
        """A little faster or slower and noisier, perhaps without yaw or with a late start."""
        late, start, stretch, noise, robot_noise, yawless = random.random(6)
        rows = self.rows
        if late < 0.4:
            rows = rows[rows[:, 0] >= start * (self.closest_time - LEAD_TIME)]
        stretch = MAX_STRETCH ** (2 * stretch - 1)
        rows = rows * (stretch, 1, 1, 1, 1, math.nan if yawless < 0.4 else 1)
        spread = np.repeat([MAX_NOISE * noise**2, MAX_ROBOT_NOISE * robot_noise**3], 2)
        rows[:, 1:5] += spread * random.standard_normal((len(rows), 4))
        times = self.intention_start * stretch, self.closest_time * stretch
        return Example(rows, self.label, *times)

    def frames(self) -> np.ndarray:
        return Observer().push(self.rows)

    def weights(self, frames: np.ndarray) -> np.ndarray:
        """How much the answer at each frame matters: most near the closest approach and last.

        Before the intention began, no answer is wrong.
        """
        times = frames[:, Measure.TIME]
        begun = times >= min(self.intention_start + REACTION_TIME, times[-1])
        decisive = max(self.closest_time - LEAD_TIME, times[np.argmax(begun)])
        near = begun * (np.exp(-0.5 * ((times - decisive) / LEAD_TIME) ** 2) + 1e-9)
        weights = 0.4 * begun / begun.sum() + 0.3 * near / near.sum()
        weights[-1] += 0.3
        return weights
