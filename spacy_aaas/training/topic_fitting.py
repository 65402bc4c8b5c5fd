"""Fits what chooses a hit's topic: the cues' weights, and a layer on the encoder's states."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from torch import Tensor

from spacy_aaas.lexicon.topics import target_domain
from spacy_aaas.network.windows import Floats
from spacy_aaas.pipeline.cues import Cue
from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.token_records import use_of
from spacy_aaas.pipeline.topic_choice import Surroundings
from spacy_aaas.training.datasets.meanings import Meaning

_CUE_PENALTY, _LAYER_PENALTY = 1.0, 100.0
# The two are fitted apart, since the cues serve every model. This is the layer's say in their sum.
_LAYER_SHARE = 0.8
_MIN_SPREAD = 0.3


class Choice(NamedTuple):
    """The first option is that the sentence names no topic."""

    options: list[list[Cue]]
    is_right: list[bool]
    hit: Floats  # (width,)
    words: Floats  # (options - 1, width)


def choices_of(nlp: Language, meanings: Sequence[Meaning]) -> list[Choice]:
    """A word is also right if it is in the labelled topic's domain. If none is, no topic is."""
    shim, choices = generator_in(nlp).shim, []
    words = predict_targets(shim, [meaning.target for meaning in meanings])
    for meaning, (passage, prediction, word) in zip(meanings, words, strict=True):
        around, use = Surroundings(passage, prediction), use_of(passage, prediction, word, shim)
        options = around.options(use)
        listed = (target_domain(passage.doc[i].text) for i, n in meaning.topics.items() if not n)
        domains = {*chain(*meaning.topics.values()), *listed} - {None}
        right = {
            i
            for i in options
            if i is not None
            if passage.token_ids[i] in meaning.topics or target_domain(passage.texts[i]) in domains
        }
        is_right = [i in (right or [None]) for i in options]
        choices.append(Choice(list(options.values()), is_right, *around.states(use, options)))
    return choices


def fit_cues(choices: Sequence[Choice], penalty: float = _CUE_PENALTY) -> dict[Cue, float]:
    options = [option for each in choices for option in each.options]
    cues = sorted({*chain(*options)})
    numbers = {cue: number for number, cue in enumerate(cues)}
    places, used = torch.tensor([(i, numbers[cue]) for i, o in enumerate(options) for cue in o]).T

    def logits(weights: Tensor) -> Tensor:
        return torch.zeros(len(options)).index_add(0, places, weights[used])

    return dict(zip(cues, _fit(choices, logits, len(cues), penalty).tolist(), strict=True))


def fit_topic_layer(
    choices: Sequence[Choice], penalty: float = _LAYER_PENALTY
) -> dict[str, Tensor]:
    """The tensors of a `TopicLayer`."""
    hits, hit_mean, hit_spread = _standardised(np.stack([each.hit for each in choices]))
    words, mean, spread = _standardised(np.concatenate([each.words for each in choices]))
    pairs = words * hits.repeat_interleave(torch.tensor([len(c.words) for c in choices]), 0)
    is_word = torch.tensor([i > 0 for each in choices for i in range(len(each.options))])
    # In this unit the optimizer needs fewer steps.
    unit = penalty**-0.5

    def logits(weights: Tensor) -> Tensor:
        word, pair, no_topic = (unit * weights).chunk(3)
        of_words = torch.zeros(len(is_word)).masked_scatter(is_word, words @ word + pairs @ pair)
        return of_words.masked_scatter(~is_word, hits @ no_topic)

    fitted = _fit(choices, logits, 3 * hits.shape[1], penalty=1.0)
    word, pair, no_topic = (_LAYER_SHARE * unit * fitted).chunk(3)
    # For states as they come. What that takes from every word alike is given to "no topic" instead.
    pair, no_topic = pair / (spread * hit_spread), no_topic / hit_spread
    word = word / spread - pair * hit_mean
    bias = mean @ word - hit_mean @ no_topic
    return {"word": word, "pair": pair, "no_topic": no_topic + mean * pair, "bias": bias[None]}


def _standardised(states: Floats) -> tuple[Tensor, Tensor, Tensor]:
    rows = torch.from_numpy(states)
    mean, spread = rows.mean(0), rows.std(0).clamp(min=_MIN_SPREAD)
    return (rows - mean) / spread, mean, spread


def _fit(
    choices: Sequence[Choice], logits: Callable[[Tensor], Tensor], n_weights: int, penalty: float
) -> Tensor:
    """A softmax over each hit's options. `logits` gives those of all the hits in one row."""
    width = max(len(each.options) for each in choices)
    right = torch.tensor([c.is_right + [False] * (width - len(c.options)) for c in choices])
    present = torch.arange(width) < torch.tensor([[len(each.options)] for each in choices])
    weights = torch.zeros(n_weights, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        grid = torch.zeros(right.shape).masked_scatter(present, logits(weights))
        of_all, of_right = (grid.masked_fill(~x, -1e4).logsumexp(1) for x in (present, right))
        loss = (of_all - of_right).sum() + penalty * weights.square().sum()
        loss.backward()
        return loss.detach()

    optimizer.step(objective)
    return weights.detach()
