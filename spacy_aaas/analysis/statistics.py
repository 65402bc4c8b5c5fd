"""Rates and tests. Documents are the unit, since the words of one text are not independent."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

# With fewer, a bootstrap interval is far too narrow.
MIN_DOCUMENTS = 5
_Z = 1.959964


def rate_interval(hits: Counts, words: Counts) -> tuple[float, float] | None:
    """The 95% bootstrap interval of hits per 1,000 words. Both are per document."""
    if len(hits) < MIN_DOCUMENTS:
        return None
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(hits), size=len(hits)) for _ in range(_n_draws(len(hits)) // 2))
    rates = [1000 * hits[drawn].sum() / max(words[drawn].sum(), 1) for drawn in draws]
    low, high = np.quantile(rates, [0.025, 0.975])
    return float(low), float(high)


def log_likelihood(hits: int, words: int, other_hits: int, other_words: int) -> float:
    """G², from the full table of hits and other words."""
    observed = np.array([[hits, words - hits], [other_hits, other_words - other_hits]], float)
    expected = np.outer(observed.sum(1), observed.sum(0)) / max(observed.sum(), 1)
    seen = observed > 0
    return max(0.0, float(2 * (observed[seen] * np.log(observed[seen] / expected[seen])).sum()))


def log_ratio(hits: int, words: int, other_hits: int, other_words: int) -> float:
    """The binary logarithm of the ratio of rates. Half a hit stands in for none."""
    return math.log2(((hits or 0.5) / max(words, 1)) / ((other_hits or 0.5) / max(other_words, 1)))


def permutation_p(groups: Counts, hits: Counts, words: Counts) -> Floats:
    """Two-sided p for each group's rate against the rest's, from shuffling the documents.

    groups: (documents,), numbered from 0; hits: (kinds, documents). Returns (kinds, groups).
    """
    n_groups, totals = groups.max() + 1, hits.sum(1, keepdims=True)
    kinds, documents = hits.nonzero()
    counts = hits[kinds, documents]

    def differences(labels: Counts) -> Floats:
        cells = kinds * n_groups + labels[documents]
        found = np.bincount(cells, counts, len(hits) * n_groups).reshape(len(hits), n_groups)
        size = np.bincount(labels, words, n_groups)
        return found / size.clip(1) - (totals - found) / (words.sum() - size).clip(1)

    observed, generator, n_draws = (
        differences(groups),
        np.random.default_rng(0),
        _n_draws(len(groups)),
    )
    above, below = np.ones((2, *observed.shape))
    for _ in range(n_draws):
        gap = differences(generator.permutation(groups)) - observed
        above += gap >= -1e-14
        below += gap <= 1e-14
    return (2 * np.minimum(above, below) / (n_draws + 1)).clip(max=1)


def holm(p_values: Sequence[float]) -> list[float]:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.array(p_values)[order] * np.arange(len(p_values), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted.tolist()


def wilson_interval(successes: int, n: int) -> tuple[float, float]:
    centre = (successes + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * math.sqrt(successes * (n - successes) / n + _Z**2 / 4) / (n + _Z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def _n_draws(n_documents: int) -> int:
    """Enough that p can pass a correction for hundreds of tests, unless that takes minutes."""
    return 19_999 if n_documents <= 5000 else max(100_000_000 // n_documents, 1999)
