# An airport departure hall, 144 by 72 m, with about 3,000 passengers at once.
version: 1
name: terminal
floor:
  resolution: 0.25
  rooms:
    - [0, 0, 144, 24]           # check-in hall
    - [0, 36.5, 144, 70]        # concourse and gates
    - [48, 28, 96, 36.5]        # behind security
    # security lanes
    - [52, 24, 53.5, 28]
    - [55, 24, 56.5, 28]
    - [58, 24, 59.5, 28]
    - [61, 24, 62.5, 28]
    - [64, 24, 65.5, 28]
    - [67, 24, 68.5, 28]
    - [70, 24, 71.5, 28]
    - [73, 24, 74.5, 28]
    - [76, 24, 77.5, 28]
    - [79, 24, 80.5, 28]
    - [82, 24, 83.5, 28]
    - [85, 24, 86.5, 28]
    - [88, 24, 89.5, 28]
    - [91, 24, 92.5, 28]
    # shops, each with its doorway
    - [1, 28, 15, 36]
    - [5, 36, 11, 36.5]
    - [16.5, 28, 30.5, 36]
    - [20.5, 36, 26.5, 36.5]
    - [32, 28, 46, 36]
    - [36, 36, 42, 36.5]
    - [98, 28, 112, 36]
    - [102, 36, 108, 36.5]
    - [113.5, 28, 127.5, 36]
    - [117.5, 36, 123.5, 36.5]
    - [129, 28, 143, 36]
    - [133, 36, 139, 36.5]
    # boarding bridges
    - [9.5, 70, 11.5, 72]
    - [21.5, 70, 23.5, 72]
    - [33.5, 70, 35.5, 72]
    - [45.5, 70, 47.5, 72]
    - [57.5, 70, 59.5, 72]
    - [69.5, 70, 71.5, 72]
    - [81.5, 70, 83.5, 72]
    - [93.5, 70, 95.5, 72]
    - [105.5, 70, 107.5, 72]
    - [117.5, 70, 119.5, 72]
    - [129.5, 70, 131.5, 72]
    - [141.5, 70, 143.5, 72]
  obstacles:
    - [4, 22, 41, 24]           # check-in desks
    - [103, 22, 140, 24]
    # pillars
    - [23.5, 6, 24.5, 7]
    - [47.5, 6, 48.5, 7]
    - [95.5, 6, 96.5, 7]
    - [119.5, 6, 120.5, 7]
    - [35.5, 42, 36.5, 43]
    - [59.5, 42, 60.5, 43]
    - [83.5, 42, 84.5, 43]
    - [107.5, 42, 108.5, 43]
places:                         # for the staff, who may have intentions towards the robot
  west end: [3, 39]
  west concourse: [40, 41]
  security exit: [72, 33]
  east concourse: [104, 41]
  east end: [141, 39]
people:
  count: 20
robot:
  waypoints: [[30, 39.5], [114, 39.5]]
record:
  truth: 1
  chunk: 2min
airport:
  entrances: [[20, 0.5, 30, 3], [67, 0.5, 77, 3], [114, 0.5, 124, 3]]
  check_in:
    - {head: [6, 21.4], tail: [6, 11], count: 12, pitch: [3, 0], time: [60, 150]}
    - {head: [105, 21.4], tail: [105, 11], count: 12, pitch: [3, 0], time: [60, 150]}
  security:
    - {head: [52.75, 24.5], tail: [52.75, 11], count: 14, pitch: [3, 0], time: [20, 40]}
  shops:
    - [2, 29, 14, 35]
    - [17.5, 29, 29.5, 35]
    - [33, 29, 45, 35]
    - [99, 29, 111, 35]
    - [114.5, 29, 126.5, 35]
    - [130, 29, 142, 35]
  lounges:
    - [2, 44, 22, 51]
    - [26, 44, 46, 51]
    - [50, 44, 70, 51]
    - [74, 44, 94, 51]
    - [98, 44, 118, 51]
    - [122, 44, 142, 51]
  gates:
    A1:
      seats: [0.5, 54, 9, 69.5]
      desk: {head: [10.5, 69], tail: [10.5, 57], time: [3, 6]}
      door: [10.5, 71.3]
    A2:
      seats: [12.5, 54, 21, 69.5]
      desk: {head: [22.5, 69], tail: [22.5, 57], time: [3, 6]}
      door: [22.5, 71.3]
    A3:
      seats: [24.5, 54, 33, 69.5]
      desk: {head: [34.5, 69], tail: [34.5, 57], time: [3, 6]}
      door: [34.5, 71.3]
    A4:
      seats: [36.5, 54, 45, 69.5]
      desk: {head: [46.5, 69], tail: [46.5, 57], time: [3, 6]}
      door: [46.5, 71.3]
    A5:
      seats: [48.5, 54, 57, 69.5]
      desk: {head: [58.5, 69], tail: [58.5, 57], time: [3, 6]}
      door: [58.5, 71.3]
    A6:
      seats: [60.5, 54, 69, 69.5]
      desk: {head: [70.5, 69], tail: [70.5, 57], time: [3, 6]}
      door: [70.5, 71.3]
    A7:
      seats: [72.5, 54, 81, 69.5]
      desk: {head: [82.5, 69], tail: [82.5, 57], time: [3, 6]}
      door: [82.5, 71.3]
    A8:
      seats: [84.5, 54, 93, 69.5]
      desk: {head: [94.5, 69], tail: [94.5, 57], time: [3, 6]}
      door: [94.5, 71.3]
    A9:
      seats: [96.5, 54, 105, 69.5]
      desk: {head: [106.5, 69], tail: [106.5, 57], time: [3, 6]}
      door: [106.5, 71.3]
    A10:
      seats: [108.5, 54, 117, 69.5]
      desk: {head: [118.5, 69], tail: [118.5, 57], time: [3, 6]}
      door: [118.5, 71.3]
    A11:
      seats: [120.5, 54, 129, 69.5]
      desk: {head: [130.5, 69], tail: [130.5, 57], time: [3, 6]}
      door: [130.5, 71.3]
    A12:
      seats: [132.5, 54, 141, 69.5]
      desk: {head: [142.5, 69], tail: [142.5, 57], time: [3, 6]}
      door: [142.5, 71.3]
  every: 48min
  flights:
    - {gate: A1, boards: 1min, passengers: 180}
    - {gate: A7, boards: 5min, passengers: 140}
    - {gate: A4, boards: 9min, passengers: 160}
    - {gate: A10, boards: 13min, passengers: 120}
    - {gate: A2, boards: 17min, passengers: 190}
    - {gate: A8, boards: 21min, passengers: 150}
    - {gate: A5, boards: 25min, passengers: 170}
    - {gate: A11, boards: 29min, passengers: 110}
    - {gate: A3, boards: 33min, passengers: 180}
    - {gate: A9, boards: 37min, passengers: 160}
    - {gate: A6, boards: 41min, passengers: 130}
    - {gate: A12, boards: 45min, passengers: 170}
