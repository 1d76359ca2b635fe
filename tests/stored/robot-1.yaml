version: 1
name: Cart
body: {drive: car, radius: 0.25, mass: 30, max_speed: 1.0, wheelbase: 0.35, max_steer: 0.7}
laser: hokuyo-urg-04lx         # the one that it tracks people with
battery: {runtime: 3h, charge_time: 1h}
sensors:
  sonar:
    transducers: {Left: [0, 0.2, 1.571], Right: [0, -0.2, -1.571]}
    distortion: [[0, 0], [2, 2], [5, 5.4]]      # reads long beyond 2 m
  odometry: {turn_noise: 0.02}
  bumper: {arc: 3.14}
  cameras: [{name: Mast, sweeps: true}]
  lasers: [{name: Rear, mount: [-0.2, 0, 3.142], laser: rplidar-a2m8}]
