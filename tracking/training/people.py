"""From labelled episodes to the model that tells a person's track from any other."""

import math
import warnings
from collections.abc import Iterable

import numpy as np

from tracking.belief import LONGEST_COAST, UNITS, PersonNetwork
from tracking.evidence import DARKNESS, KEEPING_UP, LASER_SPEED, PEAK_SCORE, SCORE, SEEN_CUES
from tracking.tracker import LegTracker
from tracking.training.episodes import LabelledDrive
from tracking.training.planting import LabelledScan

RIGHT, WRONG = 0.4, 0.7  # m from a person, within which a track is theirs, and beyond which not
FEWEST_RETURNS, FADING = 2.1, 0.93  # that a person has lately given, and how fast that fades
HARD_EPISODES = 120
# Made-up dark scenes teem with glints, so the people in them count several times over. Among
# things that keep up with the laser it is the other way round, as few people walk beside a robot.
DARK, DARK_REPEATS = 0.45, 2  # share of the beams without a return; further copies
# The leg model knows the empty building's furniture by heart. In a part of that recording which
# it had not seen, furniture scored higher by up to this much, in log-odds.
FAMILIARITY = 2.0
WALKWAY = math.radians(15), 5.0  # the bearing and the range within which real walks are labelled


def examples(episodes: Iterable[LabelledDrive]) -> tuple[np.ndarray, np.ndarray]:
    """The cues of every track that could be reported after each scan, and which are people."""
    cues, truth, random = [], [], np.random.default_rng(0)
    for episode in episodes:
        tracker = LegTracker(episode.static_map)
        shown = np.zeros(len(episode.frames[0].people))
        for frame in episode.frames:
            tracker.update(frame.scan)
            rows = tracker._tracks.rows
            rows = rows[rows["unseen"] < LONGEST_COAST]
            x, y, yaw = tracker.corrected_pose
            places = (rows["state"][:, :2] @ (1, 1j) - complex(x, y)) * np.exp(-1j * yaw)
            if episode.kind == "real walks":
                bearings, ranges = np.angle(people := frame.people[:, :2] @ (1, 1j)), np.abs(people)
                sure = (np.abs(bearings) < WALKWAY[0]) & (ranges < WALKWAY[1])
            else:  # a lone return now and then would teach that any speck is a person
                shown = np.maximum(FADING * shown, frame.returns())
                sure = shown > FEWEST_RETURNS
            is_person, is_known = _labels(places, frame, sure)
            cues.append(rows["cues"][is_known, :SEEN_CUES])
            truth.append(is_person[is_known])
            if episode.kind == "empty building":
                flattery = random.uniform(0, FAMILIARITY, (len(truth[-1]), 1))
                cues[-1][:, SCORE : PEAK_SCORE + 1] += flattery * ~truth[-1][:, None]
    return np.vstack(cues), np.concatenate(truth)


def _labels(
    places: np.ndarray, frame: LabelledScan, sure: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    apart = np.abs(places[:, None] - frame.people[:, :2] @ (1, 1j))
    nearest = apart.min(axis=0, initial=np.inf)
    is_person = ((apart == nearest) & (apart < RIGHT) & sure).any(axis=1)
    return is_person, is_person | (apart.min(axis=1, initial=np.inf) > WRONG)


def fit(cues: np.ndarray, truth: np.ndarray, seed: int = 0) -> PersonNetwork:
    from sklearn.neural_network import MLPClassifier

    like_a_glint = cues[:, KEEPING_UP] < 0.75 * cues[:, LASER_SPEED]
    repeated = np.where(like_a_glint, ~truth, truth) & (cues[:, DARKNESS] > DARK)
    rows = np.repeat(np.arange(len(cues)), 1 + DARK_REPEATS * repeated)
    cues, truth = cues[rows], truth[rows]
    limits = np.quantile(cues, (0.0005, 0.9995), axis=0).astype(np.float32)
    cues = cues.clip(*limits)
    mean, spread = cues.mean(axis=0, dtype=float), cues.std(axis=0, dtype=float) + 1e-3
    scaled = ((cues - mean) / spread).astype(np.float32)
    model = MLPClassifier((UNITS,), alpha=1.0, batch_size=1024, random_state=seed, warm_start=True)
    with warnings.catch_warnings(action="ignore"):  # it is stopped before it converges
        for rate, epochs in (3e-3, 8), (3e-4, 3):
            model.set_params(learning_rate_init=rate, max_iter=epochs).fit(scaled, truth)
    (first, second), (first_bias, second_bias) = model.coefs_, model.intercepts_
    first = first / spread[:, None]
    hidden, output = np.vstack([first, first_bias - mean @ first]), np.append(second, second_bias)
    return PersonNetwork(limits, hidden.astype(np.float32), output.astype(np.float32))
