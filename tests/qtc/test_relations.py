import itertools
import json
import math

import numpy as np
import pytest
import shapely

import qtc
from qtc import relations

INTERVALS = list(itertools.combinations(range(4), 2))
BOXES = np.array([(x0, y0, x1, y1) for x0, x1 in INTERVALS for y0, y1 in INTERVALS], float)


def on_circle(degrees, radius=1.0):
    return radius * np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def rcc8_by_shapely(first, second):
    a, b = shapely.box(*first), shapely.box(*second)
    if a.equals(b) or a.disjoint(b) or a.touches(b):
        return "eq" if a.equals(b) else "dc" if a.disjoint(b) else "ec"
    proper = "tpp" if a.boundary.intersects(b.boundary) else "ntpp"
    return proper if a.within(b) else f"{proper}i" if a.contains(b) else "po"


def test_rcc8_agrees_with_shapely_on_every_pair_of_small_boxes():
    labels = relations.rcc8(BOXES[:, None], BOXES)
    assert labels.tolist() == [[rcc8_by_shapely(a, b) for b in BOXES] for a in BOXES]
    assert len(np.unique(labels)) == 8


def test_a_tolerance_widens_touching_but_not_containment():
    apart = [(1 + gap, 0, 3, 1) for gap in (0, 0.125, 0.25, 0.5, 0.625)]
    assert relations.rcc8((0, 0, 1, 1), apart, 0.25).tolist() == ["po", "po", "ec", "ec", "dc"]
    within = [(0.25, 1, 2, 2), (0.5, 1, 2, 2), (-0.125, 1, 2, 2)]
    assert relations.rcc8(within, (0, 0, 4, 4), 0.25).tolist() == ["tpp", "ntpp", "po"]


def test_rectangle_algebra_has_allens_thirteen_relations_on_each_axis():
    against_2_to_5 = {
        **{"<": (0, 1), "m": (0, 2), "o": (1, 3), "s": (2, 3), "d": (3, 4), "f": (3, 5)},
        **{">": (6, 7), "mi": (5, 7), "oi": (4, 6), "si": (2, 6), "di": (1, 6), "fi": (1, 5)},
        "=": (2, 5),
    }
    for (x, (x0, x1)), (y, (y0, y1)) in itertools.product(against_2_to_5.items(), repeat=2):
        assert relations.rectangle_algebra((x0, y0, x1, y1), (2, 2, 5, 5)) == f"{x},{y}"
    cubes = relations.boxes([(0, 0, 0), (0, 3, 2)], 2)
    assert relations.rectangle_algebra(*cubes) == "=,<,m"


def test_ternary_sectors_run_anticlockwise_from_straight_back():
    angles = [0, 20, 45, 90, 100, 135, 180, 200, 225, 270, 300, 315]
    sectors = "sb lb bl sl fl lf sf rf fr sr br rb"
    for view in (0, 90, 217):
        origin = -on_circle([view], 2)[0]
        for letter, radius in ("c", 1), ("d", 3):
            labels = relations.ternary_point(
                origin, (0, 0), on_circle(np.add(angles, view), radius)
            )
            assert labels.tolist() == [letter + sector for sector in sectors.split()]
    assert relations.ternary_point((0, 0), (1, 0), [(1, 0), (2, 0)]).tolist() == ["sam", "csb"]


def test_a_cardinal_direction_places_the_first_point_from_the_second():
    labels = relations.cardinal_direction(on_circle(np.arange(0, 360, 45) + 10), (0, 0))
    assert labels.tolist() == ["e", "ne", "n", "nw", "w", "sw", "s", "se"]
    assert relations.cardinal_direction((1, 2), (1, 2)) == "eq"


def test_a_band_includes_its_edge_and_the_last_has_none():
    bands = {"far": 5, "near": 1}
    labels = relations.distance_band((0, 0), [(1, 0), (1.01, 0), (9, 0)], bands)
    assert labels.tolist() == ["near", "far", "far"]
    assert relations.distance_band((0, 0, 0), (1, 0, 1), bands) == "far"
    assert relations.distance_band((0, 0), (1, 0, 1), bands) == "near"


def test_a_step_is_a_move_only_beyond_the_tolerance_and_a_gap_is_neither():
    path = [(0, 0), (0, 0), (0.5, 0), (2, 0), (math.nan, 0)]
    assert relations.moving_or_stationary(path, 0.5).tolist() == ["s", "s", "m", ""]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: relations.rcc8((1, 0, 0, 1), (0, 0, 1, 1)), "low corner first"),
        (lambda: relations.rcc8((0, 0), (0, 0, 1, 1)), r"first has shape \(2,\)"),
        (lambda: relations.distance_band((0, 0), (1, 1), {"near": -1}), "'near' ends at -1"),
        (lambda: relations.cardinal_direction((0, math.inf), (1, 1)), "infinite"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.fixture
def walk_past():
    """A person walks west at 1 m/s, 0.4 m north of a robot that stands at the origin."""
    times = np.arange(81) / 10
    human = np.column_stack([4.03 - times, np.full(81, 0.4)])
    return qtc.Encounter(times, human, np.zeros((81, 2)))


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("cardir", "e ne n nw w"),
        ("rcc8", "dc po dc"),
        ("rcc8 --sizes 0.1 0.1", "dc"),
        ("ra --raw", ">,oi oi,oi d,oi o,oi <,oi"),
        ("argd", "public social personal intimate personal social public"),
        ("argd --band near=1 --band far=2", "far near far"),
        ("tpcc --origin 0 -9", "cbr crb clb cbl"),
        ("mos", "m,s"),
    ],
)
def test_the_command_gives_each_relation_of_a_file(hrsi, walk_past, tmp_path, options, labels):
    walk_past.save(tmp_path / "walk.csv")
    _, out, _ = hrsi("encode", tmp_path / "walk.csv", "--json", "--relation", *options.split())
    states = json.loads(out)["states"]
    assert [state["label"] for state in states] == labels.split()
    assert (states[0]["start"], states[-1]["end"]) == (0, 8)


@pytest.mark.parametrize("relation", ["argd", "mos"])
def test_no_span_covers_a_gap(walk_past, relation):
    walk_past.human_xy[30:50] = np.nan
    spans = qtc.encode_relation(walk_past, relation, bands={"any": 1})
    assert np.array([span[1:] for span in spans]) == pytest.approx(np.array([(0, 2.9), (5, 8)]))
