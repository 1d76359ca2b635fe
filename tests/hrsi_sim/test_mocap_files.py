import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hrsi_sim.mocap import GaitCycle, read_walk
from hrsi_sim.mocap.acclaim import read_acclaim
from hrsi_sim.mocap.bvh import read_bvh
from tests.hrsi_sim import captures
from tests.hrsi_sim.captures import SHIN, THIGH, frames

TEXTS = {"walk.bvh": captures.bvh(), "walk.asf": captures.asf(), "walk.amc": captures.amc()}


def read(folder, name, text=None, encoding="utf-8", **options):
    """Read the puppet's walk, with this text in the place of one of its files."""
    for each, usual in TEXTS.items():
        (folder / each).write_bytes((text if each == name and text else usual).encode(encoding))
    return read_walk(folder / name.replace(".asf", ".amc"), **options)


def assert_is_the_puppet(walk):
    assert (walk.thigh, walk.shin) == pytest.approx((THIGH, SHIN), abs=1e-4)
    assert (walk.speed, walk.cadence, walk.step_length) == pytest.approx((1.2, 100, 0.72), rel=2e-3)
    left_mid_swing = walk.poses[np.abs(walk.phases - 1).argmin()]
    assert left_mid_swing[0, 1] == pytest.approx(captures.HALF_HIPS, abs=1e-3)
    assert left_mid_swing[2, 2] > left_mid_swing[6, 2] + 0.03


def test_both_formats_put_the_ankle_where_trigonometry_does(tmp_path):
    rows = frames(rate=120)
    read(tmp_path, "walk.bvh", captures.bvh(rows, unit=1.0, rate=120))
    hip, knee = np.radians(rows[:, 4:6].T)
    down = THIGH * np.cos(hip) + SHIN * np.cos(hip + knee)
    back = THIGH * np.sin(hip) + SHIN * np.sin(hip + knee)
    expected = rows[:, :3] + np.column_stack([captures.HALF_HIPS + 0 * hip, -down, -back])
    one = read_bvh(tmp_path / "walk.bvh")
    other = read_acclaim(tmp_path / "walk.asf", tmp_path / "walk.amc", 120)
    assert one.positions[:, one.names.index("LeftAnkle")] == pytest.approx(expected, abs=1e-5)
    ankle = other.positions[:, other.names.index("lshin")] * other.unit
    assert ankle == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("unit", [1.0, 0.01, 0.001, 0.0254, captures.ASF_UNIT])
@pytest.mark.parametrize("heading", [0, 130])
def test_unit_and_heading_change_nothing(tmp_path, unit, heading):
    assert_is_the_puppet(read(tmp_path, "walk.bvh", captures.bvh(frames(heading=heading), unit)))


