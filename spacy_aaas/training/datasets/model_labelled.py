"""Reads a language model's marks on other people's sentences. Their README has the format."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from spacy_aaas.errors import AaasError
from spacy_aaas.files.tables import read_rows
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence
from spacy_aaas.training.datasets.marked_text import fully_marked_sentence
from spacy_aaas.training.datasets.running_text import Marks, tokenised

_KEY_LENGTH = 10
# What a mark, or none, says of a word that our model puts at even odds. Fitted on validation data.
_OPINIONS = {None: 0.16, "?": 0.67, "~": 0.89}
# The same for each digit from 0 to 9, which it gave with the corpus's own examples before it.
_GRADES = (0.05, 0.15, 0.23, 0.32, 0.41, 0.5, 0.59, 0.69, 0.8, 0.92)

# A corpus, and the hash of one of its sentences.
Key = tuple[str, str]


def read_model_labelled(
    folder: Path, sentences_in: Callable[[str], Iterable[str]]
) -> dict[str, list[LabelledSentence]]:
    """By the name of their folder. A sentence in both "phrases" and "words" is under the first."""

    @cache
    def by_hash(corpus: str) -> dict[str, str]:
        return {sentence_hash(text): text for text in sentences_in(corpus)}

    def text_of(corpus: str, name: str) -> str:
        if (text := by_hash(corpus).get(name)) is None:
            raise AaasError(f'{folder}: this copy of NLTK\'s "{corpus}" lacks the sentence {name}.')
        return text

    phrases, critics, uses = (_read_marks(folder / n) for n in ("phrases", "critics", "uses"))
    read: dict[str, list[LabelledSentence]] = {
        "phrases": [],
        "words": [],
        "critics": [fully_marked_sentence(text_of(*key), marks) for key, marks in critics.items()],
        "uses": [_graded(tokenised(text_of(*key), [])[0], marks) for key, marks in uses.items()],
    }
    for key, marks in _read_marks(folder / "words").items():
        sentence, marks = tokenised(text_of(*key), marks)
        if has_phrases := key in phrases:
            sentence = fully_marked_sentence(text_of(*key), phrases[key])
        mark_of = {i: mark for first, stop, mark in marks for i in range(first, stop)}
        unjudged = {*sentence.content_words(), *mark_of} - dict(sentence.labels).keys()
        sentence.soft_labels = {i: _OPINIONS[mark_of.get(i)] for i in sorted(unjudged)}
        read["phrases" if has_phrases else "words"].append(sentence)
    return read


def with_grades(folder: Path, sentences: Iterable[LabelledSentence]) -> list[LabelledSentence]:
    """Copies of training sentences, with opinions on words that their corpus leaves unjudged."""
    grades = {name: marks for (_, name), marks in _read_marks(folder / "unjudged").items()}
    return [
        _graded(each, grades.get(sentence_hash("".join(_spaced_words(each)).strip()), []))
        for each in sentences
    ]


def sentence_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_KEY_LENGTH]


def _graded(sentence: LabelledSentence, marks: Marks) -> LabelledSentence:
    """Only the words that were asked about have an opinion."""
    starts = list(accumulate(map(len, _spaced_words(sentence)), initial=0))
    opinions = {starts.index(start): _GRADES[int(digit)] for start, _, digit in marks}
    return replace(sentence, soft_labels=opinions)


def _spaced_words(sentence: LabelledSentence) -> list[str]:
    spaces = sentence.spaces or [True] * len(sentence.words)
    return [word + " " * space for word, space in zip(sentence.words, spaces, strict=True)]


def _read_marks(folder: Path) -> dict[Key, Marks]:
    files = sorted(folder.glob("*.csv"))
    rows = (row for file in files for row in read_rows(file, ["corpus", "sentence"]))
    return {(row["corpus"], row["sentence"]): _marks(row["marks"]) for row in rows}


def _marks(cell: str) -> Marks:
    places = ((mark[1:].removeprefix(":").split("-"), mark[0]) for mark in cell.split())
    return [(int(start), int(stop), mark) for (start, stop), mark in places]
