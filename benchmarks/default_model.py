"""Rebuild a shipped classifier from simulation alone.

python -m benchmarks.default_model SETS --out qtc/intention/default_model.json
python -m benchmarks.default_model SETS --social --out qtc/intention/social_model.json

The data sets are simulated into the folder SETS, unless they are there already. Both models learn
from the same sets, but the default one never sees the social intentions in them.
"""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer

import hrsi_sim
import qtc
from hrsi_sim.cli.output import progress_bar
from hrsi_sim.datasets.making import SCENARIOS
from hrsi_sim.people.attitudes import SOCIAL

BUILDINGS = 36  # four at each difficulty
SETS = {  # count and seed
    "open": (18000, 1),
    "hard": (600, 2),
    "varied": (3600, 3),
    "generated": (1500, 4),
    "busy": (10000, 5),
}
# Staged encounters through a laser cost the most to make, so each is shown four times.
RECIPE = (*SETS, *("varied", "generated") * 3)
# Most people keep right, which mirrored passes would hide. Real people are plainer to read than
# the simulated ones, and the sharpness that makes up for this was chosen on development scenes.
SETTINGS = {"mirror_passes": False, "sharpness": 2.0, "unknown_rate": 0.0001}
SOCIAL_SETTINGS = {"read_on": True, "sharpness": 1.0}
EPOCHS, SOCIAL_EPOCHS, FIRST_EPOCHS = 14, 7, 3


def generated_scenarios(folder: Path) -> list[hrsi_sim.Scenario]:
    paths = [folder / f"{seed}.yaml" for seed in range(BUILDINGS)]
    folder.mkdir(parents=True, exist_ok=True)
    for seed, path in enumerate(paths):
        if not path.exists():
            hrsi_sim.generate_map(seed % 9 + 1, seed).save(path)
    return [hrsi_sim.Scenario.load("office").on_map(path) for path in paths]


def options_for(sets: Path, name: str, workers: int | None) -> dict[str, Any]:
    if name == "open":
        return {"open_ground": True}
    if name == "hard":  # what a first model gets wrong
        first = train(staged(sets, "open", workers), FIRST_EPOCHS)
        return {"open_ground": True, "hard_for": first, "social": False}
    if name == "varied":
        return {"varied": True}
    generated = generated_scenarios(sets / "maps")
    if name == "generated":
        return {"varied": True, "scenarios": generated}
    built_in = [*map(hrsi_sim.Scenario.load, SCENARIOS)]
    restless = [each.changed({"people.stay": 0}) for each in (*built_in[:2] * 6, *generated[:9])]
    return {"busy": True, "scenarios": [*built_in, *restless]}


@cache
def staged(sets: Path, name: str, workers: int | None) -> qtc.Dataset:
    if (sets / name).exists():
        return qtc.Dataset.load(sets / name)
    (count, seed), options = SETS[name], {"social": True} | options_for(sets, name, workers)
    with progress_bar(f"Simulating {name}") as progress:
        data = hrsi_sim.make_dataset(
            count, seed=seed, workers=workers, progress=progress, **options
        )
    data.truths = None  # training does not read them
    data.save(sets / name)
    return data


def without_social(data: qtc.Dataset) -> qtc.Dataset:
    return data.subset(row for row, label in enumerate(data.labels) if label not in SOCIAL)


def train(data: qtc.Dataset, epochs: int, social: bool = False) -> qtc.EncounterClassifier:
    model = qtc.EncounterClassifier(epochs=epochs).set_params(**SETTINGS)
    if social:
        model.set_params(**SOCIAL_SETTINGS)
    else:
        data = without_social(data)
    with progress_bar("Training") as progress:
        return model.fit(data.encounters, data.labels, data.intention_starts, progress=progress)


def main(
    sets: Path,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    social: Annotated[bool, typer.Option("--social", help="Rebuild the social model.")] = False,
    workers: int | None = None,
) -> None:
    data = qtc.Dataset.concatenate([staged(sets, name, workers) for name in RECIPE])
    train(data, SOCIAL_EPOCHS if social else EPOCHS, social).save(out)


if __name__ == "__main__":
    typer.run(main)
