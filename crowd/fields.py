"""The navigation fields of one crowd, shared by goal and kept within a memory budget."""

import numpy as np
from numpy.typing import ArrayLike

from crowd.maps import GridMap
from crowd.navigation import BODY_RADIUS, Goal, NavigationField


class FieldStore:
    """Fields by goal, with their tables stacked in slots so that one kernel can read them all.

    When the budget is spent, the least recently asked-for field that nobody follows gives up
    its slot. Fields that are being followed are always kept.
    """

    def __init__(self, grid: GridMap, budget: float) -> None:
        self.grid = grid
        self.budget = budget
        self.lattice = grid._lattice(BODY_RADIUS)
        self.tables = np.empty((1, self.lattice.size + 1, 3), np.float32)
        self.goals: list[Goal] = []  # by slot
        self.fields: list[NavigationField | None] = []  # None while a goal is walled in
        self.detoured: dict[int, float] = {}  # when a slot's table was last bent round a jam
        self._slots: dict[Goal, int] = {}
        self._slots_by_identity: dict[int, int] = {}  # hashing a polygon is slow
        self._asked_for: dict[int, None] = {}  # slots, least recently first
        # A field holds up to three tables: its routes, its distances, and the copy here.
        self._affordable = max(int(budget / (3 * self.tables.nbytes)), 1)

    def knows(self, goal: object) -> bool:
        """Whether this very object is one of the goals here, and so needs no checking."""
        slot = self._slots_by_identity.get(id(goal))
        return slot is not None and self.goals[slot] is goal

    def slot(self, goal: Goal, *followed: ArrayLike, strict: bool = True) -> int:
        """The slot of a goal's field; `followed` lists the slots that must not be reused.

        A goal inside a wall is an error if `strict`, and otherwise reachable from nowhere.
        """
        slot = self._slots_by_identity[id(goal)] if self.knows(goal) else self._slots.get(goal)
        if slot is None or (strict and self.fields[slot] is None):
            try:
                field = NavigationField(self.grid, goal)
            except ValueError:
                if strict:
                    raise
                field = None
            slot = self._slots[goal] = self._vacate(followed)
            self._slots_by_identity[id(goal)] = slot
            self.goals[slot : slot + 1], self.fields[slot : slot + 1] = [goal], [field]
            self.tables[slot] = field._routes[0] if field else np.inf
        self._asked_for.pop(slot, None)
        self._asked_for[slot] = None
        return slot

    def _vacate(self, followed: tuple[ArrayLike, ...]) -> int:
        if len(self.fields) >= self._affordable:
            kept = {
                *self.detoured,
                *(slot for some in followed for slot in np.unique(some).tolist()),
            }
            for slot in self._asked_for:
                if slot not in kept:
                    del self._slots[self.goals[slot]]
                    self._slots_by_identity.pop(id(self.goals[slot]), None)
                    return slot
        if len(self.fields) == len(self.tables):
            grown = np.empty((2 * len(self.tables), *self.tables.shape[1:]), np.float32)
            grown[: len(self.tables)] = self.tables
            self.tables = grown
        return len(self.fields)
