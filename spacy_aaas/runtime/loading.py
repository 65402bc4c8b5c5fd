"""Chooses and builds the engine for a checkpoint."""

from pathlib import Path

import torch

from spacy_aaas.errors import AaasError
from spacy_aaas.network.building import restore_network
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.devices import choose_device, prefers_bfloat16
from spacy_aaas.runtime.engine import Engine
from spacy_aaas.runtime.torch_engine import TorchEngine


def check_runtime_name(name: str) -> None:
    if name not in ("auto", "torch"):
        raise AaasError(f'runtime must be "auto" or "torch", not "{name}".')


def load_engine(
    checkpoint: Checkpoint,
    base_folder: Path,
    *,
    device: str,
    runtime: str,
    beam_width: int = 1,
    use_cache: bool = True,
) -> Engine:
    """ "auto" is int8 on a CPU and bfloat16 on a GPU. "torch" is float32 on either."""
    chosen = choose_device(device)
    # The int8 graphs only decode greedily.
    if runtime == "auto" and chosen.type == "cpu" and beam_width == 1:
        # Imported late: a GPU machine need not have ONNX Runtime, nor every spaCy process load it.
        from spacy_aaas.runtime.int8.engine import load_int8_engine

        return load_int8_engine(checkpoint, base_folder, use_cache=use_cache)
    dtype = torch.bfloat16 if runtime == "auto" and prefers_bfloat16(chosen) else torch.float32
    return TorchEngine(
        restore_network(checkpoint, base_folder), chosen, dtype, beam_width=beam_width
    )
