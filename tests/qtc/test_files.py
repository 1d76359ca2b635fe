import errno
import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qtc
from qtc import ReadOptions
from qtc.files import tables
from qtc.storage import as_text, written_whole

TIMES = np.array([0.0, 0.5, 1.0, 1.5])
HUMAN = np.array([[4.0, 1.25], [3.5, 1.25], [3.0, 1.125], [2.5, 1.0]])
ROBOT = np.array([[0.0, 0.0], [0.25, 0.0], [0.5, 0.0], [0.75, -0.125]])
HEADER = "time,human_x,human_y,robot_x,robot_y"


def clocks(t):
    whole = {"t": t, "ms": int(t * 1000), "ns": int(t * 1e9) + 10**9}
    return whole | {"sec": int(t), "nanosec": int(t % 1 * 1e9)}


def table(header=HEADER, row="{t},{hx},{hy},{rx},{ry}", scale=1):
    lines = [
        row.format(hx=hx, hy=hy, rx=rx, ry=ry, n=n, **clocks(t))
        for n, (t, (hx, hy), (rx, ry)) in enumerate(
            zip(TIMES, HUMAN * scale, ROBOT * scale, strict=True)
        )
    ]
    return "\n".join([header, *lines, ""]).lstrip("\n")


def in_days(start):
    rows = np.column_stack([start + TIMES / 86_400, HUMAN, ROBOT]).tolist()
    return "\n".join([HEADER, *(",".join(map(repr, row)) for row in rows)])


