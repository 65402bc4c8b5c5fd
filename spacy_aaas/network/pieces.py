"""Words to BART's pieces."""

import unicodedata
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_aaas.errors import AaasError

# The start of a word decides its use, and the rest must not crowd out its neighbours.
MAX_WORD_PIECES = 12
_MAX_WORD_CHARACTERS = 64

# Typography that the training text lacks, and characters that cannot be seen.
_PLAIN = str.maketrans("‘’‚ʼ“”„‐‑", "''''\"\"\"--", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_WRITTEN_WITHOUT_SPACE = frozenset(
    [*".,;:!?)]%", "...", "'s", "n't", "'re", "'ve", "'ll", "'d", "'m"]
)


class PieceSplitter:
    """Spaces are put where prose has them, so tokenised and raw text give the same pieces."""

    def __init__(self, folder: Path, *, plain_text: bool = False) -> None:
        self.plain_text = plain_text  # Whether the model wants its sentences made plain first.
        self._tokenizer = _load_tokenizer(folder)
        self.split = lru_cache(maxsize=50_000)(self._split)

    def _split(self, word: str, hyphenated: bool = False) -> tuple[int, ...]:
        """`hyphenated`: the word touches the last one, and one of the two is a hyphen."""
        word = unicodedata.normalize("NFKC", word[:_MAX_WORD_CHARACTERS]).translate(_PLAIN)
        word = word.encode("utf-8", "replace").decode().strip() or "?"
        space = "" if hyphenated or word.lower() in _WRITTEN_WITHOUT_SPACE else " "
        pieces = self._tokenizer.encode(space + word, add_special_tokens=False).ids
        # WordPiece drops a word that is all control characters or accents.
        return tuple(pieces[:MAX_WORD_PIECES]) or self._split("?")

    def label_pieces(self) -> tuple[int, int]:
        """The pieces whose embeddings stand for the labels: "M" and "L"."""
        return self.split("M", True)[0], self.split("L", True)[0]


def _load_tokenizer(folder: Path) -> Tokenizer:
    try:
        if (folder / "tokenizer.json").is_file():
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        else:
            files = str(folder / "vocab.json"), str(folder / "merges.txt")
            tokenizer = Tokenizer(models.BPE.from_file(*files))
    except Exception as error:  # The tokenizers library raises plain Exception.
        raise AaasError(
            f"{folder}: BART's tokenizer cannot be read ({error}). Download it again."
        ) from None
    if isinstance(tokenizer.model, models.BPE):
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A "<mask>" in users' text is text.
    tokenizer.encode_special_tokens = True
    return tokenizer
