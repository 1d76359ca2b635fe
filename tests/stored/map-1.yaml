image: map-1.png
mode: trinary
resolution: 0.1
origin: [-0.1, -0.1, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
places_version: 1
places:
  entrance: [1, 1]
  kitchen 1: [8, 3]
waypoints:
- [2, 3]
- [8, 1]
