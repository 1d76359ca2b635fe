"""The tracker with and without the upper-body detector, where people stand among chairs.

python -m benchmarks.fusion [--seeds 10] [--seconds 240] [--max-range 3.5] [--width 160]
"""

import math
from collections import Counter

import numpy as np
import typer
from scipy.spatial import KDTree

from benchmarks.tracking_accuracy import OFFICE_RADIUS, by_visit, near
from hrsi_sim import Perception, Scenario
from hrsi_sim.bodies.spots import spots
from hrsi_sim.cli.output import print_table
from hrsi_sim.perception.perceiver import Perceiver
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.sensors import RgbdFrame
from hrsi_sim.world.world import World
from tracking import score_tracks

FIRST_SEED = 100  # tuning used those under it
STANDING = 12  # people, beside the ten who walk
BY_A_CHAIR, APART, OFF_THE_WAY, IN_PASSING = 0.6, 0.8, 0.6, 3.0  # m
ERRORS = ("misses", "false_positives", "switches")


def office(max_range: float = 3.5, width: int = 160) -> Scenario:
    camera = {"preset": "xtion", "height": 1.5, "max_range": max_range}
    return Scenario.load("furnished-office").changed(
        {
            "robot.sensors.rgbd": [camera | {"resolution": (width, width * 3 // 4)}],
            "robot.perception.depth_detector": "upper-body",
        }
    )


def stand_among_chairs(world: World, seed: int) -> None:
    """Add people at random spots beside those of the office's chairs that the robot passes."""
    scenario, site = world.scenario, world.site
    chairs = [piece.at for piece in scenario.furniture if max(piece.size) < 0.5]
    rounds = site.needed_ways(scenario.model_copy(update={"places": {}}))
    points = spots(site.grid, site.grid.fits(0.2), 0.1)
    to_chair, to_way = (KDTree(each).query(points)[0] for each in (chairs, rounds))
    points = points[(to_chair < BY_A_CHAIR) & (to_way > OFF_THE_WAY) & (to_way < IN_PASSING)]
    random = np.random.default_rng(seed)
    for _ in range(STANDING):
        points = points[KDTree(world.crowd.positions).query(points)[0] > APART]
        world.crowd.add([random.choice(points)], goal=None, stay=True)


def in_view(frame: RgbdFrame, things: dict) -> dict:
    """Those in the camera's angle and range with no wall between, even if others hide them."""
    x, y, _, yaw, _ = frame.eye
    places = (np.reshape(list(things.values()), (-1, 2)) - (x, y)) @ (1, 1j) * np.exp(-1j * yaw)
    sights = (places / np.abs(places)).view(float).reshape(-1, 2)
    seen = np.abs(places) < frame.scene.walls.cast((x, y, yaw), sights, 100.0)
    seen &= np.abs(np.angle(places)) < frame.intrinsics.field_of_view / 2
    seen &= (places.real > frame.faults.min_range) & (places.real < frame.faults.max_range)
    return {id_: xy for (id_, xy), counts in zip(things.items(), seen, strict=True) if counts}


def compare(scenario: Scenario, seed: int, seconds: float) -> tuple[Counter, Counter]:
    """The errors in the camera's view, of the legs alone and with fusion, on the same scans."""
    pipeline = Pipeline(scenario, seed, predict=False)
    stand_among_chairs(pipeline.world, seed)
    legs_alone = Perceiver(Perception(), None, pipeline.world.site.terrain.static_map)
    truth, found = [], ([], [])
    for _ in range(round(seconds / scenario.step)):
        (step,) = pipeline.step()
        frame = step.readings["Rgbd"]
        people = dict(zip(step.moment.ids, step.moment.positions, strict=True))
        truth.append(seen := in_view(frame, people))
        unseen = {id_: xy for id_, xy in people.items() if id_ not in seen}
        for frames, tracks in zip(found, (legs_alone.track(step.scan), step.tracks), strict=True):
            # A track at the edge of the view counts if its person does.
            places = {track.id: track.position for track in tracks}
            strays = {id_: xy for id_, xy in places.items() if not near(xy, unseen)}
            theirs = {id_: xy for id_, xy in places.items() if near(xy, seen)}
            frames.append(in_view(frame, strays) | theirs)
    scores = (score_tracks(by_visit(truth), frames, OFFICE_RADIUS) for frames in found)
    return tuple(Counter({n: getattr(each, n) for n in ("labels", *ERRORS)}) for each in scores)


def errors(counts: Counter) -> int:
    return sum(counts[name] for name in ERRORS)


def main(
    seeds: int = 10,
    seconds: float = 240,
    max_range: float = 3.5,
    width: int = 160,
    first_seed: int = FIRST_SEED,
) -> None:
    scenario = office(max_range, width)
    runs = [compare(scenario, first_seed + seed, seconds) for seed in range(seeds)]
    alone, fused = (sum(each, Counter()) for each in zip(*runs, strict=True))
    rows = [
        [name, *(str(counts[key]) for key in ERRORS), f"{1 - errors(counts) / alone['labels']:.3f}"]
        for name, counts in (("legs alone", alone), ("fused", fused))
    ]
    print_table([f"{alone['labels']} sightings", "misses", "false", "switches", "MOTA"], rows)
    print("By seed:", ", ".join(f"{errors(one)} to {errors(other)}" for one, other in runs))
    removed = 1 - errors(fused) / errors(alone) if errors(alone) else math.nan
    print(f"Fusion removes {removed:.0%} of the errors. The check fails under a third.")
    raise typer.Exit(int(not removed >= 1 / 3))


if __name__ == "__main__":
    typer.run(main)
