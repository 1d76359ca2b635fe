"""Motion that nobody can make is mended or named, and motion that somebody can make is not."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qtc
from qtc import ReadOptions
from tests.qtc.scenes import LABELS, moved, scene

pytestmark = pytest.mark.filterwarnings("error")

TABLES = Path(__file__).with_name("tables")
HEADER = "time,human_x,human_y,robot_x,robot_y"
WALK = scene("passing_left").rows()[:, :5]


def as_csv(rows, header=HEADER, digits=4):
    return "\n".join([header, *(",".join(f"{cell:.{digits}f}" for cell in row) for row in rows)])


def read(path, robot_path=None, **options):
    """The encounter, or None if it is refused, and all that was said."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            encounter = qtc.read_encounter(path, ReadOptions(**options), robot_path=robot_path)
        except ValueError as error:
            return None, str(error)
    assert all(each.category is UserWarning for each in said)
    return encounter, "\n".join(str(each.message) for each in said)


def numbered(roles):
    return {"columns": {role: str(n) for n, role in enumerate(roles.split(), 1)}}


@pytest.mark.parametrize(
    ("name", "options", "duration", "message"),
    [
        ("thousands-points.csv", {}, 5.9, "^$"),
        ("lost-as-minus-999.csv", {}, 5.9, r"lines 17 to 26: .*\(-999, -999\).*lost"),
        ("unit-on-one-title.csv", {}, None, "lines 2 to 61: .*millimetres.*--length-unit mm"),
        ("unit-on-one-title.csv", {"length_unit": "mm"}, 5.9, "^$"),
        ("fractional-milliseconds.csv", {}, None, "lines 2 to 1501: .*--time-unit"),
        ("fractional-milliseconds.csv", {"time_unit": "ms"}, 6.0, "^$"),
        ("first-stamp-zero.csv", {}, 5.8, "line 2: the time 0.00 s"),
        ("last-stamp-days-late.csv", {}, 5.9, "line 62: the time 990000.00 s"),
        ("alternating-rows.csv", {}, 6.9, "^$"),
        ("alternating-rows.csv", numbered("time robot_x robot_y human_x human_y"), 6.9, "^$"),
        ("comment-person.txt", {}, 6.9, "^$"),
        ("comment-person.txt", numbered("time x y"), 6.9, "^$"),
        ("vicon-person.csv", {}, 6.9, "^$"),
        ("vicon-person.csv", {"columns": {"x": "TX", "y": "TY"}, "frame_rate": 10}, 6.9, "^$"),
        ("frames-step-by-ten.txt", {"frame_rate": 2.5, "robot": "2"}, 6.8, "--frame-rate 25"),
        ("frames-step-by-ten.txt", {"frame_rate": 25, "robot": "2"}, 6.8, "^$"),
    ],
)
def test_a_pass_on_the_left_stays_one(default_model, name, options, duration, message):
    robot = TABLES / name.replace("person", "robot") if "person" in name else None
    encounter, said = read(TABLES / name, robot, **options)
    assert re.search(message, said)
    assert not said or name in said
    if duration is None:
        assert encounter is None
    else:
        assert encounter.duration == pytest.approx(duration, abs=0.02)
        assert default_model.predict([encounter]) == ["passing_left"]


@settings(max_examples=6 * settings.default.max_examples)
@given(
    label=st.sampled_from(LABELS),
    rate=st.sampled_from([5, 10, 30, 100]),
    place=st.tuples(st.floats(-3, 3), st.floats(-6, 6), st.floats(-6, 6)),
    losses=st.lists(st.tuples(st.sampled_from([1, 3]), st.floats(0, 5.5)), max_size=3),
    mark=st.sampled_from([0, -1, -999, 9999, -99.99]),
    length=st.sampled_from([("m", 1), ("cm", 100), ("mm", 1000)]),
    clock=st.sampled_from([("s", 1), ("ms", 1e3), ("us", 1e6)]),
    stated=st.booleans(),
)
def test_a_recording_with_random_losses_and_units(
    tmp_path_factory, label, rate, place, losses, mark, length, clock, stated
):
    true = moved(scene(label, rate, noise=0.01), place[0], place[1:], 0.37).rows()[:, :5]
    rows = true * [clock[1], *[length[1]] * 4]
    lost = np.zeros(rows.shape, dtype=bool)
    for column, start in losses:
        lost[round(start * rate) : round((start + 0.5) * rate), column : column + 2] = True
    rows[lost] = mark
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_text(as_csv(rows))
    options = {"length_unit": length[0], "time_unit": clock[0]}
    encounter, said = read(path, **options if stated else {})
    if not stated and (length[0], clock[0]) != ("m", "s"):
        assert re.search("random.csv.*--(length|time)-unit", said)
        return
    found = encounter.rows()[:, :5]
    assert found[~lost] == pytest.approx(true[~lost], abs=1e-3)
    # A mark may pass for a position only where the agent was close to it anyway.
    assert not (np.abs(found - true) > 1.2).any()
    assert ("lost position" in said) == np.isnan(found).any()


