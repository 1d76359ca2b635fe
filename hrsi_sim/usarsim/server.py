"""A scenario's world, stepped for its clients in real time or in lock step."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

from hrsi_sim.pacing import Pacer
from hrsi_sim.perception.rehearsal import rehearse
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.sessions import LiveSession, Out, check_out
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.hardware import RobotFile
from hrsi_sim.usarsim.connection import LOCAL, bind
from hrsi_sim.usarsim.hub import STREAM_RATE, Hub
from hrsi_sim.usarsim.image_port import ImagePort
from hrsi_sim.usarsim.players import RobotPlayer
from hrsi_sim.usarsim.spawning import Spawner
from hrsi_sim.usarsim.syntax import Request
from hrsi_sim.usarsim.tiles import ImageSettings

LONGEST_WAIT = 0.05  # s before it looks whether it should stop


class Server:
    """Serves a scenario to USARSim clients.

    It listens once it is built. `run` serves; a `with` block does so in the background.

    Args:
        scenario: the world.
        seed: fixes its randomness.
        port: 0 takes any that is free.
        host: the address to listen on.
        lock_step: whether the world waits for its clients.
        patience: seconds for which lock step waits for one client.
        speed: of the clock, in times real time.
        robots: robot files that clients can ask for by name.
        patrol: whether the scenario's own robots stay in the world.
        nearest: whether a robot that has no room is moved to where it has.
        note: is told who joins, leaves or errs.
        steer_left: whether a positive FrontSteer turns a car to the left.
        out: a folder to store the session in as a run.
        force: whether to replace an earlier run there.
        image_port: with it, every client's robot has a rendered camera, whose pictures are served
            there.
        images: how those pictures are served.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        *,
        port: int = 3000,
        host: str = LOCAL,
        lock_step: bool = False,
        patience: float = 5.0,
        speed: float = 1.0,
        robots: Sequence[str | os.PathLike[str]] = (),
        patrol: bool = False,
        nearest: bool = False,
        note: Callable[[str], None] = lambda _: None,
        steer_left: bool = False,
        out: Out = None,
        force: bool = False,
        image_port: int | None = None,
        images: ImageSettings | None = None,
    ) -> None:
        if not patience > 0:
            raise ValueError(f"The patience is {patience}. Give seconds above zero.")
        if image_port == port != 0:
            raise ValueError(f"The port and the image port are both {port}. Give each its own.")
        self._pacer = Pacer(scenario.step, speed)
        self._lock_step, self._patience, self._note = lock_step, patience, note
        self._stopping = threading.Event()
        self._waiting_since = math.inf
        hardware = [RobotFile.load(source) for source in robots]
        check_out(out, force)
        with ExitStack() as cleanup:
            listener = cleanup.enter_context(bind(host, port))
            second = None if image_port is None else cleanup.enter_context(bind(host, image_port))
            pipeline = _prepare(scenario, seed, patrol, is_stored=out is not None)
            self._world = pipeline.world
            spawner = Spawner(self._world, hardware, nearest, steer_left, cameras=bool(second))
            self._session = LiveSession(pipeline, seed, out, force, guests=True)
            self._warm_up(spawner)
            pictures = ImagePort(second, images or ImageSettings(), note) if second else None
            self._hub = Hub(listener, self._world, spawner, lock_step, note, pictures)
            self._listeners = cleanup.pop_all()
        self.host, self.port = listener.getsockname()[:2]
        self.image_port: int | None = second.getsockname()[1] if second else None

    @property
    def simulated_seconds(self) -> float:
        return self._world.time

    @property
    def clients_served(self) -> int:
        return self._hub.served

    @property
    def seconds_lost(self) -> float:
        """How far it has fallen behind the wall clock for good."""
        return self._pacer.lost

    def run(self, duration: float = math.inf) -> None:
        """Serve until `stop`, or until the simulated time is `duration`. Then close."""

        def is_over() -> bool:
            return self._stopping.is_set() or self._world.time > duration - 1e-6

        self._pacer.restart()
        try:
            while not is_over():
                if self._lock_step:
                    self._hub.poll(LONGEST_WAIT)
                    self._take_turn()
                else:
                    self._hub.poll(min(self._pacer.time_to_spare, LONGEST_WAIT))
                    self._pacer.catch_up(lambda: is_over() or self._step())
        finally:
            self._hub.drop_all()
            self._listeners.close()
            self._session.close()

    def stop(self) -> None:
        """Ask the server to stop. It may be called from another thread."""
        self._stopping.set()

    def __enter__(self) -> Self:
        self._thread = ThreadPoolExecutor(1, "hrsi-serve")
        self._serving: Future[None] = self._thread.submit(self.run)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.shutdown()
        self._serving.result()

    def _step(self) -> bool:
        self._session.step()
        return self._hub.publish()

    def _take_turn(self) -> None:
        """Advance to the next report once every client has moved, or has been waited for enough."""
        players, now = self._hub.players, time.monotonic()
        if not any(client.has_moved for client in players):
            self._waiting_since = math.inf
            return
        self._waiting_since = min(self._waiting_since, now)
        if late := [client for client in players if not (client.has_moved or client.is_idle)]:
            if now < self._waiting_since + self._patience:
                return
            for client in late:
                client.is_idle = True
                self._note(f"{client.name} is silent, and is not waited for until it moves again.")
        self._waiting_since = math.inf
        while not self._step():
            pass

    def _warm_up(self, spawner: Spawner) -> None:
        """Take the first turn with a robot in it, so that no client waits for the compiler."""
        guest = spawner.spawn(Request("INIT", {"classname": "P2DX"}))
        assert isinstance(guest, RobotPlayer)
        for camera in guest.cameras.values():
            camera.colour()
        self._session.seating.leave_out_present_guests()
        while self._world.time < 1 / STREAM_RATE - 1e-6:
            self._session.step()
        self._world.fleet.remove(guest.body)


def _prepare(scenario: Scenario, seed: int, patrol: bool, is_stored: bool) -> Pipeline:
    pipeline = Pipeline(scenario, seed, predict=patrol or is_stored)
    for rover in () if patrol else pipeline.world.fleet.rovers:
        pipeline.world.fleet.remove(rover)
    if is_stored:
        rehearse(scenario.robot.perception, pipeline.predictor)
    return pipeline
