import contextlib
import itertools
import json
import math
import re
import socket
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrsi_sim import Scenario
from hrsi_sim.usarsim import Server
from hrsi_sim.usarsim.syntax import LONGEST_LINE, Lines, Request
from tests.hrsi_sim.usarsim_client import (
    Client,
    clock,
    floats,
    force,
    odometry,
    ranges,
    sonars,
    tokens,
    true_pose,
)

# On the wire, this room runs from x = 0 to 12 and from y = -6 (left) to 0 (right).
ROOM = Scenario(
    name="the room",
    floor={"rooms": [[0, 0, 12, 6]]},
    places={"door": (11, 5), "far corner": (1, 5)},
    people={"count": 0},
    robot={"waypoints": [(1, 1), (11, 1)]},
)
P2AT = "INIT {ClassName USARBot.P2AT} {Name R1} {Location 3,-2,1.8}"


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(scenario=ROOM, **settings):
            server = stack.enter_context(Server(scenario, port=0, **{"lock_step": True} | settings))

            def connect(init=None, **options):
                client = Client(server.port, **options)
                stack.callback(client.close)
                client.first = init and client.turns(init)
                return client

            return connect

        yield start


def avatar(x, y):
    return f"INIT {{ClassName HRSI.Avatar}} {{Location {x},{y},0}}"


def shape(line):
    """A line with every digit that may vary taken out."""
    line = re.sub(r"(?<=[ ,])-?\d+(\.\d+)?", lambda n: "0" + re.sub(r"\d", "0", n[1] or ""), line)
    return re.sub(r"\{Level \S+\}| \{Name EC(Tilt|Pan) Tick 0\}", "", line)


def test_lines_have_the_shape_and_order_of_a_real_servers(serve, shared):
    captured = shared("data/usarsim-capture/p2dx-session.txt").read_text().splitlines()
    client = serve()("INIT {ClassName USARBot.P2DX} {Location 4.5,-1.9,1.8} {Name R1}")
    ours = [
        shape(line) for line in (client.greeting, *client.first.values()) if "Touch" not in line
    ]
    theirs = iter([shape(captured[0]), *map(shape, captured[17:])])
    assert len(ours) == 9
    assert all(line in theirs for line in ours)


def test_the_stream_is_as_the_protocol_has_it(serve):
    client = serve()(P2AT)
    assert client.greeting == "NFO {Gametype BotDeathMatch} {Level the_room} {TimeLimit 0}"
    batch = client.first
    assert tokens(batch["RangeScanner"])[:6] == [
        *("SEN", "{Time 0.20}", "{Type RangeScanner}", "{Name Scanner1}"),
        *("{Resolution 0.0174}", "{FOV 3.1415}"),
    ]
    assert list(sonars(batch)) == [f"{side}{n}" for side in "FR" for n in range(1, 9)]
    assert list(batch.values())[2:] == [
        "SEN {Type INS} {Name INS} {Location 3.00,-2.00,1.80} {Orientation 0.00,0.00,0.00}",
        "SEN {Type Odometry} {Name Odometry} {Pose 0.0000,0.0000,0.0000}",
        "SEN {Type Encoder} {Name ECLeft Tick 0} {Name ECRight Tick 0}",
        "SEN {Type Touch} {Name Touch Touch False}",
        "SEN {Time 0.2000} {Type VictSensor} {Name VictSensor} {Status NoVictims}",
        "SEN {Time 0.2000} {Type GroundTruth} {Name GroundTruth} {Location 3.00,-2.00,1.80} "
        "{Orientation 0.00,0.00,0.00}",
        "STA {Type GroundVehicle} {Time 0.20} {FrontSteer 0.0000} {RearSteer 0.0000} "
        "{LightToggle False} {LightIntensity 0} {Battery 1200} {View -1}",
    ]
    later = [client.turns("STEP") for _ in range(8)]
    assert [clock(each) for each in later] == pytest.approx([0.4 + 0.2 * n for n in range(8)])
    assert sum("VictSensor" in each for each in later) == 2
    assert "{Battery 1198}" in later[-1]["STA"]


def test_scans_run_from_the_right_and_sonars_from_the_left(serve):
    batch = serve()(P2AT).first
    scan, ring = ranges(batch), sonars(batch)
    assert len(scan) == 181
    assert (scan[0], scan[90], scan[180]) == pytest.approx((2, 9 - 0.144, 4), abs=0.01)
    assert (ring["F1"], ring["F8"], ring["F4"]) == pytest.approx((3.87, 1.87, 5), abs=0.01)
    assert (ring["R1"], ring["R4"]) == pytest.approx((1.87, 2.76), abs=0.01)


