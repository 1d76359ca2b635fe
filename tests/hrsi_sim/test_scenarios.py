import json
import re

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hrsi_sim import Scenario
from hrsi_sim.scenarios.scenario import BUILT_IN
from hrsi_sim.scenarios.site import Site
from hrsi_sim.settings.durations import parse_duration

ROOM = "floor:\n  rooms: [[0, 0, 12, 6]]\n"
TWO_ROOMS = "floor:\n  rooms: [[0, 0, 5, 6], [6, 0, 12, 6]]\n"


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return Scenario.load(tmp_path / "mine.yaml")

    return read


@pytest.mark.parametrize("name", ["corridor", "office", "hall", "month"])
def test_a_built_in_scenario_survives_being_written_out(name, load):
    scenario = Scenario.load(name)
    assert load(scenario.to_yaml()) == scenario


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROOM + "poeple: {count: 3}", 'line 3: unknown key "poeple". Did you mean "people"?'),
        (ROOM + "robot:\n  laser:\n    baems: 3", 'line 5: unknown key "robot.laser.baems". Did'),
        (ROOM + "people:\n  count: -1", "line 4: people.count is '-1'; it should be greater"),
        (ROOM + "people:\n  speed: [2, 1]", "line 4: people.speed is ['2', '1']; give one number"),
        (ROOM + "people:\n  speed: 1300", "people walk at 0.05 to 3 m/s"),
        (ROOM + "duration: soon", "line 3: duration is 'soon'; give a duration"),
        (ROOM + "step: nan", "line 3: step is 'nan'"),
        (ROOM + "version: 99", "Upgrade hrsi-sim"),
        (ROOM + "name: a\nname: b", 'line 4: "name" appears twice'),
        (ROOM + "people: [1, 2\n", "this is not valid YAML"),
        (ROOM + "people: &p [*p]", "nest over 20 deep"),
        ("floor:\n  rooms: [[0, 0, 0, 6]]", "line 2: floor.rooms[0]"),
        ("name: empty", 'give either "map"'),
        ("- 1\n- 2", 'It should hold "key: value" lines'),
        ("", "the file is empty"),
        pytest.param("[" * 50_000, "nest", id="deep"),
        pytest.param("#" * 1_000_001, "over the limit", id="large"),
    ],
)
def test_a_fault_is_named_with_its_place(load, text, message):
    with pytest.raises(ValueError, match=rf"mine\.yaml.*{re.escape(message)}"):
        load(text)


def test_aliases_cannot_multiply_without_bound(load):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(ValueError, match="fewer aliases"):
        load("\n".join(["k0: &k0 [1]", *levels]))


def test_scalars_mean_what_their_setting_needs(load):
    scenario = load(ROOM + "places: {no: [1, 1], 08:30: [2, 2]}\nrobot: {laser: {dropout: 2e-2}}")
    assert list(scenario.places) == ["no", "08:30"]
    assert scenario.robot.laser.dropout == 0.02


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_line_ends_change_nothing(load, encoding):
    text = ROOM + "name: Café\n"
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)


def test_no_break_spaces_from_a_web_page_change_nothing(load):
    assert load(ROOM.replace(" ", "\xa0")) == load(ROOM)


@given(st.text("floor:ms [],-01.e&*<{}\n\t!'\"", max_size=40))
def test_any_text_gives_a_scenario_or_an_error_that_names_the_file(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(ROOM + text)
    try:
        assert Scenario.load(path).floor is not None
    except ValueError as error:
        assert str(error).startswith(str(path))


def test_a_map_is_found_beside_its_scenario(load, tmp_path, room):
    (tmp_path / "maps").mkdir()
    room.save(tmp_path / "maps" / "my room.yaml")
    site = Site.prepare(load("map: maps/my room.yaml"), np.random.default_rng(0))
    assert (site.grid.free == room.free).all()


def test_points_that_are_left_out_are_chosen_in_one_piece_of_free_space(load, random):
    site = Site.prepare(load(TWO_ROOMS), random)
    points = np.vstack([site.waypoints, list(site.places.values())])
    assert len(site.waypoints) >= 2
    assert site.grid.is_free(points).all()
    assert (points[:, 0] > 6).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("places: {a: [1, 1], b: [5.5, 1]}", r'"b", at \[5.5, 1.0\], is in a wall'),
        ("places: {a: [1, 1], b: [8, 1]}", '"b".* cannot be reached from the place "a"'),
        ("robot: {waypoints: [[1, 1], [40, 1]]}", "waypoint 2.*off the map"),
        ("robot: {waypoints: [[1, 1], [3, 3], [1, 1]]}", "waypoint 1 is 0.00 m from waypoint 3"),
        (
            "robot: {body: {radius: 2}}\nfurniture: [{at: [2.5, 3]}, {at: [9, 3]}]",
            "no stretch of free space",
        ),
    ],
)
def test_unusable_points_are_refused(load, random, text, message):
    with pytest.raises(ValueError, match=message):
        Site.prepare(load(TWO_ROOMS + text), random)


