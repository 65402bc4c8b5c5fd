"""Chooses the word that a hit is about, by each near word's cues and its encoder state."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.lexicon.topics import describes_people, kind_of_topic, target_domain, topic_role
from spacy_aaas.network.windows import WORD_CLASSES, Floats
from spacy_aaas.pipeline import cues
from spacy_aaas.pipeline.cues import Cue, Fact
from spacy_aaas.pipeline.passages import Passage
from spacy_aaas.runtime.predictor import WindowPrediction
from spacy_aaas.runtime.topic_layer import TopicLayer

# In words, on either side of the hit: how far a topic is sought, and how far the path to it counts.
_REACH, _PATH = 12, 6
# Below this the topic would be a guess.
_MIN_PROBABILITY = 0.45
_MARKS = frozenset(",;:()—–") | {"--"}
_LINKS = frozenset("of for in to on with from by against and or".split())
_DETERMINERS = frozenset("the a an our their his her its my your this that these those".split())


class _Noun(NamedTuple):
    kind: str
    link: str  # The preposition or the like before it.
    governor: int  # The word before that.
    facts: Fact


class Use(NamedTuple):
    """What is known of a hit before its topic."""

    word: int
    is_direct: bool
    source_domain: str
    subject: range | None
    object: range | None


class Surroundings:
    """A passage's words as possible topics."""

    def __init__(self, passage: Passage, prediction: WindowPrediction) -> None:
        self._texts = texts = passage.texts
        self._syntax = prediction.syntax
        self._classes = [WORD_CLASSES[number] for number in prediction.classes.tolist()]
        self._is_metaphor = (prediction.gate > 0).tolist()
        self._shapes = list(map(_shape, texts, self._classes))
        self._nouns: dict[int, _Noun] = {}
        link, governor, joins_next = "none", -1, prediction.joins_next.tolist()
        for i, (text, pos) in enumerate(zip(texts, self._classes, strict=True)):
            if pos in ("NOUN", "ADJ"):
                kind = kind_of_topic(text)
                if kind != "pronoun" and (pos == "NOUN" or kind == "listed"):
                    is_owner = i + 1 < len(texts) and texts[i + 1] in ("'s", "’s")
                    facts = cues.of_word, text, pos, self._worth(i), joins_next[i]
                    self._nouns[i] = _Noun(kind, "'s" if is_owner else link, governor, facts)
            elif text not in _DETERMINERS:
                link, governor = text if text in _LINKS else pos if pos == "VERB" else "none", i - 1

    def topic_of(self, use: Use, layer: TopicLayer | None) -> int | None:
        logits = {word: sum(map(cues.weight_of, facts)) for word, facts in self._facts(use)}
        if layer:
            for word, logit in zip(logits, layer.logits(*self.states(use, logits)), strict=True):
                logits[word] += logit
        highest = max(logits.values())
        odds = {word: math.exp(logit - highest) for word, logit in logits.items()}
        best = max(odds, key=odds.__getitem__)
        if best is None:
            return None
        # Words of one domain, as in "taxes and tariffs", are no rivals.
        domain = self._domain(best)
        alike = (i for i in odds if domain and i is not None and self._domain(i) == domain)
        is_sure = sum(odds[i] for i in {best, *alike}) >= _MIN_PROBABILITY * sum(odds.values())
        return best if is_sure else None

    def options(self, use: Use) -> dict[int | None, list[Cue]]:
        """Each possible topic's cues. None is the option that the sentence names no topic."""
        return {
            word: [cue for fact in facts for cue in cues.cues_of(fact)]
            for word, facts in self._facts(use)
        }

    def states(self, use: Use, options: Iterable[int | None]) -> tuple[Floats, Floats]:
        """The hit's, and those of the options that are words."""
        assert self._syntax is not None
        return self._syntax[use.word], self._syntax[[word for word in options if word is not None]]

    def _facts(self, use: Use) -> Iterator[tuple[int | None, tuple[Fact, ...]]]:
        hit, texts, hit_class = use.word, self._texts, self._classes[use.word]
        pos, lemma = hit_class + " direct" * use.is_direct, lemma_of(texts[hit].lower(), "VERB")
        arguments = {"subject": use.subject or range(0), "object": use.object or range(0)}
        subject, object_ = (" ".join(texts[a.start : a.stop]) or None for a in arguments.values())
        by_rule = topic_role(hit_class, use.is_direct, use.source_domain, subject, object_)
        frame = tuple(kind_of_topic(words) if words else "none" for words in (subject, object_))
        ruled = arguments[by_rule][-1] if by_rule else None
        rule_says = "nothing" if ruled is None else self._worth(ruled)
        shared = hit_class, pos, frame, rule_says, describes_people(use.source_domain)
        yield None, ((cues.of_no_topic, pos, frame, rule_says, lemma),)
        for side, step in (("before", -1), ("after", 1)):
            n_marks, n_nouns, path = 0, 0, ""
            for i in range(hit + step, -1 if step < 0 else len(texts), step):
                n_marks += texts[i] in _MARKS
                if noun := self._nouns.get(i):
                    role, distance = _role(i, noun, hit, arguments), abs(i - hit)
                    kind = "argument" if role in arguments else "other"
                    if distance <= _REACH or role in arguments:
                        between = min(distance, _REACH), min(n_marks, 2), min(n_nouns, 2)
                        facts = (
                            (cues.of_role, role, i == ruled, noun.kind, *shared),
                            (*noun.facts, kind),
                            (cues.of_place, hit_class, kind, side, noun.link, *between),
                            (cues.of_path, pos, side, path if distance <= _PATH else "far"),
                            (cues.of_hit, lemma, role, side, noun.link),
                        )
                        yield i, facts
                    n_nouns += not self._is_metaphor[i]
                path += self._shapes[i]

    def _domain(self, word: int) -> str | None:
        return target_domain(self._texts[word])

    def _worth(self, word: int) -> str:
        """A word that is itself a metaphor, as "wave" in "a wave hit them", is seldom the topic."""
        return kind_of_topic(self._texts[word]) + " metaphor" * self._is_metaphor[word]


@lru_cache(maxsize=50_000)
def _shape(text: str, pos: str) -> str:
    """What a word adds to the path from a hit to a noun."""
    if pos in ("ADJ", "ADV") or text in _DETERMINERS:
        return ""
    return f"{text.lower().replace('|', '') if pos == 'OTHER' else pos} "


def _role(word: int, noun: _Noun, hit: int, arguments: dict[str, range]) -> str:
    is_linked = noun.link in _LINKS
    for role, words in arguments.items():
        if word in words:
            return role
        if is_linked and noun.governor in words:
            return f"{'of' if noun.link == 'of' else 'after'} {role}"
    return "after hit" if is_linked and noun.governor == hit else "other"
