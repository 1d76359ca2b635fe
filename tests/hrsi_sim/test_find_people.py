import json
from types import SimpleNamespace

import numpy as np
import pytest

from crowd import GridMap
from hrsi_sim import Scenario, find_people
from hrsi_sim.bodies.robot import RobotModel
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.missions import PeopleFound, search
from hrsi_sim.missions.coverage import Coverage
from hrsi_sim.missions.tally import Tally
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.sensors.laser import Laser, LaserModel

# The patrol keeps to the hall, and the people to a room that cannot be seen from it.
HIDEOUT = Scenario(
    floor={"rooms": [[0, 0, 6, 4], [6, 0, 10, 1.6], [8.4, 0, 10, 8], [3, 5, 10, 9]]},
    places={"a": (4, 6), "b": (5.5, 8)},
    people={"count": 2, "stay": 600},
    robot={"waypoints": [(1, 3), (4, 3)], "driving": {"pace": 1, "courtesy_chance": 0}},
    duration=70,
)


def test_a_search_finds_those_whom_the_patrol_never_meets():
    searched, patrolled = (find_people(HIDEOUT, 1, strategy=s) for s in ("coverage", "patrol"))
    assert (searched.share, patrolled.share) == (1.0, 0.0)
    assert 8 / 0.55 < searched.time_taken < 70


def test_a_blind_robot_finds_nobody():
    blind = find_people(HIDEOUT.changed({"robot.laser.dropout": 1.0}), 1, strategy="random")
    assert blind.distance > 10
    assert not blind.times


def test_the_robot_turns_to_the_floor_that_it_has_not_seen(random):
    grid = GridMap.from_polygon([(0, 0), (30, 0), (30, 3), (0, 3)])
    laser = Laser(LaserModel(), Walls(grid), random)
    for seen, expected in (5.0, 1), (25.0, 0):
        coverage = Coverage(grid, grid, RobotModel(), np.array([(5, 1.5), (25, 1.5)]))
        coverage.look(laser.scan(1.0, (seen, 1.5, 0.0), np.empty((0, 3))))
        assert coverage.choose(np.array([15, 1.5])) == expected


def test_a_find_takes_a_track_of_ones_own_for_a_whole_second():
    tally, people = Tally(), np.array([(0.0, 0.0), (0.4, 0.0), (9.0, 0.0)])
    for step in range(1, 31):
        spots = [(0.1, 0.0), (5.0, 5.0)] + [(9.0, 0.0)] * (step % 10 != 0)
        tracks = [SimpleNamespace(id=id_, position=xy) for id_, xy in enumerate(spots)]
        tally.update(step / 10, np.array([7, 8, 9]), people, tracks)
    assert (tally.found, tally.false_reports) == ({7: 1.1}, 1)


def test_those_never_found_count_as_the_limit():
    found = PeopleFound(people=4, times=(10.0, 30.0), limit=100.0, distance=0.0, false_reports=0)
    assert (found.share, found.mean_time, found.time_taken) == (0.5, 60.0, 100.0)


def test_the_command_gives_the_librarys_result(hrsi):
    _, out, _ = hrsi("find-people", "--duration", 30, "--seed", 2, "--json")
    assert tuple(json.loads(out)["times"]) == find_people("search", 2, 30).times != ()


@pytest.mark.parametrize("arguments", [("--people", 0), ("--strategy", "x"), ("--duration", "x")])
def test_bad_arguments_are_refused(hrsi, arguments):
    assert hrsi("find-people", *arguments)[0] == 2


def test_every_strategy_searches_the_same_world(monkeypatch):
    seats = {"area": (3, 3, 6, 6), "objects": {"table": {"at": "center"}}}
    lounge = Scenario(
        floor={"rooms": [[0, 0, 9, 8]]},
        places={"a": (1, 1), "b": (8, 1)},
        people={"count": 1},
        robot={"waypoints": [(2, 1), (7, 1)]},
        scenes={"seats": seats},
        dynamicness=0.5,
    )
    worlds = []

    def watched(*arguments, **options):
        pipeline = Pipeline(*arguments, **options)
        worlds.append(pipeline.world)
        return pipeline

    monkeypatch.setattr(search, "Pipeline", watched)
    for strategy in search.STRATEGIES:
        find_people(lounge, duration=1, strategy=strategy)
    first, *others = (world.crowd.grid.free for world in worlds)
    assert first.sum() < worlds[0].site.grid.free.sum()
    assert [np.array_equal(first, other) for other in others] == [True, True]
