"""The whole state of a pipeline in one file, without pickle.

A component names the attributes that change in its `STATE`, or has `snapshot` and `restore`.
Values are stored as JSON, with arrays in one block of bytes beside it. Only the kinds of record
listed here can be built from a file.
"""

import dataclasses
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from crowd import GridMap
from hrsi_sim.events import Event
from hrsi_sim.experiments.pipeline import Pipeline
from hrsi_sim.experiments.referee import Plans
from hrsi_sim.people.behaviours import BEHAVIOURS
from hrsi_sim.people.behaviours.stage import Hesitation, Stage
from hrsi_sim.people.director import Intention, Performance
from hrsi_sim.people.errands import Errand
from hrsi_sim.people.population import Character
from hrsi_sim.robots.manners import Manner
from hrsi_sim.robots.patrol import Progress
from hrsi_sim.sensors.suite import READINGS
from hrsi_sim.simulator.agenda import Cue
from hrsi_sim.simulator.world import Moment
from hrsi_sim.world.robot import RobotState
from hrsi_sim.world.route import Route
from qtc.storage import written_whole

VERSION = 2  # a checkpoint of version 1 lacks some parts, which keep their first values
# zipfile raises RuntimeError for a flag that it does not know, and OSError for a wild offset.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
)
RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Character, Cue, Errand, Event, Hesitation, Intention, Manner, Moment),
        *(Performance, Plans, Progress, RobotState, Stage, *BEHAVIOURS.values()),
        *READINGS,
    )
}


def save_checkpoint(pipeline: Pipeline, chunks: int, path: Path) -> None:
    """`chunks` is how many chunks of the run hold all that came before."""
    packer = _Packer()
    document = {"version": VERSION, "chunks": chunks, "state": packer.component(pipeline)}
    with written_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("state.json", json.dumps(document))
        archive.writestr("arrays.bin", packer.arrays)


def load_checkpoint(pipeline: Pipeline, path: Path) -> int:
    """Put a new pipeline into the stored state, and give the number of chunks before it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > path.stat().st_size:
                raise ValueError("it unpacks to more than its size")  # ours are not compressed
            document, arrays = json.loads(archive.read("state.json")), archive.read("arrays.bin")
        if document["version"] <= VERSION:
            unpacker = _Unpacker(arrays, pipeline.world.site.grid, document["version"] < VERSION)
            unpacker.component(pipeline, document["state"])
            pipeline.world.apply_layout()
            return int(document["chunks"])
    except (*DAMAGE, OSError) as error:
        if getattr(error, "filename", None):
            raise
        raise ValueError(
            f"{path} is damaged ({error!r:.80}). Delete it, and --resume starts from the beginning."
        ) from None
    raise ValueError(
        f"{path} has version {document['version']}, and this release reads up to {VERSION}. "
        "Upgrade hrsi-sim."
    )


def _parts(component: Any) -> list[Any]:
    """The members of a list or dict of components, such as a robot's sensors."""
    members = list(component.values()) if isinstance(component, dict) else component
    return members if isinstance(members, list) and members and hasattr(members[0], "STATE") else []


class _Packer:
    def __init__(self) -> None:
        self.arrays = bytearray()

    def component(self, component: Any) -> Any:
        if hasattr(component, "STATE"):
            return {name: self.component(getattr(component, name)) for name in component.STATE}
        if parts := _parts(component):
            return [self.component(part) for part in parts]
        if isinstance(component, np.random.Generator):
            return component.bit_generator.state
        return self.value(component.snapshot() if hasattr(component, "snapshot") else component)

    def value(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            self.arrays += value.tobytes()
            return {"array": [dtype_to_descr(value.dtype), value.shape, len(self.arrays)]}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {"dict": [self.value([key, item]) for key, item in value.items()]}
        if isinstance(value, Route):
            return {"route": self.value(value.path)}
        if isinstance(value, GridMap):
            return {"map": None}
        if type(value) is tuple:
            return {"tuple": self.value(list(value))}
        kind: Any = type(value)
        if kind not in RECORDS.values():
            raise ValueError(
                f"A checkpoint cannot hold a {kind.__name__}. In a controller's STATE, name only "
                "numbers, text, arrays, and lists, tuples and dicts of them."
            )
        names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
        return {kind.__name__: {name: self.value(getattr(value, name)) for name in names}}


class _Unpacker:
    def __init__(self, arrays: bytes, grid: GridMap, older: bool) -> None:
        self._older = older
        self._arrays = arrays
        self._grid = grid

    def component(self, component: Any, state: Any) -> Any:
        """Restore a component in place, or give the value that replaces it."""
        if hasattr(component, "STATE"):
            for name in component.STATE:
                if name not in state and (self._older or getattr(component, name) is None):
                    continue  # an optional part that earlier releases did not have
                setattr(component, name, self.component(getattr(component, name), state[name]))
        elif parts := _parts(component):
            for part, stored in zip(parts, state, strict=True):
                self.component(part, stored)
        elif isinstance(component, np.random.Generator):
            component.bit_generator.state = state
        elif hasattr(component, "restore"):
            component.restore(self.value(state))
        else:
            return self.value(state)
        return component

    def value(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        match kind:
            case "array":
                return self._array(*content)
            case "dict":
                return dict(self.value(content))
            case "tuple":
                return tuple(self.value(content))
            case "route":
                return Route(self.value(content), self._grid)
            case "map":
                return self._grid
        return RECORDS[kind](**{name: self.value(item) for name, item in content.items()})

    def _array(self, description: Any, shape: list[int], end: int) -> np.ndarray:
        dtype = descr_to_dtype(description)
        data = self._arrays[end - dtype.itemsize * int(np.prod(shape)) : end]
        return np.frombuffer(data, dtype).reshape(shape).copy()
