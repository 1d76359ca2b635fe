"""The world shows who belongs together."""

import numpy as np
import pytest

import hrsi_sim
from hrsi_sim.rendering import LiveRun

KINDS = {"couple": {"count": 2, "group_size": 2}, "child": {"count": 1, "radius": 0.12}}
HALL = hrsi_sim.Scenario.load("hall").changed(
    {"people.count": 0, "people.kinds": KINDS, "people.intentions": {}, "duration": 10}
)


@pytest.mark.parametrize("make", [hrsi_sim.simulate, LiveRun])
def test_a_couple_shares_an_outline_and_a_child_is_small(opened, make):
    user = opened(make(HALL, 0))
    world, theme = user.viewer.world, user.session.theme
    for part in ("scan", "legs", "tracks", "trails", "personal space"):
        world.show_part(part, False)
    user.session.seek(0.1)
    world.show_everything()
    first, second, child = user.session.frame.people.positions
    assert "group" in [key.text for key in world.legend.keys]
    assert user.colour_in_world((first + second) / 2) != theme.floor
    assert user.colour_in_world(child) == theme.bystander
    assert user.colour_in_world(child + np.array([0, 0.18])) == theme.floor

    def picture():
        user.colour_in_world(child)
        return world.canvas.grab().toImage()

    named = picture()
    world.show_part("kinds", False)
    assert picture() != named
    world.show_part("groups", False)
    assert user.colour_in_world((first + second) / 2) == theme.floor