def test_checking_a_scenario_names_all_its_unusable_points_at_once(hrsi, tmp_path):
    text = "places: {a: [5.5, 1], b: [1, 1], c: [8, 1]}\n"
    text += "other_robots: [{waypoints: [[1, 1], [40, 1]]}]"
    (tmp_path / "study.yaml").write_text(TWO_ROOMS + text)
    code, _, errors = hrsi("scenario", tmp_path / "study.yaml")
    assert code == 2
    for fault in '"a", at [5.5, 1.0], is in a wall', 'from the place "b"', "robot 1: waypoint 2":
        assert fault in errors


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), (1.5, 1.5), ("10min", 600), ("1h30m", 5400), ("8 H", 28_800), ("30d", 2_592_000)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["0", "-5", "-5s", "inf", "nan", "8 hours or so", ""])
def test_other_text_is_not_a_duration(text):
    with pytest.raises(ValueError, match="such as 90"):
        parse_duration(text)


def test_a_scenario_can_extend_another(load):
    office = Scenario.load("office")
    mine = load("extends: office\npeople: {count: 2, intentions: {none: 1}}\nplaces: {a: [1, 5]}")
    assert (mine.name, mine.floor, mine.robot) == ("mine", office.floor, office.robot)
    assert (mine.people.count, mine.people.intentions.passing) == (2, 0)
    assert list(mine.places) == [*office.places, "a"]


def test_a_new_floor_drops_the_points_of_the_old_one(load):
    mine = load("extends: office\n" + ROOM)
    assert (len(mine.floor.rooms), mine.places, mine.robot.waypoints) == (1, {}, ())


def test_a_scenario_cannot_extend_itself(load):
    with pytest.raises(ValueError, match="in a circle"):
        load("extends: mine.yaml")


def test_the_starter_scenario_is_ready_to_run(hrsi, load, random):
    assert len(Site.prepare(load(hrsi("scenario")[1]), random).places) == 3


def test_the_schema_accepts_our_scenarios_and_catches_a_misspelling(hrsi):
    validator = jsonschema.Draft202012Validator(json.loads(hrsi("scenario", "--schema")[1]))
    for text in [hrsi("scenario")[1], *(path.read_text() for path in BUILT_IN.glob("*.yaml"))]:
        validator.validate(yaml.safe_load(text))
    assert not validator.is_valid({"robot": {"battery": {"runtme": "5h"}}})
    assert not validator.is_valid({"calendar": {"visitors": [{"per_hour": 1, "dys": "mon"}]}})


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("extend: office", 'Did you mean "extends"'),
        ("robot: {modle: p2at}", 'Did you mean "model"'),
        ("people:\ncount: 4", 'line 2.*belongs under "people"'),
        ("robot: {max_speed: 1}", 'belongs under "body"'),
        ("robot: {waypoints: 3}", "should be a list"),
        ("people: {count: many}", r"valid integer\.$"),
    ],
)
def test_a_slip_gets_the_advice_that_mends_it(tmp_path, text, advice):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(ValueError, match=advice):
        Scenario.load(tmp_path / "a.yaml")


@pytest.mark.parametrize("word", ["null", "never", "no", "None", "off"])
def test_each_way_of_saying_no_keeps_no_scans(tmp_path, word):
    (tmp_path / "a.yaml").write_text(f"extends: office\nrecord: {{scans: {word}}}")
    assert Scenario.load(tmp_path / "a.yaml").record.scans is None


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "cart.yaml").write_text("name: Cart")
    (tmp_path / "base.yaml").write_text("map: ~/lab.yaml\nrobot: {model: ~/cart.yaml}")
    (tmp_path / "a.yaml").write_text("extends: ~/base.yaml")
    scenario = Scenario.load(tmp_path / "a.yaml")
    assert (scenario.map, scenario.robot.name) == (tmp_path / "lab.yaml", "Cart")
