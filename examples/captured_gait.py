"""How far apart lasers at several heights see a walker's legs.

Give BVH or AMC files as arguments to use their gait in place of the built-in one.
"""

import math
import sys

from hrsi_sim.mocap import GaitCycle, Walker, read_walk

walks = [read_walk(name) for name in sys.argv[1:]]
walker = Walker(GaitCycle.fit(walks) if walks else GaitCycle.load("cmu"))
widest = dict.fromkeys((0.1, 0.3, 0.5, 0.7), 0.0)
for _ in range(100):
    walker.walk(speed=1.3, dt=0.02)
    for height in widest:
        widest[height] = max(widest[height], math.dist(*walker.shins(height)))
for height, apart in widest.items():
    print(f"At {height} m, the legs are up to {apart:.2f} m apart.")
