"""How a scene changes from one day to the next."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hrsi_sim.scenes.placement import DRAWS, Layout
from hrsi_sim.scenes.scene import Scene
from hrsi_sim.scenes.vocabulary import ANCHORS, DIRECTIONS
from hrsi_sim.settings import Chance, Settings

NUDGE, NUDGE_TURN = 0.02, 0.02  # m and rad, one standard deviation


class Moves(Settings):
    """The chance that an object moves overnight."""

    static: Chance = 0.05
    dynamic: Chance = 0.7


class DailyScenes(Iterator[Scene]):
    """A layout's scene, and then each later day's. Unlike a generator, it can be pickled."""

    def __init__(self, layout: Layout, moves: Moves, random: np.random.Generator) -> None:
        self._layout, self._moves, self._random = layout, moves, random
        self._order, self._days = list(layout.objects), 0

    def __next__(self) -> Scene:
        layout, moves, random = self._layout, self._moves, self._random
        for name in self._order if self._days else ():
            if layout.requests[name].traits.dynamic:
                if random.random() < moves.dynamic:
                    layout = _moved(layout, _with_followers(layout, name, self._order), random)
            elif random.random() < moves.static:
                layout = _nudged(layout, name, random)
        self._layout, self._days = layout, self._days + 1
        return layout.scene(self._order)


def _with_followers(layout: Layout, name: str, order: list[str]) -> list[str]:
    family = [name]
    for other in order:
        if layout.requests[other].relation.landmark in family:
            family.append(other)
    return family


def _moved(layout: Layout, family: list[str], random: np.random.Generator) -> Layout:
    """The first goes to another side of its landmark, if one has room, and the rest follow."""
    leader, *followers = (layout.requests[name] for name in family)
    relation = leader.relation
    words = ANCHORS if relation.landmark == layout.surface.name else DIRECTIONS
    present = layout.scene().relation(relation.name, relation.landmark).direction
    for direction in random.permutation([word for word in words if word != present]).tolist():
        trial = layout.without(family)
        moving = [replace(leader, relation=replace(relation, direction=direction)), *followers]
        if all(trial.place(request, random) for request in moving):
            return trial
    return layout


def _nudged(layout: Layout, name: str, random: np.random.Generator) -> Layout:
    """A small shift, unless it would break a relation. A yaw that was set stays."""
    request, before, trial = layout.requests[name], layout.objects[name], layout.without([name])
    turn = NUDGE_TURN * bool(request.traits.yaw_spread)
    xy, yaws = random.normal(before.position, NUDGE, (DRAWS, 2)), random.normal(0, turn, DRAWS)
    if not trial.take_first(request, xy, before.yaw + yaws):
        return layout
    scene = trial.scene()
    return trial if all(scene.holds(r) for r in scene.requested if r.landmark == name) else layout
