"""The one check after reading: could a person or a robot have moved like this?

What can be mended without a guess is mended, with a warning. What makes the whole file wrong is
refused if it rests on an assumed unit. If the unit is stated, it gets a warning, which also keeps
every file that we wrote readable.
"""

import warnings
from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from qtc.encounter import Encounter
from qtc.files.clocks import CRAWL, Clock
from qtc.files.losses import without_losses
from qtc.files.stamps import in_order, pauses, without_wild_stamps
from qtc.files.tables import Table
from qtc.files.tracks import AgentRows
from qtc.storage import PathLike

TOP_SPEED = 12.0  # m/s that neither people nor their robots keep up
MILLIMETRE_SPEED = 250.0  # m/s; beyond it, centimetres would still be a run
RUN = 6.0  # m/s that a single step may always have
SHORTEST_JUMP = 1.0  # m beyond where a runner gets to
LONGEST_SLIP, MOST_SLIPS = 2.0, 2  # m, and a count; a leg tracker may slip to somebody else's legs
ABOVE_NOISE = 5.0  # times the usual step
LEAST_WALK = 1.0  # m; whoever stays within this may be standing
# Merged objects: this share of the steps is long and fast, and is undone within a few rows.
ZIGZAG_SHARE, ZIGZAG_STEP, ZIGZAG_SPEED, MOST_MERGED = 0.15, 0.75, 3.0, 8  # -, m, m/s, rows
DECISIVE_SHARE = 0.25  # of the rows; less is one bad track in a crowd, not a fault of the file
LONGEST_PAUSE = 600.0  # s
LONGEST_ENCOUNTER = 6 * 3600.0  # s; smoothing a longer pause would only fill the memory
NEAREST, FARTHEST = 0.1, 100.0  # m between a person and a robot, for a whole recording
WALKERS_SAMPLED = 20


def checked(table: Table, tracks: list[AgentRows], clock: Clock) -> list[AgentRows]:
    """The tracks in order of time and with gaps where they were lost. Speaks up about the rest."""
    tracks = [in_order(table, track) for track in without_wild_stamps(table, tracks)]
    tracks = without_losses(table, tracks)
    seen = [each if each.has_position.all() else each.only(each.has_position) for each in tracks]
    seen = [track for track in seen if len(track.rows) > 1]
    _check_pauses(table, tracks, clock)
    # One cause has several symptoms, and only the first points to it.
    for check in (_too_fast, _merged, _jumps, _too_slow, _partly_stated):
        if seen and check(table, seen, clock):
            break
    return tracks


def check_meetings(path: PathLike, encounters: list[Encounter]) -> None:
    """Warn if people and the robot do not share a scene, though each alone moves plausibly."""
    if all(each.least_distance > FARTHEST for each in encounters):
        least = min(each.least_distance for each in encounters)
        problem = (
            f"nobody comes within {least:,.0f} m of the robot. Check that both have one unit "
            "(--length-unit) and one origin, and that no number stands for a lost position."
        )
    elif all(np.nanmax(each.distances) < NEAREST for each in encounters):
        problem = (
            f"the person is never {NEAREST} m from the robot. Check that each has columns of its "
            "own, that the unit of length is right, and that no number has a thousands mark."
        )
    else:
        return
    warnings.warn(f"{path}, all lines: {problem}", stacklevel=2)


def _report(table: Table, rows: ArrayLike, problem: str, refuse: bool) -> bool:
    if refuse:
        raise table.error(rows, problem)
    table.warn(rows, problem)
    return True


def _check_pauses(table: Table, tracks: list[AgentRows], clock: Clock) -> None:
    """A robot may rest overnight, but not together with all the people that it meets."""
    recordings = defaultdict(list)
    for track in tracks:
        recordings[track.recording].append(track)
    for members in recordings.values():
        if all(len(pauses(track.times, LONGEST_PAUSE)) for track in members):
            track = members[0]
            place = int(np.argmax(track.durations()))
            before, after = track.times[place : place + 2]
            problem = (
                f"time leaps from {before:.2f} s to {after:.2f} s. If the clock was set, correct "
                'the stamps. If there are several recordings, add an "encounter" column.'
            )
            endless = len(members) > 1 and after - before > LONGEST_ENCOUNTER
            _report(table, track.rows[place + 1], problem, endless and clock.assumed)
            return


def _too_fast(table: Table, tracks: list[AgentRows], clock: Clock) -> bool:
    hasty = [track for track in tracks if (track.steps > TOP_SPEED * track.durations()).any()]
    fast = {track: speed for track in hasty if (speed := _cruising_speed(track)) > TOP_SPEED}
    if not _decisive(list(fast), [track for track in tracks if track.steps.any()]):
        return False
    track = max(fast, key=fast.__getitem__)
    unit, word = ("mm", "millimetres") if fast[track] > MILLIMETRE_SPEED else ("cm", "centimetres")
    problem = f"{track.who} moves at {fast[track]:,.0f} m/s, which no person or robot does. "
    if bare := _without_unit(table, list(fast)):
        problem += (
            f"Lengths may be in {word}, and no unit is stated for {bare}. Give --length-unit "
            f"{unit} if all are, or else add [{unit}] to the titles of those that are. "
            "--length-unit m reads the file as it is."
        )
    else:
        problem += f"Check that lengths are in {track.body['x'].unit}."
    if fast[track] < MILLIMETRE_SPEED:
        problem += f" Inches, pixels or a wrong clock would look the same. {clock.advice}"
    return _report(table, _span(track), problem, refuse=bool(bare))


