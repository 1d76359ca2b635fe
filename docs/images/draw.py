"""Draws the pictures of "Reading QTC", from two idealised encounters and the default model.

python -m docs.images.draw
"""

from pathlib import Path

import numpy as np

import qtc
import viewers

HERE = Path(__file__).parent
TIMES = np.arange(61) / 10


def path(*waypoints: tuple[float, float, float]) -> np.ndarray:
    """Straight lines through (time, x, y)."""
    times, *columns = np.transpose(waypoints)
    return np.column_stack([np.interp(TIMES, times, column) for column in columns])


def draw(what: object, name: str, panel: str, size: tuple[int, int], view: viewers.View) -> None:
    viewers.save(what, HERE / f"qtc-{name}.png", view, panel=panel, size=size, force=True)


ENCOUNTERS = {
    "passing": qtc.Encounter(TIMES, path((0, 4.5, 1), (6, -1.5, 1)), path((0, 0, 0), (6, 3, 0))),
    "blocking": qtc.Encounter(
        TIMES, path((0, 5, 1.5), (1.5, 3.8, 1.3), (3, 3, 0)), path((0, 0, 0), (4.5, 2.1, 0))
    ),
}

if __name__ == "__main__":
    moment = viewers.View(time=2.1, hidden=("personal space",))
    for name, encounter in ENCOUNTERS.items():
        draw(encounter, f"{name}-world", "world", (420, 410), moment)
        draw(encounter, name, "timeline", (600, 410), moment)
    draw("-0-0 -++0 +0+0", "sequence", "timeline", (760, 340), viewers.View(time=0.25))
    difference = viewers.View(classes=("blocking", "passing_left"))
    draw(qtc.EncounterClassifier.default(), "graph", "graph", (760, 600), difference)
