"""Charts of an evaluation: the confusion matrix, and accuracy against time."""

import html
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from viewers import painting as paint
from viewers.painting import brush, pen
from viewers.panels.canvas import Canvas
from viewers.panels.legend import Key
from viewers.panels.panel import Panel
from viewers.pictures import Picture, settle
from viewers.runtime import application
from viewers.session import Session
from viewers.wording import spoken

CELL = 42  # px
WIDEST_LABEL = 220  # px
MOST_CLASSES = 120
ACCURACY_SIZE = (720, 420)


def plot_confusion(
    counts: ArrayLike,
    true_labels: Sequence[str],
    predicted_labels: Sequence[str],
    *,
    theme: str = "light",
    title: str = "Confusion matrix",
) -> Picture:
    """Draw a confusion matrix, with each count shaded by its share of the row.

    Args:
        counts: a row for each true label, and a column for each predicted one.
        true_labels: the names of the rows.
        predicted_labels: the names of the columns.
        theme: "light" or "dark".
        title: stands above the chart.

    Returns:
        A picture that shows itself in a notebook, and has a `save` method.
    """
    table = np.asarray(counts, dtype=float)
    if table.shape != (len(true_labels), len(predicted_labels)) or not table.size:
        raise ValueError(
            f"The counts have shape {table.shape}. Give a row for each of {len(true_labels)} true "
            f"labels and a column for each of {len(predicted_labels)} predicted ones."
        )
    if not (np.isfinite(table) & (table >= 0)).all():
        raise ValueError("A count is negative, infinite or NaN. Give numbers from 0 up.")
    if max(table.shape) > MOST_CLASSES:
        raise ValueError(f"There are {max(table.shape)} classes, and {MOST_CLASSES} can be drawn.")
    application()
    chart = _Confusion(
        Session(theme=theme), table, list(true_labels), list(predicted_labels), title
    )
    settle(chart, chart.wanted_size)
    return Picture(chart)


def plot_accuracy(
    times: ArrayLike,
    accuracies: Mapping[str, ArrayLike],
    x_label: str = "time (s)",
    *,
    theme: str = "light",
) -> Picture:
    """Draw curves of accuracy against time.

    Args:
        times: of the points, in s.
        accuracies: each curve's values from 0 to 1, by its name. NaN leaves a gap.
        x_label: the title of the time axis.
        theme: "light" or "dark".

    Returns:
        A picture that shows itself in a notebook, and has a `save` method.
    """
    x = np.asarray(times, dtype=float)
    curves = {name: np.asarray(values, dtype=float) for name, values in accuracies.items()}
    if not (x.ndim == 1 and x.size and all(y.shape == x.shape for y in curves.values())):
        raise ValueError(f"The times have shape {x.shape}. Give one accuracy for each time.")
    if not np.isfinite(x).all():
        raise ValueError("A time is infinite or NaN. For a gap, make the accuracy NaN instead.")
    application()
    chart = _Accuracy(Session(theme=theme), x, curves, x_label)
    settle(chart, ACCURACY_SIZE)
    return Picture(chart)


