"""Where other programs put each object's position: Vicon, Motive, PlotJuggler, rostopic, TUM."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from qtc.files.agents import plain_id, suggests_human, suggests_robot
from qtc.files.columns import POSITIONS, WIDE, Column, has_roles, is_tum
from qtc.files.options import METRES, ReadOptions
from qtc.files.tables import Table, plain_name

MOST_CLIMB = 1.0  # m; an axis along which a walker moves further does not point up
MOST_DEPTH = 0.3  # m below the floor
MOST_TILT = 0.1  # of a quaternion's x and y together, about 11°
# The parts of a Vicon export that hold positions, the most useful first, and then the others.
_VICON_SECTIONS = ("Objects", "Segments", "Trajectories", "Model Outputs", "Joints", "Devices")
_SECTION_TITLE = re.compile(rf'^"?({"|".join(_VICON_SECTIONS)})[",;\t ]*$', re.MULTILINE)
_MOTIVE_TYPES = ("rigid_body", "bone", "marker")  # the most useful first
_MOTIVE_UNIT = re.compile(r"Length Units\W+(Milli|Centi|)meters", re.IGNORECASE)
_POSITION_FIELDS = ("position", "point", "translation", "pos", "pose", "location")

Body = dict[str, Column]  # x and y, and perhaps a yaw or a quaternion
Indices = dict[str, int]


@dataclass(frozen=True, slots=True)
class Export:
    """What a file's origin says about it. The default says nothing."""

    bodies: dict[str, Indices] = field(default_factory=dict)  # columns by name and role
    length_unit: str | None = None
    has_topics: bool = False  # a row is one message, so an empty cell is not a lost position
    y_is_up: bool = False

    @property
    def placed(self) -> Indices:
        """All the bodies' columns, each under a key of its own."""
        return {
            f"{name}/{role}": index
            for name, body in self.bodies.items()
            for role, index in body.items()
        }

    def with_units(self, columns: dict[str, Column]) -> dict[str, Body]:
        """The bodies, from columns that were found with `placed`."""
        yaw = columns.get("robot_yaw") or columns.get("yaw")  # only the robot's is ever used
        return {
            name: {role: columns[f"{name}/{role}"] for role in body} | ({"yaw": yaw} if yaw else {})
            for name, body in self.bodies.items()
        }

    def is_mirrored(self, table: Table, body: Body) -> bool:
        """Seen from above, with y up, z is a quarter turn clockwise from x."""
        return self.y_is_up and [_title(table, body[axis].index) for axis in "xy"] == ["x", "z"]


def vicon_section(text: str) -> tuple[str, int]:
    """Of several tables in one export, the text up to the best one's end, and its first line."""
    titles = list(_SECTION_TITLE.finditer(text)) if text.count("Sub Frame") > 1 else []
    if len(titles) < 2:
        return text, 0
    best = min(titles, key=lambda title: _VICON_SECTIONS.index(title[1])).start()
    end = next((title.start() for title in titles if title.start() > best), len(text))
    return text[:end], text.count("\n", 0, best)


def find_export(table: Table, options: ReadOptions) -> Export:
    """Columns that the user names count for more than those of an export."""
    named = {role: plain_name(name) for role, name in options.columns.items() if role in POSITIONS}
    titles = [plain_name(title) for title in table.header]
    if titles[:2] == ["frame", "sub_frame"]:
        return _vicon(table, named)
    if len(set(titles) & {"frame", "x", "y", "z"}) == 4 and (export := _motive(table, named)):
        return export
    if named or has_roles(table, WIDE):
        return Export(length_unit=_commented_unit(table))
    if is_tum(table):
        return _tum(table)
    topics = {} if has_roles(table, ("x", "y")) else _topics(table)
    return Export(topics, _commented_unit(table), has_topics=bool(topics))


def _commented_unit(table: Table) -> str | None:
    """PedPy and PeTrack files may state their unit in a comment."""
    stated = None if table.header else re.search(r"\b(?:x/|in )(cm|mm)\b", table.preamble)
    return stated[1] if stated else None


def _title(table: Table, index: int) -> str:
    return plain_name(table.header[index])


def _vicon(table: Table, named: dict[str, str]) -> Export:
    """A name such as "Global Angle cart:cart" stands over the first of each object's columns."""
    indented = (row for row in reversed(table.rows_above()) if not any(row[:2]))
    names = dict(enumerate(next(indented, [])))
    objects: dict[str, Indices] = defaultdict(dict)
    name = ""
    for index in range(2, len(table.header)):
        name = re.sub(r"^Global Angle( \(\w+\))? ", "", names.get(index, "")) or name
        if _title(table, index) in objects[name] and not names:
            return Export()  # the titles repeat, and nothing says whose they are
        objects[name].setdefault(_title(table, index), index)  # TX comes before its speed, TX'
    subjects = Counter(name.partition(":")[0] for name in objects)
    objects = {
        subject if subjects[subject := name.partition(":")[0]] == 1 else name: columns
        for name, columns in objects.items()
    }
    return Export(_choose(objects, named, "tx", "ty") or _choose(objects, named, "x", "y"))


