"""The building as it is now, with its doors and movable furniture."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from crowd import GridMap
from hrsi_sim.bodies.furniture import Piece, furnished, furniture_legs
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.events import Log
from hrsi_sim.scenarios.calendar import Calendar

KEPT_LAYOUTS = 7
SAFE_GAP = 0.55  # m from any body's centre; nothing shuts on a person or on the robot


class Premises:
    def __init__(
        self,
        floor: GridMap,
        building: GridMap,
        calendar: Calendar,
        log: Log,
        walls: Walls | None = None,
    ) -> None:
        """`floor` is where there is room to walk, and `building` is what reflects a laser.

        `walls` are the building's, if another world has measured them already.
        """
        self.present = dict.fromkeys(calendar.fixtures, False)
        self.wanted = dict.fromkeys(calendar.fixtures, False)
        self._floor = floor
        self.building = building
        self.furniture: list[Piece] = []
        self.legs = np.empty((0, 3))  # x, y and radius of the furniture's
        self._fixtures = {name: shapely.Polygon(f.shape) for name, f in calendar.fixtures.items()}
        self._pieces: Sequence[Piece] = ()
        self._solids: Sequence[shapely.Polygon] = ()
        self._log, self._walls = log, walls
        self._layouts: dict[tuple[str, ...], tuple[GridMap, Walls]] = {}

    @property
    def settled(self) -> bool:
        return self.present == self.wanted

    def layout(self) -> tuple[GridMap, Walls]:
        """The floor and the walls, with the fixtures that are present."""
        names = tuple(compress(self.present, self.present.values()))
        if names not in self._layouts:
            self._layouts = dict([*self._layouts.items()][-KEPT_LAYOUTS:])
            self._layouts[names] = self._lay_out(names)
        return self._layouts[names]

    def furnish(
        self, fixed: Sequence[Piece], pieces: Sequence[Piece], solids: Sequence[shapely.Polygon]
    ) -> None:
        """Replace the movable furniture: pieces on legs, and things that reach the floor."""
        self.furniture = [*fixed, *pieces]
        self.legs = furniture_legs(self.furniture)
        if (pieces, solids) != (self._pieces, self._solids):
            self._pieces, self._solids = pieces, solids
            self._layouts.clear()

    def update(self, bodies: np.ndarray) -> bool:
        """Make the wanted changes that nobody is in the way of, and say if there were any."""
        changed = False
        for name, shape in self._fixtures.items():
            wanted = self.wanted[name]
            if wanted == self.present[name]:
                continue
            if not (wanted and shapely.dwithin(shape, shapely.points(bodies), SAFE_GAP).any()):
                self.present[name], changed = wanted, True
                state = "present" if wanted else "absent"
                self._log.add("fixture", name, state, shape.centroid.coords[0])
        return changed

    def _lay_out(self, names: tuple[str, ...]) -> tuple[GridMap, Walls]:
        floor = furnished(self._floor, self._pieces)
        if not (shapes := [*(self._fixtures[name] for name in names), *self._solids]):
            return floor, self._walls or Walls(self.building)
        return floor.with_obstacles(shapes), Walls(self.building.with_obstacles(shapes))
