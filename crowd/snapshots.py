"""A crowd's whole state as plain arrays, which `numpy.savez` stores without pickle."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from crowd.dispatcher import Agenda, Arrival, Party
from crowd.fields import FieldStore
from crowd.itineraries import Choose, Counter, Go, Leave, Queue, Wait
from crowd.maps import GridMap
from crowd.serialising import Serialiser, field_keys, keys
from crowd.state import NO_FIELD, PERSON

if TYPE_CHECKING:
    from crowd.people import Crowd

VERSION = 1
_RECORDS = {
    "Agenda": (Agenda, keys("parties lines booked events numbers_used")),
    "Arrival": (Arrival, keys("place size steps")),
    "Party": (Party, keys("members steps doing area counter")),
    **{
        kind.__name__: (kind, field_keys(kind))
        for kind in (Choose, Counter, Go, Leave, Queue, Wait)
    },
}
_ADDED_LATER = ("jam", "jammed_for", "overdue", "gained")  # older snapshots start these at 0
_JAM_NUMBERS = ("allowance", "next_look", "last_jam")


def take(crowd: "Crowd") -> dict[str, np.ndarray]:
    """Copy out everything that the next step depends on."""
    roster, store, stepper = crowd._roster, crowd._router.store, crowd._stepper
    jam = stepper.congestion
    records = roster.records
    slots = sorted({*np.unique(records["field"]).tolist(), *store.detoured} - {NO_FIELD})
    packer = _SharingSerialiser()
    facts = {
        "time": stepper.time,
        "next_decision": stepper.next_decision,
        "next_id": roster.next_id,
        "random": roster.random.bit_generator.state,
        "weights": {name: float(weight) for name, weight in crowd.layers.weights.items()},
        "jam": {name: getattr(jam, name) for name in _JAM_NUMBERS},
        "fields": [[s, packer.pack(store.goals[s]), store.detoured.get(s)] for s in slots],
        "agenda": packer.pack(crowd._dispatcher.agenda),
        "shared": packer.shared,
    }
    arrays = {f"people.{name}": records[name].copy() for name in PERSON.names or ()}
    arrays |= {f"detour.{slot}": store.detour_rows(slot).copy() for slot in store.detoured}
    if store.grid is not crowd._first_grid:
        arrays["map.occupancy"] = store.grid.occupancy.copy()
        arrays["map.frame"] = np.array([store.grid.resolution, *store.grid.origin])
    return arrays | {
        "version": np.array(VERSION),
        "facts": np.frombuffer(json.dumps(facts, default=np.ndarray.tolist).encode(), np.uint8),
        "first_map": _fingerprint(crowd._first_grid),
        "robots": stepper.near.robots.copy(),
        "jam": jam.density.copy(),
        "replay.tracks": crowd._replay.tracks.copy(),
        "replay.samples": crowd._replay.samples.copy(),
    }


def restore(crowd: "Crowd", arrays: Mapping[str, np.ndarray]) -> None:
    """Put a snapshot back. If it does not fit, the crowd stays as it was."""
    try:
        if int(arrays["version"]) > VERSION:
            raise ValueError(f"it has version {arrays['version']}. Upgrade hrsi-sim")
        if not np.array_equal(arrays["first_map"], _fingerprint(crowd._first_grid)):
            raise ValueError("it was taken on another map")
        facts = json.loads(arrays["facts"].tobytes())
        unpacker = _SharingSerialiser(facts["shared"])
        agenda = unpacker.unpack(facts["agenda"])
        records = np.zeros(len(arrays["people.id"]), PERSON)
        for name in PERSON.names or ():
            if name not in _ADDED_LATER or f"people.{name}" in arrays:
                records[name] = arrays[f"people.{name}"]
        grid = crowd._first_grid
        if "map.occupancy" in arrays:
            resolution, *origin = arrays["map.frame"]
            grid = GridMap(arrays["map.occupancy"], resolution, origin)
        store = FieldStore(grid, crowd._router.store.budget)
        for old, goal, detoured in facts["fields"]:
            slot = store.slot(unpacker.unpack(goal), np.arange(len(store.goals)), strict=False)
            records["field"][arrays["people.field"] == old] = slot
            if detoured is not None:
                store.detour(slot, np.array(arrays[f"detour.{old}"], np.float32), detoured)
        robots, density, tracks, samples = (
            np.array(arrays[name], order="C")
            for name in ("robots", "jam", "replay.tracks", "replay.samples")
        )
        robots = robots.astype(np.float64).reshape(-1, 5)
        crowd._roster.random.bit_generator.state = facts["random"]
    except (KeyError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"This crowd cannot continue from the snapshot: {reason}.") from None

    stepper = crowd._stepper
    stepper.time, stepper.next_decision = facts["time"], facts["next_decision"]
    crowd._roster.replace(records, facts["next_id"])
    crowd._router.store, crowd._dispatcher.agenda = store, agenda
    stepper.near.robots = robots
    crowd._replay.tracks, crowd._replay.samples = tracks, samples
    stepper.congestion.density = density
    for name in _JAM_NUMBERS:
        setattr(stepper.congestion, name, facts["jam"][name])
    for name in crowd.layers.weights.keys() & facts["weights"].keys():
        crowd.layers.weights[name] = facts["weights"][name]


def _fingerprint(grid: GridMap) -> np.ndarray:
    return np.array([*grid.free.shape, np.count_nonzero(grid.free), grid.resolution, *grid.origin])


class _SharingSerialiser(Serialiser):
    """Steps and places, which many people share, are written once, in `shared`."""

    def __init__(self, stored: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__(_RECORDS)
        self.shared: list[Any] = []
        self._numbers: dict[int, int] = {}
        for name, content in stored:  # each refers only to those before it
            self.shared.append(self.unpack_object(name, content))

    def pack_object(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.tolist()
        if id(value) not in self._numbers:
            if isinstance(value, shapely.Geometry):
                self.shared.append(("wkb", shapely.to_wkb(value, hex=True)))
            else:
                self.shared.append(super().pack_object(value).popitem())
            self._numbers[id(value)] = len(self.shared) - 1
        return {"shared": self._numbers[id(value)]}

    def unpack_object(self, name: str, content: Any) -> Any:
        if name == "shared":
            return self.shared[content]
        return shapely.from_wkb(content) if name == "wkb" else super().unpack_object(name, content)
