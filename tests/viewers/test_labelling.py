"""Correcting labels and ends, and never losing the corrections."""

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog

import qtc
from tests.viewers.scenes import person_xy, robot_xy
from viewers.dialogs import Button

TRUE_LABEL = 4  # the column of the list


@pytest.fixture
def save_as(monkeypatch):
    def choose(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))

    return choose


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_key_corrects_a_label_and_undo_takes_it_back(user):
    user.press("1")
    assert user.listed(TRUE_LABEL)[0] == "blocking"
    assert user.window.isWindowModified()
    user.press("Down")
    user.control("Z")
    assert (user.listed(TRUE_LABEL)[0], user.session.row) == ("passing left", 0)
    assert not user.window.isWindowModified()
    user.control("Y")
    assert user.viewer.intention.note.text.endswith("true label blocking")


def test_labelled_files_become_a_data_set_that_trains(
    opened, walks, tmp_path, save_as, monkeypatch, hrsi
):
    before, user = contents(walks), opened(walks)
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_: ("=waving ", True))
    user.press("A")
    user.press("Right", times=10)
    user.press("BracketLeft")
    user.press("Down")
    user.press("L")
    save_as(tmp_path / "labelled")
    user.control("S")
    saved = qtc.Dataset.load(tmp_path / "labelled")
    assert saved.labels == ["passing_left", "=waving"]
    assert saved.details["source"] == ["left.csv", "right.csv"]
    assert [each.duration for each in saved.encounters] == pytest.approx([5.0, 6.0], abs=0.11)
    assert contents(walks) == before and not user.window.isWindowModified()
    assert hrsi("train", tmp_path / "labelled", "--out", tmp_path / "model.json")[0] == 0


def test_an_end_can_move_beyond_what_the_run_recorded(user):
    user.session.seek(9.5, follow=False)
    user.press("BracketRight")
    paths = user.viewer.labeller.corrections.dataset().encounters[0]
    assert paths.times == pytest.approx(np.arange(20, 96) / 10)
    assert paths.human_xy == pytest.approx(person_xy(1, paths.times))
    assert user.session.episode.span[1] == pytest.approx(9.5)
    user.control("Z")
    assert user.session.episode.span == (2.0, 8.0)


def test_a_lengthened_encounter_keeps_to_the_pose_that_the_robot_believed(opened, run):
    run.tables["robot"][["y", "yaw"]] += 0.4
    paths = opened(run).session.source.paths(0, 1.0, 9.5)
    assert paths.times[[0, -1]].tolist() == [1.0, 9.5]
    assert paths.robot_xy == pytest.approx(robot_xy(paths.times))
    assert not paths.robot_yaw.any()


def test_typing_a_label_stops_the_clock(user, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_: ("waving", not user.session.playing))
    user.press("Space")
    user.press("L")
    assert user.listed(TRUE_LABEL)[0] == "waving"


def test_an_end_before_the_start_is_refused(user):
    user.press("BracketRight")
    assert "must end at least" in user.window.statusBar().currentMessage()
    assert not user.window.isWindowModified()


def test_a_new_label_drops_the_start_of_the_old_intention(user):
    user.press("1")
    starts = user.viewer.labeller.corrections.dataset().intention_starts
    assert starts == pytest.approx([np.nan, 23, 24], nan_ok=True)


def test_an_encounter_without_a_label_is_left_out(user):
    user.press("Delete")
    assert user.viewer.labeller.corrections.dataset().details["encounter"] == [2, 3]


def test_closing_asks_and_stays_open_unless_the_work_is_saved(user, dialogs, save_as, tmp_path):
    user.press("1")
    dialogs.answer = Button.Cancel
    assert not user.window.close()
    dialogs.answer = Button.Save
    save_as("")  # the file dialog is cancelled
    assert not user.window.close()
    (tmp_path / "thesis.tex").write_text("mine")
    save_as(tmp_path)
    assert not user.window.close()
    assert dialogs.asked[-1].startswith("Nothing was saved")
    assert (tmp_path / "thesis.tex").read_text() == "mine"
    save_as(tmp_path / "labelled")
    assert user.window.close()
    assert qtc.Dataset.load(tmp_path / "labelled").labels[0] == "blocking"


def test_opening_something_else_asks_too(user, dialogs, walks):
    user.press("1")
    dialogs.answer = Button.Cancel
    user.window.open(walks)
    assert user.listed(TRUE_LABEL)[0] == "blocking"
    dialogs.answer = Button.Discard
    user.window.open(walks / "missing.csv")
    assert user.window.isWindowModified()  # nothing took its place, so it is still there


def test_the_source_is_never_saved_over(opened, user, tmp_path, save_as, dialogs):
    user.viewer.labeller.corrections.save(tmp_path / "set")
    before, again = contents(tmp_path), opened(tmp_path / "set")
    again.press("Delete")
    dialogs.answer = Button.Yes
    for destination in ("set", "set/dataset.json", "set/encounters/more"):
        save_as(tmp_path / destination)
        again.control("S")
        assert "would change" in dialogs.asked.pop()
    assert contents(tmp_path) == before


def test_nor_is_a_data_set_whose_files_were_opened_one_by_one(opened, user, tmp_path):
    user.viewer.labeller.corrections.save(tmp_path / "set")
    again = opened(sorted((tmp_path / "set" / "encounters").iterdir()))
    again.press("A")
    with pytest.raises(ValueError, match="would change"):
        again.viewer.labeller.corrections.save(tmp_path / "set", force=True)


def test_another_data_set_is_replaced_only_when_the_user_says_so(user, tmp_path, save_as, dialogs):
    user.viewer.labeller.corrections.save(tmp_path / "set")
    user.press("1")
    save_as(tmp_path / "set")
    for dialogs.answer, label in ((Button.Cancel, "passing_left"), (Button.Yes, "blocking")):
        user.control("S")
        assert qtc.Dataset.load(tmp_path / "set").labels[0] == label
