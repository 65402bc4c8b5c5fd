"""The small layers that turn BART's states into labels and pointers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, pad

from spacy_aaas.network.dropout import Dropout
from spacy_aaas.network.patterns import ARGUMENT_ROLES, NULL
from spacy_aaas.network.transformer import MASKED
from spacy_aaas.network.windows import WORD_CLASSES, Trait
from spacy_aaas.network.word_keys import word_keys

_GATE_WIDTH = 192
_SYNTAX_WIDTH = 384
KEY_WIDTH = 128
MAX_DISTANCE = 16
# A query holds a vector to match with keys, then a score for each distance and one for null.
_QUERY_WIDTH = KEY_WIDTH + 2 * MAX_DISTANCE + 2
# Lemmas are hashed into this many rows. A row sees few of the steps, so each step counts double.
_LEMMA_ROWS, _LEMMA_SCALE = 512, 2.0


class _WordHead(nn.Module):
    """Two layers on three of BART's states, side by side."""

    def __init__(self, width: int, n_outputs: int = 1) -> None:
        super().__init__()
        self.hidden = nn.Linear(3 * width, _GATE_WIDTH)
        self.dropout = Dropout()
        self.output = nn.Linear(_GATE_WIDTH, n_outputs)

    def outputs(self, features: Tensor) -> Tensor:
        return self.output(gelu(self.hidden(self.dropout(features))))


class Gate(_WordHead):
    """Scores every word from its use in context and from the word alone."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        # About one word in eight is a metaphor.
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, top: Tensor, middle: Tensor, alone: Tensor) -> Tensor:
        """Each input is (windows, words, width). Returns logits, (windows, words)."""
        return self.outputs(torch.cat([top, middle, alone], -1))[..., 0]


class LabelHead(_WordHead):
    """Scores a target from `Decoding.label_features`, in place of the embeddings of "M" and "L"."""

    def __init__(self, width: int, *, per_lemma: bool = False) -> None:
        super().__init__(width)
        # What makes "kill" a metaphor says little of "flow", so each may have weights of its own.
        self.of_lemmas = nn.Parameter(torch.zeros(_LEMMA_ROWS, 3 * width)) if per_lemma else None

    def forward(self, features: Tensor, words: Sequence[str]) -> Tensor:
        """(targets, 3 * width) and each target's text to logits, (targets,)."""
        logits = self.outputs(features)[..., 0]
        if self.of_lemmas is None:
            return logits
        rows = torch.tensor(word_keys(words)[:, 0] % _LEMMA_ROWS, device=features.device)
        own = embedding(rows, self.of_lemmas) * self.dropout(features)
        return logits + _LEMMA_SCALE * own.sum(-1)


class Traits(_WordHead):
    """Reads what the gate reads, and gives each word a logit for each `Trait`."""

    def __init__(self, width: int) -> None:
        super().__init__(width, len(Trait) + 1)

    def forward(self, features: Tensor) -> Tensor:
        """(windows, words, 3 * width) to (windows, words, traits)."""
        return trait_logits(self.outputs(features))


def trait_logits(outputs: Tensor) -> Tensor:
    """Two neighbours each have a say in whether they share a phrase: the last two outputs."""
    from_next = pad(outputs[:, 1:, -1:], (Trait.IN_PHRASE_WITH_NEXT, 0, 0, 1))
    return outputs[..., :-1] + from_next


class WordClasses(nn.Module):
    """Stands in for a tagger, so that a blank pipeline is enough."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, KEY_WIDTH)
        self.output = nn.Linear(KEY_WIDTH, len(WORD_CLASSES) + 1)

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Returns logits for each class, and for forming a compound with the next word."""
        logits = self.output(gelu(self.hidden(words)))
        return logits[..., :-1], logits[..., -1]


class Pointer(nn.Module):
    """Scores a window's words as the filler of a slot."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key = _two_layers(width, KEY_WIDTH)
        self.step_query = nn.Linear(width, _QUERY_WIDTH)
        # A skip connection from the target to the query. Every word of a sentence can train it,
        # where the decoder is too costly to see more than a few.
        self.target_query = _two_layers(width, len(ARGUMENT_ROLES) * _QUERY_WIDTH)
        nn.init.zeros_(self.step_query.weight)

    def queries_of_targets(self, targets: Tensor) -> Tensor:
        """(..., width) to (..., subject and object, query width)."""
        return self.target_query(targets).unflatten(-1, (len(ARGUMENT_ROLES), _QUERY_WIDTH))

    def forward(self, queries: Tensor, anchors: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
        """Returns logits, (windows, queries, words).

        queries: (windows, queries, query width); keys: (windows, words, key width).
        anchors: (windows, queries), the word that distances are counted from.
        allowed: (windows, words).
        """
        matches = queries[..., :KEY_WIDTH] @ keys.transpose(1, 2) * KEY_WIDTH**-0.5
        words = torch.arange(keys.shape[1], device=keys.device)
        distances = (words - anchors[..., None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        buckets = torch.where(words == NULL, 0, distances + MAX_DISTANCE + 1)
        scores = matches + queries[..., KEY_WIDTH:].gather(-1, buckets)
        return scores.masked_fill(~allowed[:, None], MASKED)


def _two_layers(width: int, output_width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(width, _SYNTAX_WIDTH), nn.GELU(), nn.Linear(_SYNTAX_WIDTH, output_width)
    )
