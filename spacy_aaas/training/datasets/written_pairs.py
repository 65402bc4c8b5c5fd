"""Reads our model-written pairs of a metaphor and its literal twin. Their README has the marks."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from spacy_aaas.files.text import read_lines
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence, Splits
from spacy_aaas.training.datasets.marked_text import marked_sentence, without_marks

_STEM = 4
_LINKS = ("and", "while", "as", ", and", ", but", ", while", ", and then", ", and meanwhile", ";")
_JOINED_SHARE = 0.5


def read_written_pairs(folder: Path) -> Splits:
    train = read_pairs(folder / "direct.txt") + read_pairs(folder / "indirect.txt")
    return {"train": train} | {name: read_pairs(folder / f"{name}.txt") for name in ("dev", "test")}


def read_pairs(path: Path) -> list[LabelledSentence]:
    return [sentence for line in read_lines(path) for sentence in _pair(line)]


def joined_pairs(sentences: Sequence[LabelledSentence]) -> Iterator[LabelledSentence]:
    """A metaphor and a literal twin, its own or another's, as two clauses of one sentence.

    From pairs alone a model learns that a concrete clause beside an abstract one is an image.
    """
    generator = random.Random(0)
    whole = [sentence for sentence in sentences if sentence.words[-1] == "."]
    pairs = [(a, b) for a, b in pairwise(whole) if a.has_metaphor and not b.has_metaphor]
    for figurative, twin in generator.sample(pairs, int(_JOINED_SHARE * len(pairs))):
        literal = generator.choice([twin, generator.choice(pairs)[1]])
        first, second = generator.sample([figurative, literal], 2)
        yield _joined(first, generator.choice(_LINKS).split(), second)


def _joined(first: LabelledSentence, link: list[str], second: LabelledSentence) -> LabelledSentence:
    assert first.spaces is not None
    assert second.spaces is not None
    before, opening = [*first.words[:-1], *link], second.words[0]
    n = len(before)
    return LabelledSentence(
        words=[*before, opening if opening == "I" else opening.lower(), *second.words[1:]],
        spaces=[*first.spaces[:-2], link[0].isalpha(), *[True] * len(link), *second.spaces],
        labels=first.labels + [(i + n, label) for i, label in second.labels],
        traits=first.traits + [(a + n, b + n, trait) for a, b, trait in second.traits],
        has_metaphor=True,
    )


def _pair(line: str) -> tuple[LabelledSentence, LabelledSentence]:
    figurative, twin = (marked_sentence(*without_marks(x)) for x in line.strip().split(" | "))
    stems = {figurative.words[i].lower()[:_STEM] for i, y in figurative.labels if y}
    same = (i for i in twin.content_words() if twin.words[i].lower()[:_STEM] in stems)
    twin.labels = list((dict.fromkeys(same, False) | dict(twin.labels)).items())
    figurative.has_metaphor, twin.has_metaphor = True, False
    return figurative, twin
