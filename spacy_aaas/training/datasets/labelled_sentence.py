"""The form that every corpus is read into, and its gold Doc."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_aaas.annotations.gold import JUDGED_KEY, LITERAL, METAPHOR, SOFT_LABELS_KEY, TRAITS_KEY
from spacy_aaas.lexicon.function_words import FUNCTION_WORDS

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
# What some characters became in VUA's files, which passed through several encodings.
_GARBLED = {
    **{"äóÖ": "‘", "äó»": "’", "äóî": "—", "äóñ": "–", "äó_": "…"},
    **{"â\x80\x98": "‘", "â\x80\x94": "—", "â\x80\x93": "–", "â\x80¦": "…"},
    # Debris either way, but these are the words that our figures were measured on.
    **{"Î£": "Σ", "ÎŒ": "Ό", "ÎŽ": "Ύ", "Î©": "Ω", "Î±": "α", "Ì´": "\u0334"},
}


# The names of a text and of a sentence in it.
SentenceId = tuple[str, str]


@dataclass
class LabelledSentence:
    words: list[str]
    # Positions, and whether each is a metaphor. A target that its corpus repeats is here twice.
    labels: list[tuple[int, bool]] = field(default_factory=list)
    tags: list[str] | None = None
    genre: str | None = None
    # Known only for text that was not published as tokens.
    spaces: list[bool] | None = None
    # By position: where a target of several words ends, and a metaphor's sub-class.
    ends: dict[int, int] = field(default_factory=dict)
    subclasses: dict[int, str] = field(default_factory=dict)
    # Start, end and label, as in a gold Doc's span group of traits.
    traits: list[tuple[int, int, str]] = field(default_factory=list)
    # By position, for words that are not judged: an opinion between 0 and 1.
    soft_labels: dict[int, float] = field(default_factory=dict)
    # For a corpus that labels the sentence and not its words.
    has_metaphor: bool | None = None
    n_blank_labels: int = 0
    id: SentenceId = ("", "")
    # What a clause was cut from, so that cross-validation can keep a sentence in one fold.
    origin: str | None = None

    def to_doc(self, vocab: Vocab, *, keep_tokens: bool = True) -> Doc:
        """spaCy's corpus reader tokenises a Doc again only if it was told where the spaces are."""
        spaces = self.spaces or (None if keep_tokens else [True] * len(self.words))
        doc = Doc(vocab, words=self.words, spaces=spaces, pos=self.tags)
        doc.spans[JUDGED_KEY] = [
            Span(
                doc,
                start=i,
                end=self.ends.get(i, i + 1),
                label=METAPHOR if is_metaphor else LITERAL,
                span_id=self.subclasses.get(i, ""),
            )
            for i, is_metaphor in self.labels
        ]
        if self.traits:
            doc.spans[TRAITS_KEY] = [Span(doc, a, b, label) for a, b, label in self.traits]
        if self.soft_labels:
            doc.user_data[SOFT_LABELS_KEY] = self.soft_labels
        if self.has_metaphor is not None:
            doc.cats[METAPHOR] = float(self.has_metaphor)
        doc.user_data.update({k: v for k in ("genre", "origin") if (v := getattr(self, k))})
        return doc

    def content_words(self, start: int = 0, stop: int | None = None) -> list[int]:
        words = list(enumerate(self.words))[start:stop]
        return [i for i, word in words if word.isalpha() and word.lower() not in FUNCTION_WORDS]

    def clauses(self) -> list["LabelledSentence"]:
        """The parts between commas that hold a target, as the AAAS paper cuts TroFi."""
        inside = {
            i for start, _ in self.labels for i in range(start, self.ends.get(start, start + 1))
        }
        commas = [i for i, word in enumerate(self.words) if word == "," and i not in inside]
        parts = [self._part(a + 1, b) for a, b in pairwise([-1, *commas, len(self.words)])]
        return [part for part in parts if part.labels]

    def _part(self, start: int, stop: int) -> "LabelledSentence":
        return LabelledSentence(
            words=self.words[start:stop],
            labels=[(i - start, label) for i, label in self.labels if start <= i < stop],
            tags=self.tags and self.tags[start:stop],
            genre=self.genre,
            spaces=self.spaces and self.spaces[start:stop],
            ends={i - start: end - start for i, end in self.ends.items()},
            subclasses={i - start: name for i, name in self.subclasses.items()},
            traits=[(a - start, b - start, t) for a, b, t in self.traits if start <= a < b <= stop],
            origin=letters_of(self.words),
        )


# By "train", "dev" and "test".
Splits = dict[str, list[LabelledSentence]]


def split_words(sentence: str) -> list[str]:
    """Split a tokenised sentence, undoing the damage that the published files have."""
    return [_repair(word) for word in sentence.split(" ") if word]


def without_overlap(
    sentences: Iterable[LabelledSentence], held_out: Iterable[LabelledSentence]
) -> list[LabelledSentence]:
    """Drop the sentences that match a held-out one, whatever their case and punctuation."""
    seen = {letters_of(sentence.words) for sentence in held_out}
    return [sentence for sentence in sentences if letters_of(sentence.words) not in seen]


def letters_of(words: Iterable[str]) -> str:
    return re.sub(r"[\W_]+", "", "".join(words).casefold())


def _repair(word: str) -> str:
    if word.isascii():
        return _BRACKETS.get(word, word)
    for garbled, mark in _GARBLED.items():
        word = word.replace(garbled, mark)
    # Most of VUA's pound signs have debris before them.
    return re.sub(r"[^\x00-\x7f]+£", "£", word)
