# A 30 m corridor with a side passage and a fire door.
version: 1
name: corridor
floor:
  rooms:
    - [0, 0, 30, 2.6]
    - [9, -5, 11.2, 7.6]        # the side passage
    - [-4, -1.5, 0, 4.1]        # a landing at each end
    - [30, -1.5, 34, 4.1]
  obstacles:
    - [21, 0, 21.2, 0.65]       # the fire door's frame
    - [21, 1.95, 21.2, 2.6]
places:
  west stairs: [-3, 3.1]
  west lift: [-3, -0.5]
  east stairs: [33, 3.1]
  east lift: [33, -0.5]
  north: [10.1, 6.7]
  south: [10.1, -4.1]
people:
  count: 5
robot:
  waypoints: [[-0.8, 1.3], [30.8, 1.3]]
