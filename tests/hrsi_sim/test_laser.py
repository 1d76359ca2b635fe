import math

import numpy as np
import pytest
import shapely

from crowd import GridMap
from hrsi_sim import Scenario
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.sensors.laser import Laser, LaserModel

EXACT = LaserModel(range_noise=0, dropout=0, mixed=0)
NO_LEGS = np.empty((0, 3))
AHEAD = 270  # the middle one of 541 beams


def scan(grid, pose, legs=NO_LEGS, model=EXACT):
    laser = Laser(model, Walls(grid), np.random.default_rng(0))
    return laser.scan(0.0, pose, np.array(legs, float)).ranges


def test_ranges_in_a_room_follow_from_its_walls(room):
    ranges = scan(room, (3.0, 2.0, 0.0))
    assert ranges[[AHEAD, AHEAD + 180, AHEAD - 180]] == pytest.approx([9, 4, 2], abs=1e-6)
    assert ranges[AHEAD + 90] == pytest.approx(4 * math.sqrt(2), abs=1e-6)


@pytest.mark.parametrize("origin", [(0, 0, 0), (4.0, -7.0, 2.4)])
def test_leaping_finds_the_same_walls_as_geometry_does(origin, random):
    occupancy = np.where(random.random((70, 90)) < 0.02, 100, 0).astype(np.int8)
    occupancy[30:36, 40:46] = 0
    grid = GridMap(occupancy, 0.1, origin)
    start = grid.to_world([[43.3, 32.6]])[0]
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    cells = np.argwhere(occupancy)[:, ::-1]
    walls = shapely.union_all([shapely.Polygon(grid.to_world(cell + corners)) for cell in cells])
    expected = []
    for angle in 0.3 + np.linspace(-0.75 * math.pi, 0.75 * math.pi, 541):
        ray = shapely.LineString([start, start + 30 * np.array([math.cos(angle), math.sin(angle)])])
        hit = ray.intersection(walls)
        expected.append(math.inf if hit.is_empty else shapely.Point(start).distance(hit))
    assert scan(grid, (*start, 0.3)) == pytest.approx(np.array(expected), abs=1e-4)


def test_a_leg_hides_what_is_behind_it(room):
    ranges = scan(room, (1.0, 3.0, 0.0), [(5.0, 3.0, 0.06), (3.0, 3.0, 0.06)])
    assert ranges[AHEAD] == pytest.approx(1.94)
    # A disc of 0.06 m at 2 m spans 1.72 degrees to either side: three beams.
    assert np.flatnonzero(ranges[200:340] < 4.5).tolist() == list(range(67, 74))


def test_a_wall_hides_a_leg(room):
    assert scan(room, (1.0, 3.0, 0.0), [(13.0, 3.0, 0.06)])[AHEAD] == pytest.approx(11, abs=1e-6)


def test_a_leg_on_the_seam_of_a_full_circle_shows_at_both_ends(room):
    model = LaserModel(field_of_view=2 * math.pi, beams=721, range_noise=0, dropout=0, mixed=0)
    ranges = scan(room, (6.0, 3.0, 0.0), [(4.0, 3.0, 0.06)], model)
    assert (ranges[[0, 1, -2, -1]] < 2).all()


def test_nothing_returns_from_beyond_the_range(room):
    model = LaserModel(max_range=5, range_noise=0, dropout=0, mixed=0)
    assert scan(room, (1.0, 3.0, 0.0), [(7.0, 3.0, 0.06)], model)[AHEAD] == math.inf


def test_noise_and_dropouts_are_as_large_as_the_model_says(room):
    noisy = scan(
        room, (3.0, 2.0, 0.0), model=LaserModel(beams=9001, range_noise=0.02, dropout=0.1, mixed=0)
    )
    exact = scan(
        room, (3.0, 2.0, 0.0), model=LaserModel(beams=9001, range_noise=0, dropout=0, mixed=0)
    )
    returned = np.isfinite(noisy)
    assert returned.mean() == pytest.approx(0.9, abs=0.015)
    assert np.std((noisy - exact)[returned]) == pytest.approx(0.02, rel=0.05)


def test_mixed_readings_lie_between_an_edge_and_what_is_close_behind(room, random):
    laser = Laser(LaserModel(range_noise=0, dropout=0, mixed=0.3), Walls(room), random)
    legs = np.array([(11.4, 3.0, 0.06), (9.5, 4.0, 0.06)])  # 0.6 m and metres from a wall
    exact = scan(room, (9.0, 3.0, 0.0), legs)
    readings = np.array([laser.scan(0.0, (9.0, 3.0, 0.0), legs).ranges for _ in range(500)])
    mixed = readings != exact
    assert np.flatnonzero(mixed.any(axis=0)).tolist() == [AHEAD - 3, AHEAD + 3]
    assert mixed[:, [AHEAD - 3, AHEAD + 3]].mean() == pytest.approx(0.3, abs=0.05)
    assert ((readings[mixed] > 2.34) & (readings[mixed] < 3.01)).all()


@pytest.mark.parametrize(
    ("name", "beams", "degrees"),
    [("sick-s300", 541, 0.5), ("hokuyo-utm-30lx", 1081, 0.25), ("RPLIDAR-A2M8", 800, 0.45)],
)
def test_a_presets_name_stands_for_its_data_sheet(name, beams, degrees):
    model = Scenario.load("office").changed({"robot.laser": name}).robot.laser
    assert (model.beams, math.degrees(model.angle_increment)) == pytest.approx((beams, degrees))
    assert model == LaserModel.preset(name)


def test_an_unknown_preset_lists_the_choices():
    with pytest.raises(ValueError, match="Choose from sick-s300"):
        Scenario.load("office").changed({"robot.laser": "sick"})