def test_wheels_drive_it_with_y_to_the_right_and_yaw_clockwise(serve):
    client = serve()(P2AT + " {Rotation 0,0,-1.5708}")
    batch = client.turns("DRIVE {Left 2} {Right 2}", 20)
    driven = 2 * 0.13 * 4
    assert true_pose(batch) == pytest.approx([3, -2 - driven, 1.5 * math.pi], abs=0.02)
    assert odometry(batch) == pytest.approx([driven, 0, 0], abs=0.03)
    assert floats(tokens(batch["Encoder"])[2], 3)[0] == pytest.approx(8 / 0.0174, rel=0.03)
    reset = client.ask("SET {Type Odometry} {Name Odometry} {Opcode RESET}")
    assert reset == "RES {Type Odometry} {Name Odometry} {Status OK}"
    batch = client.turns("DRIVE {Left 3} {Right 1}", 10)
    turned, radius = 2 * 0.13 / 0.471 * 2, 0.471
    arc = [radius * math.sin(turned), radius * (1 - math.cos(turned)), turned]
    assert odometry(batch) == pytest.approx(arc, abs=0.04)
    assert true_pose(batch)[2] == pytest.approx(1.5 * math.pi + turned, abs=0.02)
    assert floats(tokens(batch["INS"])[3])[:2] == pytest.approx(true_pose(batch)[:2], abs=0.04)


def test_it_is_no_faster_than_its_wheels_and_a_wall_stops_it(serve):
    client = serve()(P2AT)
    before = client.turns("DRIVE {Left 90} {Right 90}", 5)
    after = client.turns("DRIVE {Left 100} {Right 100} {Normalized True} {Light True}", 10)
    assert true_pose(after)[0] - true_pose(before)[0] == pytest.approx(1.4, abs=0.011)
    assert "{LightToggle True}" in after["STA"]
    stopped = client.turns("STEP", 70)
    assert true_pose(stopped)[:2] == pytest.approx([12 - 0.2485, -2], abs=0.011)
    assert stopped["Touch"] == "SEN {Type Touch} {Name Touch Touch True}"


def test_places_whose_names_make_one_word_each_get_a_start(serve):
    client = serve(ROOM.changed({"places": {"入口": (11, 5), "台所": (1, 5)}}))()
    assert tokens(client.ask("GETSTARTPOSES"))[1] == "{StartPoses 4}"


def test_it_describes_itself(serve):
    client = serve()()
    assert tokens(client.ask("GETSTARTPOSES"))[:3] == [
        *("NFO", "{StartPoses 4}"),
        "{Name Waypoint1 Location 1.00,-1.00,0.00 Orientation 0.00,0.00,0.00}",
    ]
    assert true_pose(client.turns("INIT {Start far_corner} {ClassName USARBot.P2AT}")) == [1, -5, 0]
    answers = {
        "GETGEO {Type Sonar} {Name F1}": "GEO {Type Sonar} {Name F1 Location 0.1450,-0.1300,0.0000 "
        "Orientation 0.0000,0.0000,-1.5708 Mount HARD}",
        "GETGEO {Type Robot}": "GEO {Type GroundVehicle} {Name P2AT} "
        "{Dimensions 0.5240,0.4970,0.2600} {COG 0.0000,0.0000,0.0000} {WheelRadius 0.1300} "
        "{WheelSeparation 0.4710} {WheelBase 0.2880}",
        "GETCONF {Type Robot}": "CONF {Type GroundVehicle} {Name P2AT} {SteeringType SkidSteered} "
        "{Mass 14.0000} {MaxSpeed 5.3850} {MaxTorque 60.0000} {MaxFrontSteer 0.0000} "
        "{MaxRearSteer 0.0000}",
        "GETCONF {Type Sonar} {Name F1}": "CONF {Type Sonar} {Name F1} {MaxRange 5.0000} "
        "{MinRange 0.1000} {BeamAngle 0.3491}",
        "GETCONF {Type RangeScanner}": "CONF {Type RangeScanner} {Name Scanner1} "
        "{MaxRange 20.0000} {MinRange 0.1000} {Resolution 0.0174} {Fov 3.1415} {Paning True} "
        "{Tilting False}",
        "GETCONF {Type Encoder} {Name ECLeft}": "CONF {Type Encoder} {Name ECLeft} "
        "{Resolution 0.0174}",
    }
    assert {question: client.ask(question) for question in answers} == answers
    assert len(tokens(client.ask("GETGEO {Type Sonar}"))) == 2 + 16


