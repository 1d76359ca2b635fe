"""What to look at in a source."""

import math
from dataclasses import dataclass

import numpy as np

from viewers.panels.world import PARTS
from viewers.session import Session
from viewers.sources.base import TOLERANCE
from viewers.sources.highlights import telling_moment, telling_time
from viewers.viewer import Viewer


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """With neither an encounter nor a time, a telling moment is chosen."""

    encounter: str | int | None = None  # as named in the list, or its row from 0 among names
    time: float | None = None  # s as on the time bar: into a run, or into an encounter's own file
    theme: str = "light"
    whole_map: bool = False
    hidden: tuple[str, ...] = ()  # of viewers.panels.world.PARTS, such as "scan" or "groups"
    flow: str | None = None  # individual, physical, navigation, occupancy or sum
    goal: tuple[float, float] | None = None  # of the flow field; by default the first place
    classes: tuple[str, ...] = ()  # for the state graph: one class, or two for their difference
    camera: str | None = None  # as named in the camera panel; by default the first
    image: str = "colour"  # or "depth", in that panel

    def apply(self, viewer: Viewer) -> None:
        """Put a viewer at this moment, with this look."""
        viewer.session.set_theme(self.theme)
        self._go_to_moment(viewer.session)
        for part in self.hidden:
            if part not in PARTS:
                raise ValueError(f'There is no "{part}" to hide. Choose from {", ".join(PARTS)}.')
            viewer.world.show_part(part, False)
        if self.whole_map:
            viewer.world.show_everything()
        viewer.world.show_flow(self.flow, self.goal)
        if len(self.classes) > 2:
            raise ValueError(f"{len(self.classes)} classes are named. Give one, or two to compare.")
        if self.classes:
            viewer.graph.show_classes(*self.classes)
        viewer.camera.show_camera(self.camera, self.image)

    def _go_to_moment(self, session: Session) -> None:
        if self.time is not None and not 0 <= self.time < math.inf:
            raise ValueError(f"The time is {self.time} s. Give seconds from the start.")
        session.prepare(self.time or 0.0)
        if self.encounter is not None:
            session.select(self._row(session))
            session.seek(telling_time(session.episode) if session.episode else session.time, False)
        elif self.time is None or not session.source.one_clock:
            session.select(*telling_moment(session.source))
        else:
            session.select(None)
        if self.time is None:
            _go_to_scan(session)
        else:
            start, end = session.span
            zero = 0.0 if session.source.one_clock else start
            if zero + self.time > end + TOLERANCE:
                raise ValueError(f"The time is {self.time:g} s, but it ends at {end - zero:g} s.")
            session.seek(zero + self.time, follow=self.encounter is None)

    def _row(self, session: Session) -> int:
        names = session.table["name"]
        rows = np.flatnonzero(names == str(self.encounter))
        if not len(rows) and not names.astype(str).str.isdecimal().any():
            rows = np.flatnonzero(np.arange(len(names)).astype(str) == str(self.encounter))
        if not len(rows):
            known = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
            raise ValueError(
                f'There is no encounter "{self.encounter}". There are: {known or "none"}.'
            )
        return int(rows[0])


def _go_to_scan(session: Session) -> None:
    """A run may keep few scans, and an old one shows legs where their owner no longer is."""
    scan = session.source.frame(session.time, session.row).scan
    if scan and session.episode and scan.time >= session.episode.span[0]:
        session.seek(scan.time, False)
