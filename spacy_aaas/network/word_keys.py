"""The keys under which a layer keeps a word's own weights. Stored weights depend on them."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from spacy_aaas.lexicon.lemmas import lemma_of
from spacy_aaas.network.windows import Ints

# Enough of a word to join "protect" with "protection".
_STEM = 5


def word_keys(words: Iterable[str]) -> Ints:
    """(words, 2): a hash of each one's lemma, and one of its stem."""
    return np.array(list(map(_keys, words)), dtype=np.int64).reshape(-1, 2)


@lru_cache(maxsize=50_000)
def _keys(word: str) -> tuple[int, ...]:
    lemma = lemma_of(word.lower(), "VERB").lower()
    return tuple(zlib.crc32(x.encode(errors="replace")) for x in (lemma, f"{lemma[:_STEM]} "))
