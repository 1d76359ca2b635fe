"""The flow-field layers whose sum is the velocity that each person wants."""

import math
from collections.abc import Callable, Iterator, MutableMapping
from typing import Protocol

import numpy as np

from crowd.compiling import Direct
from crowd.groups import keep_together
from crowd.state import ROUTED, STILL, WALL_CLOSEST
from crowd.walkers import Walkers

_SIDE_DRIFT = 0.04  # rad by which people veer off a wall on their wrong side
_SIDE_REACH = 1.5  # m
_FED_UP = 0.5  # s of stalling after which people put up with brushing a wall
_WALL_TIME_GAP = 0.3  # s
_WALL_COMFORT = 0.05  # m between shoulder and wall
_WALL_PUSH = 1.5  # 1/s


class Layer(Protocol):
    """One influence on how people walk."""

    def __call__(self, walkers: Walkers, weight: float, /) -> None:
        """Add `weight` times this layer's velocities to `walkers.wanted`."""


class Layers(MutableMapping[str, Layer]):
    """A crowd's layers by name, in the order in which they apply, and their `weights`.

    A new name goes in before `occupancy` and `physical`, so that they can still veto it.
    """

    def __init__(self) -> None:
        self._layers: dict[str, Layer] = {
            "individual": individual,
            "navigation": navigation,
            "occupancy": occupancy,
            "physical": physical,
        }
        self.weights = dict.fromkeys(self._layers, 1.0)

    def __getitem__(self, name: str) -> Layer:
        return self._layers[name]

    def __setitem__(self, name: str, layer: Layer) -> None:
        if not callable(layer):
            raise ValueError(f"Layer {name!r} is {layer!r}. Give a function of (walkers, weight).")
        is_new = name not in self._layers
        self._layers[name] = layer
        self.weights.setdefault(name, 1.0)
        for last in ("occupancy", "physical"):
            if is_new and last in self._layers:
                self._layers[last] = self._layers.pop(last)

    def __delitem__(self, name: str) -> None:
        del self._layers[name], self.weights[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def _apply(self, walkers: Walkers, after: Callable[[], None] | None = None) -> None:
        weights = self.weights
        if len(weights) != len(self._layers):
            raise ValueError(f"There are weights for {list(weights)}, but layers {list(self)}.")
        for name, layer in self._layers.items():
            layer(walkers, float(weights[name]))
            if layer not in _BUILT_IN and not np.isfinite(walkers.wanted).all():
                raise ValueError(
                    f"Layer {name!r} gave NaN or infinity. Check it for division by 0."
                )
            if after:
                after()


def individual(walkers: Walkers, weight: float) -> None:
    """Straight at the goal at one's own speed, keeping to one's side and with one's group."""
    keep_together.call(walkers._records, weight)
    _pursue_goals.call(walkers._records, weight)


def navigation(walkers: Walkers, weight: float) -> None:
    """The turn from the straight line onto the route that the navigation field shows."""
    _turn_onto_routes.call(walkers._records, weight)


def occupancy(walkers: Walkers, weight: float) -> None:
    """Round other people and robots, where they are now and where they are about to be."""
    walkers._avoid(weight)


def physical(walkers: Walkers, weight: float) -> None:
    """Along walls and obstacles rather than into them."""
    _mind_walls.call(walkers._records, weight)


_BUILT_IN = (individual, navigation, occupancy, physical)


@Direct
def _pursue_goals(people: np.ndarray, weight: float) -> None:
    for i in range(len(people)):
        person = people[i]
        if person.steered:
            person.wanted_x += weight * person.steer_x
            person.wanted_y += weight * person.steer_y
            continue
        forward, sideways = 1.0 * person.pace, 0.0
        off_wall = person.route_x * person.wall_y - person.route_y * person.wall_x
        if person.wall < _SIDE_REACH and off_wall * person.side < 0:
            sideways = _SIDE_DRIFT * forward * off_wall
        x, y = person.target_x - person.x + 1e-12, person.target_y - person.y
        scale = weight / math.sqrt(x * x + y * y)
        person.wanted_x += scale * (forward * x - sideways * y)
        person.wanted_y += scale * (forward * y + sideways * x)


@Direct
def _turn_onto_routes(people: np.ndarray, weight: float) -> None:
    for person in people:
        if person.steered:
            continue
        x, y = person.target_x - person.x + 1e-12, person.target_y - person.y
        scale = 1 / math.sqrt(x * x + y * y)
        forward = (person.wanted_x * x + person.wanted_y * y) * scale
        sideways = (person.wanted_y * x - person.wanted_x * y) * scale
        x = forward * person.route_x - sideways * person.route_y
        y = forward * person.route_y + sideways * person.route_x
        person.wanted_x += weight * (x - person.wanted_x)
        person.wanted_y += weight * (y - person.wanted_y)


@Direct
def _mind_walls(people: np.ndarray, weight: float) -> None:
    for person in people:
        approach = -person.wanted_x * person.wall_x - person.wanted_y * person.wall_y
        pressed = person.yields or person.stalled > _FED_UP or person.jam > 0
        gap = person.wall - (WALL_CLOSEST if pressed else person.radius)
        push = max(approach - max(gap, 0.0) / _WALL_TIME_GAP, 0.0)
        if not pressed and (person.pace > STILL or person.steered):
            push += _WALL_PUSH * max(_WALL_COMFORT - gap, 0.0)
        x, y = push * person.wall_x, push * person.wall_y
        if person.status == ROUTED and not person.steered:
            # The mouth of a narrow gap pushes backwards, but must not keep anyone out.
            progress = max(person.wanted_x * person.route_x + person.wanted_y * person.route_y, 0.0)
            excess = max(-x * person.route_x - y * person.route_y - 0.4 * progress, 0.0)
            x, y = x + excess * person.route_x, y + excess * person.route_y
        person.wanted_x += weight * x
        person.wanted_y += weight * y
