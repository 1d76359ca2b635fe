"""What live perception makes of good and bad messages."""

import gc
import json
import math
import sys
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("cyclonedds", reason="needs the extra [ros]")

import hrsi_sim
import qtc
from hrsi_sim.perception.ros_maps import load_grid
from hrsi_sim.perception.stream import Stream
from hrsi_sim.ros.capture import capture_file
from hrsi_sim.ros.perceiving import Perceiving, Wishes
from hrsi_sim.ros.port import Port
from hrsi_sim.ros.topics import Topics
from hrsi_sim.ros.watching import Watched
from tests.hrsi_sim.programs import Program
from tests.hrsi_sim.ros import recordings
from tests.hrsi_sim.ros.recordings import as_bag, corridor, offline, patrol
from tests.hrsi_sim.ros.stand_in import StandInNode
from tests.test_interruptions import files_up_to
from tests.tracking.bags import EPOCH, static
from tests.viewers.labels import label_and_train
from tracking.recordings.messages import header_fields, pose_of, stamp_of
from viewers.driving.watching import WatchingWindow

TF = ("/tf", "/tf_static")


def start(messages, topics=None, **wishes):
    node = StandInNode(sorted(messages, key=lambda message: message[2]))
    stream = Stream(hrsi_sim.Perception(), margin=0.15)
    return node, Perceiving(Port(node, topics or Topics()), stream, Wishes(**wishes))


def perceive(messages, topics=None, **wishes):
    node, perceiving = start(messages, topics, **wishes)
    while node.coming:
        perceiving.spin()
    perceiving.close()
    node.summary, node.text = perceiving.summary(), "\n".join(node.said)
    return node


def assert_as_offline(node, bag, grid=None):
    people, encounters = offline(bag, grid)
    recordings.assert_same_people(node.json_on("/people/intentions"), people)
    recordings.assert_same_encounters(node.json_on("/people/encounters"), encounters)


def changed(message, later=0.0, topic=None, **fields):
    return topic or message[0], message[1], message[2] + later, message[3] | fields


def scans_of(messages):
    return [each for each in messages if each[0] == "/scan"]


@pytest.mark.parametrize(
    ("topics", "frame"),
    [
        ((*TF, "/map"), "map"),
        (TF, "odom"),
        (("/odom",), "odom"),
        (("/odom", "/map"), "odom"),
        ((), "laser"),
    ],
)
def test_live_perception_equals_that_of_the_bag(topics, frame, tmp_path):
    messages = patrol(*topics, seconds=20.0)
    node = perceive(messages)
    assert_as_offline(
        node, as_bag(tmp_path / "a.mcap", messages), corridor().grid if frame == "map" else None
    )
    assert {each.header.frame_id for each in node.sent["/people/poses"]} == {frame}
    assert ("The map is not used" in node.text) == ("/map" in topics and frame != "map")


def test_a_real_robots_tf_gives_what_its_bag_gives(shared):
    bag = shared(recordings.REAL)
    assert_as_offline(perceive(recordings.messages_in(bag, {"/scan", "/tf"})), bag)


def test_every_output_tells_of_the_same_people():
    node = perceive(patrol(*TF, seconds=15.0))
    answers, sent = node.json_on("/people/intentions"), node.sent
    last = max(n for n, each in enumerate(answers) if any(p["state"] for p in each["people"]))
    people = answers[last]["people"]
    names = [f"track{person['id']}" for person in people]
    assert sent["/humans/persons/tracked"][last].ids == names
    (links,) = (
        m.transforms for m in sent["/tf"] if stamp_of(m.transforms[0]) == answers[last]["time"]
    )
    assert [link.child_frame_id for link in links] == [f"person_{name}" for name in names]
    others = sent["/people"][last].people, sent["/people/poses"][last].poses, links
    for person, entry, pose, link in zip(people, *others, strict=True):
        vx, vy = person["velocity"]
        assert pose_of(pose) == pytest.approx((*person["position"], math.atan2(vy, vx)))
        assert [entry.position.x, entry.position.y] == person["position"]
        assert link.transform.translation.x == person["position"][0]
        assert sent[f"/humans/persons/{entry.name}/anonymous"][0].data is True
        if person["state"]:
            tags, chances = (
                dict(zip(entry.tagnames, entry.tags, strict=True)),
                person["probabilities"],
            )
            assert list(chances) == list(qtc.EncounterClassifier.default().classes_)
            assert sum(chances.values()) == pytest.approx(1)
            assert tags["label"] == person["label"] == max(chances, key=chances.get)
            assert qtc.State(tags["state"]).label == person["state"]
    bodies = [m for m in sent["/people/markers"][last].markers if m.ns == "bodies"]
    assert [body.id for body in bodies] == [person["id"] for person in people]
    still_there = {f"track{person['id']}" for person in answers[-1]["people"]}
    assert {t.split("/")[3] for t in node.advertised if t.endswith("anonymous")} == still_there


