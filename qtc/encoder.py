"""Two trajectories as a sequence of QTC states."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from qtc.arrays import as_points, as_times
from qtc.smoothing import Smoothing, resampled
from qtc.states import LEGAL, State, insertions, state_labels

GAP = -1  # in place of a symbol: a position is missing
SHORT_STATES = 9  # of QTC_B, which come first in QTC_BC


@dataclass(frozen=True, slots=True, eq=False)
class StateSequence:
    """QTC states with their times. A state that validation inserted lasts no time."""

    symbols: np.ndarray  # counted from 0, for an HMM
    start_times: np.ndarray  # s
    end_times: np.ndarray  # s
    variant: str = "c"

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[State]:
        return map(State, self.labels)

    def __getitem__(self, part: slice | np.ndarray) -> "StateSequence":
        """The states in a slice or a mask, such as `sequence[sequence.durations > 0.4]`."""
        if isinstance(part, int | np.integer):
            raise TypeError("Index a sequence with a slice or a mask; for one state, use .labels.")
        return StateSequence(
            self.symbols[part], self.start_times[part], self.end_times[part], self.variant
        )

    def __str__(self) -> str:
        return " ".join(self.labels)

    @property
    def labels(self) -> list[str]:
        labels = state_labels(self.variant)
        return [labels[symbol] for symbol in self.symbols.tolist()]

    @property
    def numbers(self) -> np.ndarray:
        """The states' numbers, counted from 1."""
        return self.symbols + 1

    @property
    def durations(self) -> np.ndarray:
        return self.end_times - self.start_times

    @property
    def gaps(self) -> np.ndarray:
        """The (start, end) of each stretch between states in which a position was missing."""
        edges = np.column_stack([self.end_times[:-1], self.start_times[1:]])
        return edges[edges[:, 1] > edges[:, 0]]

    def mirrored(self) -> "StateSequence":
        """The sequence of the same scene in a mirror."""
        return self._with_states([state.mirrored() for state in self])

    def swapped(self) -> "StateSequence":
        """The sequence with the two agents exchanged."""
        return self._with_states([state.swapped() for state in self])

    def _with_states(self, states: list[State]) -> "StateSequence":
        labels = state_labels(self.variant)
        symbols = np.array([labels.index(state.label) for state in states], dtype=np.int64)
        return replace(self, symbols=symbols)


@dataclass(frozen=True, slots=True)
class Calculus:
    """The checked settings of `encode`, and its two stages."""

    variant: str
    dead_band: float  # m/s
    collapse: bool
    validate: bool
    distance_threshold: float  # m
    smoothing: Smoothing | None

    def __post_init__(self) -> None:
        state_labels(self.variant)
        if not (self.dead_band >= 0 and self.distance_threshold >= 0):
            raise ValueError(
                f"dead_band ({self.dead_band} m/s) and distance_threshold "
                f"({self.distance_threshold} m) must be at least 0."
            )

    def steps(
        self, human: np.ndarray, robot: np.ndarray, times: np.ndarray, signs: np.ndarray
    ) -> np.ndarray:
        """A symbol or `GAP` for each step. `signs` carries the hysteresis between calls."""
        short_beyond = {"b": -1.0, "c": math.inf, "bc": self.distance_threshold}[self.variant]
        first_long = SHORT_STATES if self.variant == "bc" else 0
        margin = min(self.smoothing.hysteresis, self.dead_band) if self.smoothing else 0.0
        symbols = np.empty(max(len(times) - 1, 0), dtype=np.int64)
        bands = (float(self.dead_band + margin), float(self.dead_band - margin))
        _encode_steps(human, robot, times, bands, float(short_beyond), first_long, signs, symbols)
        return symbols

    def join(self, steps: np.ndarray, times: np.ndarray) -> StateSequence:
        """Collapse and validate the steps between the times, but never across a gap."""
        table = insertions(self.variant)
        states = _join_steps(steps, times, bool(self.collapse), bool(self.validate), table)
        return StateSequence(*states, self.variant)

    def encode(self, human: np.ndarray, robot: np.ndarray, times: np.ndarray) -> StateSequence:
        signs = np.zeros(4, dtype=np.int64)
        if self.smoothing is None or len(times) == 0:
            return self.join(self.steps(human, robot, times, signs), times)
        ticks, human, robot = resampled(self.smoothing, times, human, robot)
        return self.join(self.steps(human, robot, ticks, signs), ticks + times[0])


