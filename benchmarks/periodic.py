"""Brier scores of PeriodicModel on real logs, against plain FreMEn with hindsight.

python -m benchmarks.periodic FOLDER [--json]

FOLDER holds a folder for each log, with train.csv.gz and test.csv.gz (time_s, state).
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from hrsi_sim import PeriodicModel
from hrsi_sim.cli.options import JsonFlag
from hrsi_sim.cli.output import print_json, print_table

HOUR, WEEK = 3600, 604_800
SPARSE_SHARE, SPARSE_DRAWS = 0.01, 5


def brier(predicted: np.ndarray | float, test: pd.DataFrame) -> float:
    return float(((predicted - test["state"]) ** 2).mean())


def plain_fremen(train: pd.DataFrame, test: pd.DataFrame) -> float:
    """The best score of orders 1 to 10, picked by looking at the test data."""
    mean, rates = train["state"].mean(), 2 * np.pi * np.arange(1, 169) / WEEK
    times, centred = train["time_s"].to_numpy() % WEEK, train["state"].to_numpy() - mean
    spectrum = np.array([np.mean(centred * np.exp(-1j * rate * times)) for rate in rates])
    strongest = np.argsort(-np.abs(spectrum))[:10]
    waves = spectrum[strongest] * np.exp(1j * np.outer(test["time_s"] % WEEK, rates[strongest]))
    sums = np.clip(mean + 2 * waves.real.cumsum(axis=1), 0, 1)
    return min(brier(predicted, test) for predicted in sums.T)


def hourly_table(train: pd.DataFrame, test: pd.DataFrame, hours: int) -> float:
    table = train.groupby(train["time_s"] // HOUR % hours)["state"].mean()
    return brier((test["time_s"] // HOUR % hours).map(table).fillna(train["state"].mean()), test)


def compare(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    start = time.process_time()
    model = PeriodicModel().fit(train["time_s"], train["state"])
    return {
        "fit, CPU s": time.process_time() - start,
        "order": model.order_,
        "PeriodicModel": brier(model.predict(test["time_s"]), test),
        "FreMEn with hindsight": plain_fremen(train, test),
        "hour of day": hourly_table(train, test, 24),
        "hour of week": hourly_table(train, test, 168),
        "mean": brier(train["state"].mean(), test),
    }


def main(folder: Path, json: JsonFlag = False) -> None:
    """Fit on each training file, and on random hundredths of it, and score on the test file."""
    results = {}
    for path in sorted(folder.glob("*/train.csv.gz")):
        train, test = pd.read_csv(path), pd.read_csv(path.with_name("test.csv.gz"))
        draws = [train.sample(frac=SPARSE_SHARE, random_state=n) for n in range(SPARSE_DRAWS)]
        results[path.parent.name] = compare(train, test)
        sparse = pd.DataFrame([compare(draw, test) for draw in draws])
        results[f"{path.parent.name}, 1%"] = sparse.mean().to_dict()
    if not results:
        raise typer.BadParameter(f"{folder} holds no folder with a train.csv.gz.")
    if json:
        print_json(results)
    else:
        table = pd.DataFrame(results).round(4)
        print_table(["", *table.columns], table.itertuples())


if __name__ == "__main__":
    typer.run(main)
