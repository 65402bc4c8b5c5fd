"""Gold labels in a Doc: which words were judged, and with which arguments."""

import re
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_aaas.errors import AaasError

JUDGED_KEY = "metaphors"
ARGUMENTS_KEY = "metaphor_arguments"
METAPHOR, LITERAL = "METAPHOR", "LITERAL"
TRAITS_KEY = "metaphor_traits"
DIRECT, INDIRECT, SALIENT, UNNOTICED = "DIRECT", "INDIRECT", "SALIENT", "UNNOTICED"
SIGNAL, NO_SIGNAL, PHRASE = "SIGNAL", "NO_SIGNAL", "PHRASE"
# Followed by a source domain's name.
DOMAIN = "DOMAIN:"
# Where two spans disagree, the label that is later here holds.
_TRAIT_LABELS = (INDIRECT, DIRECT, UNNOTICED, SALIENT, NO_SIGNAL, SIGNAL, PHRASE)
# In the `user_data` of the augmenter's copies, which are never stored: the probability of
# "metaphor" by the index of a judged token, and how much the Doc's labels count.
SOFT_LABELS_KEY, WEIGHT_KEY = "metaphor_soft_labels", "metaphor_weight"

_QUOTED_TOKENS, _QUOTED_CHARACTERS = 12, 120
_ARGUMENT_LABEL = re.compile(r"(SUBJECT|OBJECT):(\d+)")


@dataclass
class Judgement:
    target: Span
    is_metaphor: bool
    # By "SUBJECT" and "OBJECT". An empty span says that there is none; a missing key says nothing.
    arguments: dict[str, Span] = field(default_factory=dict)


def judgements_of(doc: Doc) -> list[Judgement]:
    """The judged words. A word whose label is blank is left out, like one that is not listed."""
    listed = [_judgement(span) for span in doc.spans.get(JUDGED_KEY, [])]
    for span in doc.spans.get(ARGUMENTS_KEY, []):
        match = _ARGUMENT_LABEL.fullmatch(span.label_)
        if match is None or int(match[2]) >= len(listed):
            raise AaasError(
                f'{quote(doc)}: "{span.text}" has the label "{span.label_}" in '
                f'doc.spans["{ARGUMENTS_KEY}"]. Use "SUBJECT:n" or "OBJECT:n", where n counts '
                f'the {len(listed)} spans of doc.spans["{JUDGED_KEY}"] from 0.'
            )
        if (judgement := listed[int(match[2])]) is not None:
            judgement.arguments[match[1]] = span
    return [judgement for judgement in listed if judgement is not None]


def traits_of(doc: Doc) -> list[Span]:
    """What is known of words besides their labels, in the order in which to apply it."""
    spans = [s for s in doc.spans.get(TRAITS_KEY, []) if not s.label_.startswith(DOMAIN)]
    for span in spans:
        if span.label_ not in _TRAIT_LABELS:
            raise AaasError(
                f'{quote(doc)}: "{span.text}" has the label "{span.label_}" in '
                f'doc.spans["{TRAITS_KEY}"]. Use one of {", ".join(_TRAIT_LABELS)} or {DOMAIN}name.'
            )
    return sorted(spans, key=lambda span: _TRAIT_LABELS.index(span.label_))


def domains_of(doc: Doc) -> list[tuple[Span, str]]:
    spans = (span for span in doc.spans.get(TRAITS_KEY, []) if span.label_.startswith(DOMAIN))
    return [(span, span.label_.removeprefix(DOMAIN)) for span in spans]


def quote(doc: Doc) -> str:
    """Enough of a Doc for its owner to find it."""
    start = " ".join(doc[:_QUOTED_TOKENS].text.split())
    is_cut = len(doc) > _QUOTED_TOKENS or len(start) > _QUOTED_CHARACTERS
    return f'"{start[:_QUOTED_CHARACTERS]}{" ..." * is_cut}"'


def _judgement(span: Span) -> Judgement | None:
    if not span.label_.strip():
        return None
    if span.label_ not in (METAPHOR, LITERAL) or not len(span):
        raise AaasError(
            f'{quote(span.doc)}: "{span.text}" has the label "{span.label_}" in '
            f'doc.spans["{JUDGED_KEY}"]. Each span needs a word, and the label "{METAPHOR}" or '
            f'"{LITERAL}". Leave out the words that were not judged.'
        )
    return Judgement(span, span.label_ == METAPHOR)


def predicted_span(example: Example, gold: Span) -> Span:
    """Every token that overlaps `gold`. spaCy's own method drops spans that match inexactly."""
    token_ids = example.alignment.y2x[gold.start : gold.end] if len(gold) else []
    if not len(token_ids):
        return example.predicted[0:0]
    return example.predicted[int(min(token_ids)) : int(max(token_ids)) + 1]
