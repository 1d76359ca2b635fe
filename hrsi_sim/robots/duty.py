"""When the robot patrols, and when it goes to its dock to charge or to wait."""

import math
from typing import Self

from pydantic import model_validator

from hrsi_sim.settings import Chance, Settings
from hrsi_sim.settings.durations import Duration


class Battery(Settings):
    runtime: Duration = 8 * 3600.0  # s off the dock, from full to flat
    charge_time: Duration = 4 * 3600.0  # s from flat to full
    reserve: Chance = 0.15  # the level at which the robot heads for its dock
    enough: Chance = 0.9  # the level at which it will leave again after that

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if self.reserve >= self.enough:
            raise ValueError(f"reserve is {self.reserve}. Keep it below enough, {self.enough}")
        return self


class Duty:
    """The battery's level follows from the clock, so it is the same if time is skipped."""

    def __init__(self, battery: Battery | None) -> None:
        """A robot without a battery needs no dock, and never stops."""
        self.docked = battery is not None
        self.on_shift = True
        self.recharging = False
        self._battery = battery
        self._since, self._level_then = 0.0, 1.0

    @property
    def next_time(self) -> float:
        """When a docked robot will leave, unless its shift changes first."""
        if not (self._battery and self.on_shift):
            return math.inf
        missing = self._battery.enough - self._level_then if self.recharging else 0.0
        return self._since + missing * self._battery.charge_time

    def level(self, time: float) -> float:
        if self._battery is None:
            return 1.0
        period = self._battery.charge_time if self.docked else -self._battery.runtime
        return min(max(self._level_then + (time - self._since) / period, 0.0), 1.0)

    def wants_to_patrol(self, time: float) -> bool:
        if self._battery is None:
            return True
        if self.docked:
            return time >= self.next_time
        self.recharging |= self.level(time) <= self._battery.reserve
        return self.on_shift and not self.recharging

    def set_docked(self, docked: bool, time: float) -> None:
        self._since, self._level_then = time, self.level(time)
        self.docked = docked
        self.recharging &= docked
