"""Shuffled batches of lessons, and the learning rate that goes with each."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_aaas.network.windows import Lesson
from spacy_aaas.runtime.predictor import batches_of

# Sorting only this many at a time keeps padding low, and each epoch's batches new.
_POOL = 256
_WARMUP = 0.05


class Step(NamedTuple):
    number: int
    lessons: list[Lesson]
    rate: float
    epoch: int
    ends_epoch: bool


def shuffled_batches(
    lessons: Sequence[Lesson], max_pieces: int, generator: random.Random
) -> list[list[Lesson]]:
    """One epoch."""
    shuffled, batches = generator.sample(lessons, len(lessons)), []
    for start in range(0, len(shuffled), _POOL):
        pool = shuffled[start : start + _POOL]
        groups = batches_of([lesson.window for lesson in pool], max_pieces)
        batches += [[pool[i] for i in group] for group in groups]
    return generator.sample(batches, len(batches))


def with_rates(by_epoch: Sequence[list[list[Lesson]]], peak: float) -> list[Step]:
    """The rate rises to `peak` and falls to zero."""
    batches = [(b, n, b is epoch[-1]) for n, epoch in enumerate(by_epoch, 1) for b in epoch]
    rates = np.interp((np.arange(len(batches)) + 0.5) / len(batches), [0, _WARMUP, 1], [0, peak, 0])
    return [
        Step(number, lessons, float(rates[number]), epoch, ends_epoch)
        for number, (lessons, epoch, ends_epoch) in enumerate(batches)
    ]
