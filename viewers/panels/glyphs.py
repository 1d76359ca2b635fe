"""A QTC state as a small picture: the human on the left, the robot on the right."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from viewers.painting import brush, draw_arrow, draw_box, draw_disc, pen
from viewers.theme import Theme

ASPECT = 1.75  # width over height
_VALUES = {"-": -1, "0": 0, "+": 1}


def motion(label: str, agent: int) -> tuple[float, float]:
    """The way that the human (0) or the robot (1) moves on the page, with y downwards."""
    away, right = (_VALUES[sign] for sign in label.ljust(4, "0")[agent::2])
    facing = 1 - 2 * agent
    length = math.hypot(away, right) or 1.0
    return -away * facing / length, right * facing / length


def draw_glyph(
    painter: QPainter, box: QRectF, label: str, theme: Theme, plain: bool = False
) -> None:
    """`plain` leaves out the agents' colours, where those colours mean something else."""
    inks = (theme.text, theme.text) if plain else (theme.human, theme.robot)
    width = min(box.width(), box.height() * ASPECT)
    radius, reach = width * 0.07, width * 0.245
    human, robot = (box.center() + QPointF(side * width * 0.255, 0) for side in (-1, 1))
    painter.setPen(pen(theme.bystander, 1, 0.5))
    painter.drawLine(QLineF(human, robot))
    for agent, (at, ink) in enumerate(zip((human, robot), inks, strict=True)):
        tip = at + QPointF(*motion(label, agent)) * reach
        draw_arrow(painter, at, tip, ink, round(max(width * 0.034, 1.2), 1))
    draw_disc(painter, human, radius, brush(inks[0]))
    body = QRectF(robot.x() - radius, robot.y() - radius, 2 * radius, 2 * radius)
    draw_box(painter, body, brush(inks[1]), radius=radius * 0.4)
