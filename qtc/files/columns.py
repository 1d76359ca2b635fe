"""Which column of a trajectory table holds what, and in which unit."""

import re
from dataclasses import dataclass
from functools import lru_cache

from qtc.files.options import METRES, PER_SECOND, ReadOptions
from qtc.files.tables import Table, plain_name

HUMAN = "(?:human|person|pedestrian|ped|people|participant|h)"
ROBOT = "(?:robot|rob|r)"
_POSE = "(?:_?(?:pose|position|pos))*"
_ROS = "(?:field|pose|transform)(?:_pose|_transforms0|_transform)*"
_NANOSECONDS = re.compile(r"(|.*_)(?:nanosec|nsec)s?")

# Where several columns could play a role, the one that matches the earlier pattern does.
_TITLES = {
    "time": ("field_header_stamp", "time", "t", "time_?stamp|stamp|date_?time|human_pose_t|"
             "(?:unix|elapsed|epoch|ros|sim)_?time|elapsed|secs?|seconds"),
    "frame": ("frame(?:_?(?:id|number|no|nr|index))?|fr|step",),
    "id": ("id", f"(?:agent|track|object|pers|{HUMAN})_?id", "agent|track|person|name"),
    "x": (f"{_POSE}_?x|x{_POSE}|{_ROS}(?:_position|_point|_translation|_pos)?_x",),
    "y": (f"{_POSE}_?y|y{_POSE}|{_ROS}(?:_position|_point|_translation|_pos)?_y",),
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


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    unit: str | None = None


def is_title(title: str, options: ReadOptions) -> bool:
    named = {plain_name(name) for name in options.columns.values() if not name.isdecimal()}
    return _meaning(title) is not None or plain_name(title) in named


def find_columns(table: Table, options: ReadOptions) -> dict[str, Column]:
    """The column of each role that the table has."""
    named = {role: _named_column(table, role, name) for role, name in options.columns.items()}
    if not named.keys() & {"time", "frame"}:
        named |= _split_stamp(table)
    found = _by_titles(table, named) if table.header or named else _headerless_layout(table)
    if "frame" in named:
        found.pop("time", None)
    units = _take_units_row(table, found | named)
    units = units or [_split_unit(title)[1] for title in table.header]
    if "time" in found and plain_name(table.header[found["time"]]) == "field_header_stamp":
        units[found["time"]] = "ns"
        if not table.numbers(found["time"]).any():  # the publisher left its stamps at zero
            found["time"] = 0
    if table.header[:1] == ["time"] and all(each.startswith("field") for each in table.header[1:]):
        units[0] = "ns"  # when rostopic received the message
    return {
        role: Column(index, units[index] if units else None)
        for role, index in (found | named).items()
    }


def _split_stamp(table: Table) -> dict[str, int]:
    """ROS keeps whole seconds and nanoseconds apart, and so do tables of its messages."""
    names = [plain_name(title) for title in table.header]
    for index, name in enumerate(names):
        found = _NANOSECONDS.fullmatch(name)
        if found and (whole := found[1] + ("secs" if name.endswith("s") else "sec")) in names:
            seconds, rest = table.numbers(names.index(whole)), table.numbers(index)
            # Each could also be the whole time, or a stamp that was never set.
            if rest.any() and not ((seconds % 1 > 0) | (rest >= 1e9)).any():
                return {"time": names.index(whole), "nanoseconds": index}
    return {}


def _by_titles(table: Table, named: dict[str, int]) -> dict[str, int]:
    """The columns of the roles that the user has not named."""
    meanings = [
        (meaning, index)
        for index, title in enumerate(table.header)
        if (meaning := _meaning(title)) and meaning[0] not in named and index not in named.values()
    ]
    found: dict[str, int] = {}
    ranks: dict[str, int] = {}
    for (role, rank), index in sorted(meanings):
        if role not in found:
            found[role], ranks[role] = index, rank
        elif rank == ranks[role] and table.texts(index) != table.texts(found[role]):
            raise ValueError(
                f"{table.path}: columns {found[role] + 1} and {index + 1} could both be {role}. "
                f"Choose one with --column {role}={found[role] + 1}."
            )
    return found


@lru_cache(maxsize=4096)
def _meaning(title: str) -> tuple[str, int] | None:
    """The role that a title stands for, and the rank of its pattern."""
    name = _split_unit(title)[0] if len(title) < 100 else ""
    for role, patterns in _TITLES.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, name):
                return role, rank
    return None


def _split_unit(title: str) -> tuple[str, str | None]:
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
        return titles.index(plain_name(name))
    if name.isdecimal() and 1 <= int(name) <= len(table.rows[0]):
        return int(name) - 1
    raise ValueError(f"{table.path} has no column {name!r} for {role}. {describe_columns(table)}")


def _headerless_layout(table: Table) -> dict[str, int]:
    width = len(table.rows[0])
    if width in (4, 5) and re.search(r"frame\s*rate", table.preamble, re.IGNORECASE):
        return dict(_PEDPY)
    return dict(_ETH_UCY.get(width, {}))


def describe_columns(table: Table) -> str:
    if not table.header:
        return f"It has {len(table.rows[0])} columns and no header."
    return f"Its columns are: {', '.join(title[:40] for title in table.header[:20])}."
