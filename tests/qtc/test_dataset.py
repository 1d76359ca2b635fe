import numpy as np
import pytest

import qtc
from tests.qtc.scenes import scene

WALK, BLOCK = scene("passing_left"), scene("blocking")


def test_a_data_set_loads_as_it_was_saved(tmp_path):
    details = {
        "map": ["=cmd()", "007", 'a,"b"\nc'],
        "seed": [1, 2, 3],
        "robot_stopped": [True, False, None],
        "intention_start": [-0.5, None, 1e-05],
    }
    labels = ["+left", "none", "#1"]
    qtc.Dataset([WALK, None, BLOCK], labels, details, [WALK, WALK, BLOCK]).save(tmp_path / "set")
    loaded = qtc.Dataset.load(tmp_path / "set")
    assert loaded.labels == labels
    assert {name: loaded.details[name] for name in details} == details
    assert loaded.encounters[1] is None
    np.testing.assert_array_equal(loaded.encounters[2].rows(), BLOCK.rows())
    np.testing.assert_array_equal(loaded.truths[1].rows(), WALK.rows())
    index = (tmp_path / "set" / "index.csv").read_text()
    assert "'=cmd()" in index
    assert "least_time_to_collision" in index


def test_text_that_looks_like_something_else_stays_text(tmp_path):
    texts = ["NA", "null", "?", "none", "true", "1,5", "first line\n# second"]
    qtc.Dataset([None] * len(texts), texts, {"note": texts}).save(tmp_path / "set")
    loaded = qtc.Dataset.load(tmp_path / "set")
    assert loaded.labels == loaded.details["note"] == texts


def test_saving_replaces_only_a_data_set_and_only_when_forced(tmp_path):
    qtc.Dataset([WALK, WALK], "ab").save(tmp_path / "set")
    with pytest.raises(FileExistsError, match="--force"):
        qtc.Dataset([WALK], "c").save(tmp_path / "set")
    qtc.Dataset([WALK], "c").save(tmp_path / "set", force=True)
    assert qtc.Dataset.load(tmp_path / "set").labels == ["c"]
    assert [path.name for path in tmp_path.iterdir()] == ["set"]
    with pytest.raises(FileExistsError, match="not a data set"):
        qtc.Dataset([WALK], "c").save(tmp_path, force=True)


def test_folders_named_by_class(tmp_path):
    WALK.save(tmp_path / "pass" / "ann" / "1.csv")
    BLOCK.save(tmp_path / "block" / "bo" / "1.CSV")
    (tmp_path / "pass" / "._1.csv").write_bytes(b"\0\5")
    loaded = qtc.Dataset.load(tmp_path)
    assert (loaded.labels, loaded.details["folder"]) == (["block", "pass"], ["bo", "ann"])


def test_an_index_leaves_out_unlabelled_rows_and_names_a_missing_file(tmp_path):
    WALK.save(tmp_path / "a" / "1.csv")
    index = tmp_path / "list.csv"
    index.write_text("File;Person;Label;Other\na\\1.csv;4;pass;\ngone.csv;5;;x\n")
    loaded = qtc.Dataset.load(index)
    assert (loaded.labels, loaded.detail("person")) == (["pass"], [4])
    with pytest.raises(ValueError, match=r"line 3: there is no file 'gone\.csv'"):
        qtc.Dataset.load(index, label_column="other")


def test_an_index_without_labels_is_told_so(write):
    with pytest.raises(ValueError, match="needs the columns file and label"):
        qtc.Dataset.load(write("file,person\na.csv,ann\n", "index.csv"))


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text('{"format": "hrsi-sim data set", "version": 99}')
    with pytest.raises(ValueError, match="version 99"):
        qtc.Dataset.load(tmp_path)


def test_windows_have_one_length_and_carry_labels(tmp_path):
    windows = qtc.Dataset([WALK, None, scene("blocking", 25)], "abc").windows(2.0, 1.0)
    assert windows.human_xy.shape == (10, 21, 2)
    assert windows.human_xy[1] == pytest.approx(WALK.human_xy[10:31])
    assert windows.time_to_closest[:2] == pytest.approx([1.5, 0.5])
    assert set(windows.states[-1]) == {41}
    windows.save(tmp_path / "windows.npz")
    assert np.load(tmp_path / "windows.npz")["labels"].tolist() == ["a"] * 5 + ["c"] * 5
    with pytest.raises(ValueError, match=r"length \(inf s\)"):
        qtc.Dataset([WALK], "a").windows(np.inf)


def test_an_index_from_a_spreadsheet_keeps_its_classes_and_times(tmp_path):
    WALK.save(tmp_path / "a.csv")
    rows = ["File;Label;Intention Start", "a.csv;caf\u00e9;1,5", "a.csv;cafe\u0301;2.5E+00"]
    (tmp_path / "index.csv").write_text("\n".join([*rows, "a.csv;b;n/a", "a.csv;B;"]), "utf-8")
    with pytest.warns(UserWarning, match="'b' and 'B' count as two classes"):
        loaded = qtc.Dataset.load(tmp_path)
    assert loaded.labels == ["caf\u00e9", "caf\u00e9", "b", "B"]
    np.testing.assert_array_equal(loaded.intention_starts, [1.5, 2.5, np.nan, np.nan])
    (tmp_path / "index.csv").write_text("\n".join([*rows, "a.csv;b;soon"]), "utf-8")
    with pytest.raises(ValueError, match=r"index\.csv, line 4: 'soon'"):
        qtc.Dataset.load(tmp_path)
