"""The one clock and the one chosen encounter that all panels share."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from viewers.sources.base import TOLERANCE, Episode, Exposure, Frame, Source
from viewers.theme import find_theme

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
TICK_MILLISECONDS = 16
LONGEST_TICK = 0.25  # s; after a stall, playing goes on from where it was
SIMULATING_PATIENCE = 0.01  # s of each tick
WAITING_PATIENCE = 0.1  # s, when the clock has caught up with the simulation

Result = TypeVar("Result")


class Session(QObject):
    """The source, the time and the chosen encounter that the panels of a viewer share.

    Panels draw a session and change it; they never talk to each other.

    Args:
        source: from `open_source`.
        theme: "light" or "dark".
    """

    opened = Signal()
    listed = Signal()  # rows of the table were added or corrected
    selected = Signal()
    moved = Signal()
    restyled = Signal()
    playback_changed = Signal()
    failed = Signal(str)  # part of the source cannot be read

    def __init__(self, source: Source | None = None, theme: str = "light") -> None:
        super().__init__()
        self.theme = find_theme(theme)
        self.speed = 1.0
        self._stopwatch = QElapsedTimer()
        self._timer = QTimer(self, interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.open(source or Source())

    def open(self, source: Source) -> None:
        """Show another source, from its first encounter."""
        self.play(False)
        self.source = source
        self.failure: ValueError | OSError | None = None
        self.table = source.encounters.copy()  # with the user's corrections
        self.row: int | None = None
        self.entry: dict[str, Any] = {}  # the chosen row of `table`
        self.episode: Episode | None = None
        self.time = source.span(None)[0]
        self.frame = self._read(lambda: source.frame(self.time, None)) or Frame()
        self._index_times()
        self.opened.emit()
        self.select(0 if len(self.table) else None)

    @property
    def span(self) -> tuple[float, float]:
        return self.source.span(self.row)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def select(self, row: int | None, time: float | None = None) -> None:
        """Choose a row of `table`, and go to `time` or else to the encounter's start."""
        self._choose(row)
        if time is None:
            time = self.episode.span[0] if self.episode else self.entry.get("start", self.time)
        self.seek(time, follow=False)

    def seek(self, time: float, follow: bool = True) -> None:
        """Move the clock.

        Args:
            time: in s, on the source's clock.
            follow: let an encounter that is over give way to one that is going on.
        """
        start, end = self.span
        self.time = float(min(max(time, start), end)) if math.isfinite(time) else start
        if follow and self.source.one_clock:
            going_on = self._going_on()
            if len(going_on) and self.row not in going_on:
                self._choose(int(going_on[0]))
        self.frame = self._read(lambda: self.source.frame(self.time, self.row)) or Frame()
        self.moved.emit()

    def step(self, seconds: float) -> None:
        """Pause, and move the clock by this many seconds."""
        self.play(False)
        self.prepare(self.time + seconds)
        self.seek(round(self.time + seconds, 6), follow=False)

    def play(self, playing: bool = True) -> None:
        """Start playing, from the beginning if it is over. False pauses."""
        if playing:
            if self._is_over():
                self.seek(self.span[0])
            self._stopwatch.start()
            self._timer.start()
        else:
            self._timer.stop()
        self.playback_changed.emit()

    def set_speed(self, speed: float) -> None:
        """Play at this multiple of real time, from 0.1 to 1,000."""
        self.speed = min(max(speed, SPEEDS[0]), SPEEDS[-1])
        self.playback_changed.emit()

    def set_theme(self, name: str) -> None:
        """Redraw every panel in the theme "light" or "dark"."""
        self.theme = find_theme(name)
        self.restyled.emit()

    def prepare(self, time: float, patience: float = math.inf) -> None:
        """Have a live source simulate what `time` needs, for up to `patience` seconds."""
        if self.source.growing:
            self._read(lambda: self.source.grow(time, patience))
            if len(self.source.encounters) > len(self.table):
                new = self.source.encounters[len(self.table) :]
                self.table = pd.concat([self.table, new], ignore_index=True)
                self._index_times()
                self.listed.emit()

    def amend(self, row: int, values: Mapping[str, Any]) -> None:
        """Change a row of `table` and show it. The source stays as it is."""
        for name, value in values.items():
            self.table.at[row, name] = value
        self._index_times()
        self.listed.emit()
        self.select(row, self.time if row == self.row else None)

    def episode_of(self, row: int) -> Episode | None:
        """An encounter with its ends as they now stand in `table`."""
        ends, original = (
            [table.at[row, "start"], table.at[row, "end"]]
            for table in (self.table, self.source.encounters)
        )
        if np.array_equal(ends, original, equal_nan=True):
            return self.source.episode(row)
        paths = self.source.paths(row, *ends)
        return Episode.judged(paths, self.source.model) if paths else None

    def exposure(self, camera: str) -> Exposure | None:
        """What one of the source's cameras sees now."""
        return self._read(lambda: self.source.exposure(self.time, camera))

    def attempt(self, action: Callable[[], object]) -> None:
        """Do what a user asked for. If it is refused, say why through `failed`."""
        try:
            action()
        except (ValueError, OSError) as error:
            self.failed.emit(str(error))

    def _index_times(self) -> None:
        self._spans = self.table[["start", "end", "least_distance"]].to_numpy().T

    def _going_on(self) -> np.ndarray:
        """The rows whose encounters include the present, the closest first."""
        starts, ends, distances = self._spans
        rows = np.flatnonzero((starts <= self.time + TOLERANCE) & (self.time - TOLERANCE <= ends))
        return rows[np.argsort(distances[rows], kind="stable")]

    def _choose(self, row: int | None) -> None:
        self.entry = {} if row is None else self.table.loc[row].to_dict()
        self.episode = None if row is None else self._read(lambda: self.episode_of(row))
        self.row = row
        self.selected.emit()

    def _read(self, reading: Callable[[], Result]) -> Result | None:
        """Most reading is set off by Qt's events, which have nobody to raise an error to."""
        try:
            return reading()
        except (ValueError, OSError) as error:
            self.failure = error
            self.play(False)
            self.failed.emit(str(error))
            return None

    def _is_over(self) -> bool:
        return self.time >= self.span[1] and not self.source.growing

    def _tick(self) -> None:
        time = self.time + min(self._stopwatch.restart() / 1000, LONGEST_TICK) * self.speed
        self.prepare(time, WAITING_PATIENCE if time > self.span[1] else SIMULATING_PATIENCE)
        self.seek(time)
        if self._is_over():
            self.play(False)
