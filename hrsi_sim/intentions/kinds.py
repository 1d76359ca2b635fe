"""The built-in intentions, by the names that a scenario gives odds for."""

from typing import ClassVar

from hrsi_sim.intentions.blocking import Blocking
from hrsi_sim.intentions.intention import Intention
from hrsi_sim.intentions.keeping_clear import KeepingClear
from hrsi_sim.intentions.social import Approaching, Following, Watching
from hrsi_sim.intentions.walking import BeingOvertaken, Crossing, Overtaking, Passing
from hrsi_sim.settings.parts import Choice

BUILT_IN: dict[str, type[Intention]] = {
    "passing": Passing,
    "blocking": Blocking,
    "crossing": Crossing,
    "robot_overtaking": BeingOvertaken,
    "human_overtaking": Overtaking,
    "none": KeepingClear,
    "approaching": Approaching,
    "following": Following,
    "watching": Watching,
}


class _OwnIntention(Choice):
    KIND: ClassVar = "intention"
    METHODS: ClassVar = ("act(person, robot)",)


def intention_class(name: str) -> type[Intention]:
    """A user's class, named as `module:Class`, is imported here."""
    kind = BUILT_IN.get(name) or _OwnIntention.load_class(name)
    if not issubclass(kind, Intention):
        raise ValueError(f"{name} is no intention. Derive it from hrsi_sim.intentions.Intention.")
    return kind
