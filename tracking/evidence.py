"""The evidence that a track is really there, and that it is a person rather than furniture."""

import math

import numpy as np
from numba import njit

from tracking.records import Row
from tracking.scan import Pose

DETECTION_RATE = 0.6  # of someone in plain view; low, because misses come in runs
HIT_ODDS = 20.0  # how much a detection raises the odds of existence
LEAST_RATE = 0.1  # of a running mean, which so spans about ten scans
# What each kind of evidence adds to the log-odds, rounded from logistic fits to training data.
SHAPE_WEIGHT, MOTION_WEIGHT, GAIT_WEIGHT = 1.8, 7.0, 3.0
SETTLED_WEIGHT, ONE_LEG_WEIGHT, FLICKER_WEIGHT, YOUTH_WEIGHT = 2.0, 1.5, 7.0, 5.0
# A track that hops along scraps of a dark wall moves as a walker does, but it flickers too.
HOPPING_WEIGHT = 20.0  # fitted to simulated drives past dim railings
WALKING_SPEED = 0.9  # m/s
MERE_ARRIVAL = 0.5  # the most `motion` that something earns without walking
STRIDE_CHANGE = (0.06, 0.4)  # m from one sighting to the next, that counts as stepping
BODY = 0.27  # m from the centre, within which the legs mostly are
DEPARTURE = 0.7  # m from where it was, at which the place should have cleared


@njit(cache=True, error_model="numpy")
def weigh(
    tracks: np.ndarray,
    observations: np.ndarray,
    prior: float,
    trust: float,
    wariness: float,
    directions: np.ndarray,
    ranges: np.ndarray,
    pose: Pose,
) -> None:
    """Update each track's `existence` and `belief` from its observation, or from its absence.

    `trust` is how well the laser's pose is known, and `wariness` how likely scraps of wall are.
    """
    for index, track in enumerate(tracks):
        x, y = track.state[0], track.state[1]
        if math.isnan(observations[index].x):
            in_view = _reached(directions, ranges, pose, x, y, -BODY) ** 2
            odds = 1 - DETECTION_RATE * in_view
            rise = in_view * max(1 / (track.hits + 1), LEAST_RATE) * (1 - track.flicker)
            track.flicker += rise
            track.belief -= wariness * (FLICKER_WEIGHT + HOPPING_WEIGHT * track.motion) * rise
        else:
            odds = HIT_ODDS
            # Someone who walks away from the laser arrives only where they hid it from seeing.
            departed = 0.0
            if math.hypot(x - track.anchor_x, y - track.anchor_y) > DEPARTURE:
                clear = _reached(directions, ranges, pose, track.anchor_x, track.anchor_y, BODY)
                departed, track.anchor_x, track.anchor_y = trust * (clear == 1), x, y
            _gather_evidence(track, observations[index], departed, trust)
            track.belief = _belief(track, prior, trust)
            track.belief -= wariness * HOPPING_WEIGHT * track.motion * track.flicker
        track.existence *= odds / (odds * track.existence + 1 - track.existence)


@njit(cache=True, error_model="numpy")
def _reached(
    directions: np.ndarray, ranges: np.ndarray, pose: Pose, x: float, y: float, beyond: float
) -> float:
    """The share of the beams aimed at a body that get `beyond` metres past its centre.

    A failed reading proves nothing, and does not count as getting there.
    """
    x, y = x - pose[0], y - pose[1]
    distance, bearing = math.hypot(x, y) + 1e-9, math.atan2(y, x) - pose[2]
    cos, sin, least = math.cos(bearing), math.sin(bearing), math.cos(min(BODY / distance, 1.0))
    aimed = reached = 0
    for beam in range(len(ranges)):
        on_body = directions[1, beam] * cos + directions[2, beam] * sin > least
        aimed += on_body
        reached += on_body & (ranges[beam] > distance + beyond)
    return reached / aimed if aimed else 0.0


@njit(cache=True, error_model="numpy")
def _gather_evidence(track: Row, seen: Row, departed: float, trust: float) -> None:
    """Fold a detection into the track's running means of shape, motion and gait."""
    track.hits += 1
    track.unseen = 0.0
    rate = max(1 / track.hits, LEAST_RATE)
    # With no motion to vouch for a known person, a few seconds of poor outline must not undo them.
    shape_rate = max(1 / track.hits, 0.04 + 0.06 * trust) if track.id else rate
    track.score += shape_rate * (seen.score - track.score)
    track.legs += max(rate, 0.25) * (seen.legs - track.legs)
    track.flicker *= 1 - rate
    track.settled += rate * (seen.settled - track.settled)
    plausible = 1 / (1 + math.exp(-seen.score - 3.0))
    # A dark wall appears from nowhere too, as the laser nears it, but it does not walk.
    walking = min(max(math.hypot(track.state[2], track.state[3]) / WALKING_SPEED * 2 - 1, 0.0), 1.0)
    moved = max(seen.arrived, walking * seen.appeared)
    # So does a table top when the laser tilts, so arriving without walking proves only so much.
    most = MERE_ARRIVAL + (1 - MERE_ARRIVAL) * walking
    track.motion += 0.4 * plausible * moved * max(most - track.motion, 0.0)
    track.motion += departed * (1 - track.motion) / (1 + math.exp(-track.score - 1.5))
    track.motion *= 1 - 0.2 * (1 - plausible) ** 2 - 0.002
    stepped = STRIDE_CHANGE[0] < abs(seen.stride - track.stride) < STRIDE_CHANGE[1]
    track.gait += LEAST_RATE * (stepped * plausible - track.gait)
    if not math.isnan(seen.stride):
        track.stride = seen.stride


@njit(cache=True, error_model="numpy")
def _belief(track: Row, prior: float, trust: float) -> float:
    """Log-odds of a person. Gait stands in for motion where the laser's own is in doubt."""
    return (
        prior
        + SHAPE_WEIGHT * track.score
        + MOTION_WEIGHT * track.motion
        + GAIT_WEIGHT * track.gait * (1 - trust)
        - SETTLED_WEIGHT * track.settled
        - ONE_LEG_WEIGHT * (2 - track.legs) * (1 - track.motion)
        - FLICKER_WEIGHT * track.flicker
        - YOUTH_WEIGHT / track.hits
    )
