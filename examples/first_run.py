"""Simulate five minutes in a corridor, and compare what the robot made of people with the truth."""

import hrsi_sim

scenario = hrsi_sim.Scenario.load("corridor").changed({"people.count": 3})
run = hrsi_sim.simulate(scenario, seed=0, duration="5min")

encounters = run.table("encounters")
print(encounters[["start", "true_label", "variant", "label", "probability"]].to_string())
print(f"{(encounters.label == encounters.true_label).mean():.0%} right")
