"""Fits the source-domain layer: a logistic regression in which a label is a set of classes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Span
from torch import Tensor

from spacy_aaas.network.checkpoint import Checkpoint
from spacy_aaas.network.word_keys import word_keys
from spacy_aaas.runtime.domain_layer import NO_WORDS, DomainLayer, entries_with
from spacy_aaas.training.novelty_fitting import words_read

_STEPS = 80
# On the weights of the states, on those when a user's few labels are to move them, and on a word's.
_PENALTY, _ADAPTING_PENALTY, _WORD_PENALTY = 200.0, 20.0, 0.125


class Uses(NamedTuple):
    """Words as the layer reads them."""

    features: np.ndarray  # (uses, features)
    keys: np.ndarray  # (uses, 2)


class DomainExamples(NamedTuple):
    features: np.ndarray
    keys: np.ndarray
    allowed: np.ndarray  # (examples, classes): the right class is one of these
    weights: np.ndarray  # (examples,)


def uses_of(nlp: Language, targets: Sequence[Span]) -> Uses:
    texts, features = zip(*words_read(nlp, targets), strict=True)
    return Uses(np.stack(features), word_keys(texts))


def fit_domains(
    parts: Sequence[DomainExamples],
    start: dict[str, Tensor] | None = None,
    penalty: float = _PENALTY,
) -> dict[str, Tensor]:
    """The penalty holds the layer near `start`, or near zero."""
    examples = DomainExamples(*map(np.concatenate, zip(*parts, strict=True)))
    features, _, allowed, weights = map(torch.from_numpy, examples)
    mean, spread = features.mean(0), features.std(0).nan_to_num(1).clamp(min=1e-2)
    scaled = (features - mean) / spread
    weight = torch.zeros(allowed.shape[1], features.shape[1], requires_grad=True)
    bias = torch.zeros(allowed.shape[1], requires_grad=True)
    earlier = {"weight": weight.detach().clone(), "bias": bias.detach().clone(), **NO_WORDS}
    offsets = torch.zeros(allowed.shape)
    if start:
        earlier |= start
        offsets += torch.from_numpy(DomainLayer(start, []).logits(*examples[:2]))
    keys, classes = _pairs_seen(examples)
    rows, entries = map(torch.from_numpy, entries_with(examples.keys, keys.numpy()))
    # In this unit one penalty serves both, and the optimizer needs fewer steps.
    of_words, unit = torch.zeros(len(keys), requires_grad=True), (penalty / _WORD_PENALTY) ** 0.5
    optimizer = torch.optim.LBFGS(
        [weight, bias, of_words], max_iter=_STEPS, history_size=10, line_search_fn="strong_wolfe"
    )

    def objective() -> Tensor:
        optimizer.zero_grad()
        logits = (offsets + scaled @ weight.T + bias).index_put(
            (rows, classes[entries]), unit * of_words[entries], accumulate=True
        )
        losses = logits.logsumexp(1) - logits.masked_fill(~allowed, -1e4).logsumexp(1)
        size = weight.square().sum() + of_words.square().sum()
        loss = (losses * weights).sum() + penalty * size + 0.1 * bias.square().sum()
        (loss / len(weights)).backward()
        return loss.detach() / len(weights)

    with torch.enable_grad():
        optimizer.step(objective)
    change = weight.detach() / spread
    fitted = zip(NO_WORDS, (keys, classes, unit * of_words.detach()), strict=True)
    table = {name: torch.cat([earlier[name], column]) for name, column in fitted}
    order = table["word_keys"].argsort(stable=True)
    return {
        "weight": earlier["weight"].float() + change,
        "bias": earlier["bias"] + bias.detach() - change @ mean,
        **{name: column[order] for name, column in table.items()},
    }


def _pairs_seen(examples: DomainExamples) -> Tensor:
    """Each key with each class that a word of that key may have: (2, pairs), sorted by key."""
    rows, classes = examples.allowed.nonzero()
    pairs = [np.column_stack([keys[rows], classes]) for keys in examples.keys.T]
    return torch.from_numpy(np.unique(np.concatenate(pairs), axis=0).T.copy())


def of_domains(
    uses: Uses, domains: Iterable[Collection[str]], domain_of_class: Sequence[str], weight: float
) -> DomainExamples:
    """For each use, the domains that would be right."""
    allowed = np.array([[name in right for name in domain_of_class] for right in domains])
    return DomainExamples(*uses, allowed, np.full(len(allowed), weight, np.float32))


def adapt_domains(
    earlier: Checkpoint,
    weights: Checkpoint,
    before: Uses,
    after: Uses,
    coded: Uses | None,
    names: Sequence[str],
) -> Checkpoint:
    """Give new `weights` a layer that says what the earlier did, except where a person disagrees.

    `before` and `after` are the same uncoded words. `names` are those of `coded`, and may be new.
    """
    classes, start, parts = list(earlier.domain_of_class), earlier.domains, []
    classes += [name for name in dict.fromkeys(names) if name not in classes]
    if start:
        layer = DomainLayer(start, earlier.domain_of_class)
        said = ({layer.names[i]} for i in layer.of_domains(*before).argmax(1))
        parts.append(of_domains(after, said, classes, weight=0.2))
        # A new class starts as the average one.
        n_new, dense = len(classes) - len(start["bias"]), start.keys() - NO_WORDS.keys()
        start = start | {n: torch.cat([start[n], *[start[n].mean(0)[None]] * n_new]) for n in dense}
    if coded:
        parts.append(of_domains(coded, ({name} for name in names), classes, weight=10))
    if not parts:
        return weights
    fitted = fit_domains(parts, start, _ADAPTING_PENALTY)
    return replace(weights, domains=fitted, domain_of_class=classes)
