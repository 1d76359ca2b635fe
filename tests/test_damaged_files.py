"""Whatever befalls a file, its reader gives a result or an error that names a file.

Tables, maps, models and bags have such tests beside their others. To search for longer, add
`--hypothesis-profile fuzz`.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hrsi_sim
import qtc
import tracking
from hrsi_sim.checks.running import _read as read_checks
from hrsi_sim.live.trials import Trial, compare_trials, read_trials
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints
from hrsi_sim.scenarios.arrangements import Description
from hrsi_sim.scenarios.hardware import SHIPPED, RobotFile
from hrsi_sim.scenarios.scenario import BUILT_IN
from hrsi_sim.settings.durations import parse_duration
from hrsi_sim.sweeps.plan import read_sweep
from tracking.scorers import BoostedTrees

pytestmark = [
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

ROOT = Path(__file__).parents[1]
WORD = re.compile(r'"[^"\n]*"|[\w.-]+|\[[^][]*\]|\{[^{}]*\}')
SCRAPS = st.sampled_from(
    [
        *("", "null", "0", "-1", "0.5", "1e308", "NaN", "Infinity", "9" * 30, "9" * 5000, "true"),
        *(
            "[]",
            "{}",
            "[[1]]",
            "[0, 0]",
            '{"a": 1}',
            '""',
            '"x"',
            '"\\u0000"',
            '"\\ud800"',
            "\u00b2",
        ),
        *("*a", "&a", "<<", "!!binary", "?", ":", ",", '"', "\n", "a.b.c", "..", "x" * 300),
    ]
)
QUICK = settings(max_examples=settings.default.max_examples // 2)


def read_run(path):
    run = hrsi_sim.Run.open(next(each for each in path.parents if each.name == "run"))
    return [run.table(name) for name in ("truth", "states", "events")], run.scan_at(1.0)


def read_index(path):
    return qtc.Dataset.load(path).intention_starts


def read_periodic(path):
    assert np.isfinite(hrsi_sim.PeriodicModel.load(path).predict([0.0, 1e5])).all()


TEXTS = {
    "month.yaml": hrsi_sim.Scenario.load,
    "terminal.yaml": hrsi_sim.Scenario.load,
    "coffee_break.yaml": hrsi_sim.Scenario.load,
    "desk.yaml": Description.load,
    "p2at.yaml": RobotFile.load,
    "trial-1.json": lambda path: compare_trials(read_trials(path.parent)),
    "sweep.yaml": read_sweep,
    "patrol_checks.yaml": lambda path: list(read_checks(path)),
    "set/index.csv": read_index,
    "periodic.json": read_periodic,
    "legs.json": BoostedTrees.load,
    "run/run.json": read_run,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    for source in BUILT_IN, SHIPPED, ROOT / "examples":
        for name in TEXTS.keys() & {path.name for path in source.iterdir()}:
            shutil.copy(source / name, folder)
    sweep = "scenario: corridor\nseeds: 2\nset: {step: 0.05}\nvary: {people.count: [1, 2]}\n"
    (folder / "sweep.yaml").write_text(sweep + "plot: [mota]\nmodel: null\nduration: 1min\n")
    shutil.copytree(ROOT / "tests/stored/dataset-1", folder / "set")
    words = dict.fromkeys(["scenario", "participant", "role", "mode", "scheme"], "a")
    trial = Trial(seed=0, completed=True, log=[(0.0, "gate", 1.0, 2.0)], **words)
    trial.save(folder).rename(folder / "trial-1.json")
    hours = np.arange(400) * 3600.0
    hrsi_sim.PeriodicModel().fit(hours, hours % 86400 < 30000).save(folder / "periodic.json")
    trees = json.loads((ROOT / "tracking/leg_trees.json").read_text())
    few = {name: trees[name][:1] for name in ("leg", "together")}
    (folder / "legs.json").write_text(json.dumps(trees | few))
    hrsi_sim.simulate(hrsi_sim.Scenario.load("corridor"), 0, 2.0, folder / "run")
    return folder


def read_damaged(path, content, read, folder):
    whole = path.read_bytes()
    path.write_bytes(content)
    try:
        read(path)
    except (ValueError, OSError) as error:
        assert str(folder) in str(error)
    finally:
        path.write_bytes(whole)


@pytest.mark.parametrize("name", TEXTS)
def test_the_samples_themselves_are_sound(folder, name):
    assert (folder / name).stat().st_size
    TEXTS[name](folder / name)


@pytest.mark.parametrize("name", TEXTS)
@QUICK
@given(edits=st.lists(st.tuples(st.integers(0, 9999), SCRAPS), min_size=1, max_size=2))
def test_text_with_other_words_in_it(folder, name, edits):
    text = re.sub(r"#.*", "", (folder / name).read_text("utf-8"))
    for place, scrap in edits:
        word = WORD.search(text, place * 7919 % max(len(text), 1)) or WORD.search(text)
        text = text[: word.start()] + scrap + text[word.end() :] if word else scrap + " "
    read_damaged(folder / name, text.encode(), TEXTS[name], folder)


@pytest.fixture(scope="module")
def binaries(folder):
    pipeline = Pipeline(hrsi_sim.Scenario.load("corridor"), 0, predict=False)
    Checkpoints(pipeline).save(folder / "checkpoint.zip", 0)
    return {
        "checkpoint.zip": lambda path: Checkpoints(pipeline).load(path),
        "run/truth/000000.parquet": read_run,
        "run/scans/000000.parquet": read_run,
    }


@pytest.mark.parametrize("kind", range(3))
@QUICK
@given(place=st.integers(-300, 300) | st.integers(0, 10**6), junk=st.binary(min_size=1, max_size=3))
def test_other_bytes_in_a_binary_file(folder, binaries, kind, place, junk):
    name, read = list(binaries.items())[kind]
    content = bytearray((folder / name).read_bytes())
    place %= len(content)
    content[place : place + len(junk)] = junk
    read_damaged(folder / name, content, read, folder)


@given(st.text("0123456789.e-+ dhmsinw_\u00b2", max_size=12))
def test_any_text_is_a_duration_or_is_called_none(text):
    try:
        assert 0 < parse_duration(text) <= 1e9
    except ValueError as error:
        assert "give a duration" in str(error)


@given(
    st.lists(st.floats(), max_size=5),
    st.tuples(*[st.floats()] * 4),
    st.none() | st.tuples(*[st.floats(width=32)] * 3),
)
@example([1.0], (0.0, np.inf, 0.0, 2.0), None)
@example([1.0], (np.nan, 0.1, 0.0, 2.0), None)
def test_any_numbers_are_a_scan_or_an_error_that_names_it(ranges, fan, pose):
    try:
        assert np.isfinite(tracking.Scan(7.0, np.array(ranges), *fan, pose=pose).points()).all()
    except ValueError as error:
        assert str(error).startswith("scan at 7.0 s")
