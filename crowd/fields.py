"""The navigation fields of one crowd, shared by goal and kept within a memory budget."""

import numpy as np

from crowd.maps import GridMap
from crowd.navigation import BODY_RADIUS, Goal, NavigationField


class FieldStore:
    """Fields by goal, with their tables stacked so that one kernel can read them all.

    When the budget is spent, the least recently asked-for field that nobody follows gives up
    its slot. Fields that are being followed are always kept.
    """

    def __init__(self, grid: GridMap, budget: float) -> None:
        self.grid = grid
        self.lattice = grid._lattice(BODY_RADIUS)
        self.tables = np.empty((1, self.lattice.size + 1, 3), np.float32)
        self.fields: list[NavigationField] = []  # by slot
        self._slots: dict[Goal, int] = {}  # least recently asked for first
        # A field holds up to three tables: its routes, its distances, and the copy here.
        self._affordable = max(int(budget / (3 * self.tables.nbytes)), 1)

    def slot(self, goal: Goal, followed: np.ndarray) -> int:
        """The slot of a goal's field; `followed` lists the slots that must not be reused."""
        slot = self._slots.pop(goal, None)
        if slot is None:
            field = NavigationField(self.grid, goal)
            slot = self._vacate(followed)
            self.fields[slot : slot + 1] = [field]
            self.tables[slot] = field._routes[0]
        self._slots[goal] = slot
        return slot

    def _vacate(self, followed: np.ndarray) -> int:
        if len(self.fields) >= self._affordable:
            kept = set(np.unique(followed).tolist())
            for goal, slot in self._slots.items():
                if slot not in kept:
                    return self._slots.pop(goal)
        if len(self.fields) == len(self.tables):
            grown = np.empty((2 * len(self.tables), *self.tables.shape[1:]), np.float32)
            grown[: len(self.tables)] = self.tables
            self.tables = grown
        return len(self.fields)
