"""Plans a run: which windows each step sees, and at which learning rate."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_aaas.network.optimizing import Update
from spacy_aaas.network.windows import LabelledWindow
from spacy_aaas.pipeline.optimizer import update_of
from spacy_aaas.runtime.predictor import batches_of

# Sorting only this many at a time keeps padding low, and each epoch's batches new.
POOL = 256
_WARMUP = 0.05

Batches = list[list[LabelledWindow]]


class Step(NamedTuple):
    labelled: list[LabelledWindow]
    update: Update
    dropout: float
    decode: bool = True
    finishes_epoch: int | None = None


def shuffled_batches(
    labelled: Sequence[LabelledWindow],
    max_pieces: int,
    generator: random.Random,
    n_sorted: int = POOL,
) -> Batches:
    """One epoch."""
    shuffled, batches = generator.sample(labelled, len(labelled)), []
    for start in range(0, len(shuffled), n_sorted):
        pool = shuffled[start : start + n_sorted]
        groups = batches_of([each.window for each in pool], max_pieces)
        batches += [[pool[i] for i in group] for group in groups]
    return generator.sample(batches, len(batches))


def scheduled_steps(by_epoch: Sequence[Batches], *, peak_rate: float, dropout: float) -> list[Step]:
    """The rate rises to its peak and falls to zero."""
    batches = [(b, n if b is e[-1] else None) for n, e in enumerate(by_epoch, 1) for b in e]
    times = (np.arange(len(batches)) + 0.5) / len(batches)
    rates = np.interp(times, [0, _WARMUP, 1], [0, peak_rate, 0]).tolist()
    return [
        Step(labelled, Update(rate), dropout, finishes_epoch=epoch)
        for (labelled, epoch), rate in zip(batches, rates, strict=True)
    ]


def configured_steps(
    windows_of: Callable[[list[Example]], list[LabelledWindow]],
    docs: Sequence[Doc],
    training: Mapping[str, Any],
) -> list[Step]:
    """The steps that a config's [training] section asks for, on Docs that are already parsed."""
    built = registry.resolve({name: training[name] for name in ("batcher", "optimizer")})
    examples, generator = [Example(doc, doc) for doc in docs], random.Random(training["seed"])

    def batches() -> Iterator[list[Example]]:
        while True:
            yield from built["batcher"](generator.sample(examples, len(examples)))

    steps = []
    for batch in islice(batches(), training["max_steps"]):
        update = update_of(built["optimizer"])
        steps.append(Step(windows_of(batch), update, training["dropout"]))
        built["optimizer"].step_schedules()
    return steps
