"""Builds a network from BART and a checkpoint, and takes its trained tensors back out."""

import re
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from spacy_aaas.errors import AaasError
from spacy_aaas.network.adapters import new_down
from spacy_aaas.network.checkpoint import Architecture, Checkpoint
from spacy_aaas.network.heads import LabelHead, Traits
from spacy_aaas.network.model import Network
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.pretrained import load_backbone


def new_network(architecture: Architecture, base_folder: Path) -> Network:
    """Plain BART with untrained heads, on the CPU."""
    return Network(
        load_backbone(base_folder), architecture, PieceSplitter(base_folder).label_pieces()
    )


def restore_network(checkpoint: Checkpoint, base_folder: Path) -> Network:
    # Loading must not move the caller's random state, or it would change seeded programs.
    with torch.random.fork_rng(devices=[]):
        network = new_network(checkpoint.architecture, base_folder)
    if network.base_sha256 != checkpoint.base_sha256:
        raise AaasError(
            f'These weights were trained on the BART "{checkpoint.base}", and {base_folder} '
            'holds another. Set "base" to a copy of the right one, or train on this one.'
        )
    expected = {name: p.shape for name, p in network.named_parameters() if p.requires_grad}
    if expected != {name: tensor.shape for name, tensor in checkpoint.tensors.items()}:
        raise AaasError("The checkpoint's tensors do not fit its own settings: it is damaged.")
    network.load_state_dict(checkpoint.tensors, strict=False)
    return network


def trained_tensors(network: Network) -> dict[str, Tensor]:
    """Copy what training changes to the CPU, in half precision if it is only adapters and heads."""
    dtype = torch.float32 if network.embeddings.requires_grad else torch.float16
    return {
        name: parameter.detach().to("cpu", dtype, copy=True)
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    }


def with_traits(checkpoint: Checkpoint) -> Checkpoint:
    """The same weights with an untrained head for traits, which starts from the gate's features."""
    gate = {n: checkpoint.tensors[f"gate.hidden.{n}"] for n in ("weight", "bias")}
    head = Traits(gate["weight"].shape[1] // 3)
    head.hidden.load_state_dict(gate)
    tensors = {f"traits.{name}": t.to(gate["bias"].dtype) for name, t in head.state_dict().items()}
    architecture = replace(
        checkpoint.architecture, traits=True, plain_text=True, deliberateness=True
    )
    return replace(checkpoint, architecture=architecture, tensors=tensors | checkpoint.tensors)


def with_label_head(checkpoint: Checkpoint, *, per_lemma: bool = False) -> Checkpoint:
    """The same weights with a label head. What they lacked of it is untrained."""
    slots, per_lemma = checkpoint.tensors["slots"], per_lemma or checkpoint.architecture.per_lemma
    head = LabelHead(slots.shape[-1], per_lemma=per_lemma).to(slots.dtype)
    tensors = {f"label_head.{name}": tensor for name, tensor in head.state_dict().items()}
    architecture = replace(checkpoint.architecture, label_head=True, per_lemma=per_lemma)
    return replace(checkpoint, architecture=architecture, tensors=tensors | checkpoint.tensors)


def with_light_decoder(checkpoint: Checkpoint) -> Checkpoint:
    """The same weights less all but the decoder's lowest layer, which then needs training."""
    upper = re.compile(r"decoder\.layers\.[1-9]")
    tensors = {name: t for name, t in checkpoint.tensors.items() if not upper.match(name)}
    if len(tensors) < len(checkpoint.tensors):
        # These read the top layer's states.
        tensors["pointer.step_query.weight"] = 0 * tensors["pointer.step_query.weight"]
    architecture = replace(checkpoint.architecture, decoder_layers=1)
    return replace(checkpoint, architecture=architecture, tensors=tensors)


def with_encoder_layers(checkpoint: Checkpoint, n_layers: int) -> Checkpoint:
    """The same weights less the encoder's upper layers. The heads then need training."""
    numbers = {name: re.match(r"encoder\.layers\.(\d+)", name) for name in checkpoint.tensors}
    kept = (name for name, number in numbers.items() if not number or int(number[1]) < n_layers)
    architecture = replace(checkpoint.architecture, encoder_layers=n_layers)
    tensors = {name: checkpoint.tensors[name] for name in kept}
    return replace(checkpoint, architecture=architecture, tensors=tensors)


def with_encoder_rank(checkpoint: Checkpoint, rank: int) -> Checkpoint:
    """The same function in adapters of at least this rank, whose new part starts as no change."""
    extra, tensors = rank - checkpoint.architecture.encoder_rank, dict(checkpoint.tensors)
    if extra <= 0:
        return checkpoint
    for name, tensor in checkpoint.tensors.items():
        if name.startswith("encoder.") and name.endswith(".down"):
            tensors[name] = torch.cat([tensor, new_down(extra, tensor.shape[1]).to(tensor.dtype)])
        elif name.startswith("encoder.") and name.endswith(".up"):
            tensors[name] = torch.nn.functional.pad(tensor, (0, extra))
    architecture = replace(checkpoint.architecture, encoder_rank=rank)
    return replace(checkpoint, architecture=architecture, tensors=tensors)


def with_narrower_encoder(checkpoint: Checkpoint, rank: int) -> Checkpoint:
    """The nearest function in adapters of a lower rank: their weakest directions are dropped."""
    tensors = dict(checkpoint.tensors)
    for name in (n for n in checkpoint.tensors if re.fullmatch(r"encoder\..*\.down", n)):
        up_name, dtype = name.removesuffix("down") + "up", tensors[name].dtype
        basis, mixed = torch.linalg.qr(tensors[up_name].float())
        left, sizes, right = torch.linalg.svd(mixed @ tensors[name].float(), full_matrices=False)
        shares = sizes[:rank].sqrt()
        tensors[up_name] = (basis @ left[:, :rank] * shares).to(dtype).contiguous()
        tensors[name] = (shares[:, None] * right[:rank]).to(dtype).contiguous()
    architecture = replace(checkpoint.architecture, encoder_rank=rank)
    return replace(checkpoint, architecture=architecture, tensors=tensors)
