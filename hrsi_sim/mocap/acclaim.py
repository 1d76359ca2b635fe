"""Reads Acclaim files: a skeleton (ASF) and its motion (AMC)."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hrsi_sim.mocap.motion import AXES, Capture, rotations
from hrsi_sim.mocap.text import MOST_JOINTS, Line, check_size, read_lines

INCH = 0.0254  # m; a skeleton's lengths are inches times its "length" unit
DEGREE = math.pi / 180
FREEDOMS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
ROOT = "root"


@dataclass(slots=True)
class _Bone:
    start: Line
    name: str = ""
    direction: list[float] = field(default_factory=list)
    length: float | None = None
    axis: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])  # about x, y and z
    order: str = AXES  # in which those turns are made
    freedoms: list[str] = field(default_factory=list)


class _Skeleton:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unit = INCH  # m
        self.angle = DEGREE  # rad
        self.position = [0.0, 0.0, 0.0]
        self.bones: dict[str, _Bone] = {}
        self.parents: dict[str, str] = {}
        self._open: _Bone | None = None
        readers = {
            ":units": self._read_units,
            ":root": self._read_root,
            ":bonedata": self._read_bone,
            ":hierarchy": self._read_family,
        }
        section = None
        for line in read_lines(path):
            if line.words[0].startswith(":"):
                section = readers.get(line.words[0].lower())
            elif section:
                section(line, line.words[0].lower())
        if ROOT not in self.bones or not self.parents:
            raise ValueError(f"{path}: :root or :hierarchy is missing. Give an ASF skeleton.")

    def in_order(self) -> list[str]:
        """The bones, each after its parent."""
        names = [ROOT]
        for name in names:
            names += [child for child, parent in self.parents.items() if parent == name]
        if loose := [bone for name, bone in self.bones.items() if name not in names]:
            raise loose[0].start.error(
                f"the bone {loose[0].name!r:.40} does not hang from the root. Correct :hierarchy."
            )
        return names

    def _read_units(self, line: Line, key: str) -> None:
        if key == "length":
            (scale,) = line.numbers(1, key, start=1)
            if scale < 1e-6:
                raise line.error(f"the unit of length is {scale:g}. Give a positive number.")
            self.unit = INCH / scale
        elif key == "angle":
            unit = "".join(line.words[1:]).lower()
            if not unit.startswith(("deg", "rad")):
                raise line.error(f"the unit of angle is {unit!r:.40}. Give deg or rad.")
            self.angle = DEGREE if unit.startswith("deg") else 1.0

    def _read_root(self, line: Line, key: str) -> None:
        root = self.bones.setdefault(ROOT, _Bone(line, ROOT))
        if key == "order":
            root.freedoms = _freedoms(line)
        elif key == "axis":
            root.order = _order(line)
        elif key == "orientation":
            root.axis = line.numbers(3, key, start=1)
        elif key == "position":
            self.position = line.numbers(3, key, start=1)

    def _read_bone(self, line: Line, key: str) -> None:
        bone = self._open
        if (key == "begin") != (bone is None):
            raise line.error(f"{key!r:.40} is out of place. Put each bone between begin and end.")
        if bone is None:
            self._open = _Bone(line)
        elif key == "name":
            bone.name = "".join(line.words[1:2]).lower()
        elif key == "direction":
            bone.direction = line.numbers(3, key, start=1)
        elif key == "length":
            (bone.length,) = line.numbers(1, key, start=1)
        elif key == "axis":
            bone.order = _order(line)
            bone.axis = line._replace(words=line.words[:-1]).numbers(3, key, start=1)
        elif key == "dof":
            bone.freedoms = _freedoms(line)
        elif key == "end":
            self._close(bone)

    def _close(self, bone: _Bone) -> None:
        if not (bone.name and bone.direction) or bone.length is None:
            raise bone.start.error("this bone lacks its name, direction or length. Add it.")
        if bone.name in (ROOT, *self.bones):
            raise bone.start.error(f"a second bone is called {bone.name!r:.40}. Rename it.")
        if len(self.bones) == MOST_JOINTS:
            raise bone.start.error(f"there are over {MOST_JOINTS} bones. Export the body alone.")
        self.bones[bone.name], self._open = bone, None

    def _read_family(self, line: Line, parent: str) -> None:
        for child in () if parent in ("begin", "end") else map(str.lower, line.words[1:]):
            for name in parent, child:
                if name not in self.bones:
                    raise line.error(f"there is no bone {name!r:.40}. Add it to :bonedata.")
            if child == ROOT or child in self.parents:
                raise line.error(f"{child!r:.40} gets a parent too many. Remove it here.")
            self.parents[child] = parent


def _freedoms(line: Line) -> list[str]:
    freedoms = [word.lower() for word in line.words[1:]]
    if len(set(freedoms) & set(FREEDOMS)) < len(freedoms):
        given = " ".join(freedoms)
        raise line.error(f"{given!r:.60} should name some of {', '.join(FREEDOMS)}, each once.")
    return freedoms


def _order(line: Line) -> str:
    order = line.words[-1].lower()
    if sorted(order) != list(AXES):
        raise line.error(f"the axis ends in {order!r:.40}. End it with an order, such as XYZ.")
    return order


def read_acclaim(skeleton_path: Path, path: Path, frame_rate: float) -> Capture:
    """The joints are the root and the far end of each bone. AMC files state no frame rate."""
    skeleton = _Skeleton(skeleton_path)
    names = skeleton.in_order()
    parents = (-1, *(names.index(skeleton.parents[name]) for name in names[1:]))
    frames, angle = _read_frames(path, skeleton)
    positions = np.empty((len(frames), len(names), 3))
    turns: list[np.ndarray] = []
    for index, (name, parent) in enumerate(zip(names, parents, strict=True)):
        bone = skeleton.bones[name]
        values = np.array([frame.get(name, ()) for frame in frames])
        channels = dict(zip(bone.freedoms, values.T, strict=True))
        turn = _turns(bone, channels, len(frames), skeleton.angle, angle)
        shift = np.column_stack([channels.get(f"t{axis}", np.zeros(len(frames))) for axis in AXES])
        if parent < 0:
            positions[:, index] = shift + skeleton.position
        else:
            turn = turns[parent] @ turn
            length = np.reshape(channels.get("l", bone.length or 0.0), (-1, 1))
            joint = positions[:, parent] + np.einsum("fij,fj->fi", turns[parent], shift)
            positions[:, index] = joint + length * (turn @ bone.direction)
        turns.append(turn)
    return Capture(tuple(names), parents, positions, frame_rate, skeleton.unit)


def _turns(
    bone: _Bone, channels: dict[str, np.ndarray], frames: int, axis_unit: float, unit: float
) -> np.ndarray:
    """A bone turns about its own axes. Of several turns, the first that is named comes first."""
    tilt = [[bone.axis[AXES.index(axis)] for axis in bone.order[::-1]]]
    own = rotations(bone.order[::-1], np.array(tilt) * axis_unit)[0]
    free = [name for name in reversed(bone.freedoms) if name.startswith("r")]
    angles = np.array([channels[name] for name in free]).reshape(-1, frames).T * unit
    return own @ rotations([name[1] for name in free], angles) @ own.T


def _read_frames(path: Path, skeleton: _Skeleton) -> tuple[list[dict[str, list[float]]], float]:
    """Each frame's values by bone, and the unit of their angles."""
    frames: list[dict[str, list[float]]] = []
    starts: list[Line] = []
    angle = skeleton.angle
    for line in read_lines(path):
        name = line.words[0].lower()
        if name.startswith(":"):
            angle = {":degrees": DEGREE, ":radians": 1.0}.get(name, angle)
        elif len(line.words) == 1 and name not in skeleton.bones:
            number = line.number_in(name, "the frame's number")
            if starts and number != (due := starts[0].numbers(1, "")[0] + len(starts)):
                raise line.error(
                    f"frame {number:g} stands where {due:g} is due. Export every frame."
                )
            frames.append({})
            starts.append(line)
            check_size(path, len(frames), len(skeleton.bones))
        elif name not in skeleton.bones:
            raise line.error(
                f"{skeleton.path} has no bone {name!r:.40}. Give an AMC file and its own skeleton."
            )
        elif not frames or name in frames[-1]:
            raise line.error(f"a frame's number is missing before {name!r:.40}. Add it.")
        else:
            frames[-1][name] = line.numbers(len(skeleton.bones[name].freedoms), name, start=1)
    if not frames:
        raise ValueError(f"{path}: there are no frames. Give an AMC file.")
    moving = {name for name, bone in skeleton.bones.items() if bone.freedoms}
    for start, frame in zip(starts, frames, strict=True):
        if lacking := moving - frame.keys():
            raise start.error(f"this frame lacks {min(lacking)!r:.40}. Complete or remove it.")
    return frames, angle
