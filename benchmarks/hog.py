"""How often OpenCV's pedestrian detector, which learned from photographs, finds a rendered person.

python -m benchmarks.hog [--count 300]
"""

import math

import cv2
import numpy as np
import typer

from hrsi_sim import Scenario
from hrsi_sim.bodies.spots import spots
from hrsi_sim.imaging import Category, Figures, Scene3D
from hrsi_sim.scenarios.site import Terrain
from hrsi_sim.sensors import RgbdCamera, RgbdModel

LEAST_FOUND = 0.9
HELD_OUT = 100  # the seed; tuning used those under it
DISTANCES = (
    3.0,
    7.0,
)  # m; nearer, nobody fits the picture, and further they are under HOG's window
OVERLAP = 0.5  # intersection over union, as in PASCAL VOC
MARGIN, ASPECT = 0.125, 0.41  # of HOG's window above and below a person; a box's width to height


def box_of(x: float, top: float, bottom: float) -> np.ndarray:
    """With the usual aspect ratio, as Dollár and others score pedestrian detectors."""
    half = ASPECT * (bottom - top) / 2
    return np.array([(x - half, top), (x + half, bottom)])


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    shared = np.maximum(np.minimum(one[1], other[1]) - np.maximum(one[0], other[0]), 0).prod()
    return shared / (np.diff(one, axis=0).prod() + np.diff(other, axis=0).prod() - shared)


def trial(count: int, seed: int) -> tuple[int, int]:
    """Of so many pictures, each with one whole person: those found, and the false boxes."""
    office, random = Scenario.load("furnished-office"), np.random.default_rng(seed)
    terrain, hog = Terrain(office), cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    camera = RgbdCamera(RgbdModel.preset("xtion", height=1.2, tilt=-0.08))
    places = spots(terrain.grid, terrain.grid.fits(0.35), 0.2)
    pictures = found = false = 0
    while pictures < count:
        eye, xy = random.choice(places, 2)
        if not DISTANCES[0] < math.dist(eye, xy) < DISTANCES[1]:
            continue
        pose = *eye, math.atan2(*(xy - eye)[::-1]) + random.uniform(-0.3, 0.3)
        heading, speed = random.uniform(0, math.tau), random.choice((0.0, 1.0, 1.4))
        person = Figures.of(random.integers(10**6), xy, (speed, 0), headings=heading)
        frame = camera.see(0, pose, Scene3D.of(terrain.walls, office.furniture, person))
        whole = camera.see(0, pose, Scene3D.of(people=person)).categories == Category.PERSON
        if (frame.categories == Category.PERSON).sum() < 0.95 * whole.sum():
            continue  # something is in the way
        rows, columns = np.nonzero(whole)
        truth = box_of(columns.mean(), rows.min(), rows.max())
        windows, _ = hog.detectMultiScale(frame.colour[..., ::-1].copy(), padding=(16, 16))
        boxes = [box_of(x + w / 2, y + MARGIN * h, y + h - MARGIN * h) for x, y, w, h in windows]
        hit = any(overlap(box, truth) > OVERLAP for box in boxes)
        pictures, found, false = pictures + 1, found + hit, false + len(boxes) - hit
    return found, false


def main(count: int = 300, seed: int = HELD_OUT) -> None:
    found, false = trial(count, seed)
    print(f"HOG finds {found} of {count} people ({found / count:.0%}), and {false} false boxes.")
    print(f"The check fails under {LEAST_FOUND:.0%}.")
    raise typer.Exit(int(found < LEAST_FOUND * count))


if __name__ == "__main__":
    typer.run(main)
