import math

import numpy as np
import pytest
import shapely

from crowd import GridMap
from hrsi_sim.sensors import Camera, CameraModel, Things, Walls

EXACT = {"range_noise": 0, "bearing_noise": 0}
POSE = (1.0, 3.0, 0.0)


def camera(**settings):
    return Camera(CameraModel(**EXACT | settings))


def labels(view):
    return [each.label for each in view.sightings]


def test_it_reports_what_is_in_range_and_in_the_field_of_view():
    names = ["ahead", "far", "aside", "behind", "left"]
    things = Things.of([(5, 3), (7.5, 3.5), (2, 5), (0, 3), (4, 4)], names)
    view = camera().see(0.0, POSE, things)
    assert labels(view) == ["left", "ahead"]
    assert view.sightings[0][2:] == pytest.approx((math.hypot(3, 1), math.atan2(1, 3)))
    assert view.positions(POSE) == pytest.approx(np.array([(4, 4), (5, 3)]))


def test_walls_and_people_hide_what_is_behind_them():
    walls = Walls(GridMap.from_polygon(shapely.box(0, 0, 12, 6) - shapely.box(3, 3.3, 3.2, 6)))
    things = Things.of([(5, 4.5), (3, 3.8), (5, 2), (5, 3)], ["walled", "poster", "hidden", "mug"])
    view = camera().see(0.0, POSE, things + Things.people([(3, 2.5)], ids=[7]), walls)
    assert labels(view) == ["person", "poster", "mug"]
    assert view.sightings[0].id == 7


def test_it_pans_at_its_rate_up_to_its_limit():
    eye, mug = camera(pan_rate=0.5, max_pan=1.5), Things.of([(1, 5)], "mug")
    eye.pan_to(3.0)
    views = [eye.see(time, POSE, mug) for time in (0.0, 1.0, 9.0)]
    assert [view.pan for view in views] == pytest.approx([0, 0.5, 1.5])
    assert [labels(view) for view in views] == [[], [], ["mug"]]
    assert views[2].positions(POSE) == pytest.approx(np.array([(1, 5)]))


def test_a_sweep_goes_from_side_to_side():
    eye = camera(sweeps=True, max_pan=1.0)
    pans = [eye.see(time, POSE, Things.of()).pan for time in (0, 1, 2, 3, 4.5, 104.5)]
    assert pans == pytest.approx([0, 1, 0, -1, 0.5, 0.5])


def test_noise_distortion_and_dropout_are_as_set():
    eye = camera(range_noise=0.02, dropout=0.25, distortion=[(0, 0), (8, 10)])
    views = [eye.see(0.0, POSE, Things.of([(5, 3)])) for _ in range(800)]
    distances = [each.distance for view in views for each in view.sightings]
    assert len(distances) == pytest.approx(600, abs=40)
    assert (np.mean(distances), np.std(distances)) == pytest.approx((5.0, 0.1), abs=0.015)
