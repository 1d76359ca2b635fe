"""Sensors that a robot carries besides its laser. Each also works alone, on plain arrays."""

from hrsi_sim.sensors.camera import Camera, CameraModel
from hrsi_sim.sensors.mounting import Things
from hrsi_sim.world.walls import Walls

__all__ = ["Camera", "CameraModel", "Things", "Walls"]
