"""Simulate, perceive and record."""

import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path

from hrsi_sim.experiments.pipeline import Pipeline
from hrsi_sim.experiments.recorder import Recorder
from hrsi_sim.experiments.run import Run
from hrsi_sim.experiments.run_folder import RunFolder, check_vacant
from hrsi_sim.scenarios import Scenario
from qtc import EncounterClassifier

PROGRESS_STEPS = 100  # between reports


def simulate(
    scenario: Scenario,
    seed: int = 0,
    duration: float | str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    model: EncounterClassifier | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Run:
    """Run a scenario for `duration` (by default its own), and store the run in the folder `out`.

    Without `out`, the run lives in a temporary folder for as long as the result is in use.
    `force` replaces an earlier run. `progress` is called with the fraction done.
    """
    if out is None:
        return _simulate_temporarily(scenario, seed, duration, model, progress)
    check_vacant(Path(out), force)
    if duration is not None:
        scenario = scenario.changed({"duration": duration})
    model = model or EncounterClassifier.default()
    classes = [str(name) for name in model.classes_]
    pipeline = Pipeline(scenario, seed, model)
    recorder = Recorder(scenario, classes)
    folder = RunFolder(Path(out), seed, classes)
    folder.begin(scenario, pipeline.world.site, model)

    world, steps = pipeline.world, math.ceil(scenario.duration / scenario.step - 1e-6)
    while not folder.manifest.finished:
        chunk_end = (folder.manifest.chunks + 1) * folder.manifest.chunk_seconds
        for done in range(world.steps, min(math.floor(chunk_end / scenario.step + 1e-6), steps)):
            recorder.add(pipeline.step())
            if progress and done % PROGRESS_STEPS == 0:
                progress(done / steps)
        if world.steps == steps:
            recorder.add_encounters(pipeline.finish())
        folder.append(recorder.drain(), world.time, finished=world.steps == steps)
    if progress:
        progress(1.0)
    return Run.open(out)


def _simulate_temporarily(
    scenario: Scenario,
    seed: int,
    duration: float | str | None,
    model: EncounterClassifier | None,
    progress: Callable[[float], None] | None,
) -> Run:
    folder = tempfile.mkdtemp(prefix="hrsi-run-")
    try:
        run = simulate(scenario, seed, duration, folder, model=model, progress=progress)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(run, shutil.rmtree, folder, ignore_errors=True)
    return run
