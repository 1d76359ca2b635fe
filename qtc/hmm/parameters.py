"""What the HMM and its back ends exchange."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

TINY = 1e-290  # a step less likely than this is impossible, as its inverse could overflow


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
        arrays: list[Any] = list(sequences)
        if set(map(type, arrays)) != {np.ndarray}:
            arrays = [np.asarray(getattr(each, "symbols", each)) for each in arrays]
        try:
            lengths = np.fromiter(map(len, arrays), np.int64, len(arrays))
        except TypeError:
            raise ValueError("Give a list of sequences; put a single one in a list.") from None
        bounds = np.append(0, lengths.cumsum())
        if not bounds[-1]:
            return cls(np.empty((0, len(sizes)), dtype=np.int32), bounds, sizes)
        symbols = np.concatenate(
            arrays if lengths.all() else [each for each in arrays if len(each)]
        )
        if symbols.size != bounds[-1] * len(sizes) or symbols.dtype.kind not in "iuf":
            raise ValueError(
                f"Each frame needs {len(sizes)} whole number(s), but the sequences hold "
                f"{symbols.dtype} values of shape {symbols.shape[1:]}."
            )
        symbols = symbols.reshape(-1, len(sizes))
        if symbols.dtype.kind == "f" or symbols.min() < 0 or symbols.max() >= min(sizes):
            _check_symbols(symbols, bounds, sizes)
        return cls(np.ascontiguousarray(symbols, dtype=np.int32), bounds, sizes)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def offsets(self) -> np.ndarray:
        """The column of the emission table at which each stream begins."""
        return np.cumsum([0, *self.sizes[:-1]], dtype=np.int32)


def _check_symbols(symbols: np.ndarray, bounds: np.ndarray, sizes: tuple[int, ...]) -> None:
    valid = (symbols >= 0) & (symbols < np.array(sizes)) & (symbols == np.round(symbols))
    if not valid.all():
        frame, stream = np.argwhere(~valid)[0]
        index = np.searchsorted(bounds, frame, side="right") - 1
        raise ValueError(
            f"Sequence {index}, frame {frame - bounds[index]}: {symbols[frame, stream]} is not "
            f"a symbol from 0 to {sizes[stream] - 1}. Use `.symbols` and not `.numbers`."
        )


class Backend(Protocol):
    """An impossible sequence scores minus infinity and adds no counts."""

    def score(self, tables: Tables, batch: Batch) -> np.ndarray:
        """The log-likelihood of each sequence."""

    def expect(self, tables: Tables, batch: Batch) -> tuple[Tables, np.ndarray]:
        """The expected counts and the log-likelihoods: the E step of Baum-Welch."""
