"""Changes values in a user's YAML file, and leaves every other character as it is.

Libraries that load and dump a file again respace and rewrap all of it.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, cast

import yaml

from crowd.map_files import tidied
from qtc.storage import as_text

ENCODINGS = ("utf_8", "cp1252", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be")
MARKS = ("", "\ufeff")
NULLS = ("", "~", "null", "Null", "NULL")
INDENT = "  "
COMMENT = re.compile(r"#[^\r\n]*")

Splice = tuple[int, int, str]  # the text from one index up to another gives way to a new one


@dataclass(slots=True)
class _Node:
    start: int
    end: int
    value: Any  # dicts, lists, text and None
    anchor: str | None = None
    is_block: bool = False
    keys: list["_Node"] = field(default_factory=list)
    items: list["_Node"] = field(default_factory=list)  # none in an alias


class YamlText:
    """A YAML file that its own reader has accepted, and so is within the limits."""

    def __init__(self, path: Path) -> None:
        self._path, data = path, path.read_bytes()
        self._text = as_text(path, data)
        forms = itertools.product(MARKS, ENCODINGS)
        exact = ((m, code) for m, code in forms if (m + self._text).encode(code, "replace") == data)
        self._mark, self._encoding = next(exact, ("", "utf_8"))
        self.values = _Editor(self._text).root.value

    def holding(self, values: Any) -> bytes:
        """The file with these values. A comment on something that is removed stays."""
        text = self._text
        try:
            # An alias follows the change of its anchor, so a second pass writes out its old value.
            for _ in range(2):
                text = _Editor(text, self._encoding != "cp1252").edited(values)
            if _essence(_Editor(text).root.value) == _essence(values):
                return (self._mark + text).encode(self._encoding)
        except (yaml.YAMLError, KeyError):  # as when an anchor went with a deleted value
            pass
        raise ValueError(
            f"{self._path} cannot be changed without harm to the rest of it, because of its "
            "anchors or its layout. Save the points as a new scenario."
        )


def block_yaml(values: dict[str, Any], unicode: bool = True) -> str:
    """A line for each key, with lists in brackets."""
    lines = []
    for key, value in values.items():
        if isinstance(value, dict) and value:
            lines.append(f"{_flow(key, unicode)}:")
            lines += [INDENT + line for line in block_yaml(value, unicode).splitlines()]
        else:
            lines.append(f"{_flow(key, unicode)}: {_flow(value, unicode)}")
    return "".join(f"{line}\n" for line in lines)


class _Editor:
    """Finds the fewest splices that give a text other values."""

    def __init__(self, text: str, unicode: bool = True) -> None:
        self._original, self._text, self._unicode = text, tidied(text), unicode
        events = yaml.parse(self._text, yaml.BaseLoader)
        self.root = _read(next(e for e in events if isinstance(e, yaml.NodeEvent)), events, {})

    def edited(self, values: Any) -> str:
        splices = list(self._changes(self.root, values))
        splices += self._rescued_comments(splices)
        text, newline = self._original, "\r\n" if "\r\n" in self._original else "\n"
        for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            text = text[:start] + new.replace("\n", newline) + text[end:]
        return text

    def _changes(self, node: _Node, new: Any, key: _Node | None = None) -> Iterator[Splice]:
        """`key` is the node's own, if it stands in a block of "key: value" lines."""
        if _essence(node.value) == _essence(new):
            return
        alike = node.items and isinstance(new, dict if node.keys else list | tuple)
        if not (alike and (pairs := _pairs(node, new))):
            yield self._replacement(node, new, key)
            return
        names: Any = list(new) if node.keys else range(len(new))
        for old, index in pairs.items():
            own_key = node.keys[old] if node.keys else None
            if own_key and own_key.value != tidied(names[index]):
                yield own_key.start, own_key.end, _flow(names[index], self._unicode)
            yield from self._changes(
                node.items[old], new[names[index]], own_key if node.is_block else None
            )
        kept = {index: old for old, index in pairs.items()}
        neighbour, after = min(pairs), False
        for index, name in enumerate(names):
            if index in kept:
                neighbour, after = kept[index], True
            else:
                entry = {name: new[name]} if node.keys else [new[name]]
                yield self._insertion(node, neighbour, after, entry)
        for old in sorted(set(range(len(node.items))) - set(pairs)):
            yield *self._extent(node, old, is_last=old > max(pairs)), ""

    def _replacement(self, node: _Node, new: Any, key: _Node | None) -> Splice:
        anchor = f" &{node.anchor}" if node.anchor else ""
        if key and isinstance(new, dict) and new:
            lines = self._indented(block_yaml(new, self._unicode), key.start, INDENT)
            return key.end, node.end, f":{anchor}\n{lines.rstrip()}"
        written = f"{anchor} {_flow(new, self._unicode)}"
        if key and (node.is_block or node.start == node.end):
            return key.end, node.end, f":{written}"
        return node.start, node.end, written.lstrip()

    def _insertion(self, node: _Node, neighbour: int, after: bool, entry: Any) -> Splice:
        if not node.is_block:
            written = _flow(entry, self._unicode)[1:-1]
            at = node.items[neighbour].end if after else (node.keys or node.items)[neighbour].start
            return at, at, f", {written}" if after else f"{written}, "
        start, end = self._extent(node, neighbour)
        unicode = self._unicode
        lines = block_yaml(entry, unicode) if node.keys else f"- {_flow(entry[0], unicode)}\n"
        lines = self._indented(lines, start)
        if after and not self._text.endswith("\n", 0, end):  # the file's last line has no end
            lines = "\n" + lines.rstrip()
        return (end, end, lines) if after else (start, start, lines)

    def _extent(self, node: _Node, index: int, is_last: bool = False) -> tuple[int, int]:
        """Of an entry: its whole lines in a block, and with one of its commas in brackets."""
        heads, end = node.keys or node.items, node.items[index].end
        if node.is_block:
            start = heads[index].start
            start = start if node.keys else self._text.rfind("-", 0, start)
            return self._line_start(start), self._text.find("\n", end - 1) + 1 or len(self._text)
        if is_last:
            return node.items[index - 1].end, end
        return heads[index].start, heads[index + 1].start

    def _rescued_comments(self, splices: Sequence[Splice]) -> list[Splice]:
        """Those that the splices would remove, each on a line of its own before them."""
        tokens = list(yaml.scan(self._text, yaml.BaseLoader))
        gaps = [(a.end_mark.index, b.start_mark.index) for a, b in itertools.pairwise(tokens)]
        comments = [one for gap in gaps for one in COMMENT.finditer(self._text, *gap)]
        rescued = []
        for start, end, _ in splices:
            for comment in (each for each in comments if start <= each.start() < end):
                line = self._line_start(start)
                while covering := [first for first, last, _ in splices if first < line < last]:
                    line = self._line_start(covering[0])
                words = self._original[comment.start() : comment.end()]
                rescued.append((line, line, self._indented(f"{words}\n", line)))
        return rescued

    def _line_start(self, index: int) -> int:
        return self._text.rfind("\n", 0, index) + 1

    def _indented(self, lines: str, like: int, more: str = "") -> str:
        rest = self._text[self._line_start(like) :]
        margin = " " * (len(rest) - len(rest.lstrip(" "))) + more
        return "".join(margin + line for line in lines.splitlines(keepends=True))


