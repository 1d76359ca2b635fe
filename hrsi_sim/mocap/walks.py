"""One person's walk: the legs found in a skeleton, cut into steps and measured."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from hrsi_sim.mocap.acclaim import read_acclaim
from hrsi_sim.mocap.bvh import read_bvh
from hrsi_sim.mocap.motion import Capture

# A pose has these points: the left leg, the right leg, and the top of the head.
HIPS, KNEES, ANKLES, TOES, HEAD = [0, 4], [1, 5], [2, 6], [3, 7], 8
POINTS = 9
OTHER_SIDE = [4, 5, 6, 7, 0, 1, 2, 3, HEAD]
UNITS = (1.0, 0.0254 / 0.45, 0.0254, 0.01, 0.001)  # m; the second is CMU's
ADULT_LEGS = (0.6, 1.2)  # m from hip to ankle; one unit at the most can give such a leg
LEGS = (0.2, 1.5)  # m
AMC_RATE = 120.0  # frames a second, as in most of CMU's database
ANKLE_HEIGHT = 0.085  # of the leg's length; files differ in where they put the floor
SWAY_TIME = 0.4  # s; smoothing over this leaves the path without the pelvis's sway
STEP_TIMES = (0.25, 1.5)  # s
SHORTEST_STEP = 0.2  # of the leg's length
GIVE_UNIT = "Give the file's unit in metres, as with `hrsi gait --unit 0.01`."


@dataclass(frozen=True, slots=True)
class Walk:
    """The longest unbroken run of steps in a recording. A step ends as the ankles pass."""

    name: str
    thigh: float  # m
    shin: float  # m
    step_length: float  # m
    cadence: float  # steps a minute
    phases: np.ndarray  # in strides; whole as the left ankle swings past the right
    poses: np.ndarray  # (frames, 9, 3) m: ahead of, left of and above the path on the floor

    @property
    def leg_length(self) -> float:
        """From hip to ankle, in metres."""
        return self.thigh + self.shin

    @property
    def speed(self) -> float:
        return self.step_length * self.cadence / 60


def read_walk(
    path: str | os.PathLike[str],
    *,
    skeleton: str | os.PathLike[str] | None = None,
    unit: float | None = None,
    frame_rate: float | None = None,
) -> Walk:
    """Read a motion capture of someone walking.

    Args:
        path: a BVH or an AMC file.
        skeleton: an AMC file's ASF file. By default it is looked for beside it.
        unit: the file's unit of length, in m. Without it, a BVH file's is the usual one that gives
            an adult's legs.
        frame_rate: in Hz. It replaces the file's, or the 120 assumed for AMC.

    Returns:
        Its longest unbroken run of whole strides, in m and s.
    """
    path = Path(path)
    if unit is not None and not 0 < unit < math.inf:
        raise ValueError(f"The unit is {unit}. Give the metres in one of the file's lengths.")
    if frame_rate is not None and not 5 <= frame_rate <= 10_000:
        raise ValueError(f"The frame rate is {frame_rate}. Give 5 to 10,000 frames a second.")
    if path.suffix.lower() == ".asf":
        raise ValueError(f"{path}: this is a skeleton. Give the AMC file that holds its motion.")
    if skeleton or path.suffix.lower() == ".amc":
        motion = read_acclaim(Path(skeleton or _skeleton_beside(path)), path, AMC_RATE)
    else:
        motion = read_bvh(path)
    try:
        return find_walk(motion, path.stem, unit, frame_rate or motion.frame_rate)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _skeleton_beside(path: Path) -> Path:
    """For 35_01.amc, that is 35_01.asf, 35.asf or the folder's only skeleton."""
    path.stat()
    found = {each.stem: each for each in path.parent.iterdir() if each.suffix.lower() == ".asf"}
    for name in path.stem, path.stem.split("_")[0]:
        if name in found:
            return found[name]
    if len(found) != 1:
        raise FileNotFoundError(
            f"{path}: its skeleton was not found. Put it beside the file as {path.stem}.asf."
        )
    return found.popitem()[1]


def find_walk(motion: Capture, name: str, unit: float | None, frame_rate: float) -> Walk:
    """Legs, the way up and the way ahead are found by shape, so joints may have any names."""
    points = _body_points(motion)
    thigh, shin = (
        float(np.median(np.linalg.norm(points[:, upper] - points[:, lower], axis=2)))
        for upper, lower in ((HIPS, KNEES), (KNEES, ANKLES))
    )
    unit = unit or motion.unit or _usual_unit(thigh + shin)
    leg = (thigh + shin) * unit
    if not LEGS[0] <= leg <= LEGS[1]:
        raise ValueError(f"the legs are {leg:.3g} m long. {GIVE_UNIT}")
    poses, travelled = _along_the_path(points * unit, frame_rate)
    if (poses[:, HIPS[0], 1] - poses[:, HIPS[1], 1]).mean() < 0:
        poses = poses[:, OTHER_SIDE]
    passings, left_first = _steps(poses, travelled, frame_rate, leg)
    frames = np.arange(math.ceil(passings[0]), math.ceil(passings[-1]))
    steps = len(passings) - 1
    phases = np.interp(frames, passings, np.arange(steps + 1) / 2) + (0.0 if left_first else 0.5)
    poses = poses[frames]
    poses[..., 2] -= _floor(poses, phases)[:, None] - ANKLE_HEIGHT * leg
    start, end = np.interp(passings[[0, -1]], np.arange(len(travelled)), travelled)
    cadence = 60 * steps * frame_rate / float(passings[-1] - passings[0])
    return Walk(name, thigh * unit, shin * unit, float(end - start) / steps, cadence, phases, poses)


