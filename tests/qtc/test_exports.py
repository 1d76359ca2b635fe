"""One pass on the left, as other programs export it."""

import json
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qtc
from qtc import ReadOptions
from tests.qtc.test_files import SCRAPS

pytestmark = pytest.mark.filterwarnings("error")

STEPS = np.arange(30)
HUMAN = np.column_stack([4 - STEPS / 8, 1 + STEPS / 200]).round(3)
ROBOT = np.column_stack([STEPS / 20, STEPS / 100]).round(3)


def export(head, row, scale=1):
    """`h` and `r` are the two positions, and `hz` and `rz` the z of axes in which y is up."""
    lines = [
        row.format(
            **{"n": n + 1, "t": n / 10, "unix": f"{1.7e9 + n / 10:.3f}", "video": 6 * n},
            **{"ns": 17 * 10**17 + n * 10**8, "h": f"{hx:g},{hy:g}", "r": f"{rx:g},{ry:g}"},
            **{"hx": hx, "hy": hy, "hz": -hy, "rx": rx, "ry": ry, "rz": -ry},
        )
        for n, (hx, hy), (rx, ry) in zip(STEPS, HUMAN * scale, ROBOT * scale, strict=True)
    ]
    return "\n".join([head, *lines, ""])


def fields(prefix, names="x y", separator="."):
    return ",".join(prefix + separator + name for name in names.split())


def track(person, x, y):
    return f'{{{{"track": {{{{"f": {{video}}, "p": {person}, "x": {x}, "y": {y}}}}}}}}}'


VICON = export(
    "Objects\n10\n,,Global Angle Ann:Ann,,,,,,Global Angle robot:robot,,,,,\n"
    f"Frame,Sub Frame{',RX,RY,RZ,TX,TY,TZ' * 2}\n,{',rad,rad,rad,mm,mm,mm' * 2}",
    "{n},0,0.1,0.2,0.3,{h},1700,0,0,1,{r},400",
    1000,
)
NEXUS = export(
    "Devices\n1000\n,,Plate - Force,,\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n"
    + "1,0,1,2,3\n" * 300
    + "\nTrajectories\n10\n,,Ann:head,,,Robot:top,,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,"
    + ",mm" * 6,
    "{n},0,{h},1700,{r},400",
    1000,
)
MOTIVE_HEAD = (
    "Format Version,1.23,Take Name,Pass,Capture Frame Rate,120.000000,Export Frame Rate,10.000000,"
    "Rotation Type,Quaternion,Length Units,Millimeters,Coordinate Space,Global\n\n"
    f",Type{',Rigid Body' * 16}{',Rigid Body Marker' * 3}\n"
    f",Name{',Ann' * 8}{',Robot' * 8}{',Robot:Marker1' * 3}\n,ID{',1' * 8}{',2' * 11}\n"
    f",{(',Rotation' * 4 + ',Position' * 3 + ',Mean Marker Error') * 2}{',Position' * 3}\n"
    f"Frame,Time (Seconds){',X,Y,Z,W,X,Y,Z,' * 2},X,Y,Z"
)
MOTIVE_ROW = "{n},{t},0,0,0,1,{hx},1700,{hz},0.1,0,0,0,1,{rx},400,{rz},0.1,1,2,3"
MOTIVE = export(MOTIVE_HEAD, MOTIVE_ROW, 1000)
PLOTJUGGLER = export(
    f"__time,{fields('/cmd_vel/linear', 'x y', '/')},/odom/header/stamp/nanosec,"
    f"/odom/header/stamp/sec,{fields('/odom/pose/pose/position', 'x y', '/')},"
    f"{fields('/odom/twist/twist/linear', 'x y', '/')},{fields('/legs/point', 'x y', '/')}",
    "{unix},1,0,,,,,,,,\n{unix},,,{n},5,{r},0.5,0,,\n{unix},,,,,,,,,{h}",
)
TRAJNET = export(
    json.dumps({"scene": {"id": 0, "p": 7, "s": 0, "e": 120, "fps": 10, "tag": [1, []]}}),
    track(7, "{hx}", "{hy}") + "\n" + track(8, "{rx}", "{ry}"),
)
TF = "field.transforms0"
EXPORTS = {
    "vicon tracker": (VICON, {}),
    "vicon, with titles named": (VICON, {"columns": {"x": "TX", "y": "TY"}}),
    "vicon through a spreadsheet": (
        VICON.replace("Objects\n10", "Objects,,,\n10,,,").replace(",", ";").replace(".", ","),
        {},
    ),
    "vicon nexus": (NEXUS + "\nJoints\n10\nFrame,Sub Frame,RX\n1,0,0\n", {}),
    "motive": (MOTIVE, {}),
    "motive in metres": (export(MOTIVE_HEAD.replace("Millim", "M"), MOTIVE_ROW), {}),
    "motive without times": (MOTIVE.replace("Time (Seconds)", "Other"), {}),
    "vicon with a note": (VICON.replace("Frame,Sub", "Second try\nFrame,Sub"), {}),
    "motive 1": (MOTIVE.replace(",Type", ",").replace(",Name", ",").replace(",ID", ","), {}),
    "motive, with titles named": (MOTIVE, {"columns": {"x": "X", "y": "Z"}}),
    "motive, by number": (
        MOTIVE,
        {"columns": {"human_x": "7", "human_y": "9", "robot_x": "15", "robot_y": "17"}},
    ),
    "plotjuggler": (PLOTJUGGLER, {}),
    "rostopic /tf": (
        export(
            f"%time,{TF}.header.stamp,{TF}.child_frame_id,{fields(TF + '.transform.translation')}",
            "{ns},{ns},person,{h}\n{ns},{ns},base_link,{r}",
        ),
        {},
    ),
    "rostopic, a pose array": (
        export(
            f"%time,field.header.stamp,{fields('field.poses0.position')},"
            f"{fields('field.poses1.position')}",
            "{ns},0,{r},{h}",
        ),
        {"robot": "poses0"},
    ),
    "rostopic, gazebo's models": (
        export(
            f"%time,field.name0,field.name1,{fields('field.pose0.position')},"
            f"{fields('field.pose1.position')},{fields('field.twist0.linear')}",
            "{ns},actor,robot,{h},{r},1,0",
        ),
        {},
    ),
    "trajnet": (TRAJNET, {"robot": "8"}),
    "trajnet without scenes": (TRAJNET.partition("\n")[2], {"robot": "8", "frame_rate": 60}),
    "eth under a remark": (
        export("# ETH hotel scene", "{n} 1 {hx} {hy}\n{n} 2 {rx} {ry}"),
        {"robot": "2", "frame_rate": 10},
    ),
}


