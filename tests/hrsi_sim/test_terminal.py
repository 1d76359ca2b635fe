import numpy as np
import pytest

from hrsi_sim import Scenario, simulate
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints

SMALL = """
floor:
  resolution: 0.2
  rooms: [[0, 0, 20, 8], [9, 8, 10.4, 10], [0, 10, 20, 20]]
people: {count: 0}
robot: {waypoints: [[2, 11.5], [7, 11.5]]}
airport:
  entrances: [[1, 1, 4, 3]]
  security: [{head: [9.7, 8.4], tail: [9.7, 3], time: 3}]
  gates:
    A: {seats: [2, 15, 12, 19], desk: {head: [17, 18], tail: [17, 13], time: 1}, door: [19, 19]}
  flights: [{gate: A, boards: 90, passengers: 9}]
  early: [70, 80]
  boarding_time: 10
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    return Scenario.load(tmp_path / "small.yaml")


def test_every_passenger_enters_passes_security_waits_for_the_flight_and_boards(small):
    truth = simulate(small, duration=170).table("truth")
    first, last = truth.groupby("id").first(), truth.groupby("id").last()
    assert len(first) == 9
    assert first.time.between(10, 22).all()
    assert (truth[truth.time == 89].y > 14.5).sum() == 9
    assert last.time.between(90, 169).all()
    assert np.hypot(last.x - 19, last.y - 19).max() < 0.5


def test_a_checkpoint_holds_the_passengers_and_their_plans(small, tmp_path):
    scenario = small.changed({"airport.every": 600})
    unbroken, resumed = Pipeline(scenario, 0, predict=False), Pipeline(scenario, 0, predict=False)
    for _ in range(250):
        unbroken.step()
    Checkpoints(unbroken).save(tmp_path / "checkpoint", 0)
    Checkpoints(resumed).load(tmp_path / "checkpoint")
    for _ in range(300):
        assert np.array_equal(
            unbroken.step()[0].moment.positions, resumed.step()[0].moment.positions
        )


def test_a_flight_needs_a_gate(small):
    with pytest.raises(ValueError, match='"B"'):
        small.changed({"airport.flights": [{"gate": "B", "boards": 0, "passengers": 1}]})


def test_the_terminal_starts_with_thousands_of_people():
    pipeline = Pipeline(Scenario.load("terminal"), 0, predict=False)
    positions = pipeline.step()[0].moment.positions
    assert len(positions) > 2500
    assert pipeline.world.crowd.grid.is_free(positions).all()
