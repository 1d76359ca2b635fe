import math

import numpy as np
import pytest

import hrsi_sim
from hrsi_sim.bodies.furniture import Piece, furnished, furniture_legs
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.sensors.laser import Laser, LaserModel

TABLE = Piece(at=(4.0, 3.0), size=(2.0, 1.0), yaw=math.pi / 2, leg_width=0.1)


def test_a_table_blocks_walking_but_shows_the_laser_only_its_legs(room, random):
    assert furnished(room, [TABLE]).is_free([(4.0, 3.9), (4.7, 3.0)]).tolist() == [False, True]
    exact = LaserModel(range_noise=0, dropout=0, mixed=0)
    laser = Laser(exact, Walls(room), random)
    points = laser.scan(0.0, (1.0, 3.0, 0.0), furniture_legs([TABLE])).points()
    near = points[np.hypot(*(points - TABLE.at).T) < 2]
    assert np.hypot(*(abs(near - TABLE.at) - (0.45, 0.95)).T) == pytest.approx(0.05)
    assert len(np.unique(near > TABLE.at, axis=0)) == 4


def test_furniture_in_a_wall_is_refused(room):
    with pytest.raises(ValueError, match=r"Piece 2 of the furniture, at \[40.0, 3.0\]"):
        furnished(room, [TABLE, Piece(at=(40, 3))])


def test_nobody_walks_through_the_furnished_office_and_its_map_stays_bare(tmp_path):
    scenario = hrsi_sim.Scenario.load("furnished-office")
    run = hrsi_sim.simulate(scenario, seed=0, duration=60.0, out=tmp_path / "run")
    assert run.grid.is_free([piece.at for piece in scenario.furniture]).all()
    floor = furnished(run.grid, scenario.furniture)
    assert floor.is_free(run.table("truth")[["x", "y"]].to_numpy()).all()