def test_sloppy_split_and_joined_lines_are_understood(serve):
    client = serve()()
    for byte in b"Init {location 3 -2 1.8}{Classname usarbot.p2at} \n\r":
        client.socket.sendall(bytes([byte]))
    assert true_pose(client.batch()) == [3, -2, 0]
    client.socket.sendall(b"Drive {Left 1.0} \r\nstep\nSTEP\r\nST")
    assert true_pose([client.batch() for _ in range(3)][-1])[2] > 0.1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("DRIVE {Left 1} {Right nan}", 'Right is "nan"'),
        ("DRIVE {Left 1} {Right", "no command"),
        ("DRIVE {Speed 1}", "driven by Left, Right"),
        ("\N{SNOWMAN}", "no command"),
        ("FLY {Up 1}", "A robot takes DRIVE"),
        ("GETGEO {Type Radar}", "Use Sonar, RangeScanner"),
        ("GETGEO {Type}", "Use Sonar, RangeScanner"),
        ("GETCONF {Type Encoder} {Name Middle}", "Use ECLeft, ECRight"),
        ("SET {Type Sonar} {Opcode RESET}", "SET takes"),
        (P2AT, "has had its INIT"),
        pytest.param("DRIVE {Left 1}" * 9000, "over 4096 bytes", id="long"),
    ],
)
def test_a_bad_line_is_answered_and_changes_nothing(serve, line, reason):
    client = serve()(P2AT)
    answer = tokens(client.ask(line))
    assert (answer[0], answer[3]) == ("RES", "{Status Failed}")
    assert reason in answer[4]
    assert true_pose(client.turns("STEP", 3)) == [3, -2, 0]


def test_a_robot_needs_room_unless_the_nearest_will_do(serve):
    outside = "INIT {ClassName USARBot.P2DX} {Location 4.5,1.9,1.8}"
    client = serve()()
    assert "(4.5, -1.9) on the map" in client.ask(outside)
    assert "USARBot.P2AT" in client.ask("INIT {ClassName USARBot.Zerg}")
    assert "Send INIT first" in client.ask("DRIVE {Left 1}")
    placed = true_pose(serve(nearest=True)(outside).first)
    assert placed[:2] == pytest.approx([4.5, -0.35], abs=0.1)


def test_robots_see_each_other_until_one_hangs_up(serve):
    connect = serve()
    first, second = connect(P2AT), connect("INIT {ClassName USARBot.P2DX} {Location 6,-2,0}")
    assert "a robot or an avatar" in connect().ask(P2AT)
    second.send("STEP")
    assert ranges(first.turns("STEP"))[90] == pytest.approx(3 - 0.144 - 0.19, abs=0.01)
    second.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    second.close()
    assert ranges(first.turns("STEP"))[90] == pytest.approx(9 - 0.144, abs=0.01)


def test_lock_step_repeats_itself_among_people(serve):
    crowded = ROOM.changed({"people.count": 6})
    first, second = (serve(crowded)(P2AT).turns("DRIVE {Left 3} {Right 2.5}", 25) for _ in "ab")
    assert first == second
    assert ranges(first) != ranges(serve()(P2AT).turns("DRIVE {Left 3} {Right 2.5}", 25))


def test_a_client_that_is_silent_or_does_not_read_holds_nobody_up(serve):
    connect = serve(patience=0.05)
    deaf = connect("INIT {ClassName USARBot.P2AT} {Location 9,-4,0}", buffer=1024)
    deaf.send(*["GETGEO {Type Sonar}"] * 500)
    assert clock(connect(P2AT).turns("STEP", 200)) == pytest.approx(40.2)
    assert all(len(tokens(deaf.line("GEO"))) == 18 for _ in range(500))


def test_in_real_time_the_stream_goes_on_for_a_client_that_never_ends_its_lines(serve):
    client = serve(lock_step=False, speed=20)(P2AT)
    times = []
    for _ in range(12):
        client.socket.sendall(b"DRIVE {Left 1.0} {Right 1.0}" * 20)
        times.append(clock(batch := client.batch()))
    assert [round(time - times[0], 2) for time in times] == [round(0.2 * n, 2) for n in range(12)]
    assert true_pose(batch) == [3, -2, 0]


def test_the_camera_pans_and_reports_an_avatar_as_a_victim(serve):
    connect = serve(patience=0.01)
    robot, _ = connect(P2AT), connect(avatar(4.5, -4.6))
    assert "{Status OK}" in robot.ask("SET {Type VictSensor} {Opcode PAN} {Params -0.9}")
    seen = tokens(robot.turns("STEP", 11)["VictSensor"])
    assert seen[:4] == ["SEN", "{Type VictSensor}", "{Name VictSensor}", "{PartName Head}"]
    off_axis = math.pi / 3 - 0.9
    expected = [3 * math.cos(off_axis), -3 * math.sin(off_axis)]
    assert floats(seen[4])[:2] == pytest.approx(expected, abs=0.1)
    assert min(ranges(robot.turns("STEP"))[145:160]) == pytest.approx(2.85, abs=0.2)


