# The office, with tables and chairs that are not on the map. The laser sees only their legs.
version: 1
name: furnished-office
floor:
  rooms:
    # corridors and lobby
    - [0, 4.2, 30, 6.6]
    - [0, 11.6, 30, 13.8]
    - [0, 4.2, 2.2, 13.8]
    - [13.8, 4.2, 16.2, 13.8]
    - [23, 4.2, 30, 13.8]
    # meeting room and kitchen, with a door on either side
    - [2.4, 6.8, 13.6, 11.4]
    - [16.4, 6.8, 22.8, 11.4]
    - [8.2, 6.6, 9.4, 11.6]
    - [20.4, 6.6, 21.6, 11.6]
    # offices, each followed by its door
    - [0, 0, 5.8, 4]
    - [3.8, 4, 4.8, 4.2]
    - [6, 0, 11.8, 4]
    - [8.2, 4, 9.4, 4.2]
    - [12, 0, 17.8, 4]
    - [14.4, 4, 15.6, 4.2]
    - [18, 0, 23.8, 4]
    - [20.4, 4, 21.6, 4.2]
    - [24, 0, 30, 4]
    - [25, 4, 26, 4.2]
    - [0, 14, 5.8, 18]
    - [3.8, 13.8, 4.8, 14]
    - [6, 14, 11.8, 18]
    - [8.2, 13.8, 9.4, 14]
    - [12, 14, 17.8, 18]
    - [14.4, 13.8, 15.6, 14]
    - [18, 14, 23.8, 18]
    - [20.4, 13.8, 21.6, 14]
    - [24, 14, 30, 18]
    - [25, 13.8, 26, 14]
  obstacles:
    - [16.4, 7.4, 17.1, 10.8]   # kitchen counter
    - [26.2, 8.7, 26.8, 9.3]    # pillar
    - [11.4, 11.6, 11.6, 12.05] # fire door
    - [11.4, 13.35, 11.6, 13.8]
furniture:
  # meeting room and kitchen
  - {at: [5.2, 9.1], size: [3.2, 1.4], leg_width: 0.07}
  - {at: [4.2, 8.1], yaw: -0.4, leg_width: 0.025}
  - {at: [4.2, 10.1], yaw: -0.2, leg_width: 0.03}
  - {at: [5.2, 8.1], yaw: 0.3, leg_width: 0.03}
  - {at: [5.2, 10.1], yaw: 0.2, leg_width: 0.025}
  - {at: [6.2, 8.1], yaw: -0.4, leg_width: 0.025}
  - {at: [6.2, 10.1], yaw: 0.4, leg_width: 0.03}
  - {at: [22.2, 9.1], size: [0.8, 1.4], leg_width: 0.05}
  - {at: [22.3, 8.0], yaw: -0.1, leg_width: 0.025}
  - {at: [22.3, 10.2], yaw: 0.2, leg_width: 0.03}
  # lobby
  - {at: [24.6, 9.0], size: [0.8, 0.8], leg_width: 0.06}
  - {at: [24.6, 8.2], yaw: 0.2, leg_width: 0.025}
  - {at: [24.6, 9.8], yaw: 0.1, leg_width: 0.025}
  - {at: [23.8, 9.0], yaw: 0.4, leg_width: 0.025}
  - {at: [29.65, 8.4], yaw: -0.5, leg_width: 0.04}
  - {at: [29.65, 9.0], yaw: 0.0, leg_width: 0.03}
  - {at: [29.65, 9.6], yaw: 0.2, leg_width: 0.03}
  - {at: [28.9, 13.35], size: [1.6, 0.7], leg_width: 0.05}
  - {at: [28.9, 4.65], size: [1.6, 0.7], leg_width: 0.06}
  # waiting chairs in the corridors
  - {at: [6, 4.5]}
  - {at: [6.6, 4.5]}
  - {at: [12.2, 6.3]}
  - {at: [18, 4.5]}
  - {at: [18.6, 4.5]}
  - {at: [6.3, 13.52]}
  - {at: [6.9, 13.52]}
  - {at: [18, 11.88]}
  # desks
  - {at: [1.4, 0.45], size: [2, 0.8], leg_width: 0.05}
  - {at: [0.9, 1.0], yaw: 0.2, leg_width: 0.04}
  - {at: [7.4, 0.45], size: [2, 0.8], leg_width: 0.05}
  - {at: [6.9, 1.0], yaw: -0.3, leg_width: 0.03}
  - {at: [16.6, 0.45], size: [2, 0.8], leg_width: 0.05}
  - {at: [17.1, 1.0], yaw: 0.4, leg_width: 0.04}
  - {at: [22.6, 0.45], size: [2, 0.8], leg_width: 0.05}
  - {at: [23.1, 1.0], yaw: -0.3, leg_width: 0.025}
  - {at: [28.6, 0.45], size: [2, 0.8], leg_width: 0.05}
  - {at: [29.1, 1.0], yaw: 0.2, leg_width: 0.03}
  - {at: [1.4, 17.55], size: [2, 0.8], leg_width: 0.05}
  - {at: [0.9, 17.0], yaw: 0.5, leg_width: 0.025}
  - {at: [7.4, 17.55], size: [2, 0.8], leg_width: 0.05}
  - {at: [6.9, 17.0], yaw: -0.1, leg_width: 0.04}
  - {at: [16.6, 17.55], size: [2, 0.8], leg_width: 0.05}
  - {at: [17.1, 17.0], yaw: 0.4, leg_width: 0.025}
  - {at: [22.6, 17.55], size: [2, 0.8], leg_width: 0.05}
  - {at: [23.1, 17.0], yaw: -0.3, leg_width: 0.04}
  - {at: [28.6, 17.55], size: [2, 0.8], leg_width: 0.05}
  - {at: [29.1, 17.0], yaw: 0.4, leg_width: 0.025}
places:
  office 1: [2, 2]
  office 2: [8, 1.8]
  office 3: [16, 1.8]
  office 4: [22, 1.8]
  office 5: [28, 2]
  office 6: [2, 16]
  office 7: [8, 16.2]
  office 8: [16, 16.2]
  office 9: [22, 16.2]
  office 10: [28, 16]
  meeting room: [11.8, 9.1]
  kitchen: [18.4, 9.1]
people:
  count: 10
robot:
  waypoints: [[1.1, 5.4], [28.6, 7], [1.1, 12.7], [28.6, 11.5]]
