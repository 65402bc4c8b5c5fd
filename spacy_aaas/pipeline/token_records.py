"""Turns the network's prediction for a passage into records."""

import math
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc

from spacy_aaas.annotations.records import Record
from spacy_aaas.lexicon.domains import NO_DOMAIN
from spacy_aaas.lexicon.topics import mapping_of, target_domain
from spacy_aaas.network.patterns import NULL, Pattern, Role
from spacy_aaas.network.windows import WORD_CLASSES, Floats, Trait
from spacy_aaas.pipeline.passages import Passage
from spacy_aaas.pipeline.phrases import Phrase, phrases_of
from spacy_aaas.pipeline.salience import noticed, noticed_and_deliberate
from spacy_aaas.pipeline.shim import NetworkShim
from spacy_aaas.pipeline.topic_choice import Surroundings, Use
from spacy_aaas.runtime.predictor import WindowPrediction

_MAX_ARGUMENT_WORDS = 6


def records_by_word(
    passage: Passage, prediction: WindowPrediction, words: Iterable[int], shim: NetworkShim
) -> dict[int, Record]:
    words = list(words)
    scores, classes = prediction.scores.tolist(), prediction.classes.tolist()
    reported = prediction.reported.tolist()
    hits = [word for word in words if reported[word]]
    details = _details_by_word(passage, prediction, hits, shim) if hits else {}
    return {
        word: Record(
            passage.texts[word], scores[word], WORD_CLASSES[classes[word]], details.get(word)
        )
        for word in words
    }


def space_records(doc: Doc) -> dict[int, Record]:
    """Of the tokens that no passage holds, by their first character."""
    return {token.idx: Record(token.text, 0.0, "OTHER") for token in doc if token.is_space}


def use_of(passage: Passage, prediction: WindowPrediction, word: int, shim: NetworkShim) -> Use:
    (found,) = _found_by_word(passage, prediction, [word], shim).values()
    return _use(word, found, shim.predictor.domain_names[prediction.domains[word]])


def _details_by_word(
    passage: Passage, prediction: WindowPrediction, hits: list[int], shim: NetworkShim
) -> dict[int, dict[str, Any]]:
    details, names = {}, shim.predictor.domain_names
    surroundings = Surroundings(passage, prediction) if names else None
    for word, found in _found_by_word(passage, prediction, hits, shim).items():
        pos = WORD_CLASSES[prediction.classes[word]]
        if surroundings is None:
            found["source_domain"] = shim.domains.of(passage.texts[word], pos)
        elif pos != "OTHER" and (domain := names[prediction.domains[word]]) != NO_DOMAIN:
            use = _use(word, found, domain)
            found["source_domain"] = domain
            found["source_domain_score"] = float(prediction.domain_scores[word])
            topic = surroundings.topic_of(use, shim.predictor.topics)
            found["topic"] = _topic(passage, prediction, use, topic)
        placed = {name: _placed(passage, word, value) for name, value in found.items()}
        if "topic" in placed:
            placed["target_domain"] = target = placed["topic"] and target_domain(placed["topic"][1])
            placed["mapping"] = mapping_of(target, placed["source_domain"])
        details[word] = placed
    return details


def _found_by_word(
    passage: Passage, prediction: WindowPrediction, hits: list[int], shim: NetworkShim
) -> dict[int, dict[str, Any]]:
    """What the network itself gives, with a range of words for each Span."""
    by_word, traits, pattern = {}, prediction.traits, shim.pattern
    salience = _salience(prediction, shim)
    phrases = {} if traits is None else phrases_of(passage, traits, hits)
    for word in hits:
        novelty = float(prediction.novelty[word])
        found: dict[str, Any] = {
            "subject": _argument(passage, prediction, pattern, word, Role.SUBJECT),
            "object": _argument(passage, prediction, pattern, word, Role.OBJECT),
            "novelty": None if math.isnan(novelty) else novelty,
        }
        if traits is not None:
            found |= _traits(traits[word], phrases[word]) | {"salience": salience[word]}
            if found["kind"] == "direct":
                found["subject"] = _described(passage, prediction, pattern, word, phrases[word])
        by_word[word] = found
    return by_word


def _salience(prediction: WindowPrediction, shim: NetworkShim) -> list[float]:
    if prediction.traits is None:
        return []
    if shim.checkpoint.architecture.deliberateness:
        return noticed_and_deliberate(prediction.traits, prediction.scores).tolist()
    return noticed(prediction.traits).tolist()


def _traits(logits: Floats, phrase: Phrase) -> dict[str, Any]:
    is_direct = logits[Trait.DIRECT] > 0 or phrase.signal is not None
    return {
        "kind": "direct" if is_direct else "indirect",
        "signal": phrase.signal,
        "phrase": phrase.words,
    }


def _use(word: int, found: dict[str, Any], domain: str) -> Use:
    return Use(word, found.get("kind") == "direct", domain, found["subject"], found["object"])


def _topic(
    passage: Passage, prediction: WindowPrediction, use: Use, word: int | None
) -> range | None:
    if word is None:
        return None
    for argument in (use.subject, use.object):
        if argument and word in argument:
            return argument
    first, last = _widen(passage, prediction, word, use.word)
    return range(first, last + 1)


def _described(
    passage: Passage, prediction: WindowPrediction, pattern: Pattern, target: int, phrase: Phrase
) -> range | None:
    """What a direct metaphor is said of. In "like a hungry wolf", that is not the wolf."""
    others = (word for word in phrase.words if prediction.reported[word])
    subjects = (_argument(passage, prediction, pattern, w, Role.SUBJECT) for w in (target, *others))
    return next((words for words in subjects if words and words[-1] not in phrase.words), None)


def _placed(passage: Passage, target: int, value: Any) -> Any:
    """A range of words becomes a `Place`."""
    if not isinstance(value, range):
        return value
    if len(value) == 1:
        return passage.starts[value[0]] - passage.starts[target], passage.texts[value[0]]
    span = passage.doc[passage.token_ids[value[0]] : passage.token_ids[value[-1]] + 1]
    return span.start_char - passage.starts[target], span.text


def _argument(
    passage: Passage, prediction: WindowPrediction, pattern: Pattern, target: int, role: Role
) -> range | None:
    pointers = prediction.pointers[target].tolist()
    found = [pointers[step] for step in pattern.steps_of(role)]
    # A pattern that generates its own target may have described another word.
    if not found or NULL in found or pointers[pattern.target_step] != target + 1:
        return None
    first, last = found[0] - 1, found[-1] - 1
    if len(found) == 1:
        first, last = _widen(passage, prediction, first, target)
    return range(first, last + 1)


def _widen(
    passage: Passage, prediction: WindowPrediction, head: int, target: int
) -> tuple[int, int]:
    """The first and the last word of the head's compound, which never takes in the target."""
    is_wordlike = passage.window.can_be_argument

    def neighbour(word: int, direction: int) -> int | None:
        other = word + direction
        if not 0 <= other < len(is_wordlike):
            return None
        if passage.is_inner_hyphen[other]:
            other += direction
        elif not prediction.joins_next[min(word, other)]:
            return None
        return other if 0 <= other < len(is_wordlike) and is_wordlike[other] else None

    edges = {-1: head, 1: head}
    for direction in (1, -1):
        while (other := neighbour(edges[direction], direction)) not in (None, target):
            assert other is not None
            if abs(other - edges[-direction]) >= _MAX_ARGUMENT_WORDS:
                break
            edges[direction] = other
    return edges[-1], edges[1]
