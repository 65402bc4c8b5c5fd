"""Unlabelled sentences of several genres, from NLTK's corpora."""

import html
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_aaas.annotations.sentences import sentences_of
from spacy_aaas.errors import AaasError, missing_extra

# Brown is most like VUAMC. WordNet's examples show the rarer senses of words.
_FIRST_SHARES = {"brown": 0.56, "wordnet": 0.26, "abc": 0.11, "reuters": 0.07}
# MASC has blogs, emails and tweets. Critics and novelists write the metaphors that readers notice.
# NLTK's whole film reviews are left out, since the reviews that we test on may be among them.
TODAYS_SHARES = {
    "masc_tagged": 0.28,
    "brown": 0.3,
    "sentence_polarity": 0.17,
    "wordnet": 0.13,
    "gutenberg": 0.06,
    "abc": 0.06,
}
_NOVELISTS = ("chesterton", "melville")
_LENGTHS = range(3, 61)


def unlabelled_sentences(
    nlp: Language, n_tokens: int, shares: Mapping[str, float] = _FIRST_SHARES, seed: int = 0
) -> Iterator[Doc]:
    for name, share in shares.items():
        texts = sorted(set(_texts(name)))
        random.Random(seed).shuffle(texts)
        n_left = share * n_tokens
        for doc in _split(nlp, texts):
            if n_left <= 0:
                break
            n_left -= len(doc)
            doc.user_data["genre"] = name
            yield doc


def sentences_in(nlp: Language, name: str) -> Iterator[str]:
    """All those of one corpus."""
    return (doc.text.strip() for doc in _split(nlp, _texts(name)))


def _split(nlp: Language, texts: Iterable[str]) -> Iterator[Doc]:
    for text in texts:
        for tokens in sentences_of(nlp.make_doc(" ".join(text.split()))):
            if len(tokens) in _LENGTHS:
                spaces = [bool(token.whitespace_) for token in tokens]
                yield Doc(nlp.vocab, [token.text for token in tokens], spaces)


def _texts(name: str) -> Iterable[str]:
    corpus = _nltk_corpus(name)
    if name in ("sentence_polarity", "subjectivity"):
        return (line[:1].upper() + line[1:] for line in corpus.raw().splitlines())
    if name == "gutenberg":
        novels = (file for file in corpus.fileids() if file.startswith(_NOVELISTS))
        return (part for file in novels for part in re.split(r"\n\s*\n", corpus.raw(file)))
    if name in ("brown", "masc_tagged"):
        # Brown writes "Af" for a formula, and doubles its question marks and semicolons.
        prose = (words for words in corpus.sents() if "Af" not in words)
        sentences = (" ".join(word for word, _ in groupby(words)) for words in prose)
        return (re.sub("``|''", '"', sentence) for sentence in sentences)
    if name == "framenet_v17":
        # NLTK's own reader parses every annotation too, which takes many minutes.
        units = (file.read_text("utf-8") for file in Path(corpus.root, "lu").glob("lu*.xml"))
        texts = (text for unit in units for text in re.findall("<text>(.*?)</text>", unit))
        return (re.sub("``|''", '"', html.unescape(text)) for text in texts)
    if name == "wordnet":
        return (
            f"{example[:1].upper()}{example[1:]}{'.' * example[-1:].isalpha()}"
            if synset.pos() == "v"
            else example
            for synset in corpus.all_synsets()
            for example in synset.examples()
        )
    # Reuters wraps its lines, and indents each paragraph further.
    separator = r"\n {3,}" if name == "reuters" else r"\n"
    return (part for file in corpus.fileids() for part in re.split(separator, corpus.raw(file)))


def _nltk_corpus(name: str) -> Any:
    try:
        import nltk
    except ImportError:
        raise missing_extra("Distillation", "distil") from None
    corpus = getattr(nltk.corpus, name.removesuffix("_v17"))
    try:
        corpus.ensure_loaded()
    except LookupError:
        if not nltk.download(name, quiet=True):
            raise AaasError(
                f'NLTK\'s corpus "{name}" is missing, and its download failed. '
                "Set NLTK_DATA to a folder that has it."
            ) from None
    return corpus