def _read(event: Any, events: Iterator[Any], anchored: dict[str, Any]) -> _Node:
    """The node that an event begins. `yaml.compose` would not say where an alias stands."""
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return _Node(start, end, anchored[str(event.anchor)])
    node = _Node(start, end, None, event.anchor)
    if isinstance(event, yaml.ScalarEvent):
        node.value = None if event.value in NULLS and not event.style else event.value
    else:
        while not isinstance(last := next(events), yaml.CollectionEndEvent):
            node.items.append(_read(last, events, anchored))
        node.is_block = not event.flow_style
        node.end = node.items[-1].end if node.is_block else cast(Any, last).end_mark.index
        if isinstance(event, yaml.MappingStartEvent):
            node.keys, node.items = node.items[::2], node.items[1::2]
            node.value = {str(k.value): v.value for k, v in zip(node.keys, node.items, strict=True)}
        else:
            node.value = [item.value for item in node.items]
    if node.anchor:
        anchored[node.anchor] = node.value
    return node


def _pairs(node: _Node, new: Any) -> dict[int, int]:
    """For each entry that stays, the index of the new entry that it becomes."""
    if node.keys:
        places = {tidied(name): index for index, name in enumerate(new)}
        pairs = {old: places.pop(key) for old, key in enumerate(node.value) if key in places}
        fresh = {repr(_essence(list(new.values())[index])): index for index in places.values()}
        for old, item in enumerate(node.items):
            if old not in pairs and (value := repr(_essence(item.value))) in fresh:  # renamed
                pairs[old] = fresh.pop(value)
        return pairs
    if len(new) == len(node.items):
        return {index: index for index in range(len(new))}
    olds, news = ([repr(_essence(item)) for item in items] for items in (node.value, new))
    steps = SequenceMatcher(None, olds, news, autojunk=False).get_opcodes()
    return {a: b for _, i, j, k, m in steps for a, b in zip(range(i, j), range(k, m), strict=False)}


def _essence(value: Any) -> Any:
    """What is alike in values that differ only in how they are written, as "1.50" and 1.5."""
    if isinstance(value, dict):
        return {tidied(key): _essence(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_essence(item) for item in value]
    try:
        return float(value) if math.isfinite(float(value)) else value
    except (TypeError, ValueError):
        return tidied(value) if isinstance(value, str) else value


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _flow(value: Any, unicode: bool) -> str:
    settings: Any = {"default_flow_style": True, "sort_keys": False, "width": math.inf}
    return str(yaml.dump([value], None, _Dumper, allow_unicode=unicode, **settings)).strip()[1:-1]
