"""A gait cycle's plane beside a stick figure, which the mouse drives through it."""

import math
from pathlib import Path
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from viewers.layouts import fill
from viewers.painting import LEFT, RIGHT, brush, draw_curve, draw_disc, draw_text, pen
from viewers.panels.canvas import Canvas
from viewers.pictures import FORMATS, Picture, check_destination, check_size, settle
from viewers.runtime import application, show_until_closed
from viewers.theme import find_theme

SIZE, SMALLEST = (1100, 520), (640, 320)
FRAME = 1 / 30  # s
RINGS = (0.2, 0.6, 1.2, 2.0)  # m/s
USUAL_SPEED = 1.2  # m/s
LEAD_IN = 1.3  # s, so that it opens in mid-stride
HEAD = 0.1  # m, its radius
FLOOR_MARKS = 0.5  # m apart
LEGS = (slice(0, 4), slice(4, 8))  # of a pose: left, right
HINT = "Drag round the plane to walk; further out is faster. Space pauses and resumes."


class Figure(Protocol):
    """A walker on the x axis, such as `hrsi_sim.mocap.Walker`."""

    x: float  # m
    speed: float  # m/s
    pose: np.ndarray  # (9, 3): each leg's hip, knee, ankle and toes, then the head

    @property
    def step_length(self) -> float: ...
    @property
    def planted(self) -> np.ndarray: ...
    @property
    def point(self) -> np.ndarray: ...
    def loop(self, speed: float) -> np.ndarray: ...
    def shins(self, height: float) -> np.ndarray: ...
    def walk(self, speed: float, dt: float) -> None: ...
    def move_to(self, point: tuple[float, float]) -> None: ...


