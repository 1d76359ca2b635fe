"""Selecting or scrubbing in any panel moves the others."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.viewers.scenes import person_xy, robot_xy


def at_time(panel, time):
    return QPointF(panel.x_of(time), panel.canvas.projection.box.bottom() - 10)


def turn_wheel(canvas, notches):
    at, none = canvas.projection.box.center(), Qt.MouseButton.NoButton
    rest = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    place = canvas.viewport().mapToGlobal(at)
    wheel = QWheelEvent(at, place, QPoint(), QPoint(0, 120 * notches), none, *rest)
    QApplication.sendEvent(canvas.viewport(), wheel)


@pytest.mark.parametrize("panel", ["timeline", "intention"])
def test_clicking_a_time_moves_every_panel(user, panel):
    viewer, plot = user.viewer, user.viewer.panels[panel]
    assert viewer.timeline.card.state.label == "--++"
    user.click(plot.canvas, at_time(plot, 7.02))
    assert user.session.time == pytest.approx(7.02, abs=0.02)
    assert viewer.timeline.card.state.label == "++++"
    assert viewer.intention.legend.keys[0].text == "passing left 0.90"
    assert viewer.transport.bar.text == "0:07.0 / 0:40.0"
    assert user.colour_in_world(robot_xy(7.0) + np.array([0, 0.22])) == user.session.theme.robot


def test_dragging_scrubs_and_stops_at_the_end_of_the_encounter(user, qtbot):
    timeline, left = user.viewer.timeline, Qt.MouseButton.LeftButton
    viewport = timeline.canvas.viewport()
    qtbot.mousePress(viewport, left, pos=at_time(timeline, 3.0).toPoint())
    qtbot.mouseMove(viewport, at_time(timeline, 4.0).toPoint())
    assert user.session.time == pytest.approx(4.0, abs=0.02)
    qtbot.mouseMove(viewport, at_time(timeline, 8.1).toPoint())
    qtbot.mouseRelease(viewport, left, pos=at_time(timeline, 8.1).toPoint())
    assert user.session.time == 8.0


def test_a_row_of_the_list_jumps_to_its_encounter(user):
    user.click_row(1)
    assert user.session.time == 22.0
    assert user.viewer.timeline.card.state.label == "----"
    assert user.viewer.intention.note.text == "predicted blocking · true label passing right"
    view = user.viewer.world.canvas.projection
    assert (view.low < person_xy(2, [22, 28])).all() and (person_xy(2, [22, 28]) < view.high).all()


def test_a_state_in_the_graph_or_a_glyph_jumps_to_when_it_held(user):
    graph, timeline = user.viewer.graph, user.viewer.timeline
    user.click(graph.canvas, graph.cell(80).center())
    assert (user.session.time, timeline.card.state.number) == (6.5, 81)
    user.click(graph.canvas, graph.cell(40).center())  # never visited
    assert user.session.time == 6.5
    user.click(timeline.canvas, timeline.tiles[0].center())
    assert (user.session.time, timeline.card.state.number) == (3.5, 9)


def test_clicking_a_person_chooses_their_encounter_and_keeps_the_time(user):
    user.session.seek(25.0)
    assert user.session.entry["person"] == 2  # the closer of two
    canvas = user.viewer.world.canvas
    user.click(canvas, canvas.projection.point(person_xy(3, 25.0)[0]))
    assert (user.session.entry["person"], user.session.time) == (3, 25.0)
    assert user.viewer.encounters.list.selectionModel().selectedRows()[0].row() == 2


def test_clicking_a_path_goes_to_when_the_agent_was_there(user):
    canvas = user.viewer.world.canvas
    user.click(canvas, canvas.projection.point(person_xy(1, 6.0)[0]))
    assert user.session.time == pytest.approx(6.0)


def test_the_time_bar_brings_up_the_encounter_that_is_going_on(user):
    bar = user.viewer.transport.bar
    user.click(bar, QPointF(bar.track.left() + bar.track.width() * 22.5 / 40, 14))
    assert user.session.time == pytest.approx(22.5, abs=0.2)
    assert user.viewer.timeline.note.text.startswith("encounter 2")


def test_space_plays_and_pauses(user, qtbot):
    user.press("Space")
    qtbot.waitUntil(lambda: user.session.time > 2.05)
    user.press("Space")
    stopped = user.session.time
    qtbot.wait(60)
    assert user.session.time == stopped


def test_speed_goes_from_a_tenth_to_a_thousand_and_playing_stops_at_the_end(user, qtbot):
    user.press("Minus", times=12)
    assert user.session.speed == 0.1
    user.press("Plus", times=12)
    assert user.viewer.transport.speed.currentText().startswith("1000")
    user.click(user.viewer.transport.button)
    qtbot.waitUntil(lambda: not user.session.playing)
    assert user.session.time == 40.0


def test_arrows_step_through_time_and_encounters(user):
    user.press("Right", times=3)
    user.press("Left")
    user.press("Right", Qt.KeyboardModifier.ShiftModifier)
    assert user.session.time == pytest.approx(4.2)
    user.press("Down", times=5)
    assert user.session.entry["person"] == 3
    user.press("Up")
    assert user.session.entry["person"] == 2


def test_the_wheel_zooms_the_world_until_f_follows_again(user):
    canvas = user.viewer.world.canvas
    before = canvas.projection.scale[0]
    turn_wheel(canvas, 2)
    user.press("Right")
    assert canvas.projection.scale[0] > 1.3 * before
    user.press("F")
    assert canvas.projection.scale[0] == pytest.approx(before, rel=0.01)


def test_the_wheel_zooms_both_time_plots_alike(user):
    turn_wheel(user.viewer.timeline.canvas, 3)
    first, second = (
        user.viewer.panels[name].canvas.projection for name in ("timeline", "intention")
    )
    assert first.high[0] - first.low[0] < 4.0
    assert (second.low[0], second.high[0]) == pytest.approx((first.low[0], first.high[0]), abs=0.02)


def test_only_the_times_around_the_clock_are_read(opened, run):
    run.simulated_seconds = 86_400.0
    opened(run).session.seek(50_000.0)
    spans = [(start, end) for name, start, end in run.requests if name in ("truth", "tracks")]
    assert spans and all(start is not None and end - start < 60 for start, end in spans)


def test_a_part_that_cannot_be_read_pauses_and_says_why(user, run, monkeypatch):
    def damaged(time):
        raise ValueError("scans/000003.parquet is damaged")

    user.press("Space")
    monkeypatch.setattr(run, "scan_at", damaged)
    user.click(user.viewer.transport.bar)
    assert not user.session.playing
    assert user.window.statusBar().currentMessage() == "scans/000003.parquet is damaged"
