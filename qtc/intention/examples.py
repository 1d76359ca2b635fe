"""Training examples: encounters varied as other sensors, robots and recordings would vary them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from qtc.encounter import MIRROR, Encounter
from qtc.intention import distortions
from qtc.intention.measures import STEP, Measure
from qtc.intention.observer import Observer

UNKNOWN = "unknown"
SYMMETRIC_LABELS = ("blocking", "none", "approaching", "following", "watching")
MAX_STRETCH = 1.3  # of time, either way
MAX_NOISE = 0.03  # m added to the person's positions
MAX_ROBOT_NOISE = 0.01  # m
LONGER_SHARE, LATE_SHARE, BENT_SHARE, YAWLESS_SHARE = 0.3, 0.4, 0.25, 0.5
WAITING_SHARE, HALTING_SHARE, GOALLESS_SHARE, ANNOTATED_SHARE = 0.05, 0.1, 0.55, 0.25
KEY_FRAMES = 0.3, 1.2  # s between the positions that an annotator marks
BLOCK_LEAD = 4.0  # s before the closest approach that a late start shows, if the person blocked
POINTS = [1, 2, 3, 4, 6, 7]  # the columns that hold positions
LEAD_TIME = 1.0  # s before the closest approach that a late start still shows
DECISIVE_TIME = 1.4  # s before the closest approach, at which the answer matters most
EVEN_SHARE, DECISIVE_SHARE, LAST_SHARE = 0.4, 0.3, 0.3  # of an example's weight in the loss
LONG_AGO = -1000.0  # s, the start of an intention that is older than the encounter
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

    rows: np.ndarray  # as from `Encounter.rows` with the goal, without gaps
    label: str
    intention_start: float  # s
    closest_time: float  # s

    @classmethod
    def of(cls, encounter: Encounter, label: str, intention_start: float = math.nan) -> "Example":
        rows = encounter.rows(goal=True)
        rows = rows[np.isfinite(encounter.distances)]
        origin = rows[0, 0]
        rows[:, 0] -= origin
        rows[:, POINTS] -= np.tile(encounter.robot_xy[np.nanargmin(encounter.distances)], 3)
        began = intention_start - origin if intention_start > origin else LONG_AGO
        return cls(rows, label, began, encounter.meeting_time - origin)

    def mirrored(self, label: str) -> "Example":
        rows = self.rows * MIRROR
        return Example(rows, label, self.intention_start, self.closest_time)

    def shortened(self, count: int) -> "Example":
        """At most that many rows, about a frame apart, from around the closest approach."""
        ticks = np.floor(self.rows[:, 0] / STEP + 0.01)
        rows = self.rows[np.append(np.diff(ticks) > 0, True)]
        first = max(int(np.searchsorted(rows[:, 0], self.closest_time)) - count // 2, 0)
        return replace(self, rows=rows[first : first + count])

    def varied(self, random: np.random.Generator) -> "Example":
        """A little faster or slower and noisier; perhaps bent, annotated, or cut otherwise."""
        longer, late, start, bent, yawless, stretch, noise, robot_noise = random.random(8).tolist()
        rows = self.rows
        if longer < LONGER_SHARE:
            rows = distortions.extend(rows, *random.random(3))
        if late < LATE_SHARE:
            lead = BLOCK_LEAD if self.label == "blocking" else LEAD_TIME
            latest = self.closest_time - lead
            if self.intention_start > 0:  # the change of mind may be all that shows the label
                latest = min(latest, self.intention_start)
            first = rows[0, 0] + start * (latest - rows[0, 0])
            rows = rows[np.searchsorted(rows[:, 0], first) :]
        elif late > 1 - WAITING_SHARE:
            rows = distortions.wait(rows, start)
        if random.random() < HALTING_SHARE:
            rows = distortions.halt(rows, max(self.closest_time, rows[0, 0]), *random.random(3))
        rows = rows.copy()
        if bent < BENT_SHARE:
            distortions.bend(rows, *random.random(3))
        if yawless < YAWLESS_SHARE:
            rows[:, 5] = math.nan
        goalless, annotated, interval = random.random(3).tolist()
        if goalless < GOALLESS_SHARE:
            rows[:, 6:] = math.nan
        if annotated < ANNOTATED_SHARE:
            distortions.annotate(rows, KEY_FRAMES[0] + interval * (KEY_FRAMES[1] - KEY_FRAMES[0]))
        stretch = MAX_STRETCH ** (2 * stretch - 1)
        rows[:, 0] *= stretch
        spreads = (MAX_NOISE * noise**2,) * 2 + (MAX_ROBOT_NOISE * robot_noise**3,) * 2
        rows[:, 1:5] += random.standard_normal((len(rows), 4)) * spreads
        times = self.intention_start * stretch, self.closest_time * stretch
        return Example(rows, self.label, *times)

    def scrambled(self, random: np.random.Generator) -> "Example":
        """Lifelike motion of no particular kind."""
        rows = distortions.scramble(self.rows, self.closest_time, random)
        closest = np.argmin(np.hypot(rows[:, 1] - rows[:, 3], rows[:, 2] - rows[:, 4]))
        return Example(rows, UNKNOWN, LONG_AGO, rows[closest, 0])

    def frames(self, gate: Measure = Measure.OVER) -> np.ndarray:
        frames = Observer().push(self.rows)
        return frames[frames[:, gate] == 0]

    def weights(self, frames: np.ndarray) -> np.ndarray:
        """How much the answer at each frame matters: most near the closest approach and last.

        Before the intention began, no answer is wrong.
        """
        shown_from = self.intention_start + REACTION_TIME
        return _weights(
            frames[:, Measure.TIME].copy(), shown_from, self.closest_time - DECISIVE_TIME
        )


@njit(cache=True)
def _weights(times: np.ndarray, shown_from: float, decisive: float) -> np.ndarray:
    first = min(int(np.searchsorted(times, shown_from)), len(times) - 1)
    near = (
        np.exp(-0.5 * ((times[first:] - max(decisive, times[first])) / DECISIVE_TIME) ** 2) + 1e-9
    )
    weights = np.zeros(len(times))
    weights[first:] = EVEN_SHARE / len(near) + DECISIVE_SHARE * near / near.sum()
    weights[-1] += LAST_SHARE
    return weights
