"""Where runs and scenarios meet the viewers. Qt is loaded only when something is drawn."""

import os
import shutil
import tempfile
import time
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowd.map_files import is_map
from hrsi_sim.perception import Perception
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs import tables
from hrsi_sim.runs.run import Run
from hrsi_sim.runs.sessions import LiveSession
from hrsi_sim.scenarios.scenario import BUILT_IN, Scenario, as_scenario
from qtc import Predictor
from tracking.recordings.scans import is_recording

if TYPE_CHECKING:
    from viewers.sources.base import Source

__all__ = ["open_source"]

PICTURE_SCALE = 1.5


def save_picture(run: Run, path: str | os.PathLike[str]) -> None:
    """Draw a telling encounter of a run, with no display. A file that exists is replaced."""
    import viewers

    viewers.save(open_source(run), path, scale=PICTURE_SCALE, force=True)


def save_clip(run: Run, path: str | os.PathLike[str], start: float, end: float) -> None:
    """Write the replay between two times as an MP4 or GIF file, replacing one that exists."""
    import viewers

    start = max(start, 0.0)
    clip = viewers.Clip(duration=end - start)
    viewers.save(open_source(run), path, viewers.View(time=start), clip=clip, force=True)


def open_source(
    what: Any,
    model: Predictor | None = None,
    *,
    seed: int = 0,
    run_code: bool = False,
    perception: Perception | None = None,
    **reading: Any,
) -> "Source":
    """As `viewers.open_source`, and also a run's folder, or a scenario to follow live.

    Args:
        what: the thing to open.
        model: judges encounters that have not been judged yet, in place of the default one.
        seed: of a scenario.
        run_code: whether a scenario may name classes of a user's, as that runs their code.
        perception: parts that replace the default ones.
        **reading: further arguments of `viewers.open_source`.

    Returns:
        A source for the viewer's widgets and exports.
    """
    import viewers

    if isinstance(what, str | os.PathLike):
        path = Path(what)  # its `exists` raises on written states too long for a file's name
        if path.name == tables.MANIFEST or os.path.lexists(path / tables.MANIFEST):
            what = Run.open(path if path.is_dir() else path.parent)
        elif names_a_map(path):
            raise ValueError(f"{path} is a map, which has a window of its own: hrsi view {path}")
        elif path.suffix.lower() in (".pgm", ".png") and path.is_file():
            raise ValueError(f"{path} is an image. To view a map, name its YAML file.")
        elif _is_scenario(path):
            what = Scenario.load(what)
    if isinstance(what, Scenario):
        if what.own_code and not run_code:
            raise ValueError(
                f"{what.name} names the class {what.own_code[0]}, and following it live runs that "
                "code. If you trust it, use `hrsi view --run-code`."
            )
        what = LiveRun(as_scenario(what, perception, model), seed)
        model = what.predictor
    return viewers.open_source(what, model, perception=perception, **reading)


def names_a_map(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and is_map(path)


def _is_scenario(path: Path) -> bool:
    """A YAML file, or the name of a built-in scenario that no file has."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return not is_recording(path)
    return not os.path.lexists(path) and os.path.lexists(BUILT_IN / f"{path}.yaml")


class LiveRun(Run):
    """A run that is simulated when a viewer asks for more, into a folder that goes with it."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        pipeline, path = Pipeline(scenario, seed), Path(tempfile.mkdtemp(prefix="hrsi-live-"))
        weakref.finalize(self, shutil.rmtree, path, ignore_errors=True)
        self.predictor = pipeline.predictor
        self._session = LiveSession(pipeline, seed, path)
        assert self._session.folder
        super().__init__(path, self._session.folder.manifest)

    def advance(self, until: float, patience: float) -> None:
        """Simulate towards `until`, for up to `patience` seconds of the wall clock."""
        world, deadline = self._session.world, time.perf_counter() + patience
        while self.simulated_seconds < until and not self.finished:
            self._session.step()
            if world.time > world.scenario.duration - 1e-6:
                self._session.close()
            self.simulated_seconds = self._manifest.simulated_seconds
            self.finished = self._manifest.finished
            if time.perf_counter() > deadline:
                return
