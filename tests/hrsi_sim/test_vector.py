import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import SyncVectorEnv

from hrsi_sim import Perception
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.learning import CorridorVectorEnv
from tracking import LegTracker

CORRIDOR, ANY = "hrsi_sim:hrsi/Corridor-v1", "hrsi_sim:hrsi/Scenario-v1"
EVERYTHING = ["scan", "tracks", "qtc", "intentions"]
SHORT = {"settings": {"duration": 5}}


def actions(steps, worlds):
    """Some worlds drive on until the clock stops them, and some into a wall."""
    turns = np.linspace(0, 0.45, worlds) + np.random.default_rng(0).normal(0, 0.1, (steps, worlds))
    return np.stack([np.ones_like(turns), turns], axis=-1).astype(np.float32)


def play(envs, moves, seed=5):
    return [envs.reset(seed=seed), *map(envs.step, moves)]


def are_equal(one, other):
    return data_equivalence(one, other, exact=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("observe", [["scan"], EVERYTHING])
def test_each_world_goes_as_a_single_environment_with_its_seed(mode, observe):
    options = {"observe": observe, "settings": {"duration": 7, "robot.body.max_speed": 1.5}}
    native = gymnasium.make_vec(CORRIDOR, 3, autoreset_mode=mode, threads=2, **options)
    singles = gymnasium.make_vec(CORRIDOR, 3, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(native, CorridorVectorEnv)
    assert native.observation_space == singles.observation_space
    assert native.action_space == singles.action_space
    ours, theirs = (play(envs, actions(45, 3)) for envs in (native, singles))
    for step, expected in zip(ours, theirs, strict=True):
        assert step[0] in native.observation_space
        finals = [each[-1].pop("final_obs", np.empty(0)).tolist() for each in (step, expected)]
        assert are_equal(step, expected) and are_equal(*map(tuple, finals))
    assert np.any([step[2] for step in ours[1:]]) and np.any([step[3] for step in ours[1:]])


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_the_first_ids_keep_the_synchronous_default_and_the_same_episodes():
    old, new = (gymnasium.make_vec(f"hrsi/Corridor-v{version}", 2, **SHORT) for version in (0, 1))
    assert type(old) is SyncVectorEnv
    assert all(map(are_equal, play(old, actions(8, 2)), play(new, actions(8, 2))))


def test_what_is_observed_changes_no_episode_and_what_is_not_is_not_worked_out(monkeypatch):
    full = play(gymnasium.make_vec(CORRIDOR, 2, observe=EVERYTHING, **SHORT), actions(30, 2))
    casts, cast = [], Walls.seen_from
    monkeypatch.setattr(Walls, "seen_from", lambda *arguments: casts.append(1) or cast(*arguments))
    monkeypatch.delattr(LegTracker, "__init__")
    lean = play(gymnasium.make_vec(CORRIDOR, 2, observe=["scan"], **SHORT), actions(30, 2))
    assert len(casts) == 2 * 31  # one for each observation, although the world steps twice
    for (seen, *rest), (all_seen, *expected) in zip(lean, full, strict=True):
        assert np.array_equal(seen["scan"], all_seen["scan"])
        assert are_equal(tuple(rest), tuple(expected))


def test_without_autoreset_the_worlds_of_a_mask_begin_anew():
    envs = gymnasium.make_vec(CORRIDOR, 2, autoreset_mode="Disabled", settings={"duration": 0.5})
    *_, (before, _, _, truncated, _) = play(envs, actions(2, 2))
    with pytest.raises(ValueError, match="World 0 has ended"):
        envs.step(np.zeros((2, 2)))
    seen, infos = envs.reset(seed=[None, 5], options={"reset_mask": np.array([False, True])})
    assert truncated.all() and infos["_time"].tolist() == [False, True]
    assert np.array_equal(seen["scan"][0], before["scan"][0])
    assert np.array_equal(seen["scan"][1], gymnasium.make(CORRIDOR).reset(seed=5)[0]["scan"])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_the_worlds_goes_on_alike(duplicate):
    envs, moves = gymnasium.make_vec(CORRIDOR, 2, **SHORT), actions(32, 2)
    play(envs, moves[:12])
    twin = duplicate(envs)
    assert all(are_equal(envs.step(move), twin.step(move)) for move in moves[12:])


class Lamp:
    """A detector that finds one person, 2 m ahead of the laser."""

    def detect(self, scan):
        x, y, yaw = scan.pose
        return np.array([[x + 2 * np.cos(yaw), y + 2 * np.sin(yaw)]])


def test_a_part_of_your_own_takes_the_place_of_its_stage_in_every_world():
    envs = gymnasium.make_vec(CORRIDOR, 2, perception=Perception(detector=Lamp), people=2)
    seen = play(envs, np.zeros((5, 2, 2)))[-1][0]
    assert np.allclose(seen["tracks"], [[2.109, 0, 0, 0, 1], [0] * 5], atol=0.02)


def test_gymnasiums_wrappers_count_episodes_and_frames_show_each_world():
    wrappers = gymnasium.wrappers.vector
    envs = gymnasium.make_vec(ANY, 2, scenario="corridor", render_mode="rgb_array", **SHORT)
    envs = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(envs))
    seen, *_, infos = play(envs, np.zeros((25, 2, 2)))[-1]
    assert seen.shape == (2, 2 + 3 + 36 + 20) and infos["episode"]["l"].tolist() == [25, 25]
    assert infos["metrics"]["timed_out"].all()
    assert [frame.shape for frame in envs.render()] == [(400, 640, 3)] * 2


def test_stable_baselines_gets_what_its_own_vector_would_give():
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    from hrsi_sim.learning.stable_baselines import StableBaselinesEnv

    ours = StableBaselinesEnv(CORRIDOR, 2, **SHORT)
    theirs = vec_env.DummyVecEnv([lambda: gymnasium.make(CORRIDOR, **SHORT)] * 2)
    ours.seed(3), theirs.seed(3)
    assert are_equal(ours.reset(), dict(theirs.reset()))
    endings = 0
    for move in actions(27, 2):
        (seen, *results, infos), (expected, *wanted, its_infos) = ours.step(move), theirs.step(move)
        assert are_equal((seen, *results), (dict(expected), *wanted))
        for world in np.flatnonzero(results[1]):
            info, its = infos[world], its_infos[world]
            assert are_equal(info.pop("terminal_observation"), its.pop("terminal_observation"))
            assert info == its
            endings += 1
    assert endings == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "num_envs is 0. Give 1 to 4,096"),
        ({"threads": 0}, "threads is 0"),
        ({"autoreset_mode": "never"}, "Use NextStep, SameStep, Disabled"),
        ({"render_mode": "human"}, 'Use "rgb_array"'),
    ],
)
def test_a_wrong_option_gets_a_clear_error(options, message):
    with pytest.raises(ValueError, match=message):
        CorridorVectorEnv(**options)


def test_wrong_calls_get_clear_errors_and_move_no_world():
    envs = gymnasium.make_vec(CORRIDOR, 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((2, 2)))
    with pytest.raises(ValueError, match="3 seeds for 2 worlds"):
        envs.reset(seed=[1, 2, 3])
    envs.reset(seed=0)
    for wrong in np.zeros(2), [[0, 0], [np.nan, 0]]:
        with pytest.raises(ValueError, match="for each of the 2 worlds"):
            envs.step(wrong)
    assert envs.step(np.zeros((2, 2)))[4]["time"] == pytest.approx(0.3)
