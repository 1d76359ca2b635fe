"""Keeps fixed steps on the wall clock."""

import time
from collections.abc import Callable

MOST_BEHIND = 0.5  # s of the wall clock that are made up after a stall; the rest is let go
BUDGET = 0.05  # s of stepping, after which input and output get their turn


class Pacer:
    """The debt and the work of each turn are capped, so slow steps cannot pile up."""

    def __init__(
        self, step: float, speed: float = 1.0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        if not 0.01 <= speed <= 1000:
            raise ValueError(f"The speed is {speed}. Give 0.01 to 1000 times real time.")
        self.lost = 0.0  # s of the wall clock that were let go
        self._interval, self._clock = step / speed, clock
        self.restart()

    @property
    def time_to_spare(self) -> float:
        return max(self._due - self._clock(), 0.0)

    def restart(self) -> None:
        """Count from now, as after a pause."""
        self._due = self._clock() + self._interval

    def catch_up(self, advance: Callable[[], object]) -> int:
        """Take the steps that are due, and say how many."""
        now, steps = self._clock(), 0
        let_go = max(now - self._due - MOST_BEHIND, 0.0)
        self.lost, self._due = self.lost + let_go, self._due + let_go
        while self._due <= now and (not steps or self._clock() < now + BUDGET):
            advance()
            self._due, steps = self._due + self._interval, steps + 1
        return steps
