import math

import numpy as np
import pytest
import shapely
from shapely import affinity, box

from crowd import GridMap, NavigationField
from tests.crowd.floors import HALL, TWO_ROOMS


@pytest.mark.parametrize("yaw", [0, 0.7])
@pytest.mark.parametrize("goal_cell", [(200, 200), (21.3, 44.8)])
def test_open_floor_has_no_grid_bias(yaw, goal_cell):
    grid = GridMap(np.zeros((400, 400)), 0.05, (5e5, 4e6, yaw))
    goal = grid.to_world(goal_cell)
    points = grid.to_world(np.random.default_rng(0).uniform(20, 380, (3000, 2)))
    points = points[np.hypot(*(goal - points).T) > 0.5]
    field, metres = NavigationField(grid, goal), np.hypot(*(goal - points).T)
    cosines = np.sum(field.direction(points) * (goal - points), axis=1) / metres
    assert cosines.min() > math.cos(math.radians(2))
    assert field.distance(points) == pytest.approx(metres, rel=0.02)


def test_distance_round_a_corner_is_two_tangents_and_an_arc():
    grid = GridMap.from_polygon(box(0, 0, 12, 2) | box(10, 0, 12, 12))
    tangent, turn = math.sqrt(82 - 0.2**2), math.pi / 2 - 2 * math.atan(1 / 9)
    exact = 2 * tangent + 0.2 * (turn + 2 * math.asin(0.2 / math.sqrt(82)))
    assert NavigationField(grid, (11, 11)).distance((1, 1)) == pytest.approx(exact, rel=0.015)


def test_an_area_is_measured_to_its_nearest_part():
    exits = shapely.MultiPolygon([box(0, 0, 1, 10), box(18, 0, 20, 10)])
    metres = NavigationField(HALL, exits).distance([(5, 5), (15, 5), (19, 5), (19.95, 5)])
    assert metres == pytest.approx([4, 3, 0, 0], abs=0.03)


def test_a_strip_along_a_wall_is_not_reached_through_the_wall():
    field = NavigationField(TWO_ROOMS, box(9.85, 4.5, 9.9, 5.5))
    assert field.distance((8, 5)) < 2
    assert field.distance((10.4, 5)) > 5


def test_no_way_is_an_infinite_distance_and_an_error_for_paths():
    grid = GridMap.from_polygon(box(0, 0, 4, 4) | box(4, 1, 5, 1.6) | box(5, 0, 7, 2))
    assert NavigationField(grid, (6, 1)).distance((1, 1)) < 6
    wide = NavigationField(grid, (6, 1), radius=0.35)
    assert np.isinf(wide.distance([(1, 1), (-5, 0), (4.5, 3), (np.nan, 1)])).all()
    assert not wide.direction((1, 1)).any()
    with pytest.raises(ValueError, match=r"cannot be reached from \(1.00, 1.00\)"):
        wide.path((1, 1))
    with pytest.raises(ValueError, match="in a wall"):
        NavigationField(grid, (4.5, 3))


@pytest.mark.parametrize(("radius", "cell"), [(0.2, 0.05), (0.2, 0.1), (0.35, 0.05)])
def test_a_passage_two_cells_wider_than_the_body_is_open_at_every_angle(radius, cell):
    def length_of_walk(width, degrees):
        floor = box(-2, -1, -1, 1) | box(-1, -width / 2, 1, width / 2) | box(1, -1, 2, 1)
        grid = GridMap.from_polygon(affinity.rotate(floor, degrees, (0, 0)), cell)
        end = 1.5 * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
        return NavigationField(grid, end, radius).distance(-end)

    for degrees in range(1, 180, 3):
        assert 2.99 < length_of_walk(2 * (radius + cell), degrees) < 4
        assert length_of_walk(2 * (radius - cell), degrees) == math.inf


def test_the_smallest_body_does_not_slip_through_a_diagonal_wall():
    field = NavigationField(GridMap(100 * np.eye(20), 0.1), (1.55, 0.45), radius=0)
    assert field.distance((0.45, 1.55)) == math.inf


@pytest.mark.parametrize("radius", [0.2, 0.35])
def test_a_path_is_smooth_and_keeps_clear_of_walls(radius):
    field = NavigationField(TWO_ROOMS, (12, 5), radius)
    path = field.path((8, 5))  # exactly between the two doors
    steps = np.diff(path, axis=0)
    assert path[[0, -1]].tolist() == [[8, 5], [12, 5]]
    assert TWO_ROOMS.clearance_at(path).min() >= radius
    assert np.abs(np.diff(np.unwrap(np.arctan2(*steps.T)))).max() < 0.3
    assert np.hypot(*steps.T).sum() == pytest.approx(field.distance((8, 5)), rel=0.08)
