"""The AAAS network: a backbone, a gate on its encoder and a pointer on its decoder."""

import hashlib
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, layer_norm

from spacy_aaas.network.adapters import add_adapters
from spacy_aaas.network.backbone import Backbone
from spacy_aaas.network.batch import Batch
from spacy_aaas.network.checkpoint import Architecture
from spacy_aaas.network.heads import Gate, LabelHead, Pointer, Traits, WordClasses
from spacy_aaas.network.patterns import Pattern, Point, Role

# Of the encoder's middle layers in the decoder's input, where a label head reads the decoder.
_SYNTAX_SHARE = 0.3


class EncoderStates(NamedTuple):
    """What the decoder needs from the encoder."""

    pieces: Tensor  # (pieces, width)
    inputs: Tensor  # (windows, words, width): each word as an input to the decoder
    syntax: Tensor  # (windows, words, width)
    keys: Tensor  # (windows, words, key width)


class WordLogits(NamedTuple):
    gate: Tensor  # (windows, words)
    classes: Tensor  # (windows, words, classes)
    joins_next: Tensor  # (windows, words)
    traits: Tensor | None  # (windows, words, traits)


class Network(nn.Module):
    def __init__(
        self, backbone: Backbone, architecture: Architecture, label_pieces: tuple[int, int]
    ) -> None:
        super().__init__()
        self.embeddings, width = backbone.embeddings, backbone.embeddings.shape[1]
        self.encoder, self.decoder = backbone.encoder, backbone.decoder
        self.base_sha256 = _fingerprint(self)
        self.encoder.layers = self.encoder.layers[: architecture.encoder_layers]
        self.decoder.layers = self.decoder.layers[: architecture.decoder_layers]
        if not architecture.full_finetuning:
            self.embeddings.requires_grad_(False)
            add_adapters(self.encoder, architecture.encoder_rank)
            add_adapters(self.decoder, architecture.decoder_rank)
        self.gate = Gate(width)
        self.word_classes = WordClasses(width)
        self.pointer = Pointer(width)
        self.slots = nn.Parameter(torch.zeros(len(Role), len(Point), width))
        self.label_bias = nn.Parameter(torch.zeros(1))
        self.traits = Traits(width) if architecture.traits else None
        per_lemma = architecture.per_lemma
        self.label_head = LabelHead(width, per_lemma=per_lemma) if architecture.label_head else None
        self.pattern = Pattern.parse(architecture.pattern)
        self.has_gate = architecture.gate
        self.label_pieces = label_pieces
        self.activation, self.start_piece = backbone.activation, backbone.start_piece
        self.embedding_scale = backbone.embedding_scale

    @property
    def device(self) -> torch.device:
        return self.slots.device

    def heads(self) -> nn.ModuleList:
        """The layers on top of BART."""
        bart = self.encoder, self.decoder
        return nn.ModuleList(part for part in self.children() if part not in bart)

    def encode(self, batch: Batch) -> tuple[EncoderStates, WordLogits]:
        embedded = embedding(batch.pieces, self.embeddings) * self.embedding_scale
        layers = self.encoder(embedded, batch)

        def words(pieces: Tensor) -> Tensor:
            return (embedding(batch.first_piece, pieces) + embedding(batch.last_piece, pieces)) / 2

        top, alone = words(layers[-1]), words(embedded)
        mixed = torch.stack([normalised(states) for states in syntax_layers(layers)]).sum(0)
        syntax = normalised(words(mixed))
        features = normalised(top), syntax, normalised(alone)
        gate = self.gate(*features)
        traits = self.traits(torch.cat(features, -1)) if self.traits else None
        # Without the gate, BART learns from the paper's loss alone.
        classes, joins_next = self.word_classes(syntax if self.has_gate else syntax.detach())
        # The encoder's state tells apart two uses of one word.
        inputs = alone + top + _SYNTAX_SHARE * syntax if self.label_head else alone + top
        encoded = EncoderStates(layers[-1], inputs, syntax, self.pointer.key(syntax))
        return encoded, WordLogits(gate, classes, joins_next, traits)

    def label(self, states: Tensor) -> Tensor:
        """The logit of "M" against "L" for the decoder's last states, (targets, width)."""
        return (states * self.label_direction).sum(-1) + self.label_bias

    @property
    def label_direction(self) -> Tensor:
        metaphor, literal = self.label_pieces
        return self.embeddings[metaphor] - self.embeddings[literal]


def syntax_layers(layers: list[Any]) -> list[Any]:
    """The middle layer and those above it: the top one alone is tuned to copying the input."""
    return layers[len(layers) // 2 - 1 :]


def normalised(states: Tensor) -> Tensor:
    return layer_norm(states, (int(states.shape[-1]),))


def _fingerprint(module: nn.Module) -> str:
    """Hash the values, not the file, so that a BART saved again elsewhere still matches."""
    digest = hashlib.sha256()
    for _, parameter in sorted(module.named_parameters()):
        digest.update(parameter.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()
