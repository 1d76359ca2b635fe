"""Run two robots in one world, and see whom each met and what their cameras saw."""

from pathlib import Path

import hrsi_sim

scenario = hrsi_sim.Scenario.load(Path(__file__).with_name("two_robots.yaml"))
run = hrsi_sim.simulate(scenario, seed=1, duration=40)
for own in run.by_robot():
    readings = own.table("readings")
    seen = readings[readings["sensor"].isin(["HeadCamera", "Mast"])]["label"].value_counts()
    print(f"{own.scenario.robot.name}: {len(own.table('encounters'))} encounters, {seen.to_dict()}")