def _motive(table: Table, named: dict[str, str]) -> Export | None:
    """Rows of types, names, ids and quantities stand over titles that are only X, Y and Z."""
    above = table.rows_above()[:-1]
    plain = [[plain_name(cell) for cell in row] for row in above]
    types = next((n for n, row in enumerate(plain[:-2]) if set(row) & set(_MOTIVE_TYPES)), None)
    if types is None or "position" not in plain[-1]:
        return None
    best = next(kind for kind in _MOTIVE_TYPES if kind in plain[types])
    objects: dict[str, Indices] = defaultdict(dict)
    stacks = zip(plain[types], above[types + 1], plain[-1], table.header, strict=False)
    for index, (kind, name, quantity, axis) in enumerate(stacks):
        if (kind, quantity) == (best, "position"):
            objects[name][plain_name(axis)] = index
    stated = _MOTIVE_UNIT.search(table.preamble)
    unit = {"": "m", "centi": "cm", "milli": "mm"}[stated[1].lower()] if stated else None
    for axes in objects.values():
        if not named and unit and {"y", "z"} <= axes.keys():
            advice = "If Z points up, give --column x=X --column y=Y. If Y does, name X and Z."
            _check_height(table, axes["y"], axes["z"], METRES[unit], advice, has_floor=True)
    return Export(_choose(objects, named, "x", "z"), unit, y_is_up=True)


def _choose(
    objects: dict[str, Indices], named: dict[str, str], x: str, y: str
) -> dict[str, Indices]:
    """Each object's columns with these titles, or with those that the user gave for x and y."""
    x, y = named.get("x", x), named.get("y", y)
    return {
        plain_id(name): {"x": columns[x], "y": columns[y]}
        for name, columns in objects.items()
        if x in columns and y in columns and named.keys() <= {"x", "y"}
    }


def _tum(table: Table) -> Export:
    advice = (
        "If y points down, as a camera's does, give --column time=1 --column x=2 --column y=4. "
        "If it points up, x is 4 and y is 2; if z does, x is 2 and y is 3."
    )
    _check_height(table, 3, 2, 1.0, advice)
    # A camera's orientation, with z along its view, does not say where the robot faces.
    tilted = (np.hypot(table.numbers(4), table.numbers(5)) > MOST_TILT).any()
    turning = {} if tilted else {"quaternion_z": 6, "quaternion_w": 7}
    return Export({"": {"x": 1, "y": 2, **turning}})


def _check_height(
    table: Table, up: int, across: int, scale: float, advice: str, has_floor: bool = False
) -> None:
    """Refuse a file whose vertical axis is not the one that its format usually has."""
    values = np.column_stack([table.numbers(up), table.numbers(across)]) * scale
    if not len(values := values[np.isfinite(values).all(axis=1)]):
        return
    low, high = np.quantile(values, [0.1, 0.9], axis=0)
    climb, width = high - low
    if climb > max(MOST_CLIMB, 2 * width) or (has_floor and high[0] < -MOST_DEPTH < low[1]):
        raise ValueError(
            f"{table.path}: {table.title(up)} should be the height, but runs from {low[0]:.1f} "
            f"to {high[0]:.1f} m. {advice}"
        )


def _topics(table: Table) -> dict[str, Indices]:
    """Titles that are paths into ROS messages: /odom/pose/pose/position/x, field.poses0..."""
    paths = {
        tuple(re.split(r"[/.]", title.strip("/"))): index
        for index, title in enumerate(table.header)
        if "/" in title or title.startswith("field.")
    }
    bodies: dict[str, Indices] = {}
    for (*parents, axis), index in paths.items():
        if axis != "x" or (*parents, "y") not in paths or not _is_position(parents):
            continue
        body = {"x": index, "y": paths[*parents, "y"]}
        for part, rotation in ((p, r) for p in "zw" for r in ("orientation", "rotation")):
            if (*parents[:-1], rotation, part) in paths:
                body[f"quaternion_{part}"] = paths[*parents[:-1], rotation, part]
        name = "/".join(p for p in parents if p not in (*_POSITION_FIELDS, "field", "transform"))
        if (listed := ("field", name.replace("pose", "name"))) in paths:  # Gazebo's model states
            name = table.rows[0][paths[listed]]
        bodies["/".join(parents) if not name or plain_id(name) in bodies else plain_id(name)] = body
    return bodies


def _is_position(parents: list[str]) -> bool:
    """Velocities and rotations have an x and a y too. So has a bare point, such as /person."""
    last = parents[-1] if parents else ""
    bare = re.fullmatch(r"[a-z]+_?\d*", last) and (suggests_human(last) or suggests_robot(last))
    return plain_name(last).rpartition("_")[2] in _POSITION_FIELDS or bool(bare)
