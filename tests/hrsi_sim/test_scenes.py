import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from hrsi_sim.scenes import (
    ObjectNode,
    Relation,
    RootNode,
    Scene,
    SceneModel,
    SceneObject,
    office_desk,
    read_scenes,
    write_scenes,
)
from hrsi_sim.scenes.files import as_plain

EXAMPLES, STORED = Path(__file__).parents[2] / "examples", Path(__file__).parents[1] / "stored"

VIEWER = np.array([0, -2.5, 1.698])
SECTORS = ["back", "back_left", "left", "front_left", "front", "front_right", "right", "back_right"]
CELLS = [
    ["south_west", "south", "south_east"],
    ["west", "center", "east"],
    ["north_west", "north", "north_east"],
]


def as_published(scene, name, landmark):
    """The published definition, on a table 2 by 1 m and 0.75 m high."""
    thing = scene[name]
    if landmark == "table":
        return CELLS[int((thing.y + 0.5) * 3)][int((thing.x + 1) * 1.5)], None
    at, mark = (np.array([e.x, e.y, 0.75 + e.size[2] / 2]) for e in (thing, scene[landmark]))
    turn = np.angle(complex(*(at - mark)[:2]) / complex(*(mark - VIEWER)[:2]), deg=True)
    close = math.dist(at, mark) < 0.3 * math.dist(mark, VIEWER)
    return SECTORS[round(turn / 45) % 8], "close" if close else "distant"


def assert_sound(scene):
    for asked in scene.requested:
        found = scene.relation(asked.name, asked.landmark)
        assert (found.direction, found.distance) == as_published(scene, asked.name, asked.landmark)
        assert asked.direction in (None, found.direction)
        assert asked.distance in (None, found.distance)
    outlines = [shapely.Polygon(each.corners) for each in scene.values()]
    assert shapely.covers(shapely.box(-1, -0.5, 1, 0.5), outlines).all()
    assert not any(a.intersects(b) for a, b in itertools.combinations(outlines, 2))


@pytest.fixture
def desk():
    table = RootNode("table")
    monitor, keyboard, cup = ObjectNode("monitor"), ObjectNode("keyboard"), ObjectNode("cup")
    table.add(monitor, "north")
    monitor.add(keyboard, "front")
    keyboard.add(cup, "right", "close")
    cup.set_yaw(0.4)
    return table


@pytest.fixture(scope="module")
def desks():
    return [office_desk(seed) for seed in range(250)]


@pytest.fixture(scope="module")
def model(desks):
    return SceneModel().fit(desks[:150])


def test_the_viewer_stands_to_the_south_and_a_seed_repeats(desk):
    scene = desk.place_objects(seed=0)
    assert scene["monitor"].position[1] > scene["keyboard"].position[1]
    assert scene["cup"].position[0] > scene["keyboard"].position[0]
    assert scene["cup"].yaw == 0.4
    assert Relation("cup", "keyboard", "right", "close") in scene.describe()
    assert scene == desk.place_objects(seed=0) != desk.place_objects(seed=1)


