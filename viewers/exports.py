"""Pictures and videos of a source, made with no display."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from viewers.pictures import FORMATS, Picture, check_destination, check_size, settle, write_picture
from viewers.runtime import application
from viewers.session import Session
from viewers.sources.opening import open_source
from viewers.videos import FRAME_RATES, Clip, write_video
from viewers.view import View
from viewers.viewer import Viewer

SUFFIXES = (*FORMATS, *FRAME_RATES)
SIZES = {
    None: (1280, 720),
    "world": (900, 600),
    "timeline": (900, 440),
    "intention": (900, 280),
    "graph": (860, 700),
    "encounters": (640, 480),
    "camera": (660, 520),
}
SMALLEST_WINDOW, SMALLEST_PANEL = (1024, 600), (420, 240)


def save(
    what: Any,
    path: str | os.PathLike[str],
    view: View | None = None,
    *,
    panel: str | None = None,
    size: tuple[int, int] | None = None,
    scale: float = 1.0,
    clip: Clip | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> None:
    """Write a PNG, SVG, PDF, MP4 or GIF file, as the name of `path` says.

    Args:
        what: anything that `open_source` takes.
        path: of the file.
        view: the encounter, the moment and the look.
        panel: "world", "timeline", "intention", "graph", "encounters" or "camera"; None is all.
        size: the width and height to lay out, in pixels.
        scale: pixels of the file for each of those; 2 is sharp in print.
        clip: the stretch of time for a video.
        force: replace a file that exists.
        progress: is called with the fraction of a video that is done.
    """
    path = Path(path)
    check_destination(path, SUFFIXES, force)
    widget, session = _lay_out(what, view, panel, size, scale)
    try:
        if path.suffix.lower() in FRAME_RATES:
            write_video(widget, session, path, clip or Clip(), scale, progress, force)
        else:
            write_picture(widget, path, scale, force)
    finally:
        widget.close()


def plot(
    what: Any,
    view: View | None = None,
    *,
    panel: str | None = "timeline",
    size: tuple[int, int] | None = None,
) -> Picture:
    """Draw a sequence, an encounter or anything else that `open_source` takes.

    Args:
        what: the thing to draw. A model shows its state graph.
        view: the encounter, the moment and the look.
        panel: "world", "timeline", "intention", "graph", "encounters" or "camera". None draws all.
        size: the width and height, in pixels.

    Returns:
        A picture that shows itself in a notebook, and has a `save` method.
    """
    source = open_source(what)
    panel = "graph" if panel == "timeline" and source.panels == ("graph",) else panel
    return Picture(_lay_out(source, view, panel, size)[0])


def _lay_out(
    what: Any, view: View | None, panel: str | None, size: tuple[int, int] | None, scale: float = 1
) -> tuple[QWidget, Session]:
    _check_panel(panel, filter(None, SIZES))
    size = size or SIZES[panel]
    check_size(size, scale, SMALLEST_PANEL if panel else SMALLEST_WINDOW)
    source = open_source(what)
    if panel == "camera" and not source.cameras:
        raise ValueError(
            "There is no camera here. Give a run or a scenario whose robot has one under "
            "sensors.rgbd, and that records its truth and its robot."
        )
    _check_panel(panel, source.panels)
    application()
    session = Session(source)
    viewer = Viewer(session)
    widget: QWidget = viewer.panels[panel] if panel else viewer
    if panel:
        viewer.release(viewer.panels[panel])
    settle(widget, size)
    (view or View()).apply(viewer)
    settle(widget)
    if session.failure:
        raise session.failure
    return widget, session


def _check_panel(panel: str | None, known: Iterable[str]) -> None:
    names = list(known)
    if panel is not None and panel not in names:
        raise ValueError(f'There is no panel "{panel}" here. Choose from {", ".join(names)}.')
