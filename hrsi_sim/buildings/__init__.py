"""Random buildings of a chosen difficulty, with named places and a patrol."""

from hrsi_sim.buildings.building import Building, generate_map

__all__ = ["Building", "generate_map"]
