"""What the code on some pages of the manual takes the reader to have: names, and files."""

from pathlib import Path

import numpy as np

import qtc
import tracking
from tests.tracking.scenes import room_map
from tests.tracking.test_recordings import record


def periodic(request):
    times = np.arange(0, 21 * 86_400, 1800.0)
    is_open = times % 86_400 > 43_200
    return {
        "times": times,
        "is_open": is_open,
        "tomorrow": times[-48:] + 86_400,
        "new_times": times[:5],
        "new_states": is_open[:5],
        "counts": 3 * is_open,
        "minutes_watched": np.full(len(times), 5.0),
    }


def tracker(request):
    record(Path("walk.bag"))
    tracking.BoostedTrees.default().save("mine.json")
    follower, scans = tracking.LegTracker(), list(tracking.read_scans("walk.bag"))
    return {
        "static_map": room_map(),
        "time": scans[-1].time,
        "positions": [(1.0, 2.0)],
        "ranges": [2.0],
        "bearings": [0.1],
        "camera_pose": (0.0, 0.0, 0.0),
        "times": [scan.time for scan in scans],
        "frames": [follower.update_in_world(scan) for scan in scans],
        "truth": [{1: (0, 0)}],
        "tracks": [{7: (0.1, 0)}],
    }


def viewer(request):
    from PySide6.QtWidgets import QVBoxLayout, QWidget

    times = np.arange(0, 2, 0.1)
    human, robot = np.c_[3 - times, 0 * times + 0.9], np.c_[times / 2, 0 * times]
    qtc.Encounter(times, human, robot).save("walk.csv")
    qtbot, window = request.getfixturevalue("qtbot"), QWidget()
    qtbot.addWidget(window)
    return {"window": window, "layout": QVBoxLayout(window)}


GIVEN = {"reports.md": periodic, "tracking.md": tracker, "viewer.md": viewer}