CLEAN = table()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME_AS_CLEAN = {
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "padding": CLEAN.replace(",", " , "),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows-1252": ("Café, été\n" + CLEAN).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title and comments": "sep=,\nWalk 3, time and x\n# 1,2,3\n\n" + CLEAN + "# end\n",
    "header in a comment": "# " + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "unicode minus": CLEAN.replace("-", "\u2212"),
    "full-width digits": CLEAN.replace("3.5", "\uff13\uff0e\uff15"),
    "repeated row": CLEAN + CLEAN.splitlines()[-1],
    "newest first": "\n".join([HEADER, *CLEAN.splitlines()[:0:-1]]),
    "units row": table(HEADER + "\ns,cm,cm,cm,cm", scale=100),
    "other units in that row": table(HEADER + ",speed\ns,m,m,m,m,m/s", "{t},{hx},{hy},{rx},{ry},1"),
    "line breaks in titles": table('time,"human x\n(m)","human\r\ny\n(m)",robot_x,robot_y'),
    "a lone quote in a title": '"Walk 3\n' + CLEAN,
    "r's row names": table(HEADER.replace(",", " "), '"{n}" {t} {hx} {hy} {rx} {ry}'),
    "a stamp in two columns": table(
        HEADER.replace("time", "header.stamp.sec,header.stamp.nanosec"),
        "{sec},{nanosec},{hx},{hy},{rx},{ry}",
    ),
    "that stamp, sorted": table(
        HEADER.replace("time", "nsecs") + ",secs", "{nanosec},{hx},{hy},{rx},{ry},{sec}"
    ),
    "header in a matlab comment": "%" + CLEAN,
    "the same, between spaces": "% " + CLEAN.replace(",", " "),
    "order, case and extras": table(
        "Robot Y,Note,HumanX,TIME,human-y,ROBOT_X", '{ry},"a, b",{hx},{t},{hy},{rx}'
    ),
    "units in titles": table(
        "time [ms],human_x (mm),human_y (mm),robot_x_mm,robot_y_mm",
        "{ms},{hx},{hy},{rx},{ry}",
        1000,
    ),
    "lincoln": table(
        ",robot_pose_x,robot_pose_y,robot_pose_h,human_pose_x,human_pose_y,human_pose_h,human_pose_t",
        "{n},{rx},{ry},3.14,{hx},{hy},0.1,{t}",
    ),
    "long": table("time,id,x,y", "{t},robot,{rx},{ry}\n{t},7,{hx},{hy}"),
    "unix seconds": table(row="170000000{t},{hx},{hy},{rx},{ry}"),
    "unix milliseconds": table(row="170000000{ms:04},{hx},{hy},{rx},{ry}"),
    "unix nanoseconds": table(row="170000000{ns},{hx},{hy},{rx},{ry}"),
    "iso dates": table(row="2024-01-31T12:00:0{t}Z,{hx},{hy},{rx},{ry}"),
    "one local day": table(row="05.03.2024 12:00:0{t},{hx},{hy},{rx},{ry}"),
    "short year, past noon": table(row="3/5/24 1:00:0{t} PM,{hx},{hy},{rx},{ry}"),
    "pandas durations": table(row="0 days 00:00:0{t},{hx},{hy},{rx},{ry}"),
    "matlab durations": table(row="{t} sec,{hx},{hy},{rx},{ry}"),
    "code fence": f"```csv\n{CLEAN}```",
    "time of day": table(row="12:00:0{t},{hx},{hy},{rx},{ry}"),
    "long, over midnight": table("time,id,x,y", "<{t}>,robot,{rx},{ry}\n<{t}>,7,{hx},{hy}")
    .replace("<0.0>", "23:59:59")
    .replace("<0.5>", "23:59:59.5")
    .replace("<1.0>", "00:00:00")
    .replace("<1.5>", "00:00:00.5"),
}
# Each is ambiguous: the text, what the message must say, and the options that settle it.
SETTLED_BY_OPTIONS = {
    "millimetres": (table(scale=1000), "millimetres.*--length-unit mm", {"length_unit": "mm"}),
    "milliseconds": (table(row="{ms},{hx},{hy},{rx},{ry}"), "--time-unit", {"time_unit": "ms"}),
    **{
        f"nanoseconds from {start}e10": (
            table(row=start + "{ns},{hx},{hy},{rx},{ry}"),
            "--time-unit",
            {"time_unit": "ns"},
        )
        for start in ("30", "170", "17280", "170000")
    },
    "frames": (
        table(HEADER.replace("time", "frame"), "{n},{hx},{hy},{rx},{ry}"),
        "--frame-rate",
        {"frame_rate": 2},
    ),
    "own titles": (
        CLEAN.replace("human_x", "px"),
        "--column human_x=",
        {"columns": {"human_x": "px"}},
    ),
    "eth": (
        table("", "{n}.0\t1.0\t{hx}\t{hy}\n{n}.0\t2.0\t{rx}\t{ry}"),
        "--frame-rate",
        {"frame_rate": 2, "robot": "2"},
    ),
    "eth from a spreadsheet": (
        table("Hotel,,,,\n,,,,", "{n},1,{hx},{hy},\n{n},2,{rx},{ry},"),
        "--frame-rate",
        {"frame_rate": 2, "robot": "2"},
    ),
    **{
        name: (in_days(start), "spreadsheet's dates.*--time-unit days", {"time_unit": "days"})
        for name, start in (("spreadsheet dates", 45356.5), ("spreadsheet times", 0.5))
    },
    "obsmat": (
        table("", " {n} 1.0e+00 {hx} 0 {hy} 0 0 0\n {n} 2.0e+00 {rx} 0 {ry} 0 0 0"),
        "--frame-rate",
        {"frame_rate": 2, "human": "1"},
    ),
    "pedpy": (
        table(
            "# framerate: 2.00\n# id frame x/cm y/cm z/cm",
            "1\t{n}\t{hx}\t{hy}\t170\n2\t{n}\t{rx}\t{ry}\t90",
            100,
        ),
        "--robot ID",
        {"robot": "2"},
    ),
    "no header": (
        table(""),
        "--column",
        {"columns": {role: str(n) for n, role in enumerate(HEADER.split(","), 1)}},
    ),
}


def assert_is_the_walk(encounter):
    assert encounter.times - encounter.times[0] == pytest.approx(TIMES, abs=1e-6)
    assert encounter.human_xy == pytest.approx(HUMAN)
    assert encounter.robot_xy == pytest.approx(ROBOT)
    assert encounter.robot_yaw is None


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, name):
    assert_is_the_walk(qtc.read_encounter(write(SAME_AS_CLEAN[name])))


@pytest.mark.parametrize("name", SETTLED_BY_OPTIONS)
def test_an_ambiguous_file_names_the_option_that_settles_it(write, name):
    text, message, options = SETTLED_BY_OPTIONS[name]
    with pytest.raises(ValueError, match=message):
        qtc.read_encounter(write(text))
    assert_is_the_walk(qtc.read_encounter(write(text), ReadOptions(**options)))


def stroll(speed, header=HEADER):
    return "\n".join([header, *(f"{n},{5 - speed * n},1,{speed * n / 3},0" for n in range(40))])


