"""Runs a pipeline on a file of gold Docs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus

from spacy_aaas.experiments.intervals import f1_interval
from spacy_aaas.pipeline.scorer import Outcome, outcomes_of, summarise

# Of the JSON files of scores.
FORMAT_VERSION = 1


def predict_outcomes(nlp: Language, gold: list[Doc]) -> list[Outcome]:
    # The same choice of tokens as `spacy evaluate` makes.
    examples = list(Corpus(Path()).make_examples(nlp, gold))
    for example, doc in zip(examples, nlp.pipe(eg.predicted for eg in examples), strict=True):
        example.predicted = doc
    return list(outcomes_of(examples))


def scores_with_interval(outcomes: Sequence[Outcome], threshold: float) -> dict[str, Any]:
    interval = f1_interval(
        [outcome.is_metaphor for outcome in outcomes],
        [outcome.score >= threshold for outcome in outcomes],
        [outcome.sentence for outcome in outcomes],
    )
    return {"f1_interval": interval, **summarise(outcomes, threshold)}
