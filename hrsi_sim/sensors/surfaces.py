"""Surfaces that a laser sees badly: dark, shiny or of glass."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from hrsi_sim.bodies.robot import Pose
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.settings import Chance, Settings

SHINY_CONE, GLASS_CONE = math.radians(25), math.radians(3)  # from square on, within which it echoes
PANE = 0.25  # m along a beam, within which it must leave a glass wall again
FLICKER = 0.12  # of the log of an echo's strength, one standard deviation
NUDGE = 0.013  # m, lest the edge of a patch lie along the face of a wall


class Surfaces(Settings):
    """The shares of the walls that are dark, shiny and glass, in patches that stay put."""

    dark: Chance = 0.0
    shiny: Chance = 0.0
    glass: Chance = 0.0
    patch: Annotated[float, Field(ge=0.1, le=100)] = 2.0  # m
    dark_reach: Annotated[float, Field(gt=0, le=65)] = 4.0  # m to which it echoes when square on
    leg_reach: Annotated[float, Field(gt=0, le=65)] | None = None  # m; the same for dark trousers

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if (total := self.dark + self.shiny + self.glass) > 1 + 1e-9:
            raise ValueError(f"dark, shiny and glass add up to {total:g}. Keep that to 1")
        return self

    def echoes(
        self,
        walls: Walls,
        pose: Pose,
        directions: np.ndarray,
        max_range: float,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """How far each beam gets before a wall stops it, and what it reads if nothing is nearer."""
        ranges = walls.cast(pose, directions, max_range)
        finite = np.minimum(ranges, max_range)
        rays = directions @ (1, 1j) * np.exp(1j * pose[2])
        ends = (complex(*pose[:2]) + finite * rays + NUDGE * (1 + 1j)) / self.patch
        lot = _lot(np.floor(ends.real), np.floor(ends.imag))
        shares = np.cumsum([self.dark, self.shiny, self.glass])
        dark, shiny, glass = np.searchsorted(shares, lot, "right") == np.arange(3)[:, None]
        slant, flicker = _slant(finite, directions), np.exp(random.normal(0, FLICKER, len(ranges)))
        lost = dark & (finite > self.dark_reach * np.sqrt(np.cos(slant)) * flicker)
        lost |= shiny & (slant > SHINY_CONE * flicker)
        through = glass & (slant > GLASS_CONE * flicker) & np.isfinite(ranges)
        ranges[through] = walls.cast_on(
            pose, directions[through], ranges[through] + PANE, max_range
        )
        return ranges, np.where(lost, np.inf, ranges)

    def faint_legs(
        self, ranges: np.ndarray, directions: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Which of these returns from legs are lost. A leg's edges go first, so it looks thin."""
        if self.leg_reach is None:
            return np.zeros(len(ranges), bool)
        slant = _slant(np.minimum(ranges, 1e3), directions)
        flicker = np.exp(random.normal(0, FLICKER, len(ranges)))
        return ranges > self.leg_reach * np.sqrt(np.cos(slant)) * flicker


def _lot(column: np.ndarray, row: np.ndarray) -> np.ndarray:
    """A number from 0 to 1 that depends on the patch alone."""
    mixed = (column.astype(np.int64) * 73_856_093 + row.astype(np.int64) * 19_349_663) % 2**31
    return (mixed * mixed // 1024 + mixed) % 10_007 / 10_007


def _slant(ranges: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The angle of each beam from its surface's normal, judged by the likelier neighbour."""
    steps = np.abs(np.diff(ranges, prepend=np.inf, append=np.inf))
    apart = ranges * math.dist(directions[0], directions[1])
    return np.arctan2(np.minimum(steps[1:], steps[:-1]), apart)
