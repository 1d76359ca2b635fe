"""A node's topics by their usual names, within one namespace."""

from collections.abc import Sequence

from hrsi_sim.ros import wire
from hrsi_sim.ros.graph import Endpoint
from hrsi_sim.ros.node import Node
from hrsi_sim.ros.topics import LATCHED, RELIABLE, Quality, Topics
from tracking.recordings.messages import Fields, MessageWriter


class Port(MessageWriter):
    """It applies the user's remapping and QoS."""

    def __init__(self, node: Node, topics: Topics) -> None:
        self.node, self.topics = node, topics
        self._published: dict[str, Endpoint] = {}
        self._subscribed: set[str] = set()

    @property
    def names(self) -> set[str]:
        """Of the topics that it publishes or subscribes to, before any remapping."""
        return self._published.keys() | self._subscribed

    def subscribe(self, name: str, type_: str, quality: Quality) -> str:
        """Gives the name under which its messages are received."""
        self.node.subscribe(key := self.topics.full(name), self._endpoint(name, type_, quality))
        self._subscribed.add(name)
        return key

    def advertise(self, name: str, type_: str, quality: Quality = RELIABLE) -> None:
        self.topics.check_distinct([*self._published, name])
        self._published[name] = self._endpoint(name, type_, quality)
        self.node.advertise(self._published[name])

    def withdraw(self, name: str) -> None:
        self.node.withdraw(self._published.pop(name).topic)

    def is_wanted(self, name: str) -> bool:
        """Whether a message would reach anyone, now or later."""
        topic, _, quality = self._published[name]
        return quality.latched or self.node.has_readers(topic)

    def publish(self, name: str, fields: Fields) -> None:
        topic, type_, _ = self._published[name]
        self.node.publish(topic, wire.encode(type_, fields))

    def write(
        self, topic: str, type_: str, time: float, fields: Fields, latched: bool = False
    ) -> None:
        if topic not in self._published:
            self.advertise(topic, type_, LATCHED if latched else RELIABLE)
        self.publish(topic, fields)

    def _endpoint(self, name: str, type_: str, usual: Quality) -> Endpoint:
        return Endpoint(self.topics.resolve(name), type_, self.topics.quality(name, usual))


def warn_of_unused_names(ports: Sequence[Port], aliases: Sequence[str] = ()) -> None:
    """Say which names in `--remap` and `--qos` match no topic of these ports, and no alias.

    This is no error, because ROS lets several nodes share one list of remappings.
    """
    used = [(port.topics, name) for port in ports for name in (*port.names, *aliases)]
    asked = ports[0].topics
    for flag, names, spelt in (
        ("--remap", asked.remaps, Topics.full),
        ("--qos", asked.qualities, Topics.resolve),
    ):
        for name in names:
            if all(spelt(topics, name) != spelt(topics, own) for topics, own in used):
                valid = ", ".join(sorted({topics.full(own) for topics, own in used}))
                ports[0].node.notices.warn(
                    f"{flag} {name} has no effect, as this node has no such topic.\n"
                    f"Its topics are {valid}."
                )
