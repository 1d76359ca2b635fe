# Every part that has a state, for checkpoint-2-fleet.zip.
version: 1
floor: {rooms: [[0, 0, 14, 8]], resolution: 0.1}
places: {west: [0.7, 4], east: [13.3, 4], north: [9, 7.3]}
people: {count: 3, reaction_time: [0.3, 0.8]}
gait: cmu
objects: [{label: mug, at: [6, 5]}]
robot:
  model: p2dx
  waypoints: [[1.5, 4], [12.5, 4]]
  controller: human-aware
  sensors: {lasers: [{laser: {beams: 19, rate: 1}}]}
other_robots:
  - waypoints: [[12.5, 5.5], [1.5, 5.5]]
    body: {drive: car}
    laser: {beams: 181}
    localisation: {particles: 20}
  - {waypoints: [[4, 6.8], [7, 6.8]], laser: {beams: 181}, controller: dynamic-window}
scenes:
  seats:
    area: [7, 0, 13, 3]
    objects:
      table: {at: center}
      person 1: {at: left, of: table, gap: 0.3}
airport:
  entrances: [[1, 0.5, 3, 2]]
  gates:
    A: {seats: [4, 0.5, 6, 2], desk: {head: [12, 7], tail: [10.5, 7], time: 1}, door: [13, 7]}
  flights: [{gate: A, boards: 30, passengers: 2}]
  early: [26, 28]
