"""The classifier and the simulated people, measured against real ones.

python -m benchmarks.real_people accuracy DATA [--model FILE] [--trees SET]...
python -m benchmarks.real_people forecast DATA
python -m benchmarks.real_people replay DATA --out PICTURE
python -m benchmarks.real_people update DATA

DATA holds navwareset and eth-ucy. `--part development` leaves the held-out scenes unread.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

import qtc
from benchmarks.real_people import forecasts
from benchmarks.real_people import replay as replays
from benchmarks.real_people.recordings import PARTS, labelled, navwareset, street_pairs
from qtc.evaluation.report import kind_of
from qtc.evaluation.rule import GeometricRule

LEADS = (3.0, 2.0, 1.0)  # s before the meeting

app = typer.Typer(add_completion=False, help=__doc__)
Parts = Annotated[list[str] | None, typer.Option("--part", help=f"One of {PARTS}.")]


@app.command()
def accuracy(
    data: Path,
    model: Path | None = None,
    trees: Annotated[list[Path] | None, typer.Option(help="A set to train trees on.")] = None,
    parts: Parts = None,
) -> None:
    """The model on positions alone, beside rules and, if asked, boosted trees."""
    hmms = qtc.EncounterClassifier.load(model) if model else qtc.EncounterClassifier.default()
    models: dict[str, qtc.Predictor] = {"HMMs": hmms}
    if trees:
        from benchmarks.qtc_accuracy import load_all
        from benchmarks.qtc_boosting import BoostedClassifier

        models["trees"] = BoostedClassifier(load_all(trees))
    for part in parts or PARTS:
        walks, pairs = navwareset(data, part), street_pairs(data, part)
        judges = {name: _judge(each) for name, each in models.items()}
        judges["geometric rule"] = GeometricRule().label
        print(f"\n{part}")
        whole = {name: _whole(each, walks, pairs) for name, each in judges.items()}
        print(pd.DataFrame(whole).to_string())
        for name, each in models.items():
            early = pd.DataFrame(qtc.evaluate(each, labelled(walks))["before_closest"])
            print(f"{name}, before the meeting:")
            print(early[early["seconds"].isin(LEADS)].round(3).to_string(index=False))


@app.command()
def forecast(data: Path, parts: Parts = None) -> None:
    """Forecasts over the last 2 s before each meeting, beside constant velocity."""
    for part in parts or PARTS:
        walks, pairs = navwareset(data, part), street_pairs(data, part).encounters
        meetings = np.array(walks.detail("meeting_time"), float)
        scores = {"with a robot": forecasts.score(walks.encounters, meetings)}
        for condition in sorted(set(walks.detail("condition"))):
            rows = np.flatnonzero(np.array(walks.detail("condition")) == condition)
            scores[condition] = forecasts.score(walks.subset(rows).encounters, meetings[rows])
        scores["in the street"] = forecasts.score(pairs, [each.closest_time for each in pairs])
        print(f"\n{part}\n{pd.DataFrame(scores).T.round(3).to_string()}")


@app.command()
def replay(
    data: Path, out: Annotated[Path, typer.Option(help="The picture.")], parts: Parts = None
) -> None:
    """Simulated people in the place of real ones. The picture is of the last part."""
    for part in parts or PARTS:
        rows = replays.compare(navwareset(data, part))
        print(f"\n{part}")
        for by in [], ["condition", "manner"]:
            print(replays.summary(rows, by).round(2).to_string())
    replays.draw(rows, out)


@app.command()
def update(data: Path, count: int = 12, parts: Parts = None) -> None:
    """Update the default model with a few real recordings of one kind, and test on the rest."""
    for part in parts or PARTS:
        walks = labelled(navwareset(data, part))
        every = qtc.Dataset.concatenate([walks, street_pairs(data, part)])
        kinds = np.array([*map(kind_of, every.labels)])
        shares = {"before": _recalls(qtc.EncounterClassifier.default(), every)}
        for kind in sorted(set(kinds[: len(walks)])):
            taught = np.flatnonzero(kinds[: len(walks)] == kind)[::2][:count]
            few, rest = every.subset(taught), every.subset(np.delete(np.arange(len(every)), taught))
            model = qtc.EncounterClassifier.default().partial_fit(few.encounters, few.labels)
            shares[f"with {kind}"] = _recalls(model, rest)
        print(f"\n{part}: the share of each kind that is right")
        print(pd.DataFrame(shares).round(3).to_string())


def _judge(model: qtc.Predictor) -> Callable[[qtc.Encounter], str]:
    if isinstance(model, qtc.EncounterClassifier):
        return lambda encounter: model.timeline(encounter).label
    return lambda encounter: model.classes_[model.predict_proba([encounter])[0].argmax()]


def _whole(
    judge: Callable[[qtc.Encounter], str], walks: qtc.Dataset, pairs: qtc.Dataset
) -> dict[str, str]:
    def count(hits: np.ndarray) -> str:
        return f"{hits.sum()} of {len(hits)}, {hits.mean():.1%}"

    true, found = np.array(walks.labels), np.array([*map(judge, walks.encounters)])
    has_label, blocks = true != walks.detail("condition"), true == "blocking"
    right = np.array([*map(judge, pairs.encounters)]) == pairs.labels
    passes = np.char.startswith(pairs.labels, "passing")
    return {
        "kind and side": count((found == true)[has_label]),
        "obstructions found": count(found[blocks] == "blocking"),
        "others called blocking": count(found[~blocks] == "blocking"),
        "street passes": count(right[passes]),
        "street overtakings": count(right[~passes]),
    }


def _recalls(model: qtc.EncounterClassifier, data: qtc.Dataset) -> pd.Series:
    right = pd.Series(model.predict(data.encounters) == np.array(data.labels))
    return right.groupby([*map(kind_of, data.labels)]).mean()


if __name__ == "__main__":
    app()
