"""A pedestrian whom a real person moves."""

import cmath
import math
from dataclasses import dataclass

from hrsi_sim.bodies.physics import Body

FIRST_AVATAR = 1_000_000_000  # ids from here on are never the crowd's
AVATAR_RADIUS = 0.22  # m
MASS = 70.0  # kg
TOP_SPEED = 3.0  # m/s
COUPLING = 2000.0  # N/m of the critically damped spring from a hindered avatar to its target
FREQUENCY = math.sqrt(COUPLING / MASS)  # rad/s
STRENGTH = 400.0  # N, the most that this spring pulls with
SETTLING = 0.5  # s after a touch for which the spring moves it, so that it does not ram again


@dataclass(slots=True)
class Avatar:
    """Unhindered, it is at its target after each step. Points are complex numbers."""

    id: int
    position: complex  # m
    target: complex  # m
    yaw: float = 0.0  # rad
    velocity: complex = 0j  # m/s
    force: complex = 0j  # N from what it touches, as a mean over the last step
    hindered_for: float = 0.0  # s still to come

    @property
    def disc(self) -> tuple[float, float, float]:
        return self.position.real, self.position.imag, AVATAR_RADIUS

    def walk(self, velocity: complex, dt: float) -> None:
        """Put the target where it gives this velocity."""
        self.target = self.position + velocity * (2 / FREQUENCY if self.hindered_for else dt)
        self.yaw = cmath.phase(velocity) if velocity else self.yaw

    def launch(self, dt: float) -> Body:
        """Its row in a table of bodies, at the start of a step."""
        if not self.hindered_for:
            way = self.target - self.position
            self.velocity = way / max(dt, abs(way) / TOP_SPEED)
        return Body(
            *(self.position.real, self.position.imag, self.velocity.real, self.velocity.imag),
            radius=AVATAR_RADIUS,
            mass=MASS,
            anchor_x=self.target.real,
            anchor_y=self.target.imag,
            gain=FREQUENCY / 2,
            response=2 * FREQUENCY,
            grip=STRENGTH / MASS,
            touched=self.hindered_for > 0,
        )

    def land(
        self, position: complex, velocity: complex, force: complex, touched: bool, dt: float
    ) -> None:
        self.position, self.velocity, self.force = position, velocity, force
        self.hindered_for = SETTLING if touched else max(self.hindered_for - dt, 0.0)
