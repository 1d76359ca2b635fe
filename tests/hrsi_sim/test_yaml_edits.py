"""Changing values in a user's YAML file touches nothing else."""

import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hrsi_sim.settings.yaml_edits import YamlText

BLOCK = """\
# head
name: "a # in quotes"   # one
places:    # two
    door:  [1.50, 2]    # three
    # four
    desk:
      - 3   # five
      - 4
    hall: [5, 6]

# six
robot:
  waypoints:
  - [1, 1]  # seven
  - door
  - [2, 2]  # eight
  body: {radius: 0.250}
duration: 08:30 # nine"""
FLOW = """\
{name: a, places: {door: [1.5, 2],  # one
   desk: [3, 4], hall: [5, 6]},  # two
 robot: {waypoints: [[1, 1], door,  # three
   [2, 2],], body: {radius: 0.25}}}
"""
BARE = "places:  # one\nrobot: {}\nname: |\n  text\n"


def changed(path, text, change, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    file = YamlText(path)
    return file.holding(file.values | change).decode(encoding)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.yaml"


def test_a_moved_point_changes_one_number(path):
    places = {"door": (1.5, 2.25), "desk": (3, 4), "hall": (5, 6)}
    assert changed(path, BLOCK, {"places": places}) == BLOCK.replace("1.50, 2]", "1.50, 2.25]")


def test_a_renamed_point_keeps_its_line_and_comment(path):
    places = {"no: way": (1.5, 2), "desk": (3, 4), "hall": (5, 6)}
    assert changed(path, BLOCK, {"places": places}) == BLOCK.replace("door: ", "'no: way': ")


def test_the_comment_of_a_deleted_point_stays_and_a_new_one_is_indented_alike(path):
    text = changed(path, BLOCK, {"places": {"desk": (3, 4), "hall": (5, 6), "lift": (7.0, 8.0)}})
    expected = BLOCK.replace("door:  [1.50, 2]    ", "")
    assert text == expected.replace("[5, 6]\n", "[5, 6]\n    lift: [7.0, 8.0]\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_encoding_and_the_line_ends_stay(path, encoding):
    before = "%YAML:1.0\r\n# Büro\r\nimage:\tmap.pgm\r\n"
    text = changed(path, before, {"places": {"Küche 厨房": (1.0, 2.0)}}, encoding)
    assert text.startswith(before) and text.count("\n") == text.count("\r\n") == 5
    assert yaml.safe_load(text.removeprefix(before)) == {"places": {"Küche 厨房": [1, 2]}}


def test_an_alias_keeps_its_value_when_its_anchor_moves(path):
    text = changed(path, "a: &home [1, 2]\nb: *home\n", {"a": (5.0, 2.0)})
    assert yaml.load(text, yaml.BaseLoader) == {"a": ["5.0", "2"], "b": ["1", "2"]}


def test_deleting_an_anchor_that_is_in_use_is_refused(path):
    with pytest.raises(ValueError, match="without harm"):
        changed(path, "a: {x: &home [1, 2], y: 3}\nb: *home\n", {"a": {"y": 3}})


POINTS = st.tuples(*[st.sampled_from(["1", "2", "3", "4", "-1.5"])] * 2).map(list)
NAMES = st.sampled_from(["door", "desk", "hall", "no", "1", "a, b]", "x: #y", "null", "ü"])


@given(
    st.sampled_from([BLOCK, FLOW, BARE]),
    st.dictionaries(NAMES, POINTS | st.none(), max_size=5),
    st.lists(POINTS | st.just("door"), max_size=5),
    st.sampled_from([{}, {"dock": ["1", "2"]}]),
)
def test_any_points_are_read_back_with_every_comment(tmp_path_factory, text, places, stops, dock):
    path = tmp_path_factory.mktemp("edit") / "file.yaml"
    before = yaml.load(text, yaml.BaseLoader)
    change = {"places": places, "robot": before["robot"] | {"waypoints": stops} | dock}
    after = changed(path, text, change)
    change["places"] = {name: xy or "null" for name, xy in places.items()}
    assert yaml.load(after, yaml.BaseLoader) == before | change
    assert sorted(re.findall(r"# \w+", after)) == sorted(re.findall(r"# \w+", text))
