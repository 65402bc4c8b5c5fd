"""A transformer's encoder and decoder, run on unpadded rows with many targets to a window.

The forward passes in transformers cannot share one window's cross-attention among targets. The
attribute names here are also the names in our checkpoints, so they must not change.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from spacy_aaas.network.batch import Batch, Padding
from spacy_aaas.network.dropout import Dropout

# BART's and RoBERTa's tables of positions start with two unused rows.
POSITION_OFFSET = 2
# Finite, so that half precision and fully masked rows give no NaN.
MASKED = -1e4


class KeysValues(NamedTuple):
    """Each is (rows, heads, length, width of a head)."""

    keys: Tensor
    values: Tensor

    def select(self, rows: Tensor) -> "KeysValues":
        return KeysValues(self.keys.index_select(0, rows), self.values.index_select(0, rows))


class Attention(nn.Module):
    def __init__(self, projections: Sequence[nn.Linear], norm: nn.LayerNorm, n_heads: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = projections
        self.norm, self.dropout = norm, Dropout()
        self.n_heads, self.head_width = n_heads, self.query.out_features // n_heads

    def remember(self, pieces: Tensor, padding: Padding) -> KeysValues:
        """Project (pieces, width) to the keys and values of each window."""
        keys, values = padding.pad(self.key(pieces)), padding.pad(self.value(pieces))
        return KeysValues(self._split_heads(keys), self._split_heads(values))

    def to_pieces(self, rows: Tensor, padding: Padding, memory: KeysValues, mask: Tensor) -> Tensor:
        """Let each of (rows, width) attend to its window's pieces. mask: (windows, pieces)."""
        queries = self._split_heads(padding.pad(self.query(rows)))
        mixed = scaled_dot_product_attention(queries, *memory, attn_mask=mask[:, None, None])
        return self._finish(rows, padding.unpad(mixed.transpose(1, 2).flatten(2)))

    def to_earlier_steps(self, steps: Tensor, past: KeysValues | None) -> tuple[Tensor, KeysValues]:
        """Let (targets, steps, width) attend to the same target's steps so far."""
        keys, values = self._split_heads(self.key(steps)), self._split_heads(self.value(steps))
        if past is not None:
            keys, values = torch.cat([past.keys, keys], 2), torch.cat([past.values, values], 2)
        queries = self._split_heads(self.query(steps)) * self.head_width**-0.5
        # There are at most seven steps: too few for a matrix product to pay.
        scores = (queries[:, :, :, None] * keys[:, :, None]).sum(-1)
        n_new, n_all = steps.shape[1], keys.shape[2]
        if n_new > 1:
            scores = scores + scores.new_full((n_new, n_all), MASKED).triu(n_all - n_new + 1)
        mixed = (scores.softmax(-1)[..., None] * values[:, :, None]).sum(3)
        return self._finish(steps, mixed.transpose(1, 2).flatten(2)), KeysValues(keys, values)

    def _split_heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.n_heads, self.head_width)).transpose(1, 2)

    def _finish(self, states: Tensor, mixed: Tensor) -> Tensor:
        return self.norm(states + self.dropout(self.output(mixed)))


class FeedForward(nn.Module):
    def __init__(
        self, up: nn.Linear, activation: Callable, down: nn.Linear, norm: nn.LayerNorm
    ) -> None:
        super().__init__()
        self.up, self.down, self.norm, self.activation = up, down, norm, activation
        self.dropout = Dropout()

    def forward(self, states: Tensor) -> Tensor:
        return self.norm(states + self.dropout(self.down(self.activation(self.up(states)))))


class Layer(nn.Module):
    """Only a decoder's has cross-attention."""

    def __init__(
        self, attention: Attention, feed_forward: FeedForward, cross: Attention | None = None
    ) -> None:
        super().__init__()
        self.attention, self.feed_forward, self.cross_attention = attention, feed_forward, cross


class Stack(nn.Module):
    """What the encoder and the decoder have in common."""

    def __init__(self, positions: Tensor, norm: nn.LayerNorm, layers: Iterable[Layer]) -> None:
        super().__init__()
        self.positions, self.norm, self.dropout = positions, norm, Dropout()
        self.layers: Any = nn.ModuleList(layers)

    def _place(self, inputs: Tensor, positions: Tensor) -> Tensor:
        return self.dropout(self.norm(inputs + self.positions[positions + POSITION_OFFSET]))


class Encoder(Stack):
    def forward(self, embedded: Tensor, batch: Batch) -> list[Tensor]:
        """embedded: (pieces, width). Returns every layer's output, in the same shape."""
        outputs = []
        states = self._place(embedded, batch.positions)
        for layer in self.layers:
            memory = layer.attention.remember(states, batch.padding)
            states = layer.attention.to_pieces(states, batch.padding, memory, batch.piece_mask)
            states = layer.feed_forward(states)
            outputs.append(states)
        return outputs


class Memory(NamedTuple):
    """The encoder's pieces as each decoder layer sees them, shared by a window's targets."""

    layers: list[KeysValues]
    mask: Tensor


class Decoder(Stack):
    def remember(self, pieces: Tensor, padding: Padding, mask: Tensor) -> Memory:
        layers = [layer.cross_attention.remember(pieces, padding) for layer in self.layers]
        return Memory(layers, mask)

    def forward(
        self, inputs: Tensor, padding: Padding, memory: Memory, past: list[KeysValues] | None
    ) -> tuple[Tensor, list[KeysValues]]:
        """Run (targets, steps, width) after `past`. Returns the outputs and the longer past."""
        outputs, present = self.by_layer(inputs, padding, memory, past)
        return outputs[-1], present

    def by_layer(
        self, inputs: Tensor, padding: Padding, memory: Memory, past: list[KeysValues] | None
    ) -> tuple[list[Tensor], list[KeysValues]]:
        n_past, n_steps = (past[0].keys.shape[2] if past else 0), inputs.shape[1]
        states = self._place(inputs, torch.arange(n_past, n_past + n_steps, device=inputs.device))
        step_padding = padding.repeated(n_steps)
        outputs, present = [], []
        for i, layer in enumerate(self.layers):
            states, seen = layer.attention.to_earlier_steps(states, past[i] if past else None)
            present.append(seen)
            rows = layer.cross_attention.to_pieces(
                states.flatten(0, 1), step_padding, memory.layers[i], memory.mask
            )
            states = layer.feed_forward(rows).unflatten(0, (-1, n_steps))
            outputs.append(states)
        return outputs, present
