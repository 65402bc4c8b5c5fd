"""The form that every corpus is read into, and its gold Doc."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_aaas.annotations.gold import JUDGED_KEY, LITERAL, METAPHOR

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
# What some punctuation became in VUA's files, read as Windows-1252.
_GARBLED = {"äóÖ": "‘", "äó»": "’", "äóî": "—", "äóñ": "–", "äó_": "…"}


@dataclass
class LabelledSentence:
    words: list[str]
    # Positions, and whether each is a metaphor. A target that its corpus repeats is here twice.
    labels: list[tuple[int, bool]] = field(default_factory=list)
    tags: list[str] | None = None
    genre: str | None = None

    def to_doc(self, vocab: Vocab, *, keep_tokens: bool = True) -> Doc:
        """spaCy's corpus reader tokenises a Doc again only if it was told where the spaces are."""
        spaces = None if keep_tokens else [True] * len(self.words)
        doc = Doc(vocab, words=self.words, spaces=spaces, pos=self.tags)
        doc.spans[JUDGED_KEY] = [
            Span(doc, i, i + 1, METAPHOR if is_metaphor else LITERAL)
            for i, is_metaphor in self.labels
        ]
        if self.genre:
            doc.user_data["genre"] = self.genre
        return doc


def split_words(sentence: str) -> list[str]:
    """Split a tokenised sentence, undoing the damage that the published files have."""
    return [_repair(word) for word in sentence.split(" ") if word]


def without_overlap(
    sentences: Iterable[LabelledSentence], held_out: Iterable[LabelledSentence]
) -> list[LabelledSentence]:
    """Drop the sentences that match a held-out one, whatever their case and punctuation."""
    seen = {_letters(sentence) for sentence in held_out}
    return [sentence for sentence in sentences if _letters(sentence) not in seen]


def _letters(sentence: LabelledSentence) -> str:
    return re.sub(r"[\W_]+", "", "".join(sentence.words).casefold())


def _repair(word: str) -> str:
    if word.isascii():
        return _BRACKETS.get(word, word)
    # VUA's files passed through several encodings: some UTF-8 was read as Latin-1, and most pound
    # signs have debris before them.
    for garbled, mark in _GARBLED.items():
        word = word.replace(garbled, mark)
    try:
        return word.encode("latin-1").decode("utf-8")
    except UnicodeError:
        return re.sub(r"[^\x00-\x7f]+£", "£", word)
