"""Floor plans and a watchful stepper that the crowd's tests share."""

import numpy as np
from scipy.spatial.distance import pdist
from shapely import box

import crowd

HALL = crowd.GridMap.from_polygon(box(0, 0, 20, 10), 0.1)
NEAR_DOOR, FAR_DOOR = box(9.9, 1, 10.1, 2), box(9.9, 8, 10.1, 9)
TWO_ROOMS = crowd.GridMap.from_polygon(
    box(0, 0, 20, 10) - (box(9.9, 0, 10.1, 10) - NEAR_DOOR - FAR_DOOR), 0.1
)


def lattice(left, bottom, right, top, spacing=0.6):
    return np.mgrid[left:right:spacing, bottom:top:spacing].reshape(2, -1).T


def walk(people, seconds, dt=0.1, before_step=None):
    """Step, checking that nobody enters a wall or another person; give each id's path."""
    paths = {}
    for _ in range(round(seconds / dt)):
        if before_step:
            before_step()
        people.step(dt)
        positions = people.positions
        assert pdist(positions).min(initial=1) >= 0.2
        for id, position in zip(people.ids.tolist(), positions, strict=True):
            paths.setdefault(id, []).append(position)
        if not len(people):
            break
    paths = {id: np.array(path) for id, path in paths.items()}
    for path in paths.values():
        for share in np.linspace(0, 1, 8):
            assert people.grid.is_free(path[:-1] + share * np.diff(path, axis=0)).all()
    return paths
