"""Learn from example desks, draw a new one, and shade where its cup is likely to be."""

from matplotlib.figure import Figure

from hrsi_sim.scenes import SceneModel, office_desk

model = SceneModel().fit(office_desk(seed, including="cup") for seed in range(100))
for (direction, distance), share in model.relations("cup", "monitor").items():
    print(f"{share:4.0%} of cups are {direction} of the monitor, and {distance}")

scene = model.sample(seed=1)
figure = Figure((7, 4), layout="constrained")
axes = figure.add_subplot(title="Where is a cup, given the monitor?")
model.where("cup", given=scene["monitor"]).plot(axes)
scene.plot(axes)
figure.savefig("cup.png")
