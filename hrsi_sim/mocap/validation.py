"""How well a gait predicts a walk that it was not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hrsi_sim.mocap.cycle import GaitCycle
from hrsi_sim.mocap.walks import ANKLES, KNEES, Walk


@dataclass(frozen=True, slots=True)
class Errors:
    """Predicted less measured, given the walk's speed and the length of its legs."""

    step_length: float  # m
    cadence: float  # steps a minute
    joints: float  # m, root mean square over knees and ankles at the walk's own phases


def errors_of(cycle: GaitCycle, walk: Walk) -> Errors:
    step = float(cycle.step_length(walk.speed, walk.leg_length))
    misses = (cycle.pose(walk.phases, walk.speed, walk.leg_length) - walk.poses)[:, KNEES + ANKLES]
    joints = float(np.sqrt((misses**2).sum(axis=-1).mean()))
    return Errors(step - walk.step_length, 60 * walk.speed / step - walk.cadence, joints)


def leave_one_out(walks: Sequence[Walk]) -> list[Errors]:
    """For each of two or more walks, the errors of the gait of the others."""
    return [
        errors_of(GaitCycle.fit([*walks[:index], *walks[index + 1 :]]), walk)
        for index, walk in enumerate(walks)
    ]
