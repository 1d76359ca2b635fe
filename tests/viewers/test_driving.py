import json
import math
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from hrsi_sim import Scenario
from hrsi_sim.live import Live, read_trials
from hrsi_sim.pacing import Pacer
from hrsi_sim.sensors.mounting import relative
from tests.hrsi_sim.usarsim_client import Client
from viewers.driving.window import DrivingWindow

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
ROOM = Scenario(
    name="room",
    floor={"rooms": [[0, 0, 8, 6]], "obstacles": [[3.5, 3.6, 4, 4.6]]},
    places={"a": (1, 5), "b": (7, 5)},
    people={"count": 0},
    robot={"waypoints": [(2, 3), (6, 3)], "driving": {"courtesy_chance": 0, "swerve_chance": 0}},
)


class Player:
    """Works the window with real key and mouse events. The wall clock moves when they wait."""

    def __init__(self, qtbot, scenario=ROOM, **settings):
        self.qtbot, self.now = qtbot, 0.0
        self.live = Live(scenario, **settings)
        self.start = self.live.pose
        self.live._pacer = Pacer(self.live.scenario.step, clock=lambda: self.now)
        self.window = DrivingWindow(self.live)
        qtbot.addWidget(self.window)
        self.window.resize(1200, 700)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()
        self.canvas = self.window.arena.canvas

    def wait(self, seconds):
        for _ in range(round(seconds / 0.25)):
            self.now += 0.25 + 1e-9
            if self.window.session.playing:
                self.window.session._timer.timeout.emit()
        QApplication.processEvents()

    @property
    def moved(self):
        """Ahead, to the left and turned, since the start."""
        return relative(self.live.pose, self.start)

    def hold(self, seconds, *keys):
        for key in keys:
            self.qtbot.keyPress(QApplication.focusWidget(), key)
        self.wait(seconds)
        for key in keys:
            self.qtbot.keyRelease(QApplication.focusWidget(), key)
        self.qtbot.waitUntil(lambda: not self.window._releasing.isActive())

    def click(self, *xy):
        at = self.canvas.projection.point(xy).toPoint()
        self.qtbot.mouseClick(self.canvas.viewport(), LEFT, pos=at)

    def press_segment(self, seconds, right, up):
        box, viewport = self.canvas.projection.box, self.canvas.viewport()
        at = box.center().toPoint() + QPoint(
            right * int(box.width() / 3), -up * int(box.height() / 3)
        )
        self.qtbot.mousePress(viewport, LEFT, pos=at)
        self.wait(seconds)
        self.qtbot.mouseRelease(viewport, LEFT, pos=at)


def test_keys_drive_the_robot_for_as_long_as_they_are_held(qtbot):
    player = Player(qtbot, mode="direct")
    player.hold(2, Key.Key_Up)
    player.wait(2)
    assert player.moved == pytest.approx((2 * 0.55, 0, 0), abs=0.03)
    player.hold(1, Key.Key_A)
    player.wait(1)
    assert player.moved == pytest.approx((1.1, 0, 1), abs=0.03)


@pytest.mark.parametrize(("key", "wall"), [(Key.Key_Up, 8), (Key.Key_Down, 0)])
@pytest.mark.parametrize("mode", ["direct", "safeguarded"])
def test_only_the_safeguarded_robot_refuses_to_hit_a_wall(qtbot, tmp_path, mode, key, wall):
    scenario = ROOM.changed(
        {"robot.waypoints": [(2, 3), (6, 3), (6, 1)], "robot.body.max_speed": 1.5}
    )
    player = Player(qtbot, scenario, mode=mode, course=tmp_path)
    player.hold(7, key)
    gap = abs(player.live.pose[0] - wall) - 0.3
    if mode == "direct":
        assert (player.live.course.trial.contacts, gap < 0.01) == (1, True)
    else:
        assert (player.live.course.trial.contacts, 0.03 < gap < 0.15) == (0, True)
        assert "held back" in player.window.progress.text()


def test_the_safeguard_stops_for_a_person_who_joined_over_the_socket(qtbot):
    player = Player(qtbot, port=0)
    client = Client(player.live.address[1], greeted=False)
    client.send("INIT {ClassName HRSI.Avatar} {Location 4,-3,0}")
    player.hold(5, Key.Key_W)
    assert 0.3 + 0.22 < 4 - player.live.pose[0] < 0.9
    assert "{Location 4.00,-3.00,0.00}" in client.line("SEN")
    client.close()


