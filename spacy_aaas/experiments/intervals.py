"""How far a score might move on another sample of sentences."""

from collections.abc import Hashable, Sequence

import numpy as np

_RESAMPLES = 2000


def f1_interval(
    gold: Sequence[bool], predicted: Sequence[bool], groups: Sequence[Hashable]
) -> tuple[float, float]:
    """The 95% bootstrap interval. Groups are resampled whole, since their words are related."""
    numbers: dict[Hashable, int] = {}
    ids = [numbers.setdefault(group, len(numbers)) for group in groups]
    is_metaphor, flagged = np.array(gold, dtype=int), np.array(predicted, dtype=int)
    hits, sizes = np.bincount(ids, is_metaphor * flagged), np.bincount(ids, is_metaphor + flagged)
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(numbers), size=len(numbers)) for _ in range(_RESAMPLES))
    scores = [2 * hits[drawn].sum() / max(sizes[drawn].sum(), 1) for drawn in draws]
    low, high = np.quantile(scores, [0.025, 0.975])
    return float(low), float(high)
