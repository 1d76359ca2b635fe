"""What is known about each person: one record in one array, which the kernels share."""

from typing import Any

import numpy as np

# What moves a person.
STANDING, ROUTED, CUT_OFF, REPLAYED = 0, 1, 2, 3
NO_FIELD = -1  # they walk straight to their target, or stand on it
NO_GROUP = -1
HELD_UP = 0.55  # share of their pace that someone must lose to count towards a jam
SAME_STREAM = 0.3  # cosine of the angle within which two people in a jam go the same way
CLOSEST = 0.21  # m between centres: two people chest to back
WALL_CLOSEST = 0.12  # m from a centre to a wall: someone turned sideways
WALL_FLOOR = WALL_CLOSEST - 0.03  # m; sliding along a curved wall may dip this far
OPEN_FLOOR = 1.6  # m from walls beyond which `wall` is only a lower bound
MAX_SPEED = 3.0  # m/s
STILL = 0.05  # m/s under which someone means to stand
DECISION_INTERVAL = 0.1  # s; people decide at this rate, whatever the time step
REACTION_TIME = 0.15  # s for the velocity to follow a decision
CLOCK_SLACK = 1e-6  # s; the crowd's clock is a sum of rounded steps

PERSON = np.dtype(
    [
        ("x", "f8"),  # m
        ("y", "f8"),
        ("vx", "f8"),  # m/s
        ("vy", "f8"),
        ("wanted_x", "f8"),  # m/s, the sum of the layers
        ("wanted_y", "f8"),
        ("target_x", "f8"),  # m, the goal or the spot to stand on
        ("target_y", "f8"),
        ("on_route_x", "f8"),  # m, the last place where their field showed a way
        ("on_route_y", "f8"),
        ("id", "i8"),
        ("group", "i8"),  # id of the first of their companions
        ("party", "i8"),  # key of their itinerary, or -1
        ("recorded_id", "i8"),  # in the recording that they come from, or -1
        ("route_x", "f4"),  # unit vector
        ("route_y", "f4"),
        ("to_go", "f4"),  # m along the route, with its penalties
        ("approach", "f4"),  # m to go within which they make straight for their target
        ("route_holds", "f4"),  # m that they may walk before looking at their field again
        ("pace", "f4"),  # m/s that they would walk at now, if nobody were in the way
        ("facing_x", "f4"),  # unit vector
        ("facing_y", "f4"),
        ("intent_x", "f4"),  # unit vector that others read as where they are trying to go
        ("intent_y", "f4"),
        ("steer_x", "f4"),  # m/s
        ("steer_y", "f4"),
        ("wall", "f4"),  # m from their centre to the nearest wall
        ("wall_x", "f4"),  # gradient of that distance
        ("wall_y", "f4"),
        ("speed", "f4"),  # m/s, preferred
        ("radius", "f4"),  # m
        ("side", "f4"),  # 1 keeps right, -1 keeps left
        ("robot_margin", "f4"),  # m
        ("stalled", "f4"),  # s, rises while they make little headway and falls when they do
        ("hindered", "f4"),  # share of their pace that they have lately been losing
        ("backing_blocked", "f4"),  # s for which they have tried in vain to make way
        ("waited", "f4"),  # s since they last walked freely
        ("claim", "f4"),  # right of way: their own wait, or that of whoever they make way for
        ("jam", "f4"),  # s for which they will still count as being in a jam
        ("jammed_for", "f4"),  # s since they joined it
        ("overdue", "f4"),  # s for which they have been held up since they last had a turn
        ("gained", "f4"),  # m along their route in that time
        ("field", "i4"),  # slot in the crowd's field store
        ("track", "i4"),  # in the replay
        ("status", "i1"),
        ("steered", "?"),
        ("stays", "?"),
        ("to_area", "?"),
        ("arrived", "?"),
        ("reports", "?"),  # they have arrived, and their itinerary has yet to hear of it
        ("yields", "?"),
    ],
    align=True,
)

_RAW = np.dtype((np.void, PERSON.itemsize))  # NumPy copies these far faster than field by field
_PAIRS = {
    name: (kind, offset, (PERSON.itemsize, kind.itemsize))
    for name, (kind, offset, *_) in (PERSON.fields or {}).items()
}


def take(records: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
    """A copy of some records."""
    raw = records.view(_RAW)[rows].copy()
    return np.ndarray(len(raw), PERSON, raw)  # `view` would check each field, in Python


def put(records: np.ndarray, rows: Any, new: np.ndarray) -> None:
    """Overwrite some records."""
    records.view(_RAW)[rows] = new.view(_RAW)


def pair(records: np.ndarray, first: str) -> np.ndarray:
    """A writable (n, 2) view of the field `first` and the one after it."""
    if not len(records):
        return np.empty((0, 2), PERSON[first])
    kind, offset, strides = _PAIRS[first]
    return np.ndarray((len(records), 2), kind, records, offset, strides)