def test_a_key_that_the_system_repeats_is_one_command(qtbot, tmp_path):
    player = Player(qtbot, course=tmp_path)
    for _ in range(5):
        qtbot.keyClick(player.window, Key.Key_Up)
    assert [entry[1] for entry in player.live.course.trial.log] == ["steer"]
    qtbot.waitUntil(lambda: player.live.course.trial.log[-1][1] == "release")


def test_segments_steer_while_pressed_and_the_centre_is_neutral(qtbot):
    player = Player(qtbot, scheme="segments")
    player.press_segment(1, 0, 0)
    player.hold(1, Key.Key_Up)
    assert player.moved == (0, 0, 0)
    player.press_segment(1, 0, 1)
    player.press_segment(1, 1, 0)
    player.wait(1)
    assert player.moved == pytest.approx((0.55, 0, -1), abs=0.06)


def test_a_click_sends_the_robot_round_an_obstacle_and_one_on_a_wall_is_refused(qtbot):
    player = Player(qtbot, mode="waypoint", scheme="click")
    player.click(3.75, 4.1)
    assert "no room" in player.window.hint.text()
    player.click(5, 5)
    player.wait(14)
    assert math.dist(player.live.pose[:2], (5, 5)) < 0.3
    assert player.live.goal is None


def test_in_the_waypoint_mode_a_key_sets_a_waypoint(qtbot):
    player = Player(qtbot, mode="waypoint")
    player.hold(0.25, Key.Key_Right)
    assert relative((*player.live.goal, 0), player.start)[:2] == pytest.approx((0, -2))


@pytest.mark.parametrize(("way", "label"), [(1.9, "passing right"), (3.0, "blocking")])
def test_a_walker_sees_their_encounter_classified_as_it_goes(qtbot, way, label):
    long = {"floor": {"rooms": [[0, 0, 14, 6]]}, "robot.waypoints": [(2, 3), (11, 3)]}
    player = Player(qtbot, ROOM.changed(long), role="person")
    player.hold(round((3 - way) / 1.3 * 4) / 4, Key.Key_Down)
    player.hold(4.5 if label == "blocking" else 6, Key.Key_Left)
    player.wait(3 if label == "blocking" else 0)
    assert player.window.verdict.text().startswith(f"Now: {label}")


def test_a_walker_finds_the_way_to_a_click(qtbot):
    player = Player(qtbot, role="person", scheme="click")
    player.click(3, 4.8)
    player.wait(6)
    assert math.dist(player.live.pose[:2], (3, 4.8)) < 0.2


def test_a_course_times_trials_from_the_first_command_and_compares_them(qtbot, tmp_path, hrsi):
    player = Player(qtbot, mode="direct", course=tmp_path, participant="P1")
    player.wait(3)
    player.hold(1, Key.Key_Up)
    player.hold(0, Key.Key_P)
    player.wait(5)
    player.hold(0, Key.Key_P)
    assert not player.window.mode.isEnabled()
    player.hold(7, Key.Key_Up)
    assert "finished" in player.window.progress.text()
    player.hold(0, Key.Key_R)
    assert player.moved == (0, 0, 0)
    player.hold(1, Key.Key_Left)
    player.window.close()
    assert sorted(read_trials(tmp_path)["completed"]) == [False, True]
    (row,) = json.loads(hrsi("trials", tmp_path, "--json")[1])
    to_the_gate = (4 - 0.6) / 0.55 + 0.55 / 0.8 / 2
    assert row["seconds"] == pytest.approx(to_the_gate, abs=0.11)
    assert [row[key] for key in ("mode", "trials", "completed", "commands")] == ["direct", 2, 1, 2]


def test_restarting_keeps_the_zoom(qtbot):
    player = Player(qtbot)
    player.hold(0, Key.Key_Minus)
    zoomed = player.canvas.projection.scale[0]
    player.hold(0, Key.Key_R)
    assert player.canvas.projection.scale[0] == pytest.approx(zoomed)


def test_a_trial_of_the_first_version_opens():
    (trial,) = read_trials(Path(__file__).parents[1] / "stored").itertuples()
    assert (trial.mode, trial.completed, trial.seconds, trial.commands) == ("direct", True, 6.6, 1)


def test_bad_choices_and_damaged_trials_are_named(hrsi, tmp_path):
    with pytest.raises(ValueError, match="Choose from direct"):
        Live(ROOM, mode="fast")
    assert "hrsi_sim.live.Live" in hrsi("drive", "corridor")[2]  # there is no display
    assert "holds no trials" in hrsi("trials", tmp_path)[2]
    (tmp_path / "trial-1.json").write_text('{"version": 1')
    assert "trial-1.json is not a trial" in hrsi("trials", tmp_path)[2]
