"""Changes to the geometry of an encounter, on the rows of `Encounter.rows` without gaps."""

import math

import numpy as np
from numba import njit

MAX_BEND = 0.6  # 1/m, the curvature that a straight corridor may be given
MAX_EXTENSION = 4.0  # s at each end
MAX_VEER = 0.5  # rad/s of someone walking on
EXTENSION_STEP = 0.1  # s
LOOK_BACK = 1.0  # s over which the motion that is carried on is measured
LEAST_DRIVE = 0.2  # m; a robot that drives less has no course to bend
SHORTEST_BEND, BEND_RANGE = 5, 15  # m, of the wavelength of a winding course
FAR = 4.5  # m; an encounter that begins or ends beyond this was cut by its distance


def wait(rows: np.ndarray, draw: float) -> np.ndarray:
    """Begin with both standing, as recordings of experiments do. The draw is from 0 to 1."""
    standing = np.repeat(rows[:1], int(draw * MAX_EXTENSION / EXTENSION_STEP), axis=0)
    standing[:, 0] -= np.arange(len(standing), 0, -1) * EXTENSION_STEP
    return np.vstack([standing, rows])


def halt(rows: np.ndarray, met: float, after: float, braking: float, rest: float) -> np.ndarray:
    """End with both coming to a stand, some time after they have met. The draws are from 0 to 1."""
    begins, slowing = min(met + after * MAX_EXTENSION / 2, rows[-1, 0]), 0.5 + 2.5 * braking
    elapsed = np.arange(EXTENSION_STEP, slowing + rest * MAX_EXTENSION, EXTENSION_STEP)
    shown = begins + slowing / 2 * (1 - np.maximum(1 - elapsed / slowing, 0) ** 2)
    ending = rows[np.searchsorted(rows[:, 0], shown, side="right") - 1]
    for column in range(1, 5):
        ending[:, column] = np.interp(shown, rows[:, 0], rows[:, column])
    ending[:, 0] = begins + elapsed
    return np.vstack([rows[rows[:, 0] <= begins], ending])


def annotate(rows: np.ndarray, interval: float) -> None:
    """Join the person's positions at key frames by straight lines, as annotation tools do."""
    keys = np.append(np.arange(rows[0, 0], rows[-1, 0], interval), rows[-1, 0])
    for axis in 1, 2:
        rows[:, axis] = np.interp(rows[:, 0], keys, np.interp(keys, rows[:, 0], rows[:, axis]))


def scramble(rows: np.ndarray, closest_time: float, random: np.random.Generator) -> np.ndarray:
    """Turn, move, shrink and perhaps reverse the person's path, and leave the robot's."""
    times, path = rows[:, 0], rows[:, 1] + 1j * rows[:, 2]
    pivot = np.interp(closest_time, times, path)
    backwards, aligned, shrunk = random.random(3) < 0.5
    if backwards:
        path = np.interp(times[-1] + times[0] - times, times, path)
    # People mostly move along the robot's way, so many of the turns are a half or none.
    turn = math.pi * (random.integers(2) if aligned else random.uniform(0, 2))
    size = 2 ** random.uniform(-2.5, 0) if shrunk else 1.0
    path = pivot + complex(*random.normal(0, 0.7, 2)) + (path - pivot) * size * np.exp(1j * turn)
    scrambled = rows.copy()
    scrambled[:, 1], scrambled[:, 2] = path.real, path.imag
    return scrambled


@njit(cache=True)
def extend(rows: np.ndarray, before: float, after: float, veer: float) -> np.ndarray:
    """Carry the motion on behind the robot and far from it, where other sensors would see it.

    The three draws are from 0 to 1.
    """
    turn_rate = MAX_VEER * (2 * veer - 1) ** 3
    earlier = _carry_on(rows[::-1].copy(), before * MAX_EXTENSION, turn_rate)
    later = _carry_on(rows, after * MAX_EXTENSION, turn_rate)
    return np.vstack((earlier[::-1], rows, later))


@njit(cache=True)
def _carry_on(rows: np.ndarray, duration: float, turn_rate: float) -> np.ndarray:
    """Rows that follow the last, if the person is parting from the robot, behind it or far."""
    last, earlier = rows[-1], rows[-1]
    for row in rows[::-1]:
        earlier = row
        if abs(last[0] - row[0]) > LOOK_BACK:
            break
    span = last[0] - earlier[0]
    human, robot = complex(last[1], last[2]), complex(last[3], last[4])
    walked = human - complex(earlier[1], earlier[2])
    driven = robot - complex(earlier[3], earlier[4])
    facing = np.exp(1j * last[5]) if math.isfinite(last[5]) else driven * span
    unseen = ((human - robot) * facing.conjugate()).real < 0 or abs(human - robot) > FAR
    parting = ((human - robot) * (walked - driven).conjugate()).real > 0
    added = np.empty((int(duration / EXTENSION_STEP) if unseen and parting else 0, 8))
    for index, row in enumerate(added):
        walked *= np.exp(1j * turn_rate * EXTENSION_STEP)
        human += walked * EXTENSION_STEP / abs(span)
        robot += driven * EXTENSION_STEP / abs(span)
        row[0] = last[0] + math.copysign((index + 1) * EXTENSION_STEP, span)
        row[1], row[2], row[3], row[4] = human.real, human.imag, robot.real, robot.imag
        row[5], row[6], row[7] = last[5], last[6] + row[3] - last[3], last[7] + row[4] - last[4]
    return added


@njit(cache=True)
def bend(rows: np.ndarray, strength: float, length: float, phase: float) -> None:
    """Make the robot's general course a winding one. The three draws are from 0 to 1."""
    driven = complex(rows[-1, 3] - rows[0, 3], rows[-1, 4] - rows[0, 4])
    if not abs(driven) > LEAST_DRIVE:
        return
    points = (rows[:, 1:5:2] + 1j * rows[:, 2:5:2]) * abs(driven) / driven
    # The inside of a bend must not fold over.
    curvature = strength * min(MAX_BEND, 0.5 / (np.abs(points.imag).max() + 1e-9))
    wavenumber = math.tau / (SHORTEST_BEND + BEND_RANGE * length)
    start, stations = points.real.min(), 64
    spacing = (points.real.max() - start) / (stations - 2)
    along = start + spacing * np.arange(stations)
    course = curvature / wavenumber * np.sin(wavenumber * along + math.tau * phase)
    tangents = np.exp(1j * course)
    centres = (tangents.cumsum() - tangents / 2) * spacing
    for row in range(len(rows)):
        goal = complex(rows[row, 6] - rows[row, 3], rows[row, 7] - rows[row, 4])
        sight = (points[row, 0] - points[row, 1]) * driven
        for agent in range(2):
            place = (points[row, agent].real - start) / spacing
            station, share = int(place), place % 1
            centre = centres[station] + share * (centres[station + 1] - centres[station])
            tangent = tangents[station] + share * (tangents[station + 1] - tangents[station])
            moved = centre + 1j * tangent * points[row, agent].imag
            rows[row, 1 + 2 * agent], rows[row, 2 + 2 * agent] = moved.real, moved.imag
        rows[row, 5] += np.angle(tangent / driven)
        # The goal keeps its bearing from the person, so they are as much in the way as they were.
        bent = complex(rows[row, 1] - rows[row, 3], rows[row, 2] - rows[row, 4])
        goal *= np.exp(1j * (np.angle(bent) - np.angle(sight / abs(driven))))
        rows[row, 6], rows[row, 7] = rows[row, 3] + goal.real, rows[row, 4] + goal.imag
