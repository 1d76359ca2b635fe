"""Draws the pictures of a map's points, of generated buildings and of the gait viewer.

python -m docs.images.draw_worlds
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hrsi_sim import generate_map
from hrsi_sim.cli import main
from hrsi_sim.scenarios.point_editor import PointEditor
from viewers.maps.window import save_map

HERE = Path(__file__).parent

if __name__ == "__main__":
    office = PointEditor("office")
    office.add("dock", (29.2, 9.2))
    office.rename("place", office.add("place", (26.5, 9.0)), "pillar")
    save_map(office, HERE / "map.png", size=(760, 520), force=True)
    figure = Figure((11, 5), layout="constrained")
    for axes, difficulty in zip(figure.subplots(2, 3).flat, (1, 3, 5, 6, 8, 9), strict=True):
        building = generate_map(difficulty, seed=2)
        grid = building.grid
        height, width = np.multiply(grid.free.shape, grid.resolution)
        shades = np.where(grid.occupancy > 0, 0.25, 1.0)
        axes.imshow(shades, "gray", vmin=0, origin="lower", extent=(0, width, 0, height))
        axes.plot(*np.transpose(list(building.places.values())), ".", color="#e69f00")
        axes.plot(*building.waypoints.T, "s", color="#0072b2", markersize=4)
        axes.set_title(f"difficulty {difficulty}: {width:.0f} by {height:.0f} m", fontsize=10)
        axes.set_axis_off()
    figure.savefig(HERE / "buildings.png", dpi=100)
    main(["view", "cmu", "--save", str(HERE / "gait.png"), "--size", "900x440", "--force"])
