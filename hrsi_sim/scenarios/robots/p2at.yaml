# A Pioneer 2 AT, with the figures that USARSim reports for it.
version: 1
name: P2AT
body:
  drive: differential         # four wheels, skid-steered
  radius: 0.2485
  length: 0.524
  height: 0.26                # assumed
  mass: 14
  wheel_radius: 0.13
  track: 0.471
  wheelbase: 0.288
  max_speed: 0.70005          # wheels at 5.385 rad/s
  max_turn_rate: 2.9726       # the same, in opposite directions
  max_acceleration: 2         # assumed
  max_turn_acceleration: 8.5  # assumed
  laser_offset: 0.144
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
      F1: [0.145, 0.13, 1.570796]
      F2: [0.185, 0.115, 0.872665]
      F3: [0.22, 0.08, 0.523599]
      F4: [0.24, 0.025, 0.174533]
      F5: [0.24, -0.025, -0.174533]
      F6: [0.22, -0.08, -0.523599]
      F7: [0.185, -0.115, -0.872665]
      F8: [0.145, -0.13, -1.570796]
      R1: [-0.145, -0.13, -1.570796]
      R2: [-0.185, -0.115, -2.268928]
      R3: [-0.22, -0.08, -2.617994]
      R4: [-0.24, -0.025, -2.967060]
      R5: [-0.24, 0.025, 2.967060]
      R6: [-0.22, 0.08, 2.617994]
      R7: [-0.185, 0.115, 2.268928]
      R8: [-0.145, 0.13, 1.570796]
  odometry: {}
  bumper: {}
  cameras:
    - {name: VictSensor, rate: 1.25, field_of_view: 0.698, max_range: 6}
