"""The real recordings, split into what shaped the design and what is held out."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

import qtc

# One scene of each condition and each robot, with the two manners of driving by turns.
HELD_OUT_SCENES = (1, 21, 9, 16, 5, 25, 10, 17, 6, 26)
STREETS = {
    "development": ("eth", "zara01", "students01"),
    "held out": ("hotel", "zara02", "students03"),
}
PARTS = tuple(STREETS)
NEAR, AROUND = 2.0, 2.0  # m between strangers who meet, and s on either side of that


def navwareset(data: Path, part: str) -> qtc.Dataset:
    """Positions alone. A file without a label has its condition in its place."""
    whole = qtc.Dataset.load(data / "navwareset", label_column="condition")
    index = pd.read_csv(data / "navwareset/index.csv")
    paths = [qtc.Encounter(each.times, each.human_xy, each.robot_xy) for each in whole.encounters]
    kept = index["scene"].isin(HELD_OUT_SCENES) == (part == "held out")
    labels = index["label"].fillna(index["condition"])
    return qtc.Dataset(paths, labels, index.drop(columns="label").to_dict("list")).subset(
        np.flatnonzero(kept)
    )


def labelled(dataset: qtc.Dataset) -> qtc.Dataset:
    pairs = enumerate(zip(dataset.labels, dataset.detail("condition"), strict=True))
    return dataset.subset(row for row, (label, condition) in pairs if label != condition)


def street_pairs(data: Path, part: str) -> qtc.Dataset:
    """Strangers who pass or overtake, each as the robot in turn. Model-labelled by geometry."""
    encounters, labels = [], []
    for scene in STREETS[part]:
        rows = pd.read_csv(data / f"eth-ucy/{scene}.csv")
        rows["tick"] = (rows["t"] * 100).round().astype(int)
        tracks = {
            id: (own["tick"].to_numpy(), own[["x", "y"]].to_numpy() @ (1, 1j))
            for id, own in rows.groupby("id")
        }
        listing = data / f"eth-ucy/{scene}_groups.txt"
        groups = (
            [set(map(int, line.split())) for line in listing.read_text().splitlines()]
            if listing.exists()
            else []
        )
        spans = {id: (ticks[0], ticks[-1]) for id, (ticks, _) in tracks.items()}
        for robot, human in permutations(tracks, 2):
            overlap = min(spans[robot][1], spans[human][1]) - max(spans[robot][0], spans[human][0])
            if overlap < 200 * AROUND or any({robot, human} <= group for group in groups):
                continue
            both, own, its = np.intersect1d(tracks[human][0], tracks[robot][0], return_indices=True)
            times, walked, driven = both / 100, tracks[human][1][own], tracks[robot][1][its]
            if len(both) > 2 and (label := _label(times, walked, driven)):
                points = (np.column_stack([each.real, each.imag]) for each in (walked, driven))
                encounters.append(qtc.Encounter(times, *points))
                labels.append(label)
    return qtc.Dataset(encounters, labels)


def _label(times: np.ndarray, walked: np.ndarray, driven: np.ndarray) -> str | None:
    closest = np.abs(walked - driven).argmin()
    ends = times[closest] + np.array([-AROUND, AROUND])
    if (
        abs(walked - driven)[closest] > NEAR
        or ends[0] < times[0] - 0.01
        or ends[1] > times[-1] + 0.01
    ):
        return None
    human, robot = (
        np.diff(np.interp(ends, times, path))[0] / (2 * AROUND) for path in (walked, driven)
    )
    if abs(robot) < 0.5 or abs(human) < 0.2:
        return None
    side = "left" if ((walked - driven)[closest] / robot).imag > 0 else "right"
    angle = abs(np.angle(human / robot, deg=True))
    if angle > 150:
        return f"passing_{side}"
    if angle < 30 and abs(abs(human) - abs(robot)) >= 0.3:
        return f"{'human' if abs(human) > abs(robot) else 'robot'}_overtaking_{side}"
    return None
