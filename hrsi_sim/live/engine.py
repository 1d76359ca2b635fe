"""The pipeline of a run, with a person at the controls."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from crowd import GridMap
from hrsi_sim.bodies.avatar import AVATAR_RADIUS
from hrsi_sim.controllers import Briefing
from hrsi_sim.live.course import GATE_RADIUS, Course
from hrsi_sim.live.pedestrian import Pedestrian
from hrsi_sim.live.pilot import MODES, Pilot
from hrsi_sim.live.trials import Trial
from hrsi_sim.live.video_link import VideoLink, check_link
from hrsi_sim.pacing import Pacer
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.sessions import LiveSession, Out, check_out
from hrsi_sim.scenarios.scenario import ALWAYS_ON, Scenario, as_scenario, driven_by
from hrsi_sim.sensors.rgbd import RgbdCamera, RgbdFrame
from hrsi_sim.settings.paths import unused_folder
from hrsi_sim.usarsim.connection import LOCAL, bind
from hrsi_sim.usarsim.hub import Hub
from hrsi_sim.usarsim.spawning import Spawner
from hrsi_sim.world.entrances import Entrances
from qtc import Encounter, Predictor
from tracking import Scan, Track

ROLES = ("robot", "person")
SCHEMES: tuple[str, ...] = ("keys", "segments", "click")
LONGEST_STEP = 0.05  # s; coarser steps feel sluggish
OWN_TRACK = 3 * AVATAR_RADIUS  # m from a walker, within which a track is theirs
CAMERA: dict[str, Any] = {"resolution": (640, 480), "rate": 30.0, "gaze": 6.0}  # if it has none


class Live:
    """A scenario in which a user drives the robot, or walks as a person.

    Tell it what the user wants, and call `step`, or `catch_up` to follow the wall clock.

    Args:
        scenario: the world.
        seed: fixes its randomness.
        role: "robot" or "person".
        mode: "direct", "safeguarded" or "waypoint".
        scheme: of the controls: "keys", "segments" or "click".
        course: the folder for timed trials.
        participant: the name under which trials are stored.
        model: the predictor, in place of the scenario's.
        port: where USARSim clients can join.
        host: the address to listen on.
        out: a folder to store the session in as a run. Each restart begins another run, in a
            numbered folder beside it.
        force: whether to replace an earlier run there.
        first_person: whether the robot is driven by its camera's picture. It is given a camera if
            it has none.
        frame_rate: the most pictures a second. It implies `first_person`.
        delay: seconds for which pictures are held back. It implies `first_person`.
    """

    modes, schemes, gate_radius = MODES, SCHEMES, GATE_RADIUS

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        *,
        role: str = "robot",
        mode: str = "safeguarded",
        scheme: str = "keys",
        course: str | os.PathLike[str] | None = None,
        participant: str = "",
        model: Predictor | None = None,
        port: int | None = None,
        host: str = LOCAL,
        out: Out = None,
        force: bool = False,
        first_person: bool = False,
        frame_rate: float | None = None,
        delay: float = 0.0,
    ) -> None:
        self.role = _checked("role", role, ROLES)
        self.mode, self.scheme = _checked("mode", mode, MODES), _checked("scheme", scheme, SCHEMES)
        check_link(frame_rate, delay)
        self.frame_rate, self.delay = frame_rate, delay
        self.first_person = bool(first_person or frame_rate or delay)
        if self.first_person and role != "robot":
            raise ValueError("A walker has no camera. Drive the robot, or walk on the map.")
        changes: dict[str, object] = {"step": min(scenario.step, LONGEST_STEP)}
        if role == "robot":  # it must not fall asleep under the driver
            changes |= ALWAYS_ON
        if self.first_person:
            scenario = scenario.model_copy(update={"robot": scenario.robot.with_camera(**CAMERA)})
        self.scenario = as_scenario(scenario, model=model).changed(changes)
        self.course: Course | None = None
        self.runs: list[Path] = []  # the folders of those that it has begun
        check_out(out, force)
        self._out, self._force = out, force
        self._session: LiveSession | None = None
        self._folder = None if course is None else Path(course)
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
        self._seed, self._participant = seed, participant
        self._pacer = Pacer(self.scenario.step)
        self._hub: Hub | None = None
        self._listener = None if port is None else bind(host, port)
        self.address = self._listener.getsockname()[:2] if self._listener else None
        self.restart()

    @property
    def time(self) -> float:
        return self._world.time

    @property
    def grid(self) -> GridMap:
        """The building, with any clutter that the robot's map lacks."""
        return self._world.premises.building

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def pose(self) -> tuple[float, float, float]:
        """Of the robot or the avatar that the user moves."""
        if isinstance(self._subject, Pedestrian):
            return *self._subject.avatar.disc[:2], self._subject.avatar.yaw
        return self._world.fleet.rovers[0].state[:3]

    @property
    def goal(self) -> tuple[float, float] | None:
        return self._subject.goal

    @property
    def held_back(self) -> bool:
        """Whether the safeguard is slowing the robot."""
        return self._subject.held_back

    @property
    def touching(self) -> bool:
        if isinstance(self._subject, Pedestrian):
            return bool(self._subject.avatar.force)
        return any(self._world.fleet.rovers[0].force)

    @property
    def robots(self) -> np.ndarray:
        """A row of x, y, yaw, speed and radius for each."""
        return np.array(
            [(*each.state[:4], each.body.radius) for each in self._world.fleet.vehicles]
        )

    @property
    def people(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ids, positions and velocities."""
        return self._moment[2:]

    @property
    def fixtures(self) -> list[np.ndarray]:
        """The outlines of the doors and furniture that are there now."""
        present, fixtures = self._world.premises.present, self.scenario.calendar.fixtures
        doors = [np.array(each.shape) for name, each in fixtures.items() if present[name]]
        scenery = self._world.scenery
        scenes = scenery.outlines().values() if scenery else ()
        return [*doors, *(piece.corners for piece in self.scenario.furniture), *scenes]

    @property
    def pictures(self) -> dict[str, RgbdFrame]:
        """By name, the frame of each of the robot's cameras that has reached the user."""
        return {name: link.shown for name, link in self._links.items()}

    def encounter(self) -> tuple[int, Encounter] | None:
        """The track and paths of the closest encounter under way. A walker is shown their own."""
        under_way = self._pipeline.robots[0].perceiver.monitor.under_way()
        gaps = {key: math.dist(each.human_xy[-1], self.pose[:2]) for key, each in under_way.items()}
        track = min(gaps, key=gaps.__getitem__, default=None)
        if track is None or (self.role == "person" and gaps[track] > OWN_TRACK):
            return None
        return track, under_way[track]

    def steer(self, right: float, up: float) -> None:
        """Each is from -1 to 1. For the robot, up is forwards; for a walker, it is the map's y."""
        if not (abs(right) <= 1 and abs(up) <= 1):
            raise ValueError(f"The direction is ({right}, {up}). Give two numbers from -1 to 1.")
        if (direction := complex(right, up)) != self._subject.direction:
            self._subject.steer(direction)
            self._note("steer" if direction else "release", right, up)

    def go_to(self, x: float, y: float) -> None:
        """Send the robot or the walker to the point (`x`, `y`) of the map, in m."""
        if not math.isfinite(x + y):
            raise ValueError(f"The goal is ({x}, {y}). Give a point on the map.")
        if isinstance(self._subject, Pedestrian):
            self._subject.go_to((x, y), self._world.crowd.grid)
        else:
            self._subject.go_to((x, y), self._world.fleet.rovers[0].believed)
        self._note("go", x, y)

    def stop(self) -> None:
        """Drop the present goal and steering."""
        if self._subject.goal or self._subject.direction:
            self._subject.stop()
            self._note("stop", 0.0, 0.0)

    def choose(self, mode: str, scheme: str) -> None:
        """Stop, and change how the robot is driven. This is refused during a trial.

        Args:
            mode: "direct", "safeguarded" or "waypoint".
            scheme: of input; "keys", "segments" or "click".
        """
        if self.course and self.course.is_running:
            raise ValueError(
                "A trial keeps its mode and scheme. Restart the course to change them."
            )
        self.mode, self.scheme = _checked("mode", mode, MODES), _checked("scheme", scheme, SCHEMES)
        self._subject.stop()
        if isinstance(self._subject, Pilot):
            self._subject.mode = mode

    def step(self) -> None:
        """The world waits for the first command of a course, so that all trials start alike."""
        course = self.course
        if course and not (course.is_running or course.is_over):
            return
        self._advance()
        if course and course.is_running:
            course.advance(self.pose[:2], self.touching, self.scenario.step)
            if course.trial.completed:
                self._end_trial()

    def catch_up(self) -> int:
        """Serve any clients, take the steps that the wall clock calls for, and say how many."""
        if self._hub:
            self._hub.poll(0.0)
        return self._pacer.catch_up(self.step)

    def resume(self) -> None:
        """After a pause, do not make up the time."""
        self._pacer.restart()

    def restart(self) -> None:
        """Begin again, with the same people. A trial under way is stored as not completed."""
        self._end_trial()
        if self._hub:
            self._hub.drop_all()
        if self._session:
            self._session.close()
        driven = self.role == "robot" and driven_by(self.scenario, self._take_the_wheel)
        self._pipeline = Pipeline(driven or self.scenario, self._seed)
        self._pipeline.robots[0].referee.is_steered = bool(driven)
        self.model = self._pipeline.predictor
        world = self._world = self._pipeline.world
        gates = world.site.waypoints[1:]
        if self.role == "person":  # they walk the robot's round the other way
            x, y = Entrances(world).nearest(tuple(gates[0]), AVATAR_RADIUS)
            self._subject: Pilot | Pedestrian = Pedestrian(world.fleet.add_avatar((x, y, 0.0)))
            gates = np.vstack([world.site.waypoints[:1], gates[:0:-1]])
        self._hub = Hub(self._listener, world, Spawner(world)) if self._listener else None
        self._session = self._new_session()
        self.scan: Scan | None = None
        self.tracks: list[Track] = []
        self._links: dict[str, VideoLink] = {}
        self._advance()
        self._links = self._connect_cameras()
        if self._folder:
            self.course = Course(gates, self.pose[:2], self._new_trial())
        self.resume()

    def close(self) -> None:
        """End any trial, hang up on the clients, and finish the stored run."""
        self._end_trial()
        if self._hub and self._listener:
            self._hub.drop_all()
            self._listener.close()
            self._hub = self._listener = None
        if self._session:
            self._session.close()

    def _new_session(self) -> LiveSession:
        if self._out is not None:
            self.runs.append(unused_folder(Path(self._out)) if self.runs else Path(self._out))
        out, has_guests = self.runs[-1] if self.runs else None, self._listener is not None
        return LiveSession(self._pipeline, self._seed, out, self._force, has_guests)

    def _connect_cameras(self) -> dict[str, VideoLink]:
        """A slow camera has no frame yet, so a copy of it takes the first."""
        rover = self._world.fleet.rovers[0]
        return {
            model.name: VideoLink(
                RgbdCamera(model, self._seed).read(self._world.fleet.surroundings(rover)),
                self.frame_rate,
                self.delay,
            )
            for model in rover.hardware.sensors.rgbd
        }

    def _take_the_wheel(self, briefing: Briefing) -> Pilot:
        self._subject = pilot = Pilot(briefing, self.mode)
        return pilot

    def _advance(self) -> None:
        if isinstance(self._subject, Pedestrian):
            self._subject.step(self.scenario.step)
        assert self._session
        step = self._session.step()[0]
        self._moment = step.moment
        if step.scan or not self._world.fleet.rovers[0].awake:
            self.scan, self.tracks = step.scan, [*step.tracks]
        for name, link in self._links.items():
            frame = step.readings.get(name)
            link.advance(self.time, frame if isinstance(frame, RgbdFrame) else None)
        self.events = self._session.events  # of this step
        if self._hub:
            self._hub.publish()

    def _note(self, kind: str, x: float, y: float) -> None:
        if course := self.course:
            if not course.trial.commands:
                course.trial = self._new_trial()
            course.note_command(kind, x, y)

    def _new_trial(self) -> Trial:
        cameras = self.scenario.robot.sensors.rgbd
        rates = (self.frame_rate, 1 / self.scenario.step, *(each.rate for each in cameras[:1]))
        return Trial(
            scenario=self.name,
            seed=self._seed,
            participant=self._participant,
            role=self.role,
            mode=self.mode if self.role == "robot" else "walking",
            scheme=self.scheme,
            first_person=self.first_person,
            frame_rate=min(filter(None, rates)) if self.first_person else 0.0,
            delay=self.delay,
        )

    def _end_trial(self) -> None:
        if self.course and self.course.is_running and self._folder:
            self.course.is_over = True
            self.course.trial.save(self._folder)


def _checked(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise ValueError(f'The {name} is "{value}". Choose from {", ".join(choices)}.')
    return value
