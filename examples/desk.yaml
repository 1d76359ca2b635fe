# hrsi generate scene examples/desk.yaml --days 6 --picture days.png
version: 1
surface: table
objects:
  monitor: {at: north}
  pc: {at: north_west}
  keyboard: {at: front, of: monitor, gap: 0.3}
  cup: {at: right, of: keyboard, distance: close, yaw: 0.4}
  bottle: {at: left, of: keyboard}
  sandwich: {size: [0.12, 0.12, 0.04]}
