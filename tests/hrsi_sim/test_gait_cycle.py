import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrsi_sim import Scenario, simulate
from hrsi_sim.bodies.captured_gait import CapturedGait
from hrsi_sim.bodies.gait import MID_SWING, PHASE, STATURE, Gait
from hrsi_sim.mocap import GaitCycle, Walker, read_walk
from hrsi_sim.mocap.legs import cut, solve_knee
from hrsi_sim.mocap.sources import names_a_gait
from hrsi_sim.mocap.validation import errors_of, leave_one_out
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints
from tests.hrsi_sim import captures

CMU = GaitCycle.load("cmu")
REAL = ("02_01", "07_05", "35_01")


def puppet(folder, name="walk", **motion):
    path = folder / f"{name}.bvh"
    path.write_text(captures.bvh(captures.frames(**motion)))
    return path


def test_the_knee_of_a_three_four_five_leg():
    lengths = np.array([3.0]), np.array([4.0])
    hip, ankle = np.array([0.0, 0, 5]), np.zeros(3)
    knee = solve_knee(hip, ankle, *lengths, np.array([1.0, 0, 0]))
    assert knee == pytest.approx((2.4, 0, 3.2))
    heights = (-1, 1.6, 4.1, 9)
    assert [cut(hip, knee, ankle, z)[0] for z in heights] == pytest.approx([0, 1.2, 1.2, 0])


def test_a_cycle_gives_back_the_walk_that_it_learned(tmp_path):
    walk = read_walk(puppet(tmp_path))
    errors = errors_of(GaitCycle.fit([walk]), walk)
    assert abs(errors.step_length) < 1e-4
    assert errors.joints < 0.005


def test_similar_people_walk_alike():
    """Twice the leg at root two times the speed is the same walk at twice the size."""
    small, large = CMU.pose(0.3, 1.0, 0.5), CMU.pose(0.3, np.sqrt(2), 1.0)
    assert large == pytest.approx(2 * small)


def test_walks_at_many_speeds_move_the_stride_law(tmp_path):
    walks = [read_walk(puppet(tmp_path, speed=v, cadence=100 * v**0.25)) for v in (0.6, 1, 1.8)]
    assert 0.55 < GaitCycle.fit(walks).exponent < GaitCycle.fit(walks * 20).exponent < 0.75


def test_a_walk_left_out_is_judged_by_the_others_alone(tmp_path):
    walks = [read_walk(puppet(tmp_path, cadence=cadence)) for cadence in (100, 100, 120)]
    errors = leave_one_out(walks)[2]
    assert (errors.step_length, errors.cadence) == pytest.approx((0.72 - 0.6, -20), rel=0.02)


@pytest.mark.parametrize("speeds", [[0.3], [1.3], [2.2], [1.6, 1.2, 0.5, 0.0, 0.9]])
def test_a_planted_foot_is_still_and_bones_keep_their_lengths(speeds):
    walker, poses, planted = Walker(CMU, 0.9), [], []
    speeds = np.interp(np.linspace(0, len(speeds) - 1, 400), range(len(speeds)), speeds)
    for speed in speeds:
        walker.walk(speed, 0.02)
        poses.append(walker.pose)
        planted.append(walker.planted)
    poses, planted = np.array(poses), np.array(planted)
    for leg, (hip, knee, ankle) in enumerate([(0, 1, 2), (4, 5, 6)]):
        moves = np.linalg.norm(np.diff(poses[:, ankle], axis=0), axis=1)
        held = planted[1:, leg] & planted[:-1, leg]
        assert 0.25 < held.mean() < 0.6
        assert moves[held].max() < 1e-9
        assert moves.max() < 4 * max(speeds) * 0.02
        for upper, lower, share in (hip, knee, CMU.thigh), (knee, ankle, 1 - CMU.thigh):
            lengths = np.linalg.norm(poses[:, upper] - poses[:, lower], axis=1)
            assert lengths == pytest.approx(0.9 * share)
    assert walker.x == pytest.approx(8 * np.mean(speeds), rel=1e-6)


def test_going_round_the_plane_takes_one_stride():
    walker = Walker(CMU)
    loop = walker.loop(1.0)[::10]
    for point in (*loop, loop[0]):
        walker.move_to(point)
        assert walker.point == pytest.approx(point, abs=1e-6)
    assert (walker.speed, walker.x) == pytest.approx((1.0, 2 * CMU.step_length(1.0)))


def legs_at(height, velocities, dt=0.02):
    gait, ids = CapturedGait(np.random.default_rng(0), CMU, height), np.array([3])
    positions = np.cumsum(velocities, axis=0) * dt
    return np.array(
        [gait.step(ids, p[None], v[None], dt) for p, v in zip(positions, velocities, strict=True)]
    )


def test_a_higher_laser_sees_thicker_legs_that_swing_less():
    straight = np.tile([0.0, 1.3], (200, 1))
    low, middle, high = (legs_at(height, straight) for height in (0.05, 0.3, 0.75))
    swings = [np.ptp(legs[50:, 0, 1] - legs[50:, 1, 1]) for legs in (low, middle, high)]
    assert swings[0] > swings[1] > 2 * swings[2]
    assert low[0, 0, 2] < middle[0, 0, 2] < high[0, 0, 2]
    assert (middle[50:, 0, 0] < middle[50:, 1, 0]).all()  # heading north, left is west


