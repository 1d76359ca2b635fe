"""Walks from motion capture, and gaits that are learned from them.

`read_walk` reads and measures a BVH or ASF/AMC file. `GaitCycle` reduces walks to a cycle that
phase and speed drive, and a `Walker` steps through one with its planted foot still.
"""

from hrsi_sim.mocap.cycle import GaitCycle
from hrsi_sim.mocap.walker import Walker
from hrsi_sim.mocap.walks import Walk, read_walk

__all__ = ["GaitCycle", "Walk", "Walker", "read_walk"]
