# Metres, seconds and radians. Times may also be written as 10min, 8h or 30d.
# [least, most] is a span from which values are drawn. Run this with: hrsi run FILE --out runs/mine
version: 1

# The ground. For a ROS map_server map, replace this section by "map: my_building.yaml".
floor:
  rooms:                      # boxes [x0, y0, x1, y1], or polygons [[x, y], ...]
    - [0, 0, 20, 2.6]         # a corridor
    - [6, 2.8, 14, 8]         # a room
    - [9.5, 2.6, 10.7, 2.8]   # the door between them
  obstacles:
    - [7, 6.6, 9, 7.6]

# Where people go. Leave this out to have places chosen from the free space.
places:
  west: [0.8, 1.3]
  east: [19.2, 1.3]
  desk: [12, 6]

people:
  count: 3
  speed: [0.8, 1.6]
  stay: [1, 12]               # at each place
  # The odds of what someone near the robot sets out to do.
  intentions: {passing: 5, blocking: 1, crossing: 3, human_overtaking: 1.5, ignore: 2}
  # kinds: {couple: {count: 2, group_size: 2}, child: {count: 1, height: 1.2, speed: 1.7}}

robot:
  waypoints: [[2.5, 1.3], [17.5, 1.3]]    # these too can be left out
  body: {radius: 0.3, max_speed: 0.55}
  laser: {beams: 541, range_noise: 0.015}
  # Each part is a built-in name, or a class of your own as module:Class.
  perception: {detector: legs, filter: kalman, associator: nearest, predictor: default}

duration: 10min
record: {scans: 0.5}          # the time between stored rows; null stores none
