from math import nan

import pandas as pd
import pytest

from hrsi_sim.reports.estimates import Estimate, RoundedTable, as_csv, as_latex, as_markdown
from hrsi_sim.sweeps import tables

TABLE = RoundedTable("95%", ["name", "jerk, m/s³"], [["=a_b|[&", Estimate(-1.234, -1.5, -0.9)]])


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [
        (385.3, 220, "390 ± 220"),
        (0.123456, 0.00996, "0.123 ± 0.010"),
        (123456.7, 2.2, "123457 ± 2"),
        (-0.001, 1.5, "0.0 ± 1.5"),
        (2e-6, 1.1e-6, "0.0000020 ± 0.0000011"),
        (3, 1e-15, "3 ± 0"),
        (36.34, nan, "36.3"),
        (nan, nan, ""),
    ],
)
def test_a_value_is_rounded_to_its_uncertainty(value, margin, text):
    assert str(Estimate(value, value - margin, value + margin, symmetric=True)) == text


def test_names_stay_text_and_numbers_stay_numbers_in_every_format():
    assert as_csv(TABLE).decode("utf-8-sig").splitlines()[1] == "'=a_b|[&,-1.23,-1.50,-0.90"
    assert r"| =a\_b\|\[\& | -1.23 (-1.50 to -0.90) |" in as_markdown(TABLE).decode()
    latex = as_latex(TABLE).decode("ascii")
    assert r"=a\_b$|${[}\& & $-$1.23 ($-$1.50 to $-$0.90) \\" in latex and "m/s$^3$" in latex


def test_greek_letters_and_signs_are_written_as_maths_for_pdflatex():
    latex = as_latex(RoundedTable("", ["Δt ≥ λ, μs"], [["ω"]])).decode("ascii")
    assert r"$\Delta$t $\geq$ $\lambda$, $\mu$s" in latex and r"$\omega$" in latex


def test_each_setting_is_paired_with_its_first_value_and_a_lost_run_loses_its_pair():
    rows = [(a, b, seed) for a in (2, 1) for b in ("x", "y") for seed in range(3)]
    runs = pd.DataFrame(rows, columns=["a", "b", "seed"])
    runs["m"] = 10.0 * runs.a + runs.a * (runs.b == "y") + 100 * runs.seed
    runs.loc[0, "m"] = nan
    paired = tables.differences(runs, ["a", "b"], ["m"])
    names = {"a": "a", "b": "b"}
    rounded = tables.rounded(tables.summarise(runs, ["a", "b"], ["m"]), paired, names, {"m": "m"})
    assert [list(map(str, row)) for row in rounded["table-differences"].rows] == [
        ["1", "x", "a = 2", "-10 ± 0 (n = 2)"],
        ["1", "y", "a = 2", "-11 ± 0"],
        ["2", "y", "b = x", "2 ± 0 (n = 2)"],
        ["1", "y", "b = x", "1 ± 0"],
    ]