@pytest.mark.parametrize("mark", [0, -1, -999, 65535])
@pytest.mark.parametrize(
    "stretch", [slice(0, 5), slice(10, 11), slice(5, 50), slice(56, 61), slice(0, 61, 2)]
)
@pytest.mark.parametrize("columns", [slice(1, 3), slice(1, 5)], ids=["human", "both"])
def test_a_lost_position_is_a_gap(write, mark, stretch, columns):
    rows = WALK + np.array([0, 3, 2, 3, 2])
    rows[stretch, columns] = mark
    encounter, said = read(write(as_csv(rows)))
    assert np.flatnonzero(np.isnan(encounter.distances)).tolist() == list(range(61))[stretch]
    assert re.search(rf"lines? {stretch.start + 2}\b.*\({mark}, {mark}\)", said)


@pytest.mark.parametrize("mark", [0, -1, -999])
def test_one_coordinate_may_be_lost_alone(write, mark):
    rows = WALK.copy()
    rows[20:25, 1] = mark
    assert np.isnan(read(write(as_csv(rows)))[0].distances).sum() == 5


@pytest.mark.parametrize("mark", [-1, -999])
def test_a_robot_may_stand_at_the_origin_and_be_lost_there(write, mark):
    rows = WALK * [1, 1, 1, 0, 0]
    rows[20:25, 3:] = mark
    assert np.isnan(read(write(as_csv(rows)))[0].distances).sum() == 5


@pytest.mark.parametrize("people", [2, 3, 5])
@pytest.mark.parametrize("apart", [1.0, 20.0])
def test_several_objects_in_one_path_are_refused(write, people, apart):
    rows = [
        (time + 0.01 * n, x, y + apart * n, n) for time, x, y, *_ in WALK for n in range(people)
    ]
    path = write(as_csv(rows, "time,x,y,marker"))
    with pytest.raises(ValueError, match=r"lines 3.*several objects.*--column id="):
        qtc.read_trajectories(path)
    assert len(qtc.read_trajectories(path, ReadOptions(columns={"id": "marker"}))) == people


def test_a_track_that_moves_on_to_somebody_else_is_named(write):
    rows = WALK.copy()
    rows[30:, 2] += 4
    assert re.search(
        r"line 32: the human jumps 4.0 m.*another object", read(write(as_csv(rows)))[1]
    )


@pytest.mark.parametrize(("rate", "message"), [(1, "only 1?0.1"), (250, "2[78] m/s"), (10, "^$")])
def test_a_wrong_frame_rate_is_named(write, rate, message):
    rows = np.column_stack([np.arange(61), WALK[:, 1:]])
    _, said = read(write(as_csv(rows, HEADER.replace("time", "frame"))), frame_rate=rate)
    assert re.search(message, said)
    assert not said or f"frame rate of {rate} Hz" in said


@pytest.mark.parametrize("shift", [0, 2], ids=["some under 1,000", "all over"])
@pytest.mark.parametrize(("group", "decimal"), [".,", ",."])
@pytest.mark.parametrize("digits", [0, 1])
def test_thousands_marks_in_millimetres(write, shift, group, decimal, digits):
    true = WALK + np.array([0, 2, 1, 1, 1]) * shift
    lines = (";".join([f"{t:.1f}", *(f"{1000 * v:,.{digits}f}" for v in xy)]) for t, *xy in true)
    text = "\n".join(lines).translate(str.maketrans(",.", group + decimal))
    encounter, said = read(write(HEADER.replace(",", ";") + "\n" + text), length_unit="mm")
    assert (encounter.rows()[:, :5], said) == (pytest.approx(true, abs=1e-3), "")


@pytest.mark.parametrize("group", ".,")
def test_thousands_marks_in_milliseconds_and_without_a_unit(write, group):
    text = "\n".join(";".join(f"{1000 * v:,.0f}" for v in row) for row in WALK).replace(",", group)
    path = write("time_ms;human_x;human_y;robot_x;robot_y\n" + text)
    assert "--length-unit mm" in read(path)[1]
    assert read(path, length_unit="mm")[0].rows()[:, :5] == pytest.approx(WALK, abs=1e-3)


@pytest.mark.parametrize(
    ("scales", "header", "options", "message"),
    [
        ([1, 1, 1, 1, 1], HEADER, {"length_unit": "mm"}, "never 0.1 m from the robot.*unit"),
        ([1, 1000, 1000, 1, 1], HEADER, {}, 'column "human_x".*add \\[mm\\] to the titles'),
        ([1, 1000, 1000, 1, 1], HEADER, {"length_unit": "m"}, "1,100 m/s.*lengths are in m"),
        ([1, 100, 10, 1, 1], HEADER.replace("n_x", "n_x_cm"), {}, '"human_y" is read as metres'),
        ([1, 0, 1000, 1, 1], HEADER, {}, "within 900 m of the robot"),
    ],
)
def test_units_that_do_not_go_together_are_named(write, scales, header, options, message):
    assert re.search(message, read(write(as_csv(WALK * scales, header)), **options)[1])


