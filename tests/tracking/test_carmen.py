import bz2
import gzip
import json
import math

import pandas as pd
import pytest

from tests.tracking.bags import Reading
from tests.tracking.scenes import walk
from tracking.recordings.scans import is_recording

HEAD = "# CARMEN Logfile\nPARAM robot_use_laser on nohost 0\nODOM 0 0 0 0 0 0 70.1 nohost 0\n"


def flaser(time, beams=180, kind="FLASER", laser="1.2 2 0.5"):
    return f"{kind} {beams} {'3 ' * (beams - 1)}81.83 {laser} 1 2 0.5 {70 + time} host {time}\n"


def robotlaser(time):
    poses = "1.2 2 0.5 1 2 0.5 0 0 0 0 0"
    return f"ROBOTLASER1 0 -1 2 1 30 0.01 1 3 4 5 6 2 9 9 {poses} {70 + time} host {time}\n"


def log(tmp_path, *lines):
    (tmp_path / "walk.log").write_text("".join(lines))
    return tmp_path / "walk.log"


@pytest.mark.parametrize(
    ("name", "pack"), [("a.clf", bytes), ("a.log.gz", gzip.compress), ("a.bz2", bz2.compress)]
)
def test_a_log_gives_scans_with_both_poses(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack((HEAD + flaser(0.1) + flaser(0.3)).encode()))
    found = Reading(tmp_path / name)
    assert is_recording(tmp_path / name)
    assert [scan.time for scan in found.scans] == [0.1, 0.3]
    assert (found.poses[0], found.robots[0], found.said) == ((1.2, 2, 0.5), (1, 2, 0.5), "")
    assert len(found.scans[0].points()) == 179  # the last beam had no return


def test_a_table_named_like_a_log_is_not_one(tmp_path):
    assert not is_recording(log(tmp_path, "time x y\n0 1 2\n"))


@pytest.mark.parametrize(
    ("beams", "first", "step"), [(180, -90, 1), (181, -90, 1), (360, -90, 0.5), (401, -50, 0.25)]
)
def test_old_lines_have_the_angles_of_a_sick(tmp_path, beams, first, step):
    (scan,) = Reading(log(tmp_path, flaser(0, beams))).scans
    assert (scan.angle_min, scan.angle_increment) == pytest.approx(
        (math.radians(first), math.radians(step))
    )


def test_a_scan_in_several_forms_counts_once_and_two_lasers_are_a_choice(tmp_path):
    (scan,) = Reading(log(tmp_path, flaser(0), robotlaser(0))).scans
    assert (list(scan.ranges), scan.angle_min, scan.range_max) == ([4, 5, 6], -1, 30)
    assert scan.pose == (1.2, 2, 0.5)
    both = log(tmp_path, flaser(0), flaser(0, kind="RLASER"))
    with pytest.raises(ValueError, match="several lasers: FLASER, RLASER"):
        Reading(both)
    assert len(Reading(both, ["FLASER", "RLASER"]).scans) == 2
    with pytest.raises(ValueError, match="no frame 'map'"):
        Reading(both, "FLASER", "map")


def test_raw_scans_have_no_pose(tmp_path):
    found = Reading(log(tmp_path, "RAWLASER1 0 -1 2 1 30 0.01 0 3 4 5 6 0 70 host 0\n"))
    assert (found.poses, found.report.scans_without_pose) == ([None], 1)


def test_in_a_corrected_log_the_robot_stays_with_its_laser(tmp_path):
    found = Reading(log(tmp_path, flaser(0), flaser(1, laser="9 9 0")))
    assert found.robots == found.poses


@pytest.mark.parametrize(
    "bad", [flaser(1)[:200], flaser(1)[:-9], flaser(1).replace(".", ","), robotlaser(1)[:20]]
)
def test_a_bad_line_is_named(tmp_path, bad):
    found = Reading(log(tmp_path, flaser(0), bad))
    assert (len(found.scans), "line 2" in found.said) == (1, True)
    with pytest.raises(ValueError, match=r"walk\.log, line 4"):
        Reading(log(tmp_path, HEAD, bad))


def test_a_compressed_log_that_breaks_off_gives_its_start(tmp_path):
    packed = gzip.compress("".join(flaser(time) for time in range(900)).encode())
    (tmp_path / "a.log.gz").write_bytes(packed[: len(packed) // 4])
    found = Reading(tmp_path / "a.log.gz")
    assert (100 < len(found.scans) < 300, "truncated" in found.said) == (True, True)


def test_track_finds_the_walker_in_a_log(hrsi, tmp_path):
    lines = [
        f"ROBOTLASER1 0 {s.angle_min} 4.7 {s.angle_increment} {s.range_max} 0 0 {len(s.ranges)} "
        f"{' '.join(map(str, s.ranges))} 0 {f'{s.pose[0]} 0 0 ' * 2} 0 0 0 0 0 0 host {s.time}\n"
        for s in walk([((4.0, -2.0), (0.0, 1.0))], 4.0, robot_speed=0.5)
    ]
    _, output, _ = hrsi("track", log(tmp_path, *lines), "--out", tmp_path / "a.csv", "--json")
    assert json.loads(output).items() >= {"tracks": 1, "pose_source": "log"}.items()
    last = pd.read_csv(tmp_path / "a.csv").iloc[-1]
    assert (last.x, last.y) == pytest.approx((4.0, 1.9), abs=0.15)


@pytest.mark.parametrize(("name", "count"), [("aces", 7374), ("fr-clinic", 6917)])
def test_real_logs_give_every_scan(shared, name, count):
    found = Reading(shared(f"data/laser/carmen/{name}.clf.bz2"))
    assert (len(found.scans), found.said) == (count, "")
