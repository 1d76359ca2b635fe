import math

import numpy as np
import pytest

from hrsi_sim.sensors import (
    Bumper,
    BumperModel,
    Odometry,
    OdometryModel,
    Sonar,
    SonarModel,
    Surroundings,
    Things,
    Walls,
)
from hrsi_sim.sensors.laser import Laser, LaserModel

NOTHING = np.empty((0, 3))


@pytest.fixture
def around(room):
    walls = Walls(room)

    def at(x, y, yaw, time=0.0, discs=NOTHING, force=(0.0, 0.0)):
        return Surroundings(time, (x, y, yaw), walls, np.array(discs), Things.of(), force)

    return at


def test_a_sonar_reads_the_nearest_thing_in_its_cone(around):
    ring = {"ahead": (0.2, 0, 0), "left": (0, 0.1, math.pi / 2), "slant": (0, 0, -1)}
    sonar = Sonar(SonarModel(transducers=ring, range_noise=0))
    slant = 2 / math.sin(1 + math.radians(10))
    expected = {"ahead": 5.0, "left": 3.9, "slant": slant}
    assert sonar.read(around(2, 2, 0)).ranges == pytest.approx(expected, abs=1e-4)
    within, outside = (sonar.read(around(2, 2, 0, discs=[(5.2, y, 0.06)])) for y in (2.4, 2.8))
    assert within.ranges["ahead"] == pytest.approx(math.hypot(3, 0.4) - 0.06, abs=0.01)
    assert outside.ranges["ahead"] == 5


def test_ranges_follow_the_distortion_curve_and_the_noise(around, random):
    curve = [(0, 0), (2, 2), (4, 5)]
    model = SonarModel(transducers={"a": (0, 0, 0)}, distortion=curve, range_noise=0.05)
    sonar = Sonar(model)
    read = [sonar.read(around(9, 3, 0)).ranges["a"] for _ in range(300)]
    assert (np.mean(read), np.std(read)) == pytest.approx((3.5, 0.05), abs=0.01)
    exact = LaserModel(field_of_view=math.pi, beams=3, range_noise=0, dropout=0, distortion=curve)
    scan = Laser(exact, around(0, 0, 0).walls, random).scan(0.0, (9.0, 1.0, 0.0), NOTHING)
    assert scan.ranges == pytest.approx([1, 3.5, 6], abs=1e-4)


def test_exact_odometry_follows_a_circle_from_its_own_origin(around):
    odometry = Odometry(OdometryModel(distance_noise=0, turn_noise=0), start=(5, 3, math.pi / 2))
    for angle in np.linspace(0, math.pi / 2, 4):
        read = odometry.read(
            around(3 + 2 * math.cos(angle), 3 + 2 * math.sin(angle), angle + math.pi / 2, angle)
        )
    assert (*read.pose, read.driven) == pytest.approx((2, 2, math.pi / 2, math.pi))


def test_odometry_drifts_with_the_root_of_the_distance_and_is_biased_by_its_curve(around):
    model = OdometryModel(distance_noise=0.05, turn_noise=0, distortion=[(0, 0), (2, 2.2)])
    ends = []
    for seed in range(150):
        odometry = Odometry(model, seed)
        ends.append([odometry.read(around(x, 0, 0, x)) for x in (1, 2, 3, 4)][-1].pose[0])
    assert (np.mean(ends), np.std(ends)) == pytest.approx((4.4, 0.1), abs=0.02)


def test_a_bumper_feels_enough_force_within_its_arc(around):
    bumper = Bumper(BumperModel(arc=math.pi, threshold=5, force_noise=0))
    front, light, back = (
        bumper.read(around(2, 2, math.pi / 2, force=force)) for force in [(6, -8), (0, -4), (0, 50)]
    )
    assert front[1:] == pytest.approx((True, 10, math.atan2(6, 8)))
    assert not (light.pressed or back.pressed)
