"""What a forecast rests on, in a frame that moves and turns with the person.

Points are complex numbers here, so that turning them is a product. The factors on the features
bring each to a size of about 1.
"""

import math
from typing import NamedTuple

import numpy as np

from qtc.encounter import Encounter
from qtc.intention.compiling import allocating, inlined

PERSON_SPANS = np.array([0.2, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0])  # s, of the mean velocities
ROBOT_SPANS = np.array([0.5, 1.5])
USUAL_SPAN = 1  # of `PERSON_SPANS`: the velocity that the network corrects
PLAN_TIME = 2.0  # s ahead, at which a plan is read
NEAR_MISS = 0.8  # m between centres, at which people feel that they must make room
FAR = 6.0  # m; distances are squeezed under this
FASTEST = 3.0  # m/s; and speeds cut to this
ROUGH = 0.03  # m of jitter in the positions, by which the latest velocity is worth little
MEETING_TIME = 5.0  # s at most, until the closest approach
VECTORS, FACTS = 14, 10  # among the features, before the intentions
LATELY = 12  # positions, 0.1 s apart, in which jitter is measured
TIME, TRACK, HUMAN_X, HUMAN_Y, ROBOT_X, ROBOT_Y = range(6)  # of a sighting

Path = tuple[np.ndarray, np.ndarray]  # times, and complex points


class Outlook(NamedTuple):
    """A row for each moment that is forecast from."""

    features: np.ndarray
    places: np.ndarray  # m, of the person
    axes: np.ndarray  # the unit x axis of their frame
    velocities: np.ndarray  # m/s, in that frame


