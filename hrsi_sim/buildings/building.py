"""A generated building: its map, its named places and a patrol through it."""

import os
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from crowd import GridMap
from crowd.map_files import FREE, OCCUPIED, UNKNOWN
from hrsi_sim.buildings.boxes import RESOLUTION
from hrsi_sim.buildings.doors import Space, connect
from hrsi_sim.buildings.furnishing import Interior
from hrsi_sim.buildings.layout import HALF_WALL, MARGIN, Floorplan
from hrsi_sim.buildings.levels import level
from hrsi_sim.buildings.measures import Measures, dead_ends, measure
from hrsi_sim.randomness import choose, stream
from hrsi_sim.scenarios.floor import Point
from hrsi_sim.scenarios.landmarks import Landmarks
from hrsi_sim.settings.yaml_file import as_yaml
from qtc.storage import check_file, holds, in_the_way, write_whole

# The odds of each kind of room, up to an area in m².
KINDS = {
    13.0: {"office": 3, "store": 2},
    22.0: {"office": 8, "store": 1, "kitchen": 1, "lounge": 1},
    45.0: {"office": 4, "meeting room": 3, "lab": 2, "kitchen": 1, "lounge": 1},
    np.inf: {"hall": 3, "canteen": 1, "lab": 1, "office": 1},
}
SIGNATURE = "# hrsi generate map"
CORRIDOR_STOPS = 2
STOPS_APART = 3.0  # m
SHORT_OF_THE_END = 1.5  # m from a corridor's last turning spot to a stop


@dataclass(frozen=True)
class Building:
    """A generated map, with its named places and a patrol. Positions are in m."""

    difficulty: int
    seed: int
    grid: GridMap
    places: dict[str, Point]  # the entrance, and one in each room
    waypoints: np.ndarray  # (n, 2), a patrol through corridors and rooms
    _interiors: list[Interior] = field(repr=False)

    @cached_property
    def measures(self) -> Measures:
        """Its size, narrow passages, turns, dead ends and clutter."""
        ends = dead_ends([each.space for each in self._interiors])
        covered = sum(int(each.furniture.sum()) for each in self._interiors) * RESOLUTION**2
        return measure(self.grid, self.waypoints, ends, covered)

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write a map_server YAML file that also lists the places, and a PNG image beside it.

        Args:
            path: of the YAML file.
            force: whether to replace an earlier map of that name.
        """
        path = Path(path)
        if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
            raise ValueError(f"{path}: name the map's YAML file, such as building.yaml.")
        image = path.with_suffix(".png")
        check_file(path, force)
        if image.exists() and not holds(path, SIGNATURE.encode()):
            raise in_the_way(image)
        with tempfile.TemporaryDirectory(prefix="hrsi-map-") as folder:
            self.grid.save(Path(folder, path.name))
            picture, text = (Path(folder, each.name).read_bytes() for each in (image, path))
        landmarks = Landmarks(places=self.places, waypoints=self.waypoints.tolist())
        origin = f"{SIGNATURE} --difficulty {self.difficulty} --seed {self.seed}\n"
        write_whole(path, origin.encode() + text + as_yaml(landmarks).encode(), force)
        write_whole(image, picture, force)


def generate_map(difficulty: int = 5, seed: int = 0) -> Building:
    """Draw a furnished building.

    Args:
        difficulty: from 1, small and open, to 9, large and tight.
        seed: with the difficulty, it fixes the building.

    Returns:
        The map, with places and waypoints that a robot up to 0.75 m wide can all reach.
    """
    asked = level(difficulty)
    random = stream(seed, f"building of difficulty {difficulty}")
    layout = Floorplan(asked, random)
    interiors = [Interior(space, asked, random) for space in connect(layout, asked, random)]
    kinds = [_choose_kind(each.space, random) for each in interiors]
    for interior, kind in zip(interiors, kinds, strict=True):
        interior.furnish(kind)
    spots = [interior.turning_spots().round(3) for interior in interiors]
    places = _name_places(kinds, spots, random)
    waypoints = _plan_patrol(interiors, spots, places, int(asked.visits + 0.5), random)
    return Building(difficulty, seed, _draw(layout, interiors), places, waypoints, interiors)


def _choose_kind(space: Space, random: np.random.Generator) -> str:
    if space.is_corridor:
        return "corridor"
    odds = next(odds for largest, odds in KINDS.items() if space.box.area <= largest)
    return choose(random, odds)


def _draw(layout: Floorplan, interiors: list[Interior]) -> GridMap:
    occupancy = np.full((layout.plot.y[1] + MARGIN, layout.plot.x[1] + MARGIN), UNKNOWN, np.int8)
    for interior in interiors:
        occupancy[interior.space.box.grown(HALF_WALL).window] = OCCUPIED
    for interior in interiors:
        occupancy[interior.space.inside.window][interior.free] = FREE
        for opening in interior.space.openings:
            occupancy[opening.widened(HALF_WALL).window] = FREE
    return GridMap(occupancy, RESOLUTION)


def _name_places(
    kinds: list[str], spots: list[np.ndarray], random: np.random.Generator
) -> dict[str, Point]:
    points = {"entrance": spots[0][spots[0][:, 0].argmin()]}
    numbers: Counter[str] = Counter()
    for kind, choices in zip(kinds, spots, strict=True):
        if kind != "corridor":
            numbers[kind] += 1
            points[f"{kind} {numbers[kind]}"] = random.choice(choices)
    return {name: (float(x), float(y)) for name, (x, y) in points.items()}


def _plan_patrol(
    interiors: list[Interior],
    spots: list[np.ndarray],
    places: dict[str, Point],
    visits: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Stops that lie far apart and clear of where people stand, in order round the building."""
    in_corridors, in_rooms = [], []
    for interior, choices in zip(interiors, spots, strict=True):
        if interior.space.is_corridor:
            axis = interior.space.box.long_axis
            first, last = choices[:, axis].min(), choices[:, axis].max()
            for along in first + SHORT_OF_THE_END, last - SHORT_OF_THE_END:
                aim = choices.mean(axis=0)
                aim[axis] = along
                in_corridors.append(choices[cdist([aim], choices).argmin()])
        else:
            in_rooms.append(choices[cdist(list(places.values()), choices).min(axis=0).argmax()])
    stops = [random.choice(in_rooms)]
    for candidates in [in_corridors] * CORRIDOR_STOPS + [in_rooms] * (visits - 1):
        distances = cdist(stops, candidates).min(axis=0)
        if distances.max() >= STOPS_APART:
            stops.append(candidates[distances.argmax()])
    dx, dy = (stops - np.mean(stops, axis=0)).T
    return np.array(stops)[np.argsort(np.arctan2(dy, dx))]
