"""Replaceable local avoidance: the protocol, the default model, and the layer that runs one."""

import copy
from typing import Protocol

import numpy as np

from crowd.state import pair, take
from crowd.walkers import Walkers

_DEADLOCK = 3.0  # s without headway after which right of way decides, whatever the model


class PedestrianModel(Protocol):
    """How people get round each other and robots. Routes, walls and contacts stay the crowd's."""

    def avoid(self, walkers: Walkers, /) -> np.ndarray:
        """The (n, 2) velocities to take in place of `walkers.wanted`, in m/s.

        It is called ten times a second, with everyone who is present.
        """


class FlowField:
    """The default model: sidesteps, lanes, a time gap and right of way, fitted to real crowds."""

    def avoid(self, walkers: Walkers, /) -> np.ndarray:
        """The (n, 2) velocities to take in place of `walkers.wanted`, in m/s."""
        copies = _showing(walkers, take(walkers._records))
        copies._avoid(1.0)
        return copies.wanted


class ModelLayer:
    """The occupancy layer under another model.

    Such models know no turn-taking, so a narrow door would lock up for good. Whoever is in a
    deadlock or a jam, or is asked to make way, follows the default model until they walk again.
    """

    def __init__(self, model: PedestrianModel) -> None:
        if isinstance(model, type) or not callable(getattr(model, "avoid", None)):
            raise ValueError(
                f"model is {model!r:.60}. Give an object with a method avoid(walkers), such as "
                "crowd.SocialForce()."
            )
        self._model = model

    def __call__(self, walkers: Walkers, weight: float, /) -> None:
        if not len(walkers):
            return
        records, wanted = walkers._records, walkers.wanted.copy()
        chosen = self._ask(walkers) if records["id"][0] >= 0 else self._ask_for_each(walkers)
        walkers.wanted = wanted
        walkers._avoid(weight)
        free = (records["waited"] < _DEADLOCK) & ~records["yields"] & (records["jam"] == 0)
        walkers.wanted[free] = (wanted + weight * (chosen - wanted))[free]

    def _ask(self, walkers: Walkers) -> np.ndarray:
        velocities = np.array(self._model.avoid(walkers), np.float64)
        if velocities.shape != (len(walkers), 2) or not np.isfinite(velocities).all():
            raise ValueError(
                f"{type(self._model).__name__}.avoid gave {velocities.tolist()!r:.60}. "
                f"Return finite velocities of shape ({len(walkers)}, 2), as walkers.wanted has."
            )
        return velocities

    def _ask_for_each(self, probes: Walkers) -> np.ndarray:
        """Imaginary people see the crowd, but not each other."""
        crowd = probes._roster.records
        records = take(np.concatenate([crowd, probes._records[:1]]).astype(crowd.dtype))
        velocities = np.empty_like(pair(probes._records, "x"))
        for row, probe in enumerate(probes._records):
            records[-1] = probe
            velocities[row] = self._ask(_showing(probes, records))[-1]
        return velocities


def _showing(walkers: Walkers, records: np.ndarray) -> Walkers:
    others = copy.copy(walkers)
    others._records = records
    return others
