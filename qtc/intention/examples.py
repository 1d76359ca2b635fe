"""Training examples: encounters varied as other sensors, robots and recordings would vary them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from qtc.encounter import Encounter
from qtc.intention.observer import STEP, Measure, Observer

UNKNOWN = "unknown"
SYMMETRIC_LABELS = ("blocking", "none")
MAX_STRETCH = 1.3  # of time, either way
MAX_NOISE = 0.03  # m added to the person's positions
MAX_ROBOT_NOISE = 0.01  # m
MAX_BEND = 0.6  # 1/m, the curvature that a straight corridor may be given
BENT_SHARE, LATE_SHARE, YAWLESS_SHARE = 0.6, 0.4, 0.4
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

    rows: np.ndarray  # as from `Encounter.rows`, without gaps
    label: str
    intention_start: float  # s
    closest_time: float  # s

    @classmethod
    def of(cls, encounter: Encounter, label: str, intention_start: float = math.nan) -> "Example":
        rows = encounter.rows()
        rows = rows[np.isfinite(encounter.distances)]
        origin = rows[0, 0]
        rows[:, 0] -= origin
        rows[:, 1:5] -= np.tile(encounter.robot_xy[np.nanargmin(encounter.distances)], 2)
        began = intention_start - origin if intention_start > origin else 0.0
        return cls(rows, label, began, encounter.closest_time - origin)

    def mirrored(self, label: str) -> "Example":
        rows = self.rows * (1, 1, -1, 1, -1, -1)
        return Example(rows, label, self.intention_start, self.closest_time)

    def shortened(self, count: int) -> "Example":
        """At most that many rows, about a frame apart, from around the closest approach."""
        ticks = np.floor(self.rows[:, 0] / STEP + 0.01)
        rows = self.rows[np.append(np.diff(ticks) > 0, True)]
        first = max(int(np.searchsorted(rows[:, 0], self.closest_time)) - count // 2, 0)
        return replace(self, rows=rows[first : first + count])

    def varied(self, random: np.random.Generator) -> "Example":
        """A little faster or slower and noisier; perhaps bent, without yaw or with a late start."""
        late, start, stretch, noise, robot_noise, yawless, bent, *bend = random.random(10).tolist()
        first = start * (self.closest_time - LEAD_TIME) if late < LATE_SHARE else 0.0
        stretch = MAX_STRETCH ** (2 * stretch - 1)
        rows = self.rows[np.searchsorted(self.rows[:, 0], first) :].copy()
        if bent < BENT_SHARE:
            _bend(rows, *bend)
        rows[:, 0] *= stretch
        if yawless < YAWLESS_SHARE:
            rows[:, 5] = math.nan
        spreads = (MAX_NOISE * noise**2,) * 2 + (MAX_ROBOT_NOISE * robot_noise**3,) * 2
        rows[:, 1:5] += random.standard_normal((len(rows), 4)) * spreads
        times = self.intention_start * stretch, self.closest_time * stretch
        return Example(rows, self.label, *times)

    def scrambled(self, random: np.random.Generator) -> "Example":
        """Lifelike motion of no particular kind: the person's path turned, moved and resized."""
        rows = self.rows.copy()
        path = rows[:, 1] + 1j * rows[:, 2]
        pivot = np.interp(self.closest_time, rows[:, 0], path)
        if random.random() < 0.5:
            path = np.interp(rows[-1, 0] + rows[0, 0] - rows[:, 0], rows[:, 0], path)
        # People mostly move along the robot's way, so half of the turns are a half or none.
        turn = random.uniform(0, 2) if random.random() < 0.5 else random.integers(2)
        size = 2 ** random.uniform(-2.5, 0) if random.random() < 0.5 else 1.0
        shift = complex(*random.normal(0, 0.7, 2))
        path = pivot + shift + (path - pivot) * size * np.exp(1j * math.pi * turn)
        rows[:, 1], rows[:, 2] = path.real, path.imag
        closest = np.argmin(np.hypot(rows[:, 1] - rows[:, 3], rows[:, 2] - rows[:, 4]))
        return Example(rows, UNKNOWN, 0.0, rows[closest, 0])

    def frames(self) -> np.ndarray:
        return Observer().push(self.rows)

    def weights(self, frames: np.ndarray) -> np.ndarray:
        """How much the answer at each frame matters: most near the closest approach and last.

        Before the intention began, no answer is wrong.
        """
        shown_from = self.intention_start + REACTION_TIME
        return _weights(frames[:, Measure.TIME].copy(), shown_from, self.closest_time - LEAD_TIME)


@njit(cache=True)
def _weights(times: np.ndarray, shown_from: float, decisive: float) -> np.ndarray:
    first = min(np.searchsorted(times, shown_from), len(times) - 1)
    near = np.exp(-0.5 * ((times[first:] - max(decisive, times[first])) / LEAD_TIME) ** 2) + 1e-9
    weights = np.zeros(len(times))
    weights[first:] = 0.4 / len(near) + 0.3 * near / near.sum()
    weights[-1] += 0.3
    return weights


@njit(cache=True)
def _bend(rows: np.ndarray, strength: float, length: float, phase: float) -> None:
    """Make the robot's general course a winding one. The three draws are from 0 to 1."""
    driven = complex(rows[-1, 3] - rows[0, 3], rows[-1, 4] - rows[0, 4])
    if not abs(driven) > 0.2:
        return
    points = (rows[:, 1:5:2] + 1j * rows[:, 2:5:2]) * abs(driven) / driven
    # The inside of a bend must not fold over.
    curvature = strength * min(MAX_BEND, 0.5 / (np.abs(points.imag).max() + 1e-9))
    wavenumber = math.tau / (5 + 15 * length)
    start, stations = points.real.min(), 64
    spacing = (points.real.max() - start) / (stations - 2)
    along = start + spacing * np.arange(stations)
    course = curvature / wavenumber * np.sin(wavenumber * along + math.tau * phase)
    tangents = np.exp(1j * course)
    centres = (tangents.cumsum() - tangents / 2) * spacing
    for row in range(len(rows)):
        for agent in range(2):
            place = (points[row, agent].real - start) / spacing
            station, share = int(place), place % 1
            centre = centres[station] + share * (centres[station + 1] - centres[station])
            tangent = tangents[station] + share * (tangents[station + 1] - tangents[station])
            moved = centre + 1j * tangent * points[row, agent].imag
            rows[row, 1 + 2 * agent], rows[row, 2 + 2 * agent] = moved.real, moved.imag
        rows[row, 5] += np.angle(tangent / driven)
