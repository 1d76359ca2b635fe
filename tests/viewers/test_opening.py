"""Every kind of source, from a path, a menu or a drop."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QVBoxLayout, QWidget

import qtc
import viewers
from tests.tracking.scenes import walk
from tests.viewers.scenes import head_on
from tracking.recordings.writer import write_bag


def test_a_trajectory_file_shows_the_states_that_encode_gives(opened, walks):
    user = opened(walks / "left.csv")
    assert user.session.episode.sequence.labels == head_on().encode().labels
    assert user.viewer.transport.bar.text == "0:00.0 / 0:06.0"
    assert user.listed(2) == ["passing left"]


@pytest.mark.parametrize("name", ["set", "set/index.csv", "set/dataset.json"])
def test_a_data_set_lists_a_missed_encounter_as_a_mistake(opened, tmp_path, name):
    qtc.Dataset([head_on(), None], ["passing_left", "blocking"]).save(tmp_path / "set")
    user = opened(tmp_path / name)
    user.press("M")
    user.click_row(0)
    assert user.listed(2) == ["\N{MULTIPLICATION SIGN} missed"]
    assert "never seen" in user.viewer.timeline.absence()


def test_folders_named_for_classes_give_the_labels(tmp_path):
    head_on().save(tmp_path / "mine" / "a.csv")
    head_on().save(tmp_path / "yours" / "a.csv")
    table = viewers.open_source(tmp_path).encounters
    assert table[["name", "true_label"]].values.tolist() == [
        ["mine/a", "mine"],
        ["yours/a", "yours"],
    ]


def test_a_recording_is_tracked_and_its_clock_starts_at_its_first_scan(opened, tmp_path):
    with write_bag(tmp_path / "walk.bag") as bag:
        for scan in walk([((4.5, 1.0), (-1.0, 0.0))], 4.0):
            bag.scan("/scan", "laser", replace(scan, time=1.7e9 + scan.time))
    user = opened(tmp_path / "walk.bag")
    user.session.seek(2.1)
    frame = user.session.frame
    assert frame.tracks.positions == pytest.approx(np.array([(2.5, 1.0)]), abs=0.15)
    assert np.hypot(*(frame.legs - (2.5, 1.0)).T).min() < 0.4
    assert user.viewer.timeline.card.state.label == "-0+0"


def test_a_real_recording_and_real_trajectories_open(shared):
    assert len(viewers.open_source(shared("data/lincoln/expert/pbl")).encounters) > 10
    bag = shared("data/laser/leg-tracker-training/demo_stationary_simple_environment.bag")
    assert len(viewers.open_source(bag).encounters) > 3


@pytest.mark.parametrize(
    ("text", "variant"), [("-0-0 +0+0", "c"), ("-- ++", "b"), ("-- --+0", "bc")]
)
def test_written_states_of_any_variant_can_be_shown(opened, text, variant):
    user = opened(text)
    user.press("Right", times=15)
    assert user.session.episode.sequence.variant == variant
    assert user.viewer.timeline.card.state.label == text.split()[1]


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qt has no other constructor
def test_files_that_are_dropped_open(opened, walks, qtbot):
    user, data = opened(None), QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in sorted(walks.iterdir())])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(200, 200), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(200, 200), *rest))
    qtbot.waitUntil(lambda: user.listed() == ["left", "right"])


def test_the_menu_opens_a_file_and_a_bad_one_changes_nothing(user, walks, dialogs, monkeypatch):
    (walks / "notes.csv").write_text("nothing to see")
    for name, listed in (("notes.csv", ["1", "2", "3"]), ("left.csv", ["left"])):
        chosen = [str(walks / name)], ""
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, chosen=chosen: chosen)
        user.control("O")
        assert user.listed() == listed
    assert len(dialogs.asked) == 1 and "notes.csv" in dialogs.asked[0]


def test_a_viewer_and_a_lone_panel_work_inside_another_program(qtbot, run):
    host, session = QWidget(), viewers.Session(viewers.open_source(run))
    viewer, timeline = viewers.Viewer(session), viewers.TimelinePanel(session)
    column = QVBoxLayout(host)
    column.addWidget(viewer)
    column.addWidget(timeline)
    qtbot.addWidget(host)
    with qtbot.waitActive(host):
        host.show()
        host.activateWindow()
    viewer.setFocus()
    qtbot.keyClick(viewer, Qt.Key.Key_Down)
    assert timeline.card.state.label == "----"
    assert not host.styleSheet() and not QApplication.instance().styleSheet()
