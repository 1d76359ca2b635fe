"""The ids of the agents in a table, and which of them are people and robots."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from qtc.files.columns import HUMAN, ROBOT, Column
from qtc.files.options import ReadOptions
from qtc.files.tables import Table, plain_name


def plain_id(cell: str) -> str:
    """One spelling of an id: "Robot" is "robot", and ETH's person 1.0000000e+00 is "1"."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if is_named(cell, f"(?:{HUMAN}|{ROBOT})") and len(cell) > 3:
        return cell.lower()
    if re.fullmatch(r"\d{1,15}[.,]\d+(e\+?\d\d?)?", cell, re.IGNORECASE):
        number = float(cell.replace(",", "."))
        return str(int(number)) if number.is_integer() else cell
    return cell


def is_named(name: str, pattern: str) -> bool:
    return re.fullmatch(rf"{pattern}_?\d*", plain_name(name)) is not None


def suggests_human(name: str) -> bool:
    """Whether a word of the name is a person's, as in /tracked_person/odom."""
    return any(is_named(word, HUMAN) for word in plain_name(name).split("_"))


def suggests_robot(name: str) -> bool:
    words = plain_name(name).split("_")
    own = any(is_named(word, f"(?:{ROBOT}|odom|odometry|amcl|base)") for word in words)
    return own and not suggests_human(name)


def group_rows(table: Table, column: Column | None, rows: np.ndarray) -> dict[str, np.ndarray]:
    if column is None:
        return {"": rows} if len(rows) else {}
    groups = defaultdict(list)
    for row in rows.tolist():
        groups[table.rows[row][column.index]].append(row)
    merged: dict[str, list[int]] = defaultdict(list)
    for cell, members in groups.items():
        if not cell.strip():
            raise table.error(members[0], f"{table.title(column.index)} is empty. Fill it in.")
        merged[plain_id(cell)] += members
    return {name: np.sort(members) for name, members in merged.items()}


def pair_names(
    table: Table,
    columns: dict[str, Column],
    options: ReadOptions,
    recordings: dict[str, np.ndarray],
) -> list[str]:
    """The ids of a wide file's two agents. QSRlib's own names count if the user chose by one."""
    if "agent_1" not in columns or "agent_2" not in columns:
        return ["human", "robot"]
    given = [_sole_agent(table, columns[role], recordings) for role in ("agent_1", "agent_2")]
    chosen = plain_id(options.human or options.robot or "")
    if chosen and chosen in given:
        return given
    return ["robot", "human"] if is_named(given[0], ROBOT) else ["human", "robot"]


def _sole_agent(table: Table, column: Column, recordings: dict[str, np.ndarray]) -> str:
    """The name in QSRlib's agent column. Another name would be another path, not a next step."""
    names = table.texts(column.index)
    for rows in recordings.values():
        first_rows = {plain_id(name): row for name, row in _firsts(names, rows).items() if name}
        if len(first_rows) > 1:
            first, other = list(first_rows)[:2]
            raise table.error(
                first_rows[other],
                f"{table.title(column.index)} changes from {first!r:.40} to {other!r:.40}. Keep "
                'one pair in a file, or add an "encounter" column.',
            )
    return plain_id(next(filter(None, names), ""))


def _firsts(names: list[str], rows: np.ndarray) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for row in rows.tolist():
        firsts.setdefault(names[row], row)
    return firsts
