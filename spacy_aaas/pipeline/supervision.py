"""Turns gold labels and a parse into the network's right answers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from spacy_aaas.annotations.arguments import argument_heads, compound_start
from spacy_aaas.annotations.gold import (
    PHRASE,
    SIGNAL,
    SOFT_LABELS_KEY,
    WEIGHT_KEY,
    judgements_of,
    predicted_span,
    traits_of,
)
from spacy_aaas.annotations.parse_check import has_parse
from spacy_aaas.annotations.words import is_word, word_class
from spacy_aaas.network.patterns import ARGUMENT_ROLES, NULL, UNKNOWN, Point, Role
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.windows import WORD_CLASSES, Floats, Ints, LabelledWindow, Trait
from spacy_aaas.pipeline.passages import Passage, passages_of

_TRAITS = {
    "DIRECT": (Trait.DIRECT, True),
    "INDIRECT": (Trait.DIRECT, False),
    "SALIENT": (Trait.SALIENT, True),
    "UNNOTICED": (Trait.SALIENT, False),
    "NO_SIGNAL": (Trait.SIGNAL, False),
}


@dataclass
class _Gold:
    """An Example's labels, by the index of the token in the Doc that is read."""

    labels: dict[int, float] = field(default_factory=dict)
    arguments: dict[tuple[int, Role], Span] = field(default_factory=dict)
    traits: dict[tuple[int, Trait], bool] = field(default_factory=dict)
    weight: float = 1.0


def doc_to_learn_from(example: Example) -> Doc:
    """The pipeline's own Doc, unless only the reference has a parse."""
    only_reference = has_parse(example.reference) and not has_parse(example.predicted)
    return example.reference if only_reference else example.predicted


def labelled_windows_of(example: Example, splitter: PieceSplitter) -> Iterator[LabelledWindow]:
    """Sentences of which nothing is known teach nothing, and are left out."""
    return (each for _, each in labelled_passages_of(example, splitter))


def labelled_passages_of(
    example: Example, splitter: PieceSplitter
) -> Iterator[tuple[Passage, LabelledWindow]]:
    doc = doc_to_learn_from(example)
    return _labelled_windows(doc, _read_gold(example, doc), splitter)


def gold_by_token(example: Example) -> Floats:
    """For each token of `doc_to_learn_from`, its label and then its traits, or UNKNOWN."""
    doc = doc_to_learn_from(example)
    gold = _read_gold(example, doc)
    answers = np.full((len(doc), 1 + len(Trait)), UNKNOWN, np.float32)
    for i, label in gold.labels.items():
        answers[i, 0] = label
    for (i, trait), holds in gold.traits.items():
        if i >= 0:
            answers[i, 1 + trait] = holds
    return answers


def windows_labelled_by_scores(
    doc: Doc,
    scores: Iterable[float],
    splitter: PieceSplitter,
    weights: Floats | None = None,
    traits: Floats | None = None,
) -> Iterator[LabelledWindow]:
    """`scores` gives each token's probability of being a metaphor. The rest are by token too."""
    for passage, each in _labelled_windows(doc, _Gold(dict(enumerate(scores))), splitter):
        if weights is not None:
            each.weights = weights[passage.token_ids]
        if traits is not None:
            each.traits = traits[passage.token_ids]
        yield each


def _labelled_windows(
    doc: Doc, gold: _Gold, splitter: PieceSplitter
) -> Iterator[tuple[Passage, LabelledWindow]]:
    is_parsed = has_parse(doc)
    for passage in passages_of(doc, splitter):
        window = passage.window
        labels = np.array([gold.labels.get(i, UNKNOWN) for i in passage.token_ids], np.float32)
        labels[~window.can_be_target] = UNKNOWN
        if (labels == UNKNOWN).all() and not gold.traits:
            continue
        classes, joins_next = np.full((2, len(labels)), UNKNOWN, dtype=np.int64)
        window.arguments = np.full((len(labels), len(ARGUMENT_ROLES), len(Point)), UNKNOWN)
        if is_parsed:
            window.arguments = parsed_arguments(passage)
            joins_next[:] = 0
            for word, i in enumerate(passage.token_ids):
                classes[word] = WORD_CLASSES.index(word_class(doc[i].pos_))
                joins_next[bisect_left(passage.token_ids, compound_start(doc[i])) : word] = 1
        _apply_gold_arguments(passage, gold, window.arguments, joins_next)
        traits = [[gold.traits.get((i, t), UNKNOWN) for t in Trait] for i in passage.token_ids]
        known = np.array(traits, np.float32)
        yield passage, LabelledWindow(window, labels, classes, joins_next, known, gold.weight)


