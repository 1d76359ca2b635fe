"""Track the people in a ROS bag, and smooth their paths.

python examples/track_a_bag.py [RECORDING]. Without one, a simulated run is exported first.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import hrsi_sim
import tracking

with tempfile.TemporaryDirectory() as scratch:
    recording = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(scratch, "corridor.bag")
    if len(sys.argv) == 1:
        corridor = hrsi_sim.Scenario.load("corridor")
        run = hrsi_sim.simulate(corridor, seed=0, duration=30.0, out=Path(scratch, "run"))
        hrsi_sim.export_bag(run, recording)

    tracker, times, frames = tracking.LegTracker(), [], []
    for scan in tracking.read_scans(recording):
        times.append(scan.time)
        frames.append(tracker.update_in_world(scan))

speeds: dict[int, list[float]] = {}
for tracks in tracking.smooth_tracks(times, frames):
    for track in tracks:
        speeds.setdefault(track.id, []).append(np.hypot(*track.velocity))
for person, each in speeds.items():
    print(f"person {person}: {len(each)} scans, {np.median(each):.2f} m/s")
