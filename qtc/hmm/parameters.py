"""What the HMM and its back ends exchange."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike


class Tables(NamedTuple):
    """The three tables of an HMM, as probabilities or as expected counts."""

    start: np.ndarray  # (states,)
    transitions: np.ndarray  # (from, to)
    emissions: np.ndarray  # (states, symbols), with the streams side by side


@dataclass(frozen=True, slots=True)
class Batch:
    """Checked sequences, end to end."""

    symbols: np.ndarray  # (frames, streams)
    bounds: np.ndarray  # sequence i is symbols[bounds[i] : bounds[i + 1]]
    sizes: tuple[int, ...]  # the number of symbols in each stream

    @classmethod
    def pack(cls, sequences: Iterable[ArrayLike], sizes: tuple[int, ...]) -> "Batch":
        arrays = [np.asarray(getattr(each, "symbols", each)) for each in sequences]
        try:
            bounds = np.cumsum([0, *map(len, arrays)])
        except TypeError:
            raise ValueError("Give a list of sequences; put a single one in a list.") from None
        if not bounds[-1]:
            return cls(np.empty((0, len(sizes)), dtype=np.int32), bounds, sizes)
        symbols = np.concatenate([each for each in arrays if len(each)])
        if symbols.size != bounds[-1] * len(sizes) or symbols.dtype.kind not in "iuf":
            raise ValueError(
                f"Each frame needs {len(sizes)} whole number(s), but the sequences hold "
                f"{symbols.dtype} values of shape {symbols.shape[1:]}."
            )
        symbols = symbols.reshape(-1, len(sizes))
        valid = (symbols >= 0) & (symbols < np.array(sizes))
        if symbols.dtype.kind == "f":
            valid &= symbols == np.round(symbols)
        if not valid.all():
            frame, stream = np.argwhere(~valid)[0]
            index = np.searchsorted(bounds, frame, side="right") - 1
            raise ValueError(
                f"Sequence {index}, frame {frame - bounds[index]}: {symbols[frame, stream]} is not "
                f"a symbol from 0 to {sizes[stream] - 1}. Use `.symbols` and not `.numbers`."
            )
        return cls(np.ascontiguousarray(symbols, dtype=np.int32), bounds, sizes)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def offsets(self) -> np.ndarray:
        """The column of the emission table at which each stream begins."""
        return np.cumsum([0, *self.sizes[:-1]])


class Backend(Protocol):
    """An impossible sequence scores minus infinity and adds no counts."""

    def score(self, tables: Tables, batch: Batch) -> np.ndarray:
        """The log-likelihood of each sequence."""

    def expect(self, tables: Tables, batch: Batch) -> tuple[Tables, np.ndarray]:
        """The expected counts and the log-likelihoods: the E step of Baum-Welch."""