def path_at(times: np.ndarray, xy: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Gaps are bridged, and the ends are held."""
    return np.interp(at, *_seen(times, xy))


def outlook(
    encounter: Encounter, moments: np.ndarray, intentions: np.ndarray, plans: np.ndarray
) -> Outlook:
    """Nothing after a moment is read, provided that the person and the robot were seen at it.

    Args:
        encounter: with frames up to the last of the moments, at least.
        moments: (n,) times on its clock, later than its first frame.
        intentions: (n, classes) probabilities at those moments.
        plans: (n,) where the robot will be `PLAN_TIME` later, or NaN.
    """
    first = encounter.times[np.isfinite(encounter.distances)][0]
    person, robot = (_seen(encounter.times, xy) for xy in (encounter.human_xy, encounter.robot_xy))
    features, frames = _blank(intentions)
    for row, (moment, plan) in enumerate(zip(moments.tolist(), plans.tolist(), strict=True)):
        frames[:, row] = _describe(person, robot, first, moment, complex(plan), features[row])
    return Outlook(features, *frames)


def outlook_of_tracks(
    sightings: np.ndarray, tracks: np.ndarray, intentions: np.ndarray, plan: complex
) -> Outlook:
    """As `outlook`, for several people at their latest sightings.

    Args:
        sightings: rows of time, track id, the person's x and y and the robot's, in order of time.
        tracks: (n,) ids, each of which was seen at two times at least.
        intentions: (n, classes) probabilities.
        plan: where the robot will be `PLAN_TIME` later, or NaN.
    """
    features, frames = _blank(intentions)
    _describe_tracks(sightings, tracks, plan, features, frames)
    return Outlook(features, *frames)


def _seen(times: np.ndarray, xy: np.ndarray) -> Path:
    seen = np.isfinite(xy).all(axis=1)
    return times[seen], xy[seen] @ (1, 1j)


def _blank(intentions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, classes = intentions.shape
    features = np.empty((count, 2 * VECTORS + FACTS + classes), np.float32)
    features[:, 2 * VECTORS + FACTS :] = intentions
    return features, np.empty((3, count), complex)


@allocating
def _describe_tracks(
    sightings: np.ndarray,
    tracks: np.ndarray,
    plan: complex,
    features: np.ndarray,
    frames: np.ndarray,
) -> None:
    times, points = np.empty(len(sightings)), np.empty((2, len(sightings)), np.complex128)
    for row, track in enumerate(tracks):
        count = 0
        for index in range(len(sightings)):
            if sightings[index, TRACK] == track:
                times[count] = sightings[index, TIME]
                points[0, count] = complex(sightings[index, HUMAN_X], sightings[index, HUMAN_Y])
                points[1, count] = complex(sightings[index, ROBOT_X], sightings[index, ROBOT_Y])
                count += 1
        person, robot = (times[:count], points[0, :count]), (times[:count], points[1, :count])
        frame = _describe(person, robot, times[0], times[count - 1], plan, features[row])
        frames[0, row], frames[1, row], frames[2, row] = frame


@allocating
def _describe(
    person: Path, robot: Path, first: float, moment: float, plan: complex, features: np.ndarray
) -> tuple[complex, complex, complex]:
    """Fill a row of features, but for its intentions, and give the rest of an `Outlook`'s row."""
    vectors, walked = np.empty(VECTORS, np.complex128), np.empty(len(PERSON_SPANS), np.complex128)
    fastest = 0.0
    for index, span in enumerate(PERSON_SPANS):
        walked[index] = _velocity(person, moment, min(span, moment - first))
        fastest = max(fastest, abs(walked[index]))
    driven = (
        _velocity(robot, moment, min(ROBOT_SPANS[0], moment - first)),
        _velocity(robot, moment, min(ROBOT_SPANS[1], moment - first)),
    )
    place, robot_place, usual = _at(person, moment), _at(robot, moment), walked[USUAL_SPAN]
    offset = robot_place - place
    # Someone who stands has no course, and is taken to face the robot.
    axis = _unit(usual + 0.1 * _unit(offset))
    # A plan acts only through the coming meeting. In recordings it mostly shows how the robot
    # answered the person, and a network that saw more of it would take the effect for the cause.
    intended = driven[0] if math.isnan(plan.real) else (plan - robot_place) / PLAN_TIME
    closing = _limited(intended) - usual
    wait = -(offset * closing.conjugate()).real / (abs(closing) ** 2 + 0.01)
    wait = min(max(wait, 0.0), MEETING_TIME)
    miss = offset + wait * closing
    urgency = min(wait, 1.0) * math.exp(-(abs(miss / NEAR_MISS) ** 2) - wait / MEETING_TIME)
    vectors[0] = usual
    for index in range(len(walked) - 1):
        vectors[1 + index] = 3 * (walked[index + (index >= USUAL_SPAN)] - usual)
    of_robot = (
        driven[0],
        driven[1],
        _squeezed(offset) / 2,
        offset / (abs(offset) ** 2 + 0.5),
        _squeezed(miss),
        4 * urgency * miss / (abs(miss) + 0.1),
    )
    for index, vector in enumerate(of_robot):
        vectors[len(walked) + index] = vector
    for column, vector in enumerate(vectors):
        turned = vector * axis.conjugate()
        features[column], features[VECTORS + column] = turned.real, turned.imag
    # Ahead of the robot or beside it, as far as its motion tells.
    in_lane = -_squeezed(offset) * (driven[1] / (abs(driven[1]) + 0.05)).conjugate() / 2
    facts = (
        math.log(_roughness(person, moment) / ROUGH + 0.5),
        in_lane.real,
        in_lane.imag,
        abs(walked[0]),
        abs(walked[-1]),
        fastest,
        abs(driven[0]),
        wait / 2,
        min(moment - first, PERSON_SPANS[-1]) / 3,
        2 * urgency,
    )
    for column, fact in enumerate(facts):
        features[2 * VECTORS + column] = fact
    return place, axis, usual * axis.conjugate()


@inlined
def _at(path: Path, time: float) -> complex:
    """As `path_at`."""
    times, points = path
    if time >= times[-1]:
        return points[-1]
    if time <= times[0]:
        return points[0]
    earlier, later = 0, len(times) - 1  # numba is slow to compile `searchsorted`
    while later - earlier > 1:
        middle = (earlier + later) // 2
        earlier, later = (middle, later) if times[middle] < time else (earlier, middle)
    share = (times[later] - time) / (times[later] - times[later - 1])
    return points[later] + share * (points[later - 1] - points[later])


@inlined
def _velocity(path: Path, moment: float, span: float) -> complex:
    return _limited((_at(path, moment) - _at(path, moment - span)) / max(span, 1e-9))


@allocating
def _roughness(path: Path, moment: float) -> float:
    """The median size of the latest second differences."""
    bends = np.empty(LATELY - 2)  # kept in order, as numba is slow to compile `median`
    last, here = _at(path, moment), _at(path, moment - 0.1)
    for count in range(len(bends)):
        before = _at(path, moment - 0.1 * (count + 2))
        bend, row, last, here = abs(last - 2 * here + before), count, here, before
        while row and bends[row - 1] > bend:
            bends[row], row = bends[row - 1], row - 1
        bends[row] = bend
    return (bends[(len(bends) - 1) // 2] + bends[len(bends) // 2]) / 2


@inlined
def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1 + 0j


@inlined
def _limited(velocity: complex) -> complex:
    return velocity / max(abs(velocity) / FASTEST, 1.0)


@inlined
def _squeezed(vector: complex) -> complex:
    return vector / math.hypot(1.0, abs(vector) / FAR)
