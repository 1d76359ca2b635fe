import json
from dataclasses import replace

import numpy as np
import pytest

from crowd import GridMap
from tests.tracking.scenes import follow, scan_of, walk
from tracking import LegTracker, OwnMap
from tracking.records import LEG

PILLAR = (4.0, 2.0, 0.3)


@pytest.fixture(scope="module")
def mapped():
    tracker = LegTracker()
    follow(tracker, walk([((2.0, -3.5), (0.0, 1.0))], 7.0, [PILLAR], 0.3, view=360))
    return tracker.own_map


def occupied_points(grid):
    return (np.argwhere(grid.occupancy > 0)[:, ::-1] + 0.5) * grid.resolution + grid.origin[:2]


def off_the_walls(points):
    x, y = points.T
    pillar = np.hypot(x - PILLAR[0], y - PILLAR[1]) - PILLAR[2]
    return np.abs([x + 6, x - 10, y + 5, y - 5, pillar]).min(axis=0)


def test_the_saved_map_has_walls_and_floor_and_no_walker(mapped, tmp_path):
    mapped.save(tmp_path / "room.yaml")
    grid = GridMap.load(tmp_path / "room.yaml")
    points = occupied_points(grid)
    assert len(points) > 600
    assert off_the_walls(points).max() < 0.12
    assert grid.is_free(np.array([(2.0, y) for y in np.arange(-3, 3, 0.1)])).all()
    assert not grid.is_free(np.array([PILLAR[:2], (0.0, 6.0)])).any()


def test_a_map_is_not_written_over_a_file_or_under_a_wrong_name(mapped, tmp_path):
    (tmp_path / "room.png").write_text("mine")
    with pytest.raises(FileExistsError, match=r"room\.png"):
        mapped.save(tmp_path / "room.yaml")
    with pytest.raises(ValueError, match=r"ends in \.yaml"):
        mapped.save(tmp_path / "room.png", force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_prior_knows_free_floor_from_fixed_things(mapped):
    legs = np.zeros(3, LEG)
    legs["x"], legs["y"] = (1.0, 3.72, 0.0), (1.0, 1.9, 8.0)
    OwnMap.from_grid(*mapped.grid()).judge(legs, 1.0)
    assert (legs["vacant"] > 0.5).tolist() == [True, False, False]
    assert (legs["fixed"] > 0.5).tolist() == [False, True, False]


def test_a_turned_prior_of_another_resolution_lands_in_its_place():
    occupied = np.zeros((100, 200), bool)
    occupied[50, 150] = True
    _, found, cell, origin = OwnMap.from_grid(~occupied, occupied, 0.02, (1, 1, np.pi / 2)).grid()
    (point,) = (np.argwhere(found)[:, ::-1] + 0.5) * cell + origin[:2]
    assert point == pytest.approx((-0.01, 4.01), abs=0.05)


@pytest.mark.parametrize("posed", [True, False])
def test_a_run_that_starts_a_little_off_finds_its_place_on_the_prior(mapped, tmp_path, posed):
    tracker = LegTracker(own_map=OwnMap.from_grid(*mapped.grid(), start=(1.2, 0.85, 0.4)))
    for time in np.arange(100) / 10:
        scan = scan_of([PILLAR], time, (1.0, 1.0, 0.5), view=360)
        tracker.update(replace(scan, pose=(0.0, 0.0, 0.0) if posed else None))
    tracker.own_map.save(tmp_path / "again.yaml")
    assert off_the_walls(occupied_points(GridMap.load(tmp_path / "again.yaml"))).max() < 0.15


def test_what_has_been_taken_away_fades_from_the_map(mapped):
    tracker = LegTracker(own_map=OwnMap.from_grid(*mapped.grid()))
    follow(tracker, walk([], 20.0, view=360))
    _, occupied, cell, origin = tracker.own_map.grid()
    points = (np.argwhere(occupied)[:, ::-1] + 0.5) * cell + origin[:2]
    assert np.hypot(*(points - PILLAR[:2]).T).min() > 1


def test_the_map_of_a_long_drive_stays_bounded_and_keeps_the_latest_part():
    tracker, sizes = LegTracker(correct_poses=False), []
    for metre in range(0, 900, 2):
        tracker.update(scan_of([], metre, (metre, 0.0, 0.0), step=2, room=(-99, -1, 1e4, 1)))
        sizes.append(tracker.snapshot()["own_map.counts"].nbytes)
    assert sizes[-1] == sizes[200] > sizes[20]
    free, _, cell, origin = tracker.own_map.grid()
    assert free.shape[1] * cell < 210
    assert free[int((0.5 - origin[1]) / cell), int((899 - origin[0]) / cell)]


def test_the_map_outlasts_a_pause():
    tracker = LegTracker()
    follow(tracker, walk([], 2.0, [PILLAR]))
    before = tracker.own_map.grid()[1].sum()
    tracker.update(scan_of([], 100.0, view=20))
    assert tracker.own_map.grid()[1].sum() >= 0.95 * before > 300


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: LegTracker(own_map="room.yaml"), "own_map is a str"),
        (lambda: OwnMap.from_grid([[1]], [[0, 0]], 0.05), "one grid's"),
        (lambda: OwnMap.from_grid([[1]], [[0]], 500.0), "500 m across"),
        (lambda: OwnMap.from_grid([[1]], [[0]], 0.05, start=(0, np.nan, 0)), "start is"),
    ],
)
def test_a_wrong_prior_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_the_command_saves_a_map_and_takes_it_as_the_next_prior(hrsi, tmp_path):
    lines = [
        f"FLASER 181 {' '.join(map(str, scan.ranges))} {scan.pose[0]} 0 0 0 0 0 0 pc {scan.time}\n"
        for scan in walk([((3.0, -2.0), (0.0, 1.0))], 4.0, [PILLAR], 0.3, view=180, step=1)
    ]
    (log := tmp_path / "walk.clf").write_text("".join(lines))
    room, out = tmp_path / "room.yaml", tmp_path / "a.csv"
    code, said, _ = hrsi("track", log, "--out", out, "--save-map", room, "--json")
    assert (code, json.loads(said)["map"], json.loads(said)["tracks"]) == (0, str(room), 1)

    again = ["track", log, "--out", tmp_path / "b.csv", "--prior", room, "--save-map", room]
    assert hrsi(*again)[0] == 2
    assert not (tmp_path / "b.csv").exists()
    assert hrsi(*again, "--force", "--start", 0.1, -0.1, 0, "--correct-poses")[0] == 0
    assert np.quantile(off_the_walls(occupied_points(GridMap.load(room))), 0.99) < 0.15
    assert "Add --prior" in hrsi("track", log, "--out", out, "--force", "--start", 0, 0, 0)[2]
