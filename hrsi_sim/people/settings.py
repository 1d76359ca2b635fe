"""The `people` section of a scenario."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from hrsi_sim.people.attitudes import Attitudes, Intentions
from hrsi_sim.people.kinds import MOST_KINDS, MOST_PEOPLE, NO_KIND, PLAIN, Kind
from hrsi_sim.people.replay import Replay
from hrsi_sim.people.walking_models import ModelChoice
from hrsi_sim.settings import Settings, Span
from hrsi_sim.settings.durations import DelaySpan

KindName = Annotated[str, Field(min_length=1, max_length=100)]


class People(Settings):
    count: Annotated[int, Field(ge=0, le=MOST_PEOPLE)] = 10  # plain people who are always there
    kinds: Annotated[dict[KindName, Kind], Field(max_length=MOST_KINDS)] = Field(
        default_factory=dict
    )
    speed: Span = (0.8, 1.6)  # m/s
    stay: DelaySpan = (1.0, 12.0)  # s at each place
    intentions: Intentions = Intentions(
        passing=5,
        blocking=1,
        crossing=3,
        robot_overtaking=0.5,
        human_overtaking=1.5,
        none=0.5,
        ignore=2,
    )
    acting: Annotated[int, Field(ge=1, le=100)] = 3  # who may act on an intention at once
    attitudes: Attitudes = Attitudes(indifferent=1)
    habituation: Annotated[float, Field(gt=0)] | None = None  # meetings that halve an attitude
    reaction_time: Span | None = None  # s until they answer a legible move; None: they do not
    model: ModelChoice = ModelChoice()  # of walking
    replay: Replay | None = None  # recorded people, beside the simulated ones

    @property
    def headcount(self) -> int:
        """Those who are always there, of every kind."""
        return self.count + sum(kind.count for kind in self.kinds.values())

    @property
    def wanted_intentions(self) -> list[str]:
        """Those that anyone may take up."""
        odds = [self.intentions, *(kind.intentions for kind in self.kinds.values())]
        return list(dict.fromkeys(name for each in odds if each for name in each.wanted))

    def kind(self, name: str | None) -> Kind:
        return NO_KIND if name is None else self.kinds[name]

    def without_intentions(self) -> dict[str, Any]:
        """The changes to a scenario with which nobody takes up an intention."""
        kinds = {name: kind.model_dump(exclude={"intentions"}) for name, kind in self.kinds.items()}
        return {"people.intentions": {}, "people.kinds": kinds}

    def thinned_to(self, headcount: int) -> dict[str, Any]:
        """The changes to a scenario that leave so many people, with each kind keeping its share."""
        counts = np.cumsum([0, self.count, *(kind.count for kind in self.kinds.values())])
        plain, *others = np.diff(counts * headcount // max(self.headcount, 1)).tolist()
        kinds = {
            name: kind.model_dump() | {"count": count}
            for (name, kind), count in zip(self.kinds.items(), others, strict=True)
        }
        return {"people.count": plain, "people.kinds": kinds}

    @model_validator(mode="after")
    def _check_kinds(self) -> Self:
        if PLAIN in self.kinds:
            raise ValueError(f'"{PLAIN}" is what a run calls plain people. Rename that kind')
        if self.headcount > MOST_PEOPLE:
            raise ValueError(
                f"the counts add up to {self.headcount:,}. Have at most {MOST_PEOPLE:,} people"
            )
        return self

    @model_validator(mode="after")
    def _check_speed(self) -> Self:
        if not 0.05 <= self.speed[0] <= self.speed[1] <= 3:
            raise ValueError(f"speed is {list(self.speed)}, but people walk at 0.05 to 3 m/s")
        return self
