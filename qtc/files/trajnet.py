"""TrajNet++ files, in which each line is a scene or a position in JSON."""

import json
import re
from itertools import pairwise
from pathlib import Path
from statistics import median

from qtc.files.tables import MAX_LINE_LENGTH, Table


def is_trajnet(text: str) -> bool:
    return re.match(r'\s*\{\s*"(scene|track)"\s*:', text) is not None


def parse_trajnet(path: Path, text: str) -> Table:
    """A long table of the tracks. Scenes are only windows on them, and give the rate."""
    tracks, lines, predictions, rate = [], [], 0, 0.0
    for number, line in enumerate(text.split("\n"), 1):
        try:
            entry = json.loads(line[:MAX_LINE_LENGTH].strip() or '{"scene": {}}')
            if "scene" in entry:
                rate = float(entry["scene"].get("fps") or rate)
            elif entry["track"].get("prediction_number") is not None:
                predictions += 1
            else:
                frame, person, x, y = (entry["track"][key] for key in "fpxy")
                tracks.append((str(person), float(frame), str(x), str(y)))
                lines.append(number)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ValueError(
                f"{path}, line {number}: {line[:60]!r} is neither a scene nor a track of "
                'TrajNet++. Write it as {"track": {"f": 10, "p": 1, "x": 0.5, "y": 2.0}}.'
            ) from None
    if not tracks:
        raise ValueError(f"{path} has no tracks, other than {predictions} predicted ones.")
    # "fps" counts a person's rows, whose frame numbers are still those of the video.
    pairs = pairwise(sorted(tracks))
    steps = [now[1] - last[1] for last, now in pairs if now[0] == last[0] and now[1] > last[1]]
    preamble = f"frame rate {rate * median(steps or [1]):f}" if rate > 0 else ""
    rows = [[repr(frame), person, x, y] for person, frame, x, y in tracks]
    return Table(path, ["frame", "id", "x", "y"], rows, lines, preamble)
