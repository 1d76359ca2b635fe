"""The validation's own measures, and its quickest studies on the real data."""

import pytest

pytest.importorskip("pedpy")

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.crowd_validation import juelich, rimea
from benchmarks.crowd_validation.study import Setup


def test_lane_order_is_one_for_clean_lanes_and_a_ninth_for_an_even_mix_of_four():
    def order(y):
        return juelich.lane_order(
            pd.DataFrame({"frame": 0, "x": 0, "y": y, "heading": [1, 1, -1, -1]})
        )

    assert order([1, 1.1, 3, 3.1]) == 1
    assert order([1, 1, 1, 1]) == pytest.approx(1 / 9)


@pytest.mark.parametrize("study", [rimea.rimea_1, rimea.rimea_5, rimea.rimea_6, rimea.rimea_10])
def test_the_small_rimea_cases_pass(study, tmp_path):
    checks = study(Setup(tmp_path, dt=0.1), Figure().add_subplot())
    assert [check.passed for check in checks] == [True] * max(len(checks), 1)


@pytest.mark.parametrize("study", [juelich.bottleneck, juelich.two_way])
def test_the_crowd_matches_the_juelich_experiments(study, shared):
    checks = study(Setup(shared("data/juelich").parent, dt=0.1, quick=True), Figure().add_subplot())
    assert [check.passed for check in checks] == [True] * max(len(checks), 1)
