"""A drop-down list that leaves the keys to the viewer, except while it is open."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox

from viewers.painting import draw_curve, pen
from viewers.session import Session


class Dropdown(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """A style sheet can give a box an arrow only from an image file."""
        super().paintEvent(event)
        arrow = np.add([(-3, -1.5), (0, 1.5), (3, -1.5)], (self.width() - 10, self.height() / 2))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_curve(painter, arrow, pen(self._session.theme.muted, 1.3))
