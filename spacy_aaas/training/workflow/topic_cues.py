"""Fits the weights that choose a hit's topic. They serve every model."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import torch
from spacy.language import Language

from spacy_aaas.files.writing import write_json
from spacy_aaas.lexicon.topics import target_domain
from spacy_aaas.pipeline.cues import Cue
from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.token_records import use_of
from spacy_aaas.pipeline.topic_choice import Surroundings
from spacy_aaas.training.datasets.meanings import (
    Meaning,
    read_speech_meanings,
    read_written_topics,
)
from spacy_aaas.training.saved_models import load_without_parser
from spacy_aaas.training.workflow.corpus_choice import CorpusChoice
from spacy_aaas.training.workflow.source_domains import MEANINGS
from spacy_aaas.training.workflow.todays_english import WRITTEN

FORMAT_VERSION = 1
_PENALTY = 1.0
# A weight under this changes no choice that matters, and most are.
_MIN_WEIGHT = 0.1
# The speeches have few plain sentences, and few similes.
_WRITTEN_TIMES = 4


class Choice(NamedTuple):
    options: list[list[Cue]]
    is_right: list[bool]


def fit_topics(choice_file: Path, model: Path, output: Path) -> None:
    speeches, nlp = CorpusChoice.read(choice_file).path("sotu"), load_without_parser(model)
    choices = choices_of(nlp, list(read_speech_meanings(MEANINGS, speeches, nlp)))
    written = choices_of(nlp, list(read_written_topics(WRITTEN / "topics.txt", nlp)))
    fitted = fit_cues(choices + written * _WRITTEN_TIMES)
    kept = sorted((cue, weight) for cue, weight in fitted.items() if abs(weight) >= _MIN_WEIGHT)
    weights = {"|".join(cue): round(weight, 2) for cue, weight in kept}
    write_json(output, {"format_version": FORMAT_VERSION, "weights": weights}, indent=0)


def choices_of(nlp: Language, meanings: Sequence[Meaning]) -> list[Choice]:
    """A word is also right if it is in the labelled topic's domain. If none is, no topic is."""
    shim, choices = generator_in(nlp).shim, []
    words = predict_targets(shim, [meaning.target for meaning in meanings])
    for meaning, (passage, prediction, word) in zip(meanings, words, strict=True):
        options = Surroundings(passage, prediction).options(use_of(passage, prediction, word, shim))
        listed = (target_domain(passage.doc[i].text) for i, n in meaning.topics.items() if not n)
        domains = {*chain(*meaning.topics.values()), *listed} - {None}
        right = {
            i
            for i in options
            if i is not None
            if passage.token_ids[i] in meaning.topics or target_domain(passage.texts[i]) in domains
        }
        choices.append(Choice(list(options.values()), [i in (right or [None]) for i in options]))
    return choices


def fit_cues(choices: Sequence[Choice], penalty: float = _PENALTY) -> dict[Cue, float]:
    """A softmax over each hit's options."""
    cues = sorted({cue for each in choices for option in each.options for cue in option})
    numbers = {cue: number for number, cue in enumerate(cues)}
    width = max(len(each.options) for each in choices)
    cells = [
        (row * width + column, numbers[cue])
        for row, each in enumerate(choices)
        for column, option in enumerate(each.options)
        for cue in option
    ]
    places, used = torch.tensor(cells).T
    right = torch.tensor([c.is_right + [False] * (width - len(c.options)) for c in choices])
    present = torch.arange(width) < torch.tensor([[len(each.options)] for each in choices])
    weights = torch.zeros(len(cues), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        logits = torch.zeros(right.numel()).index_add(0, places, weights[used]).view(right.shape)
        of_all, of_right = (logits.masked_fill(~x, -1e4).logsumexp(1) for x in (present, right))
        loss = (of_all - of_right).sum() + penalty * weights.square().sum()
        loss.backward()
        return loss.detach()

    optimizer.step(objective)
    return dict(zip(cues, weights.tolist(), strict=True))
