"""Legs that follow a gait from motion capture, as a laser at some height meets them."""

import math

import numpy as np

from hrsi_sim.bodies.gait import HEADING, PHASE, RADIUS, STATURE, TURNING_RATE, BuildOf, Gait
from hrsi_sim.mocap import GaitCycle
from hrsi_sim.mocap.legs import cut
from hrsi_sim.mocap.stepping import fresh_feet, set_down
from hrsi_sim.mocap.walks import ANKLES, HIPS, KNEES

# Assumed radii as shares of the calf's, at heights in legs: ankle, calf, knee, thigh and hip.
HEIGHTS, GIRTHS = (0.1, 0.35, 0.6, 0.9, 1.1), (0.75, 1.0, 1.0, 1.35, 1.5)


class CapturedGait(Gait):
    def __init__(
        self,
        random: np.random.Generator,
        cycle: GaitCycle,
        height: float,
        build_of: BuildOf = lambda _: None,
    ) -> None:
        super().__init__(random, build_of)
        self.feet = fresh_feet(0)
        self._cycle = cycle
        self._height = height

    def _follow(self, ids: np.ndarray) -> None:
        _, stayed, rows = np.intersect1d(ids, self.ids, return_indices=True)
        feet = fresh_feet(len(ids))
        feet[stayed] = self.feet[rows]
        self.feet = feet
        super()._follow(ids)

    def _place(self, positions: np.ndarray, velocities: np.ndarray, dt: float) -> np.ndarray:
        bodies, cycle = self.bodies, self._cycle
        speeds, legs = np.hypot(*velocities.T), bodies[:, STATURE] * cycle.leg_length
        advances = speeds * dt / np.maximum(2 * cycle.step_length(speeds, legs), 1e-9)
        bodies[:, PHASE] = (bodies[:, PHASE] + advances) % 1
        turns = np.arctan2(velocities[:, 1], velocities[:, 0]) - bodies[:, HEADING]
        turns = (turns + math.pi) % math.tau - math.pi
        bodies[:, HEADING] += turns * np.minimum(TURNING_RATE * speeds * dt, 1.0)
        poses = set_down(
            cycle,
            self.feet,
            places=np.column_stack([positions, bodies[:, HEADING]]),
            phases=bodies[:, PHASE],
            advances=advances,
            speeds=speeds,
            legs=legs,
        )
        centres = cut(poses[:, HIPS], poses[:, KNEES], poses[:, ANKLES], self._height)
        radii = bodies[:, RADIUS] * np.interp(self._height / legs, HEIGHTS, GIRTHS)
        return np.column_stack([centres.reshape(-1, 2), radii.repeat(2)])
