"""Fits the novelty layer: a ridge regression on the trained encoder's states."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge
from spacy.language import Language
from spacy.tokens import Span
from torch import Tensor

from spacy_aaas.pipeline.judging import predict_targets
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.runtime.novelty_layer import NoveltyLayer

_PENALTIES = (300, 1000, 3000, 10_000, 30_000)
_TARGETS_AT_ONCE = 400


def words_read(nlp: Language, targets: Sequence[Span]) -> Iterator[tuple[str, np.ndarray]]:
    """The text and the features of each target's most metaphorical word."""
    shim = generator_in(nlp).shim
    for start in range(0, len(targets), _TARGETS_AT_ONCE):
        words = predict_targets(shim, targets[start : start + _TARGETS_AT_ONCE], with_features=True)
        yield from ((p.texts[word], found.features[word].copy()) for p, found, word in words)


def features_of(nlp: Language, targets: Sequence[Span]) -> np.ndarray:
    return np.stack([features for _, features in words_read(nlp, targets)])


def fit_novelty(features: np.ndarray, gold: np.ndarray, is_dev: np.ndarray) -> dict[str, Tensor]:
    """The penalty is chosen on the `is_dev` rows, and the layer is then fitted to all."""

    def on_dev(penalty: float) -> float:
        layer = NoveltyLayer(_ridge(features[~is_dev], gold[~is_dev], penalty))
        return spearmanr(layer(features[is_dev]), gold[is_dev]).statistic

    return _ridge(features, gold, max(_PENALTIES, key=on_dev))


def carry_novelty(
    layer: dict[str, Tensor], before: np.ndarray, after: np.ndarray
) -> dict[str, Tensor]:
    """Correct a layer for new weights, so that it rates the same words as it did."""
    drift = NoveltyLayer(layer)(before) - NoveltyLayer(layer)(after)
    correction = _ridge(after, drift, _PENALTIES[0])
    return {name: layer[name] + correction[name] for name in layer}


def _ridge(features: np.ndarray, gold: np.ndarray, penalty: float) -> dict[str, Tensor]:
    spread = features.std(0, dtype=np.float64).clip(min=1e-6)
    fitted = Ridge(penalty).fit(features / spread, gold)
    weight, bias = torch.tensor(fitted.coef_ / spread), torch.tensor([fitted.intercept_])
    return {"weight": weight.float(), "bias": bias.float()}
