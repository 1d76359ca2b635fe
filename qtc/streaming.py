"""QTC states from observations as they come."""

import math
from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from qtc.encoder import GAP, Calculus, StateSequence
from qtc.smoothing import TIME_TOLERANCE, Smoothing
from qtc.states import State


class StreamingEncoder:
    """Gives the states that `encode` gives with the same settings, in bounded memory.

    Args:
        variant: "b", "c" or "bc".
        dead_band: the speed up to which motion counts as 0, in m/s.
        collapse: whether a run of one state is reduced to one.
        validate: whether to insert the states that continuous motion implies.
        distance_threshold: the distance within which "bc" is "c", in m.
        smoothing: with it, states run `smoothing.delay` seconds behind the observations.
    """

    def __init__(
        self,
        variant: str = "c",
        dead_band: float = 0.05,
        collapse: bool = True,
        validate: bool = True,
        distance_threshold: float = 1.22,
        *,
        smoothing: Smoothing | None = None,
    ) -> None:
        self._calculus = Calculus(
            variant, dead_band, collapse, validate, distance_threshold, smoothing
        )
        self._reset()

    def _reset(self) -> None:
        self._time, self._origin = -math.inf, 0.0
        self._samples: deque[np.ndarray] = deque()
        self._last_seen = np.full(2, -math.inf)
        self._tick = 0
        self._frame = np.empty((0, 5))  # the latest that was encoded
        self._signs = np.zeros(4, dtype=np.int64)
        self._symbol, self._start = GAP, 0.0

    @property
    def state(self) -> State | None:
        """The state that is still going on; None at first and in a gap."""
        if self._symbol == GAP:
            return None
        return State.from_number(self._symbol + 1, self._calculus.variant)

    def update(self, time: float, human_xy: ArrayLike, robot_xy: ArrayLike) -> StateSequence:
        """Take in one observation.

        Args:
            time: in s. It must increase.
            human_xy: the person's position in m, or NaN for a gap.
            robot_xy: the robot's, likewise.

        Returns:
            The states that have just ended, which may be none.
        """
        if not self._time < time < math.inf:
            raise ValueError(f"Time must increase, but goes from {self._time} s to {time} s.")
        row = np.empty(5)
        row[0], row[1:3], row[3:] = time, human_xy, robot_xy
        self._time = time
        smoothing = self._calculus.smoothing
        if smoothing is None:
            return self._advance(row[None], last=False)
        if not self._samples:
            self._origin = time
        now = row[0] = time - self._origin
        self._samples.append(row)
        self._last_seen[np.isfinite(row[1:]).reshape(2, 2).all(axis=1)] = now
        # An agent's path is known up to its last position, or up to now if that is a gap.
        known = np.where(now - self._last_seen > smoothing.max_gap, now, self._last_seen).min()
        settled = known - smoothing.delay - 2 * TIME_TOLERANCE
        return self._advance(self._smoothed(smoothing, settled), last=False)

    def finish(self) -> StateSequence:
        """Return the remaining states, and get ready for a new recording."""
        rows, smoothing = np.empty((0, 5)), self._calculus.smoothing
        if smoothing and self._samples:
            rows = self._smoothed(smoothing, self._samples[-1][0])
        states = self._advance(rows, last=True)
        self._reset()
        return states

    def _smoothed(self, smoothing: Smoothing, until: float) -> np.ndarray:
        ticks = smoothing.ticks(until, self._tick)
        if not len(ticks):
            return np.empty((0, 5))
        self._tick += len(ticks)
        samples = np.array(self._samples)
        paths = [smoothing.positions(samples[:, 0], samples[:, x : x + 2], ticks) for x in (1, 3)]
        needed = ticks[-1] - smoothing.delay - smoothing.max_gap
        while len(self._samples) > 1 and self._samples[0][0] < needed:
            self._samples.popleft()
        return np.column_stack([ticks, *paths])

    def _advance(self, rows: np.ndarray, last: bool) -> StateSequence:
        rows = np.vstack([self._frame, rows])
        self._frame = rows[-1:]
        human, robot, times = rows[:, 1:3].copy(), rows[:, 3:].copy(), rows[:, 0].copy()
        steps = self._calculus.steps(human, robot, times, self._signs)
        # The state that is going on is joined to the new steps as one long step.
        steps = np.append(self._symbol, steps)
        states = self._calculus.join(steps, np.append(self._start, times + self._origin))
        self._symbol = GAP if last else int(steps[-1])
        if self._symbol == GAP:
            return states
        self._start = states.start_times[-1]
        return states[:-1]
