"""Two legs for each person, which take turns to stand and to swing."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crowd.compiling import kernel

MID_SWING = 0.8  # of a gait cycle, which starts as the left heel strikes
USUAL_STRIDE = 1.44  # m, at the usual speed
USUAL_SPEED = 1.35  # m/s
USUAL_HEIGHT = 1.72  # m, of someone with the usual stride
# How far a shin is ahead of the hips, 0.3 m above the floor, in strides: the cos and sin of two
# harmonics from mid-swing. Fitted to motion capture, with benchmarks/gait.py.
SHIN_PATH = (0.006, 0.182, 0.008, 0.027)
LEG_RADII = (0.05, 0.085)  # m, from bare shins to wide trousers
HALF_STANCE_WIDTHS = (0.07, 0.13)  # m
# These two are fitted to real scans, with benchmarks/tracking_realism.py.
NARROWING = 0.3  # walkers set their feet nearer to one line than they stand, by this share
BILLOW = 0.35  # a swinging leg slants and its cloth flies, and a planted one is met at the ankle
FULL_WALK = 0.6  # m/s from which both apply in full
STATURES = (0.9, 1.1)  # relative to the usual stride
TURNING_RATE = 6.0  # 1/m; the hips follow the direction of travel within a step

PHASE, HEADING, RADIUS, HALF_WIDTH, STATURE = range(5)


class Build(NamedTuple):
    """What sets one person's legs apart from an ordinary adult's."""

    height: float | None  # m; the stride and the stance grow with it
    leg_radius: float  # m


BuildOf = Callable[[int], Build | None]  # by a person's id


class Gait:
    """Follows a crowd from step to step, and says where its legs are."""

    def __init__(self, random: np.random.Generator, build_of: BuildOf = lambda _: None) -> None:
        self.random = random
        self._build_of = build_of
        self.ids = np.empty(0, np.int64)
        self.bodies = np.empty((0, 5))

    def step(
        self, ids: np.ndarray, positions: np.ndarray, velocities: np.ndarray, dt: float
    ) -> np.ndarray:
        """Advance by `dt`, and give x, y and radius of each person's left leg, then right leg."""
        if ids.tobytes() != self.ids.tobytes():
            self._follow(ids)
        self.ids = ids  # the crowd's own array, which lasts until someone comes or goes
        return self._place(positions, velocities, dt)

    def _place(self, positions: np.ndarray, velocities: np.ndarray, dt: float) -> np.ndarray:
        legs = np.empty((2 * len(positions), 3))
        place_legs(self.bodies, positions, velocities, dt, legs)
        return legs

    def _follow(self, ids: np.ndarray) -> None:
        """Forget those who left, and give newcomers a body."""
        low, high = np.transpose(
            [(0, 1), (-math.pi, math.pi), LEG_RADII, HALF_STANCE_WIDTHS, STATURES]
        )
        _, stayed, rows = np.intersect1d(ids, self.ids, return_indices=True)
        bodies = self.random.uniform(low, high, (len(ids), 5))
        for row in np.delete(np.arange(len(ids)), stayed).tolist():
            if build := self._build_of(int(ids[row])):
                bodies[row, RADIUS] = build.leg_radius
                if build.height:
                    bodies[row, STATURE] = build.height / USUAL_HEIGHT
                    bodies[row, HALF_WIDTH] *= bodies[row, STATURE]
        bodies[stayed] = self.bodies[rows]
        self.bodies = bodies


@kernel
def place_legs(
    bodies: np.ndarray, positions: np.ndarray, velocities: np.ndarray, dt: float, legs: np.ndarray
) -> None:
    for person in range(len(bodies)):
        body = bodies[person]
        vx, vy = velocities[person, 0], velocities[person, 1]
        speed = math.sqrt(vx * vx + vy * vy)
        # People speed up by lengthening and by quickening their steps in equal measure.
        stride = body[STATURE] * USUAL_STRIDE * math.sqrt(speed / USUAL_SPEED)
        if stride > 0.0:
            body[PHASE] = (body[PHASE] + speed * dt / stride) % 1.0
            turn = (math.atan2(vy, vx) - body[HEADING] + math.pi) % (2 * math.pi) - math.pi
            body[HEADING] += turn * min(TURNING_RATE * speed * dt, 1.0)
        cos, sin = math.cos(body[HEADING]), math.sin(body[HEADING])
        walking = min(speed / FULL_WALK, 1.0)
        angle = 2 * math.pi * (body[PHASE] - MID_SWING)
        cos1, sin1 = math.cos(angle), math.sin(angle)
        # The legs are half a cycle apart: opposite in the first harmonic, and alike in the second.
        opposite = SHIN_PATH[0] * cos1 + SHIN_PATH[1] * sin1
        alike = SHIN_PATH[2] * (cos1 * cos1 - sin1 * sin1) + SHIN_PATH[3] * 2 * sin1 * cos1
        for leg in range(2):
            side = 1 - 2 * leg
            billow = BILLOW * walking * side * cos1
            ahead = stride * (side * opposite + alike)
            left = body[HALF_WIDTH] * side * (1 - NARROWING * walking)
            legs[2 * person + leg, 0] = positions[person, 0] + cos * ahead - sin * left
            legs[2 * person + leg, 1] = positions[person, 1] + sin * ahead + cos * left
            legs[2 * person + leg, 2] = body[RADIUS] * (1 + billow)
