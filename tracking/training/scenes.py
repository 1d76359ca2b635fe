"""Endless labelled scans, from a few real ones and made-up rooms.

The real legs were all recorded in two rooms and near the laser. A model trained on them alone
learns those rooms, so legs and furniture are cut out, and set down again at any range, among any
surroundings, before lasers of any resolution.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from tracking.clusters import find_clusters
from tracking.scan import Beams, Scan
from tracking.training.outlines import (
    BOTH_LEGS,
    FIRST_LEG,
    THING,
    UNKNOWN,
    box,
    moved,
    oval,
    polyline,
    strike,
)

T = TypeVar("T")

LINKAGE = 0.13  # m, with which the real legs were clustered and labelled
STEPS = np.radians([0.25, 0.25, 0.35, 0.35, 0.45, 0.5, 0.5, 0.5, 0.75, 1.0])
MIXTURE = {
    "real people": 0.35,
    "real building": 0.13,
    "dressed building": 0.13,
    "cramped room": 0.12,
    "open room": 0.27,
}


class Viewport(NamedTuple):
    """A scan whose beams run anticlockwise, with what each beam met."""

    angles: np.ndarray
    ranges: np.ndarray
    owners: np.ndarray

    @classmethod
    def of(cls, scan: Scan, owner: int = THING) -> "Viewport":
        beams = Beams.of(scan)
        return cls(beams.directions[0], beams.ranges, np.full(len(beams.ranges), owner))

    def scan(self) -> Scan:
        return Scan(0.0, self.ranges, self.angles[0], np.ptp(self.angles) / (len(self.angles) - 1))

    def in_place_of(self, scan: Scan) -> Scan:
        """The scan that this view was made of, with these ranges."""
        fan = {"angle_min": self.angles[0], "angle_increment": abs(scan.angle_increment)}
        return replace(scan, ranges=self.ranges, **fan)

    def points(self) -> np.ndarray:
        ranges = np.where(np.isfinite(self.ranges), self.ranges, np.nan)
        return ranges[:, None] * np.column_stack([np.cos(self.angles), np.sin(self.angles)])


class Cutout(NamedTuple):
    """The outline of something real, about its own centre, as it was seen along x."""

    segments: np.ndarray
    distance: float  # m at which it was seen

    @classmethod
    def of(cls, view: Viewport, beams: np.ndarray) -> "Cutout | None":
        points, owners = view.points()[beams], view.owners[beams]
        points, owners = points[np.isfinite(points[:, 0])], owners[np.isfinite(points[:, 0])]
        if len(points) < 4:
            return None
        centre = points.mean(axis=0)
        distance = float(np.hypot(*centre))
        half_beam = distance * (view.angles[1] - view.angles[0]) / 2
        points = moved(polyline(points - centre, closed=True), 0, 0, -math.atan2(*centre[::-1]))
        points = points[:, :2]
        breaks = np.flatnonzero(np.hypot(*np.diff(points, axis=0).T) > LINKAGE) + 1
        pieces = [
            polyline(np.vstack([run[0] - (0, half_beam), run, run[-1] + (0, half_beam)]), owner[0])
            for run, owner in zip(np.split(points, breaks), np.split(owners, breaks), strict=True)
        ]
        return cls(np.vstack(pieces), distance)


class Studio:
    """Composes views from real ones and from scratch."""

    def __init__(
        self,
        with_people: Sequence[Viewport],
        empty: Sequence[Viewport],
        random: np.random.Generator,
    ) -> None:
        self.random = random
        self._with_people, self._empty = with_people, empty
        people = (Cutout.of(view, view.owners > THING) for view in with_people)
        self._people = [one for one in people if one and np.abs(one.segments[:, :4]).max() < 0.6]
        self.things = [thing for view in empty[::2] for thing in _things_in(view)]

    def view(self) -> Viewport:
        noise = self.pick((0, 0, 0.004, 0.01))
        people = self.pick((0, 1, 2, 3, 5))
        match self.random.choice(list(MIXTURE), p=list(MIXTURE.values())):
            case "real people":
                view = self._varied(self.pick(self._with_people))
                if self.random.random() < 0.3:  # on an open floor, lest the room be learnt
                    view.ranges[view.owners <= THING] = np.inf
            case "real building":
                view = self._varied(self.pick(self._empty))
            case "dressed building":
                view = self._varied(self.pick(self._empty))
                view = self._dressed(
                    view, 0.7, noise=self.random.uniform(0.002, 0.008), people=people
                )
            case "cramped room":
                view = self._furnished(self._room(size=1.2, walls=6))
                view = self.blurred(self._dressed(view, 0.5, noise=0.0, people=min(people, 2)))
                noise = self.random.uniform(0.001, 0.01)
            case _:
                people = 25 if self.random.random() < 0.05 else people
                view = self._room(size=2.5, walls=self.pick((0, 2, 4, 4, 6, 6)))
                view = self.blurred(self._dressed(view, 0.25, noise=0.0, people=people))
                noise = max(self.random.uniform(-0.002, 0.022), 0.0)
        view.ranges[:] += self.random.normal(0, noise, len(view.ranges))
        if self.random.random() < 0.2:
            self._darken(view)
        if self.random.random() < 0.12:
            self.dazzle(view)
        lost = self.random.random(len(view.ranges)) < self.pick((0, 0, 0.01, 0.02, 0.08))
        view.ranges[lost | (view.ranges > self.pick((5.6, 11, 30, 30)))] = np.inf
        return view

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.integers(len(choices)))]

    def _varied(self, view: Viewport) -> Viewport:
        """Mirrored, a little larger or smaller, and perhaps through a coarser laser."""
        stride, mirror = self.pick((1, 1, 1, 2, 3)), self.pick((1, -1))
        keep = slice(self.random.integers(stride), None, stride)
        scale = self.random.uniform(0.88, 1.12)
        return Viewport(
            mirror * view.angles[keep][::mirror],
            scale * view.ranges[keep][::mirror],
            view.owners[keep][::mirror].copy(),
        )

    def _dressed(self, view: Viewport, real_share: float, noise: float, people: int) -> Viewport:
        """With people, and with furniture set down in the same way, so that no seam tells."""
        before = view.ranges.copy()
        for person in range(people):
            x, y = self._spot(view, before, by_a_wall=0.1)
            for companion in range(self.pick((1, 1, 1, 2))):
                leg = FIRST_LEG + 4 * person + 2 * companion
                if self.random.random() < real_share:
                    outline = self._pasted(self._people, x, y)
                    outline[outline[:, 4] >= FIRST_LEG, 4] += leg - FIRST_LEG
                else:
                    outline = moved(self._walker(leg), x, y, self.random.uniform(0, math.tau))
                strike(outline, *view)
                heading, apart = self.random.uniform((0, 0.5), (math.tau, 0.9))
                x, y = x + apart * math.cos(heading), y + apart * math.sin(heading)
        for _ in range(self.pick((0, 1, 2, 5))):
            self._add_thing(view, *self._spot(view, before, by_a_wall=0.9), real_share / 2)
        fresh = (view.ranges != before) & np.isfinite(view.ranges)
        view.ranges[fresh] += self.random.normal(0, noise, fresh.sum())
        return view

    def _furnished(self, view: Viewport) -> Viewport:
        walls = view.ranges.copy()
        for _ in range(self.random.integers(6, 20)):
            self._add_thing(view, *self._spot(view, walls, by_a_wall=0.9), real_share=0.5)
        return view

    def _add_thing(self, view: Viewport, x: float, y: float, real_share: float) -> None:
        if self.random.random() < real_share:
            strike(self._pasted(self.things, x, y), *view)
        else:
            strike(moved(self.furniture(), x, y, self.random.uniform(0, math.tau)), *view)

    def _spot(self, view: Viewport, ranges: np.ndarray, by_a_wall: float) -> tuple[float, float]:
        """Somewhere in plain sight. Furniture mostly stands by something, and people seldom."""
        backed = self.random.random() < by_a_wall
        for _ in range(20):
            beam = self.random.integers(len(ranges))
            room = ranges[beam] - 0.25 if ranges[beam] < 10 else 10.0
            distance = 0.25 + 8.5 * self.random.random() ** 1.7
            if backed:
                distance = room - self.random.exponential(0.4)
            if 0.25 <= distance <= room:
                break
        distance = max(distance, 0.25)
        return distance * math.cos(view.angles[beam]), distance * math.sin(view.angles[beam])

    def _pasted(self, cutouts: Sequence[Cutout], x: float, y: float) -> np.ndarray:
        # An outline that was seen from afar has too little detail to stand close by.
        options = [self.pick(cutouts) for _ in range(6)]
        fitting = (one for one in options if one.distance < 1.5 * math.hypot(x, y))
        cutout = next(fitting, min(options, key=lambda one: one.distance))
        scale = self.random.uniform(0.85, 1.2, 2) * (1, self.pick((1, -1)))
        return moved(cutout.segments * (*scale, *scale, 1), x, y, math.atan2(y, x))

    def _walker(self, first_leg: int) -> np.ndarray:
        """Bare legs or trousers, together or in mid-stride, facing along x."""
        random = self.random
        width, cloth = random.uniform(0.09, 0.18), self.pick((0.0, 0.0, 0.05, 0.1))
        length = width * (random.uniform(1.0, 1.35) if cloth else 1.0)
        step = self.pick((0.03, 0.3, 0.36, 0.36)) * random.uniform(-1, 1)
        billow = self.pick((0.0, 0.35)) * random.uniform(-1, 1)  # a swinging leg looks wider
        stance = random.uniform(0.05, 0.15)
        legs = [
            polyline(
                oval(length, width, random.normal(0, cloth, 16)) * (1 + side * billow)
                + np.array([step, stance]) * side,
                first_leg + (side > 0),
                closed=True,
            )
            for side in (-1, 1)
        ]
        return np.vstack(legs)

    def furniture(self) -> np.ndarray:
        random = self.random
        kind = random.integers(6)
        if kind < 3:  # a chair or a table
            size = random.uniform(0.35, 0.5, 2) if kind else random.uniform(0.6, 1.6, 2)
            thick = random.uniform(0.015, 0.045 if kind else 0.065)
            leg = self.pick((box, oval))(thick, thick)
            return np.vstack([polyline(leg + corner, closed=True) for corner in box(*size)])
        if kind == 3:  # a bin or a pillar
            width = random.uniform(0.24, 0.6)
            return polyline(oval(width, width), closed=True)
        return polyline(box(*(0.03 + 0.7 * random.random(2) ** 1.5)), closed=True)

    def _room(self, size: float, walls: int) -> Viewport:
        """Walls with doors and alcoves: smooth, or stepped and ragged as on an occupancy map."""
        random = self.random
        step = self.pick(list(STEPS))
        half_view = self.pick((math.pi / 2, 0.75 * math.pi, 0.75 * math.pi, math.pi - step / 2))
        angles = np.arange(-half_view, half_view, step)
        view = Viewport(angles, np.full(len(angles), np.inf), np.full(len(angles), THING))
        cell, yaw = self.pick((0, 0, 0.05, 0.1)), random.uniform(0, math.tau)
        for side in range(walls):
            along = np.cumsum(random.exponential(0.25 if cell else 1.2, 80 if cell else 20))
            along -= along[-1] / 2
            depth = random.choice((0, 0, 0, 0.05, 0.1, 0.3, 1.5), len(along))
            if cell:
                along = np.round(along / cell) * cell
                depth = cell * random.choice((0, 0, 0, 1, 1, 2, 12), len(along))
            corners = np.column_stack([np.repeat(depth, 2)[:-1], np.repeat(along, 2)[1:]])
            wall = moved(polyline(corners), 0.5 + random.exponential(size), 0, 0)
            strike(moved(wall, 0, 0, yaw + side * math.pi / 2), *view)
        return view

    def _darken(self, view: Viewport) -> None:
        """Dark cloth and shiny walls return nothing where the beam meets them at a slant."""
        ranges = np.nan_to_num(view.ranges, nan=99.0, posinf=99.0)
        slant = np.abs(np.gradient(ranges, view.angles) / ranges)
        patches = np.repeat(self.random.normal(size=len(ranges) // 12 + 1), 12)[: len(ranges)]
        view.ranges[np.log(slant + 0.1) + patches > self.random.uniform(0.5, 2.5)] = np.inf

    def dazzle(self, view: Viewport) -> None:
        """Sunlight gives stray returns, a few beams wide."""
        for beam in self.random.integers(len(view.ranges), size=self.random.integers(5, 40)):
            run = slice(beam, beam + self.pick((1, 1, 2, 3)))
            stray = self.random.uniform(0.5, 5.0) + self.random.normal(0, 0.02, 3)
            if not (view.ranges[run] < stray[0]).any():
                view.ranges[run], view.owners[run] = stray[: len(view.ranges[run])], THING

    def blurred(self, view: Viewport, chance: float | None = None) -> Viewport:
        """A beam that grazes an edge may read anything between the edge and what is behind."""
        ranges, chance = view.ranges, self.pick((0.0, 0.3, 0.7)) if chance is None else chance
        nearer = np.minimum(np.roll(ranges, 1), np.roll(ranges, -1))
        with np.errstate(invalid="ignore"):
            edges = (ranges - nearer > 0.1) & (ranges - nearer < 1.5)
        edges &= self.random.random(len(ranges)) < chance
        ranges[edges] -= self.random.random(edges.sum()) * (ranges[edges] - nearer[edges])
        return view


def _things_in(view: Viewport) -> list[Cutout]:
    """The clusters that stand clear of their surroundings; the rest are pieces of something."""
    clusters, _ = find_clusters(Beams.of(view.scan()), None)
    cutouts = []
    for first, last in zip(clusters["first"], clusters["last"], strict=True):
        if first > 0 and last + 1 < len(view.ranges) and UNKNOWN not in view.owners[first:last]:
            hidden = view.ranges[[first - 1, last + 1]] < view.ranges[[first, last]]
            if not hidden.any():
                cutouts.append(Cutout.of(view, np.arange(first, last + 1)))
    return [cutout for cutout in cutouts if cutout]


def mark_legs(view: Viewport, on_legs: np.ndarray) -> Viewport:
    """Number the legs among these beams. A lone wide cluster is taken to be both."""
    beams = np.flatnonzero(on_legs & np.isfinite(view.ranges))
    points = view.points()[beams]
    breaks = np.flatnonzero(np.hypot(*np.diff(points, axis=0).T) > LINKAGE) + 1
    for number, run in enumerate(np.split(np.arange(len(beams)), breaks)):
        wide = len(run) and math.dist(points[run[0]], points[run[-1]]) > 0.23
        view.owners[beams[run]] = BOTH_LEGS if wide else FIRST_LEG + number % 2
    return view
