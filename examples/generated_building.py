"""Draw a building, and have the robot search it for people in two ways."""

import hrsi_sim

building = hrsi_sim.generate_map(difficulty=5, seed=0)
building.save("building.yaml", force=True)
print(f"{building.measures.area:.0f} m² with {', '.join(building.places)}")

scenario = hrsi_sim.Scenario.load("search").on_map("building.yaml")
for strategy in "coverage", "patrol":
    found = hrsi_sim.find_people(scenario, seed=0, duration="2min", strategy=strategy)
    print(f"{strategy}: found {found.share:.0%}, after {found.mean_time:.0f} s on average")
