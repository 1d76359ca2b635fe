"""Trajectory files of every layout, as trajectories and encounters."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np

from qtc.encounter import MAX_COORDINATE, Encounter, Trajectory
from qtc.files.clocks import may_count_frames, read_times
from qtc.files.columns import HUMAN, ROBOT, Column, describe_columns, find_columns, is_title
from qtc.files.options import METRES, ReadOptions
from qtc.files.speeds import refuse_fast, warn_of_slow
from qtc.files.tables import Table, plain_name, read_table
from qtc.storage import PathLike

MAX_REPEATED_TIMES = 0.3  # share of rows; beyond it the clock is too coarse to use
MAX_SECONDS = 1e11
MOST_RADIANS = 4 * np.pi  # even a yaw that is not wrapped seldom goes further

Agents = dict[str, Trajectory]


def read_trajectories(path: PathLike, options: ReadOptions | None = None) -> Agents:
    """Every agent in a file, by id. A wide file has the ids "human" and "robot"."""
    recordings = _read_recordings(Path(path), options or ReadOptions())
    if len(recordings) > 1:
        raise ValueError(f"{path} holds {len(recordings)} encounters. Use read_encounters.")
    return next(iter(recordings.values()))


def read_encounters(
    path: PathLike, options: ReadOptions | None = None, *, robot_path: PathLike | None = None
) -> dict[str, Encounter]:
    """Every encounter in a file, named by its "encounter" column and by the person's id.

    `robot_path` is a second file, on its own clock, with the path of the robot.
    """
    options = options or ReadOptions()
    encounters, failure = {}, None
    robots = {} if robot_path is None else read_trajectories(robot_path, options)
    for recording, agents in _read_recordings(Path(path), options).items():
        if robot_path is None:
            robot = agents.pop(_robot_id(path, agents, options))
        else:
            robot = robots[_robot_id(robot_path, robots, options, alone=True)]
        people = [_existing(path, agents, options.human)] if options.human else list(agents)
        for person in people:
            name = "/".join(filter(None, [recording, person if len(people) > 1 else ""]))
            try:
                encounters[name] = Encounter.from_trajectories(agents[person], robot)
            except ValueError as error:
                failure = ValueError(f"{path}{f', encounter {name}' if name else ''}: {error}")
                if len(people) == 1:  # in a crowd, some come and go before the robot does
                    raise failure from None
    if not encounters:
        raise failure or ValueError(f"{path} has nobody but the robot.")
    return encounters


def read_encounter(
    path: PathLike, options: ReadOptions | None = None, *, robot_path: PathLike | None = None
) -> Encounter:
    """The one encounter in a file. See `read_encounters`."""
    encounters = read_encounters(path, options, robot_path=robot_path)
    if len(encounters) > 1:
        raise ValueError(
            f"{path} holds {len(encounters)} encounters ({_some(encounters)}). "
            "Choose a person with --human, split the file, or use read_encounters."
        )
    return next(iter(encounters.values()))


def _read_recordings(path: Path, options: ReadOptions) -> dict[str, Agents]:
    table = read_table(path, lambda title: is_title(title, options))
    columns = find_columns(table, options)
    wide = _is_wide(table, columns)
    times = read_times(table, columns, options)
    _check_range(table, times, MAX_SECONDS, "s")
    recordings = _group(table, columns.get("encounter"), np.flatnonzero(np.isfinite(times)))
    if not recordings:
        raise ValueError(f"{path}: no row has a time.")
    if (timeless := np.flatnonzero(np.isnan(times))).size:
        problem = f"there is no time. Such rows are left out, {len(timeless)} in all."
        table.warn(timeless[0], problem)
    read = _read_wide if wide else _read_long
    result = read(table, columns, options, times, recordings)
    everyone = [agent for agents in result.values() for agent in agents.values()]
    if not (options.length_unit or columns["human_x" if wide else "x"].unit):
        refuse_fast(path, everyone)
    if may_count_frames(table, columns, options, times):
        warn_of_slow(path, everyone)
    return result


def _is_wide(table: Table, columns: dict[str, Column]) -> bool:
    wide = ("human_x", "human_y", "robot_x", "robot_y")
    if all(role in columns for role in wide):
        return True
    partly_wide = any(role in columns for role in wide)
    if "x" in columns and "y" in columns and not partly_wide:
        return False
    missing = [role for role in (wide if partly_wide else ("x", "y")) if role not in columns]
    raise ValueError(
        f"{table.path} has no column for {' or '.join(missing)}. {describe_columns(table)} "
        "A trajectory file needs time, human_x, human_y, robot_x, robot_y or else time, id, x, y. "
        f"Name yours with --column {missing[0]}=TITLE, or by number."
    )


def _read_wide(
    table: Table,
    columns: dict[str, Column],
    options: ReadOptions,
    times: np.ndarray,
    recordings: dict[str, np.ndarray],
) -> dict[str, Agents]:
    names = _pair_names(table, columns, options, recordings)
    first, second = (_positions(table, columns, options, agent) for agent in ("human_", "robot_"))
    yaw = _angles(table, columns.get("robot_yaw") or columns.get("yaw"))
    result = {}
    for recording, rows in recordings.items():
        rows = _without_repeats(table, times, _in_order(table, times, rows), first + second)
        result[recording] = {
            names[0]: Trajectory(times[rows], first[rows]),
            names[1]: Trajectory(times[rows], second[rows], None if yaw is None else yaw[rows]),
        }
    return result


def _pair_names(
    table: Table,
    columns: dict[str, Column],
    options: ReadOptions,
    recordings: dict[str, np.ndarray],
) -> list[str]:
    """The ids of a wide file's two agents. QSRlib's own names count if the user chose by one."""
    if "agent_1" not in columns or "agent_2" not in columns:
        return ["human", "robot"]
    given = [_sole_agent(table, columns[role], recordings) for role in ("agent_1", "agent_2")]
    chosen = _plain_id(options.human or options.robot or "")
    if chosen and chosen in given:
        return given
    return ["robot", "human"] if _is_named(given[0], ROBOT) else ["human", "robot"]


def _sole_agent(table: Table, column: Column, recordings: dict[str, np.ndarray]) -> str:
    """The name in QSRlib's agent column. Another name would be another path, not a next step."""
    names = table.texts(column.index)
    for rows in recordings.values():
        first_rows = {_plain_id(name): row for name, row in _firsts(names, rows).items() if name}
        if len(first_rows) > 1:
            first, other = list(first_rows)[:2]
            raise table.error(
                first_rows[other],
                f"{table.title(column.index)} changes from {first!r:.40} to {other!r:.40}. Keep "
                'one pair in a file, or add an "encounter" column.',
            )
    return _plain_id(next(filter(None, names), ""))


