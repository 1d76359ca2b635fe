"""How the robot drives near people. It varies, so that no classifier can lean on one habit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hrsi_sim.settings import Chance, Settings, Span


class Driving(Settings):
    """The spans from which the robot's manner is drawn for each leg of its patrol."""

    pace: Span = (0.45, 1.0)  # share of the top speed
    stop_gap: Span = (0.3, 0.6)  # m from its front to what it stops for
    headway: Span = (0.8, 3.0)  # s; it slows to keep the stop at least this far off
    patience: Span = (4.0, 10.0)  # s that it waits when blocked, before it turns back
    swerve_chance: Chance = 0.5  # that it steers round what is in its lane
    swerve_distance: Span = (2.2, 2.2)  # m at which it begins to
    courtesy_chance: Chance = 0.3  # that it halts for anyone nearby, in its lane or not
    courtesy_distance: Span = (1.2, 2.5)  # m
    courtesy_time: Span = (1.5, 5.0)  # s, the longest such halt


@dataclass(frozen=True, slots=True)
class Manner:
    """One draw from `Driving`."""

    pace: float
    stop_gap: float
    headway: float
    patience: float
    swerves: bool
    courtesy_distance: float  # 0 for a robot that halts only for what is in its lane
    courtesy_time: float
    swerve_distance: float

    @classmethod
    def draw(cls, driving: Driving, random: np.random.Generator) -> Self:
        courteous = random.random() < driving.courtesy_chance
        return cls(
            pace=random.uniform(*driving.pace),
            stop_gap=random.uniform(*driving.stop_gap),
            headway=random.uniform(*driving.headway),
            patience=random.uniform(*driving.patience),
            swerves=random.random() < driving.swerve_chance,
            courtesy_distance=courteous * random.uniform(*driving.courtesy_distance),
            courtesy_time=random.uniform(*driving.courtesy_time),
            swerve_distance=random.uniform(*driving.swerve_distance),
        )
