# hrsi run examples/coffee_break.yaml --out runs/coffee
version: 1
floor:
  rooms: [[0, 0, 14, 8]]
places: {west door: [0.7, 4], east door: [13.3, 4], north door: [9, 7.3], south door: [4, 0.7]}
people: {count: 4}
robot:
  waypoints: [[1.5, 4], [12.5, 4]]
scenes:
  seats:
    area: [7, 0, 13, 3.6]
    objects:
      table: {at: center}
      chair 1: {at: left, of: table, gap: 0.2}
      chair 2: {at: back, of: table, gap: 0.2}
      chair 3: {at: right, of: table, gap: 0.2}
      cabinet: {at: south_west, size: [1.0, 0.4, 1.2], yaw: 0, dynamic: false}
  chat:
    area: [1, 4.6, 7, 8]
    objects:
      group: {at: center}
      person 1: {at: front, of: group, gap: 0.2}
      person 2: {at: back_left, of: group, gap: 0.2}
      person 3: {at: back_right, of: group, gap: 0.2}
