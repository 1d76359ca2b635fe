"""An intention of your own: people who come up to the robot, stand before it, and leave."""

import numpy as np

import hrsi_sim
import qtc
from hrsi_sim.intentions import Intention, Person, SeenRobot


class Greeting(Intention):
    label = "greeting"

    @classmethod
    def fits(cls, person: Person, robot: SeenRobot, variant: str) -> bool:
        return 3 < person.ahead < 8 and abs(person.left) < 2

    def begin(self, person: Person, robot: SeenRobot, random: np.random.Generator) -> None:
        self.left = 0.9 if person.left > 0 else -0.9  # m from the robot's way
        self.seconds = random.uniform(9, 14)

    def act(self, person: Person, robot: SeenRobot) -> complex | None:
        """Walk to a point beside the robot, and stay with it."""
        if person.time > self.seconds:
            return None
        return person.walk_to(robot.on_way(1.0, self.left))


if __name__ == "__main__":
    odds = {"passing": 2, "blocking": 1, "__main__:Greeting": 2}
    scenario = hrsi_sim.Scenario.load("hall").changed({"people.intentions": odds})

    data = hrsi_sim.make_dataset(400, scenario, open_ground=True, workers=1)
    model = qtc.EncounterClassifier(epochs=3).fit(data.encounters, data.labels)

    run = hrsi_sim.simulate(scenario, seed=1, duration=240, model=model)
    print(run.table("encounters")[["start", "label", "probability", "true_label"]])
