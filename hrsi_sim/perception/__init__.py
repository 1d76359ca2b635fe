"""Scans to tracks to encounters, in the same way for every source.

`Perception` names the parts, and `recorded_encounters` applies them to a laser recording.
"""

from hrsi_sim.perception.parts import Perception
from hrsi_sim.perception.recordings import recorded_encounters

__all__ = ["Perception", "recorded_encounters"]