def _body_points(motion: Capture) -> np.ndarray:
    """A pose for each frame, with z up. Thigh and shin are the longest two bones in a row."""
    positions, parents = motion.positions, np.array(motion.parents)
    bones = np.median(np.linalg.norm(positions - positions[:, parents], axis=2), axis=0)
    bones[0] = 0.0
    pairs = np.where(parents > 0, np.minimum(bones, bones[parents]), 0.0)
    ankles = np.argsort(-pairs)[:2]
    knees = parents[ankles]
    if len({*ankles, *knees}) < 4 or not pairs[ankles[1]] > 0.8 * pairs[ankles[0]]:
        raise ValueError(
            "the skeleton has no two like legs. Export it with one bone for a thigh and one "
            "for a shin."
        )
    hips = parents[knees]
    toes = [max(np.flatnonzero(parents == a), key=bones.__getitem__, default=a) for a in ankles]
    rise = (positions[:, hips] - positions[:, ankles]).mean(axis=(0, 1))
    up = int(np.abs(rise).argmax())
    sign = math.copysign(1, rise[up])
    upright = positions[..., [(up + 1) % 3, (up + 2) % 3, up]] * (1, sign, sign)
    head = upright[..., 2].mean(axis=0).argmax()
    points = upright[:, [*np.column_stack([hips, knees, ankles, toes]).ravel(), head]]
    # Many files open with one frame of a T-pose, away from the walk.
    moves = np.linalg.norm(np.diff(points, axis=0), axis=2).max(axis=1)
    return points[1:] if len(moves) > 1 and moves[0] > 5 * moves[1] else points


def _floor(poses: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The height of the standing ankle over time. The floor of a capture often slopes."""
    passings = np.arange(round(2 * phases[0]), round(2 * phases[-1]) + 1) / 2
    return np.interp(phases, passings, np.interp(passings, phases, poses[:, ANKLES, 2].min(axis=1)))


def _usual_unit(leg: float) -> float:
    for unit in UNITS:
        if ADULT_LEGS[0] <= leg * unit < ADULT_LEGS[1]:
            return unit
    raise ValueError(
        f"the legs are {leg:.3g} units long, which fits an adult in no usual unit. {GIVE_UNIT}"
    )


def _along_the_path(points: np.ndarray, frame_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Poses as seen from the smoothed path of the pelvis, and the metres travelled along it."""
    if len(points) < 2 * STEP_TIMES[0] * frame_rate:
        raise ValueError(f"{len(points)} frames hold no stride. Give a longer walk.")
    pelvis = points[:, HIPS, :2].mean(axis=1)
    width = SWAY_TIME * frame_rate
    margin = math.ceil(4 * width)
    # An odd reflection carries the path straight on beyond its ends.
    padded = np.pad(pelvis, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    path = scipy.ndimage.gaussian_filter1d(padded, width, axis=0)[margin:-margin] @ (1, 1j)
    moves = np.gradient(path)
    flat = (points[..., :2] @ (1, 1j) - path[:, None]) * np.exp(-1j * np.angle(moves))[:, None]
    travelled = np.append(0.0, np.cumsum(np.abs(np.diff(path))))
    return np.stack([flat.real, flat.imag, points[..., 2]], axis=-1), travelled


def _steps(
    poses: np.ndarray, travelled: np.ndarray, frame_rate: float, leg: float
) -> tuple[np.ndarray, bool]:
    """When the ankles pass, in frames, over whole strides; and whether the left passes first."""
    lead = poses[:, ANKLES[0], 0] - poses[:, ANKLES[1], 0]
    before = np.flatnonzero((lead[:-1] > 0) != (lead[1:] > 0))
    passings = before + lead[before] / (lead[before] - lead[before + 1])
    seconds = np.diff(passings) / frame_rate
    sound = (seconds > STEP_TIMES[0]) & (seconds < STEP_TIMES[1])
    sound &= np.diff(travelled[before]) > SHORTEST_STEP * leg
    runs = np.flatnonzero(np.diff(sound, prepend=False, append=False)).reshape(-1, 2)
    first, last = max(runs.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    if last - first < 2:
        raise ValueError(
            f"no whole stride was found in {len(poses) / frame_rate:.1f} s and "
            f"{travelled[-1]:.1f} m. Give a walk over the ground, and check its frame rate."
        )
    last -= (last - first) % 2
    return passings[first : last + 1], bool(lead[before[first] + 1] > 0)
