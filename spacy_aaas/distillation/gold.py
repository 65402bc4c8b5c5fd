"""Reads a file of gold Docs as lessons, and scores logits against them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Corpus

from spacy_aaas.experiments.calibration import best_threshold
from spacy_aaas.network.patterns import UNKNOWN
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.windows import Floats, Lesson
from spacy_aaas.pipeline.lessons import lessons_of
from spacy_aaas.pipeline.scorer import Outcome, summarise


def read_lessons(path: Path, nlp: Language, splitter: PieceSplitter) -> list[Lesson]:
    """As `spacy train` would make them, with `nlp` as its annotating components."""
    examples = list(Corpus(path)(nlp))
    for example, doc in zip(examples, nlp.pipe(eg.predicted for eg in examples), strict=True):
        example.predicted = doc
    return [lesson for example in examples for lesson in lessons_of(example, splitter)]


def best_f1(logits: Sequence[Floats], lessons: Sequence[Lesson]) -> float:
    """F1 at the best threshold, which is for comparing models on validation data."""
    labels = np.concatenate([lesson.labels for lesson in lessons])
    scores = 1 / (1 + np.exp(-np.concatenate(logits)))
    outcomes = [
        Outcome(label == 1, score, "OTHER", None)
        for label, score in zip(labels.tolist(), scores.tolist(), strict=True)
        if label != UNKNOWN
    ]
    return summarise(outcomes, best_threshold(outcomes))["f1"]
