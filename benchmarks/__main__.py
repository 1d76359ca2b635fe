"""Measure the figures in the docs again, one benchmark at a time.

python -m benchmarks DATA --out FOLDER [--only NAME]...

DATA holds the public data sets, as the docs name them. Each benchmark's output goes to
FOLDER/NAME.txt. Staged data sets and long runs are kept in FOLDER, and used again.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

Command = tuple[str | Path, ...]  # a module and its arguments
TEST_MAPS = ("willow", "g4s_office", "stata_basement")
CONTROLLERS = ("stop-and-wait", "dynamic-window", "human-aware,use_intentions=no", "human-aware")
VALIDATION_MAPS = ("dis_b1", "collection_museum", "aachen_umic")


def classifier(data: Path, out: Path) -> list[Command]:
    def stage(name: str, count: int, seed: int, maps: tuple[str, ...]) -> list[Command]:
        options = [f"--map={path}" for each in maps for path in data.glob(f"maps/{each}/*.yaml")]
        if len(options) < len(maps):
            raise typer.BadParameter(f"{data / 'maps'} needs a folder for each of {maps}.")
        command = ("hrsi_sim", "dataset", f"--count={count}", f"--seed={seed}", *options)
        return [] if (out / name).exists() else [(*command, "--out", out / name)]

    accuracy, test, validation = "benchmarks.qtc_accuracy", out / "test", out / "validation"
    sets = [out / name for name in ("builtin", "busy", "generated", "generated-busy")]
    return [
        *stage("test", 600, 1000, TEST_MAPS),
        *stage("validation", 1200, 500, VALIDATION_MAPS),
        ("benchmarks.default_model", out, "--out", out / "rebuilt.json"),
        ("benchmarks.default_model", out, "--no-generated", "--out", out / "before.json"),
        *(
            ("hrsi_sim", "evaluate", each, *model)
            for each in (test, validation, data / "lincoln")
            for model in ((), ("--model", out / "before.json"))
        ),
        (accuracy, "simulated", test),
        (accuracy, "boosting", test, *sets),
        (accuracy, "unknown", test, sets[0]),
        (accuracy, "ablation", validation, sets[0]),
        (accuracy, "false-alarms"),
        (accuracy, "lincoln", data / "lincoln"),
    ]


def benchmarks(data: Path, out: Path) -> dict[str, list[Command]]:
    plain = "pipeline qtc_speed crowd_speed tracking_speed difficulty people_search contacts"
    crowd = ("benchmarks.crowd_validation", data, "--out")
    return {
        **{name: [(f"benchmarks.{name}",)] for name in (*plain.split(), "limits", "growth")},
        "classifier": classifier(data, out),
        "crowd_validation": [
            (*crowd, out / "crowd"),
            *((*crowd, out / f"crowd-{dt}", "--quick", "--dt", dt) for dt in ("0.1", "0.02")),
        ],
        "tracking": [
            ("benchmarks.tracking_accuracy", data / "laser"),
            ("benchmarks.tracking_realism", data / "laser"),
            ("benchmarks.tracking_realism", data / "laser", "--walks", "6"),
        ],
        "periodic": [("benchmarks.periodic", data / "periodic")],
        "gait": [("benchmarks.gait", *sorted(data.glob("cmu-walk/*.bvh")))],
        "viewer": [("benchmarks.viewer", "--runs", out / "viewer")],
        "month": [
            ("benchmarks.long_run", "cost", "--out", out / "3-days", "--duration", "3d"),
            ("benchmarks.long_run", "cost", "--out", out / "month"),
            ("benchmarks.long_run", "kills"),
            ("benchmarks.scaling", out / "month"),
            ("hrsi_sim", "report", out / "month", "--json", "--force"),
        ],
        "localisation": [
            ("hrsi_sim", "sweep", "examples/localisation_sweep.yaml", "--out", out / "localisation")
        ],
        "controllers": [("hrsi_sim", "compare", *CONTROLLERS, "--episodes", "500", "--by-case")],
        "object_search": [("hrsi_sim", "object-search", "--seed", "2", "--trials", "400")],
    }


def main(
    data: Path,
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    only: Annotated[list[str] | None, typer.Option(help="A benchmark's name. Repeatable.")] = None,
) -> None:
    """Exits with 1 if a command failed, which some do to report a missed aim."""
    known, failed = benchmarks(data, out), []
    if unknown := set(only or ()) - set(known):
        raise typer.BadParameter(f"There is no {unknown.pop()!r}. Choose from {', '.join(known)}.")
    out.mkdir(parents=True, exist_ok=True)
    one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in only or known:
        with (out / f"{name}.txt").open("w", encoding="utf-8") as log:
            for command in known[name]:
                line = " ".join(map(str, command))
                for stream in sys.stdout, log:
                    print(f"$ python -m {line}", file=stream, flush=True)
                if subprocess.call([sys.executable, "-m", *command], stdout=log, env=one_core):
                    failed.append(line)
    if failed:
        sys.exit("\n".join(["These failed, or missed an aim:", *failed]))


if __name__ == "__main__":
    typer.run(main)
