"""Runs the decoder through a pattern, for all the targets of a batch at once."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from spacy_aaas.network.batch import Batch, Padding, Targets
from spacy_aaas.network.model import EncoderStates, Network, normalised
from spacy_aaas.network.patterns import Role
from spacy_aaas.network.transformer import MASKED

# The last step says less of the label than the target's own does.
_LAST_STEP_SHARE = 0.5


class Decoding:
    """The decoder's state. `states[i]` is the output that predicts slot i, or the label."""

    def __init__(
        self, network: Network, batch: Batch, encoded: EncoderStates, targets: Targets
    ) -> None:
        self.network, self.encoded, self.targets = network, encoded, targets
        self.can_be_argument, piece_mask = batch.can_be_argument, batch.piece_mask
        self.memory = network.decoder.remember(encoded.pieces, batch.padding, piece_mask)
        # The first input is the same for all of a window's targets, so it is run once for them.
        windows = torch.arange(piece_mask.shape[0], device=piece_mask.device)
        start = network.embeddings[network.start_piece] * network.embedding_scale
        inputs = start.expand(piece_mask.shape[0], 1, -1)
        states, past = network.decoder(
            inputs, Padding(windows[:, None], windows), self.memory, None
        )
        self.past = [layer.select(targets.windows) for layer in past]
        self.states = [states[:, 0].index_select(0, targets.windows)]
        self.pointers: list[Tensor] = []
        # For a label head: each slot's state in all the layers, and each window as a whole.
        self._summed: list[Tensor] = []
        if network.label_head:
            pieces = batch.padding.pad(encoded.pieces) * piece_mask[..., None]
            self._sentences, self._texts = normalised(pieces.sum(1)), batch.texts

    def feed(self, pointers: list[Tensor]) -> None:
        """Fill the next slots with `pointers`, each (targets,)."""
        slots = self.network.pattern.slots[len(self.pointers) :]
        inputs = [
            self._at(self.encoded.inputs, words) + self.network.slots[slot.role, slot.point]
            for words, slot in zip(pointers, slots, strict=False)
        ]
        layers, self.past = self.network.decoder.by_layer(
            torch.stack(inputs, 1), self.targets.padding, self.memory, self.past
        )
        self.states += layers[-1].unbind(1)
        if self.network.label_head:
            self._summed += normalised(normalised(torch.stack(layers)).sum(0)).unbind(1)
        self.pointers += pointers

    def keep(self, rows: Tensor, padding: Padding) -> None:
        """Go on with `rows`, which may repeat, and which `padding` places in their windows."""
        self.targets = Targets(self.targets.windows[rows], padding, self.targets.pointers[rows])
        self.past = [layer.select(rows) for layer in self.past]
        self.states = [states[rows] for states in self.states]
        self._summed = [states[rows] for states in self._summed]
        self.pointers = [words[rows] for words in self.pointers]

    def valid_logits(self) -> Tensor:
        """Score the words for the next slot, ruling out those that would not make valid spans."""
        logits = self.pointer_logits(len(self.pointers))
        words = torch.arange(logits.shape[1], device=logits.device)[None]
        valid = self.network.pattern.valid_words(self.pointers, words)
        return logits.masked_fill(~valid, 2 * MASKED)

    def pointer_logits(self, step: int) -> Tensor:
        """Score every word for slot `step`: (targets, words)."""
        pattern, pointer, padding = self.network.pattern, self.network.pointer, self.targets.padding
        role = pattern.slots[step].role
        queries = pointer.step_query(self.states[step])
        anchors = torch.zeros_like(self.targets.windows)
        if step > pattern.target_step:
            anchors = self.pointers[pattern.target_step]
            if role != Role.TARGET:
                syntax = self._at(self.encoded.syntax, anchors)
                queries = queries + pointer.queries_of_targets(syntax)[:, role]
        logits = pointer(
            padding.pad(queries), anchors[padding.grid], self.encoded.keys, self.can_be_argument
        )
        return padding.unpad(logits)

    def label_logits(self) -> Tensor:
        if not self.network.label_head:
            return self.network.label(self.states[-1])
        words = self.pointers[self.network.pattern.target_step].tolist()
        # The slice is empty for a generated target that is null.
        texts = [
            "".join(self._texts[window][word - 1 : word])
            for window, word in zip(self.targets.windows.tolist(), words, strict=True)
        ]
        return self.network.label_head(self.label_features(), texts)

    def label_features(self) -> Tensor:
        """The top layer is tuned to the next word. Those below it know more of the target's use."""
        target, last = self._summed[self.network.pattern.target_step], self._summed[-1]
        sentence = self._sentences.index_select(0, self.targets.windows)
        return torch.cat([target, _LAST_STEP_SHARE * last, sentence], -1)

    def _at(self, grid: Tensor, words: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self.targets.windows * grid.shape[1] + words)


def generate(decoding: Decoding, *, beam_width: int = 1) -> tuple[Tensor, Tensor]:
    """Fill the slots that are not given.

    Returns pointers, (targets, slots), and the logits of "metaphor", (targets,).
    """
    pattern = decoding.network.pattern
    if pattern.n_given:
        decoding.feed([decoding.targets.pointers[:, step] for step in range(pattern.n_given)])
    if beam_width > 1:
        return _beam_search(decoding, beam_width)
    for _ in pattern.slots[pattern.n_given :]:
        decoding.feed([decoding.valid_logits().argmax(-1)])
    return torch.stack(decoding.pointers, 1), decoding.label_logits()


def _beam_search(decoding: Decoding, width: int) -> tuple[Tensor, Tensor]:
    """Find the likeliest sequence, its label included. A target's hypotheses are adjacent rows."""
    padding, pattern = decoding.targets.padding, decoding.network.pattern
    targets = torch.arange(len(decoding.targets.windows), device=padding.grid.device)
    scores = torch.zeros(len(targets), 1, device=targets.device)
    for _ in pattern.slots[pattern.n_given :]:
        n_beams, steps = scores.shape[1], decoding.valid_logits().float().log_softmax(-1)
        extended = (scores.reshape(-1, 1) + steps).reshape(len(targets), -1)
        scores, best = extended.topk(min(width, extended.shape[1]))
        parents = targets[:, None] * n_beams + best // steps.shape[1]
        decoding.keep(parents.flatten(), padding.repeated(scores.shape[1]))
        decoding.feed([(best % steps.shape[1]).flatten()])
    logits = decoding.label_logits()
    scores = scores + logsigmoid(logits.float().abs()).reshape(scores.shape)
    winners = targets * scores.shape[1] + scores.argmax(1)
    return torch.stack(decoding.pointers, 1)[winners], logits[winners]
