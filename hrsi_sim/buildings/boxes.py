"""Rectangles of whole map cells, so that neighbours meet exactly."""

from typing import NamedTuple

import numpy as np

RESOLUTION = 0.05  # m

Span = tuple[int, int]


def cells(metres: float) -> int:
    return round(metres / RESOLUTION)


class Box(NamedTuple):
    x: Span
    y: Span

    @classmethod
    def along(cls, axis: int, length: Span, width: Span) -> "Box":
        """The box that covers `length` on this axis, and `width` on the other."""
        return cls(width, length) if axis else cls(length, width)

    def size(self, axis: int) -> int:
        return self[axis][1] - self[axis][0]

    @property
    def long_axis(self) -> int:
        return int(self.size(1) > self.size(0))

    @property
    def area(self) -> float:
        """In m²."""
        return self.size(0) * self.size(1) * RESOLUTION**2

    @property
    def window(self) -> tuple[slice, slice]:
        """Its rows and columns in a map."""
        return np.s_[self.y[0] : self.y[1], self.x[0] : self.x[1]]

    def part(self, axis: int, span: Span) -> "Box":
        return Box.along(axis, span, self[1 - axis])

    def grown(self, margin: int) -> "Box":
        return Box(*((low - margin, high + margin) for low, high in self))

    def border(self, other: "Box") -> "Border | None":
        """The line along which the two touch."""
        for axis in 0, 1:
            span = max(self[axis][0], other[axis][0]), min(self[axis][1], other[axis][1])
            for side in 0, 1:
                if span[0] < span[1] and self[1 - axis][side] == other[1 - axis][1 - side]:
                    return Border(axis, span, self[1 - axis][side])
        return None


class Border(NamedTuple):
    axis: int  # along which it runs
    span: Span
    at: int  # on the other axis

    @property
    def length(self) -> int:
        return self.span[1] - self.span[0]

    def widened(self, depth: int) -> Box:
        """All that lies within `depth` of it, to either side."""
        return Box.along(self.axis, self.span, (self.at - depth, self.at + depth))
