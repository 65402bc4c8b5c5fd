"""A training loop for many short runs.

`spacy train` would parse every sentence in every epoch, score every word where one is judged, and
keep no predictions.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_aaas.annotations.gold import judgements_of
from spacy_aaas.pipeline.judging import read_targets
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.scorer import Counts


class Prediction(NamedTuple):
    sentence: str
    word: str
    start_char: int
    is_metaphor: bool
    score: float
    # False where a pattern that is not told its target generated another word.
    found_target: bool


def train_steps(
    nlp: Language, docs: Sequence[Doc], training: Mapping[str, Any], *, seed: int
) -> Iterator[int]:
    """Train an initialised component as a config's [training] says, yielding each step's number."""
    built = registry.resolve({name: training[name] for name in ("batcher", "optimizer")})
    examples, generator = examples_of(docs), random.Random(seed)

    def batches() -> Iterator[list[Example]]:
        while True:
            yield from built["batcher"](generator.sample(examples, len(examples)))

    for step, batch in enumerate(islice(batches(), training["max_steps"]), 1):
        generator_in(nlp).update(batch, drop=training["dropout"], sgd=built["optimizer"])
        built["optimizer"].step_schedules()
        yield step


def examples_of(docs: Sequence[Doc]) -> list[Example]:
    return [Example(doc, doc) for doc in docs]


def predict(nlp: Language, docs: Sequence[Doc]) -> list[Prediction]:
    """The paper's task: score the given targets, and no other word."""
    generator = generator_in(nlp)
    judgements = [j for doc in docs for j in judgements_of(doc) if j.target.text.strip()]
    words = read_targets(generator.model, [judgement.target for judgement in judgements])
    step = generator.shim.pattern.target_step
    # Judged punctuation is never decoded, so its pointers say nothing.
    is_given = generator.shim.pattern.slots[step].given
    return [
        Prediction(
            *(j.target.doc.text.strip(), j.target.text, j.target.start_char, j.is_metaphor),
            score=round(float(reading.scores[word]), 4),
            found_target=is_given or bool(reading.pointers[word, step] == word + 1),
        )
        for j, (_, reading, word) in zip(judgements, words, strict=True)
    ]


def scores_of(predictions: Sequence[Prediction], threshold: float = 0.5) -> dict[str, float]:
    counts = Counts()
    for prediction in predictions:
        counts.add(gold=prediction.is_metaphor, predicted=prediction.score >= threshold)
    return counts.to_dict()
