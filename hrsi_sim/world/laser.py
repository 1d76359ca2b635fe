"""Where `LaserModel` was first published. It lives with the other sensors."""

from hrsi_sim.sensors.laser import LaserModel as LaserModel
