"""Cuts a Doc into the windows that the network reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Token

from spacy_aaas.annotations.sentences import sentences_of
from spacy_aaas.annotations.words import HYPHENS, can_be_argument, is_inner_hyphen, is_word
from spacy_aaas.network.pieces import PieceSplitter
from spacy_aaas.network.windows import Window
from spacy_aaas.pipeline.plain_text import as_plain_text, is_address

# In pieces. A longer sentence is cut, and each part sees some of its neighbours.
_MAX_SENTENCE = 190
_CONTEXT = 32


@dataclass
class Passage:
    """A window, and where its words are in the Doc."""

    doc: Doc
    token_ids: list[int]
    own: range  # The words that are more than context. Each token is in one passage's range.
    window: Window
    # Of each word, since a Token's attributes are slow to read.
    texts: list[str]
    starts: list[int]
    is_inner_hyphen: list[bool]

    def token(self, word: int) -> Token:
        return self.doc[self.token_ids[word]]


def passages_of(doc: Doc, splitter: PieceSplitter) -> Iterator[Passage]:
    for sentence in sentences_of(doc):
        texts = [token.text for token in sentence]
        ids, starts = [token.i for token in sentence], [token.idx for token in sentence]
        hyphens = [
            x in HYPHENS and is_inner_hyphen(t) for x, t in zip(texts, sentence, strict=True)
        ]
        shown = as_plain_text(texts) if splitter.plain_text else texts
        touches = [a or b for a, b in pairwise([False, *hyphens])]
        pieces = list(map(splitter.split, shown, touches))
        is_target, is_argument = np.array([_roles(text, splitter.plain_text) for text in texts]).T
        for seen, own in _cut(list(map(len, pieces))):
            part = slice(seen.start, seen.stop)
            own_words = range(own.start - seen.start, own.stop - seen.start)
            can_be_target = np.zeros(len(seen), bool)
            can_be_target[own_words.start : own_words.stop] = is_target[own.start : own.stop]
            window = Window(pieces[part], can_be_target, is_argument[part], texts=texts[part])
            yield Passage(
                doc, ids[part], own_words, window, texts[part], starts[part], hyphens[part]
            )


@lru_cache(maxsize=50_000)
def _roles(text: str, plain_text: bool) -> tuple[bool, bool]:
    """Whether a token can be a target, and whether it can be an argument."""
    return is_word(text) and not (plain_text and is_address(text)), can_be_argument(text)


def _cut(lengths: list[int]) -> Iterator[tuple[range, range]]:
    """Yield the words that each window sees, and those that it answers for."""
    if sum(lengths) <= _MAX_SENTENCE:
        yield range(len(lengths)), range(len(lengths))
        return
    offsets = np.cumsum([0, *lengths])

    def stop_within(word: int, budget: int) -> int:
        return int(np.searchsorted(offsets, offsets[word] + budget, side="right")) - 1

    start = 0
    while start < len(lengths):
        stop = stop_within(start, _MAX_SENTENCE - 2 * _CONTEXT)
        first = int(np.searchsorted(offsets, offsets[start] - _CONTEXT))
        yield range(first, stop_within(stop, _CONTEXT)), range(start, stop)
        start = stop
