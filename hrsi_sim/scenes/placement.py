"""Finds positions that meet relations: draw many, and keep the first that the labeller accepts."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hrsi_sim.scenes import vocabulary
from hrsi_sim.scenes.catalogue import Kind
from hrsi_sim.scenes.scene import Scene, SceneObject
from hrsi_sim.scenes.vocabulary import ANCHORS, DIRECTIONS, DISTANCES, SECTOR, Relation, Surface

DRAWS = 200  # for one object; the later half spread evenly, to find the last bit of room
TYPICAL = np.arange(DRAWS) < DRAWS // 2
ANGLE_SPREAD = math.pi / 16  # rad, one standard deviation
MOST_PLACEMENTS = 2000  # of single objects, over all attempts at a scene

# Given centres and the half sides of boxes round them, says which stand on usable ground.
Ground = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, slots=True)
class Placement:
    """An object that is to be placed."""

    relation: Relation
    kind: str
    traits: Kind
    yaw: float = 0.0  # rad, the middle of its spread


class Layout:
    """A scene in the making."""

    def __init__(self, surface: Surface, ground: Ground | None = None) -> None:
        self.surface = surface
        self.objects: dict[str, SceneObject] = {}
        self.requests: dict[str, Placement] = {}
        self._boxes: dict[str, np.ndarray] = {}
        self._ground = ground

    def scene(self, order: Sequence[str] = ()) -> Scene:
        names = order or list(self.objects)
        relations = [self.requests[name].relation for name in names]
        return Scene([self.objects[name] for name in names], self.surface, relations)

    def without(self, names: Sequence[str]) -> "Layout":
        rest = Layout(self.surface, self._ground)
        for name in self.objects:
            if name not in names:
                rest.objects[name], rest.requests[name] = self.objects[name], self.requests[name]
                rest._boxes[name] = self._boxes[name]
        return rest

    def place(self, request: Placement, random: np.random.Generator) -> bool:
        """Add an object where its relation holds, and say if there was room."""
        relation, traits = request.relation, request.traits
        yaws = request.yaw + random.uniform(-traits.yaw_spread, traits.yaw_spread, DRAWS)
        if relation.landmark == self.surface.name:
            return self.take_first(request, self._near_anchor(relation.direction, random), yaws)
        landmark = self.objects[relation.landmark]
        bearings = self._bearings(landmark, relation.direction, random)
        if traits.faces_landmark:
            yaws = (yaws + bearings + math.pi / 2) % math.tau - math.pi
        rays = np.column_stack([np.cos(bearings), np.sin(bearings)])
        least, most = self._reach(request, rays, vocabulary.half_extents(traits.size, yaws))
        distances = least + (most - least) * random.random(DRAWS)
        return self.take_first(request, landmark.position + distances[:, None] * rays, yaws)

    def take_first(self, request: Placement, xy: np.ndarray, yaws: np.ndarray) -> bool:
        """Add an object at the first of these poses that is free and meets its relation."""
        halves = vocabulary.half_extents(request.traits.size, yaws)
        fits = (np.abs(xy) + halves <= np.divide(self.surface.size[:2], 2)).all(axis=1)
        fits &= self._meets(request, xy, halves)
        if self._boxes:
            others = np.array(list(self._boxes.values()))
            fits[fits] = (_gaps(xy[fits, None], halves[fits, None], others) > 0).all(axis=1)
        if self._ground and fits.any():
            fits[fits] = self._ground(xy[fits], halves[fits])
        if not fits.any():
            return False
        first, name = fits.argmax(), request.relation.name
        (x, y), yaw = xy[first].tolist(), float(yaws[first])
        self.objects[name] = SceneObject(name, request.kind, x, y, request.traits.size, yaw)
        self.requests[name] = request
        self._boxes[name] = np.concatenate([xy[first] - halves[first], xy[first] + halves[first]])
        return True

    def _meets(self, request: Placement, xy: np.ndarray, halves: np.ndarray) -> np.ndarray:
        relation, surface = request.relation, self.surface
        meets = np.ones(len(xy), bool)
        if relation.landmark == surface.name:
            if relation.direction:
                meets &= vocabulary.anchors_of(surface, xy) == ANCHORS.index(relation.direction)
            return meets
        centres = np.column_stack([xy, np.full(len(xy), self._level(request))])
        landmark = self.objects[relation.landmark].centre_on(surface)
        directions, distances = vocabulary.relations_of(surface, landmark, centres)
        if relation.direction:
            meets &= directions == DIRECTIONS.index(relation.direction)
        if relation.distance:
            meets &= distances == DISTANCES.index(relation.distance)
        if relation.gap is not None:
            meets &= _gaps(xy, halves, self._boxes[relation.landmark]) <= relation.gap
        return meets

    def _level(self, request: Placement) -> float:
        return self.surface.size[2] + request.traits.size[2] / 2

    def _near_anchor(self, anchor: str | None, random: np.random.Generator) -> np.ndarray:
        sides = np.array(self.surface.size[:2])
        anywhere = random.uniform(-sides / 2, sides / 2, (DRAWS, 2))
        if anchor is None:
            return anywhere
        # STRANDS' spread grows with the square of the side, and would leave a room's cell.
        typical = random.normal(0, np.minimum((sides / 6) ** 2, sides / 12), (DRAWS, 2))
        offsets = np.where(TYPICAL[:, None], typical, anywhere / 3)
        return vocabulary.anchor_centre(self.surface, anchor) + offsets

    def _bearings(
        self, landmark: SceneObject, direction: str | None, random: np.random.Generator
    ) -> np.ndarray:
        even = random.uniform(-0.5, 0.5, DRAWS)
        if direction is None:
            return even * math.tau
        view = vocabulary.view_bearing(self.surface, landmark.centre_on(self.surface))
        scatter = np.where(TYPICAL, random.normal(0, ANGLE_SPREAD, DRAWS), even * SECTOR)
        return view + DIRECTIONS.index(direction) * SECTOR + scatter

    def _reach(
        self, request: Placement, rays: np.ndarray, halves: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Along each ray, the distances from clearing the landmark to reaching the edge."""
        relation, surface = request.relation, self.surface
        landmark, box = self.objects[relation.landmark], self._boxes[relation.landmark]
        slopes = np.maximum(np.abs(rays), 1e-9)
        least = (((box[2:] - box[:2]) / 2 + halves) / slopes).min(axis=1)
        room = np.divide(surface.size[:2], 2) - halves - np.sign(rays) * landmark.position
        most = (room / slopes).min(axis=1)
        if relation.gap is not None:
            most = np.minimum(most, least + relation.gap)
        centre = landmark.centre_on(surface)
        rise = self._level(request) - centre[2]
        close = math.sqrt(max(vocabulary.close_range(surface, centre) ** 2 - rise**2, 0))
        if relation.distance == "close":
            most = np.minimum(most, close)
        elif relation.distance == "distant":
            least = np.maximum(least, close)
        return least, most


def lay_out(
    surface: Surface,
    requests: Sequence[Placement],
    random: np.random.Generator,
    ground: Ground | None = None,
    effort: int = MOST_PLACEMENTS,
) -> Layout:
    """Place everything, landmarks first. An object without room starts the scene afresh."""
    failures: Counter[int] = Counter()
    placements = 0
    while placements < effort:
        layout = Layout(surface, ground)
        for number, request in enumerate(requests):
            placements += 1
            if not layout.place(request, random):
                failures[number] += 1
                break
        else:
            return layout
    # Whatever came before the furthest failure has been shown to be possible.
    width, depth, _ = surface.size
    raise ValueError(
        f"There is no room for {requests[max(failures)].relation} on {width:g} by {depth:g} m, "
        f"in {failures.total()} attempts. Change that relation, move its landmark, or make "
        f'"{surface.name}" larger.'
    )


def _gaps(xy: np.ndarray, halves: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    return np.maximum(xy - halves - boxes[..., 2:], boxes[..., :2] - xy - halves).max(axis=-1)
