"""BART's embeddings as word vectors, read without loading the model."""

import zipfile
from collections.abc import Sequence
from json import JSONDecodeError
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from spacy_aaas.errors import AaasError
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.pretrained import pretrained_files
from spacy_aaas.network.small_base import is_small_base, small_embeddings

_NAMES = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")


class WordVectors:
    _scales: torch.Tensor | None

    def __init__(self, base_folder: Path, splitter: PieceSplitter | None = None) -> None:
        self._splitter = splitter or PieceSplitter(base_folder)
        file = pretrained_files(base_folder)[-1]
        try:
            self._table, self._scales = (
                small_embeddings(base_folder)
                if is_small_base(base_folder)
                else (_embeddings(file), None)
            )
        except (SafetensorError, JSONDecodeError, OSError, RuntimeError, StopIteration):
            raise AaasError(
                f"{file}: BART's embeddings cannot be read. Download it again."
            ) from None

    def __call__(self, word: str) -> NDArray[np.float32] | None:
        """None for a word of several pieces, whose parts say little about its meaning."""
        pieces: Sequence[int] = self._splitter.split(word)
        if len(pieces) != 1:
            return None
        row = self._table[pieces[0]].float()
        return (row if self._scales is None else row * self._scales[pieces[0]]).numpy()


def _embeddings(file: Path) -> torch.Tensor:
    if file.suffix == ".bin":
        # Files from before torch 1.6 are not zip archives, and cannot be mapped.
        tensors = torch.load(file, "cpu", weights_only=True, mmap=zipfile.is_zipfile(file))
        return next(tensor for name, tensor in tensors.items() if name.endswith(_NAMES))
    with safe_open(file, "pt") as stored:
        names: list[str] = stored.keys()
        return stored.get_tensor(next(name for name in names if name.endswith(_NAMES)))
