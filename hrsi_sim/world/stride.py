"""The motion of an ordinary step in one compiled call: the robot, the crowd, and people's legs.

It calls the kernels that the stages call, in their order, and gives their results. Whatever is out
of the ordinary, such as a contact, a second robot or a user's model, is left to the stages.
"""

import math
from typing import Any

import numpy as np

from crowd import avoidance, following, jams, maps, motion, neighbours, steering, stepping
from crowd.compiling import composed
from crowd.stepping import AIM, AVOID, MOVE, SORT
from hrsi_sim.bodies import gait, physics, robot
from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.people import noticing
from hrsi_sim.world.fleet import Bodies, Fleet
from hrsi_sim.world.pedestrians import Pedestrians

# How far the call got. After the first of these nothing has moved, and after the last all has.
NEAR_CONTACT, HAS_NEWS, JAMMED, DONE = range(4)


def stride(fleet: Fleet, people: Pedestrians, dt: float) -> tuple[bool, Bodies | None]:
    """Says whether the robot and the crowd have moved, and gives the people if their legs have."""
    stepper, ids, layer = people.crowd._stepper, people.crowd._roster.ids, people.noticing
    if not (crowd := stepper.hand_over(dt, ["noticing"] if layer else [])):
        return False, None
    if not _is_ordinary(fleet, people, ids) or len(stepper.near.robots) != 1:
        return False, None
    (vehicle,), count, heeding = fleet.vehicles, len(ids), None
    positions, velocities = np.empty((count, 2)), np.empty((count, 2))
    legs = np.empty((2 * count, 3))
    if layer:
        layer.actors = people.actors.acting
        heeding = layer.prepare(ids, stepper.time, stepper.layers.weights["noticing"])
    driven = vehicle.state[:], vehicle.command, vehicle.limits, vehicle.radius
    progress, state, news, is_heeded = (_heeded if heeding else _unheeded).call(
        *driven, *crowd, heeding, (people.gait.bodies, positions, velocities, legs), dt
    )
    if progress == NEAR_CONTACT:
        return False, None
    vehicle.state = RobotState._make(state)
    if layer and progress == HAS_NEWS:  # the crowd will run its layers itself
        layer.show(vehicle.state, people.actors.acting)
    elif layer and heeding:
        layer.conclude(ids, stepper.time, heeding[1] if is_heeded else None)
    stepper.finish(dt, news if progress == HAS_NEWS else None, progress == JAMMED)
    if progress != DONE:
        return True, None
    fleet.legs = legs
    return True, (ids, positions, velocities)


def _is_ordinary(fleet: Fleet, people: Pedestrians, ids: np.ndarray) -> bool:
    """Whether one robot on plain wheels is among the same people as before, on plain legs."""
    if len(fleet.vehicles) != 1 or fleet.avatars:
        return False
    (vehicle,) = fleet.vehicles
    rolls = vehicle.awake and not (vehicle.shoved or vehicle.is_omnidirectional)
    return rolls and type(people.gait) is gait.Gait and people.gait.ids is ids


def _stride(
    state: tuple[float, ...],
    command: tuple[float, ...],
    limits: tuple[float, ...],
    radius: float,
    people: np.ndarray,
    routes: tuple,
    minds_hold_ups: bool,
    near: tuple,
    walls: tuple,
    settings: tuple,
    weights: tuple[float, ...],
    heeding: Any,
    bodies: tuple,
    dt: float,
) -> tuple[int, tuple, tuple[int, int, int], bool]:
    """Gives how far it got, the robot's state, the crowd's news, and if anyone heeded the robot."""
    (wall_distance, frame), robots, is_heeded = walls, near[3], False
    before, state = state, robot.roll(state, command, limits, dt)
    length = abs(state[3]) * dt
    if not physics.is_clear(before[0], before[1], radius, length, people, dt, wall_distance, frame):
        return NEAR_CONTACT, before, (0, 0, 0), False
    x, y, yaw, speed, _ = state
    vx, vy = speed * math.cos(yaw), speed * math.sin(yaw)
    robots[0, 0], robots[0, 1], robots[0, 2], robots[0, 3], robots[0, 4] = x, y, vx, vy, radius

    leaving, reporting, held_up = news = following.read_routes(people, *routes)
    if leaving or reporting or (held_up and minds_hold_ups):
        return HAS_NEWS, state, news, False
    crowd = (people, *near, *walls, *settings, dt, weights)
    stepping.run(np.intp(SORT | AIM), *crowd)
    if heeding is not None:
        seen = complex(x, y), complex(vx, vy), radius
        is_heeded = noticing.heed(people, *(heeding + seen + walls))
    if stepping.run(np.intp(AVOID | MOVE), *crowd):
        return JAMMED, state, news, is_heeded

    builds, positions, velocities, legs = bodies
    steering.read_motions(people, positions, velocities)
    gait.place_legs(builds, positions, velocities, dt, legs)
    return DONE, state, news, is_heeded


# Without `heeding` numba leaves that branch out, and so takes less time to compile.
_CROWD = avoidance, following, jams, maps, motion, neighbours, steering, stepping
_heeded, _unheeded = (composed(*_CROWD, gait, noticing, physics, robot)(_stride) for _ in range(2))
