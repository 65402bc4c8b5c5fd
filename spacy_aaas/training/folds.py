"""Divides gold Docs for training, validation and testing."""

import hashlib
import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_aaas.annotations.gold import judgements_of
from spacy_aaas.errors import AaasError
from spacy_aaas.training.datasets.labelled_sentence import letters_of

# One part in this many of a fold's training data chooses its checkpoint.
_VALIDATION_PARTS = 10


class Split(NamedTuple):
    name: str
    train: list[Doc]
    dev: list[Doc]
    test: list[Doc]

    def digest(self) -> str:
        """Changes with any word or label."""
        digest = hashlib.sha256()
        for docs in (self.train, self.dev, self.test):
            digest.update(
                repr([(doc.text, judgements_of(doc), _starts(doc)) for doc in docs]).encode()
            )
        return digest.hexdigest()[:16]


def sentence_key(doc: Doc) -> str:
    """The same for a sentence that is repeated, however it is written or cut."""
    return doc.user_data.get("origin") or letters_of([doc.text])


def deal(docs: Sequence[Doc], n_parts: int, seed: int) -> list[list[Doc]]:
    """Parts with the same share of metaphors, and no sentence in two of them."""
    by_sentence = defaultdict(list)
    for doc in docs:
        by_sentence[sentence_key(doc)].append(doc)
    groups = list(by_sentence.values())
    if len(groups) < n_parts:
        raise AaasError(f"{len(groups)} different sentences are too few to make {n_parts} parts.")
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: any(j.is_metaphor for j in judgements_of(group[0])))
    return [[doc for group in groups[i::n_parts] for doc in group] for i in range(n_parts)]


def folds_of(
    docs: Sequence[Doc], n_folds: int, seed: int, *, own_validation: bool = False
) -> list[Split]:
    """With one seed for all, neighbouring folds validate on much the same sentences."""
    parts, splits = deal(docs, n_folds, seed), []
    for i, test in enumerate(parts):
        rest = [doc for part in parts if part is not test for doc in part]
        dev, *train = deal(rest, _VALIDATION_PARTS, seed + i if own_validation else seed)
        splits.append(Split(f"fold-{i + 1}", [doc for part in train for doc in part], dev, test))
    return splits


def few_labels(docs: Sequence[Doc], n_labels: int, seed: int) -> list[Doc]:
    """Random Docs, as many as hold `n_labels` judged words."""
    shuffled = random.Random(seed).sample(docs, len(docs))
    counts = [*accumulate(len(judgements_of(doc)) for doc in shuffled)]
    if counts[-1] < n_labels:
        raise AaasError(f"A fold trains on {counts[-1]:,} labels, which is under {n_labels:,}.")
    return shuffled[: bisect_left(counts, n_labels) + 1]


def _starts(doc: Doc) -> list[int]:
    return [judgement.target.start for judgement in judgements_of(doc)]
