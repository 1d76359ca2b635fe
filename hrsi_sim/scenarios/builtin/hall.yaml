# An open hall, 26 m by 16 m, with pillars and a gallery behind two doorways.
version: 1
name: hall
floor:
  rooms:
    - [[0, 0], [18, 0], [18, 16], [4, 16], [0, 12]]
    - [18.2, 0, 26, 16]
    - [18, 3.4, 18.2, 4.6]
    - [18, 11.3, 18.2, 12.7]
  obstacles:
    - [5.8, 4.8, 6.3, 5.3]
    - [5.8, 10.8, 6.3, 11.3]
    - [11.8, 4.8, 12.3, 5.3]
    - [11.8, 10.8, 12.3, 11.3]
    - [21.5, 7.2, 22.7, 8.8]
places:
  entrance: [1.2, 7]
  desk: [7, 1.1]
  lifts: [14, 1.1]
  shop: [8, 14.9]
  stairs: [15, 14.9]
  benches: [16.7, 8]
  south gallery: [21, 1.1]
  north gallery: [21, 14.9]
people:
  count: 8
robot:
  waypoints: [[1.5, 2], [24.5, 12.5], [3, 12], [24.5, 3.5]]
  body: {radius: 0.25, max_speed: 1.0}    # smaller and quicker than a SCITOS G5
  driving: {pace: [0.2, 1.0]}
