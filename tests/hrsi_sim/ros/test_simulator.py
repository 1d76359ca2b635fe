"""What a navigation stack hears from the simulator, and what its messages do."""

import math

import numpy as np
import pytest

pytest.importorskip("cyclonedds", reason="needs the extra [ros]")

from hrsi_sim import Run, Scenario
from hrsi_sim.pacing import Pacer
from hrsi_sim.ros.robot import ESTIMATE, PATH, TWIST, Frames, Interface
from hrsi_sim.ros.simulator import Simulator, prepare, robots_topics
from hrsi_sim.ros.topics import Topics
from hrsi_sim.runs.sessions import LiveSession
from tests.hrsi_sim.pictures import HEAD, distances_to_room, points_on_map
from tests.hrsi_sim.ros.stand_in import StandInNode
from tracking.poses import compose
from tracking.recordings.messages import header_fields, pose_fields, pose_of, stamp_of

ROOM = Scenario(
    floor={"rooms": [[0, 0, 10, 8]]},
    places={"a": (1, 7), "b": (9, 7)},
    people={"count": 1},
    robot={"waypoints": [(2, 2), (8, 2)], "dock": (2, 2)},
)


def twist(time, speed=0.5, turn_rate=0.0, topic="/cmd_vel"):
    return topic, TWIST, time, {"linear": {"x": speed}, "angular": {"z": turn_rate}}


def estimate(time, pose, frame="map"):
    fields = {"header": header_fields(0, frame), "pose": {"pose": pose_fields(pose)}}
    return "/initialpose", ESTIMATE, time, fields


def simulate(messages, seconds, scenario=ROOM, lock_step=False, speed=1.0, out=None, **interface):
    """`seconds` are of the wall clock."""
    node, pipeline = StandInNode(messages), prepare(scenario, 0, 0.05)
    node.time, node.world = 0.0, pipeline.world
    topics = robots_topics(Topics(), (), len(scenario.robots))
    session = LiveSession(pipeline, 0, out)
    simulator = Simulator(node, session, topics, Interface(**interface))
    if lock_step:
        simulator.run_in_lock_step(2.0, lambda: node.time > seconds)
    else:
        simulator.run_by_clock(Pacer(0.05, speed, node.now), lambda: node.time > seconds)
    session.close()
    return node


def test_a_misspelt_topic_is_named_and_one_that_a_single_robot_has_is_not():
    pair = ROOM.changed({"other_robots": [{"waypoints": [(2, 5), (8, 5)]}]})
    remaps = {"cmd_vl": "wheels", "/robot2/scan": "front", "clock": "time", "map": "plan_view"}
    topics = robots_topics(Topics("", remaps, {"front": "5", "odometry": "5"}), (), 2)
    node = StandInNode()
    Simulator(node, LiveSession(prepare(pair, 0, 0.05), 0, None), topics, Interface())
    remap, qos = node.said
    assert "--remap cmd_vl " in remap and "/robot1/cmd_vel" in remap
    assert "--qos odometry " in qos and "/robot2/odom" in qos


def planar(link):
    shift, turn = link.transform.translation, link.transform.rotation
    return shift.x, shift.y, 2 * math.atan2(turn.z, turn.w)


def test_tf_puts_the_scan_on_the_walls_of_the_map_after_the_robot_is_carried():
    driving = [twist(n / 10, 0.4, 0.3) for n in range(40)]
    node = simulate([*driving[:20], estimate(1.95, (7, 5, 2.0)), *driving[20:]], 4.0)
    scan, (localised, reckoned) = node.sent["/scan"][-1], node.sent["/tf"][-1].transforms
    (mount,) = node.sent["/tf_static"][0].transforms
    x, y, yaw = compose(compose(planar(localised), planar(reckoned)), planar(mount))
    angles = yaw + scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    xs, ys = x + scan.ranges * np.cos(angles), y + scan.ranges * np.sin(angles)
    assert np.nanmedian(np.abs([xs, xs - 10, ys, ys - 8]).min(axis=0)) < 0.03
    assert 0.3 < math.dist((x, y), (7, 5)) < 1.0
    odometry = np.array([pose_of(each.pose.pose)[:2] for each in node.sent["/odom"]])
    assert np.hypot(*np.diff(odometry, axis=0).T).max() < 0.03
    assert stamp_of(scan) == stamp_of(reckoned) == pytest.approx(node.world.time)
    assert len(node.sent["/ground_truth"][-1].transforms) == len(node.world.crowd.ids)


