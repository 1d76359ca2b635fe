"""Reads Biovision hierarchy (BVH) files."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hrsi_sim.mocap.motion import AXES, Capture, rotations
from hrsi_sim.mocap.text import MOST_JOINTS, Line, check_size, read_lines

CHANNELS = [axis + kind for kind in ("position", "rotation") for axis in AXES]
FRAME_TIMES = (1e-4, 0.2)  # s
LONGEST_HIERARCHY = 1000 * MOST_JOINTS  # characters

_KEYWORD = re.compile(r"([{}]|\b(?:root|joint|end site|offset|channels)(?!\S))", re.IGNORECASE)


@dataclass(slots=True)
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Capture:
    """An end site counts as a joint, named after its parent with " end"."""
    lines = read_lines(path)
    first = next(lines, None)
    if first is None or first.words[0].lower() != "hierarchy":
        raise ValueError(f"{path}: the file does not start with HIERARCHY. Give a BVH file.")
    hierarchy = itertools.chain([first._replace(words=first.words[1:])], lines)
    joints = _read_hierarchy(path, _statements(hierarchy))
    count_line, count = _header(path, lines, "Frames")
    time_line, frame_time = _header(path, lines, "Frame Time")
    if not FRAME_TIMES[0] <= frame_time <= FRAME_TIMES[1]:
        raise time_line.error(f"the frame time is {frame_time:g}. Give 0.0001 to 0.2 seconds.")
    check_size(path, int(count), len(joints))
    width = sum(len(joint.channels) for joint in joints)
    rows = [
        line.numbers(width, "the frame") for line in itertools.islice(lines, max(int(count), 0))
    ]
    if (found := len(rows) + sum(1 for _ in lines)) != count or not rows:
        raise count_line.error(
            f"{count:g} frames are announced, and {found} follow. "
            "Correct the number, or export the file again."
        )
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    return Capture(names, parents, _positions(joints, np.array(rows)), 1 / frame_time, None)


def _statements(lines: Iterator[Line]) -> Iterator[Line]:
    """Each keyword with its values, up to and with MOTION. A line may hold several."""
    length = 0
    for line in lines:
        text = " ".join(line.words)
        if (length := length + len(text)) > LONGEST_HIERARCHY:
            raise line.error(f"the hierarchy is too long. Keep it to {MOST_JOINTS} joints.")
        before, *parts = _KEYWORD.split(text)
        if before.split():
            yield line._replace(words=before.split())
        for keyword, values in zip(parts[::2], parts[1::2], strict=True):
            yield line._replace(words=[keyword, *values.split()])


def _read_hierarchy(path: Path, statements: Iterator[Line]) -> list[_Joint]:
    joints: list[_Joint] = []
    nest: list[int] = []  # the joints whose braces are open
    named = False  # the latest joint waits for its brace
    for line in statements:
        keyword, inside = line.words[0].lower(), bool(nest) and not named
        if keyword == "root" and not joints:
            joints, named = [_Joint(" ".join(line.words[1:]), -1)], True
        elif keyword in ("joint", "end site") and inside:
            if len(joints) == MOST_JOINTS:
                raise line.error(f"there are over {MOST_JOINTS} joints. Export the body alone.")
            name = " ".join(line.words[1:]) if keyword == "joint" else None
            joints.append(_Joint(name or f"{joints[nest[-1]].name} end", nest[-1]))
            named = True
        elif keyword == "{" and named:
            nest.append(len(joints) - 1)
            named = False
        elif keyword == "}" and inside:
            nest.pop()
        elif keyword == "offset" and inside:
            joints[nest[-1]].offset = line.numbers(3, "OFFSET", start=1)
        elif keyword == "channels" and inside:
            joints[nest[-1]].channels = _channels(line)
        elif keyword == "motion" and joints and not (nest or named):
            return joints
        else:
            raise line.error(
                f"{line.words[0]!r:.40} does not belong here. "
                "Check the braces, and that the file holds one skeleton."
            )
    raise ValueError(f"{path}: the file ends before MOTION. Export it again.")


def _channels(line: Line) -> list[str]:
    channels = [word.lower() for word in line.words[2:]]
    known = len(set(channels) & set(CHANNELS)) == len(channels)
    if not known or line.words[1:2] != [str(len(channels))]:
        raise line.error(
            f"CHANNELS is {' '.join(line.words[1:])!r:.90}. "
            "Give their number, then names such as Xposition and Zrotation, each once."
        )
    return channels


def _header(path: Path, lines: Iterator[Line], name: str) -> tuple[Line, float]:
    line = next(lines, None)
    if line is None:
        raise ValueError(f'{path}: the file ends before "{name}:". Export it again.')
    found = re.fullmatch(rf"{name} ?[: ] ?(\S+)", " ".join(line.words), re.IGNORECASE)
    if not found:
        raise line.error(f'{" ".join(line.words)!r:.40} should be "{name}:" and a number.')
    return line, line.number_in(found[1], name)


def _positions(joints: list[_Joint], values: np.ndarray) -> np.ndarray:
    positions = np.empty((len(values), len(joints), 3))
    turns: list[np.ndarray] = []
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        offset = np.tile(joint.offset, (len(values), 1))
        axes, angles = [], []
        for channel in joint.channels:
            if channel.endswith("position"):  # it takes the offset's place, as in Blender
                offset[:, AXES.index(channel[0])] = next(columns)
            else:
                axes.append(channel[0])
                angles.append(next(columns))
        turn = rotations(axes, np.radians(angles).reshape(-1, len(values)).T)
        if joint.parent >= 0:
            above = turns[joint.parent]
            offset = positions[:, joint.parent] + np.einsum("fij,fj->fi", above, offset)
            turn = above @ turn
        positions[:, index] = offset
        turns.append(turn)
    return positions
