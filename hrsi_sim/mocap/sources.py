"""The ways in which a scenario or a command may name a gait."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from hrsi_sim.mocap.cycle import BUILT_IN, LARGEST_FILE, GaitCycle
from hrsi_sim.mocap.walks import read_walk
from hrsi_sim.settings.paths import beside

CAPTURES = (".bvh", ".amc", ".asf")
MOST_WALKS = 200


def open_gait(names: Sequence[str]) -> GaitCycle:
    """A stored gait, the built-in one, or the gait of some captured walks."""
    if len(names) > MOST_WALKS:
        raise ValueError(f"{len(names)} walks are named. Give up to {MOST_WALKS}.")
    if len(names) == 1 and Path(names[0]).suffix.lower() not in CAPTURES:
        return GaitCycle.load(names[0])
    return GaitCycle.fit([read_walk(name) for name in dict.fromkeys(names)])


def names_a_gait(name: str) -> bool:
    path = Path(name)
    if path.suffix.lower() == ".json" and path.is_file():
        with path.open("rb") as file:
            return b'"gait_version"' in file.read(LARGEST_FILE).replace(b"\0", b"")
    return path.suffix.lower() in CAPTURES or (name == BUILT_IN and not path.exists())


def relative_to(folder: Path, value: Any) -> Any:
    """The value of a `gait` key, with its files looked for in `folder`."""
    if isinstance(value, list):
        return [relative_to(folder, each) for each in value]
    return str(beside(folder, value)) if isinstance(value, str) and value != BUILT_IN else value


def _opened(value: Any) -> Any:
    names = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(name, str | Path) for name in names):
        return value
    try:
        return open_gait([str(name) for name in names])
    except ValueError as error:
        raise ValueError(str(error).removesuffix(".")) from None


# Held by value, so that a stored run and a distant worker need none of the files.
NamedGait = Annotated[GaitCycle | None, BeforeValidator(_opened)]
