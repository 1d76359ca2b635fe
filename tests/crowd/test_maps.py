import json
import math
import struct
import zlib

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shapely import box

from crowd import GridMap, NavigationField

GREY = np.array([[0, 205, 254], [254, 254, 254]], np.uint8)  # the image's top row first
OCCUPANCY = [[0, 0, 0], [100, -1, 0]]
YAML = """image: m.pgm
resolution: 0.05
origin: [1.0, 2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def load(folder, text=YAML, encoding="utf-8"):
    if not (folder / "m.pgm").exists():
        Image.fromarray(GREY).save(folder / "m.pgm")
    (folder / "m.yaml").write_bytes(text.encode(encoding))
    return GridMap.load(folder / "m.yaml")


@pytest.mark.parametrize(
    "content",
    [
        b"P5\n# made by gmapping\n3 2\n255\n" + GREY.tobytes(),
        b"P2\r\n# a comment\r\n3 2\r\n255\r\n0 205 254\r\n# another\r\n254 254 254\r\n",
        b"P5 3 2 65535\n" + (GREY.astype(int) * 257).astype(">u2").tobytes(),
        b"P2 3 2 1000\n0 803 996 996 996 996",
    ],
)
def test_every_kind_of_pgm_gives_the_same_map(tmp_path, content):
    (tmp_path / "m.pgm").write_bytes(content)
    assert load(tmp_path).occupancy.tolist() == OCCUPANCY


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P", "I;16"])
def test_every_kind_of_png_gives_the_same_map(tmp_path, mode):
    wide = Image.fromarray(GREY.astype(np.uint16) * 257)
    (wide if mode == "I;16" else Image.fromarray(GREY).convert(mode)).save(tmp_path / "m.png")
    assert load(tmp_path, YAML.replace("pgm", "png")).occupancy.tolist() == OCCUPANCY


def test_transparent_pixels_are_unknown(tmp_path):
    Image.fromarray(np.array([[[255, 255], [255, 0]]], np.uint8)).save(tmp_path / "m.png")
    assert load(tmp_path, YAML.replace("pgm", "png")).occupancy.tolist() == [[0, -1]]


@pytest.mark.parametrize(
    ("change", "grey"),
    [
        ("negate: true", 255 - GREY),
        ("negate: 0\nmode: scale", GREY),
        ("negate: 0\nmode: raw", [[100, 255, 0], [0, 0, 0]]),
    ],
)
def test_negate_and_modes(tmp_path, change, grey):
    Image.fromarray(np.array(grey, np.uint8)).save(tmp_path / "m.pgm")
    assert load(tmp_path, YAML.replace("negate: 0", change)).occupancy.tolist() == OCCUPANCY


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("m.pgm", "/home/someone/maps/m.pgm", "utf-8"),
        ("m.pgm", r"C:\Users\Zoë\my maps\m.pgm", "cp1252"),
        ("m.pgm", "'./m.pgm'  # the lab", "utf-16"),
        ("0.05", "5e-2", "utf-8-sig"),
        (": 0.05", ":\t0,05", "utf-8"),
        ("\n", "\r\n", "utf-8"),
        ("negate: 0", "Negate: no", "utf-8"),
        ("image", "%YAML:1.0\n---\nimage", "utf-8"),
    ],
)
def test_yaml_as_people_save_it(tmp_path, old, new, encoding):
    grid = load(tmp_path, YAML.replace(old, new), encoding)
    assert (grid.occupancy.tolist(), grid.resolution, grid.origin) == (OCCUPANCY, 0.05, (1, 2, 0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.05", "-1", "line 2: resolution is '-1'"),
        ("0.05", "nan", "line 2: resolution"),
        (", 0.0]", "]", "line 3: origin"),
        ("negate: 0\n", "", "negate is missing"),
        ("0.196", "0.9", "line 6: free_thresh"),
        ("m.pgm", "gone.pgm", "line 1: image is 'gone.pgm'"),
        ("m.pgm", "m.yaml", "cannot be read"),
        ("m.pgm", "x" * 300, "no such file"),
        ("negate: 0", "negate: 0\nnegate: 1", "given twice"),
        ("negate: 0", "negate: &a 0\nb: *a", "aliases"),
        ("negate: 0", "negate: " + "[" * 5000, "levels"),
        ("negate: 0", "#" * 20_000, "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_map_gets_a_message_with_the_place(tmp_path, old, new, message):
    with pytest.raises((ValueError, OSError), match=message):
        load(tmp_path, YAML.replace(old, new))


@pytest.mark.parametrize("side", [9000, 100_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "m.pgm").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(ValueError, match="64,000,000 pixels"):
        load(tmp_path)


@given(st.booleans(), st.integers(0, 110), st.integers(0, 6), st.binary(max_size=6))
def test_a_damaged_file_gives_a_map_or_our_own_error(tmp_path_factory, is_yaml, at, cut, junk):
    folder = tmp_path_factory.mktemp("map")
    load(folder)
    path = folder / ("m.yaml" if is_yaml else "m.pgm")
    content = path.read_bytes()
    at %= len(content)
    path.write_bytes(content[:at] + junk + content[at + cut :])
    try:
        assert GridMap.load(folder / "m.yaml").free.size
    except (ValueError, OSError) as error:
        assert str(error).startswith(str(folder))


def test_a_saved_map_loads_back_the_same(tmp_path):
    grid = GridMap(OCCUPANCY, 0.0504, (25.9, -1e-7, 3.14))
    grid.save(tmp_path / "new folder" / "é: 1.yaml")
    again = GridMap.load(tmp_path / "new folder" / "é: 1.yaml")
    assert again.occupancy.tolist() == OCCUPANCY
    assert (again.resolution, again.origin) == (grid.resolution, grid.origin)


@pytest.mark.parametrize("name", ["m.pgm", "m.png", "folder.yaml", "blocked.yaml"])
def test_a_map_that_cannot_be_saved_leaves_the_folder_as_it_was(tmp_path, name):
    grid = load(tmp_path)
    (tmp_path / "folder.yaml").mkdir()
    (tmp_path / "blocked.png").mkdir()
    before = sorted(tmp_path.iterdir())
    with pytest.raises((ValueError, OSError)):
        grid.save(tmp_path / name)
    assert sorted(tmp_path.iterdir()) == before
    assert load(tmp_path).occupancy.tolist() == OCCUPANCY


def test_a_rotated_origin_turns_the_map_about_its_corner():
    grid = GridMap(OCCUPANCY, 1.0, (10, 20, math.pi / 2))
    assert grid.to_world([2.5, 1.5]) == pytest.approx([8.5, 22.5])
    assert grid.to_cells([8.5, 22.5]) == pytest.approx([2.5, 1.5])
    points = [(8.5, 22.5), (8.5, 21.5), (8.5, 20.5), (10.5, 20.5), (np.nan, 0)]
    assert grid.is_free(points).tolist() == [True, False, False, False, False]


def test_a_polygon_is_free_where_shapely_says_and_clearance_is_the_distance_to_its_edge():
    area = shapely.Point(3, -2).buffer(5) - shapely.Polygon([(2, -3), (5, -2), (3, 0.3)])
    grid, points = GridMap.from_polygon(area), np.random.default_rng(0).uniform(-8, 9, (2000, 2))
    inside = shapely.contains_xy(area, points)
    to_edge = shapely.distance(area.boundary, shapely.points(points))
    assert (grid.is_free(points) == inside)[to_edge > 0.04].all()
    assert grid.clearance_at(points) == pytest.approx(to_edge * inside, abs=0.05)


@pytest.mark.parametrize("slope", [0, 0.3, 1])
def test_a_wall_thinner_than_a_cell_is_kept(slope):
    wall = shapely.LineString([(2.01 - 4 * slope, -2), (2.01 + 4 * slope, 6)]).buffer(0.002)
    room = box(0, 0, 4, 4)
    parted = [GridMap.from_polygon(room).with_obstacles(shape) for shape in (wall, wall.wkt)]
    for grid in GridMap.from_polygon(room - wall), *parted:
        assert NavigationField(grid, (0.5, 3), radius=0).distance((3.5, 1)) == np.inf


def test_the_largest_region_depends_on_the_body():
    grid = GridMap.from_polygon(box(0, 0, 4, 4) | box(4, 1, 5, 1.6) | box(5, 0, 7, 2))
    column, row = grid.to_cells((6, 1)).astype(int)
    assert grid.largest_region(0.2)[row, column]
    assert not grid.largest_region(0.35)[row, column]


def test_real_maps_have_the_published_cell_counts_and_corridors(shared):
    folder = shared("data/maps")
    for facts in json.loads((folder / "points.json").read_text()).values():
        grid = GridMap.load(folder / facts["yaml"])
        counts = [np.sum(grid.occupancy == value) for value in (0, 100, -1)]
        assert counts == [facts["free"], facts["occupied"], facts["unknown"]]
        metres = NavigationField(grid, facts["a"]).distance(facts["b"])
        assert metres == pytest.approx(facts["distance_m"], rel=0.025)
