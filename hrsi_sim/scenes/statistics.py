"""Learns from example scenes where things are from each other."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hrsi_sim.randomness import stream
from hrsi_sim.scenes import vocabulary
from hrsi_sim.scenes.catalogue import Kind
from hrsi_sim.scenes.density import Density
from hrsi_sim.scenes.placement import DRAWS, Layout, Placement
from hrsi_sim.scenes.scene import Scene, SceneObject
from hrsi_sim.scenes.vocabulary import ANCHORS, DIRECTIONS, DISTANCES, Relation, Surface

PRIOR_SPREAD = 0.05  # of the surface's length; counts as one example in each Gaussian
TRIES, ATTEMPTS = 10, 30  # relations for one object, and fresh starts for one scene

Label = tuple[str, str | None]  # a direction and a distance, or an anchor and None
Pair = tuple[str, str | None]  # a kind, and its landmark's kind or None for the surface


@dataclass(frozen=True, slots=True)
class _Habit:
    """Where one kind is from another, with a Gaussian for each relation."""

    labels: list[Label]
    offsets: Density  # as if the viewer looked north at the landmark
    sharpness: float  # how much the landmark tells about the position

    @classmethod
    def fit(cls, examples: dict[Label, list[np.ndarray]], prior: float) -> Self:
        groups = [np.array(offsets) for offsets in examples.values()]
        counts = np.array([len(group) for group in groups])
        means = np.array([group.mean(axis=0) for group in groups])
        scatter = np.array(
            [(g - mean).T @ (g - mean) for g, mean in zip(groups, means, strict=True)]
        )
        covariances = (scatter + prior**2 * np.eye(2)) / counts[:, None, None]
        weights = counts / counts.sum()
        entropy = weights @ (np.log(np.linalg.det(covariances)) / 2 - np.log(weights))
        sharpness = counts.sum() * math.exp(-2 * entropy)
        return cls(list(examples), Density(weights, means, covariances), sharpness)

    def at(self, surface: Surface, landmark: SceneObject | None) -> Density:
        if landmark is None:
            return self.offsets
        offsets, turn = self.offsets, _view_axes(surface, landmark)
        means = landmark.position + offsets.means @ turn.T
        return Density(offsets.weights, means, turn @ offsets.covariances @ turn.T)


class SceneModel:
    """How often each kind of object is there, and in which relations to the other kinds."""

    def __init__(self) -> None:
        self.surface = Surface()  # of the examples, at their mean size
        self._counts: dict[str, list[int]] = {}  # in each example
        self._examples: dict[str, list[SceneObject]] = {}
        self._habits: dict[Pair, _Habit] = {}

    def fit(self, scenes: Iterable[Scene]) -> Self:
        """Learn from example `scenes` how common each kind is and where it lies. Gives itself."""
        scenes = list(scenes)
        examples = defaultdict(list)
        for thing in (thing for scene in scenes for thing in scene.values()):
            examples[thing.kind].append(thing)
        if not examples:
            raise ValueError("There is nothing to learn from. Give scenes with objects in them.")
        self.surface = Surface(scenes[0].surface.name, _mean_size(s.surface for s in scenes))
        tallies = [Counter(thing.kind for thing in scene.values()) for scene in scenes]
        # Common and large things come first, because they are the landmarks of the rest.
        kinds = sorted(examples, key=lambda k: -sum(math.prod(e.size) for e in examples[k]))
        self._examples = {kind: examples[kind] for kind in kinds}
        self._counts = {kind: [tally[kind] for tally in tallies] for kind in kinds}
        prior = PRIOR_SPREAD * max(self.surface.size[:2])
        self._habits = {
            pair: _Habit.fit(offsets, prior) for pair, offsets in self._observe(scenes).items()
        }
        return self

    @property
    def presence(self) -> dict[str, float]:
        """For each kind, the share of the examples that have it."""
        return {kind: float(np.mean(np.array(n) > 0)) for kind, n in self._counts.items()}

    def relations(self, kind: str, landmark: str | None = None) -> dict[Label, float]:
        """The share of each direction and distance from a kind of landmark, commonest first.

        Without a landmark, these are anchors, with None for the distance.
        """
        habit = self._habit(kind, landmark)
        shares = zip(habit.labels, habit.offsets.weights.tolist(), strict=True)
        return dict(sorted(shares, key=lambda share: -share[1]))

    def where(
        self,
        kind: str,
        given: str | SceneObject | Scene | None = None,
    ) -> Density:
        """Where a kind of object is likely to be.

        Args:
            kind: such as "cup".
            given: a landmark, a whole scene, or nothing. A landmark that is only named by its
                kind stands at the origin. Of a scene's objects, each that is of another kind
                counts by how sharply it predicts this one.

        Returns:
            A density over positions, per m².
        """
        if given is None or isinstance(given, str):
            return self._habit(kind, given).offsets
        if isinstance(given, SceneObject):
            return self._habit(kind, given.kind).at(self.surface, given)
        landmarks = [e for e in given.values() if e.kind != kind and (kind, e.kind) in self._habits]
        if not landmarks:
            return self.where(kind)
        habits = [self._habits[kind, each.kind] for each in landmarks]
        parts = [h.at(given.surface, each) for h, each in zip(habits, landmarks, strict=True)]
        shares = _shares(habits)
        return Density(
            np.concatenate([s * part.weights for s, part in zip(shares, parts, strict=True)]),
            np.concatenate([part.means for part in parts]),
            np.concatenate([part.covariances for part in parts]),
        )

    def sample(self, seed: int = 0) -> Scene:
        """A scene of a new structure: its objects, their landmarks and relations are all drawn."""
        self._check_fitted()
        random = stream(seed, "sampled scene")
        for _ in range(ATTEMPTS):
            layout = Layout(self.surface)
            counts = {
                kind: counts[random.integers(len(counts))] for kind, counts in self._counts.items()
            }
            wanted = [
                (kind, kind if count == 1 and kind != self.surface.name else f"{kind} {number + 1}")
                for kind, count in counts.items()
                for number in range(count)
            ]
            if wanted and all(self._add(layout, kind, name, random) for kind, name in wanted):
                return layout.scene()
        raise ValueError(
            f"None of {ATTEMPTS} drawn scenes had room for all its objects. Learn from examples "
            "whose objects stand on the surface without overlapping."
        )

    def _add(self, layout: Layout, kind: str, name: str, random: np.random.Generator) -> bool:
        known = [each for each in layout.objects.values() if (kind, each.kind) in self._habits]
        landmarks = [None, *known]
        habits = [self._habits[kind, each.kind if each else None] for each in landmarks]
        for choice in random.choice(len(habits), TRIES, p=_shares(habits)):
            landmark, habit = landmarks[choice], habits[choice]
            density = habit.at(self.surface, landmark)
            part = random.choice(len(habit.labels), p=density.weights)
            alone = Density(np.ones(1), density.means[[part]], density.covariances[[part]])
            like = self._examples[kind][random.integers(len(self._examples[kind]))]
            relation = Relation(name, (landmark or self.surface).name, *habit.labels[part])
            request = Placement(relation, kind, Kind(like.size))
            if layout.take_first(request, alone.sample(DRAWS, random), np.full(DRAWS, like.yaw)):
                return True
        return False

    def _observe(self, scenes: list[Scene]) -> dict[Pair, dict[Label, list[np.ndarray]]]:
        seen: dict[Pair, dict[Label, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
        for scene in scenes:
            surface, things = scene.surface, list(scene.values())
            stretch = np.divide(self.surface.size[:2], surface.size[:2])
            centres = np.array([thing.centre_on(surface) for thing in things])
            for landmark, centre in zip(things, centres, strict=True):
                anchor = ANCHORS[int(vocabulary.anchors_of(surface, centre[:2]))]
                seen[landmark.kind, None][anchor, None].append(centre[:2] * stretch)
                offsets = (centres - centre)[:, :2] @ _view_axes(surface, landmark)
                labels = vocabulary.relations_of(surface, centre, centres)
                for thing, offset, direction, distance in zip(
                    things, offsets, *labels, strict=True
                ):
                    if thing is not landmark:
                        label = DIRECTIONS[direction], DISTANCES[distance]
                        seen[thing.kind, landmark.kind][label].append(offset)
        return seen

    def _habit(self, kind: str, landmark: str | None) -> _Habit:
        self._check_fitted()
        if (kind, landmark) not in self._habits:
            both = f" together with a {landmark!r}" if landmark else ""
            raise ValueError(
                f"No example has a {kind!r}{both}. Their kinds are: {', '.join(self._counts)}."
            )
        return self._habits[kind, landmark]

    def _check_fitted(self) -> None:
        if not self._habits:
            raise ValueError("The model has learned nothing yet. Call fit with example scenes.")


def _shares(habits: list[_Habit]) -> np.ndarray:
    sharpness = np.array([habit.sharpness for habit in habits])
    return sharpness / sharpness.sum()


def _view_axes(surface: Surface, landmark: SceneObject) -> np.ndarray:
    """As columns, the viewer's right and ahead when they look at the landmark."""
    bearing = vocabulary.view_bearing(surface, landmark.centre_on(surface))
    cos, sin = math.cos(bearing), math.sin(bearing)
    return np.array([(sin, cos), (-cos, sin)])


def _mean_size(surfaces: Iterable[Surface]) -> vocabulary.Size:
    width, depth, height = np.mean([surface.size for surface in surfaces], axis=0).round(9).tolist()
    return width, depth, height
