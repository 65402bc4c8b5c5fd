"""Runs the network on passages: all of a Doc's, or only those that hold given targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from spacy_aaas.annotations.gold import quote
from spacy_aaas.annotations.parse_check import has_parse
from spacy_aaas.annotations.records import Record
from spacy_aaas.errors import AaasError
from spacy_aaas.network.windows import Window
from spacy_aaas.pipeline.passages import Passage, passages_of
from spacy_aaas.pipeline.shim import NetworkShim
from spacy_aaas.pipeline.supervision import parsed_arguments
from spacy_aaas.pipeline.token_records import records_by_word
from spacy_aaas.runtime.predictor import Selection, WindowPrediction


class PredictedWord(NamedTuple):
    passage: Passage
    prediction: WindowPrediction
    word: int


def predict_passages(
    shim: NetworkShim, passages: Sequence[Passage], selection: Selection
) -> Iterator[tuple[Passage, WindowPrediction]]:
    predictions = shim.predictor.predict(windows_to_predict(shim, passages), selection)
    return zip(passages, predictions, strict=True)


def predict_records(
    shim: NetworkShim, passages: Sequence[Passage], selection: Selection
) -> list[dict[int, Record]]:
    """Each passage's own words' records, by the character at which the word starts."""

    def records(number: int, prediction: WindowPrediction) -> dict[int, Record]:
        passage = passages[number]
        found = records_by_word(passage, prediction, passage.own, shim)
        return {passage.starts[word]: record for word, record in found.items()}

    return shim.predictor.predict_and(windows_to_predict(shim, passages), selection, records)


def windows_to_predict(shim: NetworkShim, passages: Sequence[Passage]) -> list[Window]:
    for passage in passages if shim.pattern.needs_parse else ():
        if not has_parse(passage.doc):
            raise AaasError(
                f"{quote(passage.doc)} has no dependency parse, and the pattern "
                f'"{shim.checkpoint.architecture.pattern}" is given its arguments by one. '
                "Put a tagger and a parser before this component."
            )
        passage.window.arguments = parsed_arguments(passage)
    return [passage.window for passage in passages]


def predict_targets(
    shim: NetworkShim, spans: Sequence[Span], *, with_features: bool = False
) -> list[PredictedWord]:
    """Each span's most metaphorical word, decoded whatever its score."""
    asked = {(id(span.doc), token.i) for span in spans for token in span}
    passages = []
    for key, doc in {id(span.doc): span.doc for span in spans}.items():
        for passage in passages_of(doc, shim.splitter):
            is_asked = np.array([(key, i) in asked for i in passage.token_ids])
            passage.window.can_be_target &= is_asked
            if is_asked.any():
                passages.append(passage)
    everything = Selection(threshold=0.0, content_only=False, with_features=with_features)
    words = {
        (id(passage.doc), passage.token_ids[word]): PredictedWord(passage, prediction, word)
        for passage, prediction in predict_passages(shim, passages, everything)
        for word in passage.own
    }
    return [
        max(
            (words[id(span.doc), token.i] for token in span if not token.is_space),
            key=lambda read: read.prediction.scores[read.word],
        )
        for span in spans
    ]


def score_targets(shim: NetworkShim, spans: Sequence[Span]) -> list[float]:
    return [float(found.prediction.scores[found.word]) for found in predict_targets(shim, spans)]