def encode(
    human_xy: ArrayLike,
    robot_xy: ArrayLike,
    times: ArrayLike | None = None,
    variant: str = "c",
    dead_band: float = 0.05,
    collapse: bool = True,
    validate: bool = True,
    distance_threshold: float = 1.22,
    *,
    smoothing: Smoothing | None = None,
) -> StateSequence:
    """Describe how two agents move relative to each other.

    Args:
        human_xy: (n, 2) positions in metres. NaN marks a gap.
        robot_xy: the robot's, likewise.
        times: seconds; without them, frames are one second apart.
        variant: "b", "c", or "bc", which is QTC_B beyond `distance_threshold` and QTC_C within.
        dead_band: m/s up to which a motion counts as 0.
        collapse: reduce each run of equal states to one.
        validate: insert the state that continuous motion must have passed through.
        smoothing: resample and smooth first, and apply hysteresis. Use it on tracker output.

    Returns:
        The states in order, with the times at which each starts and ends.
    """
    calculus = Calculus(variant, dead_band, collapse, validate, distance_threshold, smoothing)
    human = as_points(human_xy, "human_xy")
    robot = as_points(robot_xy, "robot_xy", len(human))
    clock = np.arange(len(human), dtype=float) if times is None else as_times(times, len(human))
    if len(human) < 2:
        raise ValueError(f"A QTC state needs at least 2 frames, not {len(human)}.")
    return calculus.encode(human, robot, clock)


@njit(cache=True)
def _encode_steps(
    human: np.ndarray,
    robot: np.ndarray,
    times: np.ndarray,
    bands: tuple[float, float],
    short_beyond: float,
    first_long: int,
    signs: np.ndarray,
    symbols: np.ndarray,
) -> None:
    """`bands` holds the speeds needed to take a sign and to keep it."""
    a, b, c, d = signs[0], signs[1], signs[2], signs[3]
    for step in range(len(symbols)):
        ux, uy = robot[step, 0] - human[step, 0], robot[step, 1] - human[step, 1]
        hx, hy = human[step + 1, 0] - human[step, 0], human[step + 1, 1] - human[step, 1]
        rx, ry = robot[step + 1, 0] - robot[step, 0], robot[step + 1, 1] - robot[step, 1]
        if not math.isfinite(hx + hy + rx + ry):
            symbols[step] = GAP
            a = b = c = d = 0
            continue
        # Scaling the bands saves dividing by the distance, and gives 0000 where it is zero.
        scale = math.sqrt(ux * ux + uy * uy) * (times[step + 1] - times[step])
        take, keep = bands[0] * scale, bands[1] * scale
        a = _sign(-(ux * hx + uy * hy), a, take, keep)
        b = _sign(ux * rx + uy * ry, b, take, keep)
        c = _sign(uy * hx - ux * hy, c, take, keep)
        d = _sign(ux * ry - uy * rx, d, take, keep)
        # The signs, from -1 to 1, are digits in base 3 counted from the middle state.
        symbols[step] = first_long + 40 + 27 * a + 9 * b + 3 * c + d
        if short_beyond < math.inf:
            ux, uy = (
                robot[step + 1, 0] - human[step + 1, 0],
                robot[step + 1, 1] - human[step + 1, 1],
            )
            if math.sqrt(ux * ux + uy * uy) > short_beyond:
                symbols[step] = 4 + 3 * a + b
    signs[0], signs[1], signs[2], signs[3] = a, b, c, d


@njit(cache=True, inline="always")
def _sign(value: float, previous: int, take: float, keep: float) -> int:
    if take == keep:  # without hysteresis, no step has to wait for the one before
        return int(value > take) - int(value < -take)
    if value * previous > keep:
        return previous
    return int(value > take) - int(value < -take)


@njit(cache=True)
def _join_steps(
    steps: np.ndarray, times: np.ndarray, collapse: bool, validate: bool, between: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    changes = 1
    for step in range(1, len(steps)):
        changes += steps[step] != steps[step - 1]
    room = changes + (changes if collapse else len(steps))
    symbols, starts, ends = np.empty(room, np.int64), np.empty(room), np.empty(room)
    count, previous = 0, GAP
    for step in range(len(steps)):
        symbol = steps[step]
        if symbol != GAP:
            if not (collapse and symbol == previous):
                if validate and previous != GAP and between[previous, symbol] != LEGAL:
                    symbols[count] = between[previous, symbol]
                    starts[count] = ends[count] = times[step]
                    count += 1
                symbols[count], starts[count] = symbol, times[step]
                count += 1
            ends[count - 1] = times[step + 1]
        previous = symbol
    return symbols[:count], starts[:count], ends[:count]