class GaitViewer(QWidget):
    """A window with a walking figure, and the legs that a laser sees.

    While it plays, the figure walks on at the speed at which the mouse let go of it.

    Args:
        figure: who walks.
        laser_height: above the floor, in m.
        theme: "light" or "dark".
    """

    def __init__(self, figure: Figure, laser_height: float = 0.3, theme: str = "light") -> None:
        super().__init__()
        self.figure = figure
        self._laser_height = laser_height
        self._theme = find_theme(theme)
        self._dragged = False
        self._timer = QTimer(self, interval=round(1000 * FRAME))
        self._timer.timeout.connect(self.tick)
        self.plane, self.side = Canvas(scrubs=True), Canvas()
        self.readout = QLabel(textFormat=Qt.TextFormat.PlainText)
        self._lay_out()
        self.plane.add_layer(self._draw_rings, still=True)
        self._moving = [
            self.plane.add_layer(self._draw_point),
            self.side.add_layer(self._draw_side),
        ]
        self.plane.pointed.connect(self._drag)
        self.plane.viewport().installEventFilter(self)
        for _ in range(round(LEAD_IN / FRAME)):
            figure.walk(figure.speed or USUAL_SPEED, FRAME)
        self._refresh()

    def play(self, playing: bool = True) -> None:
        """Start the animation. False pauses it."""
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def tick(self) -> None:
        """Walk on by one frame, unless the mouse has hold of the figure."""
        if not self._dragged:
            self.figure.walk(self.figure.speed, FRAME)
            self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.play(not self._timer.isActive())
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._dragged = False
        return False

    def _lay_out(self) -> None:
        self.setObjectName("viewer")
        self.setWindowTitle("hrsi-sim: gait")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(self._theme.style_sheet())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.readout.setObjectName("title")
        hint = QLabel(HINT)
        hint.setObjectName("note")
        row = fill(QHBoxLayout(), {self.plane: 1, self.side: 1})
        fill(QVBoxLayout(self), {self.readout: 0, row: 1, hint: 0})
        for canvas in self.plane, self.side:
            canvas.view.setMouseEnabled(False, False)
            canvas.apply(self._theme)
        self.plane.setLabels(
            bottom="component that swings most", left="component that swings next most"
        )
        self.side.setLabels(bottom="ahead of the walker, m", left="height, m")
        wide, tall = 1.15 * np.abs(self.figure.loop(RINGS[-1])).max(axis=0)
        self.plane.view.setRange(xRange=(-wide, wide), yRange=(-tall, tall), padding=0)
        top = 1.15 * self.figure.pose[:, 2].max()
        self.side.view.setAspectLocked()
        self.side.view.setRange(xRange=(-top / 2, top / 2), yRange=(-0.1, top), padding=0)

    def _drag(self, pixel: QPointF) -> None:
        self._dragged = True
        x, y = self.plane.projection.units(pixel)
        self.figure.move_to((x, y))
        self._refresh()

    def _refresh(self) -> None:
        speed, step = self.figure.speed, self.figure.step_length
        cadence = 60 * speed / step if step else 0.0
        self.readout.setText(f"{speed:.2f} m/s, steps of {step:.2f} m, {cadence:.0f} a minute")
        for layer in self._moving:
            layer.update()

    def _draw_rings(self, painter: QPainter) -> None:
        view, theme = self.plane.projection, self._theme
        for speed in RINGS:
            ring = view.pixels(self.figure.loop(speed))
            draw_curve(painter, np.vstack([ring, ring[:1]]), pen(theme.bystander, 1, dashed=True))
            x, y = ring[ring[:, 1].argmin()]
            draw_text(painter, QRectF(x - 40, y - 16, 80, 14), f"{speed} m/s", theme.muted)
        centre = view.point((0, 0))
        draw_disc(painter, centre, 2, brush(theme.muted))
        draw_text(painter, QRectF(centre.x() - 40, centre.y() + 3, 80, 14), "standing", theme.muted)

    def _draw_point(self, painter: QPainter) -> None:
        view, figure, theme = self.plane.projection, self.figure, self._theme
        loop = view.pixels(figure.loop(figure.speed))
        draw_curve(painter, np.vstack([loop, loop[:1]]), pen(theme.track, 2))
        draw_disc(painter, view.point(figure.point), 7, brush(theme.track), pen(theme.card, 2))

    def _draw_side(self, painter: QPainter) -> None:
        view, figure, theme = self.side.projection, self.figure, self._theme
        painter.setClipRect(view.box, Qt.ClipOperation.IntersectClip)
        self._draw_floor(painter)
        joints = view.pixels(figure.pose[:, ::2] - (figure.x, 0))
        pelvis, head = joints[[0, 4]].mean(axis=0), joints[-1]
        draw_curve(painter, np.array([pelvis, head]), pen(theme.wall, 5))
        draw_disc(painter, QPointF(*head), HEAD * view.scale[0], brush(theme.wall))
        shins = figure.shins(self._laser_height)[:, 0] - figure.x
        for leg, ink, name in (0, theme.human, "left"), (1, theme.robot, "right"):
            points = joints[LEGS[leg]]
            draw_curve(painter, points, pen(ink, 5))
            if figure.planted[leg]:
                draw_disc(painter, QPointF(*points[2]), 7, brush(ink), pen(theme.text, 2))
            draw_disc(painter, view.point((shins[leg], self._laser_height)), 4, brush(theme.scan))
            state = "planted" if figure.planted[leg] else "moving"
            box = QRectF(view.box.left() + 10, view.box.top() + 8 + 16 * leg, 200, 14)
            draw_text(painter, box, f"{name} foot {state}", ink, LEFT, 12, bold=True)

    def _draw_floor(self, painter: QPainter) -> None:
        view, theme, height = self.side.projection, self._theme, self._laser_height
        left, right = view.low[0], view.high[0]
        floor, beam = (view.pixels(np.array([(left, z), (right, z)])) for z in (0.0, height))
        draw_curve(painter, floor, pen(theme.muted, 1.5))
        draw_curve(painter, beam, pen(theme.scan, 1, dashed=True))
        label = QRectF(beam[1, 0] - 158, beam[1, 1] - 16, 150, 14)
        draw_text(painter, label, f"laser at {height:g} m", theme.scan, RIGHT)
        first = math.floor((left + self.figure.x) / FLOOR_MARKS) * FLOOR_MARKS - self.figure.x
        for x in np.arange(first, right + FLOOR_MARKS, FLOOR_MARKS):
            draw_curve(
                painter, view.pixels(np.array([(x, 0), (x - 0.05, -0.06)])), pen(theme.muted)
            )


def show_gait(figure: Figure, theme: str) -> None:
    application(window=True)
    viewer = GaitViewer(figure, theme=theme)
    viewer.resize(*SIZE)
    viewer.play()
    show_until_closed(viewer)


def save_gait(
    figure: Figure, path: Path, theme: str, size: tuple[int, int] | None, scale: float, force: bool
) -> None:
    check_destination(path, FORMATS, force)
    check_size(size or SIZE, scale, SMALLEST)
    application()
    viewer = GaitViewer(figure, theme=theme)
    try:
        settle(viewer, size or SIZE)
        Picture(viewer).save(path, scale, force)
    finally:
        viewer.close()
