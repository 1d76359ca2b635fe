# A SCITOS G5, with the limits that the STRANDS project drove it by and the laser of their simulator.
version: 1
name: SCITOS-G5
body:
  drive: differential
  radius: 0.3
  length: 0.74
  max_speed: 0.55
  max_turn_rate: 1
  max_acceleration: 0.8
  laser_offset: 0.109
  max_turn_acceleration: 3    # this and all below, but for the laser's sweep and range, are assumed
  height: 1.7
  mass: 75
  wheel_radius: 0.1
  track: 0.45
  wheelbase: 0.4
laser:
  field_of_view: 3.141593
  beams: 181
  min_range: 0.1
  max_range: 30
  range_noise: 0.015
  dropout: 0
  mixed: 0
battery: {runtime: 8h, charge_time: 4h}
sensors:
  odometry: {}
  bumper: {}
  cameras:
    - {name: HeadCamera, field_of_view: 1.0, max_range: 4}
