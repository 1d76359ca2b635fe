"""Add a flow-field layer: people give a wet patch of floor a wide berth."""

import numpy as np
from shapely import box

import crowd

PATCH, REACH = np.array([10.0, 4.2]), 2.5  # m


def wet_floor(walkers: crowd.Walkers, weight: float) -> None:
    away = walkers.positions - PATCH
    distance = np.hypot(*away.T)[:, None] + 1e-9
    walkers.wanted += weight * 2.0 * (1 - distance / REACH).clip(0) * away / distance


grid = crowd.GridMap.from_polygon(box(0, 0, 20, 8))
for weight in (0.0, 1.0):
    people = crowd.Crowd(grid, seed=0)
    people.layers["wet floor"] = wet_floor
    people.layers.weights["wet floor"] = weight
    people.add([(1, y) for y in (2, 3, 4, 5, 6)], goal=box(19, 0, 20, 8))
    closest = np.hypot(*(people.run(60).positions - PATCH).T).min()
    print(f"with weight {weight}, the closest that anyone comes is {closest:.2f} m")

for name, velocities in people.sample_layers((9, 3.5), goal=(19, 4)).items():
    print(f"{name:12}{velocities[0].round(2)} m/s")
