# A SCITOS G5 and a Pioneer cross each other's way, among five people.
extends: corridor
robot:
  model: scitos-g5
  waypoints: [[-0.8, 0.8], [19, 0.8]]
other_robots:
  - model: p2at
    waypoints: [[10.1, 6], [10.1, -3.2]]
    sensors:
      cameras: [{name: Mast, sweeps: true, max_pan: 1.5}]
objects:
  - {label: extinguisher, at: [11.1, 4]}
duration: 5min
