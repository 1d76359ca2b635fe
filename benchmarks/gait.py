"""Gaits beside captured walks, each left out in turn: `python -m benchmarks.gait WALK...`."""

import argparse
import math
from pathlib import Path

import numpy as np

from hrsi_sim.bodies import gait
from hrsi_sim.cli.output import print_table, say
from hrsi_sim.mocap import GaitCycle, Walk, read_walk
from hrsi_sim.mocap.legs import cut
from hrsi_sim.mocap.walks import ANKLES, HIPS, KNEES

HEIGHT = 0.3  # m, of the laser that the default gait is made for
STANCE, SWING = 0.6, 0.65  # of the textbook ramp: its share of the cycle, and of the foot's swing


def shins(poses: np.ndarray) -> np.ndarray:
    return cut(poses[:, HIPS], poses[:, KNEES], poses[:, ANKLES], HEIGHT)


def phases(walk: Walk) -> np.ndarray:
    return walk.phases[:, None] + (0.0, 0.5)


def waves(walk: Walk) -> np.ndarray:
    angles = math.tau * phases(walk)
    return np.stack([wave(n * angles) for n in (1, 2) for wave in (np.cos, np.sin)], axis=-1)


def shin_path(walks: list[Walk]) -> np.ndarray:
    """The default gait's SHIN_PATH."""
    aheads = [shins(walk.poses)[..., 0].ravel() / (2 * walk.step_length) for walk in walks]
    pairs = zip(walks, aheads, strict=True)
    return np.mean([np.linalg.lstsq(waves(w).reshape(-1, 4), x)[0] for w, x in pairs], axis=0)


def ramp(walk: Walk) -> np.ndarray:
    """A baseline: steady in stance, and a smooth step in swing."""
    phase = (phases(walk) + gait.MID_SWING) % 1
    swung = (phase - STANCE) / (1 - STANCE)
    lead = np.where(phase < STANCE, 0.5 - phase / STANCE, swung**2 * (3 - 2 * swung) - 0.5)
    return lead * STANCE * SWING


def default_step(walk: Walk) -> float:
    return gait.USUAL_STRIDE / 2 * math.sqrt(walk.speed / gait.USUAL_SPEED)


def errors(walk: Walk, others: list[Walk]) -> dict[str, float]:
    cycle = GaitCycle.fit(others)
    steps = {
        "learned cycle": float(cycle.step_length(walk.speed, walk.leg_length)),
        "default gait": default_step(walk),
        "the others' mean step": float(np.mean([other.step_length for other in others])),
    }
    aheads = {
        "learned cycle": shins(cycle.pose(walk.phases, walk.speed, walk.leg_length))[..., 0],
        "default gait": 2 * default_step(walk) * waves(walk) @ shin_path(others),
        "textbook ramp": 2 * default_step(walk) * ramp(walk),
    }
    real = shins(walk.poses)[..., 0]
    return (
        {f"step, mm: {name}": 1000 * (step - walk.step_length) for name, step in steps.items()}
        | {f"steps a minute: {n}": 60 * walk.speed / s - walk.cadence for n, s in steps.items()}
        | {f"shin, mm: {n}": 1000 * np.sqrt(np.mean((x - real) ** 2)) for n, x in aheads.items()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walks", type=Path, nargs="+", help="two or more BVH or AMC files")
    walks = [read_walk(path) for path in parser.parse_args().walks]
    found = [errors(walk, [other for other in walks if other is not walk]) for walk in walks]
    table = {name: [each[name] for each in found] for name in found[0]}
    print_table(
        ["error", *(walk.name for walk in walks), "mean size"],
        ([name, *(f"{v:.0f}" for v in (*row, np.abs(row).mean()))] for name, row in table.items()),
    )
    say(f"SHIN_PATH from all walks: {shin_path(walks).round(3).tolist()}")
    widths = [-np.diff(shins(walk.poses)[..., 1]).mean() for walk in walks]
    say(f"Shins apart sideways, m: {np.round(widths, 3).tolist()}")


if __name__ == "__main__":
    main()
