version: 1
name: scenario-1
map: map.yaml
floor: null
furniture: []
scenes: {}
places:
  west: [1.0, 3.0]
  east: [13.0, 1.0]
  desk: [7.0, 3.2]
people:
  count: 2
  speed: [0.8, 1.6]
  stay: [1.0, 3.0]
  intentions: {passing: 5.0, blocking: 1.0, crossing: 3.0, robot_overtaking: 0.5,
    human_overtaking: 1.5, none: 0.5, ignore: 2.0}
  attitudes: {indifferent: 1.0, curious: 0.0, startled: 0.0, wary: 0.0, obstructive: 0.0}
  habituation: null
  reaction_time: null
gait: null
robot:
  name: ''
  body: {drive: differential, radius: 0.3, max_speed: 0.55, max_turn_rate: 1.0, max_acceleration: 0.8,
    max_turn_acceleration: 3.0, laser_offset: 0.109, laser_height: 0.3, mass: 75.0,
    wheel_radius: 0.1, track: 0.45, wheelbase: 0.4, max_steer: 0.6, length: null,
    height: 1.7}
  laser:
    field_of_view: 4.71238898038469
    beams: 271
    min_range: 0.05
    max_range: 30.0
    range_noise: 0.015
    dropout: 0.01
    mixed: 0.3
    rate: null
    distortion: []
  battery: null
  sensors:
    sonar: null
    odometry: null
    bumper: null
    cameras: []
    lasers: []
  waypoints:
  - [1.5, 2.0]
  - [12.5, 2.0]
  controller:
    name: patrol
    settings: {}
  driving:
    pace: [0.45, 1.0]
    stop_gap: [0.3, 0.6]
    headway: [0.8, 3.0]
    patience: [4.0, 10.0]
    swerve_chance: 0.5
    courtesy_chance: 0.3
    courtesy_distance: [1.2, 2.5]
    courtesy_time: [1.5, 5.0]
  localisation: null
  dock: null
  shifts: []
other_robots: []
objects: []
contacts: null
calendar:
  first_day: monday
  first_time: 00:00
  entrance: west
  routines: {}
  visitors:
  - days: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
    start: 00:00
    end: '23:00'
    per_hour: 10.0
    stay: [20.0, 40.0]
  fixtures:
    trolley:
      shape:
      - [9.0, 0.0]
      - [9.6, 0.0]
      - [9.6, 0.5]
      - [9.0, 0.5]
      present:
      - days: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
        start: 00:00
        end: '23:00'
      reliability: 1.0
      jitter: 0.0
  anomalies: []
airport: null
dynamicness: 0.0
duration: 150.0
step: 0.1
record: {truth: 2.0, robot: 2.0, tracks: 2.0, scans: 30.0, readings: true, chunk: 120.0}