@pytest.mark.parametrize("per_second", [1, 1000])
@pytest.mark.parametrize("stamp", [0, -1, 1.7e9 + 99, 4.1e9])
@pytest.mark.parametrize("stretch", [slice(0, 8), slice(30, 31), slice(60, 61)])
def test_rows_with_wild_stamps_are_left_out(write, per_second, stamp, stretch):
    rows = WALK.copy()
    rows[:, 0] += 1.7e9
    rows[stretch, 0] = stamp
    encounter, said = read(write(as_csv(rows * [per_second, 1, 1, 1, 1])))
    assert encounter.human_xy == pytest.approx(np.delete(WALK, stretch, axis=0)[:, 1:3])
    assert re.search(rf"lines? {stretch.start + 2}\b.*left out", said)


def test_a_clock_that_is_set_halfway_is_refused(write):
    rows = WALK.copy()
    rows[30:, 0] += 1.7e9
    with pytest.raises(ValueError, match=r"line 32: time leaps from 2\.90 s"):
        qtc.read_encounter(write(as_csv(rows)))


def test_a_file_that_we_wrote_is_never_refused(tmp_path):
    zigzag = WALK[:, 1:3] + [[0, 3 * (n % 2)] for n in range(61)]
    for times, human in (WALK[:, 0] / 100, WALK[:, 1:3]), (WALK[:, 0] * 1e4, zigzag):
        qtc.Encounter(times, human, WALK[:, 3:]).save(tmp_path / "odd.csv")
        encounter, said = read(tmp_path / "odd.csv")
        assert (encounter.human_xy == human).all()
        assert "odd.csv, lines" in said


@pytest.mark.parametrize("rate", [1, 2.5, 10, 40, 200])
@pytest.mark.parametrize("noise", [0, 0.05, 0.2])
@pytest.mark.parametrize(("robot_speed", "speed"), [(5, 8), (5, 0), (0, 8), (0.3, 0), (0.5, 1.3)])
def test_fast_slow_and_noisy_motion_gets_no_word(write, rate, noise, robot_speed, speed):
    for seed, label in enumerate(["passing_left", "crossing_right", "blocking"]):
        rows = scene(label, rate, robot_speed, speed, 1.0, noise, seed).rows()[:, :5]
        encounter = qtc.read_encounter(write(as_csv(rows, digits=3)))
        assert encounter.rows()[:, :5] == pytest.approx(rows, abs=1e-3)


def test_a_tracker_may_slip_now_and_then_but_not_again_and_again(write):
    rows = WALK.copy()
    rows[10:20, 2] -= 1.8
    assert read(write(as_csv(rows)))[1] == ""
    rows[30:40, 2] -= 1.8
    assert "lines 12, 22, 32 and 1 more: the human jumps" in read(write(as_csv(rows)))[1]


def test_a_robot_may_rest_overnight(write):
    days = [(time + 86_400 * day, day, *xy) for day in (1, 2) for time, *xy in WALK]
    rows = [row for t, n, x, y, *robot in days for row in ((t, n, x, y), (t, 0, *robot))]
    path = write(as_csv(rows, "time,id,x,y"))
    assert list(qtc.read_encounters(path, ReadOptions(robot="0"))) == ["1", "2"]


def test_real_recordings_get_no_word(shared):
    walks = [*shared("data/navwareset").glob("*/*.csv"), *shared("data/lincoln").glob("*/*/*.csv")]
    results = {f"{path.parent.name}/{path.stem}": read(path) for path in walks}
    assert len(results) == 476 + 255
    assert all(encounter for encounter, _ in results.values())
    assert [said for _, said in results.values() if said] == []
    for name in "eth", "hotel", "zara01", "zara02", "students01", "students03":
        assert len(qtc.read_trajectories(shared(f"data/eth-ucy/{name}.csv"))) > 100


@pytest.mark.parametrize("mark", [-999, -1, 0])
def test_a_loss_in_a_real_recording_is_named_and_changes_no_label(
    shared, default_model, write, mark
):
    random = np.random.default_rng(0)
    for path in random.choice(sorted(shared("data/navwareset").glob("*/*.csv")), 64, replace=False):
        clean = qtc.read_encounter(path)
        rows = clean.rows()
        start = random.integers(len(rows) - 5)
        rows[start : start + 5, 1:3] = mark
        encounter, said = read(write(as_csv(rows, HEADER + ",robot_yaw")))
        assert "lost position" in said
        assert len(set(default_model.predict([clean, encounter]))) == 1
