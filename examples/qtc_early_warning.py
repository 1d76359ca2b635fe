"""Watch the belief change as someone who seemed to be passing steps into the robot's way."""

import numpy as np

import qtc

times = np.arange(0, 6, 0.1)
human = np.column_stack(
    [np.interp(times, [0, 3], [5.5, 2.6]), np.interp(times, [1.8, 3], [0.9, 0.0])]
)
robot = np.column_stack([np.minimum(times, 4) * 0.4, np.zeros_like(times)])

model = qtc.EncounterClassifier.default()
online = model.online()
for step, observation in enumerate(zip(times, human, robot, strict=True)):
    probabilities = online.update(*observation)
    if step % 5 == 4:
        best = probabilities.argmax()
        print(
            f"{times[step]:.1f} s  {online.state}  {model.classes_[best]} {probabilities[best]:.2f}"
        )

for evidence in model.timeline(qtc.Encounter(times, human, robot)).evidence()[:2]:
    print(f"From {evidence.start:.1f} s, {evidence.state.describe()}.")
