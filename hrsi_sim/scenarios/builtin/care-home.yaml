# Five days on one floor of a care home. The robot is new, and the residents get used to it.
version: 1
name: care-home
duration: 5d
floor:
  rooms:
    # corridors and lobby
    - [0, 4.2, 28, 6.8]
    - [0, 13.2, 28, 15.8]
    - [0, 4.2, 2.6, 15.8]
    - [22, 4.2, 28, 15.8]
    # dining room and lounge, with wide doors to both corridors and to each other
    - [2.8, 7, 11.4, 13]
    - [11.6, 7, 21.8, 13]
    - [8.4, 6.8, 10.2, 13.2]
    - [16.6, 6.8, 18.4, 13.2]
    - [11.4, 9.2, 11.6, 10.8]
    # bedrooms, the nurses' station and the garden room, each followed by its door
    - [0, 0, 4.4, 4]
    - [2.6, 4, 3.8, 4.2]
    - [4.6, 0, 9, 4]
    - [7.2, 4, 8.4, 4.2]
    - [9.2, 0, 13.6, 4]
    - [11.8, 4, 13, 4.2]
    - [13.8, 0, 18.2, 4]
    - [16.4, 4, 17.6, 4.2]
    - [18.4, 0, 22.8, 4]
    - [21, 4, 22.2, 4.2]
    - [23, 0, 28, 4]
    - [24, 4, 26, 4.2]
    - [0, 16, 4.4, 20]
    - [2.6, 15.8, 3.8, 16]
    - [4.6, 16, 9, 20]
    - [7.2, 15.8, 8.4, 16]
    - [9.2, 16, 13.6, 20]
    - [11.8, 15.8, 13, 16]
    - [13.8, 16, 18.2, 20]
    - [16.4, 15.8, 17.6, 16]
    - [18.4, 16, 28, 21]
    - [23.6, 15.8, 25.6, 16]
  obstacles:
    - [3.6, 7.8, 6, 8.7]      # dining tables
    - [3.6, 11.3, 6, 12.2]
    - [12.4, 7, 15, 7.8]      # sofas
    - [12.4, 12.2, 15, 13]
    - [21.1, 9, 21.8, 11]     # piano
    - [26.4, 0.6, 27.2, 3]    # nurses' desk
    - [0, 0, 1, 2.1]          # beds
    - [4.6, 0, 5.6, 2.1]
    - [9.2, 0, 10.2, 2.1]
    - [13.8, 0, 14.8, 2.1]
    - [18.4, 0, 19.4, 2.1]
    - [0, 17.9, 1, 20]
    - [4.6, 17.9, 5.6, 20]
    - [9.2, 17.9, 10.2, 20]
    - [13.8, 17.9, 14.8, 20]
places:
  entrance: [27, 10]
  room 1: [2.6, 1.8]
  room 2: [7.2, 1.8]
  room 3: [11.8, 1.8]
  room 4: [16.4, 1.8]
  room 5: [21, 1.8]
  room 6: [2.6, 18.2]
  room 7: [7.2, 18.2]
  room 8: [11.8, 18.2]
  room 9: [16.4, 18.2]
  nurses' station: [24.8, 1.8]
  dining room: [6, 10]
  lounge: [14.4, 10]
  garden room: [21.4, 18.6]
people:
  count: 0
  stay: [10s, 90s]
  kinds:
    resident: &resident
      speed: [0.5, 0.9]
      height: [1.5, 1.75]
      attitudes: {curious: 4, indifferent: 2, wary: 1}
      habituation: 4
      intentions:
        {passing: 4, crossing: 2, robot_overtaking: 2, blocking: 0.3, none: 1, ignore: 3,
         approaching: 3, following: 1, watching: 4}
    resident couple: {<<: *resident, group_size: 2}
    carer:
      speed: [1.2, 1.6]
      intentions: {passing: 5, crossing: 3, human_overtaking: 3, ignore: 4}
    family:
      group_size: [2, 3]
      speed: [0.9, 1.4]
      intentions:
        {passing: 5, crossing: 3, human_overtaking: 1.5, none: 0.5, ignore: 3,
         approaching: 0.2, following: 0.1, watching: 0.3}
robot:
  waypoints: [[1.3, 5.5], [24, 6], [24, 14], [1.3, 14.5]]
  dock: [22.8, 10]
  perception: {predictor: social}
  shifts:
    - {days: daily, start: "10:00", end: "10:30"}
    - {days: daily, start: "15:00", end: "15:30"}
calendar:
  first_time: "09:45"
  entrance: entrance
  routines:   # the residents take a turn round the floor while the robot is out
    resident:
      kind: resident
      count: 6
      desks: [room 1, room 2, room 3, room 6, room 7, room 8]
      days: daily
      attendance: 1
      jitter: 3min
      timetable:
        "08:00": dining room
        "09:00": desk
        "10:02": garden room
        "10:06": nurses' station
        "10:10": desk
        "10:14": entrance
        "10:18": dining room
        "10:22": garden room
        "10:26": desk
        "12:00": dining room
        "13:00": desk
        "15:02": garden room
        "15:06": nurses' station
        "15:10": desk
        "15:14": entrance
        "15:18": dining room
        "15:22": garden room
        "15:26": desk
    couple:
      kind: resident couple
      count: 6
      desks: [room 4, room 5, room 9]
      days: daily
      attendance: 1
      jitter: 3min
      timetable:
        "08:15": dining room
        "09:10": desk
        "10:01": entrance
        "10:05": dining room
        "10:09": garden room
        "10:13": desk
        "10:17": lounge
        "10:21": nurses' station
        "10:25": desk
        "12:10": dining room
        "13:10": desk
        "15:01": entrance
        "15:05": dining room
        "15:09": garden room
        "15:13": desk
        "15:17": lounge
        "15:21": nurses' station
        "15:25": desk
    carer:
      kind: carer
      count: 3
      desks: [room 2, room 5, room 7]
      days: daily
      attendance: 1
      jitter: 3min
      timetable:
        "07:30": nurses' station
        "10:05": desk
        "10:15": lounge
        "10:25": nurses' station
        "15:05": dining room
        "15:15": desk
        "15:25": nurses' station
        "19:00": leave
  visitors:
    - {kind: family, days: daily, start: "09:50", end: "10:20", per_hour: 15, stay: [8min, 15min]}
    - {kind: family, days: daily, start: "14:55", end: "15:20", per_hour: 15, stay: [8min, 15min]}
record: {truth: 0.5s, robot: 0.5s, tracks: 0.5s, scans: 2s, chunk: 1h}