def _firsts(names: list[str], rows: np.ndarray) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for row in rows.tolist():
        firsts.setdefault(names[row], row)
    return firsts


def _read_long(
    table: Table,
    columns: dict[str, Column],
    options: ReadOptions,
    times: np.ndarray,
    recordings: dict[str, np.ndarray],
) -> dict[str, Agents]:
    xy = _positions(table, columns, options, "")
    yaw = _angles(table, columns.get("yaw"))
    if "quaternion_z" in columns and "quaternion_w" in columns:
        z, w = (table.numbers(columns[f"quaternion_{part}"].index) for part in "zw")
        yaw = 2 * np.arctan2(z, w) if z.any() else None
    result: dict[str, Agents] = defaultdict(dict)
    for recording, members in recordings.items():
        for agent, rows in _group(table, columns.get("id"), members).items():
            rows = _without_repeats(table, times, rows[np.argsort(times[rows], kind="stable")], xy)
            agent_yaw = None if yaw is None else yaw[rows]
            result[recording][agent] = Trajectory(times[rows], xy[rows], agent_yaw)
    return result


def _group(table: Table, column: Column | None, rows: np.ndarray) -> dict[str, np.ndarray]:
    if column is None:
        return {"": rows} if len(rows) else {}
    groups = defaultdict(list)
    for row in rows.tolist():
        groups[table.rows[row][column.index]].append(row)
    merged: dict[str, list[int]] = defaultdict(list)
    for cell, members in groups.items():
        if not cell.strip():
            raise table.error(members[0], f"{table.title(column.index)} is empty. Fill it in.")
        merged[_plain_id(cell)] += members
    return {name: np.sort(members) for name, members in merged.items()}


