"""The network's input: a sentence, or as much of one as fits, with what is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_aaas.network.patterns import Pattern, Role

WORD_CLASSES = ("VERB", "NOUN", "ADJ", "ADV", "OTHER")
OTHER = WORD_CLASSES.index("OTHER")

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class Trait(IntEnum):
    """What is said of a word besides its score. The first two take it to be a metaphor."""

    DIRECT = 0
    SALIENT = 1
    SIGNAL = 2
    IN_PHRASE_WITH_NEXT = 3


@dataclass
class Window:
    """Arrays have one entry a word."""

    pieces: list[tuple[int, ...]]
    # False for punctuation, and for words that are here only as another window's context.
    can_be_target: Flags
    can_be_argument: Flags
    # (words, subject and object, head and start and end): pointers, NULL or UNKNOWN.
    arguments: Ints | None = None
    texts: Sequence[str] = ()  # Only weights that belong to a lemma read them.

    @property
    def n_pieces(self) -> int:
        return sum(map(len, self.pieces)) + 2

    def pointers(self, pattern: Pattern, n_steps: int) -> Ints:
        """What each word, as the target, has in the first slots: (words, n_steps)."""
        pointers = np.empty((len(self.pieces), n_steps), dtype=np.int64)
        for step, slot in enumerate(pattern.slots[:n_steps]):
            if slot.role == Role.TARGET:
                pointers[:, step] = np.arange(1, len(self.pieces) + 1)
            else:
                assert self.arguments is not None
                pointers[:, step] = self.arguments[:, slot.role, slot.point]
        return pointers


@dataclass
class LabelledWindow:
    """A window with its right answers, one a word. UNKNOWN adds no loss."""

    window: Window
    labels: Floats  # The probability of "metaphor": 0 or 1, unless a teacher gave it.
    classes: Ints
    joins_next: Ints
    traits: Floats | None = None  # (words, traits)
    weights: Floats | float = 1.0  # Of the labels.
    salience_weight: float = 1.0
