"""Discs that push each other, and are pushed by walls, through a spring and a damper."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from crowd import GridMap
from crowd.compiling import Direct, inlined, kernel
from hrsi_sim.settings import Settings

HIGHEST_RATE = 10_000.0  # Hz
FINENESS = 4  # times the rate that is merely stable, for light bodies
SHORTEST_SHARE = 0.05  # of a sub-step; it is cut short to end where a contact begins or ends
DRIVEN_LEAP = 0.01  # s, the longest for which a drive goes without acting
HARD_CORE = 0.25  # share of a radius that no wall enters, however hard the blow
STEEPEST = 1.5  # m by which the interpolated distance to a wall can change in a metre
SPARE = 1e-4  # m, for rounding


class Body(NamedTuple):
    """A row in a table of bodies.

    Once it has been touched, its drive steers it towards the velocity
    wanted + gain * (anchor - position).
    """

    x: float  # m
    y: float
    vx: float  # m/s
    vy: float
    radius: float  # m
    mass: float  # kg
    wanted_x: float = 0.0  # m/s
    wanted_y: float = 0.0
    anchor_x: float = 0.0  # m
    anchor_y: float = 0.0
    gain: float = 0.0  # 1/s
    response: float = 0.0  # 1/s at which the drive closes the gap in velocity
    grip: float = 0.0  # m/s² that the drive can give; 0 for none
    touched: bool = False
    passive: bool = False  # such bodies ignore walls and each other


# Its columns, for the kernels.
X, Y, VX, VY, RADIUS, MASS, WANTED_X, WANTED_Y, ANCHOR_X, ANCHOR_Y = range(10)
GAIN, RESPONSE, GRIP, TOUCHED, PASSIVE = range(10, 15)
COLUMNS = len(Body._fields)


class ContactModel(Settings):
    """Two bodies that overlap by d repel each other with stiffness * d + damping * dd/dt."""

    stiffness: Annotated[float, Field(ge=1, le=1e6)] = 50_000.0  # N/m
    damping: Annotated[float, Field(ge=0, le=5000)] = 3000.0  # N s/m
    rate: Annotated[float, Field(ge=1000, le=HIGHEST_RATE)] = 2000.0  # Hz, the least

    def needed_rate(self, lightest: float) -> float:
        """The rate at which two bodies of this mass, in kg, collide stably."""
        return max(3 * math.sqrt(2 * self.stiffness / lightest), 2 * self.damping / lightest)


class Ground(NamedTuple):
    """A map as the kernels read it."""

    distances: np.ndarray  # m to the nearest wall, with a border; negative in walls
    frame: tuple[float, float, float, float, float]  # origin, its cosine and sine, resolution

    @classmethod
    def of(cls, grid: GridMap | None) -> "Ground":
        if grid is None:
            return cls(np.empty((0, 0), np.float32), (0.0, 0.0, 1.0, 0.0, 1.0))
        x, y, yaw = map(float, grid.origin)
        frame = (x, y, math.cos(yaw), math.sin(yaw), float(grid.resolution))
        return cls(grid._wall_distance, frame)


class Law(NamedTuple):
    """A contact model as the kernels read it."""

    stiffness: float  # N/m
    damping: float  # N s/m
    least_force: float  # N; negative where the damper may pull
    substep: float  # s


class Blows(NamedTuple):
    """What came of one step."""

    forces: np.ndarray  # (n, 2) N on each body, as a mean over the step
    pairs: np.ndarray  # (n, n + 1): who touched whom; the last column is the walls
    substeps: int


def advance(
    bodies: np.ndarray, ground: Ground, model: ContactModel, dt: float, pulls: bool
) -> Blows:
    """Move a table of bodies in place. Unless it `pulls`, the damper never holds a body back."""
    count = len(bodies)
    impulses, pairs = np.zeros((count, 2)), np.zeros((count, count + 1), np.bool_)
    needed = FINENESS * model.needed_rate(bodies[:, MASS].min(initial=math.inf))
    rate = min(max(model.rate, needed), HIGHEST_RATE)
    law = Law(model.stiffness, model.damping, -math.inf if pulls else 0.0, 1 / rate)
    substeps = _advance(
        bodies, ground, law, dt, impulses, pairs, np.zeros((count, 2)), bodies.copy()
    )
    return Blows(impulses / dt, pairs, substeps)


class Discs:
    """Free discs on a frictionless floor. They take sub-steps only while two things touch."""

    def __init__(
        self,
        positions: ArrayLike,
        velocities: ArrayLike,
        masses: ArrayLike,
        radii: ArrayLike,
        contact: ContactModel,
        grid: GridMap | None = None,
        *,
        pulls: bool = True,
    ) -> None:
        """Place the discs.

        Args:
            positions: (n, 2) m.
            velocities: (n, 2) m/s.
            masses: in kg; one for all, or one each.
            radii: in m, likewise.
            contact: how hard two things push each other when they overlap.
            grid: a map, whose walls the discs bounce off.
            pulls: whether the damper acts until the overlap ends, as in the textbook model.
                Otherwise the force is never negative.
        """
        points = np.atleast_2d(np.asarray(positions, np.float64))
        bodies = self._bodies = np.zeros((len(points), COLUMNS))
        try:
            bodies[:, X : Y + 1], bodies[:, VX : VY + 1] = points, velocities
            bodies[:, MASS], bodies[:, RADIUS] = masses, radii
        except ValueError:
            raise ValueError(
                "Give (n, 2) positions and velocities, and n masses and radii."
            ) from None
        if not (np.isfinite(bodies).all() and (bodies[:, [MASS, RADIUS]] > 0).all()):
            raise ValueError("Give finite numbers, with masses and radii above zero.")
        if (needed := contact.needed_rate(lightest := bodies[:, MASS].min())) > HIGHEST_RATE:
            raise ValueError(
                f"A disc of {lightest:g} kg would need sub-steps of {needed:,.0f} Hz, and the most "
                f"is {HIGHEST_RATE:,.0f}. Lower the stiffness or the damping."
            )
        self.forces = np.zeros_like(points)  # N on each, as a mean over the last step
        self.substeps = 0  # so far
        self._contact, self._ground, self._pulls = contact, Ground.of(grid), pulls

    @property
    def positions(self) -> np.ndarray:
        return self._bodies[:, [X, Y]]

    @property
    def velocities(self) -> np.ndarray:
        return self._bodies[:, [VX, VY]]

    def step(self, dt: float) -> None:
        """Move the discs on by `dt` seconds."""
        if not 0 < dt < math.inf:
            raise ValueError(f"dt is {dt}. Give a positive number of seconds.")
        blows = advance(self._bodies, self._ground, self._contact, float(dt), self._pulls)
        self.forces, self.substeps = blows.forces, self.substeps + blows.substeps


@kernel
def _advance(
    bodies: np.ndarray,
    ground: Ground,
    law: Law,
    dt: float,
    impulses: np.ndarray,
    pairs: np.ndarray,
    forces: np.ndarray,
    midway: np.ndarray,
) -> int:
    """Leap through free flight, and cross contacts by the midpoint rule.

    The last two arrays are working space, and `midway` starts as a copy of the bodies.
    """
    substeps = 0
    while dt > 1e-12:
        leap, touching = _press(bodies, ground, law, forces, pairs)
        step = min(max(leap, SHORTEST_SHARE * law.substep), dt)
        if touching:
            step, substeps = min(step, law.substep), substeps + 1
        for row in range(len(bodies)):
            for axis in range(2):
                place, speed = bodies[row, X + axis], bodies[row, VX + axis]
                midway[row, X + axis] = place + speed * step / 2
                midway[row, VX + axis] = speed + forces[row, axis] / bodies[row, MASS] * step / 2
        if touching:
            _press(midway, ground, law, forces, pairs)
        for row in range(len(bodies)):
            for axis in range(2):
                bodies[row, X + axis] += midway[row, VX + axis] * step
                bodies[row, VX + axis] += forces[row, axis] / bodies[row, MASS] * step
                impulses[row, axis] += forces[row, axis] * step
            if bodies[row, TOUCHED] and bodies[row, GRIP]:
                _drive(bodies[row], step)
        dt -= step
    return substeps


@inlined
def _press(
    bodies: np.ndarray, ground: Ground, law: Law, forces: np.ndarray, pairs: np.ndarray
) -> tuple[float, bool]:
    """Work out the forces. Gives the time until a contact may begin or end, and if there is one."""
    count, leap, touching = len(bodies), np.inf, False
    for row in range(count):
        forces[row, 0] = forces[row, 1] = 0.0
    for row in range(count):
        body = bodies[row]
        if body[TOUCHED] and body[GRIP]:
            leap = min(leap, DRIVEN_LEAP)
        for other in range(row + 1, count + 1):
            vx, vy, reach = body[VX], body[VY], body[RADIUS]
            if other < count:
                if body[PASSIVE] and bodies[other, PASSIVE]:
                    continue
                nx, ny = body[X] - bodies[other, X] + 1e-300, body[Y] - bodies[other, Y]
                distance = math.hypot(nx, ny)
                nx, ny, reach = nx / distance, ny / distance, reach + bodies[other, RADIUS]
                vx, vy = vx - bodies[other, VX], vy - bodies[other, VY]
            elif ground.distances.size and not body[PASSIVE]:
                distance, nx, ny = _wall(ground, body[X], body[Y])
            else:
                continue
            gap, parting = distance - reach, vx * nx + vy * ny
            crossing = -gap / parting if gap * parting < 0 else np.inf
            if other == count and gap > 0:  # the nearest wall need not be the one that is hit
                crossing = max(gap / math.sqrt(vx * vx + vy * vy), min(crossing, law.substep))
            leap = min(leap, crossing)
            if gap > 0:
                continue
            force = max(-law.stiffness * gap - law.damping * parting, law.least_force)
            if other == count and distance < HARD_CORE * reach and parting < 0:
                force = max(force, -parting * body[MASS] / law.substep)
            touching = pairs[row, other] = True
            body[TOUCHED] = 1.0
            forces[row, 0] += force * nx
            forces[row, 1] += force * ny
            if other < count:
                pairs[other, row] = True
                bodies[other, TOUCHED] = 1.0
                forces[other, 0] -= force * nx
                forces[other, 1] -= force * ny
    return leap, touching


@Direct
def is_clear(
    x: float,
    y: float,
    radius: float,
    stride: float,
    people: np.ndarray,
    dt: float,
    distances: np.ndarray,
    frame: np.ndarray,
) -> bool:
    """Whether a disc that moves by `stride` at the most can touch neither walls nor people."""
    ground = Ground(distances, (frame[0], frame[1], frame[2], frame[3], frame[4]))
    clear = _wall(ground, x, y)[0] > radius + STEEPEST * stride + SPARE
    for person in people:
        reach = radius + person.radius + stride + math.sqrt(person.vx**2 + person.vy**2) * dt
        clear &= (x - person.x) ** 2 + (y - person.y) ** 2 > (reach + SPARE) ** 2
    return clear


@inlined
def _drive(body: np.ndarray, dt: float) -> None:
    x = body[WANTED_X] + body[GAIN] * (body[ANCHOR_X] - body[X]) - body[VX]
    y = body[WANTED_Y] + body[GAIN] * (body[ANCHOR_Y] - body[Y]) - body[VY]
    share = min(body[RESPONSE] * dt, 1.0, body[GRIP] * dt / (math.sqrt(x * x + y * y) + 1e-12))
    body[VX] += share * x
    body[VY] += share * y


@inlined
def _wall(ground: Ground, x: float, y: float) -> tuple[float, float, float]:
    """The distance to the nearest wall, and the unit direction away from it."""
    distances, (left, bottom, cos, sin, resolution) = ground
    x, y = (x - left) / resolution, (y - bottom) / resolution
    u = min(max(cos * x + sin * y + 0.5, 0.0), distances.shape[1] - 1.001)
    v = min(max(cos * y - sin * x + 0.5, 0.0), distances.shape[0] - 1.001)
    column, row = int(u), int(v)
    u, v = u - column, v - row
    a, b = distances[row, column], distances[row, column + 1]
    c, d = distances[row + 1, column], distances[row + 1, column + 1]
    low, high = a + u * (b - a), c + u * (d - c)
    du, dv = b - a + v * (d - c - b + a), high - low
    slope = math.sqrt(du * du + dv * dv) + 1e-12
    return low + v * dv, (cos * du - sin * dv) / slope, (sin * du + cos * dv) / slope