def _plain_id(cell: str) -> str:
    """One spelling of an id: "Robot" is "robot", and ETH's person 1.0000000e+00 is "1"."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if _is_named(cell, f"(?:{HUMAN}|{ROBOT})") and len(cell) > 3:
        return cell.lower()
    if re.fullmatch(r"\d{1,15}[.,]\d+(e\+?\d\d?)?", cell, re.IGNORECASE):
        number = float(cell.replace(",", "."))
        return str(int(number)) if number.is_integer() else cell
    return cell


def _positions(
    table: Table, columns: dict[str, Column], options: ReadOptions, prefix: str
) -> np.ndarray:
    # PedPy and PeTrack files may state their unit in a comment.
    stated = re.search(r"\b(?:x/|in )(cm|mm)\b", table.preamble) if not table.header else None
    axes = []
    for column in (columns[prefix + "x"], columns[prefix + "y"]):
        unit = options.length_unit or column.unit or (stated[1] if stated else "m")
        axes.append(table.numbers(column.index) * METRES.get(unit, 1.0))
        _check_range(table, axes[-1], MAX_COORDINATE, "m")
    xy = np.column_stack(axes)
    xy[np.isnan(xy).any(axis=1)] = np.nan
    return xy


def _angles(table: Table, column: Column | None) -> np.ndarray | None:
    if column is None:
        return None
    angles = table.numbers(column.index)
    if not column.unit and (beyond := np.abs(angles) > MOST_RADIANS).any():
        row = int(np.argmax(beyond))
        table.warn(
            row,
            f"{angles[row]:g} in {table.title(column.index)} is read as radians. "
            'End the title in "(deg)" if it is degrees, or else in "(rad)".',
        )
    return np.radians(angles) if column.unit == "deg" else angles


def _check_range(table: Table, values: np.ndarray, limit: float, unit: str) -> None:
    if (beyond := np.abs(values) > limit).any():
        row = int(np.argmax(beyond))
        raise table.error(
            row, f"{values[row]:g} {unit} is over the limit of {limit:g} {unit}. Check the unit."
        )


def _in_order(table: Table, times: np.ndarray, rows: np.ndarray) -> np.ndarray:
    steps = np.diff(times[rows])
    if (steps >= 0).all():
        return rows
    if (steps <= 0).all():
        return rows[::-1]
    place = int(np.argmax(steps < 0))
    raise table.error(
        rows[place + 1],
        f"time goes back from {times[rows[place]]:.2f} s to {times[rows[place + 1]]:.2f} s. "
        'If the file holds several recordings, split it or add an "encounter" column.',
    )


def _without_repeats(
    table: Table, times: np.ndarray, rows: np.ndarray, xy: np.ndarray
) -> np.ndarray:
    repeated = np.diff(times[rows]) == 0
    if not repeated.any():
        return rows
    conflicts = repeated & (np.abs(np.diff(xy[rows], axis=0)) > 0).any(axis=1)
    if conflicts.any():
        row = rows[np.argmax(conflicts) + 1]
        problem = f"the time {times[row]:.2f} s comes again with another position."
        if conflicts.mean() > MAX_REPEATED_TIMES:
            raise table.error(
                row,
                f"{problem} Write times with more digits, or name the column that tells agents "
                "or recordings apart with --column id=TITLE or --column encounter=TITLE.",
            )
        table.warn(row, f"{problem} The first is kept.")
    return rows[np.append(True, ~repeated)]


def _robot_id(path: PathLike, agents: Agents, options: ReadOptions, alone: bool = False) -> str:
    if alone and len(agents) == 1:
        return next(iter(agents))
    if options.robot:
        return _existing(path, agents, options.robot)
    if len(agents) == 1:
        raise ValueError(f"{path} has only one agent. Give the robot's path with --robot-file.")
    human = _existing(path, agents, options.human) if options.human else None
    robots = [name for name in agents if _is_named(name, ROBOT) and name != human]
    if not robots and len(agents) == 2:
        robots = [name for name in agents if name != human and not _is_named(name, HUMAN)]
    if len(robots) != 1:
        raise ValueError(
            f"{path} does not say which of its {len(agents)} agents ({_some(agents)}) is the "
            "robot. Give --robot ID."
        )
    return robots[0]


def _is_named(name: str, pattern: str) -> bool:
    return re.fullmatch(rf"{pattern}_?\d*", plain_name(name)) is not None


def _existing(path: PathLike, agents: Agents, name: str) -> str:
    if (plain := _plain_id(str(name))) not in agents:
        raise ValueError(f"{path} has no agent {name!r}. Choose from {_some(agents)}.")
    return plain


def _some(names: Agents | dict[str, Encounter]) -> str:
    return ", ".join(name[:40] for name in list(names)[:8]) + (", ..." if len(names) > 8 else "")
