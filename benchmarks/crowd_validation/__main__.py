"""Run the validation: python -m benchmarks.crowd_validation DATA --out FOLDER"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.crowd_validation import buildings, juelich, rimea, streets
from benchmarks.crowd_validation.study import Check, Setup

STUDIES = {
    study.__name__: study
    for study in (
        juelich.corridors,
        juelich.bottleneck,
        juelich.two_way,
        streets.streets,
        buildings.buildings,
        buildings.buildings_with_robot,
        rimea.rimea_1,
        rimea.rimea_4,
        rimea.rimea_5,
        rimea.rimea_6,
        rimea.rimea_7,
        rimea.rimea_9,
        rimea.rimea_10,
        rimea.rimea_11,
        rimea.rimea_12,
        rimea.rimea_15,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds juelich/, eth-ucy/ and maps/")
    parser.add_argument("--out", type=Path, default=Path("runs/crowd-validation"))
    parser.add_argument(
        "--only", nargs="+", choices=STUDIES, default=list(STUDIES), metavar="STUDY"
    )
    parser.add_argument("--dt", type=float, default=0.05, help="time step, s")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="fewer seeds and shorter runs")
    options = parser.parse_args()
    setup = Setup(options.data, options.dt, options.seed, options.quick)

    columns = min(len(options.only), 3)
    rows = -(-len(options.only) // columns)
    figure = Figure((5 * columns, 3.4 * rows), layout="constrained")
    results = {}
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(options.only, 1):
            axes = figure.add_subplot(rows, columns, number)
            checks = results[name] = STUDIES[name](setup, axes)
            passed = sum(check.passed for check in checks)
            axes.set_title(f"{STUDIES[name].__doc__} ({passed}/{len(checks)})", fontsize=11)
            print(STUDIES[name].__doc__, *map(describe, checks), sep="\n", flush=True)
    except OSError as error:
        parser.exit(2, f"{error}\nThe data's layout is in docs/crowd-validation.md.\n")
    figure.savefig(options.out / "validation.png", dpi=90)
    table = {name: [as_json(check) for check in checks] for name, checks in results.items()}
    (options.out / "validation.json").write_text(json.dumps(table, indent=1), encoding="utf-8")
    print(f"Wrote validation.png and validation.json in {options.out}")
    return int(not all(check.passed for checks in results.values() for check in checks))


def describe(check: Check) -> str:
    verdict = "pass" if check.passed else "FAIL"
    return f"  {verdict}  {check.name:55} {check.value:8.3f}   [{check.low:.3g}, {check.high:.3g}]"


def as_json(check: Check) -> dict:
    numbers = {key: value for key, value in asdict(check).items() if key != "name"}
    finite = {key: float(value) if np.isfinite(value) else None for key, value in numbers.items()}
    return {"name": check.name, "passed": check.passed, **finite}


if __name__ == "__main__":
    sys.exit(main())