def parsed_arguments(passage: Passage) -> Ints:
    """Each word's subject and object by the parse, in the form of `Window.arguments`."""
    arguments = np.full((len(passage.token_ids), len(ARGUMENT_ROLES), len(Point)), UNKNOWN)
    for word in np.flatnonzero(passage.window.can_be_target).tolist():
        target = passage.token(word)
        for role, head in zip(ARGUMENT_ROLES, argument_heads(target), strict=True):
            if head is None:
                arguments[word, role] = NULL
                continue
            start = compound_start(head)
            if start <= target.i < head.i:
                start = head.i
            arguments[word, role] = _pointers(passage, head.i, start, head.i)
    return arguments


def _read_gold(example: Example, doc: Doc) -> _Gold:
    def moved(span: Span) -> Span:
        return span if doc is example.reference else predicted_span(example, span)

    gold = _Gold(weight=example.reference.user_data.get(WEIGHT_KEY, 1.0))
    for judgement in judgements_of(example.reference):
        for token in moved(judgement.target):
            # Where two judged words became one token, it holds a metaphor if either is one.
            gold.labels[token.i] = judgement.is_metaphor or gold.labels.get(token.i, False)
            for role, span in judgement.arguments.items():
                gold.arguments[token.i, Role[role]] = moved(span)
    for i, label in example.reference.user_data.get(SOFT_LABELS_KEY, {}).items():
        gold.labels |= {token.i: label for token in moved(example.reference[i : i + 1])}
    for span in traits_of(example.reference):
        ids = [token.i for token in moved(span) if not token.is_space]
        if span.label_ == PHRASE and ids:
            before = next((i for i in reversed(range(ids[0])) if not doc[i].is_space), -1)
            links = {i: i != ids[-1] for i in ids} | {before: False}
            gold.traits |= {(i, Trait.IN_PHRASE_WITH_NEXT): joins for i, joins in links.items()}
        elif span.label_ == SIGNAL and ids:
            # Of "as cold as", the signal is the two ends.
            gold.traits |= {(i, Trait.SIGNAL): True for i in (ids[0], ids[-1])}
        elif ids:
            trait, holds = _TRAITS[span.label_]
            gold.traits |= {(i, trait): holds for i in ids}
    return gold


def _apply_gold_arguments(passage: Passage, gold: _Gold, arguments: Ints, joins_next: Ints) -> None:
    for word, i in enumerate(passage.token_ids):
        for role in ARGUMENT_ROLES:
            span = gold.arguments.get((i, role))
            if span is None:
                continue
            words = [token for token in span if is_word(token.text)]
            if not words:
                arguments[word, role] = NULL
                continue
            pointers = _pointers(passage, _head_of(span, words).i, words[0].i, words[-1].i)
            arguments[word, role] = pointers
            if UNKNOWN not in pointers:
                # The flags widen a head to its span, so they must learn this span's edges.
                first, last = pointers[Point.START] - 1, pointers[Point.END] - 1
                joins_next[max(first - 1, 0) : last + 1] = 0
                joins_next[first:last] = 1


def _head_of(span: Span, words: list[Token]) -> Token:
    return span.root if has_parse(span.doc) and is_word(span.root.text) else words[-1]


def _pointers(passage: Passage, *token_ids: int) -> list[int]:
    """A token outside the window cannot be pointed at, which is not the same as null."""
    words = [bisect_left(passage.token_ids, i) for i in token_ids]
    for word, i in zip(words, token_ids, strict=True):
        if passage.token_ids[word : word + 1] != [i] or not passage.window.can_be_argument[word]:
            return [UNKNOWN] * len(token_ids)
    return [word + 1 for word in words]
