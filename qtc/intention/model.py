"""Everything that a trained classifier knows, and the file that holds it."""

import base64
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qtc.hmm.model import HiddenMarkovModel
from qtc.intention import observer
from qtc.intention.examples import UNKNOWN, Example
from qtc.intention.joint import JointChain
from qtc.intention.measures import STEP, Measure
from qtc.intention.streams import QTC_STREAM, Quantiser, Stream, choose_streams, context_of
from qtc.intention.training import EMISSION_PRIOR
from qtc.storage import read_document, write_document

VERSION = 2
MAX_CLASSES = 100
MAX_JOINT_STATES = 1600
MAX_SYMBOLS = 20_000
MAX_ARRAY_VALUES = 20_000_000
MAX_REMEMBERED = 50
MAX_REMEMBERED_FRAMES = 1200
MEMORY_STEPS = 256  # in a metre, second or radian; remembered encounters are rounded to pack well
QTC_STATES = 81
TAIL_SHARES = np.linspace(0, 1, 101) ** 3  # dense near 0, where the thresholds are
LEAST_STRANGENESS = 0.3  # for "unknown", however ordinary all the training encounters were

# A model is only good for frames made as its training frames were.
OBSERVER_SETTINGS = {
    "step": STEP,
    "max_gap": observer.MAX_GAP,
    "memories": [observer.QUICK_MEMORY, observer.STEADY_MEMORY, observer.HEADING_MEMORY],
    "dead_band": [observer.KEEP_SIGN, observer.TAKE_SIGN],
    "parted_by": observer.PARTED_BY,
}


@dataclass(frozen=True, eq=False)
class ClassModel:
    """What one class looks like."""

    hmm: HiddenMarkovModel  # from Baum-Welch
    successions: np.ndarray  # (81, 81) counts of one QTC state following another
    count: int  # of the encounters learnt from, mirror images included
    memory: list[Example]  # a few of them, rehearsed in an update so that it does not forget


@dataclass(frozen=True, eq=False)
class Model:
    class_models: dict[str, ClassModel]  # the last is the background, "unknown"
    quantiser: Quantiser
    chain: JointChain  # their HMMs joined and refined: what tells the classes apart
    thresholds: np.ndarray  # the strangeness that each of `TAIL_SHARES` of its examples exceeds
    limits: np.ndarray  # the greatest `extent` that it answers for
    gate: Measure  # frames in which this is 1 no longer count
    numbers: dict[str, float]  # the classes whose labels were given as numbers

    @property
    def classes(self) -> list[str]:
        return list(self.class_models)[:-1]

    @property
    def n_states(self) -> int:
        return len(self.chain.start) // self.chain.n_classes

    def engaged(self, frames: np.ndarray) -> np.ndarray:
        """Which frames bear on the encounter. What people do after leaving is another matter."""
        return frames[:, self.gate] == 0

    def is_unknown(self, frames: np.ndarray, strangeness: float, rate: float) -> bool:
        """Whether it is beyond all the training encounters, or stranger than all but that share."""
        threshold = max(np.interp(rate, TAIL_SHARES, self.thresholds), LEAST_STRANGENESS)
        return rate > 0 and (strangeness > threshold or any(extent(frames) > self.limits))

    def save(self, path: Path, settings: dict[str, Any], force: bool) -> None:
        trained: dict[str, Any] = {
            "n_states": self.n_states,
            "context": context_of(self.quantiser.streams),
        }
        trained["sharpness"] = self.chain.sharpness
        content = {
            "classes": self.classes,
            "settings": settings | trained,
            "observer": OBSERVER_SETTINGS,
            "streams": self.quantiser.streams,
            "class_models": [_class_entry(each) for each in self.class_models.values()],
            "thresholds": _pack(self.thresholds, "<f4"),
            "limits": [each if each < math.inf else None for each in self.limits.tolist()],
            "gate": self.gate.name.lower(),
            "numbers": self.numbers,
            "chain": [_pack(table, "<f2") for table in self.chain.tables],
        }
        write_document(path, "model", VERSION, content, force)

    @classmethod
    def load(cls, path: Path) -> tuple["Model", dict[str, Any]]:
        """The model, and the settings that it was trained with."""
        document = read_document(path, "model", VERSION)
        try:
            return _model_from(document), dict(document["settings"])
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, zlib.error) as e:
            problem = f"it lacks {e}" if isinstance(e, KeyError) else str(e).rstrip(".")
            raise ValueError(f"{path} is a damaged model: {problem}. Train it again.") from None


