import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QInputDialog

from tests.viewers.scenes import ScriptedRun, head_on
from viewers import labelling, open_source
from viewers import window as window_module
from viewers.dialogs import Button
from viewers.window import Window


class User:
    """Works a window by its keys and mouse, and looks at its pixels."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.viewer, self.session = window.viewer, window.session

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier, times=1):
        for _ in range(times):
            self.qtbot.keyClick(QApplication.focusWidget(), getattr(Qt.Key, f"Key_{key}"), modifier)

    def control(self, key):
        self.press(key, Qt.KeyboardModifier.ControlModifier)

    def click(self, widget, at=None, button=Qt.MouseButton.LeftButton):
        widget = widget.viewport() if hasattr(widget, "viewport") else widget
        at = widget.rect().center() if at is None else at
        self.qtbot.mouseClick(widget, button, pos=QPoint(round(at.x()), round(at.y())))

    def click_row(self, place):
        view = self.viewer.encounters.list
        self.click(view, view.visualRect(view.model().index(place, 2)).center())

    def choose(self, box, text):
        self.click(box)
        self.qtbot.keyClicks(box.view(), text)
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)

    def listed(self, column=0):
        model = self.viewer.encounters.model
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def colour(self, canvas, at):
        QApplication.processEvents()
        return canvas.grab().toImage().pixelColor(round(at.x()), round(at.y())).name()

    def colour_in_world(self, xy):
        QApplication.processEvents()
        canvas = self.viewer.world.canvas
        return self.colour(canvas, canvas.projection.point(np.ravel(xy)))


class Dialogs:
    """Stands in for message boxes, which would wait for ever."""

    def __init__(self):
        self.asked, self.answer = [], Button.Discard

    def __call__(self, parent, text, buttons=Button.Ok):
        self.asked.append(text)
        return self.answer


@pytest.fixture
def dialogs(monkeypatch):
    stand_in = Dialogs()
    monkeypatch.setattr(labelling, "ask", stand_in)
    monkeypatch.setattr(window_module, "ask", stand_in)
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_: pytest.fail("asked for a label"))
    return stand_in


@pytest.fixture
def opened(dialogs, qtbot):
    def discard(_):
        dialogs.answer = Button.Discard

    def open_window(what, size=(1280, 720)):
        window = Window(None if what is None else open_source(what))
        qtbot.addWidget(window, before_close_func=discard)
        window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        QApplication.processEvents()
        return User(qtbot, window)

    return open_window


@pytest.fixture
def run():
    return ScriptedRun()


@pytest.fixture
def user(opened, run):
    return opened(run)


@pytest.fixture
def walks(tmp_path):
    """A folder with two unlabelled trajectory files, one of them in Unix time."""
    folder = tmp_path / "walks"
    head_on(1.0, epoch=1.7e9).save(folder / "left.csv")
    head_on(-1.0).save(folder / "right.csv")
    return folder
