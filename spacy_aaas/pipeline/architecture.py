"""The registered thinc model."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry
from thinc.api import Model

from spacy_aaas.errors import AaasError
from spacy_aaas.network.checkpoint import Architecture
from spacy_aaas.network.patterns import Pattern
from spacy_aaas.pipeline.shim import NetworkShim


@registry.architectures("spacy_aaas.AAAS.v1")
def build_aaas(
    pattern: str = "T*-S-O-L",
    gamma: float = 0.25,
    gate: bool = True,
    encoder_rank: int = 16,
    decoder_rank: int = 8,
    full_finetuning: bool = False,
    train_in_int8: bool = False,
    label_head: bool = False,
    heads_only: bool = False,
    extract_given: bool = False,
    per_lemma: bool = False,
) -> Model:
    """An empty model, which loads nothing until it is used."""
    Pattern.parse(pattern)
    if gamma < 0 or min(encoder_rank, decoder_rank) < 1:
        raise AaasError("gamma must be 0 or more, and encoder_rank and decoder_rank 1 or more.")
    heads_only = heads_only and not full_finetuning
    if heads_only and not (gate or label_head):
        raise AaasError("heads_only needs a head to train: set gate or label_head.")
    if per_lemma and not label_head:
        raise AaasError("per_lemma gives weights to the label head: set label_head too.")
    parts = pattern, gate, encoder_rank, decoder_rank, full_finetuning
    architecture = Architecture(*parts, label_head=label_head, per_lemma=per_lemma)
    shim = NetworkShim(architecture, gamma=gamma, train_in_int8=train_in_int8)
    shim.heads_only, shim.extract_given = heads_only, extract_given
    return Model("aaas", _forward, shims=[shim])


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
    return model.shims[0](inputs, is_train)
