import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from hrsi_sim.mocap import GaitCycle, Walker
from tests.hrsi_sim import captures
from viewers import GaitViewer
from viewers.pictures import settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def viewer(qtbot):
    made = GaitViewer(Walker(GaitCycle.load("cmu")))
    qtbot.addWidget(made)
    settle(made, (1100, 520))
    return made


def test_dragging_round_the_plane_walks_a_stride_at_that_speed(qtbot, viewer):
    walker, canvas = viewer.figure, viewer.plane.viewport()
    pixels = [viewer.plane.projection.point(xy).toPoint() for xy in walker.loop(0.6)[::20]]
    qtbot.mousePress(canvas, LEFT, pos=pixels[0])
    start = walker.x
    for pixel in (*pixels[1:], pixels[0]):
        qtbot.mouseMove(canvas, pixel)
        viewer.tick()  # the clock must not take the figure from the mouse
    assert walker.x - start == pytest.approx(2 * walker.cycle.step_length(0.6), rel=0.02)
    assert float(viewer.readout.text().split()[0]) == pytest.approx(0.6, abs=0.03)
    qtbot.mouseRelease(canvas, LEFT, pos=pixels[0])
    start = walker.x
    for _ in range(30):
        viewer.tick()
    assert walker.x - start == pytest.approx(0.6, abs=0.03)


def test_space_sets_it_walking_and_the_middle_makes_it_stand(qtbot, viewer):
    start = viewer.figure.x
    qtbot.keyClick(viewer, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: viewer.figure.x > start)
    middle = viewer.plane.projection.point((0, 0)).toPoint()
    qtbot.mouseClick(viewer.plane.viewport(), LEFT, pos=middle)
    assert viewer.figure.speed < 0.01


def test_the_command_draws_a_captured_walk(qapp, hrsi, tmp_path):
    (tmp_path / "walk.bvh").write_text(captures.bvh())
    assert hrsi("view", tmp_path / "walk.bvh", "--save", tmp_path / "gait.png")[0] == 0
    pixels = np.asarray(Image.open(tmp_path / "gait.png").convert("RGB"))
    assert (pixels[:, :550] == (0x00, 0x9E, 0x73)).all(axis=2).sum() > 300  # the loop
    assert (pixels[:, 550:] == (0x00, 0x72, 0xB2)).all(axis=2).sum() > 300  # the right leg
