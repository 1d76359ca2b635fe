"""Numbers such as 0, -1 and -999, which trackers write where they have lost a position."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qtc.files.tables import Table
from qtc.files.tracks import AgentRows

NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(4)]
# Such a number is a true position if the agent gets there and away at its own pace.
SLACK = 0.1  # m
HASTE = 2.0  # times its own pace
WALK, RUN = 1.0, 6.0  # m/s: the pace of one who only stands, and of one who is hardly seen
MOST_ON_AN_AXIS = 0.3  # share of rows; a robot may well drive along y = 0


def without_losses(table: Table, tracks: list[AgentRows]) -> list[AgentRows]:
    """Turn lost positions into gaps, with one warning."""
    result, found = [], []
    for track in tracks:
        if (lost := _lost(track)).any():
            found.append(track.only(lost))
            yaw = None if track.yaw is None else np.where(lost, np.nan, track.yaw)
            track = replace(track, xy=np.where(lost[:, None], np.nan, track.xy), yaw=yaw)
        result.append(track)
    if found:
        x, y = found[0].xy[0] / found[0].scales + 0.0
        table.warn(
            np.concatenate([track.rows for track in found]),
            f"{found[0].who} leaps to or from ({x:g}, {y:g}), which is likely a tracker's mark "
            "for a lost position. It is read as a gap. Leave such cells empty.",
        )
    return result


def _lost(track: AgentRows) -> np.ndarray:
    lost = np.zeros(len(track.rows), dtype=bool)
    for suspect, leaps_needed in _suspects(np.round(track.xy / track.scales, 6)):
        kept = np.flatnonzero(track.has_position & ~lost)
        if suspect[kept].any() and not suspect[kept].all():
            lost[kept] = _out_of_reach(track.only(kept), suspect[kept], leaps_needed)
    return lost


def _suspects(written: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Rows that look like a mark, the surest first, and how many ends of a stretch must leap."""
    if (np.abs(written) >= NINES[0]).any():
        yield np.logical_or(*np.isin(np.abs(written), NINES).T), 1
    if not (whole := written == np.round(written)).any():
        return
    twice = whole[:, 0] & (written[:, 0] == written[:, 1])
    usual = [twice & (written[:, 0] == value) for value in (0, -1)]
    # The rarer comes first, as a robot that stands at (0, 0) may be lost as (-1, -1).
    for suspect in sorted([*usual, twice & ~usual[0] & ~usual[1]], key=np.count_nonzero):
        yield suspect, 1
    for suspect in (axis == value for axis in written.T for value in (0, -1)):
        if 0 < np.count_nonzero(suspect) < MOST_ON_AN_AXIS * len(suspect):
            yield suspect, 2


def _out_of_reach(track: AgentRows, suspect: np.ndarray, leaps_needed: int) -> np.ndarray:
    """The stretches of suspect rows that are entered or left with a leap."""
    if track.steps.max() <= SLACK:
        return np.zeros_like(suspect)
    durations = np.maximum(track.durations(), np.median(track.durations()))
    others = track.only(~suspect)
    paces = (others.steps / others.durations())[others.steps > 0]
    pace = np.quantile(paces, 0.9) if len(paces) else WALK
    pace = max(pace, RUN) if len(others.steps) < 3 else pace
    speeds = np.where(suspect[1:] | suspect[:-1], 0.0, track.steps / durations)
    beside = np.maximum(np.append(speeds[1:], 0), np.append(0, speeds[:-1]))
    ends = suspect[1:] != suspect[:-1]
    leaps = ends & (track.steps > SLACK + HASTE * np.maximum(pace, beside) * durations)
    counts = np.append(0, leaps[ends]) + np.append(leaps[ends], 0)  # at the ends of each stretch
    return suspect & (counts[np.append(0, np.cumsum(ends))] >= leaps_needed)
