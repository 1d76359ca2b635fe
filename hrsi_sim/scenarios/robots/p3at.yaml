# A Pioneer 3 AT, with the wheels of USARSim's model and the maker's size, mass and speed.
version: 1
name: P3AT
body:
  drive: differential         # four wheels, skid-steered
  radius: 0.2485
  length: 0.508
  height: 0.277
  mass: 12
  wheel_radius: 0.098
  track: 0.36
  wheelbase: 0.248
  max_speed: 0.7
  max_turn_rate: 2.44
  max_acceleration: 2         # assumed
  max_turn_acceleration: 8.5  # assumed
  laser_offset: 0.144         # assumed, as is the laser: both are the P2AT's
laser: {field_of_view: 3.141593, beams: 181, min_range: 0.1, max_range: 20, range_noise: 0.002, dropout: 0, mixed: 0}
battery: {runtime: 20min, charge_time: 10min}   # assumed
sensors:
  odometry: {}
  bumper: {}
