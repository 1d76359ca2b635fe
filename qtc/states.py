"""The states of the Qualitative Trajectory Calculus, and how they relate to each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

SIGNS = "-0+"
VARIANTS = {"b": (2,), "c": (4,), "bc": (2, 4)}  # the lengths of their states, in numbering order
LEGAL = -1  # in a table of insertions: this transition needs none

_RADIAL_WORDS = {"-": "approaches", "0": "neither approaches nor retreats", "+": "retreats"}
_SIDE_WORDS = {"-": " and moves to the left", "0": "", "+": " and moves to the right"}


@dataclass(frozen=True, slots=True)
class State:
    """One state, such as `State("-0-0")`, in the order human, robot, human, robot.

    The first two symbols say towards (-) or away (+). The last two, which QTC_B lacks, say left
    (-) or right (+) as each looks at the other.
    """

    label: str

    def __post_init__(self) -> None:
        label = self.label.replace(",", "")  # as QSRlib writes it
        if len(label) not in (2, 4) or set(label) - set(SIGNS):
            raise ValueError(f"{self.label!r} is no QTC state. Give 2 or 4 of '-', '0' and '+'.")
        object.__setattr__(self, "label", label)

    def __str__(self) -> str:
        return self.label

    @classmethod
    def from_number(cls, number: int, variant: str = "c") -> "State":
        """The state with this number, counted from 1 in the order `-`, `0`, `+`."""
        labels = state_labels(variant)
        if not 1 <= number <= len(labels):
            raise ValueError(f"Variant {variant!r} has states 1 to {len(labels)}, not {number}.")
        return cls(labels[number - 1])

    @property
    def number(self) -> int:
        """Its number, from 1, among the states of its own length."""
        return state_labels("b" if len(self.label) == 2 else "c").index(self.label) + 1

    def describe(self) -> str:
        """The state in words."""
        label = self.label.ljust(4, "0")
        human, robot = (
            "stands still"
            if self.label[agent::2] == "00"
            else _RADIAL_WORDS[label[agent]] + _SIDE_WORDS[label[agent + 2]]
            for agent in (0, 1)
        )
        return f"the human {human}; the robot {robot}"

    def mirrored(self) -> "State":
        """The state of the same scene in a mirror."""
        return State(self.label[:2] + self.label[2:].translate(str.maketrans("-+", "+-")))

    def swapped(self) -> "State":
        """The state with the two agents exchanged."""
        return State("".join(self.label[place ^ 1] for place in range(len(self.label))))

    def distance(self, other: "State") -> int:
        """Steps along - 0 +, summed over the symbols that both states have."""
        pairs = zip(self.label, other.label, strict=False)
        return sum(abs(SIGNS.index(mine) - SIGNS.index(theirs)) for mine, theirs in pairs)

    def neighbours(self, variant: str | None = None) -> list["State"]:
        """The other states that continuous motion can reach next."""
        variant = variant or ("b" if len(self.label) == 2 else "c")
        labels = state_labels(variant)
        if self.label not in labels:
            raise ValueError(f"{self.label!r} is no state of variant {variant!r}.")
        reachable = neighbourhood(variant)[labels.index(self.label)]
        return [State(labels[symbol]) for symbol in np.flatnonzero(reachable)]


@cache
def state_labels(variant: str = "c") -> tuple[str, ...]:
    """Every state of a variant, in the order of their numbers."""
    if variant not in VARIANTS:
        raise ValueError(f"The variant must be 'b', 'c' or 'bc', not {variant!r}.")
    return tuple(
        "".join(signs) for length in VARIANTS[variant] for signs in product(SIGNS, repeat=length)
    )


def neighbourhood(variant: str = "c") -> np.ndarray:
    """The conceptual neighbourhood graph: `[a, b]` is true if symbol b may follow another, a."""
    legal = insertions(variant) == LEGAL
    np.fill_diagonal(legal, False)
    return legal


@cache
def insertions(variant: str) -> np.ndarray:
    """For each pair of symbols, the one that validation puts between them, or `LEGAL`."""
    labels = state_labels(variant)
    signs = np.array([[SIGNS.index(sign) - 1 for sign in label.ljust(4, "0")] for label in labels])
    present = np.array([[place < len(label) for place in range(4)] for label in labels])
    before, after = signs[:, None], signs[None, :]
    changed = (before != after) & present[:, None] & present[None, :]
    flips = (changed & (before * after < 0)).any(axis=2)
    stops_and_starts = (changed & (after == 0)).any(axis=2) & (changed & (before == 0)).any(axis=2)
    weights = np.where(present[:, 3:], [27, 9, 3, 1], [3, 1, 0, 0])
    between = np.arange(len(labels)) - (changed * after * weights).sum(axis=2)
    return np.where(flips | stops_and_starts, between, LEGAL)


def sequence_distance(first: Iterable[State | str], second: Iterable[State | str]) -> float:
    """The edit distance between two sequences of states.

    Inserting or deleting a state costs 1, and replacing one costs a quarter of `State.distance`,
    so that opposite QTC_C states cost as much as a deletion and an insertion.

    Args:
        first: states, or their labels such as "-0-0".
        second: likewise.

    Returns:
        The least total cost of the edits that turn one into the other.
    """
    targets = [State(str(state)) for state in second]
    places = np.arange(len(targets) + 1.0)
    replacing = cache(lambda state: np.array([state.distance(other) / 4 for other in targets]))
    costs = places
    for state in first:
        without_inserting = costs + 1
        replaced = costs[:-1] + replacing(State(str(state)))
        without_inserting[1:] = np.minimum(without_inserting[1:], replaced)
        costs = np.minimum.accumulate(without_inserting - places) + places
    return float(costs[-1])
