"""A gait as a loop through a few principal components of the pose."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, ValidationError, model_validator

from hrsi_sim.mocap.walks import (
    ANKLE_HEIGHT,
    ANKLES,
    HEAD,
    HIPS,
    KNEES,
    LEGS,
    OTHER_SIDE,
    POINTS,
    TOES,
    Walk,
)
from hrsi_sim.settings import Chance, Settings, readable_up_to
from qtc.storage import as_text, write_whole

VERSION = 1
BUILT_IN = "cmu"
LARGEST_FILE = 200_000  # bytes
GRAVITY = 9.81  # m/s²
COMPONENTS = 5
HARMONICS = 5
SAMPLES = 100  # of each walk's mean stride
# People speed up by lengthening and by quickening their steps in equal measure. Walks move this
# exponent only as far as their range of speeds warrants: by half when the squares of their log
# speeds' deviations add up to EVIDENCE, which takes about ten walks from a stroll to a rush.
USUAL_EXPONENT, EVIDENCE = 0.5, 1.0
EXPONENTS = (0.2, 0.8)
PLANTED_BELOW = 0.2  # of the walker's speed, for the ankle
WIDEST_SWING = 1.35  # of the captured one; a longer stride would be a run

Number = Annotated[float, Field(ge=-100, le=100)]
Pose = Annotated[tuple[Number, ...], Field(min_length=3 * POINTS, max_length=3 * POINTS)]
Series = Annotated[tuple[Number, ...], Field(min_length=2 * HARMONICS, max_length=2 * HARMONICS)]


class GaitCycle(Settings):
    """Lengths are in legs, from hip to ankle, and phases in strides from the left mid-swing.

    A pose is `standing + swing * (mean + scores(phase) @ components - standing)`, where the swing
    is the stride that the speed asks for, as a share of `stride`.
    """

    gait_version: Annotated[int, readable_up_to(VERSION)]
    walks: tuple[str, ...]  # that it was learned from
    leg_length: Annotated[float, Field(ge=LEGS[0], le=LEGS[1])]  # m, their mean
    thigh: Annotated[float, Field(ge=0.2, le=0.8)]
    stride: Annotated[float, Field(ge=0.2, le=10)]  # at `froude`
    froude: Annotated[float, Field(ge=0.01, le=10)]  # speed over the root of gravity times leg
    exponent: Annotated[float, Field(ge=EXPONENTS[0], le=EXPONENTS[1])]  # of speed, in the stride
    planted: tuple[Chance, Chance]  # the phases between which the left foot is still
    standing: Pose
    mean: Pose
    components: Annotated[tuple[Pose, ...], Field(min_length=2, max_length=3 * POINTS)]
    series: tuple[Series, ...]  # for each component, the cosines and then the sines of its score
    explained: tuple[Chance, ...]  # each component's share of the variance

    @classmethod
    def fit(cls, walks: Sequence[Walk], components: int = COMPONENTS) -> Self:
        """Learn a gait. Each walk counts the same, and also as its mirror image, so nobody limps.

        Args:
            walks: one or more, from `read_walk`.
            components: how many principal components of the pose to keep.
        """
        if not walks:
            raise ValueError("There are no walks. Give one or more, from read_walk.")
        if not 2 <= components <= 3 * POINTS:
            raise ValueError(f"{components} components are asked for. Give 2 to {3 * POINTS}.")
        legs = np.array([walk.leg_length for walk in walks])
        strides = np.array([2 * walk.step_length for walk in walks]) / legs
        froudes = np.array([walk.speed for walk in walks]) / np.sqrt(GRAVITY * legs)
        stride, froude, exponent = _stride_law(strides, froudes)
        thigh = float(np.mean([walk.thigh for walk in walks] / legs))
        loops = np.array([_mean_stride(walk) for walk in walks])
        standing = _standing(loops.mean(axis=0), thigh)
        loops = standing + (loops - standing) * (stride / strides)[:, None, None, None]
        mean = loops.mean(axis=(0, 1))
        spread = (loops - mean).reshape(-1, 3 * POINTS)
        _, sizes, axes = np.linalg.svd(spread, full_matrices=False)
        scores = (spread @ axes.T).reshape(len(walks), SAMPLES, -1).mean(axis=0)
        series = np.linalg.lstsq(_waves(np.arange(SAMPLES) / SAMPLES), scores)[0].T
        kept = _plane_first(series)[:components]
        axes, series = axes[kept], series[kept]
        signs = _signs(series)
        try:
            return cls(
                gait_version=VERSION,
                walks=tuple(walk.name for walk in walks),
                leg_length=_rounded(legs.mean()),
                thigh=_rounded(thigh),
                stride=_rounded(stride),
                froude=_rounded(froude),
                exponent=_rounded(exponent),
                planted=_planted(loops.mean(axis=0), stride),
                standing=_rounded(standing.ravel()),
                mean=_rounded(mean.ravel()),
                components=_rounded(axes * signs),
                series=_rounded(series * signs),
                explained=_rounded((sizes**2 / (sizes**2).sum())[kept]),
            )
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(
                f"{', '.join(walk.name for walk in walks)}: this is no human walk, as the gait's "
                f"{fault['loc'][0]} would hold {fault['input']!r:.20}. Look for a wild number."
            ) from None

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Read a file from `save`, or "cmu", the gait of three walks in CMU's database."""
        path = Path(__file__).with_name("cmu.json") if source == BUILT_IN else Path(source)
        with path.open("rb") as file:
            text = as_text(path, file.read(LARGEST_FILE))
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            problem = fault["msg"].removeprefix("Value error, ")
            place = "".join(f"{part}: " for part in fault["loc"][:1])
            raise ValueError(
                f"{path}: this is not a gait that can be read ({place:.40}{problem}). "
                "Give a BVH or AMC file, or one from `hrsi gait --out`."
            ) from None

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write a JSON file."""
        write_whole(path, self.model_dump_json().encode() + b"\n", force)

    def step_length(self, speed: ArrayLike, leg_length: ArrayLike | None = None) -> Any:
        """The length of a step.

        Args:
            speed: in m/s.
            leg_length: in m. By default, the mean of the captured walkers'.

        Returns:
            Metres. The cadence in steps a minute is 60 * speed / that.
        """
        leg = np.asarray(self.leg_length if leg_length is None else leg_length)
        froude = np.abs(speed) / np.sqrt(GRAVITY * leg)
        return leg * self.stride / 2 * (froude / self.froude) ** self.exponent

    def scores(self, phase: ArrayLike) -> np.ndarray:
        """The principal components at a `phase`, in strides. The first two span the plane."""
        return _waves(np.asarray(phase)) @ np.transpose(self.series)

    def pose(
        self, phase: ArrayLike, speed: ArrayLike, leg_length: ArrayLike | None = None
    ) -> np.ndarray:
        """Where the joints are.

        Args:
            phase: in strides.
            speed: in m/s.
            leg_length: in m. By default, the mean of the captured walkers'.

        Returns:
            Left hip, knee, ankle and toes, the same on the right, and the head, as (..., 9, 3)
            metres ahead of, left of and above the walker's point on the floor.
        """
        leg = np.asarray(self.leg_length if leg_length is None else leg_length)
        swing = np.minimum(2 * self.step_length(speed, leg) / (leg * self.stride), WIDEST_SWING)
        captured = self.mean + self.scores(phase) @ np.array(self.components)
        pose = (self.standing + swing[..., None] * (captured - self.standing)) * leg[..., None]
        return pose.reshape(*pose.shape[:-1], POINTS, 3)

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if not len(self.components) == len(self.series) == len(self.explained):
            raise ValueError("components, series and explained must be equally long")
        return self


def _rounded(values: Any) -> Any:
    return np.round(values, 5).tolist()


def _waves(phases: np.ndarray) -> np.ndarray:
    angles = math.tau * phases[..., None] * np.arange(1, HARMONICS + 1)
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=-1)


def _stride_law(strides: np.ndarray, froudes: np.ndarray) -> tuple[float, float, float]:
    """A power law through the geometric means of both."""
    x, y = np.log(froudes), np.log(strides)
    dx, dy = x - x.mean(), y - y.mean()
    exponent = (dx @ dy + EVIDENCE * USUAL_EXPONENT) / (dx @ dx + EVIDENCE)
    return math.exp(y.mean()), math.exp(x.mean()), float(np.clip(exponent, *EXPONENTS))


def _mean_stride(walk: Walk) -> np.ndarray:
    """Poses at even phases, in legs, averaged over the strides and over the two sides."""
    strides = round(walk.phases[-1] - walk.phases[0])
    start = round(2 * walk.phases[0]) / 2
    phases = start + np.arange(strides * SAMPLES) / SAMPLES
    columns = walk.poses.reshape(len(walk.poses), -1).T
    poses = np.column_stack([np.interp(phases, walk.phases, column) for column in columns])
    loop = poses.reshape(strides, SAMPLES, POINTS, 3).mean(axis=0) / walk.leg_length
    loop = np.roll(loop, round(start * SAMPLES), axis=0)
    return (loop + np.roll(loop[:, OTHER_SIDE] * (1, -1, 1), SAMPLES // 2, axis=0)) / 2


def _standing(loop: np.ndarray, thigh: float) -> np.ndarray:
    """Both legs straight under the hips, with the feet as flat as in mid-stance."""
    pose, stance = loop.mean(axis=0), loop[SAMPLES // 2]
    trunk = pose[HEAD] - pose[HIPS].mean(axis=0)
    pose[:, 0] = 0.0
    for joints, height in (ANKLES, 0.0), (KNEES, 1 - thigh), (HIPS, 1.0):
        pose[joints, 1:] = pose[HIPS, 1:]
        pose[joints, 2] = ANKLE_HEIGHT + height
    pose[TOES] = pose[ANKLES] + (stance[TOES[0]] - stance[ANKLES[0]]) * [(1, 1, 1), (1, -1, 1)]
    pose[HEAD] = pose[HIPS].mean(axis=0) + trunk
    return pose


def _planted(loop: np.ndarray, stride: float) -> tuple[float, float]:
    over_ground = 1 + np.gradient(loop[:, ANKLES[0], 0]) * SAMPLES / stride
    moving, middle = np.flatnonzero(np.abs(over_ground) > PLANTED_BELOW), SAMPLES // 2
    first = moving[moving < middle].max(initial=0) + 1
    last = moving[moving > middle].min(initial=SAMPLES) - 1
    return int(first) / SAMPLES, int(last) / SAMPLES


def _plane_first(series: np.ndarray) -> list[int]:
    """The components by size, but first the two that swing most once in a stride.

    The second largest may swing once in each step, and would make a figure of eight.
    """
    plane = sorted(np.argsort(-np.hypot(series[:, 0], series[:, HARMONICS]))[:2].tolist())
    return plane + [index for index in range(len(series)) if index not in plane]


def _signs(series: np.ndarray) -> np.ndarray:
    """A component's sign is arbitrary. These fix it, and make the loop run anticlockwise."""
    signs = np.sign(series[np.arange(len(series)), np.abs(series).argmax(axis=1)])
    (cos_x, sin_x), (cos_y, sin_y) = (series * signs[:, None])[:2, [0, HARMONICS]]
    signs[1] *= math.copysign(1, cos_x * sin_y - sin_x * cos_y)
    return signs[:, None]