@pytest.mark.parametrize("rate", [10, 30])
def test_frame_numbers_under_the_title_time_get_a_warning(write, rate):
    with pytest.warns(UserWarning, match=r"walk\.csv.*m/s.*--frame-rate"):
        qtc.read_encounter(write(stroll(1.3 / rate)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (stroll(0.3), {}),
        (stroll(0.001), {}),
        (stroll(0.1), {"frame_rate": 10}),
        (stroll(0.1), {"time_unit": "s"}),
        (stroll(0.1, HEADER.replace("time", "time_s")), {}),
    ],
    ids=["slow at 1 Hz", "standing", "frame rate", "time unit", "title"],
)
def test_a_true_or_settled_clock_of_whole_numbers_gets_none(write, text, options):
    assert len(qtc.read_encounter(write(text), ReadOptions(**options)).times) == 40


def test_a_yaw_in_degrees_is_converted_or_warned_of(write):
    def read(title):
        return qtc.read_encounter(write(table(f"{HEADER},{title}", "{t},{hx},{hy},{rx},{ry},90")))

    assert read("Robot heading (°)").robot_yaw == pytest.approx(np.pi / 2)
    with pytest.warns(UserWarning, match=r"line 2: 90 .* radians.*\(deg\)"):
        read("robot_yaw")


@pytest.mark.filterwarnings("ignore:.*moves at only")
def test_twelve_o_clock_comes_before_one(write):
    rows = ["11:59:59 AM,4,1,0,0", "12:00 PM,3,1,0,0", "1:00:00 pm,2,1,0,0"]
    encounter = qtc.read_encounter(write("\n".join([HEADER, *rows])))
    assert encounter.times.tolist() == [12 * 3600 - 1, 12 * 3600, 13 * 3600]


def test_a_compressed_file(write):
    assert_is_the_walk(qtc.read_encounter(write(gzip.compress(CLEAN.encode()), "walk.csv.gz")))


def test_two_pairs_in_a_qsrlib_file_are_not_joined_into_one_walk(write):
    text = table("agent1,x1,y1,agent2,x2,y2", "ann,{hx},{hy},robot,{rx},{ry}")
    with pytest.raises(ValueError, match=r"line 6.*changes from 'ann' to 'bob'"):
        qtc.read_encounter(write(text + "bob,9,9,robot,0,0"), ReadOptions(frame_rate=2))


def test_qsrlib_files_may_list_the_robot_first(write):
    path = write(table("agent1,x1,y1,agent2,x2,y2", "robot,{rx},{ry},human,{hx},{hy}"))
    assert_is_the_walk(qtc.read_encounter(path, ReadOptions(frame_rate=2)))
    with pytest.warns(UserWarning, match="one second apart"):
        assert qtc.read_encounter(path).duration == 3


def test_two_rostopic_exports_on_different_clocks(write):
    human = table(
        "%time,field.header.seq,field.header.stamp,field.point.x,field.point.y",
        "7,{n},{ns},{hx},{hy}",
    )
    pose = "field.pose.pose"
    robot = (
        f"%time,field.header.stamp,{pose}.position.x,{pose}.position.y,{pose}.orientation.x,"
        f"{pose}.orientation.z,{pose}.orientation.w,field.twist.twist.linear.x\n"
        "1250000000,0,0,0,0,1,1,9\n2250000000,0,1,0,0,1,1,9\n"
    )
    encounter = qtc.read_encounter(write(human), robot_path=write(robot, "odom.csv"))
    assert encounter.times == pytest.approx([1.25, 1.5, 2, 2.25])
    assert encounter.human_xy[:, 0] == pytest.approx([3.75, 3.5, 3, 2.75])
    assert encounter.robot_xy[:, 0] == pytest.approx([0, 0.25, 0.75, 1])
    assert encounter.robot_yaw == pytest.approx(np.pi / 2)


def test_a_long_file_may_be_unsorted_and_hold_many_people(write):
    rows = table("", "{t},robot,{rx},{ry}\n{t},a,{hx},{hy}\n{t},b,{hy},{hx}").split()
    path = write("\n".join(["t,id,x,y", *np.random.default_rng(0).permutation(rows)]))
    assert sorted(qtc.read_trajectories(path)) == ["a", "b", "robot"]
    assert_is_the_walk(qtc.read_encounters(path)["a"])
    with pytest.raises(ValueError, match=r"holds 2 encounters.*--human"):
        qtc.read_encounter(path)


