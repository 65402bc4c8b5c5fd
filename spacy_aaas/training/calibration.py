"""Fits a model's probabilities and its threshold to validation data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from spacy_aaas.network.checkpoint import Calibration
from spacy_aaas.pipeline.loading import generator_in
from spacy_aaas.pipeline.metrics import ScoredWord, decisions, f1_of, scores_of
from spacy_aaas.training.datasets.labelled import read_gold
from spacy_aaas.training.evaluation import score_gold_words
from spacy_aaas.training.saved_models import copy_with_weights, load_without_parser

_THRESHOLDS = np.arange(5, 96) / 100
_SMOOTHING = np.hanning(13)


def calibrate_model(model: Path, dev: Path, output: Path) -> Calibration:
    nlp = load_without_parser(model)
    weights = generator_in(nlp).shim.checkpoint
    fitted = calibrate(score_gold_words(nlp, read_gold(dev, nlp.vocab)), weights.calibration)
    copy_with_weights(model, replace(weights, calibration=fitted), output, inputs=[dev])
    return fitted


def calibrate(scored_words: Sequence[ScoredWord], current: Calibration) -> Calibration:
    """Platt's scaling, for words that were scored under `current`."""
    # Punctuation scores 0 by rule, and says nothing about the model.
    words = [word for word in scored_words if word.score > 0]
    scores = np.array([word.score for word in words]).clip(1e-12, 1 - 1e-12)
    logits = (logit(scores) - current.intercept) / current.slope
    slope, intercept = fit_scale(logits, [word.is_metaphor for word in words])
    rescored = zip(words, expit(slope * logits + intercept), strict=True)
    threshold = best_threshold([replace(word, score=score) for word, score in rescored])
    return replace(current, slope=slope, intercept=intercept, threshold=threshold)


def fit_scale(logits: np.ndarray, are_metaphors: Sequence[bool]) -> tuple[float, float]:
    """The slope and the intercept."""
    signs = np.where(are_metaphors, 1, -1)

    def loss(x: np.ndarray) -> float:
        # The prior keeps a small or separable set from pushing the slope to an extreme.
        return x @ x - log_expit(signs * (np.exp(x[0]) * logits + x[1])).sum()

    log_slope, intercept = minimize(loss, np.zeros(2), method="L-BFGS-B").x.tolist()
    return round(float(np.exp(log_slope)), 4), round(intercept, 4)


def best_threshold(words: Sequence[ScoredWord]) -> float:
    """The peak of F1, smoothed so that a few lucky words do not choose it."""
    gold, flagged = decisions(words, _THRESHOLDS[:, None])
    f1 = f1_of((flagged & gold).sum(1), (flagged != gold).sum(1))
    return float(_THRESHOLDS[np.convolve(f1, _SMOOTHING, mode="same").argmax()])


def best_f1(words: Sequence[ScoredWord]) -> float:
    """At the best threshold, so it only compares models on validation data."""
    return scores_of(words, best_threshold(words))["f1"]
