"""What the speeds in a file reveal about the units that it does not state."""

import warnings
from pathlib import Path

import numpy as np

from qtc.encounter import Trajectory

TOP_SPEED = 12.0  # m/s that neither people nor their robots keep up
MILLIMETRE_SPEED = 250.0  # m/s; beyond it, centimetres would still be a run
SLOWEST_WALK = 0.25  # m/s; a walk at 5 frames a second looks like this if frames count as seconds
LEAST_EXTENT = 1.0  # m; whoever stays within this may be standing


def refuse_fast(path: Path, agents: list[Trajectory]) -> None:
    """Refuse a file whose speeds show that its lengths are not metres."""
    moving = np.concatenate([_speeds(agent) for agent in agents])
    if len(moving) and (speed := float(np.quantile(moving, 0.75))) > TOP_SPEED:
        unit, word = ("mm", "millimetres") if speed > MILLIMETRE_SPEED else ("cm", "centimetres")
        raise ValueError(
            f"{path}: walking at {speed:,.0f} m/s suggests that lengths are in {word}. "
            f"Give --length-unit {unit}, or --length-unit m if the speed is right."
        )


def warn_of_slow(path: Path, agents: list[Trajectory]) -> None:
    """For times that are whole numbers. Only a warning, as a true clock of 1 Hz has them too."""
    walks = [_speeds(agent) for agent in agents if _extent(agent) > LEAST_EXTENT]
    speed = max((np.quantile(walk, 0.9) for walk in walks if len(walk)), default=SLOWEST_WALK)
    if speed < SLOWEST_WALK:
        warnings.warn(
            f"{path}: read as seconds, its times make the fastest walk {speed:.2g} m/s. Give "
            "--frame-rate if they are frame numbers, or --time-unit s if the speed is right.",
            stacklevel=2,
        )


def _speeds(agent: Trajectory) -> np.ndarray:
    """While it moves, and over about a second, so that noise at a high rate is not speed."""
    if len(agent.times) < 2:
        return np.empty(0)
    stride = int(min(max(1 / np.median(np.diff(agent.times)), 1), len(agent.times) - 1))
    lengths = np.linalg.norm(agent.xy[stride:] - agent.xy[:-stride], axis=1)
    speeds = lengths / (agent.times[stride:] - agent.times[:-stride])
    return speeds[speeds > 0]


def _extent(agent: Trajectory) -> float:
    seen = agent.xy[np.isfinite(agent.xy).all(axis=1)]
    return float(np.hypot(*np.ptp(seen, axis=0))) if len(seen) else 0.0
