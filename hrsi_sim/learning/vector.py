"""Many worlds behind Gymnasium's vector interface."""

import copy
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from hrsi_sim.collector import collection_paused
from hrsi_sim.cores import usable_cores
from hrsi_sim.learning.attempt import Attempt, drive
from hrsi_sim.learning.environment import CorridorEnv, Observation, ScenarioEnv, checked_actions

MOST_WORLDS = 4096
WORLDS_PER_THREAD = 8  # fewer do not repay waking one

Infos = dict[str, Any]


class ScenarioVectorEnv(VectorEnv[Observation, np.ndarray, np.ndarray]):
    """Steps many `ScenarioEnv`s in a call. World i goes as one that was given the seed plus i.

    The worlds share their map, fields and models, and each stage runs for all before the next.

    Args:
        num_envs: how many worlds.
        threads: that share the tracking. By default, one for each core that is idle at the
            start, unless the robot has a detector, filter or associator of your own.
        autoreset_mode: when a world whose episode has ended begins the next, as in Gymnasium:
            "NextStep", "SameStep" or "Disabled".
        options: as for `ScenarioEnv`.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    SINGLE: ClassVar[type[ScenarioEnv]] = ScenarioEnv

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= MOST_WORLDS):
            raise ValueError(f"num_envs is {num_envs}. Give 1 to {MOST_WORLDS:,} worlds.")
        if not (threads is None or (isinstance(threads, int | np.integer) and threads >= 1)):
            raise ValueError(f"threads is {threads}. Give a whole number from 1 up, or None.")
        if autoreset_mode not in (*AutoresetMode, *(modes := [m.value for m in AutoresetMode])):
            raise ValueError(f"autoreset_mode is {autoreset_mode!r}. Use {', '.join(modes)}.")
        if options.get("render_mode") == "human":
            raise ValueError('render_mode is "human", which shows one world. Use "rgb_array".')
        first = self.SINGLE(**options)
        self._envs = [copy.copy(first) for _ in range(num_envs)]
        self.num_envs, self.render_mode = int(num_envs), first.render_mode
        self.scenario, self.classes = first.scenario, first.classes
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self.action_space = batch_space(first.action_space, self.num_envs)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = first.metadata | self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._threads = min(threads or _useful_threads(first, self.num_envs), self.num_envs)

    @collection_paused()
    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Infos]:
        """`seed` may be one for each world. `options` may have a `reset_mask` of those to reset."""
        count = self.num_envs
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=seed if seed is None else int(seed))
            seed = [seed if seed is None else int(seed) + world for world in range(count)]
        chosen = np.array((options or {}).get("reset_mask", np.ones(count, bool)))
        if len(seed) != count:
            raise ValueError(f"There are {len(seed)} seeds for {count} worlds. Give one each.")
        if chosen.shape != (count,) or chosen.dtype != bool:
            raise ValueError(f"reset_mask is {chosen}. Give a boolean for each of {count} worlds.")
        for world in np.flatnonzero(chosen).tolist():
            self._envs[world]._begin(seed[world])
        attempts = self._attempts()
        self._track(attempts)
        return self._observe(attempts), _facts(attempts, chosen)

    @collection_paused()
    def step(
        self, actions: np.ndarray
    ) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, Infos]:
        attempts, rewards = self._attempts(), np.zeros(self.num_envs)
        shares = checked_actions(actions, (self.num_envs, 2))
        ended = [world for world, attempt in enumerate(attempts) if attempt.outcome]
        if ended and self.autoreset_mode == AutoresetMode.DISABLED:
            raise ValueError(f"World {ended[0]} has ended. Reset it with the option reset_mask.")
        going = [world for world, attempt in enumerate(attempts) if not attempt.outcome]
        rewards[going] = drive([attempts[w] for w in going], [shares[w] for w in going])
        for world in ended:
            attempts[world] = self._envs[world]._begin()
        self._track(attempts)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        infos: Infos = {}
        for world, attempt in enumerate(attempts):
            if attempt.outcome:
                (truncated if attempt.outcome == "timed out" else terminated)[world] = True
                attempts[world] = self._finish(world, infos)
        infos |= _facts(attempts, np.ones(self.num_envs, bool))
        return self._observe(attempts), rewards, terminated, truncated, infos

    def render(self) -> Any:
        """A frame of each world."""
        return tuple(env.render() for env in self._envs) if self.render_mode else None

    def _attempts(self) -> list[Attempt]:
        return [env._started() for env in self._envs]

    def _track(self, attempts: list[Attempt]) -> None:
        """The tracker's compiled call lets go of Python's lock, so threads can share this stage."""
        own, *shares = (attempts[first :: self._threads] for first in range(self._threads))
        if not shares:
            _track_each(own)
            return
        with ThreadPoolExecutor(len(shares)) as pool:
            others = pool.map(_track_each, shares)
            _track_each(own)
            list(others)

    def _observe(self, attempts: list[Attempt]) -> Observation:
        first = self._envs[0]
        return first._observer.observe_all([each.situation() for each in attempts], first._limits)

    def _finish(self, world: int, infos: Infos) -> Attempt:
        """Note how a world's episode ended, and give the episode that its observation is of."""
        env = self._envs[world]
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._add_info(infos, env._started().metrics(), world)
            return env._started()
        observation, info = env._report()
        self._add_info(infos, {"final_obs": observation, "final_info": info}, world)
        (attempt := env._begin()).track()
        return attempt


class CorridorVectorEnv(ScenarioVectorEnv):
    """Many `CorridorEnv`s."""

    SINGLE = CorridorEnv


def _useful_threads(env: ScenarioEnv, worlds: int) -> int:
    parts = env.scenario.robot.perception
    defaults = type(parts)()
    is_compiled = all(
        getattr(parts, name).name == getattr(defaults, name).name
        for name in ("detector", "filter", "associator")
    )
    if not (is_compiled and env._rules.tracks):
        return 1
    # A thread that must wait for a core holds all the others up. This process is part of the load.
    taken = round(os.getloadavg()[0]) - 1 if hasattr(os, "getloadavg") else 0
    idle = (os.cpu_count() or 1) - max(taken, 0)
    return max(min(usable_cores(), idle, worlds // WORLDS_PER_THREAD), 1)


def _track_each(attempts: list[Attempt]) -> None:
    for attempt in attempts:
        attempt.track()


def _facts(attempts: list[Attempt], valid: np.ndarray) -> Infos:
    """An array for each fact, and under its name with a leading _, for which worlds it holds."""
    facts, infos = [each.facts() for each in attempts], {}
    for name, first in facts[0].items():
        kind = object if isinstance(first, str) else type(first)
        infos[name], infos[f"_{name}"] = (
            np.array([each[name] for each in facts], kind),
            valid.copy(),
        )
    return infos