def test_people_seen_by_a_laser_that_is_upside_down_are_in_its_own_frame():
    upright = patrol(seconds=10.0)
    flipped = perceive(static(pose=(0, 0, 0, 1, 0, 0, 0)) + upright).json_on("/people/intentions")
    pairs = zip(flipped, perceive(upright).json_on("/people/intentions"), strict=True)
    gaps = [
        min(math.dist(person["position"], other["position"]) for other in plain["people"])
        for answer, plain in pairs
        for person in answer["people"] * bool(plain["people"])
    ]
    assert len(gaps) > 20
    assert np.median(gaps) < 0.1


def test_late_repeated_and_malformed_messages_change_nothing(tmp_path):
    messages = patrol(*TF, "/map", seconds=20.0)
    scans, grid = scans_of(messages), messages[0]
    malformed = [
        changed(scans[30], 0.05, angle_increment=math.nan),
        changed(scans[40], 0.05, range_min=50.0),
        changed(scans[50], 0.05, header=header_fields(2e9, "laser"), angle_increment=1.0),
        changed(grid, 6.0, data=[0, 0, 0]),
        changed(grid, 7.0, info=grid[3]["info"] | {"resolution": 0.0}),
    ]
    late = [changed(scans[60], 0.35), changed(scans[70], 5.05)]
    node = perceive(
        [
            *messages,
            *malformed,
            *late,
            *(changed(each, 0.01) for each in scans[:50]),
            changed(grid, 3.0),
        ]
    )
    assert_as_offline(node, as_bag(tmp_path / "a.mcap", messages), corridor().grid)
    assert [node.summary[name] for name in ("malformed", "late", "repeated")] == [5, 2, 50]
    assert node.text.count("Left out a repeated scan on /scan") == 1


def test_lost_messages_leave_the_rest_as_their_bag_has_it(tmp_path):
    messages = patrol(*TF, seconds=20.0)
    lost = np.random.default_rng(0).random(len(messages)) < 0.2
    lost[:3] = lost[-2:] = False
    kept = [each for each, is_lost in zip(messages, lost, strict=True) if not is_lost]
    assert_as_offline(perceive(kept), as_bag(tmp_path / "a.mcap", kept))


def test_a_clock_that_jumps_back_starts_again_as_in_a_bag(tmp_path):
    once = patrol(*TF, start=0.0, seconds=15.0)
    twice = [changed(each, EPOCH + later) for later in (0.0, 16.0) for each in once]
    node = perceive(twice)
    assert_as_offline(node, as_bag(tmp_path / "a.mcap", twice))
    assert node.summary["clock_restarts"] == 1


def test_when_it_falls_behind_it_drops_old_scans_and_says_so():
    node, perceiving = start(patrol("/odom", seconds=20.0))
    perceive_quickly, lags = perceiving.stream.perceive, []

    def perceive_slowly(placed):
        lags.append(node.time - placed.scan.time)
        node.time += 0.25
        return perceive_quickly(placed)

    perceiving.stream.perceive = perceive_slowly
    while node.coming:
        perceiving.spin()
    summary = perceiving.summary()
    assert summary["scans"] + summary["dropped"] == 200
    assert 70 < summary["scans"] < 90
    assert max(lags) < 1.0
    assert "Perception has fallen behind, and drops old scans" in "".join(node.said)


def test_each_silence_of_a_laser_is_told_once():
    bursts = [each for n in range(3) for each in patrol(start=EPOCH + 20 * n, seconds=1.0)]
    assert perceive(bursts).text.count("Its publisher matches, but is silent.") == 2


def test_a_publisher_that_has_just_appeared_is_not_called_silent():
    node, perceiving = start([])
    while node.time < 10:
        perceiving.spin()
    node.expect(patrol(start=11.0, seconds=1.0))
    while node.coming:
        perceiving.spin()
    assert "".join(node.said).count("Nothing arrives") == 1


