"""One behaviour for each kind of intention."""

from hrsi_sim.intentions.blocking import Blocking
from hrsi_sim.intentions.crossing import Crossing
from hrsi_sim.intentions.keeping_clear import KeepingClear
from hrsi_sim.intentions.overtaking import BeingOvertaken, Overtaking
from hrsi_sim.intentions.passing import Passing
from hrsi_sim.intentions.route_frame import Conduct

BEHAVIOURS: dict[str, type[Conduct]] = {
    "passing": Passing,
    "blocking": Blocking,
    "crossing": Crossing,
    "robot_overtaking": BeingOvertaken,
    "human_overtaking": Overtaking,
    "none": KeepingClear,
}
