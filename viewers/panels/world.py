"""The world from above."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from viewers import painting as paint
from viewers.painting import brush, pen
from viewers.panels.canvas import Canvas, Projection
from viewers.panels.floor import FloorImage
from viewers.panels.flow import Flow
from viewers.panels.legend import Key
from viewers.panels.panel import Panel
from viewers.panels.world_painter import PERSONAL_SPACE, WorldPainter
from viewers.session import Session
from viewers.sources.base import TOLERANCE, Bodies, Episode

PARTS = (
    "scan",
    "legs",
    "people",
    "tracks",
    "trails",
    "personal space",
    "groups",
    "kinds",
    "forecast",
)
SMALLEST_VIEW = np.array([9.0, 6.0])  # m
MARGIN = 1.4  # m around an encounter
INSET_SHARE = 0.22  # of the view, for the small map
NOTHING_OPEN = "Drop a run, a file or a data set here, or use the File menu."
PICKING_DISTANCE = 0.6  # m
LONGEST_BAR = 70  # px of the scale bar, and between the lines of the grid
MAP_BORDER = 0.3  # m


class WorldPanel(Panel):
    """Keeps the chosen encounter or the robot in view until the user moves the view."""

    def __init__(self, session: Session) -> None:
        self.canvas = Canvas(axes=False)
        super().__init__(session, "World", self.canvas)
        self.parts = set(PARTS)
        self.following = True
        self.flow: Flow | None = None
        self._floor: FloorImage | None = None
        self._framed: np.ndarray | None = None  # the corners that the view was last fitted to
        self._spare = np.zeros(2)  # m of that area which may go out of view
        self.canvas.view.setAspectLocked()
        self.canvas.view.setLimits(minXRange=0.5, maxXRange=1e5)
        self.canvas.view.sigRangeChangedManually.connect(self._let_go)
        self.canvas.view.sigResized.connect(self._refit)
        self.canvas.add_layer(self._draw_ground, still=True)
        self._moving = self.canvas.add_layer(self._draw_moving)
        self.canvas.add_layer(self._draw_scale_and_inset, still=True)
        self.canvas.pointed.connect(self._pick)
        self.canvas.right_clicked.connect(self._set_goal)
        self.canvas.describe = self._describe
        self.follow_session()

    def show_part(self, part: str, shown: bool) -> None:
        """Show or hide a part of the picture, such as "scan", "legs" or "tracks"."""
        self.parts = self.parts | {part} if shown else self.parts - {part}
        self._show_legend()
        self.canvas.redraw()

    def show_flow(self, layer: str | None, goal: ArrayLike | None = None) -> None:
        """Draw one layer of the flow field, or "sum", for a person who heads for `goal`."""
        if layer is None:
            self.flow = None
        else:
            earlier = self.flow.goal if self.flow else None
            self.flow = Flow(self.session.source, layer, earlier if goal is None else goal)
        self._show_legend()
        self._moving.update()

    def follow(self) -> None:
        """Keep the action in view."""
        self.following = True
        self._frame_encounter()
        self.on_move()

    def show_everything(self) -> None:
        """Zoom out to the whole map and everything on it."""
        frame = self.session.frame
        points = [frame.people.positions, frame.tracks.positions, frame.robots[:, :2]]
        points += [self._floor.corners] if self._floor else []
        points += [frame.scan.points()] if frame.scan else []
        self.following = False
        self._fit(np.vstack(points), margin=MAP_BORDER)

    def on_open(self) -> None:
        source = self.session.source
        self._paint_floor()
        self.flow = None
        self.note.set_text(source.name if source.contents else NOTHING_OPEN)
        self.show_everything()
        self.following = True

    def on_select(self) -> None:
        self._frame_encounter()
        self.canvas.redraw()

    def on_theme(self) -> None:
        self._paint_floor()
        self._show_legend()
        self.canvas.apply(self.session.theme)

    def on_move(self) -> None:
        robots, view = self.session.frame.robots, self.canvas.projection
        if self.following and len(robots) and not self._in_encounter():
            centre, half = (view.low + view.high) / 2, (view.high - view.low) / 2
            if (np.abs(robots[0, :2] - centre) > 0.8 * half).any():
                self._fit(robots[:1, :2], margin=0.6 * SMALLEST_VIEW.max())
        elif self.following:
            self._frame_encounter()
        self._show_legend()
        self._moving.update()

    def _paint_floor(self) -> None:
        grid = self.session.source.grid
        self._floor = FloorImage(grid, self.session.theme) if grid else None

    def _in_encounter(self) -> bool:
        episode = self.session.episode
        if not (episode and episode.paths):
            return False
        start, end = episode.paths.times[[0, -1]]
        return bool(start - TOLERANCE <= self.session.time <= end)

    def _shown_episode(self) -> Episode | None:
        return self.session.episode

    def _frame_encounter(self) -> None:
        episode = self.session.episode
        if self.following and episode and episode.paths:
            self._fit(np.vstack([episode.paths.human_xy, episode.paths.robot_xy]), MARGIN)

    def _fit(self, points: np.ndarray, margin: float) -> None:
        points = points[np.isfinite(points).all(axis=1)]
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
        half = np.maximum((high - low) / 2 + margin, SMALLEST_VIEW / 2)
        corners = (low + high) / 2 + np.array([-half, half])
        if self._framed is None or not np.array_equal(corners, self._framed):
            self._framed, self._spare = corners, half - (high - low) / 2 - margin
            self._refit()

    def _refit(self) -> None:
        """Fill the view with the framed area, and show as little as possible beyond the map."""
        if self._framed is None:
            return
        low, high = self._framed
        pixels = np.maximum([self.canvas.view.width(), self.canvas.view.height()], 1.0)
        half = pixels * ((high - low) / pixels).max() / 2
        centre = (low + high) / 2
        if self._floor:
            corners = self._floor.corners
            edges = corners.min(axis=0) - MAP_BORDER, corners.max(axis=0) + MAP_BORDER
            on_map = np.median([edges[0] + half, centre, edges[1] - half], axis=0)
            slack = half - (high - low) / 2 + self._spare
            centre = np.clip(on_map, centre - slack, centre + slack)
        x_range, y_range = np.transpose([centre - half, centre + half])
        self.canvas.view.setRange(xRange=x_range, yRange=y_range, padding=0)

    def _let_go(self) -> None:
        self.following, self._framed = False, None

    def _pick(self, pixel: QPointF) -> None:
        """Choose the encounter with the person or track under the pointer."""
        session, view = self.session, self.canvas.projection
        reach = max(PICKING_DISTANCE, 8 / view.scale[0])
        for column, bodies in (("track", session.frame.tracks), ("person", session.frame.people)):
            distances = np.hypot(*(bodies.positions - view.units(pixel)).T)
            if session.source.one_clock and len(distances) and distances.min() < reach:
                theirs = session.table[session.table[column] == bodies.ids[distances.argmin()]]
                if column == "track" and "robot" in theirs:  # each robot numbers its own
                    theirs = theirs[theirs["robot"] == session.entry.get("robot", 0)]
                if len(theirs):
                    times = np.clip(session.time, theirs["start"], theirs["end"])
                    row = (times - session.time).abs().idxmin()
                    session.select(int(row), float(times[row]))
                    return
        self._pick_on_path(view.units(pixel), reach)

    def _pick_on_path(self, xy: np.ndarray, reach: float) -> None:
        """Go to when either agent was at this place."""
        episode = self.session.episode
        if episode and (paths := episode.paths):
            distances = np.linalg.norm([paths.human_xy - xy, paths.robot_xy - xy], axis=2)
            if np.nanmin(distances) < reach:
                frame = np.nanargmin(distances) % len(paths.times)
                self.session.seek(float(paths.times[frame]), follow=False)

    def _set_goal(self, pixel: QPointF) -> None:
        if flow := self.flow:
            goal = self.canvas.projection.units(pixel)
            self.session.attempt(lambda: self.show_flow(flow.layer, goal))

    def _describe(self, pixel: QPointF) -> str:
        return "x {:.2f} m, y {:.2f} m".format(*self.canvas.projection.units(pixel))

    def _show_legend(self) -> None:
        theme, parts, has = self.session.theme, self.parts, self.session.source.contents
        keys = {
            "robot": Key("square", theme.robot, "robot"),
            "human": Key("disc", theme.human, "human"),
            "people": Key("disc", theme.bystander, "others"),
            "scan": Key("dots", theme.scan, "scan"),
            "legs": Key("dots", theme.text, "legs"),
            "tracks": Key("ring", theme.track, "track, 95% region"),
            "personal space": Key("halo", theme.human, "personal space (0.45, 1.2 m)"),
            "groups": Key("halo", theme.group, "group"),
            "forecast": Key("dots", theme.forecast, "forecast for 2 s"),
        }
        hidden = set(PARTS) - parts
        shown = [keys[name] for name in has if name not in hidden]
        self.legend.show_keys(shown + (self.flow.keys(theme) if self.flow else []), theme.muted)

    def _draw_floor(self, painter: QPainter) -> None:
        theme, view = self.session.theme, self.canvas.projection
        painter.fillRect(view.box, brush(theme.solid if self._floor else theme.floor))
        if self._floor:
            self._floor.draw(painter, view)
        else:
            _draw_grid(painter, view, theme.line)

    def _draw_ground(self, painter: QPainter) -> None:
        self._draw_floor(painter)
        episode = self.session.episode
        if episode and (paths := episode.seen_paths) and "trails" in self.parts:
            WorldPainter(painter, self.canvas.projection, self.session.theme).paths(paths)

    def _draw_moving(self, painter: QPainter) -> None:
        session, parts, theme = self.session, self.parts, self.session.theme
        frame, episode = session.frame, self._shown_episode()
        draw = WorldPainter(painter, self.canvas.projection, theme)
        going_on = self._in_encounter()
        person, track = (session.entry[name] if going_on else -1 for name in ("person", "track"))
        both = episode.positions_at(session.time) if episode else None
        has_truth = "people" in parts and len(frame.people.ids) > 0
        if self.flow:
            self.flow.draw(painter, self.canvas.projection, frame, theme)
        draw.fixtures(frame.fixtures)
        if frame.scan and "scan" in parts:
            draw.scan(frame.scan)
        if has_truth and "groups" in parts:
            draw.groups(frame.people, frame.identities)
        if "personal space" in parts:
            for xy in self._intruded_upon(person):
                draw.personal_space(xy, theme.bystander)
            if both:
                draw.personal_space(both[0], theme.human)
        if "trails" in parts:
            if has_truth:
                draw.trails(frame.people, theme.bystander, skipped=person)
            elif "tracks" in parts:
                draw.trails(frame.tracks, theme.track, skipped=track)
            if going_on and episode and episode.seen_paths:
                draw.paths(episode.seen_paths, session.time)
        if (
            both
            and episode
            and "forecast" in parts
            and (ahead := episode.forecast_at(session.time))
        ):
            draw.forecast(ahead)
        if both:
            draw.link(*both)
        if has_truth:
            draw.people(frame.people, person, frame.identities)
        if both and "people" in parts and person not in frame.people.ids:
            draw.people(Bodies(np.array([person]), both[0][None], np.zeros((1, 2))), person, {})
        if "tracks" in parts:
            draw.tracks(frame.tracks, with_velocity=not has_truth)
        if "legs" in parts:
            draw.legs(frame.legs)
        radii = session.source.robot_radius if frame.robot_radii is None else frame.robot_radii
        draw.robots(frame.robots, radii)
        if has_truth and "kinds" in parts:
            draw.kinds(frame.people, frame.identities)

    def _intruded_upon(self, skipped: int) -> np.ndarray:
        """The people whose personal space a robot is in."""
        people, robots = self.session.frame.people, self.session.frame.robots
        distances = np.linalg.norm(people.positions[:, None] - robots[:, :2], axis=2)
        near = (distances < PERSONAL_SPACE[-1] + self.session.source.robot_radius).any(axis=1)
        return people.positions[near & (people.ids != skipped)]

    def _draw_scale_and_inset(self, painter: QPainter) -> None:
        theme, view = self.session.theme, self.canvas.projection
        metres = _round_length(LONGEST_BAR / view.scale[0])
        text, length = f"{metres:g} m", metres * view.scale[0]
        plate = QRectF(8, view.box.bottom() - 28, length + paint.text_width(text) + 22, 20)
        paint.draw_box(painter, plate, brush(theme.card, 0.9), pen(theme.line))
        painter.setPen(pen(theme.text, 2))
        painter.drawLine(QLineF(15, plate.center().y(), 15 + length, plate.center().y()))
        paint.draw_text(painter, plate.adjusted(0, 0, -6, 0), text, theme.text, paint.RIGHT)
        if self._floor:
            self._draw_inset(painter, self._floor, view)

    def _draw_inset(self, painter: QPainter, floor: FloorImage, view: Projection) -> None:
        """The whole map, small, with the part in view marked."""
        low, high = floor.corners.min(axis=0), floor.corners.max(axis=0)
        if np.prod(np.minimum((view.high - view.low) / (high - low), 1)) > 0.6:
            return
        room = np.array([view.box.width(), 1.2 * view.box.height()]) * INSET_SHARE
        width, height = (high - low) * (room / (high - low)).min()
        box = self._quietest_corner(view, width, height)
        theme, small = self.session.theme, Projection(box, *np.transpose([low, high]))
        paint.draw_box(painter, box.adjusted(-4, -4, 4, 4), brush(theme.card), pen(theme.line))
        floor.draw(painter, small)
        seen = QRectF(small.point(view.low), small.point(view.high)).normalized() & box
        paint.draw_box(painter, seen, brush(theme.robot, 0.18), pen(theme.robot, 1.2), 1)

    def _quietest_corner(self, view: Projection, width: float, height: float) -> QRectF:
        """The place farthest from the chosen encounter. The scale bar has the fourth corner."""
        room = view.box.adjusted(12, 12, -12 - width, -12 - height)
        corners = np.array(
            [at.toTuple() for at in (room.bottomRight(), room.topRight(), room.topLeft())]
        )
        episode, best = self.session.episode, 0
        if episode and episode.paths:
            passed = view.pixels(np.vstack([episode.paths.human_xy, episode.paths.robot_xy]))
            centres = corners + np.array([width, height]) / 2
            distances = np.linalg.norm(passed - centres[:, None], axis=2)
            best = int(np.nanmin(distances, axis=1).argmax())
        return QRectF(corners[best, 0], corners[best, 1], width, height)


def _round_length(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on that is no more than `most`."""
    decade = 10.0 ** math.floor(math.log10(most))
    return max(step * decade for step in (1, 2, 5) if step * decade <= most * (1 + 1e-9))


def _draw_grid(painter: QPainter, view: Projection, ink: str) -> None:
    spacing, box = _round_length(LONGEST_BAR / view.scale[0]), view.box
    painter.setPen(pen(ink, 1, 0.5))
    for axis in (0, 1):
        for value in np.arange(view.low[axis] // spacing * spacing, view.high[axis], spacing):
            x, y = view.pixels(np.array([value, value]))
            ends = (box.left(), y, box.right(), y) if axis else (x, box.top(), x, box.bottom())
            painter.drawLine(QLineF(*ends))
