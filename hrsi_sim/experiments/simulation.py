"""Simulate, perceive and record."""

import math
import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path

from hrsi_sim.experiments import tables
from hrsi_sim.experiments.checkpoint import load_checkpoint, save_checkpoint
from hrsi_sim.experiments.pipeline import Pipeline
from hrsi_sim.experiments.recorder import Recorder
from hrsi_sim.experiments.run import Run
from hrsi_sim.experiments.run_folder import RunFolder
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.scenario import ScenarioLike, as_scenario
from hrsi_sim.sensors import Sensor
from qtc import EncounterClassifier
from qtc.storage import locked

PROGRESS_BATCHES = 10  # between reports
CHECKPOINT_INTERVAL = 3.0  # s of the wall clock, at the least; it changes no result


def simulate(
    scenario: ScenarioLike,
    seed: int = 0,
    duration: float | str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    model: EncounterClassifier | None = None,
    force: bool = False,
    resume: bool = False,
    progress: Callable[[float], None] | None = None,
    sensors: Sequence[Sensor] = (),
) -> Run:
    """Run a scenario for `duration` (by default its own), and store the run in the folder `out`.

    Without `out`, the run lives in a temporary folder for as long as the result is in use.
    `force` replaces an earlier run, and `resume` carries on with one that was interrupted.
    `progress` is called with the fraction done. `sensors` of your own go on the first robot.
    """
    scenario = as_scenario(scenario)
    if out is None:
        return _simulate_temporarily(scenario, seed, duration, model, progress, sensors)
    folder = RunFolder(Path(out))
    stored = folder.stored_run(force, resume)
    if stored and duration is None:
        duration = stored.scenario.duration
    if duration is not None:
        scenario = scenario.changed({"duration": duration})
    if stored and model is None:
        model = EncounterClassifier.load(folder.path / tables.MODEL)
    model = model or EncounterClassifier.default()
    pipeline = Pipeline(scenario, seed, model)
    for sensor in sensors:
        pipeline.world.rover.mount(sensor)
    recorder = Recorder(pipeline.world, [str(name) for name in model.classes_])
    with locked(folder.path):
        # Another process may have written here while the pipeline was being built.
        if stored := folder.stored_run(force, resume):
            folder.reopen(stored, pipeline.world, seed, model)
        else:
            folder.begin(pipeline.world, seed, model)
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
    chunk = load_checkpoint(pipeline, checkpoint) if checkpoint.exists() else 0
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
        if world.steps < steps and due and all(each.can_be_stored for each in world.rovers):
            save_checkpoint(pipeline, chunk, checkpoint)
            saved_at = time.monotonic()
    checkpoint.unlink(missing_ok=True)


def _advance(pipeline: Pipeline, recorder: Recorder, last: int) -> None:
    world = pipeline.world
    for _ in range(PROGRESS_BATCHES):
        if world.at_rest:
            world.skip(min(recorder.next_step_kept(), last) - 1)
        for step in pipeline.steps(last - world.steps):
            recorder.add(step)
        if world.steps == last:
            return


def _simulate_temporarily(
    scenario: Scenario,
    seed: int,
    duration: float | str | None,
    model: EncounterClassifier | None,
    progress: Callable[[float], None] | None,
    sensors: Sequence[Sensor],
) -> Run:
    folder = tempfile.mkdtemp(prefix="hrsi-run-")
    try:
        run = simulate(
            scenario, seed, duration, folder, model=model, progress=progress, sensors=sensors
        )
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(run, shutil.rmtree, folder, ignore_errors=True)
    return run
