"""`doc._.metaphors` and its relatives: views of the stored records. Importing this adds them.

The getters are module-level functions because spaCy pickles them for its worker processes.
"""

from typing import Any

from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from spacy_aaas.annotations.metaphor import Metaphor
from spacy_aaas.annotations.records import (
    RECORD_NAME,
    Place,
    Record,
    metaphor_records,
    records_of,
    span_at,
)
from spacy_aaas.annotations.result import EXCERPT_FIELDS, HIT_FIELDS
from spacy_aaas.annotations.sentence_records import SENTENCE_RECORD_NAME, metaphor_sentences


def add_extensions() -> None:
    Doc.set_extension("metaphors", getter=metaphors_in, force=True)
    Span.set_extension("metaphors", getter=metaphors_in, force=True)
    Doc.set_extension("metaphor_phrases", getter=phrases_in, force=True)
    Token.set_extension("is_metaphor", getter=is_metaphor, force=True)
    Token.set_extension("metaphor_score", getter=metaphor_score, force=True)
    # Registered so that `Doc.to_json(underscore=[...])` can carry the results.
    Token.set_extension(RECORD_NAME, default=None, force=True)
    Doc.set_extension("metaphor_sentences", getter=metaphor_sentences, force=True)
    Token.set_extension(SENTENCE_RECORD_NAME, default=None, force=True)


def metaphors_in(tokens: Doc | Span) -> list[Metaphor]:
    if isinstance(tokens, Doc):
        hits = dict(metaphor_records(tokens))
    else:
        hits = {start: r for token in tokens for start, r in records_of(token) if r.is_metaphor}
    targets = ((span_at(tokens.doc, start, r.text), start, r) for start, r in hits.items())
    return [metaphor_from_record(target, start, r) for target, start, r in targets if target]


def phrases_in(doc: Doc) -> list[Span]:
    # The model's never overlap, but later merges of tokens and a person's corrections may.
    return filter_spans(m.phrase for m in metaphors_in(doc) if m.phrase is not None)


def is_metaphor(token: Token) -> bool:
    return any(record.is_metaphor for _, record in records_of(token))


def metaphor_score(token: Token) -> float | None:
    return max((record.score for _, record in records_of(token)), default=None)


def metaphor_from_record(target: Span, start: int, record: Record) -> Metaphor:
    """`start` is the first character of the word that `record` is about."""
    values: dict[str, Any] = dict.fromkeys(HIT_FIELDS) | (record.details or {})
    # The phrase is mostly the target, and the topic an argument.
    spans: dict[Place, Span | None] = {(0, record.text): target} if len(target) == 1 else {}
    for field in EXCERPT_FIELDS:
        if place := values[field.name] and tuple(values[field.name]):
            if place not in spans:
                spans[place] = span_at(target.doc, start + place[0], place[1])
            values[field.name] = spans[place]
    if (record.details or {}).get("phrase") and values["phrase"] is not target:
        # A slice may have cut the phrase, and a Span that `judge` was given may reach beyond it.
        phrase = values["phrase"] or target
        values["phrase"] = target.doc[min(phrase.start, target.start) : max(phrase.end, target.end)]
    values |= {"target": target, "score": record.score, "pos": record.pos}
    return Metaphor(**{name: values[name] for name in HIT_FIELDS})


add_extensions()
