"""Ranks literal substitutes for targets."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Token

from spacy_aaas.annotations.metaphor import Metaphor
from spacy_aaas.annotations.sentences import sentences_of
from spacy_aaas.lexicon.function_words import FUNCTION_WORDS
from spacy_aaas.lexicon.lemmas import is_known, lemma_of
from spacy_aaas.lexicon.opposites import are_opposite
from spacy_aaas.lexicon.plain_words import is_plain_word_for
from spacy_aaas.network.windows import Floats
from spacy_aaas.pipeline.judging import PredictedWord, predict_targets
from spacy_aaas.pipeline.salience import noticed
from spacy_aaas.pipeline.shim import NetworkShim
from spacy_aaas.runtime.novelty_layer import syntax_in
from spacy_aaas.runtime.paraphraser import Candidate, Paraphraser, WordInContext

# What a candidate adds to its log-probability for being like the target: as a word, and in use.
_LIKENESS, _LIKENESS_IN_USE = 3.5, 15.0
# And for being listed as a plain word for the target.
_LISTED = 3.0
# What it loses for being a metaphor itself, and further for being a salient one.
_METAPHOR, _SALIENT_METAPHOR = 2.3, 0.5
# Only this many of the best are kept and scored, each with this many words on either side.
_N_SCORED, _SCORED_CONTEXT = 12, 8
_STEM = 4


def paraphrases_of(
    metaphors: Sequence[Metaphor], k: int, paraphraser: Paraphraser, shim: NetworkShim
) -> list[list[str]]:
    docs = {id(m.target.doc): m.target.doc for m in metaphors}
    sentence_of = {
        (key, token.i): sentence
        for key, doc in docs.items()
        for sentence in sentences_of(doc)
        for token in sentence
    }
    sides, gaps = [], []
    for target in (metaphor.target for metaphor in metaphors):
        sentence = sentence_of.get((id(target.doc), target.start), [])
        left = [token for token in sentence if token.i < target.start]
        right = [token for token in sentence if token.i >= target.end]
        sides.append((left[-_SCORED_CONTEXT:], right[:_SCORED_CONTEXT]))
        gaps.append(
            WordInContext(_text(left), target.text, " " * _is_spaced(target[-1]) + _text(right))
        )
    ranked = list(map(_ranked, metaphors, paraphraser.candidates(gaps)))

    # A pattern that is given its arguments could score the substitutes only after parsing them.
    if not shim.pattern.needs_parse:
        for metaphor, scores, (left, right) in zip(metaphors, ranked, sides, strict=True):
            for word, change in _in_use(metaphor, list(scores), left, right, shim).items():
                scores[word] += change
    return [
        [_cased_like(m.target.text, word) for word in sorted(scores, key=lambda w: -scores[w])[:k]]
        for m, scores in zip(metaphors, ranked, strict=True)
    ]


def _in_use(
    metaphor: Metaphor, words: list[str], left: list[Token], right: list[Token], shim: NetworkShim
) -> dict[str, float]:
    """What each word gains or loses once our own model has read it in the target's place."""
    before, after = ([token.text for token in side] for side in (left, right))
    spans = [
        Doc(metaphor.target.vocab, [*before, word, *after])[len(before) : len(before) + 1]
        for word in (metaphor.target.text, *words)
    ]
    target, *others = predict_targets(shim, spans, with_features=True)
    changes, own = {}, _direction(target)
    for word, other in zip(words, others, strict=True):
        _, prediction, i = other
        salience = 0 if prediction.traits is None else noticed(prediction.traits)[i]
        changes[word] = _LIKENESS_IN_USE * float(own @ _direction(other))
        changes[word] -= prediction.scores[i] * (_METAPHOR + _SALIENT_METAPHOR * salience)
    return changes


def _direction(read: PredictedWord) -> Floats:
    state = syntax_in(read.prediction.features[read.word])
    return state / max(float(np.linalg.norm(state)), 1e-9)


def _ranked(metaphor: Metaphor, candidates: Sequence[Candidate]) -> dict[str, float]:
    """Other words than the target, best first."""
    target, pos = metaphor.target.text.lower(), metaphor.pos
    scores: dict[str, float] = {}
    for candidate in candidates:
        word = candidate.word.lower()
        is_other = lemma_of(word, pos) != lemma_of(target, pos) and word[:_STEM] != target[:_STEM]
        is_word = len(word) > 1 and is_known(word) and (word in FUNCTION_WORDS) == (pos == "OTHER")
        if is_other and is_word and word not in scores and not are_opposite(word, target, pos):
            scores[word] = candidate.log_probability + _LIKENESS * candidate.likeness
            scores[word] += _LISTED * is_plain_word_for(word, target)
    return dict(sorted(scores.items(), key=lambda item: -item[1])[:_N_SCORED])


def _cased_like(target: str, word: str) -> str:
    if target[0].isupper():
        return word.upper() if len(target) > 1 and target.isupper() else word.capitalize()
    return word


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text + " " * _is_spaced(token) for token in tokens).rstrip()


def _is_spaced(token: Token) -> bool:
    return bool(token.whitespace_) or (token.i + 1 < len(token.doc) and token.nbor().is_space)
