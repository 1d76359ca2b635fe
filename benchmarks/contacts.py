"""Restitution against its analytic value, and what the safeguard saves a careless driver from.

python -m benchmarks.contacts [--minutes 5]
"""

import math
from collections import Counter

import numpy as np
import typer

from hrsi_sim import ContactModel, Discs, Scenario
from hrsi_sim.live import Live

MASSES = np.array([0.04, 0.12])  # kg
STIFFNESS = 1000.0  # N/m
RATIOS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)  # of critical damping
SCENARIOS = ("corridor", "furnished-office", "hall")
TURNS = (-1, 0, 0, 1)


def two_discs(ratio: float, rate: float) -> tuple[float, float]:
    """The relative error of restitution, and the change of momentum in kg m/s."""
    damping = 2 * ratio * math.sqrt(STIFFNESS * MASSES.prod() / MASSES.sum())
    contact = ContactModel(stiffness=STIFFNESS, damping=damping, rate=rate)
    discs = Discs([(0, 0), (0.1037, 0)], [(0.7, 0), (-0.3, 0)], MASSES, 0.02, contact)
    before = MASSES @ discs.velocities[:, 0]
    discs.step(0.3)
    light, heavy = discs.velocities[:, 0]
    analytic = math.exp(-math.pi * ratio / math.sqrt(1 - ratio**2))
    return abs((heavy - light) / analytic - 1), abs(MASSES @ (light, heavy) - before)


def careless_drive(name: str, mode: str, seconds: int, seed: int) -> Counter[str]:
    """Full ahead, with a random turn each second. Counts metres and what is driven into."""
    live, random = Live(Scenario.load(name), seed, mode=mode), np.random.default_rng(seed)
    tally: Counter[str] = Counter()
    for _ in range(seconds):
        live.steer(random.choice(TURNS), 1)
        start = live.pose[:2]
        for _ in range(round(1 / live.scenario.step)):
            live.step()
            tally.update(event.subject for event in live.events if event.kind == "contact")
        tally["metres"] += math.dist(start, live.pose[:2])
    return tally


def main(minutes: float = 5.0, seed: int = 0) -> None:
    """The careless driver has so many minutes in each scenario and mode."""
    for rate in 1000, 2000, 10_000:
        error, momentum = np.max([two_discs(ratio, rate) for ratio in RATIOS], axis=0)
        print(f"{rate:6} Hz: restitution within {error:.2%}, momentum within {momentum:.0e} kg m/s")
    for mode in "direct", "safeguarded":
        seconds = round(minutes * 60)
        total = sum((careless_drive(n, mode, seconds, seed) for n in SCENARIOS), Counter())
        print(
            f"{mode}: {total['metres']:.0f} m, into walls and furniture {total['wall']} times "
            f"and people {total['person']} times"
        )


if __name__ == "__main__":
    typer.run(main)
