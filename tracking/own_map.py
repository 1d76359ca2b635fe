"""The map that a tracker builds as it goes: what is fixed, and what floor has been seen free."""

import io
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tracking import cells
from tracking.cells import CELL, HITS, PASSES, SIDE, TILE, TILES
from tracking.files import check_file, store
from tracking.maps import checked_grid
from tracking.matching import best_match
from tracking.poses import compose, inverse, rotation
from tracking.scan import FARTHEST_POSE, Beams, Pose

DRAW_EVERY = 0.44  # s
ALIGN_EVERY = 1.4  # s
HAS_WALKED = 0.6  # of a track's `motion`
GOOD_FIT = 0.5  # share of a scan's outline that lies on the map's
TURNS = (0.0, 0.08, -0.08, 0.16, -0.16)  # rad, tried about the guess when it fits badly
PRIOR_COUNT = 8  # scans' worth of evidence in each known cell of a prior
WORST_CONFLICT = 0.25  # share of the returns on free floor, at which the map is not believed
OCCUPIED_GREY, UNKNOWN_GREY, FREE_GREY = 0, 205, 254  # as map_saver writes them


class OwnMap:
    """Counts, for cells of 5 cm, how many scans met something there and how many saw through.

    It holds a square of 204.8 m that moves with the laser, in at most 34 MB, and old evidence
    gives way to new. Its frame is that of the first scan's pose. Each scan is matched to the map,
    which takes out small drift on a second visit, but there is no closing of large loops.
    """

    def __init__(self) -> None:
        self._counts = np.zeros((TILES, TILES, TILE, TILE, 2), np.uint8)
        self._tiles = np.full((TILES, TILES, 2), cells.VACANT)  # which tile each slot holds
        self._frame = np.zeros(3)  # the tracker's, in the map's
        self._laser = np.zeros(3)  # its latest pose on the map
        self._clocks = np.full(2, -np.inf)  # s, when it last drew, and last aligned
        self._conflict = np.zeros(1)  # running share of the returns that fell on free floor

    @classmethod
    def from_grid(
        cls,
        free: ArrayLike,
        occupied: ArrayLike,
        resolution: float,
        origin: Sequence[float] = (0.0, 0.0, 0.0),
        *,
        start: Sequence[float] = (0.0, 0.0, 0.0),
    ) -> "OwnMap":
        """Start from an earlier map, which the tracker goes on correcting.

        Args:
            free: a boolean grid [row, column], with row 0 at the bottom.
            occupied: likewise. Cells that are neither are unknown.
            resolution: the side of a cell, in m.
            origin: the pose of the grid's lower left corner.
            start: where the frame of the scans' poses lies on the map, to about 0.3 m and 0.2 rad.
                For scans without poses, it is where the laser starts.

        Returns:
            A map for `LegTracker(own_map=...)`.
        """
        free, occupied = (checked_grid(each, resolution, origin) for each in (free, occupied))
        if free.shape != occupied.shape:
            raise ValueError(
                f"free has shape {free.shape} and occupied has {occupied.shape}. Give one grid's."
            )
        if len(start) != 3 or not np.abs(start).sum() < FARTHEST_POSE:
            raise ValueError(f"start is {start}. Give a finite (x, y, yaw).")
        corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * free.shape[::-1] * resolution
        corners = corners @ rotation(origin[2]).T + origin[:2]
        low = np.floor(corners.min(axis=0) / CELL + 1e-6).astype(int)
        high = np.ceil(corners.max(axis=0) / CELL - 1e-6).astype(int)
        if ((high - 1) // TILE - low // TILE >= TILES).any():
            raise ValueError(
                f"The map is {np.ptp(corners, axis=0).max():.0f} m across. A prior may be "
                f"{SIDE - TILE * CELL:.0f} m at most, so crop it, or give it as a static map."
            )
        built = cls()
        built._frame[:] = built._laser[:] = start
        grid = free, occupied, float(resolution), inverse(origin)
        cells.paint(built._counts, built._tiles, *grid, low, high, PRIOR_COUNT)
        return built

    def judge(self, legs: np.ndarray, trust: float) -> None:
        """Note on each leg what the map has at its place, and round it."""
        credit = trust * max(1 - self._conflict[0] / WORST_CONFLICT, 0.0)
        cells.look_up(self._counts, self._tiles, self._frame, credit, legs)

    def align(self, time: float, points: np.ndarray, pose: Pose) -> None:
        """Now and then, find where on the map this outline was seen from."""
        if abs(time - self._clocks[1]) < ALIGN_EVERY:
            return
        self._clocks[1], guess = time, compose(self._frame.tolist(), pose)
        walls = cells.outline_near(self._counts, self._tiles, guess[0], guess[1])
        guesses = (compose(guess, (0.0, 0.0, turn)) for turn in TURNS)
        match = best_match(points, walls, guesses, GOOD_FIT)
        if match and match.fit > GOOD_FIT:
            self._frame[:] = compose(match.pose, inverse(pose))

    def draw(self, time: float, beams: Beams, tracks: np.ndarray) -> None:
        """Now and then, add a scan, without its returns on those `TRACK` rows that have walked."""
        self._laser[:] = pose = compose(self._frame.tolist(), beams.pose)
        if abs(time - self._clocks[0]) < DRAW_EVERY or len(beams.ranges) < 2:
            return
        self._clocks[0] = time
        walkers = tracks["state"][tracks["motion"] > HAS_WALKED, :2]
        walkers = walkers @ rotation(self._frame[2]).T + self._frame[:2]
        view = beams.directions, beams.ranges, pose
        conflict = cells.draw(self._counts, self._tiles, *view, walkers)
        self._conflict += (0.7 if conflict > self._conflict[0] else 0.2) * (
            conflict - self._conflict
        )

    def rebase(self, frame: Pose | None) -> None:
        """The tracker's frame starts afresh: at this pose in its last one, or else at the laser."""
        self._frame[:] = compose(self._frame.tolist(), frame) if frame else self._laser
        self._clocks[:] = -math.inf

    def grid(self) -> tuple[np.ndarray, np.ndarray, float, Pose]:
        """The free cells, the occupied ones, the resolution and the origin, as for `from_grid`."""
        held = self._tiles[..., 0] != cells.VACANT
        if not held.any():
            return np.zeros((1, 1), bool), np.zeros((1, 1), bool), CELL, (0.0, 0.0, 0.0)
        # Slots that the laser has not come back to may hold tiles from far behind.
        centre = self._laser[:2] / (CELL * TILE)
        apart = np.abs(self._tiles - centre).max(axis=2)
        held &= apart <= apart[held].min() + TILES
        places, counts = self._tiles[held], self._counts[held]
        low = places.min(axis=0)
        columns, rows = np.ptp(places, axis=0) + 1
        whole = np.zeros((rows, TILE, columns, TILE, 2), np.uint8)
        whole[places[:, 1] - low[1], :, places[:, 0] - low[0]] = counts.swapaxes(1, 2)
        whole = whole.reshape(rows * TILE, columns * TILE, 2)
        occupied = cells.is_fixed(whole[..., HITS], whole[..., PASSES])
        x, y = (low * TILE * CELL).round(6).tolist()
        return (whole[..., PASSES] > 0) & ~occupied, occupied, CELL, (x, y, 0.0)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a map_server YAML file, and a PNG image of the same name beside it.

        Args:
            path: of the YAML file.
            force: replace files that exist.
        """
        import yaml
        from PIL import Image

        path, image_path = map_files(path, force)
        free, occupied, resolution, origin = self.grid()
        greys = np.full(free.shape, UNKNOWN_GREY, np.uint8)
        greys[free], greys[occupied] = FREE_GREY, OCCUPIED_GREY
        image = io.BytesIO()
        Image.fromarray(greys[::-1]).save(image, "PNG")
        description = {"image": image_path.name, "resolution": resolution, "origin": list(origin)}
        description |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
        store(image, image_path, force)
        text = yaml.safe_dump(description, sort_keys=False, default_flow_style=None)
        store(io.BytesIO(text.encode()), path, force)

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as arrays, for a checkpoint."""
        held = self._tiles[..., 0] != cells.VACANT
        state = np.concatenate([self._frame, self._laser, self._clocks, self._conflict])
        return {"tiles": self._tiles[held], "counts": self._counts[held], "state": state}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Carry on from what `snapshot` gave."""
        slots = tuple((snapshot["tiles"] % TILES).T)
        self._tiles[:] = cells.VACANT
        self._tiles[slots], self._counts[slots] = snapshot["tiles"], snapshot["counts"]
        parts = np.split(snapshot["state"], (3, 6, 8))
        self._frame[:], self._laser[:], self._clocks[:], self._conflict[:] = parts


def map_files(path: str | os.PathLike[str], force: bool) -> tuple[Path, Path]:
    """The two files that a map is saved as, once it is sure that they may be written."""
    path = Path(path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise ValueError(f"{path} is no name for a map. Give one that ends in .yaml.")
    for each in (files := (path, path.with_suffix(".png"))):
        check_file(each, force)
    return files
