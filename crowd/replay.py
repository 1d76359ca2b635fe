"""Recorded trajectories, played back as pedestrians."""

import numpy as np
from numpy.typing import ArrayLike

from crowd.maps import GridMap
from crowd.points import as_points
from crowd.roster import Roster
from crowd.state import CLOCK_SLACK, REPLAYED, pair

_TRACK = np.dtype([("id", "i8"), ("start", "f8"), ("end", "f8"), ("shift", "f8"), ("due", "?")])
_MOMENT = 1e-3  # s over which a velocity is measured
_STROLL = 0.3  # m/s below which intent fades, as someone who stands intends nothing


class Replay:
    """All tracks laid end to end on one time axis, so that one interpolation serves everyone."""

    def __init__(self) -> None:
        self.tracks = np.zeros(0, _TRACK)  # `shift` takes the crowd's clock to that axis
        self.samples = np.zeros((3, 0))  # time on that axis, x, y

    def add(self, times: ArrayLike, ids: ArrayLike, positions: ArrayLike, now: float) -> None:
        """Take in one row a sample, in any order. The earliest plays `now`."""
        points, _ = as_points(positions, "positions")
        seconds, numbers = np.asarray(times, np.float64), np.asarray(ids)
        if seconds.shape != (len(points),) or numbers.shape not in ((), seconds.shape):
            raise ValueError(
                f"There are {seconds.size} times, {numbers.size} ids and {len(points)} positions. "
                "Give one of each for every sample."
            )
        if numbers.dtype.kind not in "iuf" or not (numbers >= 0).all() or (numbers % 1).any():
            raise ValueError("ids must be whole numbers from 0. Try pandas.factorize on names.")
        seen = np.isfinite(points).all(axis=1) & np.isfinite(seconds)
        if not seen.any():
            raise ValueError("There is no sample with a finite time and position to replay.")
        numbers = np.broadcast_to(numbers, seconds.shape).astype(np.int64)
        order = np.flatnonzero(seen)[np.lexsort((seconds[seen], numbers[seen]))]
        numbers, seconds, points = numbers[order], seconds[order], points[order]
        twice = (np.diff(numbers) == 0) & (np.diff(seconds) == 0)
        if twice.any():
            row = np.argmax(twice)
            raise ValueError(f"id {numbers[row]} has two samples at {seconds[row]} s. Keep one.")

        seconds = seconds - seconds.min() + now
        unique, first, counts = np.unique(numbers, return_index=True, return_counts=True)
        tracks = np.zeros(len(unique), _TRACK)
        tracks["id"], tracks["due"] = unique, True
        tracks["start"], tracks["end"] = seconds[first], seconds[first + counts - 1]
        lengths = tracks["end"] - tracks["start"] + 1
        tracks["shift"] = self.samples[0].max(initial=0) + 1 + np.cumsum(lengths) - lengths
        tracks["shift"] -= tracks["start"]
        samples = np.vstack([seconds + np.repeat(tracks["shift"], counts), points.T])
        self.tracks = np.concatenate([self.tracks, tracks])
        self.samples = np.ascontiguousarray(np.hstack([self.samples, samples]))

    def is_pending(self) -> bool:
        """Whether anyone is yet to appear."""
        return bool(self.tracks["due"].any())

    def update(self, roster: Roster, grid: GridMap, time: float) -> None:
        """Bring in, move and take out the recorded people."""
        due = np.flatnonzero(self.tracks["due"] & (self.tracks["start"] <= time + CLOCK_SLACK))
        if len(due):
            self.tracks["due"][due] = False
            new = roster.blank(np.zeros((len(due), 2)), grid)
            new["status"], new["track"], new["recorded_id"] = REPLAYED, due, self.tracks["id"][due]
            roster.append(new)
        records = roster.records
        over = self.tracks["end"][records["track"]] < time - CLOCK_SLACK
        over &= records["status"] == REPLAYED
        if over.any():
            roster.keep(~over)
            records = roster.records

        rows = np.flatnonzero(records["status"] == REPLAYED)
        tracks = self.tracks[records["track"][rows]]
        earlier = np.clip(time - _MOMENT, tracks["start"], tracks["end"])
        later = np.minimum(earlier + _MOMENT, tracks["end"])
        velocities = (self._at(tracks, later) - self._at(tracks, earlier)) / _MOMENT
        pair(records, "x")[rows] = self._at(tracks, np.clip(time, tracks["start"], tracks["end"]))
        pair(records, "vx")[rows] = velocities
        speeds = np.maximum(np.hypot(*velocities.T), _STROLL)
        pair(records, "intent_x")[rows] = velocities / speeds[:, None]

    def _at(self, tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
        axis, x, y = self.samples
        shifted = times + tracks["shift"]
        return np.column_stack([np.interp(shifted, axis, x), np.interp(shifted, axis, y)])
