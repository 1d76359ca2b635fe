"""pyqtgraph widgets and exports for runs, recordings, data sets and models.

`open_source` reads something to view. `show` opens a window on it, `save` writes a picture or a
video with no display, and `plot` gives a picture for a notebook. `Viewer` and the five panels are
widgets for a Qt program of your own, and share the clock of one `Session`. `GaitViewer` shows a
gait cycle, with a walker that the mouse drives.
"""

from viewers import runtime  # noqa: F401  (first: it says what to install if Qt cannot load)
from viewers.charts import plot_accuracy, plot_confusion
from viewers.exports import plot, save
from viewers.gait import GaitViewer
from viewers.panels.encounters import EncounterPanel
from viewers.panels.graph import GraphPanel
from viewers.panels.intention import IntentionPanel
from viewers.panels.timeline import TimelinePanel
from viewers.panels.world import WorldPanel
from viewers.pictures import Picture
from viewers.session import Session
from viewers.sources.opening import open_source
from viewers.videos import Clip
from viewers.view import View
from viewers.viewer import Viewer
from viewers.window import show

__all__ = [
    "Clip",
    "EncounterPanel",
    "GaitViewer",
    "GraphPanel",
    "IntentionPanel",
    "Picture",
    "Session",
    "TimelinePanel",
    "View",
    "Viewer",
    "WorldPanel",
    "open_source",
    "plot",
    "plot_accuracy",
    "plot_confusion",
    "save",
    "show",
]