def test_tf_puts_the_depth_image_on_the_walls_and_the_floor():
    scenario = ROOM.changed({"people.count": 0, "robot.sensors.rgbd": [HEAD | {"rate": 5}]})
    node = simulate([twist(n / 10, 0.4, 0.5) for n in range(15)], 1.42, scenario)
    images, lenses = (node.sent[f"/head_cam/depth/{name}"] for name in ("image_raw", "camera_info"))
    assert list(map(stamp_of, images)) == pytest.approx(np.arange(1, 8) / 5)
    tf = [link for each in node.sent["/tf"] for link in each.transforms]
    links = [link for link in tf if stamp_of(link) == stamp_of(images[-1])]
    points = points_on_map(images[-1], lenses[-1].k, links + node.sent["/tf_static"][0].transforms)
    assert distances_to_room(points, 10, 8).max() < 0.02
    assert len(node.sent["/head_cam/color/image_raw"]) == 7


def test_a_picture_that_nobody_subscribes_to_is_not_drawn(monkeypatch):
    monkeypatch.setattr(StandInNode, "has_readers", lambda _, topic: "image" not in topic)
    node = simulate([], 0.3, ROOM.changed({"robot.sensors.rgbd": [HEAD]}))
    assert "/head_cam/color/image_raw" in node.advertised.keys() - node.sent.keys()
    assert "picture" not in vars(node.world.fleet.rovers[0].readings["Head-Cam"])


def test_a_robot_that_localises_itself_is_told_where_it_was_put():
    scenario = ROOM.changed({"robot.localisation": {}})
    node = simulate(
        [estimate(0.5, (7, 5, 2.0)), *(twist(1 + n / 10) for n in range(20))], 3.0, scenario
    )
    rover = node.world.fleet.rovers[0]
    assert 0 < math.dist(rover.believed[:2], rover.state[:2]) < 0.2
    localised, reckoned = map(planar, node.sent["/tf"][-1].transforms)
    assert compose(localised, reckoned)[:2] == pytest.approx(rover.believed[:2])


@pytest.mark.parametrize("timeout", [0.5, 2.0])
def test_the_robot_brakes_when_commands_cease(timeout):
    node = simulate([twist(n / 10) for n in range(11)], 5.0, timeout=timeout)
    speeds = np.array([each.twist.twist.linear.x for each in node.sent["/odom"]])
    last_at_speed = stamp_of(node.sent["/odom"][np.flatnonzero(speeds > 0.499)[-1]])
    assert last_at_speed == pytest.approx(1.0 + timeout, abs=0.11)
    assert speeds[-1] == 0


def test_it_is_blocked_while_the_stack_holds_it_and_not_while_the_stack_is_silent(tmp_path):
    commands = [twist(n / 10, 0.5 * (n < 80)) for n in range(40, 120)]
    simulate(commands, 16.0, out=tmp_path)
    events = Run.open(tmp_path).table("events").query("kind in ('blocked', 'unblocked')")
    assert events["kind"].tolist() == ["blocked", "unblocked"]
    braking, waiting, timeout = 0.6, 1.0, 0.5
    assert events["time"].tolist() == pytest.approx([8 + braking + waiting, 12 + timeout], abs=0.2)


def test_the_clock_runs_as_fast_as_it_is_asked_to():
    clock = simulate([], 2.0, speed=5.0).sent["/clock"][-1].clock
    assert clock.sec + clock.nanosec / 1e9 == pytest.approx(10.0, abs=0.2)


