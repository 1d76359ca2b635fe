"""A slow, plain laser and walker, independent of the simulator, for tests with known answers."""

import numpy as np

from tracking import Scan, StaticMap

LEG_RADIUS = 0.06
ROOM = (-6.0, -5.0, 10.0, 5.0)  # left, bottom, right, top


def room_map():
    left, bottom, right, top = ROOM
    free = np.ones((round((top - bottom) / 0.05), round((right - left) / 0.05)), bool)
    return StaticMap(free, 0.05, (left, bottom, 0.0))


def legs_of(start, velocity, time, facing=0.0):
    """The two legs, as (x, y, radius), of someone who walks in a straight line."""
    speed = np.hypot(*velocity)
    ahead = np.divide(velocity, speed) if speed else np.array([np.cos(facing), np.sin(facing)])
    swing = 0.3 * min(speed / 1.2, 1.0) * np.sin(2 * np.pi * 0.9 * time)
    offset = swing * ahead + 0.1 * np.array([-ahead[1], ahead[0]])
    centre = np.add(start, np.multiply(velocity, time))
    return [(*(centre + offset), LEG_RADIUS), (*(centre - offset), LEG_RADIUS)]


def cast(discs, angles, pose=(0.0, 0.0, 0.0), room=ROOM):
    rays = np.column_stack([np.cos(angles + pose[2]), np.sin(angles + pose[2])])
    with np.errstate(divide="ignore", invalid="ignore"):
        corner = np.where(rays >= 0, room[2:], room[:2])
        ranges = np.abs((corner - pose[:2]) / rays).min(axis=1)
        for x, y, radius in discs:
            centre = np.subtract((x, y), pose[:2])
            along = rays @ centre
            hit = along - np.sqrt(radius**2 - centre @ centre + along**2)
            ranges = np.where(hit > 0, np.minimum(ranges, hit), ranges)
    return ranges


def scan_of(discs, time=0.0, pose=(0.0, 0.0, 0.0), step=0.5, view=270.0, room=ROOM):
    angles = np.radians(np.arange(-view / 2, view / 2 + (view < 360) * step / 2, step))
    noise = np.random.default_rng(round(time * 1000)).normal(0, 0.01, len(angles))
    ranges = cast(discs, angles, pose, room) + noise
    return Scan(time, ranges, angles[0], np.radians(step), 0.05, 30.0, pose)


def walk(people, seconds, furniture=(), robot_speed=0.0, **laser):
    """Scans at 10 Hz of people given as (start, velocity), from a robot that drives along x."""
    for time in np.arange(round(seconds * 10)) / 10:
        discs = [leg for start, velocity in people for leg in legs_of(start, velocity, time)]
        yield scan_of([*discs, *furniture], time, (robot_speed * time, 0.0, 0.0), **laser)


def follow(tracker, scans):
    return [tracker.update(scan) for scan in scans]


def identities(frames):
    return {track.id for tracks in frames for track in tracks}