def extent(frames: np.ndarray) -> np.ndarray:
    """How fast the robot and the person go, in m/s, and how far apart they stay, in m."""
    speeds = np.sort(frames[:, [Measure.ROBOT_STEADY_SPEED, Measure.STEADY_SPEED]], axis=0)
    return np.append(speeds[3 * len(frames) // 4], frames[:, Measure.DISTANCE].min())


def check_size(classes: int, states: int) -> None:
    if not (1 <= classes <= MAX_CLASSES and 1 <= classes * states <= MAX_JOINT_STATES):
        raise ValueError(
            f"A model has 1 to {MAX_CLASSES} classes and 1 to {MAX_JOINT_STATES} states in all, "
            f"not {classes} classes of {states} states."
        )


def _model_from(document: dict[str, Any]) -> Model:
    if document["observer"] != OBSERVER_SETTINGS:
        raise ValueError(f"its frames were made with other settings, {document['observer']}")
    classes = [str(label) for label in document["classes"]] + [UNKNOWN]
    count, states = len(classes), int(document["settings"]["n_states"])
    check_size(count - 1, states)
    quantiser = Quantiser(_in_order(document["streams"], document["settings"]["context"]))
    symbols = sum(quantiser.sizes)
    if symbols > MAX_SYMBOLS or quantiser.streams["qtc"] != QTC_STREAM:
        raise ValueError(
            f"its streams must begin with QTC_C and have at most {MAX_SYMBOLS} symbols"
        )

    total = count * states
    shapes = [(total,), (total, total), (symbols, total)]
    start, transitions, emissions = (
        _unpack(table, shape) for table, shape in zip(document["chain"], shapes, strict=True)
    )
    models = {
        label: _class_from(entry, label, states, quantiser.sizes)
        for label, entry in zip(classes, document["class_models"], strict=True)
    }
    if len(models) != count:
        raise ValueError("two of its classes have the same name")
    chain = JointChain(start, transitions, emissions, quantiser.sizes, count)
    if document["version"] == 1:  # it knew no limits, and stopped reading sooner
        document = document | {"limits": [None] * 3, "gate": "parted", "numbers": {}}
    limits = np.array([math.inf if each is None else float(each) for each in document["limits"]])
    thresholds, gate = _unpack(document["thresholds"], TAIL_SHARES.shape), document["gate"].upper()
    numbers = {name: n for name, n in document["numbers"].items() if isinstance(n, int | float)}
    return Model(models, quantiser, chain, thresholds, limits.reshape(3), Measure[gate], numbers)


def _in_order(stored: dict[str, Stream], context: Any) -> dict[str, Stream]:
    """The streams in the order of the tables, which a tool that sorts JSON keys does not keep."""
    return {
        name: {measure: stored[name][measure] for measure in measures}
        for name, measures in choose_streams(context).items()
        if name in stored
    }


def _class_entry(model: ClassModel) -> dict[str, Any]:
    hmm = model.hmm
    tables = (hmm.start, hmm.transitions, hmm.emissions)
    return {
        "count": model.count,
        "hmm": [_pack(np.log(table), "<f2") for table in tables],
        "successions": _pack(model.successions, "<f4"),
        "memory": [
            {
                "rows": _pack(np.round(each.rows[:, :6].T * MEMORY_STEPS) / MEMORY_STEPS, "<f4"),
                "intention_start": each.intention_start,
                "closest_time": each.closest_time,
            }
            for each in model.memory
        ],
    }


def _class_from(
    entry: dict[str, Any], label: str, states: int, sizes: tuple[int, ...]
) -> ClassModel:
    hmm = HiddenMarkovModel(states, sizes, prior=EMISSION_PRIOR)
    shapes = [(states,), (states, states), (states, sum(sizes))]
    start, transitions, emissions = (
        np.exp(np.clip(_unpack(table, shape), -30, 0))
        for table, shape in zip(entry["hmm"], shapes, strict=True)
    )
    # Half precision leaves each row a little off 1.
    hmm.start, hmm.transitions = start / start.sum(), transitions / transitions.sum(1)[:, None]
    streams = np.split(emissions, np.cumsum(sizes[:-1], dtype=int), axis=1)
    hmm.emissions = np.hstack([table / table.sum(1)[:, None] for table in streams])
    if len(entry["memory"]) > MAX_REMEMBERED:
        raise ValueError(f"a class may remember at most {MAX_REMEMBERED} encounters")
    return ClassModel(
        hmm,
        np.abs(_unpack(entry["successions"], (QTC_STATES, QTC_STATES))),
        max(int(entry["count"]), 1),
        [_example_from(each, label) for each in entry["memory"]],
    )


def _example_from(entry: dict[str, Any], label: str) -> Example:
    frames = min(entry["rows"]["shape"][1], MAX_REMEMBERED_FRAMES)
    rows = _unpack(entry["rows"], (6, frames), finite=False).T.copy()
    if not ((np.abs(rows[:, :5]) < 1e10).all() and (np.diff(rows[:, 0]) >= 0).all()):
        raise ValueError("one of its remembered encounters is not valid")
    rows = np.pad(rows, ((0, 0), (0, 2)), constant_values=np.nan)  # goals are not kept
    return Example(rows, label, float(entry["intention_start"]), float(entry["closest_time"]))


def _pack(array: np.ndarray, dtype: str) -> dict[str, Any]:
    data = base64.b64encode(zlib.compress(array.astype(dtype).tobytes(), 9)).decode()
    return {"shape": array.shape, "type": dtype, "data": data}


def _unpack(packed: dict[str, Any], shape: tuple[int, ...], finite: bool = True) -> np.ndarray:
    size = math.prod(shape)
    if tuple(packed["shape"]) != shape or not 0 < size <= MAX_ARRAY_VALUES:
        raise ValueError(f"a table has shape {packed['shape']} where {list(shape)} is needed")
    if packed["type"] not in ("<f2", "<f4"):
        raise ValueError(f"a table has the unknown type {packed['type']!r}")
    dtype = np.dtype(packed["type"])
    data = zlib.decompressobj().decompress(base64.b64decode(packed["data"]), size * dtype.itemsize)
    array = np.frombuffer(data, dtype).reshape(shape)
    if finite and not np.isfinite(array).all():
        raise ValueError("a table holds a value that is not finite")
    return array.astype(np.float64)
