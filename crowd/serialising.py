"""Values as JSON, without pickle. Only the kinds of record that are listed can be built again."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

Keys = Mapping[str, str]  # the attribute that each stored key holds


class UnstorableError(ValueError):
    """A value is of a kind that no file may hold."""


def keys(names: str) -> dict[str, str]:
    """Read "a b=c": the key a holds the attribute a, and the key b holds the attribute c."""
    return {name.partition("=")[0]: name.rpartition("=")[2] for name in names.split()}


def field_keys(kind: Any) -> Keys:
    """The keys of a named tuple or a data class whose stored form is its owner's business."""
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    return keys(" ".join(names))


def check_keys(stored: Mapping[str, Any], known: Keys, name: str) -> None:
    for key in sorted(stored.keys() ^ known.keys()):
        raise ValueError(f"its {name} {'has the unknown key' if key in stored else 'lacks'} {key}")


class Serialiser:
    """Handles numbers, text, lists, tuples, dicts and records. Subclasses add other kinds."""

    def __init__(self, records: Mapping[str, tuple[Any, Keys]]) -> None:
        """`records` has the class and the keys of each kind, by its stored name."""
        self._records = records
        self._names = {kind: name for name, (kind, _) in records.items()}

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return self.pack(value.item())
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) is list:
            return [self.pack(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.pack(list(value))}
        if type(value) is dict:
            return {"dict": [self.pack(list(item)) for item in value.items()]}
        return self.pack_object(value)

    def unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.unpack(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((name, content),) = value.items()
        if name in ("tuple", "dict"):
            return (tuple if name == "tuple" else dict)(self.unpack(content))
        return self.unpack_object(name, content)

    def pack_object(self, value: Any) -> dict[str, Any]:
        if (name := self._names.get(type(value))) is None:
            raise UnstorableError(type(value).__name__)
        fields = self._records[name][1].items()
        return {name: {key: self.pack(getattr(value, attribute)) for key, attribute in fields}}

    def unpack_object(self, name: str, content: Any) -> Any:
        kind, known = self._records[name]
        check_keys(content, known, name)
        return kind(**{known[key]: self.unpack(item) for key, item in content.items()})
