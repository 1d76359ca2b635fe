"""`hrsi ros simulate`: a scenario's world, whose robots are driven over ROS 2."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hrsi_sim.pacing import Pacer
from hrsi_sim.perception.rehearsal import rehearse
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.ros.node import Node
from hrsi_sim.ros.port import Port, warn_of_unused_names
from hrsi_sim.ros.robot import PUBLISHED, Interface, Remote, RosRobot
from hrsi_sim.ros.topics import Topics
from hrsi_sim.runs.bags import true_link
from hrsi_sim.runs.camera_topics import camera_topics
from hrsi_sim.runs.sessions import LiveSession
from hrsi_sim.scenarios.scenario import ALWAYS_ON, Scenario, driven_by
from hrsi_sim.sensors.rgbd import RgbdCamera
from tracking.recordings.messages import header_fields, pose_fields, stamp_fields
from tracking.recordings.scans import TRANSFORMS
from tracking.scan import ORIGIN

LONGEST_WAIT = 0.05  # s before it looks whether it should stop
CALLING = 0.5  # s between repeats of the first scan, until a command starts the lock step
LOOK_AROUND = 1.0  # s between looks at the other nodes
SILENCE = 10.0  # s without a first command, after which it says what it sees
SHARED = {
    "clock": "rosgraph_msgs/msg/Clock",
    "ground_truth": TRANSFORMS[0],
    "ground_truth/people": "geometry_msgs/msg/PoseArray",
}


def prepare(scenario: Scenario, seed: int, step: float) -> Pipeline:
    """Every robot is driven from outside, and has no battery or shifts."""
    changes: dict[str, Any] = {"step": step, **ALWAYS_ON}
    for number in range(len(scenario.other_robots)):
        changes |= {k.replace("robot", f"other_robots.{number}"): v for k, v in ALWAYS_ON.items()}
    driven = driven_by(scenario.changed(changes), *[Remote] * len(scenario.robots))
    pipeline = Pipeline(driven, seed)
    for robot in pipeline.robots:
        robot.referee.is_steered = True
    rehearse(scenario.robot.perception, pipeline.predictor)
    for camera in (each for robot in scenario.robots for each in camera_topics(robot.sensors.rgbd)):
        # Compile now, or the clock would stop when the first subscriber comes.
        frame = RgbdCamera(camera.model).see(0.0, ORIGIN, pipeline.world.fleet.scene())
        _ = frame.colour, frame.depth
    return pipeline


def robots_topics(topics: Topics, namespaces: Sequence[str], count: int) -> list[Topics]:
    """Several robots are robot1, robot2 and so on, unless they are given namespaces."""
    names = namespaces or ([f"robot{number + 1}" for number in range(count)] if count > 1 else [""])
    if len({name.strip("/") for name in names}) != count or len(names) != count:
        raise ValueError(
            f"The scenario has {count} robot{'s' * (count > 1)}, and the namespaces are "
            f"{', '.join(names)}. Give each robot its own, or leave them out."
        )
    robots = [replace(topics, namespace=name) for name in names]
    for own in robots:  # now, before a stored run is replaced in vain
        own.check_distinct([*PUBLISHED, *map(topics.resolve, SHARED)])
    return robots


class Simulator:
    def __init__(
        self, node: Node, session: LiveSession, topics: Sequence[Topics], interface: Interface
    ) -> None:
        """`topics` are those of each robot."""
        self._node, self._session, self._world = node, session, session.world
        self._frame = interface.frames.map
        self._take_turn()  # the first one compiles, and ROS reads a time of zero as no time at all
        self._port = port = Port(node, replace(topics[0], namespace=""))
        for name, type_ in SHARED.items():
            port.advertise(name, type_)
        ports = [Port(node, own) for own in topics]
        self.robots = [
            RosRobot(own, self._world, rover, interface)
            for own, rover in zip(ports, self._world.fleet.rovers, strict=True)
        ]
        warn_of_unused_names([port, *ports])
        self._began = self._looked_at = self._published_at = node.now()

    def run_by_clock(self, pacer: Pacer, is_over: Callable[[], bool]) -> None:
        """Each robot follows its newest command."""
        pacer.restart()
        while not is_over():
            self._listen(min(pacer.time_to_spare, LONGEST_WAIT))
            for robot in self.robots:
                if robot.commands:
                    robot.obey(robot.commands.pop())
                    robot.commands.clear()
            pacer.catch_up(lambda: is_over() or self._step())
            if pacer.lost:
                self._node.notices.warn(
                    "The world cannot keep up, so /clock runs slower than asked."
                )

    def run_in_lock_step(self, patience: float, is_over: Callable[[], bool]) -> None:
        """Go on to the next scan once every robot has a command, or has been waited for enough."""
        awaited, moved_at = set(self.robots), math.inf
        self._publish()
        while not is_over():
            ready = {robot for robot in self.robots if robot.commands}
            now = self._node.now()
            moved_at = min(moved_at, now) if ready else math.inf
            if ready and (ready >= awaited or now > moved_at + patience):
                for robot in awaited - ready:
                    text = (
                        f"{robot.command_topic} is silent, and is not waited for until it speaks."
                    )
                    self._node.notices.warn(text, again_after=0.0)
                for robot in ready:
                    robot.obey(robot.commands.popleft())
                awaited, moved_at = ready, math.inf
                while not self._step():
                    pass
                self._listen(0.0)
                continue
            # Whoever joins late, or has missed a scan, still needs one to answer.
            unstarted = {robot for robot in self.robots if not robot.commands_received}
            pause = CALLING if unstarted and unstarted <= awaited else patience
            if now > self._published_at + pause:
                self._publish([robot for robot in self.robots if robot not in ready])
            self._listen(LONGEST_WAIT)

    def _take_turn(self) -> None:
        while not any(step.scan for step in self._session.step()):
            pass

    def _step(self) -> bool:
        """Says whether a laser has scanned."""
        for robot in self.robots:
            robot.stop_if_neglected()
        steps = self._session.step()
        self._publish()
        return any(step.scan for step in steps)

    def _publish(self, again_for: Sequence[RosRobot] | None = None) -> None:
        port, time, self._published_at = self._port, self._world.time, self._node.now()
        port.publish("clock", {"clock": stamp_fields(time)})
        if port.is_wanted("ground_truth") or port.is_wanted("ground_truth/people"):
            people = zip(*(each.tolist() for each in self._world.fleet.people()), strict=True)
            links = [true_link(id, xy, velocity, self._frame) for id, xy, velocity in people]
            port.transforms("ground_truth", time, links)
            poses = [pose_fields(pose) for *_, pose in links]
            port.publish(
                "ground_truth/people", {"header": header_fields(time, self._frame), "poses": poses}
            )
        for robot in self.robots if again_for is None else again_for:
            robot.publish(again=again_for is not None)

    def _listen(self, timeout: float) -> None:
        for topic, _, message, _ in self._node.receive(timeout):
            for robot in self.robots:
                robot.receive(topic, message)
        if (now := self._node.now()) > self._looked_at + LOOK_AROUND:
            self._looked_at = now
            self._node.warn_of_mismatches()
            for robot in self.robots:
                if not robot.commands_received and now > self._began + SILENCE:
                    self._node.warn_of_silence(robot.cmd_vel, self._began)
