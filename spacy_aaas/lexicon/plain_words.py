"""The plain words that commonly stand for a metaphorical one."""

from functools import cache
from pathlib import Path

from spacy_aaas.files.text import read_lines
from spacy_aaas.lexicon.lemmas import lemma_of


def is_plain_word_for(word: str, target: str) -> bool:
    """Either may be inflected."""
    listed = (plain for form in _forms(target) for plain in _by_target().get(form, "").split())
    return not _forms(word).isdisjoint(listed)


def _forms(word: str) -> set[str]:
    return {word.lower(), lemma_of(word.lower(), "VERB").lower()}


@cache
def _by_target() -> dict[str, str]:
    lines = read_lines(Path(__file__).with_suffix(".txt"))
    return {target: words for target, _, words in (line.partition(":") for line in lines)}