class _Confusion(Panel):
    def __init__(
        self, session: Session, counts: np.ndarray, true: list[str], told: list[str], title: str
    ) -> None:
        self.canvas = Canvas(axes=False)
        super().__init__(session, title, self.canvas)
        self._counts, self._true, self._told = counts, true, told
        self._right = np.array([[row == column for column in told] for row in true])
        widths = (
            min(max(paint.text_width(spoken(name)) for name in names), WIDEST_LABEL)
            for names in (true, told)
        )
        self._left, self._below = (width + 30 for width in widths)
        width, height = self._left + CELL * len(told), self._below + CELL * len(true)
        header = 1.25 * paint.text_width(title) + 160  # in bold, and with the note beside it
        self.wanted_size = int(max(width + 24, header, 360)), int(height) + 66
        self.canvas.add_layer(self._draw)
        self.note.set_text(f"{counts[self._right].sum():,.0f} of {counts.sum():,.0f} right")
        theme = session.theme
        keys = [
            Key("ramp", theme.robot, "right"),
            Key("ramp", theme.wrong, "wrong (0 to 100% of a row)"),
        ]
        self.legend.show_keys(keys, theme.muted)
        self.canvas.apply(theme)
        self.follow_session()

    def _draw(self, painter: QPainter) -> None:
        theme, (rows, columns) = self.session.theme, self._counts.shape
        shares = self._counts / np.maximum(self._counts.sum(axis=1, keepdims=True), 1)
        for (row, column), count in np.ndenumerate(self._counts):
            box = QRectF(self._left + column * CELL, row * CELL, CELL - 2, CELL - 2)
            ink = theme.robot if self._right[row, column] else theme.wrong
            paint.draw_box(painter, box, brush(theme.faint))
            if count:
                paint.draw_box(
                    painter, box, brush(ink, round(0.08 + 0.52 * shares[row, column], 2))
                )
                paint.draw_text(
                    painter, box, f"{count:.0f}", theme.text, bold=bool(self._right[row, column])
                )
        for row, name in enumerate(self._true):
            box = QRectF(20, row * CELL, self._left - 28, CELL - 2)
            paint.draw_text(painter, box, spoken(name), theme.text, paint.RIGHT)
        paint.draw_upright_text(painter, QPointF(7, rows * CELL / 2), "true label", theme.muted)
        title = QRectF(self._left, rows * CELL + self._below - 18, columns * CELL, 16)
        paint.draw_text(painter, title.adjusted(-40, 0, 40, 0), "predicted", theme.muted)
        painter.save()
        painter.translate(self._left, rows * CELL)
        painter.rotate(-90)
        for column, name in enumerate(self._told):
            box = QRectF(24 - self._below, column * CELL, self._below - 28, CELL - 2)
            paint.draw_text(painter, box, spoken(name), theme.text, paint.RIGHT)
        painter.restore()


class _Accuracy(Panel):
    def __init__(
        self, session: Session, x: np.ndarray, curves: dict[str, np.ndarray], x_label: str
    ) -> None:
        self.canvas = Canvas()
        super().__init__(session, "Accuracy against time", self.canvas)
        theme, plot = session.theme, self.canvas.plotItem
        inks = [theme.robot, theme.human, theme.track, theme.scan, theme.wrong, theme.muted]
        keys = [
            Key("line" if place < len(inks) else "dashes", inks[place % len(inks)], name)
            for place, name in enumerate(curves)
        ]
        self._curves = [(key, np.column_stack([x, curves[key.text]])) for key in keys]
        plot.setLabel("bottom", html.escape(x_label))
        plot.setLabel("left", "accuracy")
        plot.getAxis("left").setTicks([[(step / 5, f"{step / 5:.0%}") for step in range(6)]])
        plot.getAxis("left").setWidth(58)
        plot.layout.setContentsMargins(0, 8, 12, 0)
        self.canvas.view.setRange(xRange=(x.min(), x.max()), yRange=(0, 1), padding=0.02)
        self.canvas.add_layer(self._draw)
        self.legend.show_keys(keys, theme.text)
        self.canvas.apply(theme)
        self.follow_session()

    def _draw(self, painter: QPainter) -> None:
        view = self.canvas.projection
        for level in np.linspace(0, 1, 6):
            across = np.array([(view.low[0], level), (view.high[0], level)])
            paint.draw_curve(painter, view.pixels(across), pen(self.session.theme.line, 1, 0.6))
        for (mark, ink, _), curve in self._curves:
            paint.draw_curve(painter, view.pixels(curve), pen(ink, 2, dashed=mark == "dashes"))
            paint.draw_dots(painter, view.pixels(curve[np.isfinite(curve[:, 1])]), 3, ink)
