"""Windows as tensors. Linear layers see flat rows; only attention sees padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spacy_aaas.network.windows import Ints, Window

# BART's <s> and </s>.
BEGIN, END = 0, 2
_ROW_MULTIPLE = 32


class Padding(NamedTuple):
    """Moves rows between a flat list and a grid with one line a window."""

    grid: Tensor  # (windows, longest): the row in each cell; padding repeats row 0
    cells: Tensor  # (rows,): each row's place in the flattened grid

    @classmethod
    def of(cls, counts: Ints, device: torch.device) -> "Padding":
        filled = np.arange(counts.max()) < counts[:, None]
        grid = np.zeros(filled.shape, dtype=np.int64)
        grid[filled] = np.arange(counts.sum())
        return cls(_tensor(grid, device), _tensor(np.flatnonzero(filled), device))

    def repeated(self, times: int) -> "Padding":
        """The padding in which every row has become `times` consecutive rows."""
        if times == 1:
            return self
        copies = torch.arange(times, device=self.grid.device)
        return Padding(
            (self.grid[..., None] * times + copies).flatten(1),
            (self.cells[:, None] * times + copies).flatten(),
        )

    def filled_to(self, n_rows: int) -> "Padding":
        """With further rows, which copy the first cell and are in no window."""
        return self._replace(
            cells=torch.nn.functional.pad(self.cells, (0, n_rows - len(self.cells)))
        )

    def pad(self, rows: Tensor) -> Tensor:
        """(rows, width) to (windows, longest, width)."""
        return torch.nn.functional.embedding(self.grid, rows)

    def unpad(self, padded: Tensor) -> Tensor:
        """(windows, longest, width) to (rows, width)."""
        return padded.flatten(0, 1).index_select(0, self.cells)


class Batch(NamedTuple):
    """Word 0 of each window is BART's <s>, which stands for the null argument."""

    pieces: Tensor  # (pieces,)
    positions: Tensor  # (pieces,)
    padding: Padding
    piece_mask: Tensor  # (windows, longest in pieces)
    first_piece: Tensor  # (windows, words)
    last_piece: Tensor  # (windows, words)
    can_be_argument: Tensor  # (windows, words)
    texts: Sequence[Sequence[str]] = ()  # Each window's words, from word 1.

    @classmethod
    def of(cls, windows: Sequence[Window], device: torch.device) -> "Batch":
        pieces: list[int] = []
        first = np.zeros((len(windows), 1 + max(len(w.pieces) for w in windows)), dtype=np.int64)
        last = first.copy()
        for i, window in enumerate(windows):
            lengths = np.array([1, *map(len, window.pieces)])
            ends = len(pieces) + lengths.cumsum()
            first[i, : len(ends)], last[i, : len(ends)] = ends - lengths, ends - 1
            pieces += [BEGIN, *(piece for word in window.pieces for piece in word), END]
        counts = np.array([window.n_pieces for window in windows])
        piece_mask = np.arange(counts.max()) < counts[:, None]
        can_be_argument = word_grid([window.can_be_argument for window in windows], False)
        can_be_argument[:, 0] = True
        return cls(
            pieces=_tensor(np.array(pieces), device),
            positions=_tensor(piece_mask.nonzero()[1], device),
            padding=Padding.of(counts, device),
            piece_mask=_tensor(piece_mask, device),
            first_piece=_tensor(first, device),
            last_piece=_tensor(last, device),
            can_be_argument=_tensor(can_be_argument, device),
            texts=[window.texts for window in windows],
        )

    def rounded_up(self) -> "Batch":
        """With a few idle pieces, so that the kernels compiled for one batch's size fit others."""
        extra = -len(self.pieces) % _ROW_MULTIPLE
        pieces, positions = (
            torch.nn.functional.pad(x, (0, extra)) for x in (self.pieces, self.positions)
        )
        return self._replace(
            pieces=pieces, positions=positions, padding=self.padding.filled_to(len(pieces))
        )


class Targets(NamedTuple):
    """The words to decode, in the order of their windows."""

    windows: Tensor  # (targets,)
    padding: Padding
    pointers: Tensor  # (targets, steps): the slots that are known

    @classmethod
    def of(cls, chosen: NDArray[np.bool_], pointers: Ints, device: torch.device) -> "Targets":
        """chosen: (windows, words); pointers: (windows, words, steps)."""
        return cls(
            _tensor(chosen.nonzero()[0], device),
            Padding.of(chosen.sum(axis=1), device),
            _tensor(pointers[chosen], device),
        )


def word_grid(arrays: Sequence[NDArray[Any]], fill: int | bool) -> NDArray[Any]:
    """Stack per-word arrays to (windows, words, ...), leaving word 0 and the padding as `fill`."""
    shape = (len(arrays), 1 + max(map(len, arrays)), *arrays[0].shape[1:])
    grid = np.full(shape, fill, dtype=arrays[0].dtype)
    for line, array in zip(grid, arrays, strict=True):
        line[1 : 1 + len(array)] = array
    return grid


def _tensor(array: NDArray[Any], device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device)
