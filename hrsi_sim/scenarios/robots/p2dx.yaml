# A Pioneer 2 DX, with the outline of Stage's model and the sonars of USARSim's.
version: 1
name: P2DX
body:
  drive: differential
  radius: 0.19
  length: 0.44
  wheel_radius: 0.0825
  height: 0.22                # this and the rest of the body are assumed
  mass: 9
  track: 0.33
  wheelbase: 0.2
  max_speed: 1.2
  max_turn_rate: 4
  max_acceleration: 2
  max_turn_acceleration: 12
  laser_offset: 0
laser:
  field_of_view: 3.141593
  beams: 181
  min_range: 0.1
  max_range: 20
  range_noise: 0.002
  dropout: 0
  mixed: 0
battery: {runtime: 20min, charge_time: 10min}   # USARSim's 1200 s; the charge time is assumed
sensors:
  sonar:
    transducers:              # ahead, to the left, yaw
      F1: [0.115, 0.13, 1.570796]
      F2: [0.155, 0.115, 0.872665]
      F3: [0.19, 0.08, 0.523599]
      F4: [0.21, 0.025, 0.174533]
      F5: [0.21, -0.025, -0.174533]
      F6: [0.19, -0.08, -0.523599]
      F7: [0.155, -0.115, -0.872665]
      F8: [0.115, -0.13, -1.570796]
  odometry: {}
  bumper: {}
  cameras:
    - {name: VictSensor, rate: 1.25, field_of_view: 0.698, max_range: 6}
