"""Resampling and smoothing, so that states depend on the motion and not on the sensor."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

MAX_TICKS = 10_000_000
TIME_TOLERANCE = 1e-5  # s; Unix times are rounded to about 2e-7 s
SUBSTEP = 0.01  # s between the points at which the smoother reads the path
REACH = 2.5  # standard deviations that the smoother looks each way


@dataclass(frozen=True, slots=True)
class Smoothing:
    """How noisy positions on any clock become steady states."""

    step: float = 0.1  # s between resampled frames
    width: float = 0.3  # s, the standard deviation of a Gaussian window; 0 only resamples
    hysteresis: float = 0.03  # m/s beyond the dead band to leave 0, and within it to return
    max_gap: float = 1.25  # s without a position that may be bridged

    def __post_init__(self) -> None:
        valid = self.step > 0 and self.max_gap > 0 and 0 <= self.width <= 60
        if not (valid and self.hysteresis >= 0 and math.isfinite(self.step)):
            raise ValueError(
                f"{self} needs a step and a max_gap above 0, a width from 0 to 60 s, "
                "and a hysteresis of at least 0."
            )

    @property
    def delay(self) -> float:
        """Seconds of later data that a smoothed position depends on."""
        return REACH * self.width

    def ticks(self, duration: float, first: int = 0) -> np.ndarray:
        """The times of the resampled frames, from the start of the recording."""
        count = (duration + TIME_TOLERANCE) / self.step
        if count - first > MAX_TICKS:
            raise ValueError(
                f"{duration:.4g} s in steps of {self.step} s is over the limit of "
                f"{MAX_TICKS:,} frames. Check the unit of time, or split the recording."
            )
        return np.arange(first, math.floor(count) + 1) * self.step

    def positions(self, times: np.ndarray, xy: np.ndarray, ticks: np.ndarray) -> np.ndarray:
        """Smoothed positions at the ticks, which are NaN in gaps and outside the recording."""
        seen = np.isfinite(xy).all(axis=1)
        return _smooth(times[seen], xy[seen], ticks, float(self.width), float(self.max_gap))


def resampled(smoothing: Smoothing, times: np.ndarray, *paths: np.ndarray) -> list[np.ndarray]:
    """The ticks of a whole recording, counted from its start, and then each path at them."""
    ticks = smoothing.ticks(times[-1] - times[0])
    return [ticks, *(smoothing.positions(times - times[0], xy, ticks) for xy in paths)]


@njit(cache=True)
def _smooth(
    times: np.ndarray, xy: np.ndarray, ticks: np.ndarray, width: float, max_gap: float
) -> np.ndarray:
    """Fit a line to the interpolated path around each tick, with Gaussian weights.

    Reading the path and not its samples makes the result independent of the frame rate, and a
    line, unlike a mean, does not slow the motion down at the ends and beside gaps.
    """
    half = int(REACH * width / SUBSTEP)
    weights = np.ones(half + 1)
    for offset in range(1, half + 1):
        weights[offset] = math.exp(-0.5 * (offset * SUBSTEP / width) ** 2)
    centre, result = 0, np.full((len(ticks), 2), np.nan)
    for tick in range(len(ticks) if len(times) > 1 else 0):
        centre, x0, y0 = _read_path(times, xy, ticks[tick], centre, max_gap)
        if math.isnan(x0):
            continue
        total, sum_t, sum_tt, sum_x, sum_y, sum_tx, sum_ty = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for direction in (-1, 1):
            segment = centre
            for offset in range(1, half + 1):
                lag, weight = direction * offset * SUBSTEP, weights[offset]
                segment, x, y = _read_path(times, xy, ticks[tick] + lag, segment, max_gap)
                if math.isnan(x):
                    break
                total += weight
                sum_t += weight * lag
                sum_tt += weight * lag * lag
                sum_x += weight * (x - x0)
                sum_y += weight * (y - y0)
                sum_tx += weight * lag * (x - x0)
                sum_ty += weight * lag * (y - y0)
        spread = total * sum_tt - sum_t * sum_t
        if spread > 0:
            x0 += (sum_tt * sum_x - sum_t * sum_tx) / spread
            y0 += (sum_tt * sum_y - sum_t * sum_ty) / spread
        result[tick, 0], result[tick, 1] = x0, y0
    return result


@njit(cache=True, inline="always")
def _read_path(
    times: np.ndarray, xy: np.ndarray, time: float, segment: int, max_gap: float
) -> tuple[int, float, float]:
    """The segment that holds a time, searched from a nearby one, and the position there."""
    while segment > 0 and time < times[segment]:
        segment -= 1
    while segment < len(times) - 2 and time > times[segment + 1]:
        segment += 1
    start, end = times[segment], times[segment + 1]
    for sample in (segment, segment + 1):
        if abs(time - times[sample]) <= TIME_TOLERANCE:
            return segment, xy[sample, 0], xy[sample, 1]
    if time < start or time > end or end - start > max_gap:
        return segment, math.nan, math.nan
    share = (time - start) / (end - start)
    x = xy[segment, 0] + share * (xy[segment + 1, 0] - xy[segment, 0])
    y = xy[segment, 1] + share * (xy[segment + 1, 1] - xy[segment, 1])
    return segment, x, y
