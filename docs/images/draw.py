"""Draws the pictures of "Reading QTC", from two idealised encounters, and of the driving window.

python -m docs.images.draw
"""

from pathlib import Path

import numpy as np

import hrsi_sim
import qtc
import viewers
from hrsi_sim.live import Live
from viewers.driving.window import DrivingWindow

HERE = Path(__file__).parent
TIMES = np.arange(61) / 10


def path(*waypoints: tuple[float, float, float]) -> np.ndarray:
    """Straight lines through (time, x, y)."""
    times, *columns = np.transpose(waypoints)
    return np.column_stack([np.interp(TIMES, times, column) for column in columns])


def draw(what: object, name: str, panel: str, size: tuple[int, int], view: viewers.View) -> None:
    viewers.save(what, HERE / f"qtc-{name}.png", view, panel=panel, size=size, force=True)


def draw_driving() -> None:
    """A few seconds of driving straight down the corridor, on the wall clock."""
    live = Live(hrsi_sim.Scenario.load("corridor"), seed=1, scheme="segments")
    live.steer(0, 1)
    while live.time < 5.0:
        live.step()
    program = viewers.runtime.application()
    window = DrivingWindow(live)
    window.resize(1280, 720)
    window.show()
    while live.time < 5.5:
        program.processEvents()
    window.grab().save(str(HERE / "drive.png"))


ENCOUNTERS = {
    "passing": qtc.Encounter(TIMES, path((0, 4.5, 1), (6, -1.5, 1)), path((0, 0, 0), (6, 3, 0))),
    "blocking": qtc.Encounter(
        TIMES, path((0, 5, 1.5), (1.5, 3.8, 1.3), (3, 3, 0)), path((0, 0, 0), (4.5, 2.1, 0))
    ),
}

if __name__ == "__main__":
    moment = viewers.View(time=2.1, hidden=("personal space", "forecast"))
    for name, encounter in ENCOUNTERS.items():
        draw(encounter, f"{name}-world", "world", (420, 410), moment)
        draw(encounter, name, "timeline", (600, 410), moment)
    draw("-0-0 -++0 +0+0", "sequence", "timeline", (760, 340), viewers.View(time=0.25))
    difference = viewers.View(classes=("blocking", "passing_left"))
    draw(qtc.EncounterClassifier.default(), "graph", "graph", (760, 600), difference)
    draw_driving()
