"""A timed course: gates to pass in order."""

import math

import numpy as np

from hrsi_sim.live.trials import Trial

GATE_RADIUS = 0.6  # m
PARTED_FOR = 1.0  # s, after which another touch is another contact


class Course:
    """The clock starts at the first command. Any touch counts, whoever caused it."""

    def __init__(self, gates: np.ndarray, start: tuple[float, float], trial: Trial) -> None:
        self.gates, self.trial = gates, trial
        self.is_over = False
        self._place, self._touched_at = start, -math.inf

    @property
    def is_running(self) -> bool:
        return bool(self.trial.commands) and not self.is_over

    def note_command(self, kind: str, x: float, y: float) -> None:
        """Letting go is logged, and is no command."""
        if not self.is_over and (kind != "release" or self.is_running):
            self.trial.commands += kind != "release"
            self.trial.log.append((self.trial.seconds, kind, x, y))

    def advance(self, place: tuple[float, float], touching: bool, dt: float) -> None:
        trial = self.trial
        trial.seconds = round(trial.seconds + dt, 6)
        trial.distance += math.dist(place, self._place)
        self._place = place
        if touching:
            if trial.seconds > self._touched_at + PARTED_FOR:
                trial.contacts += 1
                trial.log.append((trial.seconds, "contact", *place))
            self._touched_at = trial.seconds
        if math.dist(place, self.gates[trial.gates]) < GATE_RADIUS:
            trial.gates += 1
            trial.log.append((trial.seconds, "gate", *place))
            trial.completed = trial.gates == len(self.gates)