def assert_is_the_pass(encounter):
    assert encounter.times - encounter.times[0] == pytest.approx(STEPS / 10, abs=1e-5)
    assert encounter.human_xy == pytest.approx(HUMAN)
    assert encounter.robot_xy == pytest.approx(ROBOT)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_like_a_plain_table(write, name):
    text, options = EXPORTS[name]
    assert_is_the_pass(qtc.read_encounter(write(text), ReadOptions(**options)))


@pytest.mark.parametrize("head", ["", "# Frame ID: map", "# timestamp tx ty tz qx qy qz qw"])
def test_tum_files_give_the_robot_its_yaw(write, head):
    person = write(export(head, "{unix} {hx} {hy} 0 0 0 0 1"))
    robot = write(export(head, "{unix} {rx} {ry} 0 0 0 0.7071 0.7071"), "robot.tum")
    encounter = qtc.read_encounter(person, robot_path=robot)
    assert_is_the_pass(encounter)
    assert encounter.robot_yaw == pytest.approx(np.pi / 2)


def test_a_camera_s_axes_are_noticed(write):
    path = write(export("", "{unix} {hy} 0 {hx} 0 0 0 1"))
    with pytest.raises(ValueError, match=r"should be the height.*x=2 --column y=4"):
        qtc.read_trajectories(path)


def test_motive_with_z_up_is_noticed_and_its_advice_works(write):
    path = write(
        export(MOTIVE_HEAD, "{n},{t},0,0,0,1,{hy},{hx},1700,0,0,0,0,1,{ry},{rx},400", 1000)
    )
    with pytest.raises(ValueError, match="If Z points up, give --column x=X --column y=Y"):
        qtc.read_encounter(path)
    encounter = qtc.read_encounter(path, ReadOptions(columns={"x": "X", "y": "Y"}))
    assert encounter.human_xy == pytest.approx(HUMAN[:, ::-1])


def test_a_hidden_body_is_a_gap(write):
    encounter = qtc.read_encounter(write(VICON.replace("3875,1005,1700", ",,")))
    assert np.flatnonzero(np.isnan(encounter.distances)).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (VICON, {"columns": {"x": "RX", "y": "RY"}}, '"RX" holds angles'),
        (export("t,x,y,z,rx,ry,rz", "{t},{h},0,0,0,0"), {}, 'takes column "rx" for robot_x.*x=T'),
        (export("t,X,Y,X,Y", "{t},0,0,{h}"), {}, r"2 \('X'\) and 4 .* x=NUMBER"),
        (export("", "{t} {hx} {hy} 0"), {"frame_rate": 10}, "no header.*by number"),
        (TRAJNET.replace('"p": 8', '"q": 8'), {}, "line 3: .* neither a scene nor a track"),
    ],
    ids=["angles", "rotations", "one title twice", "not eth", "trajnet"],
)
def test_no_wrong_column_is_taken_or_advised(write, text, options, message):
    with pytest.raises(ValueError, match=message):
        qtc.read_trajectories(write(text), ReadOptions(**options))


def test_rotations_beside_translations_are_no_robot(write):
    (agent,) = qtc.read_trajectories(
        write(export("time,RX,RY,RZ,TX,TY,TZ", "{t},0.1,0.2,0,{h},1"))
    ).values()
    assert agent.xy == pytest.approx(HUMAN)


@settings(max_examples=6 * settings.default.max_examples)
@given(
    st.sampled_from(list(EXPORTS)),
    st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 9), SCRAPS), min_size=1, max_size=4),
)
def test_a_damaged_export_gives_a_result_or_our_own_error(tmp_path_factory, name, edits):
    text, options = EXPORTS[name]
    for place, length, scrap in edits:
        text = text[:place] + scrap + text[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text, encoding="utf-8")
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            encounters = qtc.read_encounters(path, ReadOptions(**options))
    except ValueError as error:
        assert "damaged.csv" in str(error)
    else:
        assert all(each.duration > 0 for each in encounters.values())