def test_bad_messages_are_named_and_move_nothing():
    bad = [twist(0.1, math.nan), twist(0.2, 0.0, math.inf)]
    node = simulate([*bad, estimate(0.3, (math.nan, 0, 0)), estimate(0.4, (5, 5, 0), "odom")], 1.0)
    assert node.world.fleet.rovers[0].state[:2] == pytest.approx((2, 2), abs=0.05)
    assert node.notices.counts["malformed"] == 4
    assert "its frame is 'odom'. Give a pose in 'map'" in node.said[-1]


def test_a_pose_in_a_wall_stands_for_the_nearest_with_room():
    node = simulate([estimate(0.1, (12, 4, 0))], 0.5)
    assert node.world.fleet.rovers[0].state[:2] == pytest.approx((9.55, 4), abs=0.11)
    assert "There is no room at (12.00, 4.00)" in node.said[0]


def plan(time, *points):
    poses = [{"pose": pose_fields((*xy, 0))} for xy in points]
    return "/plan", PATH, time, {"header": header_fields(0, "map"), "poses": poses}


def test_people_see_the_way_to_the_end_of_the_stacks_plan():
    rover = simulate([plan(0.1, (2, 6), (5, 6))], 0.5).world.fleet.rovers[0]
    assert rover.seen().route.ends[1] == pytest.approx((5, 6), abs=0.1)


def test_a_goal_that_no_way_leads_to_is_named_and_stops_nothing():
    apart = ROOM.changed({"floor.rooms": [[0, 0, 10, 8], [12, 0, 16, 8]]})
    circling = (twist(n / 10, 0.5, 0.1) for n in range(1, 150))
    node = simulate([plan(0.05, (14, 4)), *circling], 15.0, apart)
    assert "No way leads to (14.00, 4.00)" in node.said[0]
    assert node.world.time == pytest.approx(15.0, abs=0.2)


def test_true_labels_follow_the_way_that_it_is_driven_and_not_its_patrol(tmp_path):
    """Its patrol leads east, but it is carried to the far end and driven west."""
    corridor = Scenario(
        floor={"rooms": [[0, 0, 40, 3]]},
        places={"west": (0.5, 2.3), "east": (39.5, 2.3)},
        people={"count": 8},
        robot={"waypoints": [(2, 0.8), (38, 0.8)]},
    )
    carried = estimate(0.0, (36, 0.8, math.pi))
    simulate([carried, *(twist(n / 5) for n in range(1, 250))], 50.0, corridor, out=tmp_path)
    run = Run.open(tmp_path)
    truth, labels = run.table("truth"), set()
    for each in run.table("encounters").query("variant == 'ignoring'").itertuples():
        walk = truth[(truth["id"] == each.person) & truth["time"].between(each.start, each.end)]
        if (walk["vx"] > 0.3).all():  # head on
            labels.add(each.true_label.partition("_")[0])
    assert labels - {"none"} == {"passing"}


def test_frames_can_be_renamed_and_the_map_left_to_others():
    frames = Frames.renamed({"base_link": "base_footprint"})
    node = simulate([], 0.2, frames=frames, sends_map=False, localises=False)
    (link,) = node.sent["/tf"][-1].transforms
    assert (link.header.frame_id, link.child_frame_id) == ("odom", "base_footprint")
    assert node.sent["/odom"][-1].child_frame_id == "base_footprint"
    assert "/map" not in node.advertised


def test_lock_step_gives_the_same_world_however_the_commands_are_timed():
    quick, slow = (
        simulate([twist(1 + n * pause, 0.5, n / 20) for n in range(20)], 30.0, lock_step=True)
        for pause in (0.0, 1.0)
    )
    assert quick.world.time == slow.world.time == pytest.approx(21 * 0.05)
    assert (quick.sent["/scan"][-1].ranges == slow.sent["/scan"][-1].ranges).all()


def test_lock_step_waits_for_a_silent_robot_only_once():
    fleet = ROOM.changed({"other_robots": [{"waypoints": [(2, 4), (8, 4)]}]})
    node = simulate([twist(0.1, topic="/robot1/cmd_vel")] * 10, 3.0, fleet, lock_step=True)
    assert node.world.time == pytest.approx(11 * 0.05)
    assert len(node.said) == 1
    assert "/robot2/cmd_vel is silent" in node.said[0]