def test_an_encounter_column_separates_recordings(write):
    first, second = (table("", name + ",{t},{hx},{hy},{rx},{ry}") for name in "ab")
    encounters = qtc.read_encounters(write(f"encounter,{HEADER}\n{first}{second}"))
    assert list(encounters) == ["a", "b"]
    assert_is_the_walk(encounters["b"])


@pytest.mark.parametrize("cell", ["", "NA", "nan", "#N/A", "<NA>"])
def test_an_empty_cell_is_a_gap(write, cell):
    encounter = qtc.read_encounter(write(CLEAN.replace("3.5", cell)))
    assert np.isnan(encounter.human_xy).all(axis=1).tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (b"PK\x03\x04\x00\x00sheet" * 9, "not a text table"),
        ("Dear diary", "neither a header"),
        (CLEAN.replace("3.5", "3.5x"), "line 3: '3.5x' in column \"human_x\""),
        (CLEAN.replace("3.5", "inf"), "line 3: 'inf'"),
        (CLEAN.replace("3.5", "3,5"), "line 3: the row has 6 cells"),
        (CLEAN.replace(",", " ").replace("3.5", ""), "line 3: the row has 4 cells"),
        (CLEAN + table(""), "line 6: time goes back from 1.50 s to 0.00 s"),
        (table(row="1,{hx},{hy},{rx},{ry}"), "comes again"),
        (table(row="1.70964E+18,{hx},{hy},{rx},{ry}"), "more digits"),
        (table("", "{t},{hx},{hy},{rx}"), "no header.*--column time=1"),
        (table(row="1{n}/01/2024 12:00:0{t},{hx},{hy},{rx},{ry}"), "line 2: .* is not a time"),
        (table(HEADER + ",Human X", "{t},{hx},{hy},{rx},{ry},0"), "could both be human_x"),
        (table(row="{t},{hx},{hy},{rx},"), "no row has both coordinates of the robot"),
        ("%time,field.x,field.y\n1,2,3\n2,3,4,5,6", "line 3: this message lists more objects"),
        ("x" * 200_000, "line of over"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_file_gets_a_message_with_its_name(write, content, message):
    with pytest.raises(ValueError, match=rf"walk\.csv.*{message}"):
        qtc.read_encounter(write(content))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_ROWS"])
def test_a_file_past_a_limit_is_refused(write, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 50)
    with pytest.raises(ValueError, match="over the limit of 50"):
        qtc.read_encounter(write(CLEAN + table("") * 100))


def test_a_saved_encounter_reads_back_exactly(tmp_path):
    human = HUMAN / 3
    human[1] = np.nan
    saved = qtc.Encounter(TIMES / 7 + 1.7e9, human, ROBOT / 3, TIMES / 9)
    saved.save(tmp_path / "walk.csv")
    np.testing.assert_array_equal(qtc.read_encounter(tmp_path / "walk.csv").rows(), saved.rows())


def test_a_failed_write_names_the_file_and_keeps_the_old_one(write):
    path = write(CLEAN)
    with pytest.raises(OSError, match=r"walk\.csv"), written_whole(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [each.read_text() for each in path.parent.iterdir()] == [CLEAN]


SAMPLES = [text for text in SAME_AS_CLEAN.values() if isinstance(text, str)]
SAMPLES += [text for text, _, _ in SETTLED_BY_OPTIONS.values()]
SCRAPS = st.sampled_from(
    [*',;\t "\n#:-.e', "", "nan", "1e308", "x", "id", "\0", "\u00b2", "9" * 30]
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=6 * settings.default.max_examples)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 9), SCRAPS), min_size=1, max_size=4),
)
def test_a_damaged_file_gives_a_result_or_our_own_error(tmp_path_factory, text, edits):
    for place, length, scrap in edits:
        place %= len(text)
        text = text[:place] + scrap + text[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text, encoding="utf-8")
    try:
        encounters = qtc.read_encounters(path, ReadOptions(frame_rate=2))
    except ValueError as error:
        assert "damaged.csv" in str(error)
    else:
        assert all(each.duration > 0 for each in encounters.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("word", ["café", "µm", "°°°°°", "à à", "«x»", "\xa0", "€", "Größe"])
def test_text_comes_back_as_it_was_saved(word, encoding, tmp_path):
    text = f"{word};x;y\n" + "1,5;2,5;3\n" * 40
    assert as_text(tmp_path, text.encode(encoding)) == text
