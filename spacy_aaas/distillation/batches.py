"""Shuffled batches of lessons, and the learning rate that goes with each."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from spacy_aaas.network.windows import Lesson
from spacy_aaas.runtime.predictor import batches_of

# Sorting only this many at a time keeps padding low, and each epoch's batches new.
_POOL = 256
_WARMUP = 0.05


class Step(NamedTuple):
    number: int
    lessons: list[Lesson]
    rate: float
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


def with_rates(by_epoch: Sequence[list[list[Lesson]]], peak: float, label: str) -> Iterator[Step]:
    """The rate rises to `peak` and falls to zero. Shows progress."""
    steps = [(batch, batch is epoch[-1]) for epoch in by_epoch for batch in epoch]
    for number, (batch, ends_epoch) in enumerate(tqdm(steps, label, mininterval=10)):
        rate = np.interp((number + 0.5) / len(steps), [0, _WARMUP, 1], [0, peak, 0])
        yield Step(number, batch, float(rate), ends_epoch)