def test_an_avatar_follows_its_device_and_feels_a_wall_as_a_spring(serve):
    user = serve()(avatar(3, -1))
    free = user.turns("POSE {Location 3.3,-0.6,0} {Rotation 0,0,1}")
    assert (true_pose(free), force(free)) == ([3.3, -0.6, 1], [0, 0])
    pressed = user.turns("POSE {Location 3.3,-0.12,0}", 15)
    in_series = 1 / (1 / 2000 + 1 / 50_000)
    assert force(pressed) == pytest.approx([0, -0.1 * in_series], abs=3)
    beyond = user.turns("POSE {Location 3.3,50,0}", 10)
    assert true_pose(beyond)[:2] == pytest.approx([3.3, -0.22], abs=0.02)
    assert force(user.turns("POSE {Location 3.3,-1,0}", 10)) == [0, 0]


def test_two_avatars_feel_equal_and_opposite_forces(serve):
    connect = serve()
    left, right = connect(avatar(3, -3)), connect(avatar(4, -3))
    right.send(*["POSE {Location 3.62,-3,0}"] * 15)
    pushed = force(left.turns("POSE {Location 3.38,-3,0}", 15))
    assert pushed == [-each for each in force([right.batch() for _ in range(15)][-1])]
    assert pushed == pytest.approx([-0.2 / (2 / 2000 + 1 / 50_000), 0], abs=3)


def test_robots_from_files_are_driven_by_their_own_kind_of_command(serve, tmp_path):
    (tmp_path / "cart.yaml").write_text("body: {drive: car, wheelbase: 0.5}")
    (tmp_path / "puck.yaml").write_text("body: {drive: omnidirectional}")
    connect = serve(robots=[tmp_path / "cart.yaml", tmp_path / "puck.yaml"], patience=0.01)
    cart = connect("INIT {ClassName USARBot.Cart} {Location 2,-4,0}")
    x, y, _ = true_pose(cart.turns("DRIVE {Speed 3} {FrontSteer 0.4636}", 25))
    assert math.hypot(x - 2, y + 3) == pytest.approx(1, abs=0.02)
    puck = connect("INIT {ClassName USARBot.Puck} {Location 9,-4,0}")
    assert true_pose(puck.turns("DRIVE {Sideways 0.2}", 25)) == pytest.approx([9, -3, 0], abs=0.03)


def test_a_positive_angle_can_steer_left(serve, tmp_path):
    (tmp_path / "cart.yaml").write_text("body: {drive: car, wheelbase: 0.5}")
    connect = serve(robots=[tmp_path / "cart.yaml"], steer_left=True)
    cart = connect("INIT {ClassName USARBot.Cart} {Location 2,-2,0}")
    x, y, _ = true_pose(cart.turns("DRIVE {Speed 3} {FrontSteer 0.4636}", 25))
    assert math.hypot(x - 2, y + 3) == pytest.approx(1, abs=0.02)


def test_connections_that_never_speak_lock_nobody_out(serve):
    connect = serve()
    for _ in range(70):
        connect()
    assert true_pose(connect(P2AT.replace("P2AT", "P3AT")).first)[:2] == pytest.approx([3, -2])


def test_a_full_house_of_robots_finds_room_at_one_start(serve):
    connect = serve()
    places = [true_pose(connect("INIT {ClassName USARBot.P3AT}").first)[:2] for _ in range(64)]
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.55


def test_the_command_serves_for_its_duration_and_names_a_port_in_use(hrsi):
    arguments = "serve", "corridor", "--duration", "1", "--speed", "100", "--patrol", "--port"
    code, output, errors = hrsi(*arguments, 0, "--json")
    assert (code, json.loads(output)["clients_served"]) == (0, 0)
    assert json.loads(output)["simulated_seconds"] == 1
    assert "Listening on 127.0.0.1:" in errors
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = hrsi(*arguments, taken.getsockname()[1])
    assert (code, "Choose another port" in errors) == (2, True)


@given(
    st.lists(st.sampled_from([b"A", b" ", b"\r", b"\n", b"{x 1}", b"\xff", b"y" * 3000])), st.data()
)
def test_lines_do_not_depend_on_where_packets_end(pieces, data):
    stream, lines = b"".join(pieces), Lines()
    cut = data.draw(st.integers(0, len(stream)))
    found = lines.feed(stream[:cut]) + lines.feed(stream[cut:])
    assert found == Lines().feed(stream)
    assert all(len(line) <= LONGEST_LINE + 1 for line in found)


@given(
    st.binary(max_size=30) | st.from_regex(rb"POSE \{Location [-0-9e,. inaf]*\}", fullmatch=True)
)
def test_any_line_gives_finite_numbers_or_a_clear_error(line):
    try:
        assert all(map(math.isfinite, Request.parse(line).place()))
    except ValueError as error:
        assert re.search("Send|Give|Add", str(error))