def test_a_foot_stays_planted_through_a_turn_and_at_a_halt():
    headings = np.arange(300) * 0.02
    velocities = np.column_stack([np.cos(headings), np.sin(headings)])
    ankles = legs_at(0.05, np.vstack([velocities, np.zeros((20, 2))]))[:, 0, :2]
    still = np.hypot(*np.diff(ankles, axis=0).T) < 1e-9
    assert 0.35 < still[:300].mean() < 0.5
    assert still[-15:].all()


def test_a_run_holds_its_gait_and_tracks_its_walkers(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    walk = puppet(tmp_path / "own")
    (tmp_path / "own/s.yaml").write_text(
        "extends: corridor\ngait: [walk.bvh]\nrobot: {body: {laser_height: 0.2}}"
    )
    monkeypatch.chdir(tmp_path)
    scenario = Scenario.load("own/s.yaml")
    walk.unlink()
    run = simulate(scenario, 0, 40, tmp_path / "run")
    assert run.scenario.gait == scenario.gait
    pairs = run.table("tracks").merge(run.table("truth"), on="time")
    pairs["apart"] = np.hypot(pairs.x_x - pairs.x_y, pairs.y_x - pairs.y_y)
    nearest = pairs.groupby(["time", "id_x"]).apart.min()
    assert len(nearest) > 100
    assert nearest.median() < 0.15


def test_the_laser_height_and_the_gait_reach_the_scans_and_the_checkpoint(tmp_path):
    def pipeline(**settings):
        return Pipeline(Scenario.load("corridor").changed(settings), 0, predict=False)

    def legs_after(pipeline, steps):
        for _ in range(steps):
            pipeline.step()
        return pipeline.world.fleet.legs

    unbroken, resumed = pipeline(gait="cmu"), pipeline(gait="cmu")
    early = legs_after(unbroken, 20)
    Checkpoints(unbroken).save(tmp_path / "state", 0)
    Checkpoints(resumed).load(tmp_path / "state")
    assert (legs_after(unbroken, 3) == legs_after(resumed, 3)).all()
    for other in pipeline(), pipeline(gait="cmu", **{"robot.body.laser_height": 0.7}):
        assert np.abs(legs_after(other, 20) - early).max() > 0.05


def test_the_command_measures_and_stores_a_gait(hrsi, tmp_path):
    files = puppet(tmp_path, "a"), puppet(tmp_path, "b", cadence=120)
    code, out, _ = hrsi("gait", *files, "--out", tmp_path / "gait.json", "--json")
    second = json.loads(out)["walks"][1]
    assert (second["cadence"], second["left_out"]["cadence"]) == pytest.approx((120, -20), rel=0.02)
    assert GaitCycle.load(tmp_path / "gait.json").walks == ("a", "b")
    code, _, errors = hrsi("gait", files[0], "--out", tmp_path / "gait.json")
    assert (code, "--force" in errors) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"gait_version": 2, "new": 1}', "Upgrade"),
        (CMU.model_dump_json()[:-40], "Invalid JSON"),
        (CMU.model_dump_json().replace('"mean":[', '"mean":[0,'), "mean"),
    ],
    ids=["newer", "cut", "long"],
)
def test_a_bad_gait_file_is_refused(tmp_path, text, message):
    (tmp_path / "gait.json").write_text(text)
    with pytest.raises(ValueError, match=rf"gait\.json.*{message}"):
        GaitCycle.load(tmp_path / "gait.json")


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 400), st.sampled_from(["", "[", "}", "-", "0", "9", "e9", "null", "\0"]))
def test_a_damaged_gait_file_gives_a_walker_or_our_own_error(tmp_path_factory, at, text):
    path, whole = tmp_path_factory.mktemp("gait") / "gait.json", CMU.model_dump_json()
    path.write_text(whole[:at] + text + whole[at + 1 :])
    try:
        walker = Walker(GaitCycle.load(path))
    except ValueError as error:
        assert str(error).startswith(str(path))
    else:
        walker.walk(1.0, 0.1)
        assert np.isfinite(walker.pose).all()


def test_a_gait_file_may_have_its_keys_sorted(tmp_path):
    path = tmp_path / "gait.json"
    path.write_text(json.dumps(CMU.model_dump(), sort_keys=True, indent=4))
    assert names_a_gait(str(path))
    assert GaitCycle.load(path) == CMU


def test_a_gait_of_version_1_still_opens():
    stored = GaitCycle.load(Path(__file__).parents[1] / "stored" / "gait-1.json")
    assert stored.step_length(1.2) == pytest.approx(0.72, abs=1e-3)


def test_the_built_in_gait_is_that_of_the_three_walks(shared):
    fitted = GaitCycle.fit([read_walk(shared(f"data/cmu-walk/{name}.bvh")) for name in REAL])
    phases = np.linspace(0, 1, 20)
    assert fitted.pose(phases, 1.0) == pytest.approx(CMU.pose(phases, 1.0), abs=1e-3)


@pytest.mark.parametrize("name", REAL)
def test_the_default_gait_swings_a_shin_as_real_walkers_do(shared, name):
    walk, gait = read_walk(shared(f"data/cmu-walk/{name}.bvh")), Gait(np.random.default_rng(0))
    person = np.array([0]), np.zeros((1, 2)), np.array([(1.35, 0.0)])
    gait.step(*person, 1.0)
    ahead = []
    for phase in walk.phases:
        gait.bodies[0, [PHASE, STATURE]] = (phase + MID_SWING) % 1, walk.step_length / 0.72
        ahead.append(gait.step(*person, 0.0)[0, 0])
    real = cut(*walk.poses[:, :3].swapaxes(0, 1), 0.3)[:, 0]
    assert np.sqrt(np.mean((ahead - real) ** 2)) < 0.025
