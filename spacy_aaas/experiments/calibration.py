"""Fits a model's probabilities and its threshold to validation data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from spacy_aaas.network.checkpoint import Calibration
from spacy_aaas.pipeline.scorer import Outcome, summarise

_THRESHOLDS = np.arange(5, 96) / 100
_SMOOTHING = np.hanning(13)


def calibrate(outcomes: Sequence[Outcome], current: Calibration) -> Calibration:
    """`outcomes` were scored under `current`."""
    # Punctuation scores 0 by rule, and says nothing about the model.
    words = [outcome for outcome in outcomes if outcome.score > 0]
    gold = torch.tensor([word.is_metaphor for word in words], dtype=torch.float64)
    scores = torch.tensor([word.score for word in words], dtype=torch.float64)
    logits = (scores.logit() - current.intercept) / current.slope
    slope, intercept = _platt_scaling(logits, gold)
    threshold = _best_threshold((slope * logits + intercept).sigmoid().numpy(), gold.numpy() == 1)
    return replace(current, slope=slope, intercept=intercept, threshold=threshold)


def _platt_scaling(logits: torch.Tensor, gold: torch.Tensor) -> tuple[float, float]:
    parameters = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([parameters], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        fitted = parameters[0].exp() * logits + parameters[1]
        # The prior keeps a small or separable set from pushing the slope to an extreme.
        loss = binary_cross_entropy_with_logits(fitted, gold, reduction="sum")
        loss = (loss + parameters.square().sum()) / len(gold)
        loss.backward()
        return loss

    optimizer.step(objective)
    return round(parameters[0].exp().item(), 4), round(parameters[1].item(), 4)


def best_threshold(outcomes: Sequence[Outcome]) -> float:
    scores = np.array([outcome.score for outcome in outcomes])
    return _best_threshold(scores, np.array([outcome.is_metaphor for outcome in outcomes]))


def reliability(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """For content words: expected calibration error in ten bins, and each threshold's scores."""
    words = [outcome for outcome in outcomes if outcome.pos != "OTHER"]
    scores = np.array([word.score for word in words])
    gaps = np.array([word.is_metaphor for word in words]) - scores
    error = np.abs(np.bincount((scores * 10).astype(int).clip(max=9), gaps)).sum()
    summaries = {f"{n / 10}": summarise(words, n / 10) for n in range(1, 10)}
    return {
        "calibration_error": float(error / max(len(words), 1)),
        "by_threshold": {
            threshold: {name: summary[name] for name in ("precision", "recall", "f1")}
            for threshold, summary in summaries.items()
        },
    }


def _best_threshold(scores: np.ndarray, gold: np.ndarray) -> float:
    """The peak of F1, smoothed so that a few lucky words do not choose it."""
    flagged = scores[None] >= _THRESHOLDS[:, None]
    f1 = 2 * (flagged & gold).sum(1) / np.maximum(flagged.sum(1) + gold.sum(), 1)
    return float(_THRESHOLDS[np.convolve(f1, _SMOOTHING, mode="same").argmax()])
