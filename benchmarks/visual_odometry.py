"""The drift of the example's visual odometry, on seeds that it was not written with.

python -m benchmarks.visual_odometry [--seeds 6]
"""

import numpy as np
import typer

from examples.visual_odometry import drift_of, odometry

FIRST_SEED = 100  # tuning used those under it
MOST_DRIFT = 0.03  # of the distance driven


def main(seeds: int = 6, first_seed: int = FIRST_SEED) -> None:
    drifts, driven = np.transpose([drift_of(*odometry(first_seed + n)[:2]) for n in range(seeds)])
    print("By seed:", ", ".join(f"{share:.1%}" for share in drifts / driven))
    print(f"In all, {drifts.sum() / driven.sum():.1%} of {driven.sum():.0f} m.")
    print(f"The check fails if any drive drifts by {MOST_DRIFT:.0%}.")
    raise typer.Exit(int((drifts / driven).max() >= MOST_DRIFT))


if __name__ == "__main__":
    typer.run(main)
