import pytest

import qtc
from qtc import State


@pytest.mark.parametrize(
    ("label", "number"), [("----", 1), ("-0-0", 11), ("-++0", 26), ("0000", 41), ("++++", 81)]
)
def test_states_are_numbered_in_the_order_minus_zero_plus(label, number):
    assert State(label).number == number
    assert str(State.from_number(number)) == label


@pytest.mark.parametrize(("variant", "count"), [("b", 32), ("c", 1088), ("bc", 1858)])
def test_the_neighbourhood_graph_has_the_published_number_of_edges(variant, count):
    assert qtc.neighbourhood(variant).sum() == count


def test_approach_cannot_turn_into_retreat_without_stopping():
    assert {str(state) for state in State("--").neighbours()} == {"-0", "0-", "00"}


def test_mirroring_and_swapping():
    assert State("-+-0").mirrored() == State("-++0")
    assert State("-,+,-,0").swapped() == State("+-0-")


def test_a_state_describes_itself():
    expected = "the human approaches and moves to the left; the robot stands still"
    assert State("-0-0").describe() == expected


def test_distances_count_steps_and_edits():
    assert State("----").distance(State("++++")) == 8
    assert State("-0").distance(State("00+-")) == 1
    assert qtc.sequence_distance(["--00", "0000"], ["--00", "0000"]) == 0
    assert qtc.sequence_distance(["--00", "++00"], ["--00", "0000", "++00"]) == 1
    assert qtc.sequence_distance(["--00", "0000", "++00"], ["--0+"]) == 2.25
    assert qtc.sequence_distance([], ["--", "00"]) == qtc.sequence_distance(["--", "00"], []) == 2


@pytest.mark.parametrize("label", ["", "---", "ab"])
def test_other_text_is_no_state(label):
    with pytest.raises(ValueError, match="no QTC state"):
        State(label)
