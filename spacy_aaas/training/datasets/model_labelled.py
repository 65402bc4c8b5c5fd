"""Reads a language model's marks on sentences of NLTK's corpora. Their README has the format."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.files.tables import read_rows
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence
from spacy_aaas.training.datasets.marked_text import fully_marked_sentence
from spacy_aaas.training.datasets.running_text import Marks, tokenised

_KEY_LENGTH = 10
# What a mark, or none, says of a word that our model puts at even odds. Fitted on validation data.
_OPINIONS = {None: 0.16, "?": 0.67, "~": 0.89}

# A corpus, and the hash of one of its sentences.
Key = tuple[str, str]


def read_model_labelled(
    folder: Path, sentences_in: Callable[[str], Iterable[str]]
) -> dict[str, list[LabelledSentence]]:
    """Under "phrases" the sentences whose phrases are marked too, and under "words" the others."""

    @cache
    def by_hash(corpus: str) -> dict[str, str]:
        return {sentence_hash(text): text for text in sentences_in(corpus)}

    phrases = _read_marks(folder / "phrases")
    read: dict[str, list[LabelledSentence]] = {"phrases": [], "words": []}
    for (corpus, name), marks in _read_marks(folder / "words").items():
        if (text := by_hash(corpus).get(name)) is None:
            raise AaasError(f'{folder}: this copy of NLTK\'s "{corpus}" lacks the sentence {name}.')
        sentence, marks = tokenised(text, marks)
        if has_phrases := (corpus, name) in phrases:
            sentence = fully_marked_sentence(text, phrases[corpus, name])
        mark_of = {i: mark for first, stop, mark in marks for i in range(first, stop)}
        unjudged = {*sentence.content_words(), *mark_of} - dict(sentence.labels).keys()
        sentence.soft_labels = {i: _OPINIONS[mark_of.get(i)] for i in sorted(unjudged)}
        read["phrases" if has_phrases else "words"].append(sentence)
    return read


def sentence_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_KEY_LENGTH]


def _read_marks(folder: Path) -> dict[Key, Marks]:
    files = sorted(folder.glob("*.csv"))
    rows = (row for file in files for row in read_rows(file, ["corpus", "sentence"]))
    return {(row["corpus"], row["sentence"]): _marks(row["marks"]) for row in rows}


def _marks(cell: str) -> Marks:
    places = ((mark[1:].split("-"), mark[0]) for mark in cell.split())
    return [(int(start), int(stop), mark) for (start, stop), mark in places]
