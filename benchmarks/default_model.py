"""Rebuild the default classifier from simulation alone.

python -m benchmarks.default_model SETS --out qtc/intention/default_model.json

The data sets are staged into the folder SETS, unless they are there already.
"""

from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
import qtc
from hrsi_sim.cli.output import progress_bar

BUILDINGS = 90  # ten at each difficulty
SETS = {  # count, seed, busy
    "builtin": (6000, 1, False),
    "busy": (4000, 3, True),
    "generated": (4500, 5, False),
    "generated-busy": (2700, 6, True),
}


def generated_scenarios(folder: Path) -> list[hrsi_sim.Scenario]:
    paths = [folder / f"{seed}.yaml" for seed in range(BUILDINGS)]
    folder.mkdir(parents=True, exist_ok=True)
    for seed, path in enumerate(paths):
        if not path.exists():
            hrsi_sim.generate_map(seed % 9 + 1, seed).save(path)
    return [hrsi_sim.Scenario.load("office").on_map(path) for path in paths]


def staged(sets: Path, name: str, workers: int | None) -> qtc.Dataset:
    if not (sets / name).exists():
        count, seed, busy = SETS[name]
        places = generated_scenarios(sets / "maps") if name.startswith("generated") else None
        with progress_bar(f"Staging {name}") as progress:
            hrsi_sim.make_dataset(
                count, places, seed, sets / name, busy=busy, workers=workers, progress=progress
            )
    return qtc.Dataset.load(sets / name)


def main(
    sets: Path,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    generated: Annotated[bool, typer.Option(help="Learn from generated buildings too.")] = True,
    workers: int | None = None,
) -> None:
    names = [name for name in SETS if generated or not name.startswith("generated")]
    data = qtc.Dataset.concatenate([staged(sets, name, workers) for name in names])
    model = qtc.EncounterClassifier()
    with progress_bar("Training") as progress:
        model.fit(data.encounters, data.labels, data.intention_starts, progress=progress)
    model.save(out)


if __name__ == "__main__":
    typer.run(main)
