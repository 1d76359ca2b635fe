"""Timed attempts at a course, each in a file of its own, and how they compare."""

import os
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from qtc.storage import read_json, write_whole

VERSION = 2
CONDITION = ["scenario", "role", "mode", "scheme"]
VIEW = ["first_person", "frame_rate", "delay"]  # part of the condition, where trials have them
MEASURES = ["seconds", "contacts", "commands", "distance"]


class Trial(BaseModel, allow_inf_nan=False):
    format: Literal["hrsi-trial"] = "hrsi-trial"
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    scenario: str
    seed: int
    participant: str
    role: str
    mode: str
    scheme: str
    completed: bool = False
    gates: int = 0  # passed
    seconds: float = 0.0  # simulated, from the first command on
    contacts: int = 0
    commands: int = 0
    distance: float = 0.0  # m
    log: list[tuple[float, str, float, float]] = Field(default_factory=list)  # time, kind, x, y
    # Since version 2. Earlier trials were driven on the map.
    first_person: bool = False
    frame_rate: float = 0.0  # Hz at which pictures came
    delay: float = 0.0  # s

    def save(self, folder: Path) -> Path:
        path = folder / f"trial-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.json"
        write_whole(path, self.model_dump_json().encode())
        return path


def read_trials(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the trials of a driving course.

    Args:
        folder: the one given to `hrsi drive --course`.

    Returns:
        A row for each trial, the earliest first.
    """
    if not (paths := sorted(Path(folder).glob("trial-*.json"))):
        raise FileNotFoundError(
            f"{folder} holds no trials. Make some with `hrsi drive SCENARIO --course {folder}`."
        )
    return pd.DataFrame([_read(path).model_dump(exclude={"format", "version"}) for path in paths])


def compare_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Sum up trials by the condition under which they were driven.

    Args:
        trials: as `read_trials` gives them.

    Returns:
        A row for each condition: how many trials there were and how many were completed, the
        means of the completed ones, and the standard deviation of their time in s.
    """
    has_views = "first_person" in trials and trials["first_person"].any()
    condition = CONDITION + VIEW if has_views else CONDITION
    counts = trials.groupby(condition)["completed"].agg(trials="size", completed="sum")
    done = trials[trials["completed"]].groupby(condition)
    spread = done["seconds"].std().rename("seconds_deviation")
    return counts.join(done[MEASURES].mean()).join(spread).reset_index()


def _read(path: Path) -> Trial:
    try:
        return Trial.model_validate(read_json(path, "trial"))
    except ValidationError as error:
        fault = error.errors()[0]
        problem = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        fix = "Upgrade hrsi-sim" if fault["loc"] == ("version",) else "Restore it, or move it away"
        raise ValueError(f"{path} cannot be read as a trial ({problem}). {fix}.") from None
