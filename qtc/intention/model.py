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
from qtc.intention.examples import Example
from qtc.intention.joint import JointChain
from qtc.intention.streams import QTC_STREAM, Quantiser
from qtc.storage import read_document, write_document

VERSION = 1
MAX_CLASSES = 100
MAX_JOINT_STATES = 1600
MAX_SYMBOLS = 20_000
MAX_ARRAY_VALUES = 20_000_000
QTC_STATES = 81

# A model is only good for frames made as its training frames were.
OBSERVER_SETTINGS = {
    "step": observer.STEP,
    "max_gap": observer.MAX_GAP,
    "memories": [observer.QUICK_MEMORY, observer.STEADY_MEMORY, observer.HEADING_MEMORY],
    "dead_band": [observer.KEEP_SIGN, observer.TAKE_SIGN],
}


@dataclass(eq=False)
class Model:
    classes: list[str]
    quantiser: Quantiser
    hmms: list[HiddenMarkovModel]  # from Baum-Welch: what each class looks like
    chain: JointChain  # refined: what tells them apart
    successions: np.ndarray  # (classes, 81, 81) counts of one QTC state following another
    familiarities: np.ndarray  # (classes, quantiles) of the training encounters
    counts: np.ndarray  # of the encounters of each class that it has learnt from
    memory: list[Example]  # a few of them, rehearsed in an update so that it does not forget

    def save(self, path: Path, settings: dict[str, Any]) -> None:
        content = {
            "classes": self.classes,
            "settings": settings,
            "observer": OBSERVER_SETTINGS,
            "streams": self.quantiser.streams,
            "counts": self.counts.tolist(),
            "hmms": {
                name: _pack(np.log([getattr(hmm, name) for hmm in self.hmms]), "<f2")
                for name in ("start", "transitions", "emissions")
            },
            "chain": [_pack(table, "<f2") for table in self.chain.tables],
            "successions": _pack(self.successions, "<f4"),
            "familiarities": _pack(self.familiarities, "<f4"),
            "memory": [
                [_pack(each.rows, "<f4"), each.label, each.intention_start, each.closest_time]
                for each in self.memory
            ],
        }
        write_document(path, "model", VERSION, content)

    @classmethod
    def load(cls, path: Path) -> tuple["Model", dict[str, Any]]:
        """The model, and the settings that it was trained with."""
        document = read_document(path, "model", VERSION)
        try:
            return _model_from(document), dict(document["settings"])
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, zlib.error) as e:
            problem = f"it lacks {e}" if isinstance(e, KeyError) else str(e).rstrip(".")
            raise ValueError(f"{path} is a damaged model: {problem}. Train it again.") from None


def check_size(classes: int, states: int) -> None:
    if not (1 <= classes <= MAX_CLASSES and 1 <= classes * states <= MAX_JOINT_STATES):
        raise ValueError(
            f"A model has 1 to {MAX_CLASSES} classes and 1 to {MAX_JOINT_STATES} states in all, "
            f"not {classes} classes of {states} states."
        )


def _model_from(document: dict[str, Any]) -> Model:
    if document["observer"] != OBSERVER_SETTINGS:
        raise ValueError(f"its frames were made with other settings, {document['observer']}")
    classes = [str(label) for label in document["classes"]]
    count, states = len(classes), int(document["settings"]["n_states"])
    check_size(count, states)
    streams = document["streams"]
    if len(streams) > 100 or max(map(len, streams.values())) > 10:
        raise ValueError("it has over 100 streams, or over 10 measures in one")
    quantiser = Quantiser(streams)
    symbols = sum(quantiser.sizes)
    if symbols > MAX_SYMBOLS or next(iter(streams.values())) != QTC_STREAM:
        raise ValueError(
            f"its streams must begin with QTC_C and have at most {MAX_SYMBOLS} symbols"
        )

    shapes = {"start": (states,), "transitions": (states, states), "emissions": (states, symbols)}
    hmms = [HiddenMarkovModel(states, quantiser.sizes) for _ in classes]
    for name, shape in shapes.items():
        logs = _unpack(document["hmms"][name], (count, *shape))
        for hmm, table in zip(hmms, np.exp(np.clip(logs, -100, 0)), strict=True):
            parts = np.cumsum(quantiser.sizes[:-1] if name == "emissions" else (), dtype=int)
            rows = [part / part.sum(-1, keepdims=True) for part in np.split(table, parts, axis=-1)]
            setattr(hmm, name, np.concatenate(rows, axis=-1))
    total = count * states
    start, transitions, emissions = (
        _unpack(table, shape)
        for table, shape in zip(
            document["chain"], [(total,), (total, total), (symbols, total)], strict=True
        )
    )
    return Model(
        classes,
        quantiser,
        hmms,
        JointChain(start, transitions, emissions, quantiser.sizes, count),
        _unpack(document["successions"], (count, QTC_STATES, QTC_STATES)),
        _unpack(document["familiarities"], (count, 101)),
        np.array(document["counts"], dtype=np.int64).reshape(count),
        [_example_from(entry, classes) for entry in document["memory"]],
    )


def _example_from(entry: list[Any], classes: list[str]) -> Example:
    packed, label, intention_start, closest_time = entry
    rows = _unpack(packed, (packed["shape"][0], 6), finite=False)
    if label not in classes or not (np.diff(rows[:, 0]) >= 0).all() or np.isinf(rows).any():
        raise ValueError("one of its remembered encounters is not valid")
    return Example(rows, label, float(intention_start), float(closest_time))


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
