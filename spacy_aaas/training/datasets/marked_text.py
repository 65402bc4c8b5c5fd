"""Reads the marks of our model-written sentences, which their README lists."""

import re
from pathlib import Path

from spacy_aaas.annotations import gold
from spacy_aaas.files.text import read_lines
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence
from spacy_aaas.training.datasets.running_text import Marks, tokenised

PHRASE_MARK = "["
_MARK = re.compile(r"([\[\]]|[\^+*~=][\w’'-]+)")
_TRAITS = {
    "^": (gold.DIRECT, gold.SALIENT),
    "*": (gold.INDIRECT, gold.SALIENT),
    "~": (gold.INDIRECT, gold.UNNOTICED),
    "+": (gold.SIGNAL,),
    "=": (),
}
_LITERAL_MARKS = "+="


def read_fully_marked(folder: Path) -> list[LabelledSentence]:
    """A sentence a line."""
    lines = (line.strip() for file in sorted(folder.glob("*.txt")) for line in read_lines(file))
    return [fully_marked_sentence(*without_marks(line)) for line in lines if line]


def without_marks(marked: str) -> tuple[str, Marks]:
    text, marks, start = "", [], 0
    for part in _MARK.split(marked):
        if part == PHRASE_MARK:
            start = len(text)
        elif part == "]":
            marks.append((start, len(text), PHRASE_MARK))
        elif _MARK.fullmatch(part):
            marks.append((len(text), len(text) + len(part) - 1, part[0]))
            text += part[1:]
        else:
            text += part
    return text, marks


def marked_sentence(text: str, marks: Marks) -> LabelledSentence:
    """Only the marked words are judged, since dead metaphors may have been missed."""
    sentence, marks = tokenised(text, marks)
    phrases = [(first, stop, gold.PHRASE) for first, stop, mark in marks if mark == PHRASE_MARK]
    sentence.traits = [(0, len(sentence.words), gold.NO_SIGNAL), *phrases]
    for first, stop, mark in (each for each in marks if each[2] != PHRASE_MARK):
        words = [i for i in range(first, stop) if sentence.words[i].isalpha()]
        sentence.labels += [(i, mark not in _LITERAL_MARKS) for i in words]
        sentence.traits += [(first, stop, trait) for trait in _TRAITS[mark]]
        if mark != "=" and not any(a <= first < b for a, b, _ in phrases):
            sentence.traits.append((first, stop, gold.PHRASE))
    return sentence


def fully_marked_sentence(text: str, marks: Marks) -> LabelledSentence:
    """For text in which all that a reader would notice is marked."""
    sentence = marked_sentence(text, marks)
    sentence.traits.insert(0, (0, len(sentence.words), gold.UNNOTICED))
    return sentence
