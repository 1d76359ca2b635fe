"""Learns the robot's wanted QTC_C states from good episodes."""

import cmath
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from hrsi_sim.comparison import plans
from hrsi_sim.comparison.episode import ControllerEpisode
from hrsi_sim.controllers import Briefing, Command, Controller, Situation
from hrsi_sim.controllers.choice import ControllerChoice
from hrsi_sim.controllers.courtesy import PLACES, Circumstance, Courtesy
from hrsi_sim.controllers.human_aware import HumanAwareSettings
from hrsi_sim.controllers.walkers import Walkers
from hrsi_sim.controllers.wishes import PAIRS, Table, WishFile
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios.scenario import ALWAYS_ON, ScenarioLike, as_scenario
from hrsi_sim.workers import Workers
from qtc.storage import check_file, write_whole

COSTS = {"time": 1.0, "intimate_time": 8.0, "jerk": 0.5, "contacts": 100.0, "failure": 60.0}  # s
FIRST_SEED = 2_000_000  # far from those of comparisons
TRIES = 4  # of each episode by the planner itself, all but one with wishes drawn at random
ANSWER_TIME = 0.8  # s after a circumstance, at which the robot's symbols are read
RARE = 40.0  # times rarer than the commonest symbols, at which some are wholly unwanted
DOUBT = 8.0  # episodes' worth of belief that a circumstance is like the more general one
FEWEST = 20  # episodes' worth, under which a circumstance gets no wishes of its own
# What a wish drawn at random rules out: one end or the other of one of the two symbols.
WHIMS = [
    [float(pair[place] in symbols) for pair in PAIRS]
    for place in (0, 1)
    for symbols in ("-", "0+", "-0", "+")
]


class Lesson(NamedTuple):
    peers: tuple[Any, ...]  # the same for episodes whose costs can be compared
    cost: float  # s
    answers: dict[str, Counter[str]]  # by circumstance, how often the robot gave which symbols


def episode_cost(measures: Mapping[str, Any]) -> float:
    """In seconds. Planners are tuned by it too."""
    counted = {**measures, "failure": not measures["success"]}
    return float(np.nansum([weight * counted[name] for name, weight in COSTS.items()]))


def learn_wishes(
    out: str | os.PathLike[str] | None = None,
    *,
    teacher: Any = None,
    episodes: int = 420,
    seed: int = FIRST_SEED,
    cases: Sequence[str] | None = None,
    scenario: ScenarioLike | None = None,
    workers: int | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Table:
    """Find out which QTC_C symbols a robot gives in good episodes, in each circumstance.

    Args:
        out: a YAML file to write, for the human-aware planner's setting `wishes`.
        teacher: a controller or a trained policy, as for `compare`. Its answers in its better
            episodes are copied. Without one, the planner tries each episode with wishes drawn at
            random, and its better tries are copied.
        episodes: how many. Without a teacher, each is driven four times.
        cases: those of `compare`; by default the nine standard ones.
        scenario: your own, in place of the cases.
        seed: of the first episode.
        workers: how many processes share the work.
        force: replace a file at `out`.
        progress: is called with the fraction done.

    Returns:
        By circumstance, how unwanted each of the robot's nine pairs of symbols is, from 0 to 1.
    """
    if scenario is not None and cases:
        raise ValueError("A scenario takes the place of the cases. Leave out --case.")
    if out is not None:
        check_file(Path(out), force)
    choice = None if teacher is None else ControllerChoice.from_text(str(teacher), teacher)
    if choice and choice.name == "patrol":
        raise ValueError("The patrol does not look at people, and cannot teach. Name a controller.")
    if scenario is None:
        plan = plans.of_cases(cases, episodes, seed, None)
    else:
        plan = plans.of_scenario(as_scenario(scenario).changed(ALWAYS_ON), episodes, seed)
    tasks = [partial(_drive, choice, batch) for batch in plan.batches(3)]
    lessons = [each for batch in Workers(workers, None).gather(tasks, progress) for each in batch]
    if not (table := tabulate(lessons)):
        raise ValueError(
            f"In {episodes} episodes, no circumstance came up in {FEWEST} good ones, so there is "
            "nothing to learn from. Give more episodes, or a scenario with more people."
        )
    if out is not None:
        document = WishFile(wishes=table).model_dump()
        text = yaml.safe_dump(document, default_flow_style=None, sort_keys=False, width=120)
        legend = f"# How unwanted these symbols of the robot are, from 0 to 1: {' '.join(PAIRS)}\n"
        write_whole(Path(out), (legend + text).encode(), force)
    return table


def tabulate(lessons: Sequence[Lesson]) -> Table:
    """Symbols are unwanted as far as they are rare in the better half of comparable episodes."""
    costs = defaultdict(list)
    for lesson in lessons:
        costs[lesson.peers].append(lesson.cost)
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(PAIRS)))
    for peers, cost, answers in lessons:
        for name, given in answers.items() if cost <= np.median(costs[peers]) else ():
            # An episode counts once, however long the circumstance lasted.
            counts[name] += np.array([given[pair] for pair in PAIRS]) / given.total()
    chances, table = {"": np.full(len(PAIRS), 1 / len(PAIRS))}, {}
    for name in sorted(counts):  # so a general name comes before those that begin with it
        believed = counts[name] + DOUBT * chances.get(name.rpartition(" ")[0], chances[""])
        chances[name] = believed / believed.sum()
        if round(counts[name].sum()) >= FEWEST:
            rarity = np.log(believed.max() / believed) / np.log(RARE)
            table[name] = rarity.clip(0, 1).round(2).tolist()
    return table


