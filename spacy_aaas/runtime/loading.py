"""Chooses and builds the runtime for a checkpoint."""

from pathlib import Path

import torch

from spacy_aaas.errors import AaasError
from spacy_aaas.network.building import restore_network
from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.devices import choose_device, prefers_bfloat16
from spacy_aaas.runtime.interface import Runtime
from spacy_aaas.runtime.torch_runtime import TorchRuntime


def check_runtime_name(name: str) -> None:
    if name not in ("auto", "torch"):
        raise AaasError(f'runtime must be "auto" or "torch", not "{name}".')


def precision_of(device: torch.device, runtime: str, beam_width: int, weights: Checkpoint) -> str:
    """What the `runtime` setting comes to on this device."""
    # The int8 graphs only decode greedily, and give only the decoder's top layer.
    has_graphs = beam_width == 1 and not weights.architecture.label_head
    if runtime == "auto" and device.type == "cpu" and has_graphs:
        return "int8"
    return "bfloat16" if runtime == "auto" and prefers_bfloat16(device) else "float32"


def load_runtime(
    checkpoint: Checkpoint,
    base_folder: Path,
    *,
    device: str,
    runtime: str,
    beam_width: int = 1,
    use_cache: bool = True,
) -> Runtime:
    chosen = choose_device(device)
    precision = precision_of(chosen, runtime, beam_width, checkpoint)
    if precision == "int8":
        # Imported late: a GPU machine need not have ONNX Runtime, nor every spaCy process load it.
        from spacy_aaas.runtime.int8.runtime import load_int8_runtime

        return load_int8_runtime(checkpoint, base_folder, use_cache=use_cache)
    network = restore_network(checkpoint, base_folder)
    return TorchRuntime(network, chosen, getattr(torch, precision), beam_width=beam_width)