def test_a_leading_t_pose_and_standing_about_are_left_out(tmp_path):
    rows = frames()
    rows = np.vstack([np.zeros(8), np.tile(rows[0], (60, 1)), rows])
    walk = read(tmp_path, "walk.bvh", captures.bvh(rows))
    assert (walk.cadence, walk.step_length) == pytest.approx((100, 0.72), rel=0.03)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", " \r\n\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\r").replace(" ", "\t"), "utf-16"),
        (lambda text: "# caf\xe9\n" + text.upper().rstrip(), "cp1252"),
        (lambda text: text.replace(".", ",").replace("\n{", " {"), "utf-8"),
    ],
    ids=["windows", "wide", "comment", "commas"],
)
def test_files_as_people_save_them_give_the_same_walk(tmp_path, name, change, encoding):
    assert_is_the_puppet(read(tmp_path, name, change(TEXTS[name]), encoding))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("walk.bvh", "Frames: 90", "Frames: 95", "line 48: 95 frames are announced, and 90 follow"),
        ("walk.bvh", "Frames: 90", "Frames: 9999999", "over the limit"),
        ("walk.bvh", "Time: 0.03333333", "Time: 0", "line 49: the frame time is 0"),
        ("walk.bvh", "90.00000", "nan", "line 50: the frame holds 'nan'"),
        ("walk.bvh", "Xrotation", "Wrotation", "line 9: CHANNELS is '1 Wrotation'"),
        ("walk.bvh", "}\nMOTION", "MOTION", "line 46: 'MOTION' does not belong"),
        ("walk.bvh", "-44.000000", "-4.000000", "no two like legs"),
        ("walk.asf", "lhip lthigh", "lfoot lthigh", "'lthigh' does not hang from the root"),
        ("walk.asf", "root trunk", "root tail", "there is no bone 'tail'"),
        ("walk.amc", "\n7\n", "\n9\n", "frame 9 stands where 7 is due"),
        ("walk.amc", "lshin", "lwing", "line 6: .* has no bone 'lwing'"),
        ("walk.amc", "lshin ", "lshin 3 ", "line 6: lshin has 2 values, but needs 1"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, old, new, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(tmp_path, name, TEXTS[name].replace(old, new, 1))


def test_a_walk_on_the_spot_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no whole stride"):
        read(tmp_path, "walk.bvh", captures.bvh(frames(speed=0.0)))


def test_unit_and_frame_rate_can_be_given(tmp_path):
    with pytest.raises(ValueError, match="Give the file's unit"):
        read(tmp_path, "walk.bvh", captures.bvh(unit=0.2))
    assert_is_the_puppet(read(tmp_path, "walk.bvh", captures.bvh(unit=0.2), unit=0.2))
    assert_is_the_puppet(read(tmp_path, "walk.amc", captures.amc(frames(rate=60)), frame_rate=60))


WORDS = ["", "{", "}", "0", "-1", "1e6", "1e999", "\n", "JOINT", "root", "end", "l", ":root", "\0"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TEXTS)
@given(st.lists(st.tuples(st.integers(0, 250), st.sampled_from(WORDS)), min_size=1, max_size=3))
@example([(228, "1e6"), (250, "1e6"), (161, "1e6"), (186, "1e6")])
@example([(161, "1e6"), (186, "1e6")])
def test_a_damaged_file_gives_a_gait_or_our_own_error(tmp_path_factory, name, edits):
    parts = re.split(r"(\s+)", TEXTS[name])
    for index, word in edits:
        parts[2 * index % len(parts)] = word
    try:
        walk = read(tmp_path_factory.mktemp("walk"), name, "".join(parts))
        assert np.isfinite(GaitCycle.fit([walk]).pose(0.3, 1.0)).all()
    except ValueError as error:
        assert type(error) is ValueError and re.match(r".*walk\b", str(error))


@pytest.mark.parametrize(
    ("name", "speed", "step", "cadence", "share"),
    [
        ("35_01.amc", 1.29, 0.723, 106.9, 0.956),
        ("07_05.amc", 0.97, 0.754, 77.0, 0.899),
        ("35_01.bvh", 1.29, 0.723, 106.9, 0.951),
        ("02_01.bvh", 1.18, 0.652, 108.6, 0.936),
        ("07_05.bvh", 0.97, 0.754, 77.0, 0.904),
    ],
)
def test_real_walks_measure_as_their_source_says(shared, name, speed, step, cadence, share):
    path = shared(f"data/cmu-walk/{name}")
    walk = read_walk(path)
    assert (walk.speed, walk.step_length, walk.cadence) == pytest.approx(
        (speed, step, cadence), rel=0.005
    )
    is_bvh = path.suffix == ".bvh"
    motion = (
        read_bvh(path) if is_bvh else read_acclaim(path.with_name(f"{name[:2]}.asf"), path, 120)
    )
    joints = motion.positions[:, [not each.endswith(" end") for each in motion.names]]
    poses = (joints - joints[:, :1]).reshape(len(joints), -1)
    variances = np.linalg.svd(poses - poses.mean(axis=0), compute_uv=False) ** 2
    assert variances[:2].sum() / variances.sum() == pytest.approx(share, abs=0.001)
