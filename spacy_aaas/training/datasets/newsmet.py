"""Reads NewsMet's headlines, each labelled by whether its unmarked verb is a metaphor."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_aaas.files.tables import read_rows
from spacy_aaas.training.datasets.labelled_sentence import LabelledSentence, Splits
from spacy_aaas.training.datasets.running_text import tokenised

_DEV_EVERY = 4


class _Headline(NamedTuple):
    sentence: LabelledSentence
    is_real: bool
    without_verb: tuple[str, ...]  # A real headline shares this with its variants.


def read_newsmet(folder: Path) -> Splits:
    """Its own validation set is our test set. Like that, ours has real headlines and variants."""
    train, dev = _train_and_dev(folder)
    return {
        "train": [each.sentence for each in train if each.is_real],
        "dev": [each.sentence for each in dev],
        "test": [each.sentence for each in _headlines(folder / "val_goldplus.csv")],
    }


def read_variants(folder: Path) -> list[LabelledSentence]:
    """For training. They stand apart because their labels are much less sure."""
    return [each.sentence for each in _train_and_dev(folder)[0] if not each.is_real]


def _train_and_dev(folder: Path) -> tuple[list[_Headline], list[_Headline]]:
    seen = list(_headlines(folder / "train_goldplus.csv"))
    aside = set([each.without_verb for each in seen if each.is_real][::_DEV_EVERY])
    train = [each for each in seen if each.without_verb not in aside]
    return train, [each for each in seen if each.without_verb in aside]


def _headlines(path: Path) -> Iterator[_Headline]:
    """The corpus also has variants with the verb replaced, and those show which word it is."""
    rows, fillers = read_rows(path, ["text", "label", "sample_type"]), defaultdict(set)
    for row in rows:
        for word, gap in _gaps(row["text"]):
            fillers[gap].add(word[0].lower())
    for row in rows:
        verb, gap = max(_gaps(row["text"]), key=lambda found: len(fillers[found[1]]))
        marks = [(*verb.span(), "")] if len(fillers[gap]) > 1 else []
        headline, verbs = tokenised(row["text"], marks)
        headline.has_metaphor = is_metaphor = row["label"] == "1"
        words = [i for first, stop, _ in verbs for i in headline.content_words(first, stop)]
        headline.labels = [(i, is_metaphor) for i in words]
        yield _Headline(headline, row["sample_type"] == "gold", gap)


def _gaps(text: str) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    words = text.lower().split()
    for i, word in enumerate(re.finditer(r"\S+", text)):
        yield word, (*words[:i], "", *words[i + 1 :])
