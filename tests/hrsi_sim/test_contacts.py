import math

import numpy as np
import pytest
import shapely

from crowd import GridMap
from hrsi_sim import ContactModel, Discs

MASSES = np.array([0.04, 0.12])  # kg
STIFFNESS = 1000.0  # N/m
REDUCED = MASSES.prod() / MASSES.sum()


def two_discs(ratio, rate, offset=0.0, **options):
    damping = 2 * ratio * math.sqrt(STIFFNESS * REDUCED)
    contact = ContactModel(stiffness=STIFFNESS, damping=damping, rate=rate)
    positions, velocities = [(0, offset), (0.1037, 0)], [(0.7, 0), (-0.3, 0)]
    return Discs(positions, velocities, MASSES, 0.02, contact, **options)


def restitution(discs):
    discs.step(0.3)
    return discs.velocities[1, 0] - discs.velocities[0, 0]


@pytest.mark.parametrize("rate", [1000, 3000, 10_000])
@pytest.mark.parametrize("ratio", [0, 0.05, 0.3, 0.7])
def test_two_discs_keep_their_momentum_and_rebound_as_the_damping_says(ratio, rate):
    discs = two_discs(ratio, rate)
    before = MASSES @ discs.velocities
    analytic = math.exp(-math.pi * ratio / math.sqrt(1 - ratio**2))
    assert restitution(discs) == pytest.approx(analytic, rel=0.02)
    assert MASSES @ discs.velocities == pytest.approx(before, abs=1e-12)


def test_a_damper_that_cannot_pull_lets_go_when_the_force_is_zero():
    ratio, root = 0.5, math.sqrt(0.75)
    analytic = math.exp(-2 * math.acos(ratio) * ratio / root)
    assert restitution(two_discs(ratio, 2000, pulls=False)) == pytest.approx(analytic, rel=0.02)


def test_a_glancing_blow_keeps_momentum_and_energy_whatever_the_outer_step():
    whole, pieces = two_discs(0, 5000, offset=0.025), two_discs(0, 5000, offset=0.025)
    whole.step(0.3)
    for _ in range(43):
        pieces.step(0.3 / 43)
    assert abs(whole.velocities[0, 1]) > 0.3
    assert pieces.velocities == pytest.approx(whole.velocities, abs=1e-3)
    assert MASSES @ whole.velocities == pytest.approx([0.028 - 0.036, 0], abs=1e-12)
    assert MASSES @ (whole.velocities**2).sum(1) == pytest.approx(0.0196 + 0.0108, rel=1e-3)


def test_sub_steps_are_taken_only_while_they_touch():
    discs = two_discs(0, 10_000)
    discs.step(0.06)
    assert discs.substeps == 0
    discs.step(100.0)
    assert discs.substeps == pytest.approx(10_000 * math.pi * math.sqrt(REDUCED / STIFFNESS), abs=3)


def test_a_wall_reflects_a_disc_and_a_thin_one_is_not_pierced():
    grid = GridMap.from_polygon(shapely.box(0, 0, 12, 6) - shapely.box(6, 0, 6.05, 6))
    ball = Discs([(5, 2)], [(1, 1)], 1.0, 0.2, ContactModel(stiffness=1e4, damping=0), grid)
    ball.step(2.0)
    assert ball.velocities[0] == pytest.approx([-1, 1], abs=0.01)
    assert ball.forces[0] == pytest.approx([-1, 0], abs=0.01)
    shot = Discs([(5, 2)], [(8, 0)], 500.0, 0.2, ContactModel(stiffness=1e3, damping=0), grid)
    shot.step(1.0)
    assert shot.positions[0, 0] < 6


def test_a_contact_too_stiff_to_resolve_is_refused():
    with pytest.raises(ValueError, match="Lower the stiffness"):
        Discs([(0, 0)], [(0, 0)], 0.001, 0.02, ContactModel(stiffness=1e6, damping=0))
