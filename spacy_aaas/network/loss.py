"""The training loss: `classify + gamma * extract`, and the other heads' beside it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from spacy_aaas.network.batch import Batch, Targets, word_grid
from spacy_aaas.network.decoding import Decoding
from spacy_aaas.network.model import EncoderStates, Network
from spacy_aaas.network.patterns import ARGUMENT_ROLES, NULL, UNKNOWN, Point
from spacy_aaas.network.windows import Flags, Floats, Ints, LabelledWindow, Trait

# Beside the gate, the decoder sees this share of a batch's words, and its loss has this weight.
_DECODER_SHARE = 0.22
_DECODER_WEIGHT = 0.25
_WORD_CLASS_WEIGHT = 0.1
# In the order of `Trait`.
_TRAIT_WEIGHTS = (0.5, 1.0, 0.5, 0.5)


def compute_loss(
    network: Network,
    labelled: Sequence[LabelledWindow],
    gamma: float,
    decode: bool = True,
    *,
    extract_given: bool = False,
) -> Tensor:
    """Without `decode` only the encoder and its heads learn, at half the cost.

    With `extract_given` the decoder learns to point at the slots that it will be given, too.
    """
    device, pattern = network.device, network.pattern
    windows = [each.window for each in labelled]
    batch = Batch.of(windows, device)
    if torch.is_autocast_enabled("cpu"):
        batch = batch.rounded_up()
    encoded, logits = network.encode(batch)

    def gold(arrays: Sequence[Ints | Floats]) -> Tensor:
        return torch.from_numpy(word_grid(arrays, UNKNOWN)).to(device)

    labels = _labels(labelled, device)
    word_classes = _choice_loss(logits.classes, gold([each.classes for each in labelled]))
    compounds = binary_loss(logits.joins_next, gold([each.joins_next for each in labelled]))

    classify = extract = torch.zeros((), device=device)
    chosen = (labels != UNKNOWN).cpu().numpy()
    if network.has_gate:
        chosen = _hardest(logits.gate, labels, n_words=sum(len(w.pieces) for w in windows))
    if decode and chosen.any():
        pointers = word_grid([w.pointers(pattern, len(pattern.slots)) for w in windows], UNKNOWN)
        decoding = Decoding(network, batch, encoded, Targets.of(chosen, pointers, device))
        extract = _extraction_loss(decoding, first_step=0 if extract_given else pattern.n_given)
        rows = torch.from_numpy(chosen).to(device)
        # Beside a gate, weights are the gate's alone: the decoder sees no fair sample of words.
        weights = 1.0 if network.has_gate else _weights(labelled, device)[rows]
        classify = binary_loss(decoding.label_logits(), labels[rows], weights)
    if network.has_gate:
        heads = gold([w.arguments[..., Point.HEAD] for w in windows if w.arguments is not None])
        classify = gate_loss(logits.gate, labelled) + _DECODER_WEIGHT * classify
        extract = _DECODER_WEIGHT * (extract + _skip_loss(network, batch, encoded, heads))
    if logits.traits is not None:
        classify = classify + trait_loss(logits.traits, labelled)
    return classify + gamma * extract + _WORD_CLASS_WEIGHT * (word_classes + compounds)


def _hardest(gate: Tensor, labels: Tensor, *, n_words: int) -> Flags:
    """Choose the metaphors and, with some luck, the literal words that the gate likes best."""
    judged, metaphors = labels != UNKNOWN, labels > 0.5
    budget = max(round(_DECODER_SHARE * n_words), int(metaphors.sum()) * 3 // 2, len(gate))
    priority = gate.detach().float() - torch.empty_like(gate).float().exponential_().log()
    priority = priority.masked_fill(metaphors, torch.inf).masked_fill(~judged, -torch.inf)
    chosen = np.zeros(gate.shape, dtype=bool)
    best = priority.flatten().topk(min(budget, int(judged.sum()))).indices
    chosen.flat[best.cpu().numpy()] = True
    return chosen


def _extraction_loss(decoding: Decoding, first_step: int) -> Tensor:
    """Feeds the right pointers, and sums the loss of each from `first_step` on."""
    gold = decoding.targets.pointers
    decoding.feed(list(gold.clamp(min=NULL).unbind(1)))
    loss = torch.zeros((), device=gold.device)
    for step in range(first_step, gold.shape[1]):
        loss = loss + _choice_loss(decoding.pointer_logits(step), gold[:, step])
    return loss


def _skip_loss(network: Network, batch: Batch, encoded: EncoderStates, heads: Tensor) -> Tensor:
    """Teach the pointer's skip connection every word's arguments. heads: (windows, words, 2)."""
    queries = network.pointer.queries_of_targets(encoded.syntax)
    anchors = torch.arange(heads.shape[1], device=heads.device).expand(len(heads), -1)
    loss = torch.zeros((), device=heads.device)
    for role in ARGUMENT_ROLES:
        if network.pattern.steps_of(role):
            logits = network.pointer(
                queries[:, :, role], anchors, encoded.keys, batch.can_be_argument
            )
            loss = loss + _choice_loss(logits, heads[..., role])
    return loss


def gate_loss(logits: Tensor, labelled: Sequence[LabelledWindow]) -> Tensor:
    return binary_loss(logits, _labels(labelled, logits.device), _weights(labelled, logits.device))


def _weights(labelled: Sequence[LabelledWindow], device: torch.device) -> Tensor:
    weights = word_grid([np.ones_like(each.labels) * each.weights for each in labelled], 0)
    return torch.from_numpy(weights).to(device)


def _labels(labelled: Sequence[LabelledWindow], device: torch.device) -> Tensor:
    return torch.from_numpy(word_grid([each.labels for each in labelled], UNKNOWN)).to(device)


def trait_loss(logits: Tensor, labelled: Sequence[LabelledWindow]) -> Tensor:
    """For each labelled word, like the gate's, so that a rare trait does not outweigh that."""
    labels = _labels(labelled, logits.device)
    gold = torch.full_like(logits, UNKNOWN, dtype=torch.float32)
    for row, each in zip(gold, labelled, strict=True):
        if each.traits is not None:
            row[1 : 1 + len(each.traits)] = torch.from_numpy(each.traits)
    weights = (gold != UNKNOWN) * gold.new_tensor(_TRAIT_WEIGHTS)
    # Salience is asked of hits, so a word teaches it as far as it is likely to be one.
    by_window = gold.new_tensor([[each.salience_weight] for each in labelled])
    weights[..., Trait.SALIENT] *= by_window * (labels + 0.05).clamp(0, 1)
    total = binary_cross_entropy_with_logits(logits.float(), gold.float(), weights, reduction="sum")
    return total / (labels != UNKNOWN).sum().clamp(min=1)


def binary_loss(logits: Tensor, gold: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    known = gold != UNKNOWN
    losses = binary_cross_entropy_with_logits(logits.float(), gold.float(), reduction="none")
    return (losses * known * weights).sum() / known.sum().clamp(min=1)


def _choice_loss(logits: Tensor, gold: Tensor) -> Tensor:
    total = cross_entropy(
        logits.float().flatten(0, -2), gold.flatten(), ignore_index=UNKNOWN, reduction="sum"
    )
    return total / (gold != UNKNOWN).sum().clamp(min=1)
