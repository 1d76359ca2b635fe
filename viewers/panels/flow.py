"""A layer of the flow field, as arrows over a heat map."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from crowd import Crowd
from viewers import painting as paint
from viewers.panels.canvas import Projection
from viewers.panels.legend import RAMP_OPACITY, Key
from viewers.sources.base import Frame, Source
from viewers.theme import Theme

LAYERS = ("individual", "physical", "navigation", "occupancy", "sum")
MOVING_LAYERS = ("occupancy", "physical", "sum")  # walls check what avoiding people leaves
SAMPLE_PITCH = 8  # px
SAMPLES_PER_ARROW = 3
TOP_SPEED = 2.0  # m/s at the top of the scale, the same for all so that layers can be compared


class Flow:
    """What a layer would add to the velocity of a typical person, at every place in view."""

    def __init__(self, source: Source, layer: str, goal: ArrayLike | None) -> None:
        if layer not in LAYERS:
            raise ValueError(f'There is no layer "{layer}". Use one of {", ".join(LAYERS)}.')
        if source.grid is None or (goal is None and not len(source.goals)):
            raise ValueError("Flow fields need a map and a goal. Open a run or a scenario.")
        self.layer, self.goal = layer, np.asarray(source.goals[0] if goal is None else goal, float)
        self._grid, self._robot_radius = source.grid, source.robot_radius
        self._crowd = Crowd(source.grid)
        self._crowd.field(tuple(self.goal))  # refuses a goal in a wall
        self._sampled: tuple[object, Frame | None, np.ndarray] | None = None

    def keys(self, theme: Theme) -> list[Key]:
        scale = f"{self.layer}: 0 to {TOP_SPEED:g} m/s"
        return [Key("ramp", theme.robot, scale), Key("star", theme.wrong, "goal")]

    def sample(self, points: np.ndarray, frame: Frame) -> np.ndarray:
        """The layer's velocity at each point."""
        if self.layer in MOVING_LAYERS:
            self._populate(frame)
        layers = self._crowd.sample_layers(points, tuple(self.goal))
        return np.sum(list(layers.values()), axis=0) if self.layer == "sum" else layers[self.layer]

    def draw(self, painter: QPainter, view: Projection, frame: Frame, theme: Theme) -> None:
        columns, rows = (int(side // SAMPLE_PITCH) + 1 for side in view.box.size().toTuple())
        pixels = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) + 0.5
        pixels = pixels * SAMPLE_PITCH + view.box.topLeft().toTuple()
        area = (*view.low, *view.high, columns, rows)
        moment = frame if self.layer in MOVING_LAYERS else None
        if not self._sampled or self._sampled[0] != area or self._sampled[1] is not moment:
            self._sampled = area, moment, self.sample(view.all_units(pixels.reshape(-1, 2)), frame)
        shares = self._sampled[2].reshape(rows, columns, 2) / TOP_SPEED
        heat = np.minimum(np.linalg.norm(shares, axis=2), 1)
        _draw_heat(painter, view.box.topLeft(), heat, theme.robot)
        sparse = (slice(1, None, SAMPLES_PER_ARROW),) * 2
        _draw_arrows(painter, pixels[sparse].reshape(-1, 2), shares[sparse].reshape(-1, 2), theme)
        paint.draw_star(painter, view.point(self.goal), 10, theme.wrong)

    def _populate(self, frame: Frame) -> None:
        crowd, robots = self._crowd, frame.robots[:, :2]
        crowd.remove(crowd.ids)
        placed = self._grid.is_free(frame.people.positions)
        if placed.any():
            crowd.add(frame.people.positions[placed], velocity=frame.people.velocities[placed])
        headings = np.column_stack([np.cos(frame.robots[:, 2]), np.sin(frame.robots[:, 2])])
        crowd.set_robots(
            robots, headings * frame.robots[:, 3:], np.full(len(robots), self._robot_radius)
        )


def _draw_heat(painter: QPainter, corner: QPointF, heat: np.ndarray, ink: str) -> None:
    opacities = (heat * RAMP_OPACITY * 255).astype(np.uint32)
    pixels = opacities << 24 | np.uint32(paint.colour(ink).rgb() & 0xFFFFFF)
    rows, columns = heat.shape
    image = QImage(pixels.data, columns, rows, QImage.Format.Format_ARGB32).copy()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(
        QRectF(corner.x(), corner.y(), columns * SAMPLE_PITCH, rows * SAMPLE_PITCH), image
    )


def _draw_arrows(painter: QPainter, centres: np.ndarray, shares: np.ndarray, theme: Theme) -> None:
    """Lengths go with the root of the speed, so that weak pushes can still be read."""
    sizes = np.hypot(*shares.T)
    shown = sizes > 0.01
    lengths = np.sqrt(np.minimum(sizes[shown], 1)) * SAMPLE_PITCH * SAMPLES_PER_ARROW * 0.9
    along = shares[shown] * (1, -1) / sizes[shown, None]
    tails, tips = (centres[shown] + side * along * lengths[:, None] / 2 for side in (-1, 1))
    head = np.minimum(lengths / 2, 4.5)[:, None]
    barbs = [tips - head * (along + side * 0.55 * along[:, ::-1] * (1, -1)) for side in (-1, 1)]
    strokes = np.concatenate([np.stack([start, tips], axis=1) for start in (tails, *barbs)])
    paint.draw_curves(painter, strokes, paint.pen(theme.text, 1, 0.65))
