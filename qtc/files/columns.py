"""Which column of a trajectory table holds what, and in which unit."""

import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qtc.files.numerals import is_number
from qtc.files.options import METRES, PER_SECOND, ReadOptions
from qtc.files.tables import Table, plain_name

HUMAN = "(?:human|person|pedestrian|ped|people|participant|h)"
ROBOT = "(?:robot|rob|r)"
_POSE = "(?:_?(?:pose|position|pos))*"
_ROS = "(?:field|pose|transform)(?:_pose|_transforms0|_transform)*"
_ROS_STAMP = "field_header_stamp"
WIDE = ("human_x", "human_y", "robot_x", "robot_y")
POSITIONS = ("x", "y", *WIDE)
_NANOSECONDS = re.compile(r"(|.*_)(?:nanosec|nsec)s?")

# Where several columns could play a role, the one that matches the earlier pattern does.
_TITLES = {
    "time": (_ROS_STAMP, "time", "t", "time_?stamp|stamp|date_?time|human_pose_t|"
             "(?:unix|elapsed|epoch|ros|sim)_?time|elapsed|secs?|seconds"),
    "frame": ("frame(?:_?(?:id|number|no|nr|index))?|fr|step",),
    "id": ("id", f"(?:agent|track|object|pers|{HUMAN})_?id", "agent|track|person|name"),
    "x": (f"{_POSE}_?x|x{_POSE}|{_ROS}(?:_position|_point|_translation|_pos)?_x", "tx"),
    "y": (f"{_POSE}_?y|y{_POSE}|{_ROS}(?:_position|_point|_translation|_pos)?_y", "ty"),
    "yaw": ("yaw|theta|field_theta",),
    "quaternion_z": (f"{_ROS}_(?:orientation|rotation)_z",),
    "quaternion_w": (f"{_ROS}_(?:orientation|rotation)_w",),
    "encounter": ("encounter(?:_id)?",),
    "human_x": (f"{HUMAN}{_POSE}_?x|x_?{HUMAN}", "x_?1"),
    "human_y": (f"{HUMAN}{_POSE}_?y|y_?{HUMAN}", "y_?1"),
    "robot_x": (f"{ROBOT}{_POSE}_?x|x_?{ROBOT}", "x_?2"),
    "robot_y": (f"{ROBOT}{_POSE}_?y|y_?{ROBOT}", "y_?2"),
    # Not the Lincoln recordings' robot_pose_h, which is the same in every row.
    "robot_yaw": (f"{ROBOT}_?(?:yaw|theta|heading)",),
    # Not a bare goal_x, which may be the person's.
    "robot_goal_x": (f"{ROBOT}_?goal_?x",),
    "robot_goal_y": (f"{ROBOT}_?goal_?y",),
    "agent_1": ("agent_?1",),
    "agent_2": ("agent_?2",),
}  # fmt: skip
_UNIT_SPELLINGS = {
    **{unit: unit for unit in (*METRES, *PER_SECOND, "rad", "deg")},
    **dict.fromkeys(("metres", "meters"), "m"),
    **dict.fromkeys(("centimetres", "centimeters"), "cm"),
    **dict.fromkeys(("millimetres", "millimeters"), "mm"),
    **dict.fromkeys(("sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("\u00b5s", "\u03bcs", "usec", "microseconds"), "us"),
    **dict.fromkeys(("nsec", "nanoseconds"), "ns"),
    "degrees": "deg",
    "radians": "rad",
}
# Files without a header, by their number of columns.
_ETH_UCY = {
    4: {"frame": 0, "id": 1, "x": 2, "y": 3},
    8: {"frame": 0, "id": 1, "x": 2, "y": 4},  # obsmat: x, z, y, then the velocity
}
_PEDPY = {"id": 0, "frame": 1, "x": 2, "y": 3}
_TUM = {"time": 0, "x": 1, "y": 2}  # then z, and a quaternion


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    unit: str | None = None


def is_title(title: str, options: ReadOptions) -> bool:
    named = {plain_name(name) for name in options.columns.values() if not name.isdecimal()}
    is_field = title.endswith(("/x", "/y", ".x", ".y"))  # of a ROS message
    return is_field or _meaning(title) is not None or plain_name(title) in named


def find_columns(
    table: Table, options: ReadOptions, placed: dict[str, int] | None = None
) -> dict[str, Column]:
    """The column of each role that the table has.

    `placed` holds the position columns of an export, which leaves other roles to be found.
    """
    named = {
        role: _named_column(table, role, name)
        for role, name in options.columns.items()
        if not (placed and role in POSITIONS)
    }
    if not named.keys() & {"time", "frame"}:
        named |= _split_stamp(table)
    if table.header or named:
        found = _by_titles(table, named, POSITIONS if placed else _ruled_out(table, named))
    else:
        found = _headerless_layout(table)
    found = _frames_as_ids(table) | found | (placed or {})
    if "frame" in named:
        found.pop("time", None)
    units = _take_units_row(table, found | named)
    units = units or [split_unit(title)[1] for title in table.header]
    clock = table.header[found["time"]] if table.header and "time" in found else ""
    if plain_name(clock) == _ROS_STAMP:
        units[found["time"]] = "ns"
        if not table.numbers(found["time"]).any():  # the publisher left its stamps at zero
            found["time"] = 0
    if table.header[:1] == ["time"] and all(each.startswith("field") for each in table.header[1:]):
        units[0] = "ns"  # when rostopic received the message
    return {
        role: Column(index, units[index] if units else None)
        for role, index in (found | named).items()
    }


def has_roles(table: Table, roles: tuple[str, ...]) -> bool:
    """Whether the titles alone give a column for each of the roles."""
    return set(roles) <= {meaning[0] for meaning in map(_meaning, table.header) if meaning}


def is_tum(table: Table) -> bool:
    """Whether each row is a time, a position and a unit quaternion."""
    opening = table.only(list(range(min(len(table.rows), 20))))
    if len(table.rows[0]) != 8 or not all(map(is_number, table.rows[0])):
        return False
    if table.header:
        return [plain_name(title) for title in table.header[1::3]] == ["tx", "qx", "qw"]
    norms = np.hypot.reduce([opening.numbers(column) for column in range(4, 8)])
    # In obsmat.txt, one who stands at y = 1 looks like this too, but has a whole id and no vz.
    standing = (np.abs(opening.numbers(4)) > 0.9).all() and not opening.numbers(6).any()
    is_obsmat = standing and not (opening.numbers(1) % 1).any()
    return bool((np.abs(norms - 1) < 0.01).mean() > 0.7 and not is_obsmat)


def _ruled_out(table: Table, named: dict[str, int]) -> tuple[str, ...]:
    """The roles that titles must not fill. Beside TX and TY, RX and RY are rotations."""
    if set(WIDE) <= named.keys():
        return ("x", "y")
    if {"x", "y"} <= named.keys() and not has_roles(table, WIDE):
        return WIDE
    poses = {"tx", "ty", "rx", "ry", "rz"} <= {split_unit(title)[0] for title in table.header}
    return WIDE if poses and not has_roles(table, ("human_x",)) else ()


def _frames_as_ids(table: Table) -> dict[str, int]:
    """An export of /tf holds the transforms of several objects under the same titles."""
    for index, title in enumerate(table.header):
        if title.endswith("child_frame_id") and len(set(table.texts(index)) - {""}) > 1:
            return {"id": index}
    return {}


def _split_stamp(table: Table) -> dict[str, int]:
    """ROS keeps whole seconds and nanoseconds apart, and so do tables of its messages."""
    names = [plain_name(title) for title in table.header]
    for index, name in enumerate(names):
        found = _NANOSECONDS.fullmatch(name)
        if found and (whole := found[1] + ("secs" if name.endswith("s") else "sec")) in names:
            seconds, rest = table.numbers(names.index(whole)), table.numbers(index)
            if "__time" in table.header and np.isnan(seconds).any():
                continue  # the stamp of only one among PlotJuggler's topics
            # Each could also be the whole time, or a stamp that was never set.
            if rest.any() and not ((seconds % 1 > 0) | (rest >= 1e9)).any():
                return {"time": names.index(whole), "nanoseconds": index}
    return {}


def _by_titles(table: Table, named: dict[str, int], skipped: tuple[str, ...]) -> dict[str, int]:
    """The columns of the roles that the user has not named."""
    meanings = [
        (meaning, index)
        for index, title in enumerate(table.header)
        if (meaning := _meaning(title)) and index not in named.values()
        if meaning[0] not in (*named, *skipped)
    ]
    found: dict[str, int] = {}
    ranks: dict[str, int] = {}
    for (role, rank), index in sorted(meanings):
        if role not in found:
            found[role], ranks[role] = index, rank
        elif rank == ranks[role] and table.texts(index) != table.texts(found[role]):
            raise ValueError(
                f"{table.path}: columns {found[role] + 1} ({table.header[found[role]]!r:.40}) and "
                f"{index + 1} ({table.header[index]!r:.40}) could both be {role}. "
                f"Choose with --column {role}=NUMBER."
            )
    return found


@lru_cache(maxsize=4096)
def _meaning(title: str) -> tuple[str, int] | None:
    """The role that a title stands for, and the rank of its pattern."""
    name = split_unit(title)[0] if len(title) < 100 else ""
    for role, patterns in _TITLES.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, name):
                return role, rank
    return None


def split_unit(title: str) -> tuple[str, str | None]:
    name = plain_name(title)
    stem, _, last = name.rpartition("_")
    if stem and last in _UNIT_SPELLINGS:
        return stem.removesuffix("_in"), _UNIT_SPELLINGS[last]
    return name, None


def _take_units_row(table: Table, used: dict[str, int]) -> list[str | None]:
    """Remove and return a row of units under the header. Other columns may have any unit."""
    words = [plain_name(cell) for cell in table.rows[0]]
    stated = {words[index] for index in used.values()} - {""}
    if len(table.rows) < 2 or not stated or not stated <= _UNIT_SPELLINGS.keys():
        return []
    del table.rows[0], table.lines[0]
    return [_UNIT_SPELLINGS.get(word) for word in words]


def _named_column(table: Table, role: str, name: str) -> int:
    titles = [plain_name(title) for title in table.header]
    if plain_name(name) in titles:
        first, *others = (n for n, title in enumerate(titles) if title == plain_name(name))
        if any(table.texts(other) != table.texts(first) for other in others):
            warnings.warn(
                f"{table.path}: columns {first + 1} and {others[0] + 1} are both titled {name!r}, "
                f"and the first is read as {role}. Choose with --column {role}=NUMBER.",
                stacklevel=2,
            )
        return first
    if name.isdecimal() and 1 <= int(name) <= len(table.rows[0]):
        return int(name) - 1
    raise ValueError(f"{table.path} has no column {name!r} for {role}. {describe_columns(table)}")


def _headerless_layout(table: Table) -> dict[str, int]:
    width = len(table.rows[0])
    if width in (4, 5) and re.search(r"frame\s*rate", table.preamble, re.IGNORECASE):
        return dict(_PEDPY)
    if is_tum(table):
        return dict(_TUM)
    # Ids with fractions are positions, as in time, x, y, z.
    return (
        dict(_ETH_UCY[width]) if width in _ETH_UCY and not (table.numbers(1) % 1 > 0).any() else {}
    )


def describe_columns(table: Table) -> str:
    if not table.header:
        return f"It has {len(table.rows[0])} columns and no header."
    titles = ", ".join(title[-60:] for title in table.header[:20])
    return f"Its columns are: {titles}{', ...' * (len(table.header) > 20)}."