def test_two_outputs_cannot_share_a_name_and_no_file_is_left(tmp_path):
    with pytest.raises(ValueError, match="Two topics would be published as /people"):
        start([], Topics(remaps={"people/poses": "people"}), out=tmp_path / "session.mcap")
    assert not list(tmp_path.iterdir())


def test_a_map_that_comes_late_is_taken_up_and_ids_count_on():
    grid, *rest = patrol(*TF, "/map", seconds=20.0)
    node = perceive([*rest, changed(grid, 10.05)])
    ids = {"odom": set(), "map": set()}
    for answer in node.json_on("/people/intentions"):
        ids[answer["frame"]].update(person["id"] for person in answer["people"])
    assert max(ids["odom"]) < min(ids["map"])
    assert [each["id"] for each in node.json_on("/people/encounters")] == [
        *range(node.summary["encounters"])
    ]
    assert node.summary["tracks"] == len(ids["odom"] | ids["map"])


def test_a_map_that_a_mapper_keeps_changing_breaks_no_track(tmp_path):
    messages = patrol(*TF, "/map", seconds=20.0)
    grid, cells = messages[0], messages[0][3]["data"][1:]
    corners = enumerate([-1, 100] * 9)  # unknown or a wall, which is the same to the tracker
    updates = [changed(grid, n + 1.05, data=np.append(corner, cells)) for n, corner in corners]
    assert_as_offline(
        perceive(messages + updates), as_bag(tmp_path / "a.mcap", messages), corridor().grid
    )


def test_topics_follow_the_namespace_and_the_remapping():
    names = {"/scan": "/r1/front", "/odom": "/r1/wheels/odom", "/tf_static": "/tf_static"}
    messages = [changed(each, topic=names[each[0]]) for each in patrol(*names, seconds=3.0)]
    topics = Topics("r1", {"scan": "front", "people/poses": "/legs"}, {"front": "reliable,5"})
    node = perceive(messages, topics)
    assert len(node.sent["/legs"]) == len(node.sent["/r1/people"]) == 30
    assert node.said == ["Tracking in the frame 'odom', by odometry (/r1/wheels/odom, /tf_static)."]
    quality = node.subscribed["/r1/front"].quality
    assert (quality.reliable, quality.depth) == (True, 5)


def test_a_misspelt_topic_is_named_once_beside_the_valid_ones():
    names = {"/scan": "/scan", "/odom": "/wheels/odom"}
    messages = [changed(each, topic=names[each[0]]) for each in patrol(*names, seconds=3.0)]
    qualities = {"scna": "reliable", "/wheels/odom": "reliable"}  # the second is found later
    node = perceive(messages, Topics("", {"people/pose": "legs"}, qualities))
    remap, qos = (each for each in node.said if "has no effect" in each)
    assert "--remap people/pose " in remap and "/people/poses" in remap
    assert "--qos scna " in qos and "/scan" in qos


def test_a_stored_session_is_classified_as_it_was_live_and_trained_on(hrsi, qapp, tmp_path):
    session = tmp_path / "session.mcap"
    node = perceive(patrol(*TF, "/map"), out=session)
    live = sorted(node.json_on("/people/encounters"), key=lambda each: each["start"])
    code, output, _ = hrsi("classify", session, "--map", session, "--json")
    assert code == 0
    assert [each["label"] for each in json.loads(output)] == [each["label"] for each in live]
    assert label_and_train(hrsi, session, tmp_path, grid=load_grid(session)) == ["first", "second"]


def test_only_a_session_with_scans_replaces_another_and_never_a_users_file(tmp_path):
    session = capture_file(tmp_path, force=False)
    perceive(patrol(seconds=1.0), out=session)
    earlier, forced = session.read_bytes(), {"out": capture_file(tmp_path, True), "force": True}
    perceive([each for each in patrol("/odom", seconds=1.0) if each[0] == "/odom"], **forced)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]
    with pytest.raises(FileExistsError, match=r"session\.mcap"):
        perceive(patrol(seconds=2.0), out=session)
    perceive(patrol(seconds=2.0), **forced)
    assert len(offline(session)[0]) == 20
    as_bag(tmp_path / "theirs.mcap", patrol(seconds=1.0)).replace(session)
    with pytest.raises(FileExistsError, match="did not write it"):
        capture_file(tmp_path, force=True)


