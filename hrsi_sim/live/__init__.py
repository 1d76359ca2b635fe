"""A person in the loop: they drive the robot or walk among the crowd, and may be timed on a course.

`Live` is the engine, which `hrsi drive` puts in a window. `read_trials` reads what courses stored.
"""

from hrsi_sim.live.engine import Live
from hrsi_sim.live.trials import compare_trials, read_trials

__all__ = ["Live", "compare_trials", "read_trials"]
