"""Reads settings from YAML, and points at the line of whatever is wrong with them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from hrsi_sim.collector import collection_paused
from hrsi_sim.settings.faults import Model, Place, explain, main_fault
from qtc.storage import as_text

LARGEST_FILE = 1_000_000  # bytes
DEEPEST_NESTING = 20
MOST_VALUES = 200_000  # after aliases are expanded
MOST_CHARACTERS = 5_000_000  # likewise
# Web pages and word processors put no-break spaces where YAML needs plain ones.
PASTED_SPACES = re.compile(r"(?m)(?:^|(?<=[-:,])) *\xa0[ \xa0]*")
MERGE_KEY = "<<"
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_settings(
    path: Path,
    model: type[Model],
    complete: Callable[[Any], Any] = lambda values: values,
    tidy: Callable[[str], str] = str,
) -> Model:
    """`tidy` can change the file's text, and `complete` its plain values, before the check."""
    with collection_paused():  # searching a large file's nodes takes as long as parsing it
        document = _Document(path, tidy)
        try:
            return model.model_validate(complete(document.values))
        except ValidationError as error:
            fault = main_fault(error)
    raise ValueError(f"{document.locate(fault['loc'])}: {explain(fault, model)}")


def as_yaml(settings: BaseModel) -> str:
    values = settings.model_dump(mode="json")
    return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)


class _Document:
    """A YAML file as plain values, with the line of each.

    Scalars stay text, and the setting's own type reads them. YAML's guesses would make text of
    `1e-2`, 510 of `8:30` and False of a place called `no`.
    """

    def __init__(self, path: Path, tidy: Callable[[str], str]) -> None:
        self._path = path
        self._lines: dict[Place, int] = {}
        self._count = self._characters = 0
        text = PASTED_SPACES.sub(lambda found: " " * len(found[0]), tidy(self._read_text()))
        try:
            self._check_shape(text)
            root = yaml.compose(text, LOADER)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            where = f"{path}, line {mark.line + 1}" if mark else path
            problem = getattr(error, "problem", None) or getattr(error, "reason", error)
            raise ValueError(
                f"{where}: this is not valid YAML ({problem}). "
                "Check the brackets and quotes, and indent with spaces."
            ) from None
        if root is None:
            raise ValueError(f'{path}: the file is empty. It should hold "key: value" lines.')
        self.values = self._plain(root, ())

    def locate(self, place: Place) -> str:
        while place and place not in self._lines:
            place = place[:-1]
        return f"{self._path}, line {self._lines[place]}" if place else str(self._path)

    def _read_text(self) -> str:
        with self._path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise ValueError(
                f"{self._path}: the file is over the limit of {LARGEST_FILE:,} bytes. "
                "Keep large floor plans in a map file."
            )
        return as_text(self._path, data)

    def _check_shape(self, text: str) -> None:
        """Refuse deep nesting and too many values before the loader recurses and builds them."""
        worth, values = [1.0], 0.0  # of a node at each depth: a key and its value are one value
        for event in yaml.parse(text, LOADER):
            if isinstance(event, yaml.CollectionEndEvent):
                worth.pop()
            elif isinstance(event, yaml.NodeEvent):
                values += worth[-1]
                if isinstance(event, yaml.CollectionStartEvent):
                    worth.append(0.5 if isinstance(event, yaml.MappingStartEvent) else 1.0)
            if len(worth) - 1 > DEEPEST_NESTING:
                raise self._too_deep(event)
            if values > MOST_VALUES:
                raise self._too_many(event)

    def _plain(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self._count += 1
        self._characters += len(node.value) + (len(str(place[-1])) if place else 0)
        if self._count > MOST_VALUES or self._characters > MOST_CHARACTERS:
            raise self._too_many(node)
        if depth > DEEPEST_NESTING:
            raise self._too_deep(node)
        self._lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i), depth + 1) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth + 1)
        return None if node.tag.endswith(":null") else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._fault(key, "a key must be a plain name.")
            if key.value in values:
                raise self._fault(key, f'"{key.value}" appears twice. Keep one of them.')
            self._lines[(*place, key.value)] = key.start_mark.line + 1
            values[key.value] = self._plain(item, (*place, key.value), depth)
        merged = values.pop(MERGE_KEY, [])
        inherited: dict[str, Any] = {}
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self._fault(node, f'"{MERGE_KEY}" takes an alias of "key: value" lines.')
            inherited.update({key: defaults[key] for key in defaults if key not in inherited})
        return inherited | values

    def _too_deep(self, where: Any) -> ValueError:
        return self._fault(where, f"values nest over {DEEPEST_NESTING} deep. Flatten them.")

    def _too_many(self, where: Any) -> ValueError:
        return self._fault(
            where,
            f"there are over {MOST_VALUES:,} values or {MOST_CHARACTERS:,} characters. "
            "Use fewer aliases or values.",
        )

    def _fault(self, where: Any, problem: str) -> ValueError:
        return ValueError(f"{self._path}, line {where.start_mark.line + 1}: {problem}")
