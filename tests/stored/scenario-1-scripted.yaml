# For checkpoint-2-scripted.zip, in which someone is about to pass the robot.
version: 1
floor: {rooms: [[0, 0, 14, 5]], resolution: 0.1}
places: {west: [0.7, 2.5], east: [13.3, 2.5], north: [7, 4.3]}
people: {count: 4, stay: 0}
robot:
  waypoints: [[1.5, 2.5], [12.5, 2.5]]
  laser: {beams: 271}
