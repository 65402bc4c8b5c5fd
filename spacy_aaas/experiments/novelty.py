"""Fits the novelty layer: a ridge regression on the trained encoder's states."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.language import Language
from torch import Tensor

from spacy_aaas.datasets.novelty import Rated
from spacy_aaas.pipeline.judging import read_targets
from spacy_aaas.pipeline.loading import generator_in

_PENALTIES = (300, 1000, 3000, 10_000, 30_000)
_TARGETS_AT_ONCE = 400


def features_of(nlp: Language, rated: Sequence[Rated]) -> np.ndarray:
    docs = {id(each.sentence): each.sentence.to_doc(nlp.vocab) for each in rated}
    rows = []
    for start in range(0, len(rated), _TARGETS_AT_ONCE):
        some = rated[start : start + _TARGETS_AT_ONCE]
        spans = [docs[id(each.sentence)][each.position : each.position + 1] for each in some]
        words = read_targets(generator_in(nlp).model, spans, with_features=True)
        rows += [reading.features[word].copy() for _, reading, word in words]
    return np.stack(rows)


def fit_novelty(features: np.ndarray, gold: np.ndarray, is_dev: np.ndarray) -> dict[str, Tensor]:
    """The penalty is chosen on the `is_dev` rows, and the layer is then fitted to all."""

    def on_dev(penalty: float) -> float:
        weight, _ = _ridge(features[~is_dev], gold[~is_dev], penalty)
        return spearman(features[is_dev] @ weight, gold[is_dev])

    tried = {penalty: on_dev(penalty) for penalty in _PENALTIES}
    print("Validation rho by penalty:", {penalty: round(rho, 3) for penalty, rho in tried.items()})
    weight, bias = _ridge(features, gold, max(tried, key=tried.__getitem__))
    return {"weight": torch.tensor(weight).float(), "bias": torch.tensor([bias]).float()}


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ridge(features: np.ndarray, gold: np.ndarray, penalty: float) -> tuple[np.ndarray, float]:
    mean, spread = features.mean(0, dtype=np.float64), features.std(0).clip(min=1e-6)
    scaled = (features - mean) / spread
    gram = scaled.T @ scaled + penalty * np.eye(scaled.shape[1])
    weight = np.linalg.solve(gram, scaled.T @ (gold - gold.mean())) / spread
    return weight, float(gold.mean() - mean @ weight)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share the mean of their ranks."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]
