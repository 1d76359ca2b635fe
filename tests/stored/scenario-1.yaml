version: 1
floor:
  rooms: [[0, 0, 14, 4]]
  resolution: 0.1
places: {west: [1, 3], east: [13, 1], desk: [7, 3.2]}
people: {count: 2, stay: [1, 3]}
robot:
  waypoints: [[1.5, 2], [12.5, 2]]
  laser: {beams: 271}
calendar:
  entrance: west
  visitors: [{days: daily, start: "00:00", end: "23:00", per_hour: 10, stay: [20s, 40s]}]
  fixtures:
    trolley: {shape: [9, 0, 9.6, 0.5], present: [{start: "00:00", end: "23:00"}]}
duration: 150
record: {truth: 2s, robot: 2s, tracks: 2s, scans: 30s, chunk: 2min}