def test_every_requested_relation_holds_over_a_thousand_scenes():
    anchors = [anchor for row in CELLS for anchor in row if anchor != "center"]
    for seed in range(1000):
        table, laptop, cup = RootNode("table"), ObjectNode("laptop"), ObjectNode("cup")
        table.add(laptop, "center").add(ObjectNode("pc"), anchors[seed % 8])
        laptop.add(cup, SECTORS[seed // 8 % 8], "close")
        laptop.add(ObjectNode("bottle"), ("left", "right")[seed // 64 % 2], "distant")
        cup.add(ObjectNode("mouse"), ("left", "right")[seed // 128 % 2])
        scene = table.place_objects(seed)
        assert len(scene.requested) == 5
        assert_sound(scene)


def test_a_description_that_cannot_be_met_names_the_relation():
    monitor = ObjectNode("monitor").add(ObjectNode("keyboard"), "front")
    monitor.add(ObjectNode("cup"), "Behind", "distant")
    with pytest.raises(ValueError, match='no room for "cup" back, distant of "monitor"'):
        RootNode("table").add(monitor, "north").place_objects()


def test_mistakes_in_a_description_are_named(desk):
    cup, book = ObjectNode("cup"), ObjectNode("book")
    with pytest.raises(ValueError, match='Did you mean "front_left"'):
        cup.add(book, "frnt left")
    with pytest.raises(ValueError, match='"teapot" has no default size'):
        ObjectNode("teapot")
    with pytest.raises(ValueError, match="goes round in a circle"):
        book.add(cup.add(book, "left"), "right")
    with pytest.raises(ValueError, match='Two things are called "cup"'):
        desk.add(cup).place_objects()


def test_static_objects_seldom_shift_and_dynamic_ones_often_change_sides(desk):
    days = desk.over_days(200, seed=2)
    assert days[0] == desk.place_objects(seed=2)
    for day in days:
        assert_sound(day)
    shifts = np.hypot(*np.diff([day["monitor"].position for day in days], axis=0).T)
    assert 0.01 < (shifts > 0).mean() < 0.1
    assert shifts.max() < 0.1
    assert {day.relation("keyboard", "monitor").direction for day in days} == {"front"}
    sides = np.array([day.relation("cup", "keyboard").direction for day in days])
    assert (sides[1:] != sides[:-1]).mean() == pytest.approx(0.7, abs=0.1)


def test_office_desks_have_the_statistics_of_real_ones(desks):
    for kind, share, distance in ("keyboard", 54 / 60, 0.39), ("mouse", 53 / 60, 0.55):
        assert np.mean([kind in desk for desk in desks]) == pytest.approx(share, abs=0.06)
        pairs = [(d[kind], d["monitor"]) for d in desks if kind in d and "monitor" in d]
        distances = [math.dist(a.position, b.position) for a, b in pairs]
        assert np.mean(distances) == pytest.approx(distance, abs=0.03)


def test_a_learned_density_finds_a_known_habit():
    def scene(x, cup_x):
        monitor = SceneObject("monitor", "monitor", 0, x, (0.5, 0.2, 0.4))
        return Scene([monitor, SceneObject("cup", "cup", cup_x, x, (0.1, 0.1, 0.1))])

    ys = np.linspace(-0.3, 0.3, 40)
    model = SceneModel().fit(scene(y, 0.5 if n % 4 else -0.9) for n, y in enumerate(ys))
    assert model.relations("cup", "monitor") == {
        ("right", "close"): 0.75,
        ("left", "distant"): 0.25,
    }
    assert model.where("cup", "monitor").most_likely == pytest.approx((0.5, 0), abs=0.01)
    # Seen from the south, the right of a monitor in the east lies a little to the south.
    density = model.where("cup", SceneObject("screen", "monitor", 0.7, -0.1, (0.5, 0.2, 0.4)))
    assert density.most_likely == pytest.approx((0.7 + 0.48, -0.1 - 0.14), abs=0.01)
    x, y, values = density.grid()
    assert values.sum() * (x[1] - x[0]) * (y[1] - y[0]) == pytest.approx(1, abs=0.02)


def test_landmarks_predict_objects_on_unseen_desks_better_than_the_table_does(desks, model):
    unseen = [desk for desk in desks[150:] if "mouse" in desk]
    given_all = np.mean([np.log(model.where("mouse", d)(d["mouse"].position)) for d in unseen])
    given_none = np.mean([np.log(model.where("mouse")(d["mouse"].position)) for d in unseen])
    assert given_all > given_none + 0.5 > np.log(1 / 2) + 0.5


def test_sampled_scenes_are_sound_new_in_structure_and_like_the_examples(desks, model):
    def structure(scene):
        return frozenset((each.name, each.landmark) for each in scene.requested)

    scenes = [model.sample(seed) for seed in range(150)]
    for scene in scenes:
        assert_sound(scene)
    assert len(set(map(structure, scenes)) - set(map(structure, desks))) > 20
    again = SceneModel().fit(scenes)
    assert again.presence["papers"] == pytest.approx(model.presence["papers"], abs=0.1)
    assert again.relations("keyboard", "monitor")["front", "close"] > 0.85


def test_the_command_draws_learns_and_keeps_names_as_text(hrsi, tmp_path):
    examples, picture = tmp_path / "desks.json", tmp_path / "desks.svg"
    assert hrsi("generate", "scene", "--count", 20, "--out", examples)[0] == 0
    assert read_scenes(examples)[3] == office_desk(3)
    assert "--force" in hrsi("generate", "scene", "--out", examples)[2]
    learned = "--learn", examples, "--where", "mouse", "--picture", picture, "--json"
    assert json.loads(hrsi("generate", "scene", *learned)[1])["count"] == 1
    _, out, _ = hrsi("generate", "scene", EXAMPLES / "desk.yaml", "--days", 3, "--json")
    assert [len(day["objects"]) for day in json.loads(out)["scenes"]] == [6, 6, 6]
    (tmp_path / "odd.yaml").write_text(r"objects: {'[b]$\x$<i>': {kind: cup}}")
    code, out, _ = hrsi("generate", "scene", tmp_path / "odd.yaml", "--picture", picture, "--force")
    assert code == 0
    assert r"[b]$\x$<i>" in out


def test_a_mistake_in_a_file_gets_its_line(hrsi, tmp_path):
    (tmp_path / "desk.yaml").write_text("objects:\n  pc: {}\n  cup: {at: rihgt, of: pc}\n")
    code, _, error = hrsi("generate", "scene", tmp_path / "desk.yaml")
    assert code == 2
    assert error.endswith(
        "line 3: in objects.cup, 'rihgt' is no direction. Did you mean \"right\"?\n"
    )


def test_stored_scenes_still_open(tmp_path):
    scenes = read_scenes(STORED / "scenes-1.json")
    assert scenes[0].relation("cup", "keyboard") == Relation("cup", "keyboard", "right", "close")
    write_scenes(scenes, tmp_path / "again.json")
    assert list(map(as_plain, read_scenes(tmp_path / "again.json"))) == list(map(as_plain, scenes))


@given(data=st.data())
def test_a_damaged_scene_file_gives_scenes_or_an_error_that_names_it(tmp_path_factory, data):
    document = section = json.loads((STORED / "scenes-1.json").read_text())
    while True:
        key = data.draw(
            st.sampled_from(list(section if type(section) is dict else range(len(section))))
        )
        if not (isinstance(section[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        section = section[key]
    section[key] = data.draw(
        st.none() | st.floats() | st.integers() | st.text() | st.lists(st.floats())
    )
    path = tmp_path_factory.getbasetemp() / "damaged-scenes.json"
    path.write_text(json.dumps(document))
    try:
        for scene in read_scenes(path):
            assert len(scene.describe()) == len(scene) ** 2
    except ValueError as error:
        assert str(path) in str(error)


def test_scenes_and_their_picture_cannot_share_a_file(hrsi, tmp_path):
    path = tmp_path / "desk.png"
    code, _, errors = hrsi("generate", "scene", "--out", path, "--picture", path)
    assert (code, "its own file" in errors, path.exists()) == (2, True, False)
