# hrsi check examples/patrol_checks.yaml
version: 1
checks:
  - name: office patrol
    scenario: office
    duration: 30min
    seeds: 2
    expect:
      waypoints_within: 20min
      no_contact: true
      never_stuck_for: 60s
      at_least: {mota: 0.7, accuracy: 0.7}
  - name: corridor patrol with localisation
    scenario: corridor
    set:
      robot.localisation: {}
      robot.battery: {runtime: 15min, charge_time: 5min, reserve: 0.4}
      dynamicness: 0.2
    duration: 30min
    expect:
      waypoints_within: 10min
      never_stuck_for: 60s
      never_stranded: true
      localised_within: 0.75
