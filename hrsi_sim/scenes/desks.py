"""Office desks of varied structure, as examples to learn from and to search."""

import numpy as np

from hrsi_sim.randomness import stream
from hrsi_sim.scenes.nodes import ObjectNode, RootNode, requests_of
from hrsi_sim.scenes.placement import lay_out
from hrsi_sim.scenes.scene import Scene

# Of 60 real desks that STRANDS recorded, those with each kind. Their mug is our cup.
PRESENCE = {"monitor": 59, "keyboard": 54, "mouse": 53, "papers": 45, "cup": 26, "book": 18}
RECORDED_DESKS = 60
# These gaps give the mean distances from the monitor on those desks: 0.39 m and 0.55 m.
GAPS = {"keyboard": 0.34, "mouse": 0.57}
# Where the landmark, the papers, the cup and the book are is our own choice.
ANCHOR_ODDS = {"north": 6, "north_west": 2, "north_east": 2}
DIRECTION_ODDS = {
    "keyboard": {"front": 1},
    "mouse": {"front_right": 1},
    "papers": {"front_left": 4, "left": 3, "right": 2, "front_right": 1},
    "cup": {"right": 4, "front_right": 3, "front_left": 2, "left": 1},
    "book": {"left": 4, "right": 3, "front_left": 2, "front_right": 1},
}
ATTEMPTS, EFFORT = 50, 30  # structures, and placements of an object in each


def office_desk(seed: int = 0, *, including: str | None = None) -> Scene:
    """A desk with a monitor or a laptop, and other things as often as real desks have them.

    Args:
        seed: fixes the desk.
        including: a kind of object that is there for certain.

    Returns:
        The scene, with positions in m from the desk's centre.
    """
    if including is not None and including not in PRESENCE:
        raise ValueError(f"Desks have no {including!r}. Choose from {', '.join(PRESENCE)}.")
    random = stream(seed, "desk")
    kinds = [
        kind
        for kind, desks in PRESENCE.items()
        if random.random() < desks / RECORDED_DESKS or kind == including
    ]
    for _ in range(ATTEMPTS - 1):
        try:
            return _draw(kinds, random)
        except ValueError:  # such as a book to the left of a monitor in the west
            continue
    return _draw(kinds, random)


def _draw(kinds: list[str], random: np.random.Generator) -> Scene:
    landmark = ObjectNode("monitor" if "monitor" in kinds else "laptop")
    table = RootNode("table").add(landmark, _choose(ANCHOR_ODDS, random))
    for kind in kinds:
        if kind in DIRECTION_ODDS:
            direction = _choose(DIRECTION_ODDS[kind], random)
            landmark.add(ObjectNode(kind), direction, gap=GAPS.get(kind))
    return lay_out(table.surface, requests_of(table), random, effort=EFFORT).scene()


def _choose(odds: dict[str, int], random: np.random.Generator) -> str:
    words = [word for word, count in odds.items() for _ in range(count)]
    return words[random.integers(len(words))]
