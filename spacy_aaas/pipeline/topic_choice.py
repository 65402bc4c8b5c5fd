"""Chooses the word that a hit is about, by the learnt weights of each near word's cues."""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy_aaas.lexicon.topics import describes_people, kind_of_topic, topic_role
from spacy_aaas.network.windows import WORD_CLASSES
from spacy_aaas.pipeline.passages import Passage
from spacy_aaas.runtime.predictor import WindowPrediction

_CUE_WEIGHTS = Path(__file__).parent / "shipped" / "topic-cues.json"
# In words, on either side of the hit.
_REACH = 12
# Below this the topic would be a guess.
_MIN_PROBABILITY = 0.45
_DISTANCES = ("", "1", "2", "3", "4", "5", "5", *["7"] * 3, *["10"] * 3)
_MARKS = frozenset(",;:()—–") | {"--"}
_LINKS = frozenset("of for in to on with from by against and or".split())
_DETERMINERS = frozenset("the a an our their his her its my your this that these those".split())

Cue = tuple[str, ...]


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
        self._classes = [WORD_CLASSES[number] for number in prediction.classes.tolist()]
        self._is_metaphor = (prediction.gate > 0).tolist()
        self._joins_next = prediction.joins_next.tolist()
        self._nouns: dict[int, tuple[str, str, int]] = {}
        link, governor = "none", -1
        for i, (text, pos) in enumerate(zip(texts, self._classes, strict=True)):
            if pos in ("NOUN", "ADJ"):
                kind = kind_of_topic(text)
                if kind != "pronoun" and (pos == "NOUN" or kind == "listed"):
                    is_owner = i + 1 < len(texts) and texts[i + 1] in ("'s", "’s")
                    self._nouns[i] = kind, "'s" if is_owner else link, governor
            elif text not in _DETERMINERS:
                link, governor = text if text in _LINKS else pos if pos == "VERB" else "none", i - 1

    def topic_of(self, use: Use) -> int | None:
        weight = _weights().get
        odds = {
            word: math.exp(sum([weight(cue, 0.0) for cue in cues]))
            for word, cues in self.options(use).items()
        }
        best = max(odds, key=odds.__getitem__)
        return best if odds[best] >= _MIN_PROBABILITY * sum(odds.values()) else None

    def options(self, use: Use) -> dict[int | None, list[Cue]]:
        """Each possible topic's cues. None is the option that the sentence names no topic."""
        hit, texts, described = use.word, self._texts, str(describes_people(use.source_domain))
        pos = self._classes[hit] + " direct" * use.is_direct
        arguments = {"subject": use.subject or range(0), "object": use.object or range(0)}
        subject, object_ = (" ".join(texts[a.start : a.stop]) or None for a in arguments.values())
        by_rule = topic_role(self._classes[hit], use.is_direct, use.source_domain, subject, object_)
        frame = [kind_of_topic(words) if words else "none" for words in (subject, object_)]
        ruled = arguments[by_rule][-1] if by_rule else None
        rule_says = "nothing" if ruled is None else self._worth(ruled)
        options: dict[int | None, list[Cue]] = {
            None: [("none", pos), ("none", pos, *frame), ("none, rule", rule_says)]
        }
        for side, step in (("before", -1), ("after", 1)):
            n_marks = n_nouns = 0
            for i in range(hit + step, -1 if step < 0 else len(texts), step):
                n_marks += texts[i] in _MARKS
                if i not in self._nouns:
                    continue
                (kind, link, governor), distance = self._nouns[i], abs(i - hit)
                role = _role(i, link, governor, hit, arguments)
                if distance <= _REACH or role in arguments:
                    is_argument = "argument" if role in arguments else "other"
                    options[i] = [
                        ("role", role, pos),
                        ("frame", role, self._classes[hit], *frame),
                        ("described", role, frame[0], described),
                        ("rule", "chose it" if i == ruled else role, rule_says),
                        ("word", is_argument, self._classes[i], self._worth(i)),
                        ("kind", role, kind),
                        ("place", self._classes[hit], side, _DISTANCES[min(distance, _REACH)]),
                        ("link", is_argument, side, link),
                        ("between", is_argument, side, "marks", "012"[min(n_marks, 2)]),
                        ("between", is_argument, side, "nouns", "012"[min(n_nouns, 2)]),
                        ("modifier", is_argument, str(self._joins_next[i])),
                    ]
                n_nouns += not self._is_metaphor[i]
        return options

    def _worth(self, word: int) -> str:
        """A word that is itself a metaphor, as "wave" in "a wave hit them", is seldom the topic."""
        return kind_of_topic(self._texts[word]) + " metaphor" * self._is_metaphor[word]


def _role(word: int, link: str, governor: int, hit: int, arguments: dict[str, range]) -> str:
    for role, words in arguments.items():
        if word in words:
            return role
        if governor in words and link in _LINKS:
            return f"{'of' if link == 'of' else 'after'} {role}"
    return "after hit" if governor == hit and link in _LINKS else "other"


@cache
def _weights() -> dict[Cue, float]:
    stored = json.loads(_CUE_WEIGHTS.read_bytes())["weights"]
    return {tuple(cue.split("|")): weight for cue, weight in stored.items()}
