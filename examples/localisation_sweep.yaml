# hrsi sweep examples/localisation_sweep.yaml --out runs/localisation
version: 1
scenario: office
duration: 10min
seeds: 6
set:
  robot.localisation: {}
vary:
  dynamicness: [0, 0.2, 0.4, 0.6, 0.8, 1]
  people.count: [0, 20]
plot: [localisation_error, heading_error, lost_share]
