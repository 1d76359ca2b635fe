"""Sets a cycle's poses down on the floor, so that a planted foot does not slide."""

import numpy as np

from hrsi_sim.mocap.cycle import GaitCycle
from hrsi_sim.mocap.legs import solve_knee
from hrsi_sim.mocap.walks import ANKLES, HEAD, HIPS, KNEES, TOES

FEET = np.column_stack([ANKLES, TOES])  # [leg, point]
CATCHING_UP = 0.08  # strides in which a lifted foot makes up most of the way to its cycle
FURTHEST_HOLD = 0.4  # legs from where the cycle has it; someone who is swept along lets go
STRAIGHTEST = 0.998  # of a leg's length; a locked knee would have no direction
HOLD, SLIP = range(2)


def fresh_feet(count: int) -> np.ndarray:
    """For each foot: where it is held, or NaN while it is lifted, and how far off its cycle."""
    feet = np.zeros((count, 2, *FEET.shape, 3))
    feet[:, HOLD] = np.nan
    return feet


def set_down(
    cycle: GaitCycle,
    feet: np.ndarray,
    *,
    places: np.ndarray,
    phases: np.ndarray,
    advances: np.ndarray,
    speeds: np.ndarray,
    legs: np.ndarray,
) -> np.ndarray:
    """World poses, (n, 9, 3), for walkers at `places`, which are rows of x, y and heading.

    `advances` is how far each phase has moved since the last call, and `feet` is updated.
    """
    poses = cycle.pose(phases, speeds, legs)
    facing = np.exp(1j * places[:, 2:])
    flat = (poses[..., :2] @ (1, 1j)) * facing
    poses[..., 0], poses[..., 1] = flat.real + places[:, :1], flat.imag + places[:, 1:2]
    own_phases = (phases[:, None] + (0.0, 0.5)) % 1
    planted = (own_phases >= cycle.planted[0]) & (own_phases <= cycle.planted[1])
    feet[:, SLIP] *= np.exp(-np.abs(advances) / CATCHING_UP)[:, None, None, None]
    poses[:, FEET] = _hold_feet(poses[:, FEET], feet, planted, legs)
    _reach_for_feet(poses, legs[:, None])
    forward = np.stack([facing.real, facing.imag, np.zeros(facing.shape)], axis=-1)
    thighs, shins = (share * legs[:, None, None] for share in (cycle.thigh, 1 - cycle.thigh))
    poses[:, KNEES] = solve_knee(poses[:, HIPS], poses[:, ANKLES], thighs, shins, forward)
    return poses


def _hold_feet(
    wanted: np.ndarray, feet: np.ndarray, planted: np.ndarray, legs: np.ndarray
) -> np.ndarray:
    holds, slips = feet[:, HOLD], feet[:, SLIP]
    held = planted & np.isfinite(holds[:, :, 0, 0])
    slips[held] = (holds - wanted)[held]
    slips[np.linalg.norm(slips[:, :, 0], axis=-1) > FURTHEST_HOLD * legs[:, None]] = 0.0
    placed = wanted + slips
    holds[:] = np.where(planted[:, :, None, None], placed, np.nan)
    return placed


def _reach_for_feet(poses: np.ndarray, legs: np.ndarray) -> None:
    """Lower the body until each hip is within a leg's length of its ankle."""
    apart = poses[:, HIPS] - poses[:, ANKLES]
    highest = np.sqrt(np.maximum((STRAIGHTEST * legs) ** 2 - (apart[..., :2] ** 2).sum(axis=-1), 0))
    poses[:, [*HIPS, HEAD], 2] -= np.maximum(apart[..., 2] - highest, 0).max(axis=1, keepdims=True)
