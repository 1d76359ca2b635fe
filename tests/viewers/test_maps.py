"""Setting the points of a map with the mouse, and `hrsi view` on maps."""

import json
import math
import sys

import numpy as np
import pytest
import shapely
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from crowd import GridMap
from hrsi_sim import Scenario
from hrsi_sim.scenarios.point_editor import PointEditor
from viewers.dialogs import Button
from viewers.maps import window as window_module
from viewers.maps.listing import X
from viewers.theme import THEMES

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
CONTROL, LIGHT = Qt.KeyboardModifier.ControlModifier, THEMES["light"]


class Planner:
    """Works a map's window by its keys and mouse."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.editor = qtbot, window, window.editor
        self.surface = window.canvas.viewport()

    def pixel(self, xy):
        QApplication.processEvents()
        return self.window.canvas.projection.point(np.array(xy)).toPoint()

    def click(self, *points, button=LEFT):
        for xy in points:
            self.qtbot.mouseClick(self.surface, button, pos=self.pixel(xy))

    def drag(self, start, end):
        start, end = self.pixel(start), self.pixel(end)
        self.qtbot.mousePress(self.surface, LEFT, pos=start)
        for at in (start + end) / 2, end:
            self.qtbot.wait(20)  # pyqtgraph drops moves that come faster
            self.qtbot.mouseMove(self.surface, at)
        self.qtbot.mouseRelease(self.surface, LEFT, pos=end)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        target = QApplication.focusWidget() or self.window
        self.qtbot.keyClick(target, getattr(Qt.Key, f"Key_{key}"), modifier)
        QApplication.processEvents()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def colour(self, xy, shift=0):
        at = self.pixel(xy) + QPoint(shift, 0)
        return self.window.canvas.grab().toImage().pixelColor(at)

    def at(self, kind):
        return np.array([mark.xy for mark in self.editor.marks if mark.kind == kind])


def near(*points):
    return pytest.approx(np.array(points), abs=0.03)


@pytest.fixture
def planner(qtbot, dialogs, monkeypatch):
    monkeypatch.setattr(window_module, "ask", dialogs)

    def discard(_):
        dialogs.answer = Button.Discard

    def open_window(source):
        window = window_module.MapWindow(PointEditor(source))
        qtbot.addWidget(window, before_close_func=discard)
        window.resize(1200, 700)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return Planner(qtbot, window)

    return open_window


@pytest.fixture
def lab(tmp_path):
    floor = shapely.box(0, 0, 10, 6) - shapely.box(4, 2, 5, 4)
    GridMap.from_polygon(floor).save(path := tmp_path / "lab.yaml")
    text = "places_version: 1\nplaces: {a: [1, 1], b: [9, 5]}\nwaypoints: [[1, 3], [9, 3]]\n"
    path.write_text(path.read_text() + text)
    return path


def test_what_is_clicked_is_what_a_run_gets(planner, lab):
    user = planner(lab)
    user.click((7, 1))
    user.press("R")
    user.click((3, 5))
    user.qtbot.mouseClick(user.window.tools["dock"], LEFT)
    user.click((2, 1))
    assert user.window.isWindowModified()
    user.press("S", CONTROL)
    scenario = Scenario.load("office").on_map(lab)
    assert np.array(list(scenario.places.values())) == near((1, 1), (9, 5), (7, 1))
    assert np.array(scenario.robot.waypoints) == near((1, 3), (9, 3), (3, 5))
    assert np.array([scenario.robot.dock]) == near((2, 1))
    assert not user.window.isWindowModified()


def test_a_drag_moves_a_point_or_else_the_view(planner, lab):
    user = planner(lab)
    user.drag((9, 3), (8, 2))
    assert user.at("waypoint") == near((1, 3), (8, 2))
    before = user.pixel((0, 0))
    user.drag((6, 5), (7, 5))
    assert user.pixel((0, 0)).x() > before.x() + 20 and len(user.editor.marks) == 4
    user.press("W")
    assert user.pixel((0, 0)) == before


def test_a_new_waypoint_follows_the_selected_one(planner, lab):
    user = planner(lab)
    user.press("R")
    user.click((1, 3), (3, 5), (6, 5))
    assert user.at("waypoint") == near((1, 3), (3, 5), (6, 5), (9, 3))


def test_points_are_deleted_and_brought_back(planner, lab):
    user = planner(lab)
    user.click((9, 5), button=RIGHT)
    user.click((1, 3))
    user.press("Delete")
    assert [mark.xy for mark in user.editor.marks] == [(1, 1), (9, 3)]
    for _ in range(2):
        user.press("Z", CONTROL)
    assert len(user.editor.marks) == 4 and not user.window.isWindowModified()


def test_a_double_click_renames_and_the_keys_then_type(planner, lab):
    user = planner(lab)
    user.qtbot.mouseDClick(user.surface, LEFT, pos=user.pixel((1, 1)))
    user.type("<b>print dock")
    user.press("Return")
    assert list(user.editor.points.places) == ["<b>print dock", "b"]
    assert user.window.canvas.tool == "place"


def test_a_name_that_is_being_typed_is_saved_too(planner, lab):
    user = planner(lab)
    user.click((1, 1))
    user.press("F2")
    user.type("door")
    user.press("S", CONTROL)
    assert "door: [1, 1]" in lab.read_text()


@pytest.mark.parametrize(("text", "x"), [("2,5", 2.5), ("far", 1), ("nan", 1)])
def test_a_coordinate_can_be_typed(planner, lab, text, x):
    user = planner(lab)
    table = user.window.list
    table.editItem(table.item(0, X))
    user.type(text)
    user.press("Return")
    assert user.editor.points.places["a"] == (x, 1) and table.item(0, X).text() == f"{x:.2f}"
    assert ("metres" in user.window.statusBar().currentMessage()) == (x == 1)


def test_a_point_in_a_wall_shows_at_once_and_saving_it_asks(planner, lab, dialogs):
    user, before = planner(lab), lab.read_text()
    user.qtbot.mouseMove(user.surface, user.pixel((4.5, 3)))
    assert "not on free floor" in user.window.readout.text()
    user.drag((1, 1), (4.5, 3))
    user.qtbot.mouseMove(user.surface, user.pixel((8, 1)))
    assert "is in a wall" in user.window.faults.text()
    halo = user.colour((4.5, 3), shift=9)
    assert halo.red() > halo.blue() + 30
    dialogs.answer = Button.Cancel
    user.press("S", CONTROL)
    assert "is in a wall" in dialogs.asked[0] and lab.read_text() == before


@pytest.mark.parametrize(
    ("answer", "closes", "places"),
    [(Button.Cancel, False, 2), (Button.Discard, True, 2), (Button.Save, True, 3)],
)
def test_closing_with_unsaved_changes_asks(planner, lab, dialogs, answer, closes, places):
    user = planner(lab)
    user.click((7, 1))
    dialogs.answer = answer
    assert user.window.close() == closes
    assert len(dialogs.asked) == 1 and len(PointEditor(lab).points.places) == places


def test_the_window_stays_open_if_saving_fails(planner, lab, dialogs):
    user = planner(lab)
    user.click((7, 1))
    lab.unlink()
    dialogs.answer = Button.Save
    assert not user.window.close() and "gone" in dialogs.asked[-1]


def test_a_built_in_scenario_is_saved_under_a_new_name(planner, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (tmp_path / "mine", ""))
    user = planner("corridor")
    user.click((15, 2))
    user.qtbot.mouseClick(user.window.save_button, LEFT)
    assert Scenario.load(tmp_path / "mine.yaml").places["place 7"] == pytest.approx((15, 2), 0.05)
    assert user.window.windowTitle().startswith("mine.yaml")


def test_a_turned_map_far_from_the_origin_is_drawn_in_world_coordinates(planner, tmp_path):
    cells = np.zeros((60, 200), int)
    cells[:, 100:104] = 100  # a wall 5 m along the map's own x, which points north
    east, north = 500_000, 5_900_000
    GridMap(cells, 0.05, (east, north, math.pi / 2)).save(tmp_path / "turned.yaml")
    user = planner(tmp_path / "turned.yaml")
    user.click((east - 1, north + 1))
    assert user.at("place") - (east, north) == near((-1, 1))
    assert user.colour((east - 1.4, north + 5.05)).name() == LIGHT.wall
    assert user.colour((east + 1.4, north + 5.05)).name() == LIGHT.solid
    assert user.window.canvas.getAxis("left").tickStrings([north + 2.0], 1, 2) == ["5900002"]


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_map_is_saved_as_a_picture(qapp, hrsi, lab, suffix):
    picture = lab.with_name(f"plan{suffix}")
    code, output, _ = hrsi("view", lab, "--save", picture, "--json")
    assert code == 0 and [each["xy"] for each in json.loads(output)["points"]][:1] == [[1, 1]]
    if suffix == ".png":
        colours = {rgb for _, rgb in Image.open(picture).convert("RGB").getcolors(10**6)}
        assert {tuple(bytes.fromhex(ink[1:])) for ink in (LIGHT.human, LIGHT.robot)} <= colours
    if suffix == ".svg":
        assert all(word in picture.read_text() for word in ("x (m)", ">10<", "2 places"))


def test_viewing_a_scenario_imports_none_of_its_classes(qapp, hrsi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map_trap.py").write_text("")
    (tmp_path / "study.yaml").write_text(
        "extends: corridor\npeople: {intentions: {'map_trap:A': 1}, model: 'map_trap:B'}\n"
        "robot: {controller: 'map_trap:C', perception: {detector: 'map_trap:D'}}"
    )
    assert hrsi("view", "study.yaml", "--places", "--save", "a.png")[0] == 0
    editor = PointEditor("study.yaml")
    editor.add("dock", (5, 1.3))
    editor.save()
    assert "map_trap" not in sys.modules


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lab.yaml", "--save", "lab.png", "--force"], "the map's own image"),
        (["lab.yaml", "--save", "a.mp4"], ".png, .svg, .pdf"),
        (["lab.yaml", "--save", "a.png", "--time", "0"], "--time is for a replay"),
        (["lab.yaml", "office", "--save", "a.png"], "Name one map"),
        (["--places"], "Name one map"),
        (["nowhere", "--places"], "no such scenario file"),
        (["broken.yaml", "--save", "a.png"], "resolution is missing"),
        (["lab.png", "--save", "a.png"], "YAML file"),
    ],
)
def test_bad_input_gets_one_message(qapp, hrsi, lab, monkeypatch, arguments, message):
    monkeypatch.chdir(lab.parent)
    lab.with_name("broken.yaml").write_text("image: lab.png\n")
    code, output, errors = hrsi("view", *arguments)
    assert (code, output) == (2, "") and message in " ".join(errors.split())
    assert GridMap.load(lab).free.shape == (122, 202)


@pytest.mark.parametrize("name", ["stata_basement/stata_basement", "g4s_office/g4s_y2"])
def test_a_real_map_shows_points_on_its_floor(planner, shared, name):
    user = planner(shared(f"data/maps/{name}.yaml"))
    assert not user.editor.faults and len(user.editor.routes[0]) == len(user.at("waypoint")) > 1
    assert user.editor.grid.is_free(user.at("place")).all()