def test_a_full_disk_names_the_session_which_still_opens(tmp_path):
    node, perceiving = start(patrol("/odom", seconds=10.0), out=tmp_path / "session.mcap")
    while len(node.coming) > 100:
        perceiving.spin()
    with files_up_to(2000), pytest.raises(OSError, match=r"session\.mcap"), closing(perceiving):
        while node.coming:
            perceiving.spin()
    assert 45 < len(offline(tmp_path / "session.mcap")[0]) <= 50


def test_the_window_shows_the_people_and_a_map_that_comes_late(qtbot):
    grid, *rest = patrol(*TF, "/map", seconds=20.0)
    node, perceiving = start([*rest, changed(grid, 5.05)])
    window = WatchingWindow(Watched(perceiving, lambda: False))
    qtbot.addWidget(window)
    window.describe()
    assert window.progress.text() == "waiting for scans"
    while node.coming and not (node.time > EPOCH + 6 and window.session.is_under_way):
        node.time += 0.1
        window.session._tick()
    window.describe()
    count = len(node.sent["/people/poses"][-1].poses)
    assert window.progress.text().startswith(f"{count} pe")
    assert window.verdict.text().startswith("Now: ")
    assert (window.session.source.grid.free == corridor().grid.free).all()
    assert not window.grab().isNull()


def test_a_session_that_was_never_closed_still_opens(tmp_path):
    node, perceiving = start(patrol("/odom", seconds=10.0), out=tmp_path / "session.mcap")
    while node.coming:
        perceiving.spin()
    assert len(offline(tmp_path / "session.mcap")[0]) > 95


LATE_KERNELS = """
import gc, sys
from numba.core.dispatcher import Dispatcher
import hrsi_sim
from hrsi_sim.perception.rehearsal import rehearse
from tests.hrsi_sim.ros.test_perceiving import perceive, recordings

def kernels():
    found = (each for each in gc.get_objects() if isinstance(each, Dispatcher))
    return {(each.__name__, str(types)) for each in found for types in each.signatures}

rehearse(parts := hrsi_sim.Perception(), parts.predictor.build())
ready = kernels()
for topics in {"/scan"}, {"/scan", "/tf", "/tf_static", "/map"}:
    perceive(recordings.messages_in(sys.argv[1], topics))
print(sorted(kernels() - ready))
"""


def test_no_scan_waits_for_the_compiler(tmp_path):
    bag = as_bag(tmp_path / "a.mcap", patrol(*TF, "/map", seconds=15.0))
    program = Program([sys.executable, "-c", LATE_KERNELS, bag], None, tmp_path / "log")
    assert program.output() == "[]\n"


NUMBERS = st.floats(width=32) | st.floats(-10, 10, width=32)


@settings(max_examples=25)
@given(st.data())
def test_any_numbers_in_a_scan_or_a_pose_are_survived(data):
    messages = patrol("/odom", seconds=2.0)
    for place in data.draw(st.sets(st.integers(0, 29), max_size=8)):
        fields = {
            "pose": {
                "pose": {
                    "position": {"x": data.draw(NUMBERS)},
                    "orientation": {"w": data.draw(NUMBERS)},
                }
            }
        }
        if messages[place][0] == "/scan":
            names = st.sampled_from(
                ["angle_min", "angle_increment", "time_increment", "range_min", "range_max"]
            )
            fields = data.draw(
                st.dictionaries(names, NUMBERS)
                | st.fixed_dictionaries({"ranges": st.lists(NUMBERS)})
            )
        messages[place] = changed(messages[place], **fields)
    assert stamp_of(perceive(messages).sent["/people/poses"][-1]) == pytest.approx(
        EPOCH + 2.0, abs=1e-3, rel=0
    )


def test_memory_is_flat_over_a_long_feed(tmp_path):
    node, perceiving = start(patrol(*TF, "/map")[:3], out=tmp_path / "session.mcap")
    node.publish, sizes = lambda *_: None, []
    for lap in range(5):
        node.coming += patrol("/tf", start=EPOCH + 40 * lap + 0.2)
        if lap == 1:
            tracemalloc.start()
        while node.coming:
            perceiving.spin()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    perceiving.close()
    assert perceiving.summary()["scans"] == 2000
    assert sizes[-1] - sizes[2] < 50_000, "which is 60 bytes a scan"
