"""Runs the network on passages: all of a Doc's, or only those that hold given targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from spacy.tokens import Span
from thinc.api import Model

from spacy_aaas.annotations.gold import quote
from spacy_aaas.annotations.parse_check import has_parse
from spacy_aaas.errors import AaasError
from spacy_aaas.pipeline.lessons import parsed_arguments
from spacy_aaas.pipeline.passages import Passage, passages_of
from spacy_aaas.pipeline.shim import NetworkShim
from spacy_aaas.runtime.predictor import Reading, Selection


class ReadWord(NamedTuple):
    passage: Passage
    reading: Reading
    word: int


def shim_of(model: Model) -> NetworkShim:
    return cast(NetworkShim, model.shims[0])


def read_passages(
    model: Model, passages: Sequence[Passage], selection: Selection
) -> Iterator[tuple[Passage, Reading]]:
    shim = shim_of(model)
    for passage in passages if shim.pattern.needs_parse else ():
        if not has_parse(passage.doc):
            raise AaasError(
                f"{quote(passage.doc)} has no dependency parse, and the pattern "
                f'"{shim.checkpoint.architecture.pattern}" is given its arguments by one. '
                "Put a tagger and a parser before this component."
            )
        passage.window.arguments = parsed_arguments(passage)
    readings = model.predict(([passage.window for passage in passages], selection))
    return zip(passages, readings, strict=True)


def read_targets(
    model: Model, spans: Sequence[Span], *, with_features: bool = False
) -> list[ReadWord]:
    """Each span's most metaphorical word, decoded whatever its score."""
    asked = {(id(span.doc), token.i) for span in spans for token in span}
    passages = []
    for key, doc in {id(span.doc): span.doc for span in spans}.items():
        for passage in passages_of(doc, shim_of(model).splitter):
            is_asked = np.array([(key, i) in asked for i in passage.token_ids])
            passage.window.can_be_target &= is_asked
            if is_asked.any():
                passages.append(passage)
    everything = Selection(threshold=0.0, content_only=False, with_features=with_features)
    words = {
        (id(passage.doc), passage.token_ids[word]): ReadWord(passage, reading, word)
        for passage, reading in read_passages(model, passages, everything)
        for word in passage.own
    }
    return [
        max(
            (words[id(span.doc), token.i] for token in span if not token.is_space),
            key=lambda read: read.reading.scores[read.word],
        )
        for span in spans
    ]
