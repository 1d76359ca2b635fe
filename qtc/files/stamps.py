"""Putting the rows of a track in order of time, without wild or repeated stamps."""

import numpy as np

from qtc.files.tables import Table
from qtc.files.tracks import AgentRows

MAX_REPEATED_TIMES = 0.3  # share of rows; beyond it the clock is too coarse to use
WILD_DISTANCE = 60.0  # s from the other stamps
MOST_WILD = 3  # stamps together; more are a recording of their own
PAUSE_STEPS = 100  # times the usual step, which a pause must also exceed


def pauses(times: np.ndarray, shortest: float) -> np.ndarray:
    """The places in increasing times after which the clock leaps by over `shortest` seconds."""
    steps = np.diff(times)
    long = np.flatnonzero(steps > shortest)
    return long[steps[long] > PAUSE_STEPS * np.median(steps)] if len(long) else long


def without_wild_stamps(table: Table, tracks: list[AgentRows]) -> list[AgentRows]:
    """Leave out, with one warning, the few rows whose times are far from all the others."""
    wild = [_wild(track.times) for track in tracks]
    found = [track.only(mask) for track, mask in zip(tracks, wild, strict=True) if mask.any()]
    if not found:
        return tracks
    table.warn(
        np.concatenate([track.rows for track in found]),
        f"the time {found[0].times[0]:.2f} s is far from all the others, as a stamp that was "
        "never set or a damaged one is. Such rows are left out.",
    )
    return [track.only(~mask) for track, mask in zip(tracks, wild, strict=True)]


def _wild(times: np.ndarray) -> np.ndarray:
    if len(times) and np.ptp(times) > WILD_DISTANCE:
        distinct = np.unique(times)
        groups = np.split(distinct, pauses(distinct, WILD_DISTANCE) + 1)
        few = [group for group in groups if len(group) <= MOST_WILD]
        if few and 2 * sum(map(len, few)) < len(distinct) and len(few) < len(groups):
            return np.isin(times, np.concatenate(few))
    return np.zeros(len(times), dtype=bool)


def in_order(table: Table, track: AgentRows) -> AgentRows:
    """The track on times that strictly increase."""
    steps = track.durations()
    if (steps > 0).all():
        return track
    if track.any_order:
        track = track.only(np.argsort(track.times, kind="stable"))
    elif (steps < 0).any() and (steps <= 0).all():
        track = track.only(slice(None, None, -1))
    elif (steps < 0).any():
        place = int(np.argmax(steps < 0))
        raise table.error(
            track.rows[place + 1],
            f"time goes back from {track.times[place]:.2f} s to {track.times[place + 1]:.2f} s. "
            'If the file holds several recordings, split it or add an "encounter" column. '
            "If one of the two stamps is wrong, correct or remove it.",
        )
    return _without_repeats(table, track)


def _without_repeats(table: Table, track: AgentRows) -> AgentRows:
    repeated = track.durations() == 0
    conflicts = repeated & (track.steps > 0)
    if conflicts.any():
        place = int(np.argmax(conflicts)) + 1
        problem = f"the time {track.times[place]:.2f} s comes again with another position."
        if conflicts.mean() > MAX_REPEATED_TIMES:
            raise table.error(
                track.rows[place],
                f"{problem} Write times with more digits, or name the column that tells agents "
                "or recordings apart with --column id=TITLE or --column encounter=TITLE.",
            )
        table.warn(
            track.rows[place],
            f"{problem} The first is kept. If the rows are of several agents, name the column "
            "that tells them apart with --column id=TITLE.",
        )
    return track.only(np.append(True, ~repeated))
