"""Pictures of the world round the robot. They need neither Qt nor a display."""

import math
import warnings

import numpy as np
from PIL import Image, ImageDraw

from crowd import GridMap
from hrsi_sim.learning.observations import Sensed
from hrsi_sim.metrics.proximity import ZONES
from hrsi_sim.world.world import World

SIZE = (640, 400)  # pixels
SCALE = 40.0  # pixels a metre
WALL, FLOOR, SPACE = (70, 76, 86), (246, 246, 243), (250, 224, 196)
PERSON, ROBOT, ROUTE = (222, 122, 24), (24, 100, 178), (160, 190, 220)
RETURN, TRACK = (204, 48, 64), (20, 130, 96)


def draw_frame(world: World, situation: Sensed) -> np.ndarray:
    """People with their intimate zones as they truly are, under what the robot perceives."""
    robot = world.fleet.rovers[0].state
    image = _floor(world.crowd.grid, robot.x, robot.y)
    canvas = ImageDraw.Draw(image)

    def pixels(points: object) -> list[tuple[float, float]]:
        offsets = (np.reshape(np.asarray(points), (-1, 2)) - robot[:2]) * (SCALE, -SCALE)
        return [(x, y) for x, y in (offsets + np.divide(SIZE, 2)).tolist()]

    def discs(points: object, radii: object, **style: object) -> None:
        centres = pixels(points)
        for (x, y), r in zip(centres, SCALE * np.full(len(centres), radii), strict=True):
            canvas.ellipse((x - r, y - r, x + r, y + r), **style)  # type: ignore[arg-type]

    near = np.hypot(*(world.crowd.positions - robot[:2]).T) < math.hypot(*SIZE) / SCALE
    people, radii = world.crowd.positions[near], world.crowd.radii[near]
    discs(people, radii + ZONES["intimate"], fill=SPACE)
    canvas.line(pixels(situation.route.path), ROUTE, 2)
    discs(situation.route.ends[1], 0.2, outline=ROBOT, width=2)
    discs(people, radii, fill=PERSON)
    discs(situation.scan.points(), 0.025, fill=RETURN)
    for track in situation.tracks:
        discs(track.position, 0.3, outline=TRACK, width=2)
        canvas.line(pixels([track.position, track.position + track.velocity]), TRACK, 2)
    radius = world.fleet.rovers[0].body.radius
    discs(robot[:2], radius, fill=ROBOT)
    canvas.line(pixels([robot[:2], robot.ahead(radius)[:2]]), FLOOR, 3)
    canvas.rectangle((0, 0, 64, 22), WALL)
    canvas.text((8, 5), f"{world.time:.1f} s", FLOOR)
    return np.array(image)


def _floor(grid: GridMap, x: float, y: float) -> Image.Image:
    corner = np.array([x - SIZE[0] / 2 / SCALE, y + SIZE[1] / 2 / SCALE])
    first, right, down = grid.to_cells(corner + np.array([(0, 0), (1, 0), (0, -1)]) / SCALE)
    to_cells = np.column_stack([right - first, down - first, first]).ravel().tolist()
    free = Image.fromarray(grid.free.view(np.uint8)).transform(
        SIZE, Image.Transform.AFFINE, to_cells
    )
    free.putpalette([*WALL, *FLOOR])
    return free.convert("RGB")


class FrameWindow:
    """Shows frames on the screen, at their rate."""

    def __init__(self, first: np.ndarray, interval: float) -> None:
        from matplotlib import pyplot

        self._pyplot, self._interval = pyplot, interval
        self._figure = pyplot.figure(figsize=(SIZE[0] / 100, SIZE[1] / 100), dpi=100)
        self._image = self._figure.figimage(first)
        if self._figure.canvas.required_interactive_framework:
            self._figure.show()
        else:
            warnings.warn('There is no display. Use render_mode="rgb_array".', stacklevel=1)

    def show(self, frame: np.ndarray) -> None:
        self._image.set_data(frame)
        self._figure.canvas.draw_idle()
        self._figure.canvas.start_event_loop(self._interval)

    def close(self) -> None:
        self._pyplot.close(self._figure)
