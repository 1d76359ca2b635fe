"""People filmed outdoors (ETH and UCY), each simulated for 4.8 s from their real state."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import wasserstein_distance
from shapely import box

import crowd
from benchmarks.crowd_validation.study import BASELINE, REAL, SIMULATED, Check, Setup

HELD_OUT = ("hotel", "zara02", "students01", "students03")  # eth and zara01 calibrated it
_SAMPLE, _SAMPLES = 0.4, 12  # s between annotations, and how many are predicted
_FAR = 2.0  # m; least distances are capped here, as people further apart do not interact


@dataclass(frozen=True, slots=True)
class Window:
    """Everyone in view at one moment, and what they really did next."""

    future: np.ndarray  # [sample, person, axis] from that moment; NaN once out of view
    velocities: np.ndarray  # over the 0.4 s before it
    goals: np.ndarray  # where each was last seen


def windows(rows: pd.DataFrame) -> Iterator[Window]:
    """Windows that follow each other without overlap."""
    rows = rows.assign(sample=np.floor(rows.t / _SAMPLE + 0.01).astype(int))
    goals = rows.sort_values("t").groupby("id")[["x", "y"]].last()
    for now in range(1, rows["sample"].max() - _SAMPLES, _SAMPLES):
        samples = range(now - 1, now + _SAMPLES + 1)
        table = rows[rows["sample"].isin(samples)].pivot(index="sample", columns="id")
        if table.empty:
            continue
        xy = np.stack([table.x.reindex(samples), table.y.reindex(samples)], axis=-1)
        known = np.isfinite(xy[:2, :, 0]).all(axis=0)
        if np.isfinite(xy[:, known, 0]).all(axis=0).any():
            velocities = (xy[1, known] - xy[0, known]) / _SAMPLE
            yield Window(xy[1:, known], velocities, goals.loc[table.x.columns[known]].to_numpy())


def walk_straight(window: Window) -> np.ndarray:
    """The baseline: to the same goal at the same speed, through anyone in the way."""
    way = window.goals - window.future[0]
    length = np.hypot(*way.T) + 1e-9
    walked = np.outer(_SAMPLE * np.arange(_SAMPLES + 1), np.hypot(*window.velocities.T))
    return window.future[0] + np.minimum(walked / length, 1)[..., None] * way


def simulate(window: Window, people: crowd.Crowd, dt: float) -> np.ndarray:
    """Everyone at once, knowing what the baseline knows. They are taken out as they leave view."""
    speeds = np.hypot(*window.velocities.T).clip(max=3)
    velocities = window.velocities.clip(-3, 3)
    ids = people.add(window.future[0], window.goals, speeds, stay=True, velocity=velocities)
    paths = np.full_like(window.future, np.nan)
    paths[0], steps = window.future[0], round(_SAMPLE / dt)
    for sample in range(1, _SAMPLES + 1):
        for _ in range(steps):
            people.step(_SAMPLE / steps)
        paths[sample, people.ids - ids[0]] = people.positions
        gone = np.isnan(window.future[sample:, :, 0]).all(axis=0)
        people.remove(np.intersect1d(people.ids, ids[gone]))
    people.remove(people.ids)
    return paths


def score(window: Window, paths: np.ndarray) -> np.ndarray:
    """[mean error, least distance to anyone] of each person who stays in view throughout."""
    paths = np.where(np.isnan(window.future), np.nan, paths)[1:]
    errors = np.linalg.norm(paths - window.future[1:], axis=2).mean(axis=0)
    apart = np.nan_to_num(np.linalg.norm(paths[:, :, None] - paths[:, None], axis=3), nan=_FAR)
    least = (apart + _FAR * np.eye(len(errors))).min(axis=(0, 2)).clip(max=_FAR)
    return np.column_stack([errors, least])[np.isfinite(errors)]


def scene_scores(setup: Setup, scene: str) -> list[np.ndarray]:
    """Scores of the real people, the simulated ones and the baseline."""
    rows = pd.read_csv(setup.data / "eth-ucy" / f"{scene}.csv")
    floor = box(rows.x.min() - 3, rows.y.min() - 3, rows.x.max() + 3, rows.y.max() + 3)
    people = setup.crowd(floor, 0.1)
    scores = [
        [score(w, paths) for paths in (w.future, simulate(w, people, setup.dt), walk_straight(w))]
        for w in windows(rows)
    ]
    return [np.concatenate(column) for column in zip(*scores, strict=True)]


def streets(setup: Setup, axes: Axes) -> list[Check]:
    """ETH and UCY, held-out scenes"""
    scenes = {scene: scene_scores(setup, scene) for scene in HELD_OUT}
    scenes["all four"] = [np.concatenate(column) for column in zip(*scenes.values(), strict=True)]
    checks = []
    for scene, (real, simulated, straight) in scenes.items():
        ours, theirs = (wasserstein_distance(real[:, 1], s[:, 1]) for s in (simulated, straight))
        checks += [
            Check(f"{scene}: mean error, m", simulated[:, 0].mean(), high=straight[:, 0].mean()),
            Check(f"{scene}: least distances off by, m", ours, high=theirs),
        ]
    styles = (REAL, "real"), (SIMULATED, "simulated"), (BASELINE, "walking straight")
    for scores, (colour, name) in zip(scenes["all four"], styles, strict=True):
        counts, edges = np.histogram(scores[:, 1], 30, (0, 1.5))
        axes.stairs(counts, edges, color=colour, label=name, linewidth=1.5)
    axes.set(xlabel="least distance to anyone, m", ylabel="people")
    axes.legend()
    return checks
