"""The layout of a run folder."""

from pathlib import Path

import numpy as np
import pyarrow as pa

VERSION = 1
MANIFEST = "run.json"
SCENARIO = "scenario.yaml"
MAP = "map.yaml"
CLUTTERED_MAP = "cluttered.yaml"
MODEL = "model.json"
CHECKPOINT = "checkpoint.zip"
RANGE_UNIT = 0.001  # m; ranges are stored as 16-bit counts of it, and 0 is no return
RANGE_TYPE = np.dtype("<u2")

NUMBER, INTEGER, TEXT = pa.float64(), pa.int64(), pa.string()


def _numbers(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, NUMBER)


COLUMNS: dict[str, dict[str, pa.DataType]] = {
    "truth": {"time": NUMBER, "id": INTEGER, **_numbers("x", "y", "vx", "vy")},
    "robot": {
        "time": NUMBER,
        "id": INTEGER,
        **_numbers("x", "y", "yaw", "speed", "turn_rate"),
        **_numbers("believed_x", "believed_y", "believed_yaw", "battery"),
    },
    "tracks": {
        "time": NUMBER,
        "robot": INTEGER,
        "id": INTEGER,
        **_numbers("x", "y", "vx", "vy", "var_x", "cov_xy", "var_y"),
    },
    "scans": {"time": NUMBER, "robot": INTEGER, **_numbers("x", "y", "yaw"), "ranges": pa.binary()},
    "states": {
        "time": NUMBER,
        "encounter": INTEGER,
        "state": INTEGER,
        **_numbers("human_x", "human_y", "robot_x", "robot_y", "robot_yaw"),
    },
    "encounters": {
        **dict.fromkeys(["id", "robot", "track", "person"], INTEGER),
        **_numbers("start", "end"),
        "label": TEXT,
        "probability": NUMBER,
        "true_label": TEXT,
        "variant": TEXT,
        "intention_start": NUMBER,
        "outcome": TEXT,
        "least_distance": NUMBER,
    },
    "events": {"time": NUMBER, "kind": TEXT, "subject": TEXT, "value": TEXT, **_numbers("x", "y")},
    "readings": {
        **{"time": NUMBER, "robot": INTEGER, "sensor": TEXT, "label": TEXT},
        "values": pa.list_(NUMBER),
    },
}
SPARSE = ("readings",)  # a chunk without rows has no file
# Encounters are written when they end, and decisions just after their time: perhaps a chunk late.
WRITTEN_LATE = ("states", "encounters", "events")


def schema(table: str, classes: list[str], robots: int = 1) -> pa.Schema:
    if table == "events" and robots > 1:
        return pa.schema(COLUMNS[table] | {"robot": INTEGER})
    if table == "states" and (taken := set(classes) & set(COLUMNS[table])):
        raise ValueError(f'A run cannot record a class called "{min(taken)}". Rename the class.')
    return pa.schema(COLUMNS[table] | (_numbers(*classes) if table == "states" else {}))


def chunk_path(folder: Path, table: str, chunk: int) -> Path:
    return folder / table / f"{chunk:06d}.parquet"


def chunks(folder: Path, table: str) -> list[Path]:
    """The files that are named as a table's chunks are."""
    return sorted(folder.glob(f"{table}/{'[0-9]' * 6}.parquet"))