def _cruising_speed(track: AgentRows) -> float:
    """The speed of its faster motion, which noise, single jumps and merged objects do not raise."""
    count = len(track.rows)
    lag = int(np.clip(0.3 / np.median(track.durations()), 1, max(count // 4, 1)))
    lags = range(lag, lag + min(MOST_MERGED, max(count // 4, 1)))
    rates = [(track.distances(n) / track.durations(n))[: count - lags[-1]] for n in lags]
    speeds = np.min(rates, axis=0)
    return float(np.quantile(speeds[speeds > 0], 0.75)) if speeds.any() else 0.0


def _merged(table: Table, tracks: list[AgentRows], clock: Clock) -> bool:
    merged = {track: rows for track in tracks if len(rows := _zigzags(track))}
    if not merged:
        return False
    track = next(iter(merged))
    problem = (
        f"{track.who} leaps back and forth between places, so several objects are likely merged "
        "into one path. Keep the rows of one, or name the column that tells them apart with "
        f"--column {'id' if track.any_order else 'encounter'}=TITLE."
    )
    refuse = _decisive(list(merged), tracks) and bool(_without_unit(table, [track]))
    return _report(table, merged[track], problem, refuse)


def _zigzags(track: AgentRows) -> np.ndarray:
    """The rows that are reached by a leap which is soon undone, if there are many."""
    leaps = track.steps > np.maximum(ZIGZAG_STEP, ZIGZAG_SPEED * track.durations())
    if not leaps.any():
        return track.rows[:0]
    undone = np.zeros_like(leaps)
    for lag in range(2, min(MOST_MERGED + 1, len(track.rows))):
        undone[: 1 - lag] |= track.distances(lag) < track.steps[: 1 - lag] / 4
    rows = track.rows[1:][leaps & undone]
    return rows if len(rows) > max(3, ZIGZAG_SHARE * len(leaps)) else rows[:0]


def _jumps(table: Table, tracks: list[AgentRows], clock: Clock) -> bool:
    jumps = {track: places for track in tracks if len(places := _jump_places(track))}
    if not jumps:
        return False
    track, (place, *_) = next(iter(jumps.items()))
    cause = (
        f"Its lengths may not be in {track.body['x'].unit or 'metres'} (--length-unit)."
        if np.count_nonzero(np.diff(jumps[track]) == 1) > 3
        else "The tracker may have lost it or followed another object, or a number is mistyped."
    )
    problem = (
        f"{track.who} jumps {track.steps[place]:,.1f} m in {track.durations()[place]:.2g} s. "
        f"{cause} Correct or empty the cells that are wrong: they are read as they are."
    )
    rows = np.concatenate([track.rows[places + 1] for track, places in jumps.items()])
    return _report(table, rows, problem, refuse=False)


def _jump_places(track: AgentRows) -> np.ndarray:
    """The steps that no runner could make, unless they are only a tracker's odd slip."""
    if track.steps.max() <= SHORTEST_JUMP:
        return track.rows[:0]
    speed = np.clip(1.5 * _cruising_speed(track), RUN, TOP_SPEED)
    beyond = track.steps > SHORTEST_JUMP + speed * track.durations()
    slips = beyond & (track.steps > ABOVE_NOISE * np.median(track.steps))
    long = beyond & (track.steps > LONGEST_SLIP)
    return np.flatnonzero(long | slips if np.count_nonzero(slips) > MOST_SLIPS else long)


def _too_slow(table: Table, tracks: list[AgentRows], clock: Clock) -> bool:
    sample = tracks[:: len(tracks) // WALKERS_SAMPLED + 1]
    paces = {track: pace for track in sample if (pace := _best_pace(track, clock.slowest))}
    if not paces:
        return False
    track = sorted(paces, key=paces.__getitem__)[3 * len(paces) // 4]
    if paces[track] >= clock.slowest:
        return False
    problem = f"at its fastest, {track.who} moves at only {paces[track]:.2g} m/s. {clock.advice}"
    return _report(table, _span(track), problem, clock.assumed and paces[track] < CRAWL / 4)


def _best_pace(track: AgentRows, enough: float) -> float:
    """Its top speed over a metre or more, which noise does not raise; 0 if it never goes so far."""
    best, lag = 0.0, len(track.rows) - 1
    while lag and best < enough:
        lengths = track.distances(lag)
        best = np.max(lengths / track.durations(lag), where=lengths > LEAST_WALK, initial=best)
        lag = 3 * lag // 4
    return float(best)


def _partly_stated(table: Table, tracks: list[AgentRows], clock: Clock) -> bool:
    """A coordinate that hardly changes has no speed to give its unit away."""
    units = {track.body[axis].unit for track in tracks for axis in "xy"}
    if None not in units or units <= {None, "m"}:
        return False
    problem = (
        f"some titles state a unit, but {_without_unit(table, tracks)} is read as metres. "
        "Add its unit to the title, or give --length-unit for all."
    )
    return _report(table, _span(tracks[0]), problem, refuse=False)


def _decisive(faulty: list[AgentRows], tracks: list[AgentRows]) -> bool:
    faulty_rows, rows = (sum(len(track.rows) for track in each) for each in (faulty, tracks))
    return faulty_rows > DECISIVE_SHARE * rows


def _without_unit(table: Table, tracks: list[AgentRows]) -> str:
    """The first of their position columns that is only assumed to hold metres, if any is."""
    columns = (track.body[axis] for track in tracks for axis in "xy")
    return next((table.title(column.index) for column in columns if not column.unit), "")


def _span(track: AgentRows) -> np.ndarray:
    return np.arange(track.rows.min(), track.rows.max() + 1)
