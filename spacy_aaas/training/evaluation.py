"""Scores a pipeline on files of gold Docs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus, Example

from spacy_aaas.annotations.gold import judgements_of, predicted_span
from spacy_aaas.annotations.records import write_records
from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.loading import ModelOptions, describe, generator_in
from spacy_aaas.pipeline.metrics import ScoredWord, scores_of, scores_with_interval
from spacy_aaas.pipeline.scorer import scored_words_of, scores_by
from spacy_aaas.pipeline.token_records import records_by_word, space_records
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.score_display import breakdown_table

# Of the JSON files of scores.
FORMAT_VERSION = 1


def evaluate(nlp: Language, options: ModelOptions, files: Mapping[str, Path]) -> dict[str, Any]:
    """Prints each set's scores as it goes, and gives them all as they are stored."""
    gold = {name: read_gold(file, nlp.vocab) for name, file in files.items()}
    sets, threshold = {}, generator_in(nlp).threshold
    for name, docs in gold.items():
        sets[name] = all_scores(score_gold_words(nlp, docs), threshold)
        table = breakdown_table(sets[name])
        print(f"{files[name]}, at threshold {threshold}", table, sep="\n", flush=True)
    return {"format_version": FORMAT_VERSION, **describe(nlp, options), "sets": sets}


def predicted_examples(nlp: Language, gold: list[Doc]) -> list[Example]:
    """With the same choice of tokens as `spacy evaluate` makes."""
    examples = list(Corpus(Path()).make_examples(nlp, gold))
    for example, doc in zip(examples, nlp.pipe(eg.predicted for eg in examples), strict=True):
        example.predicted = doc
    return examples


def score_gold_words(nlp: Language, gold: list[Doc]) -> list[ScoredWord]:
    generator = generator_in(nlp)
    if generator.shim.checkpoint.architecture.gate:
        return list(scored_words_of(predicted_examples(nlp, gold)))
    # Without a gate each word costs a pass of the decoder, so only the judged ones get one.
    with nlp.select_pipes(enable=nlp.pipe_names[: nlp.pipe_names.index(generator.name)]):
        examples = predicted_examples(nlp, gold)
    spans = [predicted_span(eg, j.target) for eg in examples for j in judgements_of(eg.reference)]
    records = {eg.predicted: space_records(eg.predicted) for eg in examples}
    for passage, prediction, word in predict_targets(
        generator.shim, [s for s in spans if s.text.strip()]
    ):
        found = records_by_word(passage, prediction, [word], generator.shim)
        records[passage.doc][passage.starts[word]] = found[word]
    for doc, its_records in records.items():
        write_records(doc, its_records)
    return list(scored_words_of(examples))


def all_scores(words: Sequence[ScoredWord], threshold: float) -> dict[str, Any]:
    by_subclass = scores_by((word for word in words if word.is_metaphor), "subclass", threshold)
    return {
        **scores_with_interval(words, threshold),
        "by_word_class": scores_by(words, "pos", threshold),
        "by_genre": scores_by(words, "genre", threshold),
        # Only metaphors have a sub-class, so there is no precision to give.
        "by_subclass": {
            name: {key: row[key] for key in ("metaphors", "recall")}
            for name, row in by_subclass.items()
        },
        "content_words": _reliability([word for word in words if word.pos != "OTHER"]),
    }


def _reliability(words: Sequence[ScoredWord]) -> dict[str, Any]:
    """Expected calibration error in ten bins, and each threshold's scores."""
    scores = np.array([word.score for word in words])
    gaps = np.array([word.is_metaphor for word in words]) - scores
    error = np.abs(np.bincount((scores * 10).astype(int).clip(max=9), gaps)).sum()
    rows = {f"{n / 10}": scores_of(words, n / 10) for n in range(1, 10)}
    return {
        "calibration_error": float(error / max(len(words), 1)),
        "by_threshold": {
            threshold: {name: row[name] for name in ("precision", "recall", "f1")}
            for threshold, row in rows.items()
        },
    }
