"""Kinds of people, such as children or couples, and the parties in which they come."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from crowd.roster import LARGEST_GROUP, MAX_RADIUS, MIN_RADIUS
from hrsi_sim.bodies.gait import LEG_RADII, USUAL_HEIGHT, Build
from hrsi_sim.people.attitudes import Attitudes, Intentions
from hrsi_sim.settings import Ordered, Settings, Span, Widened

MOST_PEOPLE = 100_000
MOST_KINDS = 100
PLAIN = "person"  # what a run calls someone of no kind
USUAL_RADIUS = 0.2  # m, at the usual height


def _within(least: float, most: float, unit: str) -> AfterValidator:
    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not least <= span[0] <= span[1] <= most:
            raise ValueError(f"give {least} to {most} {unit}")
        return span

    return AfterValidator(check)


class Kind(Settings):
    """People who are alike. What is left out is as for plain people."""

    count: Annotated[int, Field(ge=0, le=MOST_PEOPLE)] = 0  # people who are always there
    group_size: Annotated[
        tuple[int, int], Widened, Ordered, _within(1, LARGEST_GROUP, "people")
    ] = (1, 1)
    speed: Annotated[Span, _within(0.05, 3, "m/s")] | None = None
    height: Annotated[Span, _within(0.8, 2.2, "m")] | None = None  # scales steps and both radii
    radius: Annotated[Span, _within(MIN_RADIUS, MAX_RADIUS, "m")] | None = None  # of the body
    leg_radius: Annotated[Span, _within(0.02, 0.2, "m")] | None = None
    attitudes: Attitudes | None = None
    habituation: Annotated[float, Field(gt=0)] | None = None
    intentions: Intentions | None = None

    def draw_size(self, random: np.random.Generator) -> int:
        """Of one group."""
        least, most = self.group_size
        return least if least == most else int(random.integers(least, most, endpoint=True))

    def in_groups(
        self, names: Sequence[str], random: np.random.Generator
    ) -> Iterator[tuple[str, ...]]:
        """Those who are left over make up a smaller last group."""
        start = 0
        while start < len(names):
            end = start + self.draw_size(random)
            yield tuple(names[start:end])
            start = end

    def draw_body(self, random: np.random.Generator) -> tuple[float | None, Build | None]:
        """The radius of one person's body, and their build. None leaves either to chance."""
        height = random.uniform(*self.height) if self.height else None
        scale = (height or USUAL_HEIGHT) / USUAL_HEIGHT
        radius = max(USUAL_RADIUS * scale, MIN_RADIUS) if height else None
        if self.radius:
            radius = random.uniform(*self.radius)
        if not (height or self.leg_radius):
            return radius, None
        return radius, Build(
            height, random.uniform(*(self.leg_radius or scale * np.array(LEG_RADII)))
        )


NO_KIND = Kind()


class Party(NamedTuple):
    """One person, or several who come, walk and leave together."""

    names: tuple[str, ...]
    kind: str | None = None
