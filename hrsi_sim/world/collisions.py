"""Moves robots and avatars as solid bodies, among walls, people and each other."""

from collections.abc import Sequence

import numpy as np

from crowd import Crowd, GridMap
from crowd.state import MAX_SPEED
from hrsi_sim.bodies import physics
from hrsi_sim.bodies.avatar import MASS, Avatar
from hrsi_sim.bodies.physics import ContactModel, Ground
from hrsi_sim.world.vehicle import Vehicle

CLOSING_SPEED = 8.0  # m/s at the most, between two bodies
PUSHING_SPEED = 0.02  # m/s of a robot towards what it touches, from which that is a contact
WIDEST_PERSON = 0.4  # m, a radius
FOOTING = 3.0  # m/s² with which a person resists a push
REFLEX = 5.0  # 1/s
PARTED_FOR = 1.0  # s, after which another touch is another contact


class Collisions:
    """People near by take part for one step. The crowd then moves them out of any overlap."""

    def __init__(self, model: ContactModel, crowd: Crowd) -> None:
        self.touched: dict[tuple[int, str, str], float] = {}  # robot, kind and id: when last
        self._model, self._crowd = model, crowd
        self._grid: GridMap | None = None
        self._ground = Ground.of(None)

    def move(
        self, time: float, vehicles: Sequence[Vehicle], avatars: Sequence[Avatar], dt: float
    ) -> None:
        movers: list[Vehicle | Avatar] = [*vehicles, *avatars]
        if not (avatars or any(each.awake or each.shoved for each in vehicles)):
            return
        if self._grid is not self._crowd.grid:
            self._grid, self._ground = self._crowd.grid, Ground.of(self._crowd.grid)
        if not avatars and self._are_clear(vehicles, dt):  # as they mostly are; it saves time alone
            for vehicle in vehicles:
                vehicle.roll(dt)
            return
        own = np.array([mover.launch(dt) for mover in movers])
        ids, people = self._people_near(own, dt)
        bodies = np.vstack([own, people])
        blows = physics.advance(bodies, self._ground, self._model, dt, pulls=False)
        places, velocities = np.ascontiguousarray(bodies[:, :4]).view(np.complex128).T.tolist()
        forces = blows.forces.view(np.complex128)[:, 0].tolist()
        for row, mover in enumerate(movers):
            mover.land(places[row], velocities[row], forces[row], bool(blows.pairs[row].any()), dt)
        if blows.substeps:
            names = [("robot", str(each.number)) for each in vehicles]
            names += [("person", str(id)) for id in (*(each.id for each in avatars), *ids)]
            for row, other in np.argwhere(blows.pairs[: len(vehicles)]).tolist():
                wall = other == len(bodies)
                way = -forces[row] if wall else places[other] - places[row]
                self._note(time, vehicles[row], *(("wall", "") if wall else names[other]), way)

    def _are_clear(self, vehicles: Sequence[Vehicle], dt: float) -> bool:
        if any(each.shoved for each in vehicles):
            return False
        discs = np.array([(*each.disc, each.body.max_speed * dt) for each in vehicles])
        room = WIDEST_PERSON + MAX_SPEED * dt
        return physics.are_clear(discs, self._crowd.positions, room, self._ground)

    def _people_near(self, movers: np.ndarray, dt: float) -> tuple[list[int], np.ndarray]:
        crowd = self._crowd
        positions, radii = crowd.positions, crowd.radii
        distances = np.abs(positions.view(np.complex128) - (movers[:, :2] @ (1, 1j)))
        room = (distances - movers[:, physics.RADIUS]).min(axis=1)
        near = np.flatnonzero(room - radii < CLOSING_SPEED * dt)
        people = np.zeros((len(near), physics.COLUMNS))
        if not len(near):
            return [], people
        people[:, : physics.VX] = positions[near]
        for first in physics.VX, physics.WANTED_X:
            people[:, first : first + 2] = crowd.velocities[near]
        # Someone who is wedged in, or on whom a body was set down, must not fling it away.
        people[:, physics.RADIUS] = np.minimum(radii[near], room[near] - 1e-9)
        columns = [physics.MASS, physics.RESPONSE, physics.GRIP, physics.PASSIVE]
        people[:, columns] = MASS, REFLEX, FOOTING, True
        return crowd.ids[near].tolist(), people

    def _note(self, time: float, vehicle: Vehicle, kind: str, id: str, way: complex) -> None:
        """Log a contact that the robot drives into. `way` leads from it to what it touches."""
        self.touched = {key: at for key, at in self.touched.items() if time < at + PARTED_FOR}
        key = vehicle.number, kind, id
        motions = vehicle.wanted_velocity, complex(*vehicle.velocity)
        towards = max((motion * way.conjugate()).real for motion in motions)
        pushes = towards > PUSHING_SPEED * abs(way)
        if pushes and key not in self.touched:
            vehicle.log.add("contact", kind, id, vehicle.state)
        if pushes or key in self.touched:
            self.touched[key] = time
