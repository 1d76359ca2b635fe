"""Encounters drawn from geometry, with the robot driving along +x from the origin."""

import numpy as np

import qtc

KINDS = ("passing", "crossing", "human_overtaking", "robot_overtaking")
LABELS = ("blocking", *(f"{kind}_{side}" for kind in KINDS for side in ("left", "right")))


def scene(label, rate=10.0, robot_speed=0.5, speed=1.1, offset=0.9, noise=0.0, seed=0):
    times = np.arange(0, 6.001, 1 / rate)
    meeting = np.array([3.5 * robot_speed, 0.0])
    since = (times - 3.5)[:, None]
    side = -1 if label.endswith("right") else 1
    driving = times
    if label == "blocking":
        waiting = np.minimum(since + 0.8, 0)
        human = meeting + np.array([0.8, 0]) - waiting * [speed, offset / 2.7]
        driving = np.minimum(times, 3.5)
    elif label.startswith("crossing"):
        human = meeting + np.array([offset + 0.5, 0]) + since * [0, -side * speed]
    else:
        along = {"p": -speed, "h": robot_speed + 0.6 * speed, "r": 0.3 * robot_speed}[label[0]]
        human = meeting + np.array([0, side * offset]) + since * [along, 0]
    human = human + np.random.default_rng(seed).normal(0, noise, human.shape)
    return qtc.Encounter(times, human, np.outer(driving, [robot_speed, 0]))


def varied_scenes(count, labels=LABELS, seed=0):
    """`count` of each label, as encounters and labels."""
    random = np.random.default_rng(seed)
    names = list(labels) * count
    settings = random.uniform([0.4, 0.8, 0.7], [0.8, 1.4, 1.2], (len(names), 3))
    encounters = [
        scene(name, 10.0, *row, noise=0.015, seed=random.integers(2**31))
        for name, row in zip(names, settings, strict=True)
    ]
    return encounters, names


def moved(encounter, angle=0.0, shift=(0.0, 0.0), delay=0.0):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    human, robot = (xy @ turn + shift for xy in (encounter.human_xy, encounter.robot_xy))
    return qtc.Encounter(encounter.times + delay, human, robot)