class Observed:
    """A controller, whose circumstances and answers are noted."""

    def __init__(self, controller: Controller, briefing: Briefing) -> None:
        settings = HumanAwareSettings()
        self.answers: dict[str, Counter[str]] = defaultdict(Counter)
        self._controller, self._step = controller, briefing.step
        self._walkers = Walkers(briefing.step, settings.smoothing, settings.wariness)
        self._courtesy = Courtesy(briefing.body, settings)
        self._open: list[tuple[float, Circumstance]] = []

    def command(self, situation: Situation) -> Command:
        now, pose = situation.time, situation.pose
        while self._open and self._open[0][0] <= now:
            _, circumstance = self._open.pop(0)
            for name in circumstance.names:
                self.answers[name][circumstance.symbols_of(cmath.rect(pose.speed, pose.yaw))] += 1
        self._walkers.update(situation)
        people = self._walkers.neighbours(complex(*pose[:2]), situation.intentions, self._step)
        found = self._courtesy.circumstances(situation, people)
        self._open += [(now + ANSWER_TIME, each) for each in found]
        return self._controller.command(situation)


def _drive(teacher: ControllerChoice | None, plan: plans.Plan) -> list[Lesson]:
    lessons = []
    with plan.opened() as (cases, terrain):
        for case, seed in plan.episodes:
            for choice in [teacher] if teacher else _tries(stream(seed, "wishes")):
                episode = ControllerEpisode(case, seed, choice, None, None, cases[case], terrain)
                if not episode.setup.route_open:
                    break
                rover = episode.pipeline.world.fleet.rovers[0]
                assert rover.controller is not None
                rover.controller = observed = Observed(rover.controller, rover.briefing)
                cost = episode_cost(episode.run())
                lessons.append(
                    Lesson((case, None if teacher else seed), cost, dict(observed.answers))
                )
    return lessons


def _tries(random: np.random.Generator) -> list[ControllerChoice]:
    whims = random.integers(len(WHIMS), size=(TRIES - 1, len(PLACES)))
    tables = [{}, *({p: WHIMS[n] for p, n in zip(PLACES, row, strict=True)} for row in whims)]
    return [ControllerChoice(name="human-aware", settings={"wishes": each}) for each in tables]
