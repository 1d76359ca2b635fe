"""The kinds of object that need no size from the user."""

import math
import re
from typing import NamedTuple

from hrsi_sim.scenes.vocabulary import Size

ANY_WAY, ROUGHLY_SQUARE, SQUARE = math.pi, math.pi / 16, math.pi / 32


class Kind(NamedTuple):
    size: Size
    yaw_spread: float = ANY_WAY  # rad to either side
    dynamic: bool = True
    faces_landmark: bool = False


# The first six sizes are means over real desks, from STRANDS. The rest are our own.
KINDS = {
    "monitor": Kind((0.52, 0.20, 0.46), SQUARE, dynamic=False),
    "keyboard": Kind((0.44, 0.17, 0.04), ROUGHLY_SQUARE, dynamic=False),
    "mouse": Kind((0.07, 0.10, 0.04), ROUGHLY_SQUARE, dynamic=False),
    "papers": Kind((0.23, 0.30, 0.05)),
    "mug": Kind((0.09, 0.13, 0.10)),
    "book": Kind((0.24, 0.28, 0.10)),
    "cup": Kind((0.09, 0.13, 0.10)),
    "pc": Kind((0.18, 0.40, 0.40), ROUGHLY_SQUARE, dynamic=False),
    "laptop": Kind((0.33, 0.23, 0.22), ROUGHLY_SQUARE),
    "telephone": Kind((0.18, 0.20, 0.10), ROUGHLY_SQUARE, dynamic=False),
    "lamp": Kind((0.16, 0.16, 0.45), dynamic=False),
    "plant": Kind((0.18, 0.18, 0.35), dynamic=False),
    "bottle": Kind((0.07, 0.07, 0.25)),
    "glass": Kind((0.07, 0.07, 0.12)),
    "phone": Kind((0.07, 0.15, 0.01)),
    "notebook": Kind((0.15, 0.21, 0.02)),
    "pen": Kind((0.14, 0.01, 0.01)),
    "pencil": Kind((0.17, 0.01, 0.01)),
    "stapler": Kind((0.04, 0.15, 0.06)),
    "calculator": Kind((0.09, 0.16, 0.02)),
    "headphones": Kind((0.17, 0.19, 0.08)),
    "keys": Kind((0.05, 0.08, 0.02)),
    "table": Kind((1.6, 0.8, 0.75), 0.0, dynamic=False),
    "desk": Kind((1.6, 0.8, 0.75), 0.0, dynamic=False),
    "chair": Kind((0.42, 0.42, 0.85), ROUGHLY_SQUARE, faces_landmark=True),
    "person": Kind((0.45, 0.35, 1.7), ROUGHLY_SQUARE, dynamic=False, faces_landmark=True),
    "group": Kind((0.5, 0.5, 0.0), 0.0),  # the empty floor that a standing group encloses
}


def kind_of(name: str) -> str:
    """The name without its number: "Cup 2" is a cup."""
    return re.split(r"[\s_-]*\d", name.strip().lower(), maxsplit=1)[0] or name
