"""Simulate, perceive and record."""

import math
import os
import tempfile
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from hrsi_sim.collector import collection_paused
from hrsi_sim.perception import Perception
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs import tables
from hrsi_sim.runs.checkpoint import Checkpoints
from hrsi_sim.runs.folder import RunFolder
from hrsi_sim.runs.recorder import Recorder
from hrsi_sim.runs.run import Run
from hrsi_sim.scenarios.scenario import ScenarioLike, as_scenario
from hrsi_sim.sensors import Sensor
from hrsi_sim.settings.parts import Passed
from qtc import Predictor
from qtc.storage import locked

PROGRESS_BATCHES = 5  # between reports
CHECKPOINT_INTERVAL = 3.0  # s of the wall clock, at the least; it changes no result


def simulate(
    scenario: ScenarioLike,
    seed: int = 0,
    duration: float | str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    model: Predictor | None = None,
    force: bool = False,
    resume: bool = False,
    progress: Callable[[float], None] | None = None,
    sensors: Sequence[Sensor] = (),
    perception: Perception | None = None,
) -> Run:
    """Run a scenario, and store the run.

    Args:
        scenario: itself, its file, or a built-in name.
        seed: the same seed gives the same run.
        duration: in s, or as in "8h". By default, the scenario's.
        out: a folder. Without it, the run lives in a temporary one for as long as it is in use.
        model: a predictor, in place of the scenario's.
        force: replace an earlier run.
        resume: carry on with one that was interrupted.
        progress: is called with the fraction done.
        sensors: of your own, to mount on the first robot.
        perception: parts for every robot, in place of the scenario's.

    Returns:
        The stored run, whose `table` gives the results.
    """
    scenario = as_scenario(scenario, perception, model)
    if out is None:
        with ExitStack() as cleanup:
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hrsi-run-"))
            run = simulate(scenario, seed, duration, scratch, progress=progress, sensors=sensors)
            weakref.finalize(run, cleanup.pop_all().close)
        return run
    folder = RunFolder(Path(out))
    stored = folder.stored_run(force, resume)
    if stored and duration is None:
        duration = stored.scenario.duration
    if duration is not None:
        scenario = scenario.changed({"duration": duration})
    choice = scenario.robot.perception.predictor
    if stored and choice.is_shipped and (earlier := stored.stored_model()):
        # A later release may ship other weights under that name.
        kept = choice.model_copy(update={"name": Passed.of(earlier, choice.name)})
        scenario = as_scenario(scenario, Perception(predictor=kept))
    pipeline = Pipeline(scenario, seed)
    for sensor in sensors:
        pipeline.world.fleet.rovers[0].mount(sensor)
    recorder = Recorder(pipeline.world, pipeline.classes)
    with locked(folder.path):
        # Another process may have written here while the pipeline was being built.
        if stored := folder.stored_run(force, resume):
            folder.reopen(stored, pipeline, seed)
        else:
            folder.begin(pipeline, seed)
        if not folder.manifest.finished:
            _record(pipeline, recorder, folder, progress or (lambda _: None))
    if progress:
        progress(1.0)
    return Run.open(out)


def _record(
    pipeline: Pipeline, recorder: Recorder, folder: RunFolder, progress: Callable[[float], None]
) -> None:
    """Step from the last checkpoint to the end, one chunk at a time."""
    world, scenario = pipeline.world, pipeline.world.scenario
    checkpoint, saved_at = folder.path / tables.CHECKPOINT, -math.inf
    checkpoints = Checkpoints(pipeline)
    chunk = checkpoints.load(checkpoint) if checkpoint.exists() else 0
    steps = max(math.ceil(scenario.duration / scenario.step - 1e-6), 1)
    while world.steps < steps:
        chunk_end = (chunk + 1) * scenario.record.chunk
        last = min(math.floor(chunk_end / scenario.step + 1e-6), steps)
        while world.steps < last:
            progress(world.steps / steps)
            _advance(pipeline, recorder, last)
        if world.steps == steps:
            recorder.add_encounters(pipeline.finish())
        folder.write_chunk(chunk, recorder.drain(), world.time, finished=world.steps == steps)
        chunk += 1
        due = time.monotonic() > saved_at + CHECKPOINT_INTERVAL
        if world.steps < steps and due:
            checkpoints.save(checkpoint, chunk)
            saved_at = time.monotonic()
    checkpoint.unlink(missing_ok=True)


def _advance(pipeline: Pipeline, recorder: Recorder, last: int) -> None:
    world = pipeline.world
    for _ in range(PROGRESS_BATCHES):
        if world.at_rest:
            world.skip(min(recorder.next_step_kept(), last) - 1)
        with collection_paused():  # or a batch's steps would be searched, and all else after them
            for step in pipeline.steps(last - world.steps):
                recorder.add(step)
        if world.steps == last:
            return
