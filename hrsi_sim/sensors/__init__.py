"""Sensors that a robot carries besides its laser. Each also works alone, on plain arrays.

A sensor of your own is a `Sensor`: it makes a `Reading` of the `Surroundings`.
"""

from hrsi_sim.bodies.walls import Walls
from hrsi_sim.sensors.bumper import Bumper, BumperModel
from hrsi_sim.sensors.camera import Camera, CameraModel
from hrsi_sim.sensors.mounting import Reading, Sensor, SensorModel, Surroundings, Things
from hrsi_sim.sensors.odometry import Odometry, OdometryModel
from hrsi_sim.sensors.ranging import Sonar, SonarModel

__all__ = [
    "Bumper",
    "BumperModel",
    "Camera",
    "CameraModel",
    "Odometry",
    "OdometryModel",
    "Reading",
    "Sensor",
    "SensorModel",
    "Sonar",
    "SonarModel",
    "Surroundings",
    "Things",
    "Walls",
]
