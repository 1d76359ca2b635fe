# People who settle in a room for minutes before they move on. For `hrsi find-people`.
version: 1
name: search
extends: office
people:
  count: 8
  stay: [1min, 10min]
  intentions: {}
robot:
  driving: {pace: 1, swerve_chance: 1, courtesy_chance: 0}
duration: 5min
