"""One behaviour for each kind of intention."""

from hrsi_sim.people.behaviours.blocking import Blocking
from hrsi_sim.people.behaviours.crossing import Crossing
from hrsi_sim.people.behaviours.keeping_clear import KeepingClear
from hrsi_sim.people.behaviours.overtaking import BeingOvertaken, Overtaking
from hrsi_sim.people.behaviours.passing import Passing
from hrsi_sim.people.behaviours.stage import Behaviour

BEHAVIOURS: dict[str, type[Behaviour]] = {
    "passing": Passing,
    "blocking": Blocking,
    "crossing": Crossing,
    "robot_overtaking": BeingOvertaken,
    "human_overtaking": Overtaking,
    "none": KeepingClear,
}
